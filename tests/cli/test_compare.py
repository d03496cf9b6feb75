import json
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lvqstudio.analysis.comparison.baselines import BASELINES
from lvqstudio.analysis.comparison.running import ComparisonRunner
from tests.tables import SAMPLE_PATHS, gestures

IRIS, WINE = SAMPLE_PATHS["iris"], SAMPLE_PATHS["wine"]


def tables_of(result):
    return json.loads(result.stdout)["tables"]


@pytest.mark.parametrize(
    "words",
    [
        [IRIS, "--algorithm", "glvq", "--algorithm", "lvq2.1", "--algorithm", "majority"],
        [IRIS, "--algorithm", "glvq", "lvq2.1", "majority"],
        ["--algorithm=GLVQ", "lvq2.1,majority", IRIS],
    ],
)
def test_methods_are_named_in_any_way(cli, words):
    [table] = tables_of(cli("compare", *words, "--no-baselines", "--folds", 2, "--json"))
    assert [row["algorithm"] for row in table["rows"]] == ["glvq", "lvq2.1", "majority"]


def test_a_row_is_what_evaluate_gives(cli):
    shared = "--algorithm", "lvq1", "--seed", 5, "--folds", 3, "--repeats", 2, "--set", "scaling=none", "--json"
    tables = tables_of(cli("compare", IRIS, WINE, *shared, "--sweep", "epochs=1,3", "--no-baselines"))
    alone = json.loads(cli("evaluate", WINE, *shared, "--set", "epochs=3").stdout)
    row = tables[1]["rows"][1]
    assert (row["accuracy"], row["accuracy_interval"]) == (alone["accuracy"], alone["accuracy_interval"])


def test_the_usual_methods_are_those_that_take_the_input(cli):
    gestures(18).to_csv("takes.csv", index=False)
    [table] = tables_of(cli("compare", "takes.csv", "--sequence", "take", "--time", "step", "--folds", 2, "--json"))
    assert [(row["algorithm"], row["problem"]) for row in table["rows"]] == [
        (name, None) for name in ("auto", "mrslvq", "gmlvq", "glvq", "lvq1", "knn", *BASELINES)
    ]


def test_shuffled_labels_give_chance(cli):
    frame = pd.read_csv(IRIS)
    frame.iloc[:, -1] = np.random.default_rng(0).permutation(frame.iloc[:, -1])
    frame.to_csv("shuffled.csv", index=False)
    [table] = tables_of(cli("compare", "shuffled.csv", "--folds", 3, "--json"))
    assert len(table["rows"]) == 10
    assert all(row["accuracy_interval"][0] < 1 / 3 for row in table["rows"])
    assert {row["verdict"] for row in table["rows"]} == {"Reference", "No clear difference"}


def test_the_text_has_each_table_and_a_summary(cli):
    words = "--algorithm", "glvq", "majority", "--no-baselines", "--reference", "majority", "--split", 60
    printed = cli("compare", IRIS, WINE, *words).stdout
    assert printed.count("“Majority class” is clearly worse than “GLVQ”.") == 2
    assert "All tables: GLVQ has the highest mean accuracy on 2 tables" in printed


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--algorithm", "glvq", "svm"], "no method “svm”"),
        (["--sweep", "epochs=1,many"], "not “many”"),
        (["--sweep", "speed=1"], "no setting “speed”"),
        (["--sweep", "epochs=1", "--set", "epochs=2"], "either --set or --sweep"),
        (["--sweep", "epochs=1,2", "--reference", "glvq"], "names 2"),
        (["--algorithm", "glvq", "--no-baselines", "--set", "costs=a>b:2"], "Every method failed"),
        (["--algorithm", "glvq", "absent.csv"], "absent.csv"),
    ],
)
def test_bad_input_is_explained(cli, words, message):
    assert message in cli("compare", IRIS, *words, code=2).stderr


def test_ctrl_c_prints_what_has_finished(cli, monkeypatch):
    fill = ComparisonRunner._set_result
    monkeypatch.setattr(
        ComparisonRunner, "_set_result", lambda *given: (fill(*given), signal.raise_signal(signal.SIGINT))
    )
    [table] = tables_of(cli("compare", IRIS, "--algorithm", "glvq", "--json", code=130))
    assert [row["verdict"] for row in table["rows"]] == ["Reference", *["Not finished"] * 5]


def test_the_help_and_the_manual_name_the_baselines(cli):
    manual = (Path(__file__).parents[2] / "docs/comparing.md").read_text("utf-8")
    assert all(name in cli("compare", "--help").stdout and f"`{name}`" in manual for name in BASELINES)


def test_sets_of_columns_agree_with_evaluate(cli):
    frame = pd.read_csv(WINE)
    frame[frame.iloc[:, -1] != frame.iloc[0, -1]].to_csv("two.csv", index=False)
    shared, kept = ("two.csv", "--algorithm", "glvq", "--folds", 3, "--json"), frame.columns[2]
    printed = json.loads(cli("compare", *shared, "--columns", f"Ash={kept}", "--rank-by", "brier").stdout)
    few, every = printed["tables"][0]["rows"]
    alone = json.loads(cli("evaluate", *shared).stdout)
    assert (printed["ranked_by"], few["columns"], every["reference"]) == ("brier", [kept], "Ash")
    assert [every[key] for key in ("accuracy", "auc", "brier")] == pytest.approx(
        [alone[key] for key in ("accuracy", "auc", "brier")]
    )
    for difference, key in (("difference", "accuracy"), ("auc_difference", "auc"), ("brier_difference", "brier")):
        assert every[difference] == pytest.approx(every[key] - few[key])
    assert every["verdict"] == "Clearly better"
