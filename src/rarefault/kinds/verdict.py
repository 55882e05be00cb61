"""What became of adapting to a target, as judged without its labels."""

from dataclasses import dataclass

from rarefault.storage.stored import Stored


@dataclass(frozen=True)
class Verdict(Stored):
    adapted: bool
    harmless: bool  # Whether the evidence shows no harm from using the recipe on the target.
    words: str

    def __str__(self) -> str:
        return self.words
