"""Names for features, which reasons quote."""

from collections.abc import Sequence

import numpy as np


def by_channel(measures: dict[str, np.ndarray], channels: Sequence[str]) -> dict[str, np.ndarray]:
    """Split each (windows, channels) measure into features whose names end in the channel's."""
    return {
        f"{measure} {channel}": values[:, position]
        for measure, values in measures.items()
        for position, channel in enumerate(channels)
    }


def channel_names(count: int, given: Sequence[str] | None = None) -> Sequence[str]:
    if given and len(set(given)) == count:
        return given
    return ["signal"] if count == 1 else [f"channel {number + 1}" for number in range(count)]
