"""The vibration recipe in format 1, with the settings that it kept in the code."""

from rarefault.storage.format_1.conversion import Conversion, verdict_as_data

_COMB_SEARCH = {
    "tolerance": 0.04,
    "off_nominal_penalty": 0.1,
    "harmonics": 4,
    "slow_order": 1.5,
    "slow_harmonics": 6,
    "sideband_weight": 0.25,
    "short_allowance": 0.25,
    "short_turns": 8,
    "noise_height": 0.3,
}

CONVERSIONS = {
    "diagnosis.VibrationRecipe": Conversion(
        "vibration-recipe", renamed={"rhythms_": "orders_"}, adjust=verdict_as_data
    ),
    "diagnosis.Blend": Conversion(
        "vibration-blend", renamed={"signatures": "centroids", "symptoms": "indicators"}
    ),
    "diagnosis.Rhythms": Conversion(
        "fault-orders",
        {
            "search": {"type": "comb-search", "fields": _COMB_SEARCH},
            "turns": 30,
            "fewest_windows": 8,
            "segments_a_recording": 8,
        },
    ),
    "diagnosis.Signatures": Conversion(
        "spectral-centroids",
        {
            "speed_exponent": 4,
            "near": 0.03,
            "far": 2.5,
            "quiet_bands": 0.05,
            "noisy": 1.3,
            "unrecorded": 1.05,
        },
    ),
    "diagnosis.Symptoms": Conversion(
        "vibration-indicators",
        {
            "beyond_doubt": 0.25,
            "contradiction": 20,
            "score_slope": 14.0,
            "missing_turns": 4.0,
            "floor_rise": 1.85,
            "rise_slope": 6.0,
            "same_speed": 0.1,
        },
    ),
}
