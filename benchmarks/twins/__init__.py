"""The five methods at their tuned presets in eager PyTorch, for `training.py` to time."""
