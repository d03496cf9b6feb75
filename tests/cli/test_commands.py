import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lvqstudio import load_model
from lvqstudio.analysis.runs.command import command
from lvqstudio.analysis.validation.plans import CrossValidation
from lvqstudio.model.decision import OperatingPoint
from lvqstudio.model.training.pipeline import train
from tests.tables import SAMPLE_PATHS, blobs, recipe, run_of, sample, table_of

IRIS, PENGUINS = SAMPLE_PATHS["iris"], SAMPLE_PATHS["penguins"]
RELEASED = Path(__file__).parents[1] / "storage" / "released"
MODEL, PROJECT = RELEASED / "1-automatic.lvq.json", RELEASED / "1.lvqproj"


def evaluate(cli, *arguments):
    return json.loads(cli("evaluate", *arguments, "--json").stdout)


def test_describe(cli):
    assert "344 rows, 7 columns" in cli("describe", PENGUINS).stdout
    assert json.loads(cli("describe", PENGUINS, "--json").stdout)["columns"][-1]["counts"]["Gentoo"] == 124


def test_a_map_needs_no_class(cli):
    assert "prototypes with no classes" in cli("train", IRIS, "--no-class", "--algorithm", "som", "-o", "m.json").stdout


def test_train_predict_and_export(cli):
    assert "Automatic chose" in cli("train", PENGUINS, "-o", "m.lvq.json", "--seed", 3).stderr
    expected = train(sample("penguins"), recipe("auto", seed=3))
    np.testing.assert_array_equal(load_model("m.lvq.json").codebook.prototypes, expected.codebook.prototypes)

    new = pd.read_csv(PENGUINS).iloc[:, ::-1].drop(columns="species").assign(ring="007", predicted="old")
    new.loc[0, "island"] = "Elsewhere"
    new.to_csv("new.csv", index=False)
    assert "never saw “Elsewhere”" in cli("predict", "m.lvq.json", "new.csv", "-o", "out.csv").stderr
    out = pd.read_csv("out.csv", dtype={"ring": str})
    assert list(out)[: new.shape[1] + 1] == [*list(new)[:-1], "predicted (2)", "predicted"]
    assert (out["predicted"] == pd.read_csv(PENGUINS)["species"]).mean() > 0.98
    assert (out["ring"] == "007").all()

    cli("export", "m.lvq.json", "-o", "c.csv")
    assert len(pd.read_csv("c.csv")) == len(expected.codebook)


def test_train_keeps_a_test_for_the_calculator(cli):
    cli("train", IRIS, "--algorithm", "glvq", "-o", "plain.json")
    assert "Accuracy" in cli("train", IRIS, "--algorithm", "glvq", "--folds", 3, "-o", "tested.json").stdout
    plain, tested = load_model("plain.json"), load_model("tested.json")
    np.testing.assert_array_equal(plain.codebook.prototypes, tested.codebook.prototypes)
    assert "not tested" in cli("export", "plain.json", "-o", "m.html").stderr
    assert "not tested" not in cli("export", "tested.json", "-o", "m.html").stderr
    assert "3-fold" in tested.tests[0].context
    pd.read_csv(IRIS)[::5].map(lambda cell: cell if isinstance(cell, str) else cell + 0.05).to_csv(
        "new.csv", sep=";", index=False
    )
    assert "semicolon" in cli("train", IRIS, "--algorithm", "glvq", "--test", "new.csv", "-o", "tested.json").stderr
    assert "semicolon" not in str(load_model("tested.json").tests)


def test_predict_asks_only_for_the_columns_that_automatic_kept(cli):
    frame = table_of(*blobs(150, 30, classes=2, gap=4)).to_frame()
    frame.to_csv("all.csv", index=False)
    cli("train", "all.csv", "--class", "label", "-o", "m.json")
    model = load_model("m.json")
    kept, unused = [each.name for each in model.encoding.inputs], model.unused.features[0].name
    frame[kept].to_csv("kept.csv", index=False)
    frame.assign(**{unused: "not measured"}).to_csv("spoiled.csv", index=False)
    for name in ("all", "kept", "spoiled"):
        cli("predict", "m.json", f"{name}.csv", "-o", "out.csv")
        assert pd.read_csv("out.csv", dtype=str)["predicted"].tolist() == model.predict(frame).tolist()
    frame[:50].to_csv("some.csv", index=False)
    assert "optimistic" in cli("predict", "m.json", "some.csv", "-o", "out.csv").stdout
    assert f"uses only {len(kept)} of the 30 columns" in cli("export", "m.json", "-o", "c.csv").stderr


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("auto", {"class_weights": {"virginica": 9}}),
        ("mrslvq", {"class_weights": {"virginica": 9}, "class_departure": 0.5, "learn_scale": False}),
        ("glvq", {"scaling": "standard", "keep_typical": True}),
    ],
)
def test_the_copied_command_repeats_a_run(cli, name, settings):
    table = sample("iris")
    run = run_of(table, recipe(name, seed=2, **settings), CrossValidation(3)).at(OperatingPoint(certainty=0.7))
    line = command(run, {run.table: IRIS}, None, float)
    again = json.loads(cli(*shlex.split(line)[1:], "--json").stdout)
    assert again["confusion"] == run.evaluation.confusion.tolist()
    assert again["roc_area"] == pytest.approx(run.evaluation.aucs)


def test_a_start_alone_goes_on_by_its_own_method_or_by_gmlvq(cli):
    cli("train", IRIS, "-o", "a.json", "--algorithm", "lvq3", "--set", "window=0.2")
    cli("export", "a.json", "-o", "a.csv")
    cli("train", IRIS, "-o", "b.json", "--start", "a.json")
    cli("train", IRIS, "-o", "c.json", "--start", "a.csv")
    first, second, third = map(load_model, ("a.json", "b.json", "c.json"))
    assert (second.algorithm, second.settings["window"], third.algorithm) == ("lvq3", 0.2, "gmlvq")
    assert first.codebook.labels.tolist() == second.codebook.labels.tolist() == third.codebook.labels.tolist()


def test_the_ways_to_test(cli):
    default = evaluate(cli, IRIS, "--algorithm", "gmlvq")
    assert default["accuracy"] == np.trace(default["confusion"]) / 150 > 0.93
    assert default["tested_with"] == "10-fold cross-validation"
    assert np.sum(evaluate(cli, IRIS, "--split", 80)["confusion"]) == 30
    assert evaluate(cli, IRIS, "--test", IRIS)["tested_with"] == "the training rows in iris.csv"
    assert "True \\ predicted" in cli("evaluate", IRIS, "--folds", 3).stdout


@pytest.mark.parametrize("option", ["--fold-column", "--group", "--ignore"])
def test_a_last_column_with_another_role_is_neither_class_nor_feature(cli, option):
    x, y = blobs(120, classes=2, gap=0)
    pd.DataFrame(x).add_prefix("v").assign(kind=np.array(["a", "b"])[y], part=np.arange(120) % 6).to_csv(
        "t.csv", index=False
    )
    result = evaluate(cli, "t.csv", option, "part", "--algorithm", "gmlvq")
    assert result["classes"] == ["a", "b"]
    assert result["accuracy"] < 0.7


def test_classes_coded_as_numbers_match_in_a_second_file(cli):
    x, y = blobs(gap=9)
    pd.DataFrame(x).add_prefix("v").assign(kind=y * 1.0).to_csv("t.csv", index=False)
    assert evaluate(cli, "t.csv", "--test", "t.csv", "--algorithm", "glvq")["accuracy"] == 1


def test_row_weights_count_in_the_matrix(cli):
    rows = "".join(f"{at},a,{{2.5}}\n{at + 50},b\n" for at in range(4))
    Path("w.arff").write_text(f"@relation w\n@attribute x numeric\n@attribute class {{a,b}}\n@data\n{rows}")
    assert evaluate(cli, "w.arff")["confusion"] == [[10, 0], [0, 4]]


def test_a_setting_of_another_method_is_noted(cli):
    result = cli("train", IRIS, "-o", "m.json", "--algorithm", "glvq", "--set", "window=0.2")
    assert "does not use the setting window" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["describe", "absent.csv"], "absent.csv"),
        (["evaluate", IRIS, "--class", "nope"], "no column “nope”"),
        (["evaluate", IRIS, "--set", "epochs"], "KEY=VALUE"),
        (["evaluate", IRIS, "--set", "epochs=-1"], "epochs must be"),
        (["evaluate", IRIS, "--folds", 3, "--split", 50], "only one of"),
        (["evaluate", IRIS, "--test", PENGUINS], "lacks the columns"),
        (["train", IRIS, "-o", "no/such/m.json"], "no folder"),
        (["train", IRIS, "-o", "m" * 300], "could not be written"),
        (["describe", "t" * 300], "t" * 300),
        (["export", IRIS, "-o", "c.csv"], "iris.csv is a table"),
        (["predict", PROJECT, IRIS, "-o", "p.csv"], "is a project"),
        (["predict", MODEL, "absent.csv", "-o", "p.txt"], "which format"),
        (["evaluate", PROJECT], "is a project"),
        (["evaluate", MODEL], "is a model"),
        (["trian"], "No such command"),
    ],
)
def test_bad_input_exits_with_2_and_a_message(cli, arguments, message):
    result = cli(*arguments, code=2)
    assert message in result.stderr
    assert not result.stdout


def test_an_input_is_never_overwritten(cli):
    Path("t.csv").write_bytes(IRIS.read_bytes())
    cli("train", "t.csv", "-o", "m.json", "--algorithm", "glvq")
    assert "would be lost" in cli("predict", "m.json", "t.csv", "-o", "./t.csv", code=2).stderr
    assert Path("t.csv").read_bytes() == IRIS.read_bytes()


@pytest.mark.parametrize("name", ["other.csv", "study.lvqproj"])
def test_a_model_never_replaces_a_table_or_a_project(cli, name):
    Path(name).write_text("precious")
    assert "no name for a model" in cli("train", IRIS, "-o", name, code=2).stderr
    assert Path(name).read_text() == "precious"


def test_a_folder_is_an_input_as_a_file_is(cli):
    for number in range(8):
        document = Path("letters", "ab"[number % 2], f"letter{number}")
        document.parent.mkdir(parents=True, exist_ok=True)
        document.write_text(["late parcel", "wrong bill"][number % 2])
    assert "would be lost" in cli("train", "letters", "-o", document, code=2).stderr
    assert document.read_text() == "wrong bill"
    assert "letters: " in cli("compare", "--algorithm", "glvq", "letters", "--no-baselines", "--folds", 2).stdout


def test_text_from_a_file_cannot_steer_the_terminal(cli):
    Path("t.arff").write_text("@relation t\n@attribute 'a\x1b[2Jb' numeric\n@attribute c {x,y}\n@data\n1,x\n2,y\n")
    assert r"a\x1b[2Jb" in cli("describe", "t.arff").stdout


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display")
def test_the_window_without_a_display_is_a_message():
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    bare = {name: value for name, value in os.environ.items() if name not in screens}
    result = subprocess.run([sys.executable, "-m", "lvqstudio", IRIS], env=bare, capture_output=True, text=True)
    assert (result.returncode, "no display" in result.stderr) == (2, True)
