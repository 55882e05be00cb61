"""One whole operation, such as a coil current or a stroke: its timing and shape."""

from collections.abc import Sequence
from typing import Final

import numpy as np

from rarefault.kinds.base import by_channel

MOST_POINTS: Final = 800
PARTS: Final = 16


def transient_features(
    X: np.ndarray, channels: Sequence[str], rate: float | None
) -> dict[str, np.ndarray]:
    """Features of (operations, channels, samples). Times are in ms, or else in samples."""
    curves = coarsened(X)
    step = X.shape[-1] / curves.shape[-1] * (1000 / rate if rate else 1)
    unit = "ms" if rate else "samples"
    measures = {
        "peak of": curves.max(-1),
        "mean of": curves.mean(-1),
        "lowest of": curves.min(-1),
        "mean change of": np.abs(np.diff(curves)).mean(-1),
    }
    # Measured from the resting level, events are the same for either polarity.
    travel = np.abs(curves - curves[..., :1])
    dips = _dips(travel)
    measures["depth of the dip in"] = dips.max(-1)
    for event, points in _events(travel, dips).items():
        measures[f"time in {unit} {event}"] = points * step
    parts = np.array_split(curves, min(PARTS, curves.shape[-1]), axis=-1)
    for number, part in enumerate(parts):
        measures[f"level at {(number + 0.5) / len(parts):.0%} of"] = part.mean(-1)
    return by_channel(measures, channels)


def coarsened(X: np.ndarray) -> np.ndarray:
    """Block means that keep at most MOST_POINTS points, with less noise."""
    block = -(-X.shape[-1] // MOST_POINTS)
    whole = X[..., : X.shape[-1] // block * block]
    return whole.reshape(*X.shape[:2], -1, block).mean(-1)


def _dips(travel: np.ndarray) -> np.ndarray:
    """How far each point lies under the peaks on both sides, as when a core or valve moves."""
    before = np.maximum.accumulate(travel, axis=-1)
    after = np.maximum.accumulate(travel[..., ::-1], axis=-1)[..., ::-1]
    return np.minimum(before, after) - travel


def _events(travel: np.ndarray, dips: np.ndarray) -> dict[str, np.ndarray]:
    peak = travel.max(-1, keepdims=True)
    events = {"to the dip in": dips.argmax(-1), "to the peak of": travel.argmax(-1)}
    for share in (0.1, 0.5, 0.9):
        above = travel >= share * peak
        events[f"to reach {share:.0%} of"] = above.argmax(-1)
        events[f"spent above {share:.0%} of"] = above.sum(-1)
    slopes = np.diff(travel)
    events["to the steepest rise of"] = slopes.argmax(-1)
    events["to the steepest fall of"] = slopes.argmin(-1)
    return events
