"""Transients."""

from rarefault.data.forms import Form


class Transient(Form):
    name = "transient"
    whole = True
    shortest_window = 2
