"""Series."""

from rarefault.data.forms import Form


class Series(Form):
    name = "series"
    timed = True
    usual_window, shortest_window = 72, 1
