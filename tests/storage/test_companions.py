import subprocess
from datetime import timedelta
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from lvqstudio import InputError, export_codebook, read_table
from lvqstudio.model.training.pipeline import train
from tests.data.helpers import WEKA_JAR, needs_weka
from tests.storage import by_hand
from tests.storage.helpers import new_rows, trained, with_rule
from tests.tables import blobs, recipe, table_of


@pytest.fixture(scope="module")
def plain():
    return train(table_of(*blobs()), recipe("lvq1", scaling="none"))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("suffix", [".csv", ".arff", ".cod"])
def test_the_pair_alone_gives_our_answers(suffix, tmp_path):
    model = with_rule(trained("lgmlvq"), 1 + np.tri(3) - 2 * np.eye(3), positive=0, threshold=0.4, certainty=0.6)
    path, rows = tmp_path / f"c{suffix}", new_rows(0)
    [note] = export_codebook(model, path)
    assert f"c{suffix}.rule.xlsx" in note
    assert (note in path.read_text("utf-8")) == (suffix != ".csv")
    sheets = by_hand.sheets_of(f"{path}.rule.xlsx")
    assert by_hand.classify(sheets, rows.to_frame(), read_table(path).to_frame())[0] == model.predict(rows).tolist()


@pytest.mark.parametrize(
    ("point", "words"), [({"positive": 0, "threshold": 0.2}, "has a threshold"), ({"certainty": 0.9}, "undecided")]
)
def test_a_rule_alone_needs_a_companion(plain, point, words, tmp_path):
    assert words in export_codebook(with_rule(plain, **point), tmp_path / "c.csv")[0]
    assert (tmp_path / "c.csv.rule.xlsx").exists()


def test_categories_alone_need_a_companion(tmp_path):
    model = train(table_of(pd.DataFrame({"a": list("ppqqrr")}), "xxxyyy"), recipe("lvq1", scaling="none"))
    assert "turns categories into shares" in export_codebook(model, tmp_path / "c.csv")[0]


def test_an_earlier_companion_is_replaced_or_removed(plain, tmp_path):
    for at in ("gmlvq", "grlvq"):
        export_codebook(trained(at), tmp_path / "c.csv")
    assert "Weight" in by_hand.sheets_of(tmp_path / "c.csv.rule.xlsx")["Metric"]
    assert "was removed" in export_codebook(plain, tmp_path / "c.csv")[0]
    assert list(contents(tmp_path)) == ["c.csv"]


def annotated(path):
    export_codebook(trained("gmlvq"), path.with_name("other.csv"))
    book = openpyxl.load_workbook(path.with_name("other.csv.rule.xlsx"))
    book["Rule"]["F1"] = "my remark"
    book.properties.created -= timedelta(minutes=1)  # as if it took that long to type
    book.save(path)


@pytest.mark.parametrize(
    "make", [lambda path: path.write_text("mine"), lambda path: openpyxl.Workbook().save(path), annotated]
)
def test_a_users_own_file_is_never_replaced_or_removed(plain, make, tmp_path):
    make(tmp_path / "c.csv.rule.xlsx")
    before = contents(tmp_path)
    with pytest.raises(InputError, match="a file of yours"):
        export_codebook(trained("gmlvq"), tmp_path / "c.csv")
    assert contents(tmp_path) == before
    assert "does not belong" in export_codebook(plain, tmp_path / "c.csv")[0]
    assert contents(tmp_path).items() > before.items()


@pytest.mark.parametrize("locked", ["c.csv", "c.csv.rule.xlsx"])
def test_if_either_file_is_open_elsewhere_both_stay_as_they_were(locked, tmp_path, monkeypatch):
    export_codebook(trained("gmlvq"), tmp_path / "c.csv")
    before, rename = contents(tmp_path), Path.replace

    def as_on_windows(source, target):
        if locked in (source.name, target.name):
            raise PermissionError(13, "Access is denied")
        return rename(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(InputError, match=f"{locked} could not be written"):
        export_codebook(trained("grlvq"), tmp_path / "c.csv")
    assert contents(tmp_path) == before


@needs_weka
def test_weka_loads_an_exported_arff(tmp_path):
    export_codebook(trained("lgmlvq"), tmp_path / "c.arff")
    command = ["java", "-cp", WEKA_JAR, "weka.core.Instances", tmp_path / "c.arff"]
    summary = subprocess.run(command, capture_output=True, check=True, text=True).stdout
    assert f"Num Instances:  {len(trained('lgmlvq').codebook)}\n" in summary
