import gzip
import os
from datetime import date, datetime, time

import pandas as pd
import pyreadstat
import pytest

from lvqstudio.data.io import read_statistics
from lvqstudio.data.io.reading import read_table
from lvqstudio.errors import InputError
from tests.data.helpers import choice, contents, said

FRAME = pd.DataFrame(
    {
        "AGE": [31.5, 42, -1, 57, 60, 44],
        "CALM": [1.0, 2, 3, 4, 5, 3],
        "TOWN": ["Ulm", "", "Jena", "Ulm", "Jena", "Ulm"],
        "SEEN": [date(2024, 1, 31)] * 5 + [None],
        "ARM": [2.0, 1, 2, 1, 8, 2],
    }
)
LABELS = {"ARM": {1: "treated", 2: "control", 8: "refused"}, "CALM": {1: "not at all", 5: "very"}}


def write_sav(path, **options):
    missing = {"AGE": [{"lo": -9, "hi": -1}], "ARM": [8]}
    pyreadstat.write_sav(FRAME, path, variable_value_labels=LABELS, missing_ranges=missing, **options)
    return path


@pytest.mark.parametrize(("name", "options"), [("a.sav", {}), ("a.zsav", {"compress": True}), ("größe.dat", {})])
def test_spss_gives_its_labels_and_its_missing_codes(tmp_path, name, options):
    path = write_sav(tmp_path / "written", **options).rename(tmp_path / name)
    table = read_table(path)
    assert contents(table) == {
        "AGE": [31.5, 42, None, 57, 60, 44],
        "CALM": [1, 2, 3, 4, 5, 3],
        "TOWN": ["Ulm", None, "Jena", "Ulm", "Jena", "Ulm"],
        "SEEN": [datetime(2024, 1, 31)] * 5 + [None],
        "ARM": ["control", "treated", "control", "treated", None, "control"],
    }
    assert table.class_column.levels == ("treated", "control")
    assert "declares missing in “AGE” and “ARM”" in said(table)
    codes = read_table(path, choice(table.notes, "Read the codes as numbers").options)
    assert contents(codes)["ARM"] == [2, 1, 2, 1, None, 2]


@pytest.mark.parametrize("level", ["ordinal", "nominal"])
def test_spss_says_whether_labels_are_grades(tmp_path, level):
    path = write_sav(tmp_path / "a.sav", variable_measure={"ARM": level})
    assert read_table(path).class_column.is_ordered == (level == "ordinal")


def test_stata_gives_its_labels_and_its_missing_codes(tmp_path, read):
    frame = pd.DataFrame({"age": [31.5, "a", 40], "lap": [time(0, 4, 35)] * 3, "arm": [1, 2, "b"]})
    labels, missing = {"arm": {1: "treated", 2: "control", "b": "refused"}}, {"age": ["a"], "arm": ["b"]}
    pyreadstat.write_dta(frame, tmp_path / "a.dta", variable_value_labels=labels, missing_user_values=missing)
    table = read(gzip.compress((tmp_path / "a.dta").read_bytes()), "a.dta.gz")
    assert contents(table) == {"age": [31.5, None, 40], "lap": [275] * 3, "arm": ["treated", "control", None]}


@pytest.mark.parametrize(
    ("name", "write"), [("a.xpt", "write_xport"), ("a.sas7bdat", "write_sas7bdat"), ("a.por", "write_por")]
)
def test_the_other_formats(tmp_path, name, write):
    getattr(pyreadstat, write)(FRAME, tmp_path / name)
    found = contents(read_table(tmp_path / name))
    assert (found["AGE"], found["TOWN"][:2], found["SEEN"][0]) == (
        list(FRAME["AGE"]),
        ["Ulm", None],
        datetime(2024, 1, 31),
    )


def test_sas_takes_its_labels_from_a_catalogue_beside_it(tmp_path, monkeypatch):
    pyreadstat.write_sas7bdat(FRAME, tmp_path / "a.sas7bdat", variable_format={"ARM": "ARMS"})
    (tmp_path / "formats.sas7bcat").write_bytes(b"no catalogue")
    with pytest.raises(InputError, match=r"formats\.sas7bcat cannot be read"):
        read_table(tmp_path / "a.sas7bdat")
    # The library cannot write a catalogue.
    catalogue = pyreadstat.metadata_container(value_labels={"ARMS": LABELS["ARM"]})
    monkeypatch.setattr(pyreadstat, "read_sas7bcat", lambda _: (None, catalogue))
    monkeypatch.setattr(read_statistics, "call_isolated", lambda function, _: function())
    assert read_table(tmp_path / "a.sas7bdat").class_column.levels == ("treated", "control", "refused")


@pytest.mark.parametrize("kept", [0, -20])
def test_a_file_that_was_cut_short_is_refused(tmp_path, read, kept):
    with pytest.raises(InputError, match="cannot be read as a file of SPSS"):
        read(write_sav(tmp_path / "whole.sav").read_bytes()[:kept], "a.sav")


def test_a_crash_of_the_library_is_a_message(read, monkeypatch):
    monkeypatch.setattr(read_statistics, "load", lambda *_: os._exit(1))
    with pytest.raises(InputError, match="It may be damaged"):
        read(b"$FL2", "a.sav")
