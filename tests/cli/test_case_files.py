"""Models of spectra and recordings, with their cases as a table, a folder, a workbook or a lone file."""

import numpy as np
import pandas as pd
import pytest

from lvqstudio.data.io.prepared import read_table
from lvqstudio.storage.model_file import load_model
from lvqstudio.study.data import Data
from lvqstudio.study.project import Project, load_project, save_project
from tests.recordings import vibration

AXIS = np.arange(1000, 900, -2.5)


@pytest.fixture
def run(cli):
    return lambda command, status=0: cli(*command.split(), code=status).stderr


def answers():
    return pd.read_csv("out.csv")["predicted"].tolist()


@pytest.fixture
def oils(tmp_path):
    rng = np.random.default_rng(0)
    sample = np.repeat(np.arange(12), 2)
    peaks = np.exp(-(((AXIS - 930 - 30 * (sample % 2)[:, None]) / 12) ** 2))
    values = (peaks + rng.normal(size=(12, 40))[sample] / 20 + rng.normal(size=(24, 40)) / 200).round(4)
    names = [f"S{each}_{at % 2 + 1}" for at, each in enumerate(sample)]
    sheet = pd.DataFrame({"ID": names, "Device": ["A", "B"] * 12, "Origin": np.array(["north", "south"])[sample % 2]})
    table = sheet.join(pd.DataFrame(values, columns=[f"{at:g}" for at in AXIS]))
    table.to_csv(tmp_path / "oils.csv", index=False)
    table.T.to_excel(tmp_path / "oils.xlsx", header=False)
    (tmp_path / "oils").mkdir()
    sheet.to_csv(tmp_path / "oils" / "samples.csv", index=False)
    for name, line in zip(names, values, strict=True):
        np.savetxt(tmp_path / "oils" / f"{name}.dpt", np.c_[AXIS, line], "%.4f", "\t")
    return table


def test_a_folder_and_a_workbook_give_the_model_of_the_table(run, oils):
    models = []
    for source in ("oils.csv", "oils", "oils.xlsx"):
        assert [column.suffix_parts for column in read_table(source).columns if column.role == "group"] == [1]
        run(f"train {source} -o model.json")
        models.append(load_model("model.json"))
    for other in models[1:]:
        assert [each.name for each in other.encoding.features] == [each.name for each in models[0].encoding.features]
        assert np.array_equal(other.codebook.prototypes, models[0].codebook.prototypes)


def test_a_folder_without_its_sample_sheet_is_answered_with_a_note(run, oils, tmp_path):
    run("train oils --algorithm glvq -o model.json")
    (tmp_path / "oils" / "samples.csv").unlink()
    assert "no sample sheet with “Device”" in run("predict model.json oils -o out.csv")
    assert answers() == oils["Origin"].tolist()


def test_transmittance_is_refused_by_a_model_of_absorbance(run, oils, tmp_path):
    for path in (tmp_path / "oils").glob("*.dpt"):
        path.write_text(f"cm-1\tAbsorbance\n{path.read_text()}")
    (tmp_path / "new.dpt").write_text(path.read_text().replace("Absorbance", "%T"))
    run("train oils --algorithm glvq -o model.json")
    assert "holds transmittance" in run("predict model.json new.dpt -o out.csv", 2)


def test_a_project_keeps_how_its_folder_was_read(oils, tmp_path):
    data = Data(read_table(tmp_path / "oils", files_as="spectra"), tmp_path / "oils")
    save_project(Project(data, ()), tmp_path / "oils.lvqproj")
    opened = load_project(tmp_path / "oils.lvqproj").data
    assert (opened.table.options, opened.table.conventions) == (data.table.options, data.table.conventions)


def test_an_option_chooses_what_the_files_are(cli, oils):
    assert "24 files were read as recordings" in cli("describe", "oils", "--files-as", "recordings").output


@pytest.mark.parametrize("source", ["oils.csv", "oils", "renamed.csv"])
def test_a_lone_spectrum_is_one_case(run, oils, source):
    oils.rename(columns=lambda name: f"nm_{float(name):.2f}" if name[0].isdigit() else name).to_csv(
        "renamed.csv", index=False
    )
    run(f"train {source} --algorithm glvq -o model.json")
    values = oils.iloc[2, 3:].to_numpy(float)
    np.savetxt("rising.txt", np.c_[AXIS, values][::-1], header="Scans: 32\nx y")
    np.savetxt("values.txt", values)
    for file in ("oils/S1_1.dpt", "rising.txt", "values.txt"):
        assert "“Device”" in run(f"predict model.json {file} -o out.csv")
        assert answers() == ["south"]
    run("predict model.json oils -o out.csv")
    assert answers() == oils["Origin"].tolist()
    np.savetxt("values.txt", np.append(values, 1))
    assert "has 41 points" in run("predict model.json values.txt -o out.csv", status=2)


@pytest.mark.parametrize("source", ["long.csv --sequence take --time step", "takes"])
def test_a_lone_recording_is_one_case(run, tmp_path, source):
    rng, takes = np.random.default_rng(0), []
    for take in range(8):
        kind, steps = ["calm", "rough"][take % 2], np.arange(10 + take)
        own = pd.DataFrame({"step": steps, "x": rng.normal(5 * (take % 2), size=len(steps)), "y": np.sin(steps)})
        (tmp_path / "takes" / kind).mkdir(parents=True, exist_ok=True)
        own.to_csv(f"takes/{kind}/{take}.csv", index=False)
        takes.append(own.assign(take=take, state=kind))
    pd.concat(takes).to_csv("long.csv", index=False)
    run(f"train {source} --algorithm glvq -o model.json")
    takes[1][["y", "x"]].to_csv("untimed.csv", index=False)
    takes[1][["step", "x", "y"]].to_csv("unnamed.csv", index=False, header=False)
    for file in ("takes/rough/1.csv", "untimed.csv", "unnamed.csv"):
        run(f"predict model.json {file} -o out.csv")
        assert answers() == ["rough"] * 11  # on each of its lines
    run("validate model.json takes")
    pd.concat(takes).rename(columns={"take": "trial"}).to_csv("many.csv", index=False)
    run("predict model.json many.csv -o out.csv", status=2)


def test_a_lone_channel_in_another_unit_is_not_taken_for_that_of_training(run):
    takes = vibration(8, 100).rename(columns={"time (s)": "time"})
    takes.to_csv("takes.csv", index=False)
    run("train takes.csv --sequence run --time time --algorithm glvq -o model.json")
    for name, status in (("sensor (g)", 0), ("x (m/s²)", 2)):
        takes.iloc[:100, 1:3].rename(columns={"x (g)": name}).to_csv("new.csv", index=False)
        assert "“x (g)”" in run("predict model.json new.csv -o out.csv", status)


def test_a_lone_file_of_any_length_is_a_series(run, oils):
    run("train oils.csv --series --algorithm glvq -o model.json")
    for length in (36, 40, 44):
        np.savetxt("new.txt", np.resize(oils.iloc[2, 3:].to_numpy(float), length))
        run("predict model.json new.txt -o out.csv")
        assert len(answers()) == 1


def test_a_lone_recording_is_cut_into_the_models_windows(cli, run):
    takes = vibration(8, 100).rename(columns={"time (s)": "time"})
    takes.to_csv("takes.csv", index=False)
    takes.iloc[:100, 1:3].to_csv("new.csv", index=False)
    run("train takes.csv --sequence run --time time --window 25 --algorithm gmlvq -o model.json")
    assert "4 windows classified" in cli("predict", "model.json", "new.csv", "-o", "out.csv").stdout
