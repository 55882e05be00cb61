"""What fitting found out, as plain data for the summary and for `--json`."""

from typing import Any

import numpy as np

from rarefault.data import Dataset
from rarefault.data.held_out import examples_needed
from rarefault.diagnosis.detector import Detector
from rarefault.diagnosis.held_out import HeldOut
from rarefault.diagnosis.model import Model
from rarefault.evaluation import scores

TARGET_EXAMPLES = 300
NOT_ADAPTED = "Not adapted: this recipe only takes the target as familiar."


def of_model(
    model: Model, data: Dataset, target: Dataset | None, results: dict[str, Any]
) -> dict[str, Any]:
    extractor, speeds = model.profile.extractor, data.numbers("rpm")
    speeds = speeds[~np.isnan(speeds)]
    counts = data.info["label"][~data.synthetic].value_counts().to_dict()
    return {
        "kind": data.kind,
        "recipe": model.recipe.describe(),
        "classes": {label: counts.get(label, 0) for label in model.recipe.classes_.tolist()},
        "synthetic": int(data.synthetic.sum()),
        "columns": list(extractor.columns) if extractor.columns else None,
        "channels": list(extractor.channels) or None,
        "unit": model.schema.unit,
        "rate": model.windowing.rate,
        "window": model.windowing.length or None,
        "rpm": [float(speeds.min()), float(speeds.max())] if len(speeds) else None,
        **results,
        "target": None if target is None else _of_target(model, target),
    }


def of_held_out(held: HeldOut, picks: np.ndarray, classes: np.ndarray) -> dict[str, Any]:
    labels = classes.tolist()
    scored = scores(classes[held.codes], classes[picks], classes=classes)
    recalls = scored["recall_per_class"]
    return {
        "folds": len(set(held.folds)),
        # A mean over some of the classes would pass for one over all.
        "balanced_accuracy": scored["balanced_accuracy"] if len(recalls) == len(labels) else None,
        "recall": recalls,
        "tested": {labels[code]: int((held.codes == code).sum()) for code in np.unique(held.codes)},
        "split": {label: held.how[label] for label in recalls},
    }


def of_detector(detector: Detector) -> dict[str, Any]:
    found = alarms(detector.false_alarms, detector.tested_) or {}
    return {"held_out": None, "false_alarms": found | {"split": detector.split_}}


def alarms(rate: float | None, tested: int) -> dict[str, Any] | None:
    if rate is None:
        return None
    needed = examples_needed(rate)
    return {"rate": rate, "tested": tested, "needed": needed, "enough": tested >= needed}


def _of_target(model: Model, target: Dataset) -> dict[str, Any]:
    rows = np.linspace(0, len(target) - 1, min(len(target), TARGET_EXAMPLES), dtype=int)
    said = model.answer(target.take(rows))[0]["prediction"]
    return {
        "examples": len(target),
        "verdict": str(model.recipe.verdict or NOT_ADAPTED),
        "shares": {
            label: float((said == label).mean()) for label in model.recipe.classes_.tolist()
        },
    }
