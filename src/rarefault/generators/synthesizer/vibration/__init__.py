"""Vibration as tones, and impacts and noise that pass through resonances."""
