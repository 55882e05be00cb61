"""Checking the arrays and seeds that estimators are given."""

from typing import Any

import numpy as np

from rarefault.errors import InputError


def checked_array(X: Any, *, allow_empty_cells: bool) -> np.ndarray:
    """Floats as (examples, features) or (examples, channels, samples)."""
    from sklearn.utils import check_array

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


def shape_error(estimator: object, found: tuple[int, ...], wanted: tuple[int, ...]) -> InputError:
    """For examples of another shape than in training, in scikit-learn's words."""
    has, needs = (" × ".join(map(str, shape)) or "no" for shape in (found, wanted))
    name = type(estimator).__name__
    return InputError(f"X has {has} features, but {name} is expecting {needs} features as input.")


def draw_seed(random_state: Any) -> int:
    """One integer from scikit-learn's `random_state`: an integer, a RandomState or None."""
    from sklearn.utils import check_random_state

    return int(check_random_state(random_state).randint(2**31 - 1))
