"""The evidence behind one answer of a model."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from rarefault.analysis import Analysis
from rarefault.analysis.recordings import Analyst
from rarefault.data import Dataset
from rarefault.diagnosis import Detector, Model
from rarefault.report import plots
from rarefault.report.analysis import recording_plots
from rarefault.report.blocks import Badge, Block, Note, Table, Tiles
from rarefault.report.figure import Plot, Tone

READINGS, CHANNELS, WAVEFORM_SAMPLES = 6, 8, 8192


def answer_badge(model: Model, answer: pd.Series, *, doubted: bool = False) -> Badge:
    """Only a healthy answer that nothing speaks against is green."""
    if answer["problem"]:
        return Badge("no answer", "muted")
    tone: Tone = "bad"
    if model.healthy[model.classes.tolist().index(answer["prediction"])]:
        tone = "warning" if doubted or answer["novel"] or answer.get("finding") else "good"
    return Badge(answer["prediction"], tone)


def answer_evidence(model: Model, example: Dataset, answer: pd.Series) -> tuple[Badge, list[Block]]:
    """The verdict on one row of the answers, and its blocks. `example` holds that example alone."""
    example, unusable = model.schema.conform(example)
    if answer["problem"]:
        plotted = [] if unusable[0] else _signal_plots(model, example, {})
        return answer_badge(model, answer), [Note(answer["problem"], "warning"), *plotted]

    # What `analyze` sees gives the plots their speed, bands and cursors.
    [physics] = Analyst().analyses(example) if example.form.waveform else [Analysis(refused=True)]
    findings = physics.findings
    badge = answer_badge(model, answer, doubted=bool(findings))
    pick = model.classes.tolist().index(answer["prediction"])
    blocks: list[Block] = [Note(answer["reason"] or str(answer["prediction"]), badge.tone)]
    if answer["novel"] and not model.decision.abnormal[pick]:
        blocks.append(Note("It is unlike anything in training, so this is a guess.", "warning"))
    blocks += [
        Note(f"Without the training data, analyze finds this. {one.reason}", "warning", one.action)
        for one in findings
        if model.healthy[pick]
    ]
    blocks.append(Tiles(dict(_key_figures(answer, badge))))
    if physics.refused:
        expected = (
            model.check.general[0].expected(example.signals[0])
            if model.check and example.signals
            else {}
        )
        blocks += _signal_plots(model, example, expected)
    else:
        blocks += recording_plots(Analyst().analysed_part(example), physics)
    chances = {label: round(answer[f"p_{label}"], 3) for label in model.classes}
    return badge, [*blocks, plots.bars(chances, "Probabilities"), _readings(model, example, pick)]


def _key_figures(answer: pd.Series, badge: Badge) -> Iterator[tuple[str, object]]:
    yield "answer", badge
    yield "confidence", f"{answer['confidence']:.2f}"
    if "score" in answer:
        yield "departure from healthy (1 is the limit)", f"{answer['score']:.3g}"
    if answer.get("finding"):
        yield "physical finding", Badge(answer["finding"], "bad")


def _signal_plots(model: Model, example: Dataset, expected: dict[int, np.ndarray]) -> list[Plot]:
    """A waveform's channels share a plot. Others' are of different quantities, and get one each."""
    if example.form.tabular:
        return []
    signal, rate = example.signals[0], example.numbers("rate")[0]
    signal = signal[:, :WAVEFORM_SAMPLES] if example.form.waveform else signal
    steps = np.arange(signal.shape[1])
    label, x = ("time (s)", steps / rate) if rate > 0 else ("sample", steps)
    if example.form.timed and "start" in example.info:
        label, x = "", example.info["start"].iloc[0] + pd.to_timedelta(x, unit="s").round("ms")
    names = list(model.profile.extractor.channels)
    if example.form.waveform or len(signal) == 1:
        curves = dict(zip(names[:CHANNELS], signal, strict=False))
        return [plots.lines(curves, "Signal", label, model.schema.unit or "", x=x, wide=True)]
    return [
        plots.lines(
            {"measured": signal[at]} | ({"expected": expected[at]} if at in expected else {}),
            names[at],
            label,
            x=x,
            height=220,
        )
        for at in list(dict.fromkeys([*expected, *range(len(signal))]))[:CHANNELS]
    ]


def _readings(model: Model, example: Dataset, pick: int) -> Table:
    """Those that tell the answer's class from healthy, or else the most unusual."""
    extractor, ranges = model.profile.extractor, model.profile.ranges
    if isinstance(model.recipe, Detector):
        extractor, ranges = model.recipe.extractor_, model.recipe.ranges_
    trained = model.recipe and not isinstance(model.recipe, Detector)
    picks = np.array([pick]) if trained and not model.decision.abnormal[pick] else None
    values = extractor.mean_readings(example)
    order = ranges.ranked(values, picks)[0, :READINGS]
    low, _, high = ranges.usual[:, order]
    columns = {"reading": np.array(ranges.names)[order], "here": values[0, order]}
    usual = {f"{ranges.reference}: from": low, "to": high}
    return Table(pd.DataFrame(columns | usual), title="Readings")
