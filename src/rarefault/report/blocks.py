"""What a report's sections are made of. A plain string is a paragraph."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from rarefault.report.figure import Plot, Tone


@dataclass(frozen=True)
class Note:
    """A sentence that must not be missed, such as a verdict or a warning."""

    text: str
    tone: Tone = "plain"
    action: str = ""  # What to do next.


@dataclass(frozen=True)
class Command:
    """A line for the reader to copy into a terminal."""

    text: str


@dataclass(frozen=True)
class Badge:
    """A cell of a `Table` or a value of `Tiles` in the colour of its tone, such as a state."""

    text: object
    tone: Tone = "plain"


@dataclass(frozen=True)
class Link:
    """A cell of a `Table` that leads to the section with this `anchor`."""

    text: object
    anchor: str


@dataclass(frozen=True)
class Tiles:
    """A row of key figures, by name."""

    values: Mapping[str, object]


@dataclass(frozen=True)
class Table:
    """A data frame's columns, without its index. Missing cells show a dash.

    A click on a heading sorts it. A long one scrolls, and has a box that filters its rows.
    With a `title` it is laid out like a plot.
    """

    frame: pd.DataFrame
    caption: str = ""
    title: str = ""


@dataclass(frozen=True)
class Matrix:
    """A data frame of numbers with its index, shaded by value. It is laid out like a plot."""

    frame: pd.DataFrame
    title: str
    rows: str = ""
    columns: str = ""

    @property
    def shades(self) -> list[list[float]]:
        values = self.frame.astype(float)
        lowest, highest = values.min().min(), values.max().max()
        return ((values - lowest) / (highest - lowest)).fillna(0).to_numpy().tolist()


Block = str | Note | Command | Tiles | Table | Plot | Matrix
