from dataclasses import replace

import numpy as np
import pandas as pd

from lvqstudio.analysis.validation.fewer_columns import already_dropped, selection_curve, why_no_selection_curve
from lvqstudio.analysis.validation.plans import CrossValidation, WholeModel
from lvqstudio.model.training.pipeline import train
from tests.tables import blobs, recipe, run_of, table_of, with_unused


def two_telling(width=12, count=300):
    x, y = blobs(count, width, classes=2, gap=0)
    x[:, [3, 7]] += 2.2 * y[:, None]
    return x, y


def test_the_selection_curve_finds_how_many_columns_are_needed():
    x, y = two_telling()
    run = run_of(table_of(x, y), recipe("grlvq"), WholeModel())
    curve = {point.size: point.accuracy for point in selection_curve(run, float)}
    assert curve[1] + 0.04 < curve[2] >= curve[12] - 0.02
    assert not already_dropped(run)
    model = train(table_of(x, y), recipe("grlvq", top_columns=2))
    assert np.mean(model.predict(pd.DataFrame({"x7": x[:, 7], "x3": x[:, 3]})) == y.astype(str)) > 0.9


def test_panels_of_pure_noise_score_as_chance():
    table = table_of(*blobs(60, 1000, classes=2, gap=0))
    narrow = run_of(table, recipe("grlvq", top_columns=10), CrossValidation(5))
    assert np.mean(narrow.model.classify(table) == table.class_column.values) > 0.8
    assert narrow.evaluation.accuracy < 0.68
    assert max(point.accuracy for point in selection_curve(narrow, float)) < 0.68


def test_a_model_that_has_dropped_columns_is_measured_and_narrowed_by_their_names():
    x, y = two_telling(12, 120)
    x[:, 7] += y
    table, narrow = table_of(x, y), table_of(pd.DataFrame(x)[[1, 2, 3, 7]], y)
    run = replace(
        run_of(table, recipe("auto"), WholeModel()), model=with_unused(train(narrow, recipe("mrslvq")), table)
    )
    assert "4 of the 12 columns" in already_dropped(run)
    curve = selection_curve(run, float)
    assert [point.size for point in curve if point.chosen] == [4]
    assert min(point.accuracy for point in curve) > 0.85
    narrowed = train(table, recipe("mrslvq", start=run.model, top_columns=1))
    assert [feature.name for feature in narrowed.encoding.features] == ["x7"]


def test_a_method_without_the_setting_says_so():
    assert "cannot be narrowed" in why_no_selection_curve(run_of(table_of(*blobs()), recipe("lvq1"), WholeModel()))
