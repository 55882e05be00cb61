from .estimator import Synthesizer as Synthesizer
