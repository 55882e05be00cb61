"""The L-DCGAN paper: how well does a generator hold three temperatures, by days of training?"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import wasserstein_distance
from sklearn.decomposition import PCA

from rarefault import simulate
from rarefault.data import Dataset, Windowing
from rarefault.errors import InputError
from rarefault.evaluation import paper_measures as measures
from rarefault.papers.protocol import Findings, Settings, history_plot, over_runs, shown
from rarefault.papers.stand_ins import Gaussian
from rarefault.report import Block, plots

TITLE = "L-DCGAN: a DCGAN with LSTM layers for gearbox temperatures"
KIND = "series"
RUNS = 1

CHANNELS = 3
TRAINING_DAYS = (60, 90, 120)
GAP_DAYS, FEWEST_TEST_DAYS = 1, 7
OVERLAP = 0.9
NETWORKS = ("ldcgan", "dcgan")
FREE_SAMPLES = 500
PAIRED = ("rmse", "mae", "r2", "ssim", "psnr")
UNPAIRED = ("distribution_gap", "autocorrelation_gap", "cross_correlation_gap")


@dataclass(frozen=True)
class Trial:
    code_size: int
    rebuilt: dict[str, np.ndarray]  # the test windows, as each method gives them back
    free: dict[str, np.ndarray]  # each network's own windows, after the real training ones
    histories: dict[str, dict[str, np.ndarray]]


def simulated(seed: int) -> dict[str, Dataset]:
    return {"data": simulate.gearbox(seed=seed)}


def study(data: Dataset, settings: Settings) -> Findings:
    data = replace(data.without_labels(), signals=[signal[:CHANNELS] for signal in data.signals])
    names = list(data.channels or map(str, range(1, len(data.signals[0]) + 1)))[:CHANNELS]
    training_sets, X_test = _windows(data)
    paired, unpaired = [], []
    for seed in settings.seeds():
        for days, X in training_sets.items():
            trial, facts = _trial(X, X_test, settings, seed), {"seed": seed, "days": days}
            for method, rebuilt in trial.rebuilt.items():
                scored = measures.reconstruction_scores(X_test, rebuilt)
                paired.append(scored.assign(**facts, channel=names, method=method))
            for method, windows in trial.free.items():
                unpaired.append({**facts, "windows": method, **_gaps(windows, X_test)})
        if seed == settings.seed:
            pictures = _plots(trial, X_test, names)

    each = pd.concat(paired, ignore_index=True)
    table = over_runs(each, ["days", "channel", "method"], PAIRED)
    free = over_runs(pd.DataFrame(unpaired), ["days", "windows"], UNPAIRED)
    lowest = table[table.days == days].groupby("method").r2.min()
    conclusion = (
        f"With {days} days of training and a code of {trial.code_size} numbers for "
        f"{X_test.shape[2]} × {len(names)} values, the worst channel's R² on later days is "
        f"{lowest['ldcgan']:.3f} for L-DCGAN, {lowest['untrained ldcgan']:.3f} for it untrained, "
        f"{lowest['dcgan']:.3f} for DCGAN and {lowest['pca']:.3f} for PCA."
    )
    summary = shown(
        table,
        f"Each method's closest output to {len(X_test)} later windows. SSIM slides over "
        f"{measures.SSIM_WINDOW} rows; it and PSNR take each channel's range in those windows. "
        "R² is over all windows together, so their differences in level count towards it. "
        "The paper reports R² above 0.95, SSIM of 0.98 and PSNR near 40 dB.",
    )
    caption = (
        "Gaps to the later days, as means over channels; the training windows show how far the "
        "machine itself has moved. The distribution gap is a Wasserstein distance in deviations."
    )
    sections: dict[str, list[Block]] = {
        "Reconstruction": [summary],
        "Free samples": [shown(free, caption)],
        f"With {days} days of training, in the first run": pictures,
    }
    results = {"summary": table, "free_samples": free, "scores": each}
    return Findings(conclusion, sections, results)


def _windows(data: Dataset) -> tuple[dict[int, np.ndarray], np.ndarray]:
    """Training windows by their number of days, which all end together, and later test windows."""
    rows_a_day = data.numbers("rate") * 86_400
    firsts = ((data.info["start"] - data.info["start"].min()) / pd.Timedelta(days=1)).to_numpy()
    lengths = data.lengths
    span = np.max(firsts + lengths / rows_a_day)
    periods = [days for days in TRAINING_DAYS if days + GAP_DAYS + FEWEST_TEST_DAYS <= span]
    if not periods:
        needed = TRAINING_DAYS[0] + GAP_DAYS + FEWEST_TEST_DAYS
        raise InputError(f"The series spans {span:.0f} days, and this protocol takes {needed}.")
    windowing = Windowing.fit(data)

    def between(begin: float, end: float, overlap: float) -> np.ndarray:
        edges = np.round((np.array([[begin], [end]]) - firsts) * rows_a_day)
        starts, stops = edges.clip(0, lengths).astype(int)
        rows = np.flatnonzero(starts < stops)
        X = windowing.cut(data.cut(rows, starts[rows], stops[rows]), overlap)[0]
        if len(X) == 0:
            raise InputError(f"Days {begin:.0f} to {end:.0f} hold no window without a gap.")
        return X

    training_sets = {days: between(periods[-1] - days, periods[-1], OVERLAP) for days in periods}
    return training_sets, between(periods[-1] + GAP_DAYS, span, 0)


def _trial(X: np.ndarray, X_test: np.ndarray, settings: Settings, seed: int) -> Trial:
    networks = {name: settings.network(name, KIND, seed).fit(X) for name in NETWORKS}
    histories = {name: network.history_ for name, network in networks.items()}
    networks["untrained ldcgan"] = settings.untrained.network("ldcgan", KIND, seed).fit(X)
    code_size = networks["ldcgan"].code_size
    rebuilt = {name: network.reconstruct(X_test) for name, network in networks.items()}
    rebuilt["pca"] = _through_pca(X, X_test, code_size)
    free = {name: network.sample(FREE_SAMPLES) for name, network in networks.items()}
    free["gaussian"] = Gaussian(seed).fit(X).sample(FREE_SAMPLES)
    return Trial(code_size, rebuilt, {"training": X, **free}, histories)


def _through_pca(X: np.ndarray, X_test: np.ndarray, code_size: int) -> np.ndarray:
    scale = X.std(axis=(0, 2), keepdims=True)
    scale[scale == 0] = 1
    train, test = ((windows / scale).reshape(len(windows), -1) for windows in (X, X_test))
    pca = PCA(min(code_size, *train.shape), svd_solver="full").fit(train)
    return pca.inverse_transform(pca.transform(test)).reshape(X_test.shape) * scale


def _gaps(windows: np.ndarray, real: np.ndarray) -> dict[str, Any]:
    lags = real.shape[2] // 2
    distances = [
        wasserstein_distance(ours.ravel(), theirs.ravel()) / (theirs.std() or np.nan)
        for ours, theirs in zip(windows.swapaxes(0, 1), real.swapaxes(0, 1), strict=True)
    ]
    along_time = measures.autocorrelation(windows, lags) - measures.autocorrelation(real, lags)
    across = measures.cross_correlation(windows) - measures.cross_correlation(real)
    pairs = max(across.size - len(across), 1)
    gaps = np.mean(distances), np.abs(along_time).mean(), np.abs(across).sum() / pairs
    return dict(zip(UNPAIRED, gaps, strict=True))


def _plots(trial: Trial, X_test: np.ndarray, names: list[str]) -> list[Block]:
    paired, free = {"real": X_test, **trial.rebuilt}, {"real": X_test, **trial.free}
    lags = X_test.shape[2] // 2
    figures: list[Block] = []
    for channel, name in enumerate(names):
        overlay = {method: X[:3, channel].ravel() for method, X in paired.items()}
        memory = {method: measures.autocorrelation(X, lags)[channel] for method, X in free.items()}
        figures.append(plots.lines(overlay, f"{name}: three later windows, rebuilt", "row"))
        figures.append(plots.lines(memory, f"{name}: autocorrelation of free samples", "lag"))
    for method, history in trial.histories.items():
        window = dict(zip(names, trial.free[method][0], strict=True))
        figures.append(plots.lines(window, f"{method}: one free sample", "row"))
        figures.append(history_plot(history, f"{method}: losses"))
    return figures
