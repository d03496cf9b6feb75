import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pypdf import PdfReader

from tests.tables import SAMPLE_PATHS

IRIS = SAMPLE_PATHS["iris"]
QUICK = ["--algorithm", "glvq", "--folds", "3"]


def test_a_report_needs_no_display_and_gives_the_figure_of_evaluate(cli, tmp_path):
    dead = {"DISPLAY": str(tmp_path / "no-display"), "QT_QPA_PLATFORM": "xcb" if sys.platform == "linux" else ""}
    command = [sys.executable, "-m", "lvqstudio", "report", IRIS, "-o", "out.PDF", *QUICK, "--learning-curve"]
    done = subprocess.run(command, env=os.environ | dead, capture_output=True, text=True, check=True)
    assert not done.stderr
    text = " ".join(" ".join(page.extract_text() for page in PdfReader("out.PDF").pages).split())
    assert " ".join(cli("evaluate", IRIS, *QUICK).stdout.splitlines()[0].split()) in text
    assert "Learning curve" in text
    assert str(IRIS.parent) not in text


def test_a_model_file_is_described_but_takes_no_options(cli, qapp):
    cli("train", IRIS, "-o", "model.lvq.json", "--algorithm", "glvq")
    assert "--seed does not apply" in cli("report", "model.lvq.json", "-o", "out.html", "--seed", 0, code=2).stderr
    cli("report", "model.lvq.json", "-o", "out.html")
    assert "opened from a file" in Path("out.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("output", "message"), [("out.odt", ".docx or .html"), ("none/out.pdf", "no folder"), ("in.html", "is an input")]
)
def test_a_wrong_output_is_refused_before_any_reading(cli, output, message):
    shutil.copy(IRIS, "in.html")
    assert message in cli("report", "absent.csv", "--test", "in.html", "-o", output, code=2).stderr
    assert [path.read_bytes() for path in Path().iterdir()] == [IRIS.read_bytes()]


def test_a_read_only_output_is_refused_before_any_reading(cli):
    (output := Path("out.html")).write_text("earlier")
    output.chmod(0o444)
    assert "out.html is read-only" in cli("report", "absent.csv", "-o", output.name, code=2).stderr
    assert output.read_text() == "earlier"
