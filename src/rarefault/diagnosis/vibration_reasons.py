"""A vibration model's evidence in an analyst's words."""

from typing import TYPE_CHECKING

import numpy as np

from rarefault.diagnosis.sampling import by_recording
from rarefault.diagnosis.vibration_signature import FAR, speed_free
from rarefault.diagnosis.vibration_stretches import Stretches
from rarefault.features.rhythms import PEAK_HEIGHT, Rhythm
from rarefault.features.vibration import FAMILIES, SHAFT_ORDERS

if TYPE_CHECKING:
    from rarefault.diagnosis.vibration import VibrationRecipe

PLACES = {
    "inner": "inner race",
    "outer": "outer race",
    "ball": "ball",
    "cage": "cage",
    "shaft": "a knock every turn",
    "learned": "a rhythm of the training faults",
}
SIDEBANDS = {"inner": "shaft-speed", "ball": "cage-speed"}
HARMONIC_COUNTS = ("one harmonic", *(f"{n} harmonics" for n in ("two", "three", "four", "five")))
FEWEST_TURNS = 8
NAMED_BANDS = 8
DECIBELS = 10 / np.log(10)
NOTABLE_DECIBELS = 6


def reasons_for(recipe: "VibrationRecipe", stretches: Stretches, picks: np.ndarray) -> list[str]:
    """What each recording shows. It is what was measured, even where that is against the answer."""
    distances = by_recording(recipe.blend_.signatures.distances(stretches), stretches.owners)
    bounds = np.searchsorted(stretches.owners, np.arange(len(picks) + 1))
    reasons = []
    for row, pick in enumerate(picks):
        own = stretches[bounds[row] : bounds[row + 1]]
        rhythm = _clearest_rhythm(recipe, own)
        findings = [rhythm or _lack_of_rhythm(own)]
        if not rhythm and recipe.meanings_[pick] != "healthy":
            findings.append(_largest_rise(recipe, own))
        findings.append(_likeness(recipe.classes_, distances[row], pick))
        reasons.append("; ".join(filter(None, findings)))
    return reasons


def _clearest_rhythm(recipe: "VibrationRecipe", stretches: Stretches) -> str:
    margins = stretches.scores - recipe.blend_.symptoms.thresholds
    column = margins.mean(axis=0).argmax()
    if margins[:, column].mean() <= 0:
        return ""
    row = margins[:, column].argmax()
    name, found = recipe.rhythms_.names[column], Rhythm(*stretches.rhythms[row, column])
    text = f"envelope peaks at {found.order:.2f}x shaft speed"
    if recipe.rhythms_.rpm is None:
        text = f"envelope peaks at {found.order * stretches.rpm[row] / 60:.1f} Hz"
    if found.harmonics:
        text += f" and {HARMONIC_COUNTS[int(found.harmonics) - 1]}"
    if found.sidebands > PEAK_HEIGHT:
        text += f", with {SIDEBANDS[name]} sidebands"
    return f"{text}: {PLACES[name]}"


def _lack_of_rhythm(stretches: Stretches) -> str:
    if not stretches.scores.any():
        return ""
    if stretches.turns.max() < FEWEST_TURNS:
        return "too short to rule out a rhythm in the envelope"
    return "no clear fault rhythm in the envelope"


def _largest_rise(recipe: "VibrationRecipe", stretches: Stretches) -> str:
    signatures = recipe.blend_.signatures
    healthy = signatures.centres[np.equal(recipe.meanings_, "healthy")[signatures.codes]]
    if not len(healthy):
        return ""
    change = DECIBELS * (speed_free(stretches).mean(axis=0) - healthy[0])
    bands = change[:, FAMILIES == "floor"].reshape(len(change), NAMED_BANDS, -1).mean(axis=-1)
    rises = {}
    if rate := recipe.windowing_.rate:
        width = rate / 2 / NAMED_BANDS
        for band, rise in enumerate(bands.max(axis=0)):
            rises[f"noise at {band * width:.0f}-{(band + 1) * width:.0f} Hz"] = rise
    if recipe.rhythms_.rpm and stretches.turns.max() >= FEWEST_TURNS:
        harmonics = change[:, FAMILIES == "shaft"].max(axis=0)
        for order, rise in zip(SHAFT_ORDERS, harmonics, strict=True):
            rises[f"vibration at {order:g}x shaft speed"] = rise
    place, rise = max(rises.items(), key=lambda item: item[1], default=("", 0))
    return f"{place} is {rise:.0f} dB above healthy" if rise > NOTABLE_DECIBELS else ""


def _likeness(classes: np.ndarray, distances: np.ndarray, pick: int) -> str:
    if distances.min() > FAR:
        return "spectrum unlike any in training"
    if np.isfinite(distances).sum() < 2:
        return ""
    nearest = distances.argmin()
    return f"{'' if nearest == pick else 'though '}spectrum closest to {classes[nearest]}"
