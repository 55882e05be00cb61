"""The competitors, each a set of options for `fit`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from rarefault import adaptation, generators
from rarefault.classifiers.registry import CLASSIFIERS, ON_WINDOWS
from rarefault.data.forms import form_of
from rarefault.diagnosis.choices import is_neural
from rarefault.errors import InputError, check_choice, option

Choices = str | Iterable[Any] | Mapping[str, Any]

RIVALS = ("weights", "none")
USUAL_GENERATORS = ("oversample", "synthesizer", "transplant")
USUAL_CLASSIFIERS = ("linear", "forest", "svm")


@dataclass(frozen=True, eq=False)
class Candidate:
    """A challenger must beat the rivals that have its classifier before it counts as a gain."""

    role: Literal["default", "rival", "challenger"]
    method: str
    classifier: str | None
    options: dict[str, Any]

    @property
    def name(self) -> str:
        return f"{self.method} + {self.classifier}" if self.classifier else self.method

    @property
    def built_in(self) -> bool:
        return all(isinstance(value, str | int) for value in self.options.values())

    @property
    def uses_target(self) -> bool:
        return "augment" not in self.options

    @property
    def training(self) -> dict[str, Any]:
        return {name: self.options[name] for name in ("steps", "preset") if name in self.options}

    def trained_with(self, training: dict[str, Any]) -> "Candidate":
        """With these steps and this preset, if it has a network."""
        return replace(self, options=self.options | training) if is_neural(**self.options) else self


DEFAULT = Candidate("default", "default", None, {})


def line_up(
    kind: str, methods: Choices | None, classifiers: Choices | None, has_target: bool
) -> list[Candidate]:
    """The default recipe, the rivals and the given methods, simplest first."""
    chosen = _methods(kind, methods, has_target)
    adapters = {name for name, method in chosen.items() if _is_adapter(method)}
    learners = _classifiers(kind, classifiers)
    candidates = [DEFAULT]
    for name, method in chosen.items():
        role: Any = "rival" if name in RIVALS else "challenger"
        if name not in adapters:
            candidates += [
                Candidate(role, name, learner, {"augment": method, "classifier": learners[learner]})
                for learner in learners
            ]
    if adapters:
        candidates.append(Candidate("rival", "unadapted", None, {"adapt": "none"}))
        candidates += [
            Candidate("challenger", name, None, {"adapt": chosen[name]})
            for name in sorted(adapters)
        ]
    return candidates


def _methods(kind: str, methods: Choices | None, has_target: bool) -> dict[str, Any]:
    adapters = list(filter(_is_adapter, adaptation.ADAPTERS))
    usable = adapters if has_target and not form_of(kind).tabular else []
    named = _named((usable or USUAL_GENERATORS) if methods is None else methods)
    if named.pop("all", None):
        named = _named([*generators.suited_to(kind), "transplant", *usable]) | named
    for name, method in named.items():
        if name in (*RIVALS, "default", "unadapted") and name != method:
            raise InputError(f"The name '{name}' belongs to a rival. Call your method otherwise.")
        if _is_adapter(method) and not usable:
            raise InputError(
                f"{method} adapts signals to a target. Give {option('target')}, or leave it out."
            )
        if isinstance(method, str):
            check_choice("method", method, ["all", *RIVALS, *generators.NAMES, *adapters])
        elif not hasattr(method, "fit_resample"):
            raise InputError(f"The method {name} has no fit_resample. Give a sampler or a name.")
    return _named(RIVALS) | named


def _classifiers(kind: str, classifiers: Choices | None) -> dict[str, Any]:
    usable = [name for name in CLASSIFIERS if not form_of(kind).tabular or name not in ON_WINDOWS]
    named = _named(classifiers or USUAL_CLASSIFIERS)
    if named.pop("all", None):
        named = _named(usable) | named
    for name, classifier in named.items():
        if isinstance(classifier, str):
            check_choice(f"classifier for {kind} data", classifier, ["all", *usable])
        elif not hasattr(classifier, "predict"):
            raise InputError(f"The classifier {name} has no predict. Give an estimator or a name.")
    return named


def _named(choices: Choices) -> dict[str, Any]:
    """Objects are called by their class, and numbered where that repeats."""
    if isinstance(choices, Mapping):
        return dict(choices)
    named: dict[str, Any] = {}
    for choice in [choices] if isinstance(choices, str) else choices:
        name = choice if isinstance(choice, str) else type(choice).__name__
        repeated = name in named and not isinstance(choice, str)
        named[f"{name} {len(named) + 1}" if repeated else name] = choice
    return named


def _is_adapter(method: Any) -> bool:
    return isinstance(method, str) and method in adaptation.ADAPTERS and method != "none"
