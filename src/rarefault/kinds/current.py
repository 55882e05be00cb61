"""Currents."""

from rarefault.data.forms import Form


class Current(Form):
    name = "current"
