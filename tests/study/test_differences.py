from dataclasses import replace

import pytest

from lvqstudio.analysis.comparison.column_sets import ColumnSet
from lvqstudio.analysis.runs.run import Run
from lvqstudio.analysis.validation.plans import CrossValidation, Split
from lvqstudio.data.preparation.conditions import parse_keep
from lvqstudio.model.decision import OperatingPoint
from lvqstudio.study.data import Data
from lvqstudio.study.differences import summarise_runs
from lvqstudio.study.project import Entry
from tests.analysis.comparison.added_columns import cohort
from tests.tables import recipe, run_of

DATA = Data(cohort(0, 1, 60), "")


def entry(data=DATA, plan=None, algorithm="lvq1", seed=0, **values):
    asked = recipe(algorithm, seed, **values)
    return Entry(asked.variant.title, run_of(data.table, asked, plan or Split()), data)


def on(*numbers):
    return entry(replace(DATA, table=ColumnSet("", tuple(f"x{at}" for at in numbers)).narrowed(DATA.table)))


def differences(*entries):
    return [each.differences for each in summarise_runs(entries)]


def test_equal_runs_show_only_their_results():
    run = entry()
    first, second, opened = summarise_runs([run, entry(), Entry("LVQ1", Run(run.run.model))])
    assert first.differences == second.differences == opened.differences == []
    assert (first.results[1], opened.results) == (f"AUC {run.run.evaluation.auc:.3f}", ["not tested"])
    assert {"15 columns", "60 rows", "seed 0"} <= set(first.facts)


@pytest.mark.parametrize(
    ("sets", "expected"),
    [
        ([range(15), range(5)], ["15 columns", "5 columns"]),
        ([range(15), range(14), range(13)], ["with x13 and x14", "without x14", "without x13 and x14"]),
        ([range(3), range(3, 6)], ["3 columns with x0", "3 columns with x3"]),
    ],
)
def test_columns_are_counted_or_named(sets, expected):
    assert differences(*(on(*each) for each in sets)) == [[text] for text in expected]


def test_only_what_differs_is_shown():
    assert differences(entry(epochs=3), entry(epochs=3, seed=1)) == [["seed 0"], ["seed 1"]]
    assert differences(entry(), entry(epochs=3)) == [[], ["epochs 3"]]
    assert differences(entry(), entry(plan=CrossValidation(3)))[1] == ["3-fold cross-validation"]
    plain, kept = entry(), DATA.apply(parse_keep("x0>-1", DATA.table))
    whole, filtered = differences(plain, entry(kept))
    assert (whole[0], filtered[:2]) == ("60 rows", ["x0>-1", f"{len(kept.table)} rows"])
    assert differences(plain, replace(plain, outcome=plain.run.at(OperatingPoint(1, 0.3)))) == [
        [],
        ["threshold 30\xa0%"],
    ]
    assert "GLVQ" in differences(plain, replace(entry(algorithm="glvq"), name="Mine"))[1]
