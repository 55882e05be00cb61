"""Rows of results as text for a terminal."""

from typing import Any


def table(rows: list[dict[str, Any]], columns: list[str] | None = None) -> str:
    import pandas as pd

    frame = pd.DataFrame(rows, columns=columns).dropna(axis="columns", how="all")
    return frame.to_string(index=False, float_format="{:.3f}".format, na_rep="-")
