"""Vibration."""

from rarefault.data.forms import Form


class Vibration(Form):
    name = "vibration"
    shortest_window = 32
    sensor_offset = rotating = True
