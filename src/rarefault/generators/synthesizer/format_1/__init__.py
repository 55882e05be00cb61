"""The vibration model of format 1, which stored Synthesizers still draw from."""
