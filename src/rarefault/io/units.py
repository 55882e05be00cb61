"""Kept only until every import names rarefault.signal.units."""

from rarefault.signal.units import quantity, split_unit, unit_factors

__all__ = ["quantity", "split_unit", "unit_factors"]
