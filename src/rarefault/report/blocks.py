"""What a report's sections are made of. A plain string is a paragraph."""

from dataclasses import dataclass, field
from typing import Literal

import pandas as pd


@dataclass(frozen=True)
class Note:
    """A sentence that must not be missed, such as a verdict or a warning."""

    text: str
    tone: Literal["plain", "good", "warning", "bad"] = "plain"


@dataclass(frozen=True)
class Command:
    """A line for the reader to copy into a terminal."""

    text: str


@dataclass(frozen=True)
class Table:
    """A data frame's columns, without its index. Missing cells show a dash."""

    frame: pd.DataFrame
    caption: str = ""


@dataclass(frozen=True)
class Plot:
    """A drawing from `rarefault.report.plots`. Neighbouring plots share a row of the page."""

    title: str
    svg: str
    legend: dict[str, str] = field(default_factory=dict)  # name: colour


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


Block = str | Note | Command | Table | Plot | Matrix
