"""Say what is wrong with machines from single recordings, with no training data."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from rarefault import io
from rarefault.analysis import Analysis, Thresholds
from rarefault.analysis.recordings import Analyst
from rarefault.data import Dataset
from rarefault.errors import InputError, check_choice, option
from rarefault.io import guards
from rarefault.io.manifests import Listing
from rarefault.io.request import Request
from rarefault.io.signals import read_batches
from rarefault.io.sources import main_file, open_source
from rarefault.io.tabular.sheets import read_blocks
from rarefault.machine import Machine, as_machine
from rarefault.parallel import parallel_map
from rarefault.progress import progress_bar
from rarefault.report.analysis import analysis_report
from rarefault.report.page import check_report_folder
from rarefault.signal.units import quantity
from rarefault.storage.atomic import PathLike, check_output

FINDINGS = "findings.csv"
RECORDINGS_A_PART = 32

Source = Listing | Dataset


def analyze(
    data: Dataset | PathLike,
    output: PathLike | None = None,
    *,
    machine: Machine | PathLike | None = None,
    bearing: str | None = None,
    bearing_table: PathLike | None = None,
    tacho: str | int | None = None,
    pulses_a_turn: float = 1,
    unit: str | None = None,
    settings: Thresholds | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    **reading: Any,
) -> pd.DataFrame:
    """The findings in each recording of vibration or motor currents, a row for each.

    The folder `output` gets them as findings.csv, with results.json and report.html. A recording
    that cannot be judged gets a `problem`, and it is an error only if none can be read. `unit` is
    that of channels which state none. `reading` holds `channel`, `rate` and `rpm`, as in `load`.
    See docs/analyze.md.
    """
    for one in unit.split(",") if unit else ():
        if quantity(one) is None:
            check_choice("unit", one, ["g", "m/s2", "mm/s", "in/s", "um", "A"])
    analyst = Analyst(
        as_machine(machine, bearing, bearing_table),
        unit,
        None if tacho is None else str(tacho),
        pulses_a_turn,
        settings or Thresholds(),
    )
    given = (data, machine, bearing_table)
    inputs = [Path(path) for path in given if isinstance(path, str | os.PathLike)]
    request = Request(**reading)
    source = _opened(data, request, analyst.tacho)
    inputs += source.paths if isinstance(source, Listing) else source.sources
    if output is not None:
        check_report_folder(output)
        check_output(Path(output, FINDINGS), inputs, replaces=_holds_findings)

    places, results = [], []
    count = len(source.info)
    parts = [_part(source, at, at + RECORDINGS_A_PART) for at in range(0, count, RECORDINGS_A_PART)]
    work = partial(_analysed, analyst, request)
    with progress_bar("Analysing", count) as advance:
        for place, found in parallel_map(work, parts, jobs=jobs, scheduler=scheduler):
            places.append(place)
            results += found
            advance(len(found))
    place = pd.concat(places, ignore_index=True)
    if all(analysis.refused for analysis in results):
        name = f"{place['file'].iloc[0]}: " if "file" in place else ""
        raise InputError(f"No recording can be analysed. {name}{results[0].problem}")
    table = pd.DataFrame(map(_row, results))
    table = place.rename(columns=lambda name: f"{name}_input" if name in table else name).join(
        table
    )

    if output is not None:

        def recording(row: int) -> Dataset:
            return analyst.analysed_part(
                next(_batches(analyst, request, _part(source, row, row + 1)))
            )

        report = analysis_report(results, table, recording)
        details = [
            facts | _details(analysis)
            for facts, analysis in zip(table.to_dict("records"), results, strict=True)
        ]
        report.write(output, {"settings": asdict(analyst.settings), "recordings": details}, inputs)
        io.write_table(table, Path(output, FINDINGS), inputs)
    return table


def _opened(data: Dataset | PathLike, request: Request, tacho: str | None) -> Source:
    source: Source
    if isinstance(data, Dataset):
        source = data
    else:
        path = main_file(Path(data))
        with guards.naming(path):
            source = open_source(path, request)
    if isinstance(source, Dataset):
        if not (source.form.rotating or source.form.periodic):
            raise InputError(
                f"The data is a {source.kind}, and only vibration and currents can be analysed. "
                f"If it is a recording, give {option('rate')}."
            )
        stated = {"rate": request.rate, "rpm": request.rpm}
        filled = {
            fact: source.info[fact].fillna(value) if fact in source.info else value
            for fact, value in stated.items()
            if value
        }
        return replace(source, info=source.info.assign(**filled))
    info = source.info
    if tacho is not None:  # It is read beside the channels that were asked for.
        asked = info.get("channel", pd.Series(None, info.index, object)).fillna(
            request.channel or ""
        )
        both = [c if not c or tacho in c.split(",") else f"{c},{tacho}" for c in asked]
        info = info.assign(channel=both)
    # A cluster's workers have another working folder.
    return replace(source, info=info, paths=[path.absolute() for path in source.paths])


def _part(source: Source, start: int, stop: int) -> Source:
    if isinstance(source, Listing):
        return source.part(start, stop)
    return source.take(range(start, min(stop, len(source))))


def _batches(analyst: Analyst, request: Request, part: Source) -> Iterator[Dataset]:
    if isinstance(part, Dataset):
        yield part
        return
    # A batch has channel names only where its recordings share them.
    alone = (
        analyst.tacho
        or (analyst.machine and analyst.machine.sensors)
        or "channel_names" in part.info
    )
    singles: Sequence[Listing] = (
        [part.part(row, row + 1) for row in range(len(part.paths))] if alone else [part]
    )
    for listing in singles:
        yield from read_batches(listing, request)


def _analysed(
    analyst: Analyst, request: Request, part: Source
) -> tuple[pd.DataFrame, list[Analysis]]:
    places, found = [], []
    for batch in _batches(analyst, request, part):
        places.append(io.identity(batch))
        found += analyst.analyses(batch)
        del batch  # A long recording must go before the next is read.
    return pd.concat(places), found


def _row(analysis: Analysis) -> dict[str, Any]:
    worst = analysis.findings[0] if analysis.findings else None
    return {
        "finding": analysis.finding,
        "severity": worst.severity if worst else "",
        "confidence": round(worst.confidence, 3) if worst else float("nan"),
        "rpm": round(analysis.rpm, 1),
        "velocity_rms": float(f"{analysis.velocity_rms:.4g}"),
        "zone": analysis.zone,
        "reason": analysis.reason,
        "problem": analysis.problem,
        "all_findings": ", ".join(dict.fromkeys(finding.fault for finding in analysis.findings)),
        "action": " ".join(dict.fromkeys(finding.action for finding in analysis.findings)),
    }


def _details(analysis: Analysis) -> dict[str, Any]:
    findings = [vars(f) | {"reason": f.reason, "action": f.action} for f in analysis.findings]
    return {"findings": findings, "speeds": analysis.speeds, "unchecked": analysis.unchecked}


def _holds_findings(path: Path) -> bool:
    with suppress(InputError):
        return {"finding", "zone", "problem"} <= set(next(read_blocks(path, as_text=True)).cells)
    return False
