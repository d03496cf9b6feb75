from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics as sklearn_metrics

from lvqstudio.analysis.scoring.subgroups import subgroup_columns, subgroup_table, subgroups
from lvqstudio.cli.summaries import evaluation_document
from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.errors import InputError
from tests.analysis.scoring.test_reviewers_metrics import ROW, P, Y, binary

WEIGHTS = 1.0 + ROW % 3
SITE = np.select([ROW <= 3, ROW <= 15, ROW <= 70], [2, -1, 0], 1)
COLUMNS = [
    Column("age", Kind.NUMERIC, ROW * 0.5),
    Column("stage", Kind.NUMERIC, ROW % 4 * 1.0),
    Column("site", Kind.NOMINAL, SITE, ("north", "south", "tiny", "unused"), role=Role.IGNORED),
    Column("doctor", Kind.NOMINAL, ROW % 2, ("A", "B"), role=Role.GROUP),
]


def with_columns(evaluation):
    return replace(evaluation, table=evaluation.table.with_columns(COLUMNS))


def test_columns_with_few_values_are_offered_and_personal_ones_only_if_asked_for():
    evaluation = with_columns(binary(Y, P))
    assert subgroup_columns(evaluation) == ["site", "stage"]
    assert subgroup_columns(evaluation, with_personal=True) == ["site", "stage", "doctor"]
    with pytest.raises(InputError, match="“age” has 120 values"):
        subgroups(evaluation, "age")


def test_each_subgroups_metrics_equal_scikit_learns_on_its_rows():
    evaluation = with_columns(binary(Y, P, WEIGHTS))
    ours = evaluation_document(evaluation, evaluation.table, None, "site")["subgroups"]
    assert list(ours) == ["north", "south", "tiny", "(missing)"]
    for code, name in enumerate(("north", "south")):
        y, p, same = Y[code == SITE], P[code == SITE], {"sample_weight": WEIGHTS[code == SITE]}
        assert ours[name]["n"] == len(y)
        assert ours[name]["auc"] == pytest.approx(sklearn_metrics.roc_auc_score(y, p, **same))
        assert ours[name]["binary_brier"] == pytest.approx(sklearn_metrics.brier_score_loss(y, p, **same))
        assert ours[name]["recall"] == pytest.approx(sklearn_metrics.recall_score(y, p > 0.5, average=None, **same))


def test_small_subgroups_are_marked_and_repeats_add_no_cases():
    once = subgroup_table(with_columns(binary(Y, P)), "site").to_frame().set_index("site")
    assert once["n"].tolist() == [55, 50, 3, 12, 120]
    assert set(once.loc["tiny", "Accuracy":"Brier score"]) == {"–"}
    assert once["Note"].tolist() == ["", "", "Few cases", "Few cases", ""]
    repeated = replace(
        binary(Y.repeat(3), P.repeat(3), rows=(ROW - 1).repeat(3)), table=with_columns(binary(Y, P)).table
    )
    assert subgroup_table(repeated, "site").to_frame().set_index("site").equals(once)


def test_a_subgroup_that_is_one_group_has_intervals_and_keeps_the_positive_class():
    evaluation = with_columns(binary(Y, P, groups=ROW % 2))
    for part in subgroups(evaluation, "doctor"):
        assert np.ptp(part.evaluation.interval) < 0.3
    mostly_positive = np.flatnonzero(P > 0.7)
    assert (Y[mostly_positive].mean() > 0.5, evaluation.among(mostly_positive).positive) == (True, 1)
