"""Generators of synthetic examples: the published methods, their baselines and Synthesizer."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
