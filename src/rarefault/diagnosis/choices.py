"""From the options of `fit` to an unfitted recipe."""

from collections.abc import Sequence
from typing import Any

from rarefault import adaptation, classifiers, diagnosis, generators
from rarefault.diagnosis.ensemble import Ensemble
from rarefault.diagnosis.stated import WITHOUT_GENERATOR, StatedRecipe
from rarefault.errors import InputError, check_choice, option
from rarefault.kinds import kind_of
from rarefault.kinds.recipe import Recipe
from rarefault.nn.presets import training_options

QUICK_GENERATORS = (*WITHOUT_GENERATOR, "oversample", "undersample", "smote", "adasyn")


def make_recipe(
    kind: str,
    augment: Any = "auto",
    classifier: Any = "auto",
    adapt: str = "auto",
    random_state: int | None = 0,
    *,
    unseen: Sequence[str] = (),
    effort: str = "normal",
    view: str = "auto",
    steps: int | None = None,
    preset: str = "tuned",
    has_target: bool = False,
) -> Recipe:
    """`augment` and `classifier` are names, or objects with `fit_resample` and with `fit`."""
    _check_names(augment, classifier, adapt, effort, view)
    training = training_options(steps, preset)
    if "preset" in training and effort != "thorough" and not is_neural(augment, classifier, adapt):
        raise InputError(
            f"{option('preset', preset)} is for a paper's network. Name one with "
            f"{option('augment')}, {option('classifier')} or {option('adapt')}, or leave it out."
        )
    traits = kind_of(kind)
    if unseen and not traits.simulates_faults:
        raise InputError(
            f"{option('unseen')} needs the physics of a fault, and this is {kind} data."
        )
    if adapt != "auto":
        if (
            unseen
            or augment not in ("auto", *WITHOUT_GENERATOR)
            or classifier not in ("auto", "resnet")
        ):
            raise InputError(
                f"{option('adapt', adapt)} has its own classifier, and takes no "
                f"{option('augment')}, {option('classifier')} or {option('unseen')}. Leave out "
                "one or the other."
            )
        return diagnosis.AdaptedRecipe(adapt, view, random_state=random_state, **training)
    if classifier != "auto" or augment not in ("auto", *WITHOUT_GENERATOR):
        if augment == "auto":
            own = not isinstance(classifier, str)
            balanced = own and diagnosis.own_estimators.balances_itself(classifier)
            augment = "none" if balanced else "weights"
        classifier = traits.classifier if classifier == "auto" else classifier
        return StatedRecipe(augment, classifier, tuple(unseen), random_state, **training)

    members = traits.recipes(random_state)
    adapted: list[Recipe] = []
    if effort == "thorough":
        generator, judge = traits.generator, traits.generator_judge
        members.append(StatedRecipe("transplant", traits.classifier, tuple(unseen), random_state))
        members.append(StatedRecipe(generator, judge, tuple(unseen), random_state, **training))
        if has_target and traits.rotating and not unseen:
            adapted.append(
                diagnosis.AdaptedRecipe("maan", view, random_state=random_state, **training)
            )
    if len(members) == 1:
        return members[0]
    return Ensemble(members, adapted, effort == "thorough", random_state)


def is_neural(augment: Any = "auto", classifier: Any = "auto", adapt: str = "auto") -> bool:
    """Whether these options of `fit` name a network."""
    named = isinstance(augment, str) and augment in generators.METHODS
    return (
        (named and generators.is_neural(augment))
        or classifier in classifiers.ON_WINDOWS
        or adapt not in ("auto", "tca")
    )


def as_ensemble(recipe: Recipe, adapts: bool, random_state: int | None) -> Ensemble:
    """A lone recipe becomes an ensemble of one, which tests and calibrates it."""
    if isinstance(recipe, Ensemble):
        return recipe
    if adapts:
        return Ensemble([], [recipe], random_state=random_state)
    slow = isinstance(recipe, StatedRecipe) and (
        recipe.augment not in QUICK_GENERATORS or recipe.classifier in classifiers.ON_WINDOWS
    )
    return Ensemble([recipe], single_split=slow, random_state=random_state)


def _check_names(augment: Any, classifier: Any, adapt: str, effort: str, view: str) -> None:
    if isinstance(augment, str):
        check_choice("generator", augment, ("auto", *WITHOUT_GENERATOR, *generators.NAMES))
    if isinstance(classifier, str):
        check_choice("classifier", classifier, ("auto", *classifiers.CLASSIFIERS))
    check_choice("adaptation", adapt, ("auto", *adaptation.ADAPTERS))
    check_choice("effort", effort, ("normal", "thorough"))
    check_choice("view", view, ("auto", "raw", "envelope"))
