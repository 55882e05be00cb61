"""A fitted diagnoser, as it is saved. Loading and using it needs no scikit-learn."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rarefault import io
from rarefault.data import Dataset, Windowing
from rarefault.data.held_out import where_possible
from rarefault.data.segments import segments, window_samples
from rarefault.diagnosis.detector import Detector
from rarefault.diagnosis.profile import Profile
from rarefault.diagnosis.schema import InputSchema
from rarefault.diagnosis.summary import summary_text
from rarefault.errors import InputError, option
from rarefault.kinds.recipe import Recipe
from rarefault.kinds.sensors import SensorCheck
from rarefault.storage.stored import Stored

BATCH_SAMPLES, BATCH_ROWS = 4_000_000, 20_000


@dataclass
class Model(Stored):
    """`healthy` marks the classes that mean no fault.

    With a `threshold`, the answer is a fault exactly where the faults' probability exceeds it.
    """

    options: dict[str, Any]
    schema: InputSchema
    sensors: SensorCheck | None
    profile: Profile
    recipe: Recipe
    healthy: np.ndarray
    threshold: float | None
    results: dict[str, Any]

    @property
    def windowing(self) -> Windowing:
        return self.profile.extractor.windowing

    def facts(self) -> dict[str, Any]:
        """What the model expects and scored, as plain data."""
        return self.results

    def summary(self) -> str:
        return summary_text(self.results)

    def diagnose(self, data: Dataset, every: float | None = None) -> pd.DataFrame:
        """The answers table. It is an error if none of the examples suits the model."""
        answers, usable = self.answer(self.cut(data, every))
        require_usable(answers, usable)
        return answers

    def cut(self, data: Dataset, every: float | None) -> Dataset:
        """Segments of `every` seconds with their `start` and `end`; a series is always cut."""
        if every is None and not data.form.timed:
            return data
        if data.form.whole:
            raise InputError(
                f"{option('every')} cuts long recordings, and a {data.kind} is answered whole."
            )
        rates, needed = data.numbers("rate"), window_samples(self.windowing, data)
        samples = needed if every is None else np.nan_to_num(np.round(every * rates), nan=2**62)
        if every is not None and (not 0 < every < 1e9 or (samples < needed).any()):
            shortest = self.windowing.length / (self.windowing.rate or 1)
            raise InputError(
                f"{option('every', every)} cannot hold a window. Give {shortest:.3g} s or more."
            )
        pieces, recordings = segments(data, samples)
        seconds = pieces.seconds
        if data.form.timed and "start" in pieces.info:
            start, lasting = pieces.info["start"], pd.to_timedelta(seconds, unit="s").round("ms")
        else:
            start, lasting = pieces.info["first_sample"] / rates[recordings], seconds
        return replace(pieces, info=pieces.info.assign(_start=start, _end=start + lasting))

    def answer(self, data: Dataset) -> tuple[pd.DataFrame, np.ndarray]:
        """A row for each example, and which of them could be read and suited the model."""
        identity = io.identity(data).assign(
            **{name: data.info[f"_{name}"] for name in ("start", "end") if f"_{name}" in data.info}
        )
        data, problems = self.schema.conform(data)
        usable = problems == ""
        problems[usable] = self._faults_of_measuring(data.take(usable))
        data = replace(data, info=data.info.assign(file="it"))  # What messages call an example.
        parts = []
        for batch in _batches(data, np.flatnonzero(problems == "")):
            for rows, result in where_possible(self._answer, data, batch):
                if isinstance(result, InputError):
                    problems[rows], usable[rows] = str(result), False
                else:
                    parts.append(result.set_axis(rows))
        answers = pd.concat(parts or [self._frame([], np.empty((0, len(self.healthy))), [], [])])
        answers = answers.reindex(range(len(data))).assign(problem=problems.astype(str))
        answers["reason"] = answers["reason"].fillna("")
        return pd.concat(
            [identity.drop(columns=answers.columns, errors="ignore"), answers], axis=1
        ), usable

    def _faults_of_measuring(self, data: Dataset) -> np.ndarray:
        if self.sensors:
            return self.sensors.problems(data)
        names = self.results["columns"]
        if missing := [name for name in names if name not in data.table]:
            raise InputError(f"The table lacks these columns: {', '.join(map(str, missing))}.")
        return np.where(data.table[names].isna().all(axis=1), "all of its features are empty", "")

    def _answer(self, data: Dataset) -> pd.DataFrame:
        data = data.without_labels()
        novel = self.profile.novel(data)
        probabilities, explain = self.recipe.examine(data)
        picks = decide(probabilities, self.healthy, self.threshold)
        reasons = explain(picks)
        if not any(reasons):
            readings = self.profile.extractor.mean_readings(data)
            reasons = self.profile.ranges.reasons(readings, picks)
        reasons = _noting_gaps(reasons, self.profile.extractor.unexpected_gaps(data))
        return self._frame(picks, probabilities, novel, reasons)

    def _frame(
        self, picks: Any, probabilities: np.ndarray, novel: Any, reasons: Any
    ) -> pd.DataFrame:
        classes, picks = self.recipe.classes_.astype(object), np.asarray(picks, int)
        columns: dict[str, Any] = {
            "prediction": pd.Series(classes[picks], dtype=object),
            "confidence": probabilities[np.arange(len(picks)), picks],
        }
        if isinstance(self.recipe, Detector):
            columns["score"] = self.recipe.scores_from(probabilities)
        columns |= {f"p_{label}": p for label, p in zip(classes, probabilities.T, strict=True)}
        columns |= {"novel": pd.array(novel, "boolean"), "reason": pd.array(reasons, "str")}
        return pd.DataFrame(columns)


def decide(probabilities: np.ndarray, healthy: np.ndarray, threshold: float | None) -> np.ndarray:
    """The position of each answer among the classes."""
    if threshold is None:
        return probabilities.argmax(1)
    alarmed = probabilities[:, ~healthy].sum(1, keepdims=True) > threshold
    return np.where(alarmed != healthy, probabilities, -1).argmax(1)


def require_usable(answers: pd.DataFrame, usable: np.ndarray, source: object = "The data") -> None:
    if not len(usable):
        raise InputError(f"{source} holds no examples.")
    if not usable.any():
        first = answers.iloc[0]
        name = first.get("file", "the first example")
        raise InputError(f"{source}: nothing can be answered. {name}: {first['problem']}")


def _batches(data: Dataset, rows: np.ndarray) -> list[np.ndarray]:
    sizes = np.array([data.signals[row].size for row in rows]) if not data.form.tabular else None
    filled = (
        np.arange(len(rows)) // BATCH_ROWS if sizes is None else sizes.cumsum() // BATCH_SAMPLES
    )
    return np.split(rows, np.flatnonzero(np.diff(filled)) + 1)


def _noting_gaps(reasons: list[str], gaps: list[str]) -> list[str]:
    return [
        f"{reason}; no known value for {names}".removeprefix("; ") if names else reason
        for reason, names in zip(reasons, gaps, strict=True)
    ]
