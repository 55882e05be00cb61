from .envelope import ORDER_AXIS as ORDER_AXIS
from .envelope import envelope_spectrum as envelope_spectrum
from .vibration import vibration_features as vibration_features
