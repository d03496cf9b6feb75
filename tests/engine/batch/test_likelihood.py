from dataclasses import replace

import numpy as np
import pytest

from lvqstudio.catalogue.variants import MRSLVQ
from lvqstudio.engine.batch import factors, likelihood
from lvqstudio.engine.batch.factors import Parameters
from lvqstudio.engine.batch.likelihood import Likelihood
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.spline import PartialSpline, Spline
from tests.tables import blobs, engine_rows

LABELS = np.array([0, 1, 1, 2, 0, 0])
KNOTS = np.array([[-9, -1, -0.3, 0.2, 0.2, 1, 9], [-9, -2, -1, 0, 0.5, 2, 9]]).T

every_form = pytest.mark.parametrize(
    ("has_matrix", "departure", "learn_scale"),
    [(m, d, s) for m in (True, False) for d in (0, 1) for s in (True, False)],
)


def problem(has_matrix, departure, learn_scale, monkeypatch):
    monkeypatch.setattr(factors, "_MOST_MATRIX_WIDTH", 100 if has_matrix else 0)
    rng = np.random.default_rng(2)
    rows = engine_rows(*blobs(30, 4, gap=1), weights=rng.uniform(0.5, 2, 30), dtype=np.float64)
    rows = replace(rows, scales=PartialSpline(np.array([1, 3]), Spline(KNOTS, KNOTS)))
    settings = MRSLVQ.settings({"class_departure": departure, "learn_scale": learn_scale})
    parameters = Parameters(rows, Codebook(rng.normal(size=(6, 4)), LABELS), settings)
    point = parameters.anchor + 0.1 * rng.normal(size=len(parameters.anchor))
    return rows, Likelihood(rows, parameters, rows.bounds), point


@every_form
def test_the_gradient_matches_finite_differences(has_matrix, departure, learn_scale, monkeypatch):
    _, function, point = problem(has_matrix, departure, learn_scale, monkeypatch)
    steps = 1e-6 * np.eye(len(point))
    differences = [(function.unconfined(point + h)[0] - function.unconfined(point - h)[0]) / 2e-6 for h in steps]
    np.testing.assert_allclose(function.unconfined(point)[1], differences, atol=1e-6)


@every_form
def test_the_cost_is_the_log_loss_of_the_codebook(has_matrix, departure, learn_scale, monkeypatch):
    rows, function, point = problem(has_matrix, departure, learn_scale, monkeypatch)
    cost = function.unconfined(point)[0] - function.parameters.penalty(point)[0]
    odds = np.exp(-function.codebook().class_distances(rows.x, 3) / 2)
    losses = -np.log(odds[np.arange(30), rows.y] / odds.sum(axis=1))
    assert cost == pytest.approx(np.average(losses, weights=rows.weights))


def test_chunks_change_nothing(monkeypatch):
    _, whole, point = problem(True, 1, True, monkeypatch)
    monkeypatch.setattr(likelihood, "_CHUNK_CELLS", 100)
    _, chunked, _ = problem(True, 1, True, monkeypatch)
    assert chunked.unconfined(point)[0] == pytest.approx(whole.unconfined(point)[0])
    np.testing.assert_allclose(chunked.unconfined(point)[1], whole.unconfined(point)[1], atol=1e-12)
