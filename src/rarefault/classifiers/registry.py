"""The classifiers by the names that the command line uses."""

from typing import TYPE_CHECKING, Any

from rarefault import classifiers
from rarefault.errors import check_choice

if TYPE_CHECKING:
    from rarefault.classifiers.base import Classifier

CLASSIFIERS = {
    "linear": "Linear",
    "forest": "Forest",
    "lightgbm": "LightGBM",
    "svm": "SVM",
    "mlp": "MLP",
    "elm": "ELM",
    "cnn": "CNN",
    "resnet": "ResNet",
}
ON_WINDOWS = ("cnn", "resnet")  # These take raw windows; the others take rows of features.


def make(name: str, random_state: int | None = None, **options: Any) -> "Classifier":
    """`balanced=False` turns the class weights off."""
    check_choice("classifier", name, CLASSIFIERS)
    return getattr(classifiers, CLASSIFIERS[name])(random_state=random_state, **options)
