from .adapted import AdaptedRecipe as AdaptedRecipe
from .recipe import Recipe as Recipe
from .vibration import VibrationRecipe as VibrationRecipe
from .vibration_blend import Blend as Blend
from .vibration_rhythms import Rhythms as Rhythms
from .vibration_signature import Signatures as Signatures
from .vibration_symptoms import Symptoms as Symptoms
