"""Where the class of each tag is. Classes may move or be renamed, but a tag never changes."""

TAGS = {
    "features": "extractor.FeatureExtractor",
    "feature-recipe": "feature_recipe.FeatureRecipe",
    "neighbour-distance": "distance.Distance",
    "sensor-check": "sensors.SensorCheck",
    "usual-ranges": "usual_ranges.UsualRanges",
    "verdict": "verdict.Verdict",
    "table-extractor": "table.TableExtractor",
    "table-features": "table.features.TableFeatures",
    "transient-extractor": "transient.TransientExtractor",
    "patterns": "transient.patterns.Patterns",
    "series-extractor": "series.SeriesExtractor",
    "heating-model": "series.heating.Heating",
}
