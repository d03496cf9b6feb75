import json
import shlex

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from PySide6.QtWidgets import QApplication

from lvqstudio.cli.commands import lvqstudio
from tests.tables import blobs


def cohort(count, seed):
    x, y = blobs(count, classes=2, gap=1.2, seed=seed)
    return pd.DataFrame(x.round(4) + 9, columns=["age", "mass", "pulse", "urea"]).assign(
        state=np.array(["well", "ill"])[y]
    )


@pytest.fixture
def results(user, tmp_path):
    for seed, name in enumerate(("first", "second")):
        cohort(90 - 30 * seed, seed).to_csv(tmp_path / f"{name}.csv", index=False)
    page = user.open(tmp_path / "first.csv").results
    user.train("GLVQ")
    user.go_to(page)
    return page


def validate(user, path, button="Validate…"):
    user.answer_file(path)
    user.press(button)
    user.settle()


def test_a_threshold_is_frozen_or_tuned_by_the_test_in_view(user, results, tmp_path):
    user.go_to(results.operating, results.tabs)
    user.settle()
    results.operating.threshold.setValue(30)
    user.settle()
    own = results.chooser.tests.itemText(0)
    validate(user, tmp_path / "second.csv")
    assert results.headline.text() == user.run.validations[0].evaluation.headline
    assert "optimistic" not in results.rule.message.text()

    results.operating.threshold.setValue(60)
    user.settle()
    assert user.run.model.rule.point.threshold == user.run.evaluation.rule.point.threshold == 0.6
    assert "optimistic" in results.rule.message.text()
    user.press("Restore the frozen one")
    user.settle()
    assert user.run.model.rule.point.threshold == 0.3
    assert "optimistic" not in results.rule.message.text()

    user.pick(results.chooser.tests, own)
    assert results.headline.text() == user.run.headline


def test_rows_of_a_validation_are_not_those_of_the_open_table(user, results, tmp_path):
    validate(user, tmp_path / "second.csv")
    results.overview.choose_cell((0, 0))
    user.settle()
    assert user.workspace.session.highlight_of(user.table) is None
    assert not results.overview.answers.leave_button.isEnabled()

    user.answer_file(tmp_path / "answers.csv")
    results.outputs.save_predictions()
    user.settle()
    assert len(pd.read_csv(tmp_path / "answers.csv")) == 60
    assert tmp_path / "second.csv" in user.workspace.inputs

    user.press("Remove", results)
    assert not user.run.validations
    assert not results.chooser.isVisible()
    user.press("Undo")
    assert len(user.run.validations) == 1


def test_a_matched_validation_is_repeated_by_a_command(user, results, tmp_path):
    cohort(60, 2).rename(columns={"state": "outcome"}).to_csv(path := tmp_path / "other.csv", index=False)
    validate(user, path)
    assert results.validator.match.isVisible()
    user.press("Use “outcome”")
    user.settle()
    user.press("Validate")
    user.settle()

    results.outputs.copy_command()
    user.settle()
    user.answer_file(tmp_path / "model.lvq.json")
    user.press("Save model…")
    user.wait(lambda: "lvqstudio validate" in user.window.services.banner.message.text())
    words = shlex.split(QApplication.clipboard().text())
    printed = json.loads(CliRunner().invoke(lvqstudio, [*words[1:], "--json"]).stdout)
    assert printed["confusion"] == user.run.validations[0].evaluation.confusion.tolist()

    user.open(tmp_path / "model.lvq.json")
    user.go_to(results)
    validate(user, tmp_path / "first.csv", "Validate on a file…")
    assert results.tabs.isVisible()
    assert "optimistic" in results.cautions.message.text()
