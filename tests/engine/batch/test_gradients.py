import numpy as np
import pytest

from lvqstudio.engine import distances as metrics
from lvqstudio.engine.batch import objective
from lvqstudio.engine.batch.costs import LikelihoodRatio, NeuralGas, RelativeDistance, winners
from lvqstudio.engine.batch.lbfgs import Descent, stages
from lvqstudio.engine.batch.many_matrices import ManyMatricesObjective
from lvqstudio.engine.batch.objective import Objective, pack, unpack
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.distances import EUCLIDEAN, LearnedDistance
from tests.tables import blobs, engine_rows

LABELS = np.array([0, 1, 1, 2, 0, 0])
RNG = np.random.default_rng(1)
SHARED = np.zeros(len(LABELS), np.intp)
BASIS = np.linalg.qr(RNG.normal(size=(5, 4)))[0].T
COSTS = {
    "sigmoid": RelativeDistance(4),
    "identity": RelativeDistance(0),
    "gas": NeuralGas(4, 1.5),
    "likelihood": LikelihoodRatio(2),
}
METRICS = {
    "plain": EUCLIDEAN,
    "diagonal": LearnedDistance(RNG.uniform(0.5, 1.5, (1, 5)), SHARED),
    "matrix": LearnedDistance(RNG.normal(size=(1, 5, 5)), SHARED),
    "limited rank in a basis": LearnedDistance(RNG.normal(size=(1, 2, 4)), SHARED, BASIS),
    "by class": LearnedDistance(RNG.normal(size=(3, 3, 4)), LABELS, BASIS),
    "by prototype": LearnedDistance(RNG.normal(size=(6, 3, 5)), np.arange(6)),
}


def problem(cost, metric, kind=Objective):
    rng = np.random.default_rng(2)
    rows = engine_rows(*blobs(30, 5, gap=1), weights=rng.uniform(0.5, 2, 30), dtype=np.float64)
    anchor = Codebook(rng.normal(size=(len(LABELS), 5)), LABELS, metric)
    point = pack(anchor)
    return rows, anchor, kind(rows, anchor, cost, np.full(5, 0.1), 0.05), point + 0.1 * rng.normal(size=len(point))


@pytest.mark.parametrize("cost", COSTS)
@pytest.mark.parametrize("metric", METRICS)
def test_the_gradient_matches_finite_differences(cost, metric):
    *_, function, point = problem(COSTS[cost], METRICS[metric])
    steps = 1e-6 * np.eye(len(point))
    differences = [(function.unconfined(point + h)[0] - function.unconfined(point - h)[0]) / 2e-6 for h in steps]
    np.testing.assert_allclose(function.unconfined(point)[1], differences, atol=1e-6)


@pytest.mark.parametrize("metric", METRICS)
def test_the_cost_matches_a_plain_loop(metric):
    rows, anchor, function, point = problem(RelativeDistance(4), METRICS[metric])
    codebook, total = unpack(point, anchor), 0
    for x, y, weight in zip(rows.x, rows.y, rows.weights, strict=True):
        gaps = x - codebook.prototypes
        if metric != "plain":
            omegas = codebook.metric.expanded[codebook.metric.owners]
            gaps = omegas * gaps if omegas.ndim == 2 else np.einsum("jrf,jf->jr", omegas, gaps)
        distances = (gaps**2).sum(axis=1)
        np.testing.assert_allclose(codebook.distances(x[None]).ravel(), distances)
        right = np.where(y == LABELS, distances, np.inf).argmin()
        near, far = distances[right], distances[y != LABELS].min()
        attraction = 0.1 * ((x - codebook.prototypes[right]) ** 2).sum()
        total += weight * (1 / (1 + np.exp(-4 * (near - far) / (near + far))) + attraction)
    penalty = 0.05 * ((point - pack(anchor))[anchor.prototypes.size :] ** 2).sum()
    assert function.unconfined(point)[0] == pytest.approx(total / rows.weights.sum() + penalty)


def test_chunks_and_the_sparse_product_change_nothing(monkeypatch):
    *_, whole, point = problem(RelativeDistance(4), METRICS["by prototype"])
    cost, gradient = whole.unconfined(point)
    monkeypatch.setattr(objective, "_CHUNK_CELLS", 100)
    monkeypatch.setattr(objective, "_MANY_DIRECTIONS", 1)
    in_parts = problem(RelativeDistance(4), METRICS["by prototype"])[2]
    assert len(in_parts._pieces) > 3
    assert in_parts.unconfined(point)[0] == pytest.approx(cost)
    np.testing.assert_allclose(in_parts.unconfined(point)[1], gradient, atol=1e-12)


@pytest.mark.parametrize("metric", ["limited rank in a basis", "by class", "by prototype"])
def test_the_ways_for_many_matrices_give_the_same_numbers(metric, monkeypatch):
    rows, anchor, plain, point = problem(RelativeDistance(4), METRICS[metric])
    cost, gradient = plain.unconfined(point)
    distances = unpack(point, anchor).distances(rows.x)
    monkeypatch.setattr(objective, "_CHUNK_CELLS", 100)
    monkeypatch.setattr(metrics, "MANY_MATRICES", 1)
    many = problem(RelativeDistance(4), METRICS[metric], ManyMatricesObjective)[2].unconfined(point)
    assert many[0] == pytest.approx(cost)
    np.testing.assert_allclose(many[1], gradient, atol=1e-12)
    np.testing.assert_allclose(unpack(point, anchor).distances(rows.x), distances)


def test_progress_follows_the_rows_that_were_gone_through():
    assert [stage.progress for stage in stages(1, 100, 4)] == [[0.25, 0.5, 0.75, 1]]
    long = list(stages(1, 1_000_000, 50))
    sizes = [stage.size for stage in long for _ in stage.progress]
    gains = np.diff([0, *(share for stage in long for share in stage.progress)])
    assert len(set(sizes)) > 2
    np.testing.assert_allclose(gains, np.divide(sizes, sum(sizes)))


def test_winners_match_a_plain_search_with_ties():
    rng = np.random.default_rng(3)
    distances, y = rng.integers(4, size=(len(LABELS), 100)).astype(np.float32), rng.integers(3, size=100)
    right = LABELS[:, None] == y
    expected = [np.where(side, distances, np.inf).argmin(axis=0) for side in (right, ~right)]
    np.testing.assert_array_equal(winners(distances, LABELS, y)[0], expected)


def test_a_row_on_two_equal_prototypes_has_a_finite_cost():
    pulls = RelativeDistance(4)(np.zeros((2, 1), np.float32), np.array([0, 1]), np.array([0]), np.ones(1))
    assert pulls.cost == 0.5
    assert not pulls.slopes.any()


def test_descent_finds_the_minimum_within_bounds():
    class Bowl:
        curvature, centre = np.geomspace(1, 100, 6), np.array([0.5, -0.2, 2.0, 0.1, -3.0, 0.7])

        def __call__(self, point):
            gradient = 2 * self.curvature * (point - self.centre)
            gradient[(np.abs(point) == 1) & (gradient * point < 0)] = 0
            return float(self.curvature @ (point - self.centre) ** 2), gradient

        def confine(self, point):
            np.clip(point, -1, 1, out=point)

    descent = Descent(np.zeros(6), np.ones(6))
    costs = [cost for cost, _ in descent.steps(Bowl(), 40, 1e-14)]
    assert costs == sorted(costs, reverse=True)
    np.testing.assert_allclose(descent.point, np.clip(Bowl.centre, -1, 1), atol=1e-4)
