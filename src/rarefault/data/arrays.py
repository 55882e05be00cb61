"""Checking the arrays and seeds that estimators are given."""

from typing import Any

import numpy as np
import pandas as pd

from rarefault.errors import InputError


def check_dense_and_real(X: Any) -> None:
    """Refuse sparse matrices and complex numbers, in an array, a list of arrays or a DataFrame."""
    if hasattr(X, "toarray"):
        raise InputError("X is a sparse matrix, and dense data is required. Give X.toarray().")
    if "c" in _type_kinds(X):
        raise InputError("Complex data not supported. Give magnitudes, or the two parts apart.")


def checked_array(X: Any, *, allow_empty_cells: bool) -> np.ndarray:
    """Floats as (examples, features) or (examples, channels, samples)."""
    from sklearn.utils import check_array

    check_dense_and_real(X)
    if _type_kinds(X) & set("mM"):
        raise InputError("X holds times, which are not features. Leave them out.")
    if (text := _first_text(X)) is not None:
        raise InputError(
            f"X holds text, such as {text!r}, and only numbers can be used here. Convert it to "
            "numbers, or give a DataFrame to Diagnoser or Synthesizer, which take categories."
        )
    try:
        finite = "allow-nan" if allow_empty_cells else True
        values = check_array(X, dtype=np.float64, allow_nd=True, ensure_all_finite=finite)
    except ValueError as error:
        raise InputError(str(error)) from error
    if values.ndim > 3 or values.size == 0:
        raise InputError(
            f"X has shape {values.shape}. Give (examples, features) or "
            "(examples, channels, samples)."
        )
    if values.ndim == 3 and np.isnan(values).any():
        raise InputError("The signals hold NaN samples. Fill them or leave those examples out.")
    return values


def _parts(X: Any) -> list[np.ndarray]:
    """The columns of a DataFrame, or the examples of a list, whose types may differ."""
    if isinstance(X, pd.DataFrame):
        return [column.to_numpy() for _, column in X.items()]
    return [np.asarray(part) for part in (X if isinstance(X, list | tuple) else [X])]


def _type_kinds(X: Any) -> set[str]:
    return {part.dtype.kind for part in _parts(X)}


def _first_text(X: Any) -> str | None:
    cells = (cell for part in _parts(X) if part.dtype.kind in "OSU" for cell in part.flat)
    return next((str(cell) for cell in cells if isinstance(cell, str | bytes)), None)


def column_names(X: Any) -> list[str] | None:
    """A DataFrame's column names as text. An array has none."""
    return list(map(str, X.columns)) if isinstance(X, pd.DataFrame) else None


def in_column_order(X: Any, names: list[str] | None) -> Any:
    """`X` with its columns in the order of training. Without names on both sides, `X` as it is."""
    given = column_names(X)
    if given is None or names is None or given == names:
        return X
    if len(set(given)) == len(given) == len(names) and set(given) == set(names):
        return X.iloc[:, pd.Index(given).get_indexer(names)]
    missing = [name for name in names if name not in given]
    unknown = [name for name in given if name not in names]
    raise InputError(
        "The columns are not those of training. Give each of those once, and no others. "
        f"Missing: {', '.join(missing) or 'none'}. Unknown: {', '.join(unknown) or 'none'}."
    )


def shape_error(estimator: object, found: tuple[int, ...], wanted: tuple[int, ...]) -> InputError:
    """For examples of another shape than in training, in scikit-learn's words."""
    has, needs = (" × ".join(map(str, shape)) or "no" for shape in (found, wanted))
    name = type(estimator).__name__
    return InputError(f"X has {has} features, but {name} is expecting {needs} features as input.")


def draw_seed(random_state: Any) -> int:
    """One integer from scikit-learn's `random_state`: an integer, a RandomState or None."""
    from sklearn.utils import check_random_state

    return int(check_random_state(random_state).randint(2**31 - 1))
