"""The parts of a diagnoser in format 1, with the settings that it kept in the code."""

from rarefault.storage.format_1.conversion import Conversion, Fields, verdict_as_data

_EXTRACTOR = {"describer": "extractor", "describer_": "extractor_"}


def _detector(fields: Fields) -> None:
    fields["relative"] = fields["extractor_"]["type"] == "transient-extractor"


def _model(fields: Fields) -> None:
    """It had no health check. Its answers were the recipe's classes."""
    decision = {
        "classes": fields["recipe"]["fields"]["classes_"],
        "healthy": fields.pop("healthy"),
        "threshold": fields.pop("threshold"),
        "doubt": 0.0,
        "steepness": 6,
        "least_share": 0.01,
    }
    fields.update(check=None, decision={"type": "decision", "fields": decision})


CONVERSIONS = {
    "data.Columns": Conversion("columns"),
    "data.Windowing": Conversion("windowing"),
    "diagnosis.Model": Conversion(
        "diagnoser", renamed={"intake": "schema", "findings": "results"}, adjust=_model
    ),
    "diagnosis.Intake": Conversion(
        "input-schema", {"shortest_share": 0.5, "machine": None, "facts": None}
    ),
    "diagnosis.Profile": Conversion(
        "training-profile", {"windows_a_recording": 8}, _EXTRACTOR | {"evidence": "ranges"}
    ),
    "diagnosis.Detector": Conversion(
        "distance-detector",
        {"steepness": 6},
        _EXTRACTOR | {"evidence_": "ranges_"},
        dropped=("false_alarms", "random_state", "tested_", "split_"),
        adjust=_detector,
    ),
    "diagnosis.Ensemble": Conversion("ensemble", {"smoothing": 1e-3}),
    "diagnosis.PlainRecipe": Conversion("stated-recipe", {"preset": "tuned"}, _EXTRACTOR),
    "diagnosis.AdaptedRecipe": Conversion(
        "adapted-recipe", {"windows_an_answer": 32, "contrast": 0.0}, adjust=verdict_as_data
    ),
}
