"""A vibration model's evidence in an analyst's words."""

from typing import TYPE_CHECKING

import numpy as np

from rarefault.data.segments import by_recording
from rarefault.kinds.vibration.features import FAMILIES, SHAFT_ORDERS
from rarefault.kinds.vibration.format_1.centroids import speed_free
from rarefault.kinds.vibration.format_1.combs import PEAK_HEIGHT, Family
from rarefault.kinds.vibration.format_1.segments import Segments

if TYPE_CHECKING:
    from rarefault.kinds.vibration.format_1.recipe import Format1Recipe

PLACES = {
    "inner": "inner race",
    "outer": "outer race",
    "ball": "ball",
    "cage": "cage",
    "shaft": "an impact every turn",
    "learned": "an order of the training faults",
}
SIDEBANDS = {"inner": "shaft-speed", "ball": "cage-speed"}
HARMONIC_COUNTS = ("one harmonic", *(f"{n} harmonics" for n in ("two", "three", "four", "five")))
FEWEST_TURNS = 8
NAMED_BANDS = 8
DECIBELS = 10 / np.log(10)
NOTABLE_DECIBELS = 6


def reasons_for(recipe: "Format1Recipe", segments: Segments, picks: np.ndarray) -> list[str]:
    """What each recording shows. It is what was measured, even where that is against the answer."""
    centroids = recipe.blend_.centroids
    distances = by_recording(centroids.distances(segments), segments.recordings)
    bounds = np.searchsorted(segments.recordings, np.arange(len(picks) + 1))
    reasons = []
    for row, pick in enumerate(picks):
        own = segments[bounds[row] : bounds[row + 1]]
        family = _clearest_family(recipe, own)
        findings = [family or _lack_of_family(own)]
        if not family and recipe.meanings_[pick] != "healthy":
            findings.append(_largest_rise(recipe, own))
        findings.append(_likeness(recipe.classes_, distances[row], pick, centroids.far))
        reasons.append("; ".join(filter(None, findings)))
    return reasons


def _clearest_family(recipe: "Format1Recipe", segments: Segments) -> str:
    margins = segments.scores - recipe.blend_.indicators.thresholds
    column = margins.mean(axis=0).argmax()
    if margins[:, column].mean() <= 0:
        return ""
    row = margins[:, column].argmax()
    name, found = recipe.orders_.names[column], Family(*segments.families[row, column])
    text = f"envelope peaks at {found.order:.2f}x shaft speed"
    if recipe.orders_.rpm is None:
        text = f"envelope peaks at {found.order * segments.rpm[row] / 60:.1f} Hz"
    if found.harmonics:
        text += f" and {HARMONIC_COUNTS[int(found.harmonics) - 1]}"
    if found.sidebands > PEAK_HEIGHT:
        text += f", with {SIDEBANDS[name]} sidebands"
    return f"{text}: {PLACES[name]}"


def _lack_of_family(segments: Segments) -> str:
    if not segments.scores.any():
        return ""
    if segments.turns.max() < FEWEST_TURNS:
        return "too short to rule out a fault frequency in the envelope"
    return "no clear fault frequency in the envelope"


def _largest_rise(recipe: "Format1Recipe", segments: Segments) -> str:
    centroids = recipe.blend_.centroids
    healthy = centroids.centres[np.equal(recipe.meanings_, "healthy")[centroids.codes]]
    if not len(healthy):
        return ""
    change = DECIBELS * (speed_free(segments, centroids.speed_exponent).mean(axis=0) - healthy[0])
    bands = change[:, FAMILIES == "floor"].reshape(len(change), NAMED_BANDS, -1).mean(axis=-1)
    rises = {}
    if rate := recipe.windowing_.rate:
        width = rate / 2 / NAMED_BANDS
        for band, rise in enumerate(bands.max(axis=0)):
            rises[f"noise at {band * width:.0f}-{(band + 1) * width:.0f} Hz"] = rise
    if recipe.orders_.rpm and segments.turns.max() >= FEWEST_TURNS:
        harmonics = change[:, FAMILIES == "shaft"].max(axis=0)
        for order, rise in zip(SHAFT_ORDERS, harmonics, strict=True):
            rises[f"vibration at {order:g}x shaft speed"] = rise
    place, rise = max(rises.items(), key=lambda item: item[1], default=("", 0))
    return f"{place} is {rise:.0f} dB above healthy" if rise > NOTABLE_DECIBELS else ""


def _likeness(classes: np.ndarray, distances: np.ndarray, pick: int, far: float) -> str:
    if distances.min() > far:
        return "spectrum unlike any in training"
    if np.isfinite(distances).sum() < 2:
        return ""
    nearest = distances.argmin()
    return f"{'' if nearest == pick else 'though '}spectrum closest to {classes[nearest]}"
