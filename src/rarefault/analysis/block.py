"""One block of a recording, brought to a steady speed."""

from dataclasses import dataclass
from typing import Final

import numpy as np
from scipy.fft import prev_fast_len

from rarefault.machine import Machine
from rarefault.signal.demodulation import HIGHEST_ORDER, Demodulated
from rarefault.signal.lines import PADDING
from rarefault.signal.speed import MAINS, NAMEPLATE_ERROR, PEAK_ERROR, shaft_comb
from rarefault.signal.tracking import at_steady_speed, follow_speed

STEADY_TURNS: Final = 0.01  # A tacho's speed is steady if the shaft strays less than this.


@dataclass(frozen=True, eq=False)
class Block:
    view: Demodulated
    turns: float  # The bin of 1x.
    error: float  # Of the speed, as a fraction.
    measured: bool
    shape: np.ndarray  # The speed over its mean. It is one number where the speed is steady.
    mains: tuple[float, ...]  # Those whose harmonics may be lines here, in Hz.

    @property
    def rpm(self) -> float:
        return 60 * self.turns * self.view.resolution

    @classmethod
    def of(
        cls,
        signal: np.ndarray,
        rate: float,
        rpm: float,
        machine: Machine,
        tacho: np.ndarray | None = None,
        reach: float = 1,
    ) -> "Block":
        """`tacho` is the speed at each sample. Without it, the speed is looked for near `rpm`,
        or within the factor `reach` of it if it changes.
        """
        supply = machine.motor and machine.motor.supply
        mains = (supply,) if supply else MAINS
        slipping = [s for s in machine.fault_signatures() if s.impacts and s.tolerance]
        highest = max([HIGHEST_ORDER, *(3.3 * signature.order for signature in slipping)])
        # A bearing's line could pass for these harmonics, and then be dismissed as the shaft's.
        doubtful = [
            round(order)
            for signature in slipping
            for order in signature.orders
            if order > 2.5 and abs(round(order) / order - 1) < signature.tolerance
        ]
        if tacho is None:
            view, shape, comb = follow_speed(
                Demodulated.of(signal, rate, rpm, highest), mains, doubtful, reach
            )
        else:
            view, shape = _at_tacho_speed(signal, rate, tacho, highest)
            comb = shaft_comb(view, 1 - 0.5 / view.turns, 1 + 0.5 / view.turns, (), doubtful)
        if comb:
            return cls(view, comb.turns, comb.error, True, shape, mains)
        if tacho is not None:
            return cls(view, view.turns, PEAK_ERROR / view.turns / 10, True, shape, mains)
        return cls(view, view.turns, NAMEPLATE_ERROR, False, shape, mains)

    @classmethod
    def without_speed(
        cls, signal: np.ndarray, rate: float, rpm: float, mains: tuple[float, ...] = MAINS
    ) -> "Block":
        """`rpm` only sets the scale of the search, and no line is taken for the shaft's."""
        view = Demodulated.of(signal, rate, rpm)
        return cls(view, view.turns, np.nan, False, np.ones(1), mains)

    def lines_at(self, orders: np.ndarray) -> np.ndarray:
        """The positions of these orders in a spectrum of the view."""
        return np.rint(orders * (PADDING * self.turns)).astype(np.intp)


def _at_tacho_speed(
    signal: np.ndarray, rate: float, tacho: np.ndarray, highest: float
) -> tuple[Demodulated, np.ndarray]:
    tacho = tacho[: prev_fast_len(len(tacho), real=True)]
    view, shape = Demodulated.of(signal, rate, tacho.mean(), highest), tacho / tacho.mean()
    if np.ptp(np.cumsum(shape - 1)) * view.turns / len(shape) < STEADY_TURNS:
        return view, np.ones(1)
    return at_steady_speed(view, shape), shape
