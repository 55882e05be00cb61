import numpy as np
import pytest
import similaritymeasures
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist
from skimage.metrics import peak_signal_noise_ratio, structural_similarity
from sklearn import metrics

from rarefault.evaluation import paper_measures as measures

curves = st.lists(st.floats(-100, 100), min_size=1, max_size=12).map(np.array)


@pytest.fixture
def windows():
    return np.random.default_rng(0).normal(size=(12, 3, 40)).cumsum(axis=-1) + 20


@given(curves, curves)
def test_frechet_distance_agrees_with_similaritymeasures(first, second):
    expected = similaritymeasures.frechet_dist(first[:, None], second[:, None])
    assert measures.frechet_distance(first, second) == pytest.approx(expected, abs=1e-9)


def test_frechet_distance_pairs_whole_batches(windows):
    together = measures.frechet_distance(windows, windows[0])
    assert together.shape == (12, 3) and not together[0].any()
    assert together[5, 2] == measures.frechet_distance(windows[5, 2], windows[0, 2])


def test_similarity_matrices_agree_with_scipy(windows):
    real, other = windows[:7], windows[7:]
    real_labels, other_labels = np.array(list("aabbbcc")), np.array(list("bbaaa"))
    matrices = measures.similarity_matrices(real, real_labels, other, other_labels)
    pair = real[5:].reshape(2, -1), other[:2].reshape(2, -1)
    assert {name: matrix.loc["c", "b"] for name, matrix in matrices.items()} == pytest.approx(
        {
            "pearson": 1 - cdist(*pair, "correlation").mean(),
            "euclidean": cdist(*pair).mean(),
            "cosine": 1 - cdist(*pair, "cosine").mean(),
        }
    )


def test_spread_follows_the_distances_between_examples(windows):
    distances = pdist(windows.reshape(12, -1), "sqeuclidean")
    assert measures.spread(windows) == pytest.approx(np.sqrt(distances.mean() / (2 * 120)))
    assert measures.spread(windows[[0, 0, 0]]) == pytest.approx(0)
    assert np.isnan(measures.spread(windows[:1]))


def test_reconstruction_scores_agree_with_scikit_learn_and_scikit_image(windows):
    noisy = windows + np.random.default_rng(1).normal(size=windows.shape)
    real, rebuilt = windows[:, 1], noisy[:, 1]
    ssim = [
        structural_similarity(*pair, data_range=np.ptp(real))
        for pair in zip(real, rebuilt, strict=True)
    ]
    assert measures.reconstruction_scores(windows, noisy).iloc[1].to_dict() == pytest.approx(
        {
            "rmse": metrics.root_mean_squared_error(real.ravel(), rebuilt.ravel()),
            "mae": metrics.mean_absolute_error(real.ravel(), rebuilt.ravel()),
            "r2": metrics.r2_score(real.ravel(), rebuilt.ravel()),
            "ssim": np.mean(ssim),
            "psnr": peak_signal_noise_ratio(real, rebuilt, data_range=np.ptp(real)),
        }
    )


def test_correlations_agree_with_numpy(windows):
    centred = windows[:, 2] - windows[:, 2].mean(axis=1, keepdims=True)
    each = [np.correlate(row, row, "full")[39:50] / (row @ row) for row in centred]
    assert np.allclose(measures.autocorrelation(windows, 10)[2], np.mean(each, axis=0))
    assert np.allclose(measures.cross_correlation(windows), np.corrcoef(np.hstack(windows)))


def test_constant_windows_correlate_with_nothing():
    flat = np.ones((3, 2, 10))
    assert not measures.autocorrelation(flat, 4).any()
    assert not measures.cross_correlation(flat).any()
