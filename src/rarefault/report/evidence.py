"""The report of `predict`: what was found, and the evidence for the answers that matter most."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from rarefault.data import Dataset
from rarefault.diagnosis import Detector, Model, VibrationRecipe
from rarefault.report import plots
from rarefault.report.blocks import Block, Note, Table
from rarefault.report.page import Report
from rarefault.storage.atomic import PathLike

SHOWN, LISTED, READINGS, CHANNELS = 12, 200, 6, 8
UNREMARKABLE = 2  # Healthy examples shown, and problems.
PLOTTED_SAMPLES = {"vibration": 8192, "current": 400}


class Showcase:
    """Keeps the few examples worth plotting while batches stream by.

    Faults come before healthy answers and problems, and every kind of answer gets its turn.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self.examples: list[Dataset] = []
        self.answers: list[pd.DataFrame] = []

    def consider(self, examples: Dataset, answers: pd.DataFrame) -> None:
        both = pd.concat([*self.answers, answers], ignore_index=True)
        examples = Dataset.concat([*self.examples, examples])
        unremarkable = both["prediction"].isin(self.model.classes[self.model.healthy])
        unremarkable |= both["prediction"].isna()
        sureness = both["confidence"].fillna(1).groupby(both["prediction"].astype(str).fillna(""))
        turns = sureness.rank(method="first", ascending=False)
        order = np.lexsort((turns, unremarkable))
        wanted = order[(~unremarkable | (turns <= UNREMARKABLE)).to_numpy()[order]]
        kept = wanted[:SHOWN]
        self.examples, self.answers = [examples.take(kept)], [both.iloc[kept]]

    def write(self, folder: PathLike, answers: pd.DataFrame, inputs: Iterable[PathLike]) -> Path:
        counts = answers["prediction"].fillna("(no answer)").value_counts().to_dict()
        listed = ", ".join(f"{label}: {count}" for label, count in counts.items())
        page = Report("Diagnosis", Note(f"{len(answers)} examples. {listed}."))
        overview: list[Block] = [plots.bars(counts, "Answers", "examples")]
        if "score" in answers and len(answers) > 1:
            curves = {"score": answers["score"], "threshold": np.ones(len(answers))}
            overview.append(plots.lines(curves, "Distance from healthy data", "example"))
        page.section("Overview", f"Recipe: {self.model.facts()['recipe']}.", *overview)
        for row, (_, answer) in enumerate(self.answers[0].iterrows()):
            blocks = evidence_blocks(self.model, self.examples[0].take([row]), answer)
            page.section(_heading(answer), *blocks)
        brief = answers.drop(columns=[f"p_{label}" for label in self.model.classes])
        caption = f"The first {LISTED}." if len(answers) > LISTED else ""
        page.section("Answers", Table(brief.head(LISTED), caption))
        return page.write(folder, {"model": self.model.facts(), "answers": answers}, inputs=inputs)


def evidence_blocks(model: Model, example: Dataset, answer: pd.Series) -> list[Block]:
    """Plots and readings behind one row of the answers. `example` holds that example alone."""
    example, unusable = model.schema.conform(example)
    if answer["problem"]:
        plotted = [] if unusable[0] else _signal_plots(model, example, expected=False)
        return [Note(answer["problem"], "warning"), *plotted]
    classes = model.classes.tolist()
    pick = classes.index(answer["prediction"])
    blocks: list[Block] = [Note(answer["reason"], "good" if model.healthy[pick] else "bad")]
    if answer["novel"]:
        blocks.append(Note("It is unlike anything in training, so this is a guess.", "warning"))
    blocks += _signal_plots(model, example, expected=True)
    for recipe in getattr(model.recipe, "fitted_", []):
        if isinstance(recipe, VibrationRecipe):
            axis, heights, marks = recipe.envelope(example, 0)
            unit = "Hz" if recipe.orders_.rpm is None else "multiples of shaft speed"
            curve, title = {"envelope": heights}, "Envelope spectrum"
            return [*blocks, plots.lines(curve, title, unit, "× noise floor", x=axis, marks=marks)]
    chances = {label: round(answer[f"p_{label}"], 3) for label in classes}
    return [*blocks, plots.bars(chances, "Probabilities"), _readings(model, example, pick)]


def _heading(answer: pd.Series) -> str:
    names = answer.index[: answer.index.get_loc("prediction")].drop("end", errors="ignore")
    place = ", ".join(dict.fromkeys(str(answer[name]) for name in names)) or "Example"
    return f"{place}: {'no answer' if answer['problem'] else answer['prediction']}"


def _signal_plots(model: Model, example: Dataset, *, expected: bool) -> list[Block]:
    if example.kind == "table":
        return []
    signal, rate = (
        example.signals[0][:, : PLOTTED_SAMPLES.get(example.kind)],
        example.numbers("rate")[0],
    )
    unit, step = ("s", 1 / rate) if rate > 0 else ("samples", 1)
    if example.kind == "series" and rate > 0:
        unit, step = "hours", step / 3600
    time = np.arange(signal.shape[1]) * step
    curves = dict(zip(model.profile.extractor.channels, signal, strict=True))
    if example.kind != "series":
        return [plots.lines(curves, "Signal", unit, model.schema.unit or "", x=time)]
    heating = getattr(getattr(model.recipe, "extractor_", None), "heating", None)
    if heating is None or not expected:
        return [plots.lines({n: c}, n, unit, x=time) for n, c in list(curves.items())[:CHANNELS]]
    pairs = zip(heating.followers[:CHANNELS], heating.excess(signal[None])[0], strict=False)
    return [
        plots.lines(
            {"measured": signal[at], "expected": signal[at] - excess},
            list(curves)[at],
            unit,
            x=time,
        )
        for at, excess in pairs
    ]


def _readings(model: Model, example: Dataset, pick: int) -> Table:
    extractor, evidence = model.profile.extractor, model.profile.ranges
    picks: np.ndarray | None = np.array([pick])
    if isinstance(model.recipe, Detector):
        extractor, evidence, picks = model.recipe.extractor_, model.recipe.ranges_, None
    values = extractor.mean_readings(example)
    order = evidence.ranked(values, picks)[0, :READINGS]
    low, _, high = evidence.usual[:, order]
    columns = {"reading": np.array(evidence.names)[order], "here": values[0, order]}
    return Table(pd.DataFrame(columns | {f"{evidence.reference}: from": low, "to": high}))
