from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtr
from sklearn.metrics import roc_auc_score

from lvqstudio.analysis.columns.statistics import ColumnStatistics, telling_column
from lvqstudio.analysis.columns.table import ColumnTable, auc_text, characteristics, direction, headings
from lvqstudio.analysis.runs.run import Experiment
from lvqstudio.analysis.validation.plans import CrossValidation
from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.table import Table
from tests.tables import recipe


def table_of(y, lines, weights=None):
    """Lines of integers become categories."""
    columns = [
        Column(f"x{at}", Kind.NUMERIC, line)
        if line.dtype.kind == "f"
        else Column(f"x{at}", Kind.NOMINAL, line, tuple(f"v{code}" for code in range(line.max() + 1)))
        for at, line in enumerate(lines)
    ]
    if y is not None:
        columns.append(Column("y", Kind.NOMINAL, y, tuple(f"c{code}" for code in range(y.max() + 1)), role=Role.CLASS))
    return Table("t", tuple(columns), weights)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("weighted", [False, True])
def test_quartiles_and_auc_agree_with_numpy_and_scikit_learn(classes, weighted):
    rng = np.random.default_rng(classes)
    y, weights = rng.integers(-1, classes, 200), rng.integers(0, 4, 200) if weighted else np.ones(200, int)
    lines = (rng.normal(size=(8, 200)) + rng.normal(size=(8, 1)) * y).round(1)
    lines[-1] = lines[-1] > 0
    lines[rng.random(lines.shape) < 0.1] = np.nan
    found = ColumnStatistics.of(table_of(y, lines, weights.astype(float)))
    for at, line in enumerate(lines):
        known = (y >= 0) & ~np.isnan(line)
        auc = roc_auc_score(y[known] == found.aucs.label[at], line[known], sample_weight=weights[known])
        assert found.aucs.values[at] == pytest.approx(max(auc, 1 - auc))
        assert found.aucs.sign[at] == np.sign(auc - 0.5)
        for part, own in enumerate([y >= 0, *(y == code for code in range(classes))]):
            repeated = np.repeat(line[known & own], weights[known & own])
            assert found.missing[at, part] == weights[own & ~known].sum()
            if at == 7:
                assert found.summaries[at].counts[part].tolist() == [(repeated == 0).sum(), repeated.sum()]
            else:
                expected = np.quantile(repeated, [0.25, 0.5, 0.75], method="averaged_inverted_cdf")
                assert found.summaries[at][part] == pytest.approx(expected)


def test_the_auc_of_categories_is_that_of_leaving_out_each_pair():
    rng = np.random.default_rng(0)
    y, codes, weights = rng.integers(0, 2, 40), rng.integers(0, 7, 40), rng.uniform(0.5, 2, 40)
    prior, unit, right = np.average(y, weights=weights), weights.mean(), 0.0
    for i in np.flatnonzero(y == 1):
        for j in np.flatnonzero(y == 0):
            rest = weights * ~np.isin(np.arange(40), [i, j])
            a, b = (
                ((rest * y)[codes == c].sum() + unit * prior) / (rest[codes == c].sum() + unit) for c in codes[[i, j]]
            )
            right += weights[i] * weights[j] * (0.5 if np.isclose(a, b) else a > b)
    found = ColumnStatistics.of(table_of(y, [codes], weights))
    assert found.aucs.values[0] == pytest.approx(right / (weights @ y) / (weights @ (1 - y)))


def test_many_categories_gain_nothing():
    rng = np.random.default_rng(0)
    found = ColumnStatistics.of(table_of(np.arange(200) % 2, [np.arange(200), *rng.integers(0, 60, (200, 200))]))
    assert found.aucs.values[0] == pytest.approx(0.5)
    assert found.aucs.values[1:-1].mean() == pytest.approx(0.5, abs=0.01)


def coverage(y, lines, truth, weights=None):
    """`truth` is the AUC of the last class."""
    aucs = ColumnStatistics.of(table_of(y, lines, weights)).aucs
    truth = np.where((aucs.sign != 0) & (aucs.label != y.max()), 1 - truth, truth)
    return ((aucs.ends[0] <= truth) & (truth <= aucs.ends[1]))[:-1].mean()


@pytest.mark.parametrize(("rows", "every"), [(40, 2), (300, 6)])
def test_intervals_cover(rows, every):
    rng, y = np.random.default_rng(1), (np.arange(rows) % every == 0).astype(int)
    noise, weights = rng.normal(size=(1000, rows)), rng.uniform(0.2, 3, rows)
    shares = [coverage(y, noise + shift * y, ndtr(shift / 2**0.5)) for shift in (0, 0.7, 1.5)]
    shares.append(coverage(y, noise + y, ndtr(0.5**0.5), weights))
    shares.append(coverage(y, (noise + y > 1).astype(int), (0.5 + ndtr(1)) / 2))
    shares += [coverage(y, rng.integers(0, levels, noise.shape), 0.5) for levels in (4, 15)]
    shares.append(coverage(y, np.digitize(noise + 1.5 * y, [0.25, 1.25]), 0.8193))
    shares.append(coverage(np.arange(rows) % 4, noise, 0.5))
    assert all(0.9 <= share <= 0.98 for share in shares), np.round(shares, 3)


def test_repeated_rows_of_a_subject_do_not_narrow_the_interval():
    rng = np.random.default_rng(0)
    table = table_of(np.arange(30) % 2, rng.normal(size=(1, 30)))
    table = table.with_columns([Column("subject", Kind.NUMERIC, np.arange(30.0), role=Role.GROUP)])
    once, often = (ColumnStatistics.of(table.take(np.arange(30 * times) % 30)) for times in (1, 5))
    assert often.aucs.ends[:, 0] == pytest.approx(once.aucs.ends[:, 0])
    assert once.summaries[-1] is None


def test_the_words():
    y = np.array([0, 0, 0, 0, 1, 1, 1, 1])
    lines = [np.array([8, 7, 6, 5, 1, 2, 3, np.nan]), np.array([0, 0, 0, 1, 1, 1, 1, 0]), np.full(8, np.nan)]
    found = ColumnStatistics.of(table_of(y, lines))
    assert headings(found) == ["All (n = 8)", "c0 (n = 4)", "c1 (n = 4)"]
    assert characteristics(found, 0) == [("", ["5 (2 to 7)", "6.5 (5.5 to 7.5)", "2 (1 to 3)"])]
    assert characteristics(found, 1)[1] == ("v1", ["4 (50.0\xa0%)", "1 (25.0\xa0%)", "3 (75.0\xa0%)"])
    assert [direction(found, at) for at in range(4)] == ["higher in c0", "v1: more often in c1", "", ""]
    assert auc_text(found, 0).startswith("1.00 (0.")
    assert auc_text(found, 2) == ""
    assert ColumnTable.of(found).sort_keys["c1 (n = 4)"][:2].tolist() == [2, 0.75]


@pytest.mark.parametrize("y", [None, np.arange(900) % 300])
def test_no_classes_or_very_many(y):
    rng = np.random.default_rng(0)
    lines = [np.ones(900), np.arange(900), np.arange(900) % 300 + rng.random(900), rng.integers(0, 3, 900)]
    found = ColumnStatistics.of(table_of(y, lines))
    assert len(ColumnTable.of(found).table.columns) == (3 if y is None else 306)
    assert telling_column(table_of(y, lines)).name == "x2"


def test_a_run_adds_importance():
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    table = table_of(y, [rng.normal(size=60), rng.normal(size=60) + 3 * y, rng.normal(size=60)])
    table = table.with_columns([replace(table.columns[2], role=Role.IGNORED)])
    experiment = Experiment(table, recipe("grlvq", top_columns=1), CrossValidation(3))
    list(experiment)
    found = ColumnStatistics.of(table).with_run(experiment.result())
    assert found.importance[:2].tolist() == [0, 1]
    assert np.isnan(found.importance[2:]).all()
    assert (found.kept[1], found.folds) == (3, 3)
