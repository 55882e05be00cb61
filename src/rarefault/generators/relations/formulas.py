"""Columns that are a weighted sum, or a product or ratio, of other columns."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rarefault.generators.relations.resolution import rounding_error
from rarefault.generators.relations.rule import Computed

SEARCHED_ROWS = 2000  # What is found in these is then checked on all rows.
MOST_TERMS = 100  # In a wider table, a column is regressed on this many before it.
MOST_UNEXPLAINED = 0.05**2  # Of the variance. Beyond it, a column is too coarse to tell.
SIGNIFICANT = 4  # Standard errors.


@dataclass
class Formula(Computed):
    """A column as `constant + Σ weight × source`, or as `constant × Π source ** weight`."""

    weights: np.ndarray
    constant: float
    product: bool

    def values(self, rows: np.ndarray) -> np.ndarray:
        terms = rows[:, self.sources]
        if not self.product:
            return terms @ self.weights + self.constant
        with np.errstate(all="ignore"):
            return self.constant * np.prod(terms**self.weights, axis=1)

    def misfit(self, X: np.ndarray, errors: np.ndarray) -> tuple[float, float]:
        """The worst miss, in the column's own rounding error and in that of all its terms."""
        values, own = self.values(X), errors[:, self.column] + 1e-300
        with np.errstate(all="ignore"):
            slopes = self.weights * (values[:, None] / X[:, self.sources] if self.product else 1)
            carried = np.nansum(np.abs(slopes) * errors[:, self.sources], axis=1)
            misses = np.nan_to_num(np.abs(values - X[:, self.column]), posinf=0)
            return np.nanmax(misses / own), np.nanmax(misses / (own + carried))


class Solution(NamedTuple):
    """A relation solved for one column. The best is exact, then the finest, then the largest."""

    formula: Formula
    exact: bool  # It gives every measured cell of the column.
    step: float  # The column's resolution, and its deviation, as terms of the relation.
    size: float


def formulas(X: np.ndarray, steps: np.ndarray, product: bool) -> Iterator[list[Formula]]:
    """For each relation, the ways of solving it for one column, best first."""
    errors = rounding_error(X, steps)
    spread = slice(None, None, -(-len(X) // SEARCHED_ROWS))
    values, noise = X[spread], errors[spread]
    if product:  # Linear in the logarithms, of those cells that rounding leaves precise.
        sizes = np.where(np.abs(values) > 20 * noise, np.abs(values), np.nan)
        values, noise = np.log(sizes), noise / sizes
    rows, columns = _complete_part(values)
    values, noise = values[rows][:, columns], noise[rows][:, columns]
    for members, weights in _dependencies(values, noise):
        solutions = []
        for solved, member in enumerate(members):
            column, others = int(columns[member]), np.delete(columns[members], solved)
            slopes = -np.delete(weights, solved) / weights[solved]
            tried = _tidied(X[spread][rows], column, others, slopes, product)
            if found := _fitting(tried, X, errors):
                step = noise[:, member].mean() * abs(weights[solved]) * (steps[column] > 0)
                size = values[:, member].std() * abs(weights[solved])
                solutions.append(Solution(*found, step, size))
        finest = min((each.step for each in solutions if each.exact), default=np.inf)
        solutions.sort(key=lambda each: (not each.exact, each.step > 1.5 * finest, -each.size))
        yield [each.formula for each in solutions]


def _fitting(
    tried: Iterator[Formula], X: np.ndarray, errors: np.ndarray
) -> tuple[Formula, bool] | None:
    """The first formula that is exact; else the closest, if rounding explains its misses."""
    closest, least = None, 1.0
    for formula in tried:
        own, overall = formula.misfit(X, errors)
        if own <= 1:
            return formula, True
        if overall < least:
            closest, least = (formula, False), overall
    return closest


def _complete_part(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows and varying columns with no empty cell. The emptiest columns are left out first."""
    filled = ~np.isnan(values)
    order = np.argsort(-filled.sum(0), kind="stable")
    complete = np.logical_and.accumulate(filled[:, order], axis=1)
    columns = np.sort(order[complete.sum(0) >= min(len(values), max(20, len(values) // 10))])
    rows = filled[:, columns].all(1)
    return rows, columns[np.ptp(values[rows][:, columns], axis=0) > 0]


def _dependencies(values: np.ndarray, noise: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Sets of columns, with the weights under which their sum is constant but for rounding."""
    spreads = values.std(0)
    unit = (values - values.mean(0)) / spreads
    correlations = unit.T @ unit / len(unit)
    rounding = np.square(noise / spreads).mean(0) / 3
    free: list[int] = []
    for column in range(values.shape[1]):
        terms = np.array(free[-min(MOST_TERMS, len(unit) // 2) :], int)
        slopes, left = _regression(correlations, terms, column)
        allowed = min(4 * (rounding[column] + slopes**2 @ rounding[terms]), MOST_UNEXPLAINED)
        if left > allowed + 1e-9:
            free.append(column)
            continue
        variances = np.diag(np.linalg.pinv(correlations[np.ix_(terms, terms)], hermitian=True))
        variances = variances * max(left, 1e-12) / (len(unit) - len(terms) - 1)
        terms = terms[slopes**2 > SIGNIFICANT**2 * variances]
        if len(terms):
            members = np.r_[terms, column]
            slopes = np.linalg.lstsq(unit[:, terms], unit[:, column])[0]
            yield members, np.r_[slopes, -1] / spreads[members]


def _regression(
    correlations: np.ndarray, terms: np.ndarray, column: int
) -> tuple[np.ndarray, float]:
    """The standardised slopes, and the share of variance that they leave."""
    among = correlations[np.ix_(terms, terms)] + 1e-13 * np.eye(len(terms))
    slopes = np.linalg.solve(among, correlations[terms, column])
    return slopes, 1 - slopes @ correlations[terms, column]


def _tidied(
    X: np.ndarray, column: int, sources: np.ndarray, slopes: np.ndarray, product: bool
) -> Iterator[Formula]:
    """The formula with the simplest weights first. Exponents are only ever whole or halves."""
    denominators = (1, 2) if product else (1, 2, 3, 4, 10, 60, 1000)
    choices = [np.round(slopes * d) / d for d in denominators]
    for weights in choices if product else [*choices, slopes]:
        if np.allclose(weights, slopes, rtol=0.03, atol=0):
            bare = Formula(column, sources, weights, float(product), product)
            found = X[:, column] / bare.values(X) if product else X[:, column] - bare.values(X)
            yield bare
            yield Formula(column, sources, weights, float(np.median(found)), product)
            yield Formula(column, sources, weights, float(np.mean(found)), product)
