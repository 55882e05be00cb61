"""Features and checks in format 1, with the settings that it kept in the code."""

from rarefault.storage.format_1.conversion import Conversion, Fields


def _extractor_of_its_kind(fields: Fields) -> str | None:
    """One class served every kind, with a field for what each might learn."""
    learned = {name: fields.pop(name) for name in ("table", "heating", "patterns")}
    match fields["windowing"]["fields"]["kind"]:
        case "table":
            fields.update(table=learned["table"], donors=None)
            return "table-extractor"
        case "transient":
            fields["patterns"] = learned["patterns"]
            return "transient-extractor"
        case "series":
            fields.update(heating=learned["heating"], cold_weight=0.3, usual=None)
            fields["counters"] = {"tuple": []}
            return "series-extractor"
    return None


def _specialised(fields: Fields) -> None:
    fields["specialised"] = fields["view"] in ("patterns", "heating")


CONVERSIONS = {
    "features.Heating": Conversion("heating-model", {"doubt": 0.8}),
    "features.Patterns": Conversion("patterns"),
    "features.TableFeatures": Conversion("table-features"),
    "diagnosis.SensorCheck": Conversion(
        "sensor-check", {"silent": 0.02, "faint": 0.2, "most_dead": 0.0}
    ),
    "diagnosis.Describer": Conversion(
        "features", {"windows_an_answer": 32}, adjust=_extractor_of_its_kind
    ),
    "diagnosis.Distance": Conversion("neighbour-distance", {"neighbours": 3}),
    "diagnosis.Evidence": Conversion("usual-ranges"),
    "diagnosis.FeatureRecipe": Conversion(
        "feature-recipe",
        {"missed": None},
        renamed={"describer_": "extractor_"},
        adjust=_specialised,
    ),
}
