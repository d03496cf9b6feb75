"""Names that Windows treats in its own way. The tests hold on every system."""

import json
import os
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from lvqstudio import InputError
from lvqstudio.cli import main
from lvqstudio.storage.files import write_bytes
from tests.tables import SAMPLE_PATHS


@pytest.fixture
def started(tmp_path, monkeypatch):
    """Start the program as Windows does. Click expands only the arguments that it fetches itself, and only there."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", os.environ | {"ARM": "1"})
    monkeypatch.setattr("click.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))

    def start(*arguments):
        monkeypatch.setattr(sys, "argv", ["lvqstudio", *arguments])
        with pytest.raises(SystemExit) as stopped:
            main()
        assert not stopped.value.code

    return start


@pytest.mark.parametrize("name", ["study[1].csv", "study$ARM.csv", "study%ARM%.csv"])
def test_a_name_means_that_very_file(name, started, capsys, monkeypatch):
    Path("study1.csv").write_text("decoy,kind\n1,a\n2,b\n")
    Path(name).write_text("meant,kind\n1,a\n2,b\n")
    started("describe", name, "--json")
    assert json.loads(capsys.readouterr().out)["columns"][0]["name"] == "meant"

    opened = []
    monkeypatch.setattr("lvqstudio.gui.shell.application.launch", opened.append)
    started(name)  # as a double click does
    assert opened == [Path(name)]


def test_compare_expands_a_star_that_the_shell_left_but_no_brackets(cli):
    for name in ("site[1] b.csv", "site[1] a.csv", "site1 c.csv"):
        shutil.copy(SAMPLE_PATHS["iris"], name)
    notes = cli("compare", "site[1]*.csv", "--algorithm", "majority", "knn", "--no-baselines", "--folds", 2).stderr
    assert [line for line in notes.splitlines() if "Reading" in line] == [f"Reading site[1] {x}.csv" for x in "ab"]
    assert "other*.csv" in cli("compare", "other*.csv", code=2).stderr


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        *((name, "for a device") for name in ("con.csv", "NUL", "Aux.lvq.json", "com1 .csv", "LPT³.csv", "conout$")),
        *((name, "allows none of") for name in ("ratio 1:2.csv", "why?.csv", 'the "best".csv', "a|b.csv")),
    ],
)
def test_a_name_that_windows_reserves_is_refused_before_the_work(name, cause, cli, monkeypatch):
    monkeypatch.setattr("lvqstudio.storage.files._ON_WINDOWS", True)
    assert cause in cli("train", "absent.csv", "-o", name, code=2).stderr
    with pytest.raises(InputError, match=cause):
        write_bytes(name, b"")
    assert not list(Path().iterdir())


@pytest.mark.parametrize("name", ["control.csv", "con-1.csv", "com10.csv", "my con.csv", "a.con"])
def test_a_name_that_only_resembles_a_device_is_written(name, tmp_path, monkeypatch):
    monkeypatch.setattr("lvqstudio.storage.files._ON_WINDOWS", True)
    write_bytes(tmp_path / name, b"kept")
    assert (tmp_path / name).read_bytes() == b"kept"
