import json
import os

import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from tests.tables import blobs, hospital_workbook


def cohort(count, seed):
    x, y = blobs(count, classes=2, gap=1.2, seed=seed)
    frame = pd.DataFrame(x.round(4), columns=list("abcd"))
    return frame.assign(id=[f"S{seed}-{at}" for at in range(count)], state=[("well", "ill")[label] for label in y])


@pytest.fixture
def trained(cli):
    cohort(90, 0).to_csv("first.csv", index=False)
    cohort(60, 1).to_csv("second.csv", index=False)
    method = "--algorithm", "glvq", "--positive", "ill", "--threshold", 0.3
    cli("train", "first.csv", "-o", "m.lvq.json", *method)
    return method


def test_validate_gives_the_json_of_evaluate_without_calling_the_threshold_tuned(cli, trained):
    frozen = json.loads(cli("validate", "m.lvq.json", "second.csv", "--json").stdout)
    retrained = json.loads(cli("evaluate", "first.csv", "--test", "second.csv", *trained, "--json").stdout)
    assert frozen.keys() - retrained.keys() == {"cases"}
    assert [frozen[key] for key in ("confusion", "class")] == [retrained["confusion"], "state"]
    assert frozen["brier"] == pytest.approx(retrained["brier"])
    assert frozen["cases"]["analysed"] == 60
    assert not [text for text in frozen["cautions"] if "operating point" in text]


def test_a_file_is_matched_and_filtered(cli, trained):
    wanted = json.loads(cli("validate", "m.lvq.json", "second.csv", "--keep", "b>0", "--json").stdout)
    other = cohort(60, 1).rename(columns={"a": "alpha", "state": "outcome"})
    other.assign(alpha=other.alpha * 1000).to_csv("other.csv", index=False)
    assert "--match" in cli("validate", "m.lvq.json", "other.csv", code=2).stderr
    match = "--match", "alpha/1000=a", "--match", "outcome=state"
    given = json.loads(cli("validate", "m.lvq.json", "other.csv", *match, "--keep", "b>0", "--json").stdout)
    assert given["confusion"] == wanted["confusion"]
    assert given["cases"]["analysed"] == (other.b > 0).sum()


@pytest.mark.parametrize("command", [("validate", "m.lvq.json", "second.csv"), ("evaluate", "first.csv", "--folds", 3)])
def test_the_saved_predictions_give_the_printed_metrics(cli, trained, command):
    method = trained if command[0] == "evaluate" else ()
    printed = json.loads(cli(*command, *method, "--json", "--predictions", "out.csv").stdout)
    saved = pd.read_csv("out.csv")
    assert (saved["predicted"] == saved["true class"]).mean() == pytest.approx(printed["accuracy"])
    assert roc_auc_score(saved["true class"] == "ill", saved["p(ill)"]) == pytest.approx(printed["auc"])
    assert saved["id"].is_unique
    for name in (command[1], "out.txt"):
        cli(*command, "--predictions", name, code=2)


def test_a_joined_sheet_is_joined_again(cli, tmp_path):
    for seed in (0, 1):
        hospital_workbook(tmp_path / f"{seed}.xlsx", seed=seed)
    cli("train", "0.xlsx", "--join", "0.xlsx#Outcomes", "--class", "Status", "--algorithm", "lvq1", "-o", "m.lvq.json")
    cases = json.loads(cli("validate", "m.lvq.json", "1.xlsx", "--json").stdout)["cases"]
    assert (cases["in_file"], cases["unlabelled"]) == (80, 1)


def test_reports_take_validations(cli, trained, qapp, monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))  # a report chooses Qt's platform
    assert "On second.csv" in cli("report", "m.lvq.json", "--test", "second.csv", "-o", "m.html").stdout
    both = "first.csv", "--folds", 2, *trained, "--validate", "second.csv"
    assert "On second.csv" in cli("report", *both, "-o", "both.html").stdout
    assert "subgroups" in cli("report", *both, "--subgroup", "site", "-o", "both.html", code=2).stderr
    assert "needs --test" in cli("report", "m.lvq.json", "--keep", "b>0", "-o", "m.html", code=2).stderr


def test_classes_can_be_named_as_grades(cli):
    grades = ["mild", "so, so", "bad"]
    x, y = blobs(60, gap=1.5)
    pd.DataFrame(x.round(3), columns=list("abcd")).assign(grade=[grades[at] for at in y]).to_csv("a.csv", index=False)
    command = "evaluate", "a.csv", "--algorithm", "lvq1", "--folds", 3, "--json"
    assert "weighted_kappa" not in json.loads(cli(*command).stdout)
    found = json.loads(cli(*command, "--order", 'mild, "so, so", bad', "--predictions", "out.csv").stdout)
    saved = pd.read_csv("out.csv")
    kappa = cohen_kappa_score(saved["true class"], saved["predicted"], labels=grades, weights="quadratic")
    assert (found["classes"], found["weighted_kappa"]) == (grades, pytest.approx(kappa))
    for wrong in ("mild,bad", "", 'mild,mild,"so, so",bad'):
        assert "must name each class" in cli(*command, "--order", wrong, code=2).stderr
