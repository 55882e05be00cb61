"""A row of measurements as plain data: JSON for numbers and text, and safetensors for arrays."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from safetensors import SafetensorError
from safetensors import numpy as tensors

from rarefault.errors import InputError


def to_json(cells: Mapping[str, Any]) -> str:
    """Missing cells are written as null."""
    known = {name: None if pd.isna(cell) is True else cell for name, cell in cells.items()}
    return json.dumps(known, sort_keys=True, default=lambda value: value.tolist())


def pack(cells: Mapping[str, Any]) -> tuple[str, bytes]:
    arrays = {
        name: np.ascontiguousarray(cell)
        for name, cell in cells.items()
        if isinstance(cell, np.ndarray) and cell.dtype.kind in "biuf"
    }
    others = {name: cell for name, cell in cells.items() if name not in arrays}
    return to_json(others), tensors.save(arrays)


def unpack(text: str, arrays: bytes) -> dict[str, Any]:
    try:
        cells = json.loads(text) | tensors.load(arrays)
    except (ValueError, SafetensorError) as error:
        raise InputError(
            f"The history holds a damaged measurement ({error}). Restore it."
        ) from error
    return {
        name: np.nan if cell is None else np.array(cell) if isinstance(cell, list) else cell
        for name, cell in cells.items()
    }
