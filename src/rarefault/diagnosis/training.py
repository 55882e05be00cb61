"""Fitting a Model: its recipe, its checks, and the facts that its summary reports."""

from dataclasses import replace
from typing import Any

import numpy as np

from rarefault.data import Dataset, draw_seed, encode_labels
from rarefault.data.held_out import SEGMENTS_A_CLASS, alarm_threshold, examples_needed
from rarefault.diagnosis import facts
from rarefault.diagnosis.choices import as_ensemble, make_recipe
from rarefault.diagnosis.detector import Detector
from rarefault.diagnosis.ensemble import Ensemble, nested_probabilities, pooled
from rarefault.diagnosis.model import Model, decide
from rarefault.diagnosis.profile import Profile
from rarefault.diagnosis.schema import InputSchema
from rarefault.diagnosis.summary import alarm_note
from rarefault.errors import InputError, option, warn
from rarefault.kinds.recipe import Recipe
from rarefault.kinds.sensors import SensorCheck

MOST_NAMED = 3


def train(data: Dataset, target: Dataset | None, options: dict[str, Any]) -> Model:
    """`options` are the Diagnoser's parameters."""
    if not len(data):
        raise InputError("The data holds no examples.")
    options = _plain(options)
    rate, seed, adapt = options["false_alarms"], options["random_state"], options["adapt"]
    if rate is not None and not 0 < rate < 1:
        raise InputError(
            f"{option('false_alarms')} is a share between 0 and 1, such as 0.01, not {rate}."
        )
    if adapt != "auto" and target is None:
        raise InputError(
            f"{option('adapt', adapt)} needs {option('target')}: unlabelled data to adapt to."
        )
    chosen = {name: value for name, value in options.items() if name != "false_alarms"}
    recipe = make_recipe(data.kind, **chosen, has_target=target is not None)

    schema, rng, sensors = InputSchema.fit(data), np.random.default_rng(seed), None
    data = _labelled(schema.require(data))
    target = None if target is None else schema.require(target.without_labels())
    detecting = data.info["label"].nunique() == 1 and not options["unseen"]
    if not data.form.tabular:
        sensors = SensorCheck.fit(data if target is None else Dataset.concat([data, target]), rng)
        data = _without_bad_recordings(data, sensors, detecting)

    if detecting:
        data = replace(data, info=data.info.assign(label="healthy"))
        recipe = detector = _fit_detector(data, options)
        threshold, results = None, facts.of_detector(detector)
    else:
        recipe = ensemble = as_ensemble(recipe, adapt != "auto", seed)
        threshold, results = _fit_classifier(ensemble, data, target, rate)
    if rate is not None and not results["false_alarms"]["enough"]:
        warn(alarm_note(results["false_alarms"]))

    healthy = _healthy(recipe, data)
    profile = Profile.fit(data, target, recipe.classes_, healthy, rng)
    model = Model(options, schema, sensors, profile, recipe, healthy, threshold, {})
    model.results = facts.of_model(model, data, target, results)
    return model


def _plain(options: dict[str, Any]) -> dict[str, Any]:
    """The options in the one form that a model file keeps."""
    seed, unseen = options["random_state"], options["unseen"]
    return options | {
        "random_state": seed if isinstance(seed, int) else draw_seed(seed),
        "unseen": tuple(unseen.split(",") if isinstance(unseen, str) else unseen),
    }


def _fit_detector(data: Dataset, options: dict[str, Any]) -> Detector:
    if any(options[name] != "auto" for name in ("augment", "classifier", "adapt")):
        raise InputError(
            "The data holds one class, so only a detector can be fitted. Leave out "
            f"{option('augment')}, {option('classifier')} and {option('adapt')}, or name the "
            f"column of classes with {option('label')}."
        )
    rate = options["false_alarms"] or Detector.false_alarms
    return Detector(rate, options["random_state"]).fit(data)


def _fit_classifier(
    ensemble: Ensemble, data: Dataset, target: Dataset | None, rate: float | None
) -> tuple[float | None, dict[str, Any]]:
    """The threshold for `rate`, and the held-out results."""
    if rate is not None and "healthy" not in data.meanings().values():
        raise InputError(
            f"{option('false_alarms')} needs the healthy label. Give {option('healthy')}."
        )
    most = max(SEGMENTS_A_CLASS, examples_needed(rate) if rate else 0)
    tested = ensemble.fit_and_test(data, target, most)
    if tested is None:
        return None, {"held_out": None, "false_alarms": facts.alarms(rate, 0)}
    (held, weights), healthy = tested, _healthy(ensemble, data)

    def threshold_for(probabilities: np.ndarray) -> float | None:
        if rate is None or not healthy[held.codes].any():
            return None
        scores = probabilities[healthy[held.codes]][:, ~healthy].sum(1)
        found = alarm_threshold(scores, rate)
        return max(float(scores.max()), 0.5) if found is None else found

    fair = nested_probabilities(held)
    picks = decide(fair, healthy, threshold_for(fair))
    return threshold_for(pooled(held.probabilities, weights)), {
        "held_out": facts.of_held_out(held, picks, ensemble.classes_),
        "false_alarms": facts.alarms(rate, int(healthy[held.codes].sum())),
    }


def _labelled(data: Dataset) -> Dataset:
    """Data without labels is taken to be healthy, and so is a lone class of unknown meaning."""
    if "label" not in data.info or data.info["label"].isna().all():
        if texts := data.table.select_dtypes(exclude="number").columns.tolist():
            warn(
                "All rows are taken as healthy. If a column is the class, name it, as in "
                f"{option('label', texts[0])}."
            )
        return replace(data, info=data.info.assign(label="healthy"))
    classes, _ = encode_labels(data.labels, len(data))
    if len(classes) > 1:
        return data
    if data.meanings().get(classes[0], "healthy") != "healthy":
        raise InputError(f"All examples are of the fault '{classes[0]}'. Add healthy ones.")
    return replace(data, info=data.info.assign(fault="healthy"))


def _healthy(recipe: Recipe, data: Dataset) -> np.ndarray:
    meanings = data.meanings()
    return np.array([meanings.get(label) == "healthy" for label in recipe.classes_.tolist()])


def _without_bad_recordings(data: Dataset, sensors: SensorCheck, detecting: bool) -> Dataset:
    """They would blunt a detector. A classifier keeps them, as its fault recordings are few."""
    problems = sensors.problems(data)
    bad = np.flatnonzero(problems != "").tolist()
    if not bad:
        return data
    leaving_out = detecting and len(bad) < len(data)
    named = [f"{data.name(row)}: {problems[row]}" for row in bad[:MOST_NAMED]]
    outcome = "They are left out" if leaving_out else "They are trained on, so check them"
    warn("\n  ".join([f"Recordings that look unsound: {len(bad)}. {outcome}.", *named]))
    return data.take(problems == "") if leaving_out else data
