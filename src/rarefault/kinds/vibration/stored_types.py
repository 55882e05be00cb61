"""Where the class of each tag is. Classes may move or be renamed, but a tag never changes."""

TAGS = {
    "vibration-recipe": "recipe.VibrationRecipe",
    "vibration-blend": "blend.Blend",
    "spectral-centroids": "centroids.Centroids",
    "vibration-indicators": "indicators.Indicators",
    "fault-orders": "fault_orders.FaultOrders",
    "comb-search": "combs.CombSearch",
}
