"""The generators by the names that the command line uses."""

from typing import TYPE_CHECKING, Any

from rarefault import generators
from rarefault.data import Form, form_of
from rarefault.errors import check_choice

if TYPE_CHECKING:
    from rarefault.generators.base import Generator

# Each method's class, and the layout of data that it was designed for, if only one.
METHODS = {
    "oversample": ("Oversampler", None),
    "undersample": ("Undersampler", None),
    "smote": ("SMOTE", None),
    "adasyn": ("ADASYN", "rows"),
    "synthesizer": ("Synthesizer", None),
    "vae": ("VAE", "rows"),
    "caae": ("CAAE", "rows"),
    "gan": ("GAN", "rotating waveforms"),
    "cwgan": ("CWGAN", "waveforms"),
    "lscgan": ("LSCGAN", "operations"),
    "dcgan": ("DCGAN", "timed rows"),
    "ldcgan": ("LDCGAN", "timed rows"),
}
# `transplant` needs a Dataset, with its speeds and healthy class, so it has no estimator.
NAMES = ("transplant", *METHODS)


def make(name: str, kind: str, random_state: int | None = None, **options: Any) -> "Generator":
    check_choice("generator", name, METHODS)
    generator = getattr(generators, METHODS[name][0])(random_state=random_state, **options)
    return generator.set_params(kind=kind) if "kind" in generator.get_params() else generator


def suited_to(kind: str) -> list[str]:
    fits = _layouts(form_of(kind))
    return [name for name, (_, layout) in METHODS.items() if layout is None or fits[layout]]


def on_rows(name: str) -> bool:
    """Whether a method was designed for rows of features alone."""
    return METHODS[name][1] == "rows"


def is_neural(name: str) -> bool:
    return name in METHODS and "steps" in getattr(generators, METHODS[name][0])().get_params()


def _layouts(form: Form) -> dict[str, bool]:
    return {
        "rows": form.tabular,
        "operations": form.whole and not form.tabular,
        "timed rows": form.timed,
        "waveforms": form.waveform,
        "rotating waveforms": form.waveform and form.rotating,
    }
