"""The vibration recipe under the name that the manual gives it."""

from rarefault.kinds.vibration.recipe import VibrationRecipe

__all__ = ["VibrationRecipe"]
