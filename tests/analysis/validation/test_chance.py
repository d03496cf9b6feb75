"""Where there is nothing to learn, no way through the program may report more than chance."""

from dataclasses import replace

import numpy as np
import pytest

from lvqstudio.analysis.validation.fewer_columns import selection_curve
from lvqstudio.analysis.validation.learning_curve import learning_curve
from lvqstudio.analysis.validation.plans import CrossValidation, FoldColumn, LeaveOneOut, Split, WholeModel
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.roles.assignment import assign_roles
from lvqstudio.model.task import Task
from tests.tables import blobs, recipe, run_of, sample, table_of

NOISE = table_of(*blobs(60, 5000, classes=2, gap=0))
# Three standard errors above a half, on 60 rows. A leak gives well over 80 %.
CHANCE = 0.5 + 3 * 0.5 / 60**0.5


def with_subjects(table, codes):
    return table.with_columns([Column("subject", Kind.NUMERIC, codes * 1.0, role=Role.IGNORED)])


def replicated():
    x, y = blobs(60, 10, classes=2, gap=0)
    noise = 0.05 * np.random.default_rng(1).normal(size=(240, 10))
    return with_subjects(table_of(x.repeat(4, axis=0) + noise, y.repeat(4)), np.arange(60).repeat(4))


@pytest.mark.parametrize("name", VARIANTS)
def test_shuffled_labels(name):
    table = sample("breast-cancer")
    shuffled = replace(table.class_column, values=np.random.default_rng(0).permutation(len(table)) % 2)
    evaluation = run_of(table.with_columns([shuffled]), recipe(name), CrossValidation(3)).evaluation
    # Folds of one table can fall below chance: what leans one way in the training rows leans the other in the rest.
    assert 0.4 < evaluation.accuracy < 0.57
    assert 0.39 < evaluation.aucs[0] < 0.58


@pytest.mark.parametrize(
    ("name", "settings", "plan"),
    [
        ("auto", {}, CrossValidation(3)),
        ("auto", {"top_columns": 10}, CrossValidation(3)),
        ("grlvq", {"top_columns": 10}, CrossValidation(3, repeats=2)),
        ("gmlvq", {}, Split(50)),
    ],
)
def test_pure_noise(name, settings, plan):
    run = run_of(NOISE, recipe(name, **settings), plan)
    assert run.evaluation.accuracy < CHANCE
    assert "clearly better" not in run.evaluation.context


@pytest.mark.parametrize("plan", [LeaveOneOut(), CrossValidation(20)])
@pytest.mark.parametrize("name", ["glvq", "lvq1"])
def test_the_sizes_of_a_folds_classes_do_not_give_its_rows_away(name, plan):
    run = run_of(table_of(*blobs(30, 2000, classes=2, gap=0)), recipe(name, epochs=3), plan)
    assert 0.2 < run.evaluation.accuracy < 0.8


def test_feature_panels_and_the_learning_curve_on_pure_noise():
    run = run_of(NOISE, recipe("grlvq"), WholeModel())
    assert run.evaluation.accuracy > 0.95
    assert max(size.accuracy for size in selection_curve(run, float)) < CHANCE
    assert learning_curve(Task.of(NOISE), run.recipe, float).tested.max() < CHANCE


@pytest.mark.parametrize("plan", [CrossValidation(5), CrossValidation(3, repeats=2), LeaveOneOut(), Split(50)])
def test_replicated_subjects_with_random_labels(plan):
    memoriser = recipe("lvq1", prototypes_per_class=30, epochs=2)
    assert run_of(replicated(), memoriser, Split(66)).evaluation.accuracy > 0.85
    run = run_of(assign_roles(replicated(), "label", group="subject"), memoriser, plan)
    assert run.evaluation.accuracy < CHANCE
    assert "by “subject”" in run.context
    assert "clearly better" not in run.context


def test_automatic_and_the_learning_curve_keep_subjects_whole():
    table = assign_roles(replicated(), "label", group="subject")
    run = run_of(table, recipe("auto"), CrossValidation(4))
    assert max(run.evaluation.accuracy, *(size.accuracy for size in run.sizes)) < CHANCE
    assert learning_curve(Task.of(table), recipe("lvq1", prototypes_per_class=30), float).tested.max() < CHANCE


def test_given_folds_or_a_test_file_that_split_subjects_are_called_optimistic():
    table = assign_roles(replicated(), "label", group="subject")
    table = table.with_columns([Column("fold", Kind.NUMERIC, np.arange(240.0) % 2, role=Role.IGNORED)])
    [caution] = run_of(table, recipe("glvq"), FoldColumn("fold")).cautions
    assert "60 of the groups in “subject” have rows in several folds" in caution
    [caution] = run_of(table.take(slice(0, 122)), recipe("glvq"), WholeModel(table.take(slice(122, None)))).cautions
    assert "1 of the groups in “subject” has rows in both files" in caution
