"""The recipe behind `--adapt`: an adaptation method on windows of a source and a target."""

from typing import Any, Self

import numpy as np

from rarefault import adaptation
from rarefault.adaptation.inputs import spectrum_rows
from rarefault.data import Dataset, Windowing, encode_labels
from rarefault.data.segments import by_recording, window_samples
from rarefault.errors import InputError, check_choice, option
from rarefault.kinds import Verdict
from rarefault.kinds.recipe import Recipe
from rarefault.kinds.vibration import envelope_view

WINDOWS_AN_ANSWER = 32
TRAINING_WINDOWS = 3000  # Of each domain, at most.
ENVELOPE_WINDOWS, ENVELOPE_STEPS = 600, 300
ENVELOPE_CONTRAST = 2.0


class AdaptedRecipe(Recipe):
    """`view` is "raw" (the paper's input), "envelope" or "auto".

    The envelope view replaces the spectrum with the envelope spectrum at multiples of each
    bearing's own fault frequencies, so that a fault falls on the same lines on any machine.
    "auto" takes it where speeds and orders are known and the target is a different machine.
    """

    method: str
    view: str
    inputs: str | None
    steps: int | None
    preset: str
    random_state: int | None
    windows_an_answer: int
    contrast: float
    windowing_: Windowing
    envelope_: bool
    adapter_: Any
    verdict_: Verdict | None

    def __init__(
        self,
        method: str = "maan",
        view: str = "auto",
        inputs: str | None = None,
        steps: int | None = None,
        preset: str = "tuned",
        random_state: int | None = None,
    ) -> None:
        self.method = method
        self.view = view
        self.inputs = inputs
        self.steps = steps
        self.preset = preset
        self.random_state = random_state
        self.windows_an_answer = WINDOWS_AN_ANSWER
        self.contrast = ENVELOPE_CONTRAST

    def fit(self, data: Dataset, target: Dataset | None = None) -> Self:
        check_choice("view", self.view, ("auto", "raw", "envelope"))
        if not data.form.waveform:
            raise InputError(f"{option('adapt')} needs waveforms, not {data.kind} data.")
        if target is None and self.method != "none":
            raise InputError(
                f"{option('adapt', self.method)} needs {option('target')} to adapt to."
            )
        both = data if target is None else Dataset.concat([data, target.without_labels()])
        self.windowing_ = Windowing.fit(both)
        self.envelope_ = self.view == "envelope" or (
            self.view == "auto" and envelope_view.suits(data, both)
        )
        self.classes_, codes = encode_labels(data.labels, len(data))
        X, recordings = self._training_windows(data)
        X_target = None if target is None else self._training_windows(target)[0]
        lines = envelope_view.LINES * self.envelope_
        self.adapter_ = self._unfitted_adapter(lines).fit(X, codes[recordings], X_target=X_target)
        self.verdict_ = None
        if X_target is not None and self.adapter_.adapted_:
            source, rows = spectrum_rows(X, lines), spectrum_rows(X_target, lines)
            said = self.adapter_.predict(X_target)
            self.verdict_ = adaptation.judge(source, codes[recordings], rows, said)
        elif self.method != "none":
            self.verdict_ = Verdict(
                False,
                False,
                "not adapted: the target seems to be mostly of one class, or to lack several, "
                "and aligning it would spread it over all of them",
            )
        return self

    @property
    def verdict(self) -> Verdict | None:
        return self.verdict_

    def probabilities(self, data: Dataset) -> np.ndarray:
        return self._mean_over_windows(self.adapter_.predict_proba, data)

    def embed(self, data: Dataset) -> np.ndarray:
        """The adapted features, a row for each recording."""
        return self._mean_over_windows(self.adapter_.embed, data)

    def describe(self) -> str:
        name = "MAAN's ResNet, not adapted," if self.method == "none" else self.method.upper()
        return f"{name} on {'envelope spectra in orders' if self.envelope_ else 'raw windows'}"

    def _unfitted_adapter(self, lines: int) -> Any:
        # Between machines, raw samples say more about the machine than about the fault.
        usual = {"inputs": "spectrum", "steps": ENVELOPE_STEPS} if self.envelope_ else {}
        chosen = {"inputs": self.inputs, "steps": self.steps, "preset": self.preset}
        options = usual | {name: value for name, value in chosen.items() if value is not None}
        return adaptation.make(self.method, self.random_state, given_lines=lines, **options)

    def _mean_over_windows(self, function: Any, data: Dataset) -> np.ndarray:
        X, recordings = self._windows(data, self.windows_an_answer, overlap=0)
        return by_recording(function(X), recordings)

    def _training_windows(self, data: Dataset) -> tuple[np.ndarray, np.ndarray]:
        most = ENVELOPE_WINDOWS if self.envelope_ else TRAINING_WINDOWS
        return self._windows(data, -(-most // len(data)), overlap=0.9)

    def _windows(self, data: Dataset, most: int, overlap: float) -> tuple[np.ndarray, np.ndarray]:
        """Up to `most` windows spread over each recording, and the row that each came from."""
        spans = window_samples(self.windowing_, data)
        if self.envelope_:
            spans = np.maximum(spans, envelope_view.spans(data))
        rows, starts = [], []
        for row, signal in enumerate(data.signals):
            room = max(signal.shape[1] - spans[row], 0)
            count = min(most, 1 + int(room / (spans[row] * (1 - overlap))))
            rows += [row] * count
            starts += np.linspace(0, room, count).astype(int).tolist()
        segments = data.cut(rows, starts, starts + spans[rows].astype(int))
        X, recordings = self.windowing_.cut(segments)
        X = X[np.searchsorted(recordings, np.arange(len(segments)))]
        if self.envelope_:
            X = np.concatenate([X, envelope_view.lines(segments, self.contrast)], axis=2)
        return X, np.array(rows)
