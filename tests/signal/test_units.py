import pytest

from rarefault.errors import InputError
from rarefault.signal.units import unit_factors


@pytest.mark.parametrize(
    ("have", "want", "factor"),
    [
        ("mPa", "Pa", 1e-3),
        ("MPa", "mPa", 1e9),
        ("MV", "V", 1e6),
        ("mv", "V", 1e-3),
        ("G", "m/s²", 9.80665),
        ("g's", "M/SEC^2", 9.80665),
        ("MM/S", "m/s", 1e-3),
        ("KV", "volts", 1e3),
        ("msec", "s", 1e-3),
        ("microseconds", "µs", 1),
        ("Counts", "counts", 1),
        ("MPA", "MPA", 1),
    ],
)
def test_letter_case_counts_only_where_it_tells_units_apart(have, want, factor):
    assert unit_factors(have, want).item() == pytest.approx(factor)


@pytest.mark.parametrize(
    ("have", "want", "message"),
    [("mpa", "Pa", "could be mPa or MPa"), ("mW", "MW", "cannot be"), ("g", "V", "cannot be")],
)
def test_a_conversion_that_would_be_a_guess_is_refused(have, want, message):
    with pytest.raises(InputError, match=message):
        unit_factors(have, want)
