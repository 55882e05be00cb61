"""Where the class of each tag is. Classes may move or be renamed, but a tag never changes."""

TAGS = {
    "diagnoser": "model.Model",
    "input-schema": "schema.InputSchema",
    "training-profile": "profile.Profile",
    "decision": "decision.Decision",
    "health-check": "health.HealthCheck",
    "ensemble": "ensemble.Ensemble",
    "stated-recipe": "stated.StatedRecipe",
    "adapted-recipe": "adapted.AdaptedRecipe",
    "distance-detector": "detector.Detector",
}
