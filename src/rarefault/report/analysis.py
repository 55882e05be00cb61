"""The report of `analyze`: the findings in every recording, and the evidence for the worst."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from rarefault.analysis import Analysis, Finding
from rarefault.data import Dataset
from rarefault.report.blocks import Badge, Block, Link, Note, Table, Tiles
from rarefault.report.currents import current_plots
from rarefault.report.figure import Plot, Tone
from rarefault.report.page import Report, cell_text
from rarefault.report.vibration import vibration_plots

PLOTTED, UNFOLDED, LISTED = 12, 2, 5000
ZONE_TONES: dict[str, Tone] = {"A": "good", "B": "good", "C": "warning", "D": "bad"}


def analysis_report(
    results: Sequence[Analysis], table: pd.DataFrame, load: Callable[[int], Dataset]
) -> Report:
    """`table` holds the rows of findings.csv, and `load` reads one row's recording again."""
    places = table.iloc[:, : table.columns.get_loc("finding")].reset_index(drop=True)
    if len(results) == 1:
        return Report(f"Analysis of {_name(places, 0)}", *_evidence(results[0], load, 0))

    worst_first = sorted(range(len(results)), key=lambda row: _urgency(results[row]), reverse=True)
    plotted = _varied(worst_first, results, places)
    report = Report(f"Analysis of {len(results):,} recordings", *_overview(results))
    listed = worst_first[:LISTED]
    caption = "The most serious first. Those with a link are plotted below."
    if len(results) > LISTED:
        caption += f" These are {LISTED:,}, and findings.csv has all."
    report.section("Recordings", Table(_listing(results, places, listed, plotted), caption))
    for number, row in enumerate(plotted):
        report.section(
            _name(places, row),
            *_evidence(results[row], load, row),
            anchor=f"recording-{row + 1}",
            badge=_verdict(results[row]),
            folded=number >= UNFOLDED,
        )
    return report


def recording_plots(recording: Dataset, analysis: Analysis) -> list[Plot]:
    """The plots of one recording of vibration or of currents."""
    if not (recording.signals[0].size and recording.numbers("rate")[0] > 0):
        return []
    draw = vibration_plots if recording.form.rotating else current_plots
    return list(draw(recording, analysis))


def _evidence(analysis: Analysis, load: Callable[[int], Dataset], row: int) -> Iterator[Block]:
    if analysis.problem:
        yield Note(analysis.problem, "warning")
    elif not analysis.findings:
        gaps = " Not everything could be checked." * bool(analysis.unchecked)
        yield Note(replace(analysis, unchecked={}).reason + gaps, _verdict(analysis).tone)
    for finding in analysis.findings:
        yield Note(finding.reason, _tone(finding), action=finding.action)
    yield Tiles(_key_figures(analysis))
    yield from recording_plots(load(row), analysis)
    if analysis.unchecked:
        causes = pd.DataFrame(analysis.unchecked.items(), columns=["not checked", "why"])
        yield Table(causes.groupby("why", sort=False).agg(", ".join).reset_index().iloc[:, ::-1])


def _key_figures(analysis: Analysis) -> dict[str, object]:
    figures: dict[str, object] = {"finding": _verdict(analysis)}
    if analysis.findings:
        worst = analysis.findings[0]
        figures |= {"severity": worst.severity, "confidence": f"{worst.confidence:.2f}"}
    if analysis.speeds:
        figures["speed"] = f"{min(analysis.speeds):,.0f}–{max(analysis.speeds):,.0f} rpm"
    elif math.isfinite(analysis.rpm):
        figures["measured speed"] = f"{analysis.rpm:,.0f} rpm"
    elif analysis.machine.rpm:
        figures["stated speed"] = f"{analysis.machine.rpm:,.0f} rpm"
    if math.isfinite(analysis.velocity_rms):
        figures["velocity RMS"] = f"{analysis.velocity_rms:.3g} mm/s"
    if analysis.zone:
        figures["ISO 20816-3 zone"] = Badge(analysis.zone, ZONE_TONES[analysis.zone])
    return figures


def _overview(results: Sequence[Analysis]) -> Iterator[Block]:
    faults = Counter(analysis.finding for analysis in results if analysis.findings)
    problems = sum(bool(analysis.problem) for analysis in results)
    partly = sum(bool(one.unchecked) and one.finding == "none" for one in results)
    if faults:
        yield Note(
            f"A fault was found in {faults.total():,} of {len(results):,} recordings.", "bad"
        )
    elif problems < len(results):
        yield Note(
            "No fault was found.",
            "good" if all(_verdict(one).tone == "good" for one in results) else "plain",
        )
    if problems:
        yield Note(f"A problem limits what can be said of {problems:,} of them.", "warning")
    counts: dict[str, object] = {fault: Badge(n, "bad") for fault, n in faults.most_common()}
    clear = sum(analysis.finding == "none" for analysis in results) - partly
    others = {"no fault": clear, "no fault, partly checked": partly, "problem": problems}
    yield Tiles(counts | {name: count for name, count in others.items() if count})


def _listing(
    results: Sequence[Analysis], places: pd.DataFrame, rows: list[int], plotted: list[int]
) -> pd.DataFrame:
    listing = places.iloc[rows].astype(object)
    if listing.columns.empty:
        listing["recording"] = pd.Series(listing.index + 1, listing.index, object)
    for row in listing.index.intersection(plotted):
        first = listing.columns[0]
        listing.at[row, first] = Link(listing.at[row, first], f"recording-{row + 1}")
    cells = [
        {
            "finding": _verdict(one),
            "severity": one.findings[0].severity if one.findings else None,
            "confidence": one.findings[0].confidence if one.findings else math.nan,
            "also": ", ".join(
                [f.fault for f in one.findings[1:]] + [f"faint {f.fault}" for f in one.faint[:1]]
            )
            or None,
            "rpm": one.rpm,
            "mm/s RMS": one.velocity_rms,
            "zone": Badge(one.zone, ZONE_TONES[one.zone]) if one.zone else None,
            "problem": one.problem or None,
        }
        for one in (results[row] for row in rows)
    ]
    return listing.join(pd.DataFrame(cells, rows)).dropna(axis="columns", how="all")


def _varied(worst_first: list[int], results: Sequence[Analysis], places: pd.DataFrame) -> list[int]:
    """The worst of each asset and finding, then the next worst, so that no one fills the page."""
    sorts = places.filter(["asset"]).assign(finding=[one.finding for one in results])
    sorts = sorts.iloc[worst_first]
    turns = sorts.groupby(list(sorts), dropna=False).cumcount()
    # Of recordings with nothing to show, only the first gets a turn before all others have theirs.
    clear = sorts["finding"].eq("none")
    turns = turns.mask(clear & (clear.cumsum() > 1), len(results))
    chosen = set(turns.sort_values(kind="stable").index[:PLOTTED])
    return [row for row in worst_first if row in chosen]


def _urgency(analysis: Analysis) -> tuple[float, ...]:
    if analysis.findings:
        return 2, *analysis.findings[0].urgency, analysis.findings[0].level
    return bool(analysis.problem), bool(analysis.faint), np.nan_to_num(analysis.velocity_rms)


def _verdict(analysis: Analysis) -> Badge:
    if analysis.findings:
        return Badge(analysis.finding, _tone(analysis.findings[0]))
    if analysis.problem:
        return Badge("stopped" if analysis.stopped else "not judged", "muted")
    return Badge("none", "plain" if analysis.unchecked or analysis.faint else "good")


def _tone(finding: Finding) -> Tone:
    return "warning" if finding.severity == "slight" else "bad"


def _name(places: pd.DataFrame, row: int) -> str:
    return ", ".join(map(cell_text, places.iloc[row].dropna())) or f"recording {row + 1}"
