"""Tables."""

from rarefault.data.forms import Form


class Table(Form):
    name = "table"
    noun = "row"
    tabular = whole = True
