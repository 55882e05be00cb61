"""Carrying each fault to the conditions at which only healthy data was recorded."""
