"""The parts of a diagnoser in format 1."""

from rarefault.storage.format_1.conversion import Conversion

CONVERSIONS = {
    "data.Columns": Conversion("columns"),
    "data.Windowing": Conversion("windowing"),
    "diagnosis.AdaptedRecipe": Conversion("adapted-recipe"),
    "diagnosis.Describer": Conversion("features"),
    "diagnosis.Detector": Conversion("distance-detector"),
    "diagnosis.Distance": Conversion("neighbour-distance"),
    "diagnosis.Ensemble": Conversion("ensemble"),
    "diagnosis.Evidence": Conversion("usual-ranges"),
    "diagnosis.FeatureRecipe": Conversion("feature-recipe"),
    "diagnosis.Intake": Conversion("input-schema"),
    "diagnosis.Model": Conversion("diagnoser"),
    "diagnosis.PlainRecipe": Conversion("plain-recipe"),
    "diagnosis.Profile": Conversion("training-profile"),
    "diagnosis.SensorCheck": Conversion("sensor-check"),
    "diagnosis.VibrationRecipe": Conversion("vibration-recipe"),
    "diagnosis.Blend": Conversion("vibration-blend"),
    "diagnosis.Rhythms": Conversion("fault-orders"),
    "diagnosis.Signatures": Conversion("spectral-centroids"),
    "diagnosis.Symptoms": Conversion("vibration-indicators"),
    "features.Heating": Conversion("heating-model"),
    "features.Patterns": Conversion("patterns"),
    "features.TableFeatures": Conversion("table-features"),
}
