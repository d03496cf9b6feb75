from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lvqstudio.catalogue.settings import Settings
from lvqstudio.engine.batch.costs import NeuralGas, RelativeDistance
from lvqstudio.engine.batch.other_objectives import WarpedObjective
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.online.kohonen import RULES
from lvqstudio.engine.points import Sequences
from lvqstudio.engine.warping import Warping
from tests.tables import engine_rows


def reference(a, b, band=1):
    """Dynamic time warping as a textbook gives it: the distance, and the path."""
    cost, best = ((a[:, None] - b) ** 2).sum(axis=2), {(-1, -1): (0, [])}
    if len(a) > 1:
        step = (len(b) - 1) / (len(a) - 1)
        off = np.abs(np.arange(len(a))[:, None] * step - np.arange(len(b)))
        cost = np.where(off <= max(band * (len(b) - 1), step / 2, 0.5) + 1e-9, cost, np.inf)
    for i, j in np.ndindex(cost.shape):
        total, path = min(best[before] for before in ((i - 1, j - 1), (i - 1, j), (i, j - 1)) if before in best)
        best[i, j] = total + cost[i, j], [*path, (i, j)]
    total, path = best[len(a) - 1, len(b) - 1]
    return 2 * total / (len(a) + len(b)), np.array(path)


def made(rng, count, channels, length):
    stops = np.cumsum(lengths := rng.integers(1, 9, count))
    x = Sequences(rng.normal(size=(stops[-1], channels)).astype(np.float32), stops - lengths, stops, length)
    return x, np.split(x.frames, stops[:-1])


def rows_of(x, y):
    return replace(engine_rows(x.toarray(), y, bounded=False), x=x)


@given(st.integers(0, 10**6), st.integers(1, 3), st.integers(1, 7), st.sampled_from([1, 5, 19]), st.booleans())
def test_distances_paths_and_parts_equal_the_reference(seed, channels, length, count, ragged):
    rng = np.random.default_rng(seed)
    (x, each), prototypes = made(rng, 4, channels, length), rng.normal(size=(count, length * channels))
    metric = Warping(channels, rng.integers(1, length + 1, count) if ragged else None)
    own = [w.reshape(-1, channels)[:size] for w, size in zip(prototypes, metric.lengths_of(prototypes), strict=True)]
    expected = np.array([[reference(a, w)[0] for a in each] for w in own])
    np.testing.assert_allclose(metric.distances(prototypes, x), expected, rtol=1e-4, atol=1e-6)
    one = metric.take(np.array([count - 1]))
    np.testing.assert_array_equal(one.alignment(prototypes[-1], x).T, reference(each[0], own[-1])[1])
    np.testing.assert_allclose(one.contributions(prototypes[-1], x).sum(axis=1), expected[-1], rtol=1e-4, atol=1e-6)


@given(st.integers(0, 10**6), st.integers(1, 30), st.sampled_from([0, 0.1, 0.25]), st.booleans())
def test_a_band_gives_the_best_path_within_it_whatever_the_lengths(seed, length, band, ragged):
    rng = np.random.default_rng(seed)
    lengths, prototypes = rng.integers(1, 30, 3), rng.normal(size=(3, length))
    x = Sequences.of_lengths(rng.normal(size=(lengths.sum(), 1)).astype(np.float32), lengths, length, band)
    metric = Warping.of(x, rng.integers(1, length + 1, 3) if ragged else None)
    own = [w[:size, None] for w, size in zip(prototypes, metric.lengths_of(prototypes), strict=True)]
    expected = [[reference(a, w, band) for a in np.split(x.frames, x.stops[:-1])] for w in own]
    distances = metric.distances(prototypes, x)
    assert np.isfinite(distances).all()
    np.testing.assert_allclose(distances, [[each[0] for each in line] for line in expected], rtol=1e-4, atol=1e-6)
    np.testing.assert_array_equal(metric.take(np.array([0])).alignment(prototypes[0], x).T, expected[0][0][1])


def test_a_slower_copy_is_no_distance_away():
    frames = np.array([0, 0, 1, 3, 3, 3, 2], np.float32)[:, None]
    assert Warping(1).distances(np.array([[0.0, 1, 3, 2]]), Sequences(frames, np.array([0]), np.array([7]), 4)) == 0


def test_lvq1_moves_each_frame_by_the_mean_of_those_aligned_with_it():
    rng = np.random.default_rng(0)
    (x, each), y, labels = made(rng, 30, 2, 5), np.arange(30) % 2, np.arange(18) % 2
    expected = rng.normal(size=(18, 5, 2))
    learner = RULES["lvq1"].learner(rows_of(x, y), Codebook(expected.reshape(18, -1).copy(), labels), Settings())
    for frames, label in zip(each, y, strict=True):
        winner = np.argmin([reference(frames, w)[0] for w in expected])
        path = reference(frames, expected[winner])[1]
        means = np.array([frames[path[path[:, 1] == at, 0]].mean(axis=0) for at in range(5)])
        expected[winner] += (0.1 if labels[winner] == label else -0.1) * (means - expected[winner])
    trained = learner.present(np.arange(30), np.full(30, 0.1)).prototypes
    np.testing.assert_allclose(trained, expected.reshape(18, -1), atol=1e-4)


@pytest.mark.parametrize("cost", [RelativeDistance(4), NeuralGas(4, 1.5)])
def test_the_gradient_matches_finite_differences(cost):
    rng = np.random.default_rng(4)  # at these points no small step changes a best path
    rows, point = rows_of(made(rng, 12, 2, 3)[0], np.arange(12) % 2), rng.normal(size=24).astype(np.float32)
    anchor = Codebook(point.reshape(4, 6), np.array([0, 0, 1, 1]), Warping(2))
    function = WarpedObjective(rows, anchor, cost, np.full(6, 0.1), 0).unconfined
    differences = [
        (function(point + h)[0] - function(point - h)[0]) / 2e-3 for h in 1e-3 * np.eye(24, dtype=np.float32)
    ]
    np.testing.assert_allclose(function(point)[1], differences, atol=1e-3)
