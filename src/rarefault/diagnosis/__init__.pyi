from .adapted import AdaptedRecipe as AdaptedRecipe
from .recipe import Recipe as Recipe
