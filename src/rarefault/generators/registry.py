"""The generators by the names that the command line uses."""

from typing import TYPE_CHECKING, Any

from rarefault import generators
from rarefault.data import KINDS
from rarefault.errors import check_choice

if TYPE_CHECKING:
    from rarefault.generators.base import Generator

# Each method's class, and the kinds of data that it was designed for.
METHODS = {
    "oversample": ("Oversampler", KINDS),
    "undersample": ("Undersampler", KINDS),
    "smote": ("SMOTE", KINDS),
    "adasyn": ("ADASYN", ("table",)),
    "synthesizer": ("Synthesizer", KINDS),
    "vae": ("VAE", ("table",)),
    "caae": ("CAAE", ("table",)),
    "gan": ("GAN", ("vibration",)),
    "cwgan": ("CWGAN", ("vibration", "current")),
    "lscgan": ("LSCGAN", ("transient",)),
    "dcgan": ("DCGAN", ("series",)),
    "ldcgan": ("LDCGAN", ("series",)),
}


def make(name: str, kind: str, random_state: int | None = None, **options: Any) -> "Generator":
    check_choice("generator", name, METHODS)
    generator = getattr(generators, METHODS[name][0])(random_state=random_state, **options)
    return generator.set_params(kind=kind) if "kind" in generator.get_params() else generator


def suited_to(kind: str) -> list[str]:
    return [name for name, (_, kinds) in METHODS.items() if kind in kinds]
