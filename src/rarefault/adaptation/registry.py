"""The adaptation methods by the names that the command line uses."""

from typing import Any

from rarefault import adaptation
from rarefault.errors import check_choice

ADAPTERS = {"none": "SourceOnly", "ddc": "DDC", "tca": "TCA", "maan": "MAAN"}


def make(name: str, random_state: int | None = None, **options: Any) -> Any:
    """Options that the method lacks, such as `steps` for TCA, are left out."""
    check_choice("adaptation method", name, ADAPTERS)
    adapter = getattr(adaptation, ADAPTERS[name])(random_state=random_state)
    return adapter.set_params(
        **{key: options[key] for key in options.keys() & adapter.get_params()}
    )
