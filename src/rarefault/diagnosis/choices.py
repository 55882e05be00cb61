"""From the options of `fit` to an unfitted recipe."""

from collections.abc import Sequence
from typing import Any

from rarefault import adaptation, classifiers, diagnosis, generators
from rarefault.diagnosis.ensemble import Ensemble
from rarefault.diagnosis.featured import default_recipes
from rarefault.diagnosis.plain import WITHOUT_GENERATOR, PlainRecipe
from rarefault.diagnosis.recipe import Recipe
from rarefault.errors import InputError, check_choice

# Each kind's generator from the papers, which `effort="thorough"` tries.
NEURAL = {
    "table": "caae",
    "current": "caae",
    "vibration": "cwgan",
    "transient": "lscgan",
    "series": "ldcgan",
}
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
    has_target: bool = False,
) -> Recipe:
    """`augment` and `classifier` are names, or objects with `fit_resample` and with `fit`."""
    _check_names(augment, classifier, adapt, effort, view)
    if unseen and kind != "vibration":
        raise InputError(
            f"--unseen grafts bearing defects onto vibration, and this is {kind} data."
        )
    if adapt != "auto":
        if (
            unseen
            or augment not in ("auto", *WITHOUT_GENERATOR)
            or classifier not in ("auto", "resnet")
        ):
            raise InputError(
                f"--adapt {adapt} has its own classifier, and takes no --augment, --classifier or "
                "--unseen. Leave out one or the other."
            )
        return diagnosis.AdaptedRecipe(adapt, view, steps=steps, random_state=random_state)
    rows_classifier = "linear" if kind == "vibration" else "forest"
    if classifier != "auto" or augment not in ("auto", *WITHOUT_GENERATOR):
        augment = "weights" if augment == "auto" else augment
        classifier = rows_classifier if classifier == "auto" else classifier
        return PlainRecipe(augment, classifier, tuple(unseen), random_state, steps)

    members: list[Recipe] = (
        [diagnosis.VibrationRecipe(unseen=unseen, random_state=random_state)]
        if kind == "vibration"
        else default_recipes(kind, random_state)
    )
    adapted: list[Recipe] = []
    if effort == "thorough":
        judge = "cnn" if kind == "vibration" else rows_classifier
        members.append(PlainRecipe(NEURAL[kind], judge, tuple(unseen), random_state, steps))
        if has_target and kind == "vibration" and not unseen:
            adapted.append(
                diagnosis.AdaptedRecipe("maan", view, steps=steps, random_state=random_state)
            )
    if len(members) == 1:
        return members[0]
    return Ensemble(members, adapted, effort == "thorough", random_state)


def as_ensemble(recipe: Recipe, adapts: bool, random_state: int | None) -> Ensemble:
    """A lone recipe becomes an ensemble of one, which tests and calibrates it."""
    if isinstance(recipe, Ensemble):
        return recipe
    if adapts:
        return Ensemble([], [recipe], random_state=random_state)
    slow = isinstance(recipe, PlainRecipe) and (
        recipe.augment not in QUICK_GENERATORS or recipe.classifier in classifiers.ON_WINDOWS
    )
    return Ensemble([recipe], single_split=slow, random_state=random_state)


def _check_names(augment: Any, classifier: Any, adapt: str, effort: str, view: str) -> None:
    if isinstance(augment, str):
        check_choice("generator", augment, ("auto", *WITHOUT_GENERATOR, *generators.METHODS))
    if isinstance(classifier, str):
        check_choice("classifier", classifier, ("auto", *classifiers.CLASSIFIERS))
    check_choice("adaptation", adapt, ("auto", *adaptation.ADAPTERS))
    check_choice("effort", effort, ("normal", "thorough"))
    check_choice("view", view, ("auto", "raw", "envelope"))
