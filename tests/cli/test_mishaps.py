import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from lvqstudio import load_model, read_table
from tests.tables import SAMPLE_PATHS, blobs, towns

IRIS = SAMPLE_PATHS["iris"]
QUICKLY = ("--algorithm", "glvq", "--set", "epochs=1")
only_linux = pytest.mark.skipif(sys.platform != "linux", reason="other systems take only Unicode names")


def redirected(encoding, *arguments):
    command = [sys.executable, "-m", "lvqstudio", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": encoding}, check=False)
    return (result.stdout + result.stderr).decode(encoding)


@pytest.mark.parametrize("encoding", ["cp949", "cp932", "cp437"])
def test_our_own_signs_stay_legible_in_a_legacy_code_page(encoding):
    text = redirected(encoding, "evaluate", IRIS, "--folds", 2, *QUICKLY).replace("True \\ predicted", "")
    assert "Accuracy " in text
    assert "\\" not in text


def test_a_tables_letters_stay_apart_in_a_code_page_that_lacks_them(tmp_path):
    (tmp_path / "t.csv").write_text("size,kind\n1,가\n2,나\n3,가\n4,나\n", "utf-8")
    assert '"\\uac00" and "\\ub098"' in redirected("cp437", "describe", tmp_path / "t.csv")


@only_linux
def test_a_file_name_in_latin_1_reaches_every_output(cli):
    name = os.fsdecode(b"caf\xe9")
    table = shutil.copy(IRIS, f"{name}.csv")
    cli("train", table, "-o", f"{name}.json", *QUICKLY)
    cli("report", table, "-o", "report.html", "--folds", 2, *QUICKLY)
    cli("predict", f"{name}.json", table, "-o", "answers.arff")
    cli("export", f"{name}.json", "-o", f"{name}.cod")
    assert "caf\\xe9.csv" in Path("report.html").read_text("utf-8")
    assert (len(read_table("answers.arff")), read_table(f"{name}.cod").class_column.name) == (150, "species")


@only_linux
def test_folders_named_in_latin_1_stay_different_classes(cli):
    for name, words in ((b"caf\xe9", "black coffee"), (b"caf\xe8", "green tea")):
        (folder := Path("notes", os.fsdecode(name))).mkdir(parents=True)
        for at in range(3):
            (folder / f"{folder.name}{at}.txt").write_text(words)
    cli("train", "notes", "-o", "m.json", *QUICKLY)
    cli("predict", "m.json", "notes", "-o", "answers.xlsx")
    assert set(load_model("m.json").classes) == {"caf\\xe9", "caf\\xe8"}
    assert "caf\\xe9/caf\\xe90.txt" in read_table("answers.xlsx").column("file").values


def weighted(weights):
    x, y = blobs(len(weights), width=2, classes=2)
    lines = [f"{a} {b} {label} weight={weight}\n" for (a, b), label, weight in zip(x, y, weights, strict=True)]
    Path("w.dat").write_text("".join(["2\n", *lines]))
    return "w.dat"


@pytest.mark.parametrize("weight", [1e300, 1e-300])
def test_a_weight_beyond_the_limits_is_refused_with_its_line(cli, weight):
    assert f"line 3: “{weight}” is not a weight" in cli("evaluate", weighted([1, weight] * 10), code=2).stderr


@pytest.mark.parametrize("weight", [1e9, 1e-6])
def test_weights_at_the_limits_give_the_figures_of_plain_ones(cli, weight):
    plain, scaled = (json.loads(cli("evaluate", weighted([w] * 40), "--json", *QUICKLY).stdout) for w in (1, weight))
    assert "null" not in json.dumps(scaled)
    for key in ("accuracy", "accuracy_interval", "kappa", "mcc", "specificity"):
        assert scaled[key] == pytest.approx(plain[key])


def test_a_training_too_large_for_the_limit_or_the_computer_ends_in_a_message(cli, monkeypatch):
    def exhausted(*_arguments, **_options):
        raise MemoryError

    monkeypatch.setattr("lvqstudio.model.training.training.FitConfig", exhausted)
    assert "not enough memory" in cli("train", IRIS, "-o", "m.json", *QUICKLY, code=2).stderr
    monkeypatch.setattr("lvqstudio.model.training.memory.MOST_BYTES", 1000)
    assert "GLVQ would need about" in cli("evaluate", IRIS, *QUICKLY, code=2).stderr


def test_each_command_says_that_categories_are_pooled(cli):
    towns().to_csv("t.csv", index=False)
    said, options = "In “town”, all but the 200 commonest categories were pooled", ("--feature", "town", *QUICKLY)
    assert cli("train", "t.csv", "-o", "m.json", *options).stderr.count(said) == 1
    assert cli("evaluate", "t.csv", "--folds", 2, *options).stderr.count(said) == 1
    assert cli("evaluate", "t.csv", "--test", "t.csv", *options).stderr.count(said) == 1
    assert cli("report", "m.json", "-o", "r.html").stderr.count(said) == 1
    assert said in Path("r.html").read_text("utf-8")
    notes = cli("predict", "m.json", "t.csv", "-o", "out.csv").stderr
    assert "in 30 of the rows of t.csv it takes “town 200”" in notes
    assert "never saw" not in notes
