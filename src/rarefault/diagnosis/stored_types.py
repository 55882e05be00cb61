"""Where the class of each tag is. Classes may move or be renamed, but a tag never changes."""

TAGS = {
    "adapted-recipe": "adapted.AdaptedRecipe",
    "features": "describer.Describer",
    "distance-detector": "detector.Detector",
    "neighbour-distance": "distance.Distance",
    "ensemble": "ensemble.Ensemble",
    "usual-ranges": "evidence.Evidence",
    "feature-recipe": "featured.FeatureRecipe",
    "input-schema": "intake.Intake",
    "diagnoser": "model.Model",
    "plain-recipe": "plain.PlainRecipe",
    "training-profile": "profile.Profile",
    "sensor-check": "sensors.SensorCheck",
    "vibration-recipe": "vibration.VibrationRecipe",
    "vibration-blend": "vibration_blend.Blend",
    "fault-orders": "vibration_rhythms.Rhythms",
    "spectral-centroids": "vibration_signature.Signatures",
    "vibration-indicators": "vibration_symptoms.Symptoms",
}
