"""All the relations of one table: finding them, and making new rows keep them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Final

import numpy as np

from rarefault.generators.relations.formulas import formulas
from rarefault.generators.relations.levels import bands, few_valued, linked
from rarefault.generators.relations.orderings import extremes, orderings
from rarefault.generators.relations.resolution import resolution, rounded
from rarefault.generators.relations.rule import Computed, Rule
from rarefault.storage.stored import Stored

FEWEST_ROWS = 8  # In fewer, nearly anything holds by chance.
PASSES: Final = 6


@dataclass
class Relations(Stored):
    """The rules, in the order in which they are imposed."""

    rules: list[Rule]
    steps: np.ndarray  # Each column's last decimal place, or 0.
    never_negative: np.ndarray

    @classmethod
    def find(cls, X: np.ndarray, categorical: np.ndarray) -> "Relations | None":
        if len(X) < FEWEST_ROWS:
            return None
        steps, few = resolution(X), few_valued(X, categorical)
        numbers = np.where(categorical, np.nan, X)
        combinations, ordered = list(linked(X, few, categorical)), list(orderings(numbers))
        computed = _computed_columns(
            [
                *formulas(numbers, steps, product=False),
                *formulas(numbers, steps, product=True),
                *([rule] for rule in [*extremes(numbers, ordered), *bands(X, few, categorical)]),
            ]
        )
        rules: list[Rule] = [*combinations, *computed, *ordered]
        return cls(rules, steps, np.sum(X < 0, axis=0) == 0) if rules else None

    def imposed(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows changed to keep the rules, and a mask of those in which that succeeded."""
        rows = rounded(np.where(self.never_negative, rows.clip(min=0), rows), self.steps)
        unsettled = np.arange(len(rows))
        for _ in range(PASSES):
            part = rows[unsettled]
            changed = self._apply(part)
            rows[unsettled], unsettled = part, unsettled[changed]
            if not len(unsettled):
                break
        kept = ~(self.never_negative & (rows < 0)).any(1)
        kept[unsettled] = False
        return rows, kept

    def _apply(self, rows: np.ndarray) -> np.ndarray:
        """Which rows any rule changed, even where a later rule changed them back."""
        changed = np.zeros(len(rows), bool)
        for rule in self.rules:
            before = rows[:, rule.changes]
            rule.impose(rows, self.steps)
            after = rows[:, rule.changes]
            changed |= ~np.isclose(before, after, rtol=1e-12, atol=0, equal_nan=True).all(1)
        return changed


def _computed_columns(choices: Iterable[Sequence[Computed]]) -> list[Computed]:
    """The first of each relation's rules that makes no loop, in the order of their dependence."""
    chosen: dict[int, Computed] = {}
    for rules in choices:
        for rule in rules:
            if rule.column not in chosen and _in_order(chosen | {rule.column: rule}):
                chosen[rule.column] = rule
                break
    return _in_order(chosen)


def _in_order(rules: dict[int, Computed]) -> list[Computed]:
    """Empty where the rules form a loop."""
    graph = TopologicalSorter({column: rule.sources.tolist() for column, rule in rules.items()})
    try:
        return [rules[column] for column in graph.static_order() if column in rules]
    except CycleError:
        return []
