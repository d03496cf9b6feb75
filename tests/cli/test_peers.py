"""Agreement with LVQ_PAK and with Weka's files, where those are at hand."""

import json
from pathlib import Path

import numpy as np
import pytest

from tests.data.helpers import WEKA_EXAMPLES

UNTRAINABLE = {"cpu": "holds numbers on a scale"}


def lines_of(path):
    lines = [line.split() for line in Path(path).read_text("utf-8").splitlines()[1:] if not line.startswith("#")]
    return np.array([line[:-1] for line in lines], float), [line[-1] for line in lines]


@pytest.mark.parametrize(
    ("algorithm", "rate", "accuracy"),
    [("lvq1", 0.05, 85.98), ("olvq1", 0.3, 88.48), ("lvq2.1", 0.05, 85.68), ("lvq3", 0.05, 85.98)],
)
def test_lvq_paks_codebooks_are_reproduced(cli, shared, algorithm, rate, accuracy):
    folder = shared / "reference"
    settings = ["scaling=none", "shuffle=false", "keep_in_range=false", "epochs=2", f"learning_rate={rate}"]
    options = ["--algorithm", algorithm, "--start", folder / "start.cod", *(f"--set={each}" for each in settings)]
    cli("train", folder / "ex1.dat", "-o", "m.lvq.json", *options)
    cli("export", "m.lvq.json", "-o", "m.cod")
    (ours, our_labels), (theirs, their_labels) = lines_of("m.cod"), lines_of(folder / f"{algorithm}.cod")
    assert our_labels == their_labels
    np.testing.assert_allclose(ours, theirs, atol=1e-3, rtol=0)
    result = json.loads(cli("evaluate", folder / "ex1.dat", "--test", folder / "ex2.dat", "--json", *options).stdout)
    assert 100 * result["accuracy"] == pytest.approx(accuracy, abs=0.06)


@pytest.mark.parametrize("path", sorted(WEKA_EXAMPLES.glob("*.arff")), ids=lambda path: path.stem)
def test_wekas_examples_train_or_say_why_not(cli, path):
    reason = next((why for start, why in UNTRAINABLE.items() if path.name.startswith(start)), "")
    result = cli("train", path, "-o", "m.lvq.json", "--algorithm", "gmlvq", code=2 if reason else 0)
    assert reason in result.stderr
    assert Path("m.lvq.json").exists() != bool(reason)
