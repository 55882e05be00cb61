"""From the answers of all folds to figures with intervals, and gains over the rivals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rarefault.comparison.candidates import Candidate
from rarefault.comparison.cells import Outcome
from rarefault.comparison.splits import Split
from rarefault.data import Dataset
from rarefault.diagnosis.decision import ABNORMAL
from rarefault.evaluation import scores
from rarefault.evaluation.uncertainty import Estimate, independent_blocks

FIGURES = ("balanced_accuracy", "accuracy", "macro_f1", "paper_f1", "g_mean", "auc", "false_alarms")


@dataclass(frozen=True)
class Standing:
    """A candidate's figures as means over seeds. Each seed's folds are scored together."""

    estimates: dict[str, Estimate]
    per_seed: dict[int, dict[str, Any]]

    @property
    def score(self) -> Estimate:
        return self.estimates["balanced_accuracy"]

    def facts(self) -> dict[str, Any]:
        seeds = list(self.per_seed.values())
        return {name: estimate.value for name, estimate in self.estimates.items()} | {
            "intervals": {name: each.share_interval() for name, each in self.estimates.items()},
            "recall_per_class": pd.DataFrame([seed["recall_per_class"] for seed in seeds]).mean(),
            "confusion": np.sum([seed["confusion"] for seed in seeds], axis=0),
        }


class Exam:
    """The held-out examples of all splits, with their true classes."""

    def __init__(self, examined: Dataset, splits: Sequence[Split]) -> None:
        train = splits[0].train
        self.trained = splits[0].classes
        self.classes = list(dict.fromkeys([*self.trained, *examined.info["label"].dropna()]))
        healthy = [label for label, meaning in train.meanings().items() if meaning == "healthy"]
        self.healthy = healthy[0] if healthy else None
        # A target may have faults of its own, to which `abnormal` is the right answer.
        meanings = examined.meanings()
        self.new_faults = [
            label for label in self.classes[len(self.trained) :] if meanings.get(label) != "healthy"
        ]
        listing = pd.concat([split.listing() for split in splits], ignore_index=True)
        order = listing.columns.intersection(["row", "first_sample"]).tolist()
        self.questions = listing.dropna(subset="label").sort_values(order)
        self.questions["block"] = self.questions.groupby("seed")["row"].transform(
            lambda rows: independent_blocks(examined, rows.to_numpy())
        )
        # The class with the fewest blocks weighs most in a mean over classes.
        blocks = self.questions.groupby("label")["block"].nunique()
        self.trials = round(len(blocks) / (1 / blocks).mean())

    @property
    def chance(self) -> float:
        return 1 / self.questions["label"].nunique()

    def mark(self, outcomes: Sequence[Outcome]) -> Standing:
        probabilities = np.vstack([outcome.probabilities for outcome in outcomes])
        picks = np.concatenate([outcome.picks for outcome in outcomes])[self.questions.index]
        truth = self.questions["label"].astype(object)
        said = pd.Series(np.array(self.trained, object)[picks], truth.index, object)
        said = said.mask((said == ABNORMAL) & truth.isin(self.new_faults), truth)
        answered = self.questions.assign(said=said)
        per_seed = self._per_seed(answered, probabilities)
        without_block = [
            _means(self._per_seed(answered[answered["block"] != block], probabilities))
            for block in answered["block"].unique()
        ]
        whole, parts = _means(per_seed).dropna(), pd.DataFrame(without_block)
        estimates = {
            str(name): Estimate(value, parts[name].fillna(value).to_numpy(), self.trials)
            for name, value in whole.items()
        }
        return Standing(estimates, per_seed)

    def _per_seed(self, questions: pd.DataFrame, probabilities: np.ndarray) -> dict[Any, Any]:
        unknown = len(self.classes) - len(self.trained)
        per_seed = {}
        for seed, own in questions.groupby("seed"):
            beliefs = np.pad(probabilities[own.index], ((0, 0), (0, unknown)))
            per_seed[seed] = scores(own["label"], own["said"], beliefs, self.classes, self.healthy)
        return per_seed


@dataclass(frozen=True)
class Gain:
    """A lead in balanced accuracy, with an interval that allows for the number of comparisons."""

    over: str
    value: float
    low: float
    high: float

    @property
    def shown(self) -> bool:
        return self.low > 0

    def __str__(self) -> str:
        return f"{self.value:+.3f} over {self.over}, interval {self.low:+.3f} to {self.high:+.3f}"


def gain(
    standings: Mapping[Candidate, Standing], of: Candidate, over: Candidate, comparisons: int
) -> Gain:
    lead = standings[of].score - standings[over].score
    return Gain(over.name, lead.value, *lead.gain_interval(comparisons))


def challengers_gains(standings: Mapping[Candidate, Standing]) -> dict[Candidate, Gain]:
    """Each challenger against the better of the rivals that have the same classifier."""
    challengers = [each for each in standings if each.role == "challenger"]
    rivals = [each for each in standings if each.role == "rival"]
    gains = {}
    for challenger in challengers:
        if peers := [rival for rival in rivals if rival.classifier == challenger.classifier]:
            gains[challenger] = gain(
                standings, challenger, best(standings, peers), len(challengers)
            )
    return gains


def best(standings: Mapping[Candidate, Standing], among: Sequence[Candidate]) -> Candidate:
    """A tie goes to the earliest, which is the simplest."""
    return max(among, key=lambda candidate: round(standings[candidate].score.value, 9))


def _means(per_seed: Mapping[Any, Mapping[str, Any]]) -> pd.Series:
    figures = [[scored[name] for name in FIGURES] for scored in per_seed.values()]
    return pd.Series(np.array(figures, float).mean(axis=0), FIGURES)
