"""Bringing new data into the form that a model was fitted on, or saying why it cannot be."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from rarefault.data import Dataset, form_of, match_channels
from rarefault.errors import InputError, option
from rarefault.kinds.base import UsualFacts, kind_of
from rarefault.machine import Machine
from rarefault.signal.numerics import is_finite
from rarefault.signal.resampling import same_rate
from rarefault.signal.units import unit_factors
from rarefault.storage.stored import Stored

MOST_NAMED = 20


@dataclass
class InputSchema(Stored):
    """Channels are matched by name, and units are converted. Windows check rates and lengths."""

    kind: str
    channel_count: int = 0
    channels: tuple[str, ...] | None = None
    unit: str | None = None
    shortest: int = 0  # Samples.
    rate: float | None = None  # That of the training data, where all had the same.
    shortest_share: float = 0.5  # Of the shortest operation in training. Less is cut off.

    machine: dict[str, Any] | None = None  # The description that training was given.
    facts: UsualFacts | None = None

    @classmethod
    def fit(cls, data: Dataset) -> Self:
        if data.form.tabular:
            return cls(data.kind)
        units = data.info["unit"].dropna() if "unit" in data.info else pd.Series()
        unit = str(units.iloc[0]) if len(units) else None
        rates = data.numbers("rate")
        rate = float(rates.min()) if same_rate(rates.max(), rates.min()) else None
        shortest = int(data.lengths.min())
        return cls(
            data.kind,
            len(data.signals[0]),
            data.channels,
            unit,
            shortest,
            rate,
            machine=data.machine.to_dict() if data.machine else None,
            facts=kind_of(data.kind).fit_usual_facts(data),
        )

    def conform(self, data: Dataset) -> tuple[Dataset, np.ndarray]:
        """The data as the model needs it, and for each example why it is of no use, or ""."""
        if data.kind != self.kind:
            raise InputError(
                f"The model is for {self.kind} data, and this is {data.kind} data. "
                f"Load it with {option('kind', self.kind)}."
            )
        if data.machine is None and self.machine:
            data = replace(data, machine=Machine.from_dict(self.machine))
        unread = data.info["problem"] if "problem" in data.info else [""] * len(data)
        problems = np.array(unread, object)
        if data.form.tabular:
            return data, problems
        signals, rates = list(data.signals), data.numbers("rate")
        units = data.info["unit"].fillna("").tolist() if "unit" in data.info else [""] * len(data)
        for row in np.flatnonzero(problems == ""):
            try:
                signals[row] = self._conform(
                    signals[row], data.channels, str(units[row]), rates[row]
                )
            except InputError as error:
                problems[row] = str(error)
        info = data.info.assign(unit=self.unit) if self.unit else data.info
        data = replace(data, info=info, signals=signals, channels=self.channels)
        return self.facts.complete(data, problems) if self.facts else data, problems

    def require(self, data: Dataset) -> Dataset:
        """The same for data to learn from, in which every example must be of use."""
        data, problems = replace(self, shortest=0).conform(data)
        for row, signal in enumerate(data.signals):
            if not is_finite(signal):
                problems[row] = "it holds NaN or infinite samples. Mend it or leave it out."
        if named := [f"{data.name(row)}: {cause}" for row, cause in enumerate(problems) if cause]:
            raise InputError("\n".join(named[:MOST_NAMED]))
        return data

    def _conform(
        self, signal: np.ndarray, channels: Sequence[str] | None, unit: str, rate: float
    ) -> np.ndarray:
        if (order := match_channels(channels, self.channels)) is not None:
            signal = signal[order]
            unit = ",".join(np.array(unit.split(","))[order]) if "," in unit else unit
        if len(signal) != self.channel_count:
            raise InputError(
                f"it has {len(signal)} channels, and the model takes {self.channel_count}. "
                f"Choose them with {option('channel')}."
            )
        length = signal.shape[1] * (self.rate / rate if self.rate and rate > 0 else 1)
        cut_off = form_of(self.kind).whole and length < self.shortest_share * self.shortest
        if cut_off or signal.shape[1] == 0:
            raise InputError(f"it is too short: {signal.shape[1]} samples. Record for longer.")
        if unit and self.unit and unit != self.unit:
            return signal * unit_factors(unit, self.unit)
        return signal
