import json

import pandas as pd
import pytest

from lvqstudio import load_model, read_table
from lvqstudio.analysis.runs.run import Run
from lvqstudio.report.literature import Citations
from lvqstudio.report.methods import methods_paragraphs
from lvqstudio.report.parts import Part
from tests.tables import SAMPLE_PATHS, hospital_workbook


@pytest.fixture
def book(tmp_path):
    return hospital_workbook(tmp_path / "ward #1.xlsx")


def test_a_command_and_python_join_mark_and_keep_alike(cli, book, tmp_path):
    table = read_table(book, join=book, missing="Platelets=0", keep=["Age>=18", "Status!=1"])
    assert (len(table), table.class_column.levels) == (56, ("0", "2"))
    assert table.column("Platelets").is_missing().sum() == 4
    options = "--join", f"{book}#Outcomes", "--on", "PatientID=Patient ID", "--missing", "Platelets=0"
    options += "--keep", "Age>=18", "--keep", "Status != 1"
    result = cli("evaluate", book, *options, "--algorithm", "lvq1", "--folds", 3, "--json")
    assert list(map(sum, json.loads(result.stdout)["confusion"])) == [18, 37]
    assert "79 of the 80 rows have a match" in result.stderr
    cli("train", book, *options, "--algorithm", "lvq1", "-o", "m.lvq.json")
    assert "P07" not in (tmp_path / "m.lvq.json").read_text("utf-8")
    methods = methods_paragraphs(Run(load_model("m.lvq.json")), Citations())[Part.PREPARATION]
    assert "Missing in “Platelets”: 0; Keep rows where “Age” is at least 18" in methods
    cli("predict", "m.lvq.json", book, "-o", "answers.csv")
    assert len(pd.read_csv("answers.csv")) == 80


def test_a_turned_file_gives_what_the_plain_one_does(cli):
    frame = read_table(SAMPLE_PATHS["iris"]).to_frame()
    frame.rename(index="S{}".format).T.to_csv("turned.csv")
    assert read_table("turned.csv", transpose=True).to_frame().iloc[:, 1:].equals(frame)
    assert cli("describe", "turned.csv", "--transpose").stdout.count("150 rows") == 1


def test_a_file_that_declares_its_columns_can_be_turned_too(tmp_path):
    path = tmp_path / "t.arff"
    path.write_text(
        "@relation r\n@attribute gene string\n@attribute a real\n@attribute b real\n@data\nx,1.5,2\ny,3,4\n"
    )
    assert read_table(path, transpose=True).to_frame().astype({"y": float})["y"].tolist() == [3, 4]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--join", "nowhere.csv"), "nowhere.csv"),
        (("--join", "{}#Results"), "no sheet “Results”"),
        (("--join", "{}#Codes"), "Name it with --on"),
        (("--join", "{}#Outcomes", "--on", "Age"), "no column “Age” in sheet “Outcomes”"),
        (("--join", "{}#Outcomes", "--on", "Sex=Status"), "would turn 80 rows into"),
        (("--on", "PatientID"), "need --join"),
        (("--missing", "Platelets"), "COL=CODE"),
        (("--missing", "PLT=0"), "no column “PLT”"),
        (("--keep", "Age>99"), "no row where"),
    ],
)
def test_a_slip_names_its_cause(cli, book, options, cause):
    assert cause in cli("describe", book, *(each.format(book) for each in options), code=2).stderr


def test_a_joined_file_is_never_replaced(cli, book, tmp_path):
    (other := tmp_path / "more.csv").write_text("PatientID,x\nP001,2\n")
    cli("train", book, "--join", book, "--algorithm", "lvq1", "-o", "m.lvq.json")
    cli("predict", "m.lvq.json", book, "--join", other, "-o", other, code=2)
    assert other.read_text() == "PatientID,x\nP001,2\n"
