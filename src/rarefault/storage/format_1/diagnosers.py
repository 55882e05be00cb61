"""The parts of a diagnoser in format 1, with the settings that it kept in the code."""

from rarefault.storage.format_1.conversion import Conversion, Fields

_EXTRACTOR = {"describer": "extractor", "describer_": "extractor_"}
_COMB_SEARCH = {
    "tolerance": 0.04,
    "off_nominal_penalty": 0.1,
    "harmonics": 4,
    "slow_order": 1.5,
    "slow_harmonics": 6,
    "sideband_weight": 0.25,
    "short_allowance": 0.25,
    "short_turns": 8,
    "noise_height": 0.3,
}


def _extractor_of_its_kind(fields: Fields) -> str | None:
    """One class served every kind, with a field for what each might learn."""
    learned = {name: fields.pop(name) for name in ("table", "heating", "patterns")}
    match fields["windowing"]["fields"]["kind"]:
        case "table":
            fields["table"] = learned["table"]
            return "table-extractor"
        case "transient":
            fields["patterns"] = learned["patterns"]
            return "transient-extractor"
        case "series":
            fields.update(heating=learned["heating"], cold_weight=0.3)
            return "series-extractor"
    return None


def _specialised(fields: Fields) -> None:
    fields["specialised"] = fields["view"] in ("patterns", "heating")


def _detector(fields: Fields) -> None:
    fields["relative"] = fields["extractor_"]["type"] == "transient-extractor"


def _verdict(fields: Fields) -> None:
    """A verdict was only its words."""
    if "verdict_" in fields:
        words = fields["verdict_"]
        adapted = not words.startswith("not adapted")
        harmless = "method" not in fields or words.startswith("no sign of harm")
        said = {"adapted": adapted, "harmless": harmless, "words": words}
        fields["verdict_"] = {"type": "verdict", "fields": said} if words else None


CONVERSIONS = {
    "data.Columns": Conversion("columns"),
    "data.Windowing": Conversion("windowing"),
    "features.Heating": Conversion("heating-model", {"doubt": 0.8}),
    "features.Patterns": Conversion("patterns"),
    "features.TableFeatures": Conversion("table-features"),
    "diagnosis.Model": Conversion("diagnoser", renamed={"intake": "schema", "findings": "results"}),
    "diagnosis.Intake": Conversion("input-schema", {"shortest_share": 0.5}),
    "diagnosis.SensorCheck": Conversion("sensor-check", {"silent": 0.02, "faint": 0.2}),
    "diagnosis.Profile": Conversion(
        "training-profile", {"windows_a_recording": 8}, _EXTRACTOR | {"evidence": "ranges"}
    ),
    "diagnosis.Describer": Conversion(
        "features", {"windows_an_answer": 32}, adjust=_extractor_of_its_kind
    ),
    "diagnosis.Distance": Conversion("neighbour-distance", {"neighbours": 3}),
    "diagnosis.Evidence": Conversion("usual-ranges"),
    "diagnosis.Detector": Conversion(
        "distance-detector",
        {"steepness": 6},
        _EXTRACTOR | {"evidence_": "ranges_"},
        adjust=_detector,
    ),
    "diagnosis.Ensemble": Conversion("ensemble", {"smoothing": 1e-3}),
    "diagnosis.FeatureRecipe": Conversion(
        "feature-recipe", renamed=_EXTRACTOR, adjust=_specialised
    ),
    "diagnosis.PlainRecipe": Conversion("stated-recipe", renamed=_EXTRACTOR),
    "diagnosis.AdaptedRecipe": Conversion(
        "adapted-recipe", {"windows_an_answer": 32}, adjust=_verdict
    ),
    "diagnosis.VibrationRecipe": Conversion(
        "vibration-recipe", renamed={"rhythms_": "orders_"}, adjust=_verdict
    ),
    "diagnosis.Blend": Conversion(
        "vibration-blend", renamed={"signatures": "centroids", "symptoms": "indicators"}
    ),
    "diagnosis.Rhythms": Conversion(
        "fault-orders",
        {
            "search": {"type": "comb-search", "fields": _COMB_SEARCH},
            "turns": 30,
            "fewest_windows": 8,
            "segments_a_recording": 8,
        },
    ),
    "diagnosis.Signatures": Conversion(
        "spectral-centroids",
        {
            "speed_exponent": 4,
            "near": 0.03,
            "far": 2.5,
            "quiet_bands": 0.05,
            "noisy": 1.3,
            "unrecorded": 1.05,
        },
    ),
    "diagnosis.Symptoms": Conversion(
        "vibration-indicators",
        {
            "beyond_doubt": 0.25,
            "contradiction": 20,
            "score_slope": 14.0,
            "missing_turns": 4.0,
            "floor_rise": 1.85,
            "rise_slope": 6.0,
            "same_speed": 0.1,
        },
    ),
}
