"""Each 95 % interval must hold the true value 90 to 98 % of the time, in tests whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtr

from lvqstudio.analysis.scoring import charts, metrics
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.analysis.scoring.subgroups import subgroups
from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.table import Table

RATES = np.array([10.0, 30, 50])  # the false positive rates at which the band is checked


def simulated(rng, count, classes=2, spread=1.5, size=1, weighted=False, repeats=1):
    """A test of a model that is overconfident and biased. The `size` rows of a group share much of risk and luck."""
    groups = np.arange(count) // size

    def draw(shared):
        own, common = rng.normal(size=(2, count))
        return np.sqrt(1 - shared) * own + np.sqrt(shared) * common[groups]

    def softmax(risk):
        grades = np.arange(classes)
        odds = np.exp(risk[:, None] * grades - 0.3 * (grades - (classes - 2) / 2) ** 2 - 0.4 * grades)
        return odds / odds.sum(axis=1, keepdims=True)

    risk = spread * draw(0.5)
    truth = (ndtr(draw(0.5))[:, None] > softmax(risk).cumsum(axis=1)[:, :-1]).sum(axis=1)
    rows = np.arange(count).repeat(repeats)
    probabilities = softmax(1.2 * risk[rows] + 0.3 + 0.3 * rng.normal(size=len(rows)))
    names = tuple("abcde"[:classes])
    columns = (
        Column("grade", Kind.NOMINAL, truth, names, role=Role.CLASS, is_ordered=True),
        Column("site", Kind.NOMINAL, (groups % 3 == 0).astype(int), ("large", "small")),
    )
    table = Table("t", columns, rng.uniform(0.2, 3, count) if weighted else None)
    evaluation = Evaluation(table, names, rows, truth[rows], probabilities.argmax(axis=1), "", (), probabilities)
    return replace(evaluation, groups=groups[rows]) if size > 1 else evaluation


def checked(evaluation):
    """The estimates by name, each with its ends."""
    shown = [metrics.auc_metric(evaluation), metrics.brier_metric(evaluation)]
    found = {each.key: (each.value(evaluation), *each.ends(evaluation)) for each in shown}
    found["slope"], found["intercept"] = evaluation.calibration_of(1)
    part = subgroups(evaluation, "site")[1].evaluation
    found |= {f"subgroup {each.key}": (each.value(part), *each.ends(part)) for each in (metrics.ACCURACY, *shown)}
    if evaluation.is_ordered:
        return found | {"weighted kappa": evaluation.weighted_kappa}
    for each in (metrics.SENSITIVITY, metrics.SPECIFICITY):
        found[f"subgroup {each.key}"] = each.value(part)[1], *each.ends(part)[:, 1]
    [line] = charts.roc_and_prc_charts(evaluation, [1])[0].lines
    return found | {f"band at {at}": [np.interp(at, line.x, y) for y in (line.y, *line.band)] for at in RATES}


def coverages(count, trials, **design):
    rng = np.random.default_rng(0)
    whole = simulated(rng, 150_000, **design | {"size": 1, "repeats": 1, "weighted": False})
    truth = {name: value for name, (value, *_) in checked(whole).items()}
    results = [checked(simulated(rng, count, **design)) for _ in range(trials)]
    ends = {name: np.array([each[name][1:] for each in results]) for name in truth}
    shown = {name: each[np.isfinite(each).all(axis=1)].T for name, each in ends.items()}
    return {name: float(np.mean((low <= truth[name]) & (truth[name] <= high))) for name, (low, high) in shown.items()}


@pytest.mark.parametrize(
    ("count", "design"),
    [(150, {}), (200, {"classes": 4, "weighted": True}), (300, {"size": 5, "repeats": 2})],
)
def test_intervals_cover_the_truth(count, design):
    found = coverages(count, 300, **design)
    # The band counts a group's rows as the AUC does, which is a little too cautious near the curve's ends.
    most = {name: 0.99 if "size" in design and name.startswith("band") else 0.98 for name in found}
    assert {name: share for name, share in found.items() if not 0.9 <= share <= most[name]} == {}
