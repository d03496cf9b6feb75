import json
import shlex

import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from tests.model.test_later_files import patients

QUICK = "--algorithm", "glvq", "--class", "status"


def test_the_options_that_an_error_names_mend_it(cli):
    new = patients(60, 1)
    patients().to_csv("train.csv", index=False)
    new.to_csv("same.csv", index=False)
    new.assign(age=new["age"] * 10).rename(columns={"Platelets": "PLT"}).to_csv("other.csv", index=False)
    cli("train", "train.csv", "-o", "m.lvq.json", *QUICK)
    error = cli("predict", "m.lvq.json", "other.csv", "-o", "b.csv", code=2).stderr
    options = shlex.split(next(line for line in error.splitlines() if "--match" in line))
    cli("predict", "m.lvq.json", "same.csv", "-o", "a.csv")
    cli("predict", "m.lvq.json", "other.csv", "-o", "b.csv", *options)
    pd.testing.assert_frame_equal(pd.read_csv("a.csv").iloc[:, 7:], pd.read_csv("b.csv").iloc[:, 7:])
    same = cli("evaluate", "train.csv", "--test", "same.csv", "--json", *QUICK).stdout
    other = cli("evaluate", "train.csv", "--test", "other.csv", "--json", *QUICK, *options).stdout
    assert json.loads(same)["confusion"] == json.loads(other)["confusion"]
    assert "--match needs --test" in cli("evaluate", "train.csv", *options, code=2).stderr


@pytest.fixture
def parts(cli):
    both = pd.concat([patients(), patients(30, 1)])
    both.iloc[:120, :5].to_csv("train.csv", index=False)
    both.iloc[120:, :5].to_csv("new.csv", index=False)
    both.iloc[:, [0, 5, 6]].to_csv("lab.csv", index=False)


def test_the_options_of_training_are_repeated_and_the_cells_come_back_as_typed(cli, parts):
    asked = "--join", "lab.csv", "--missing", "Platelets=-1", "--keep", "age>=40"
    cli("train", "train.csv", "-o", "m.lvq.json", *asked, *QUICK)
    assert "Training joined “lab.csv”" in cli("predict", "m.lvq.json", "new.csv", "-o", "out.csv", code=2).stderr
    new = pd.read_csv("new.csv").astype({"age": object})
    new.loc[0, "age"] = "<18"
    new.to_csv("new.csv", index=False)
    cli("predict", "m.lvq.json", "new.csv", "--join", "lab.csv", "-o", "out.xlsx")
    names, *rows = CalamineWorkbook.from_path("out.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    lines = pd.DataFrame(rows, columns=names)
    assert lines["age"].tolist() == new["age"].tolist()
    assert (lines["Platelets"][5], lines["filled gaps"][5]) == (-1, "Platelets")
    assert lines["outside the training selection"][0] == "yes"


def test_a_test_file_is_joined_too_unless_its_ids_are_those_of_training(cli, parts):
    result = cli("evaluate", "train.csv", "--join", "lab.csv", "--test", "new.csv", "--json", *QUICK)
    assert sum(map(sum, json.loads(result.stdout)["confusion"])) == 30
    pd.read_csv("new.csv").assign(id=patients(30)["id"]).to_csv("new.csv", index=False)
    assert "lacks" in cli("evaluate", "train.csv", "--join", "lab.csv", "--test", "new.csv", *QUICK, code=2).stderr
