"""The manual's worked study, click by click, against the numbers that its page gives."""

import re
from pathlib import Path

import pandas as pd
import pytest
from docx import Document

from lvqstudio.data import samples
from lvqstudio.data.column import Role
from tests.gui.pages.test_preparing import change

PAGE = (Path(__file__).parents[3] / "docs" / "worked-study.md").read_text("utf-8")
IGNORED = ["studyName", "Region", "Island", "Stage", "Clutch Completion", "Delta"]


def quoted(metric):
    """The page's value for the cross-validation, and that for the validation."""
    [cells] = re.findall(rf"^\| {metric} \| ([\d.]+).*\| ([\d.]+)", PAGE, re.MULTILINE)
    return [float(cell) for cell in cells]


def shorten_names(dialog):
    for line in range(dialog.values.rowCount()):
        dialog.values.item(line, 2).setText(dialog.values.item(line, 0).text().split()[0])


def prepare(user):
    user.press("Field workbook")
    user.wait(lambda: user.workspace)
    user.settle()
    page = user.workspace.data
    user.pick(page.class_choice, "Sex")
    user.settle()
    for name in IGNORED:
        page.columns.search.setText(name)
        user.from_menu(page.columns.role_button.menu(), "Ignored")
        user.settle()
    change(user, "Species", "Name, recode", shorten_names)


def test_the_worked_study(user, tmp_path):
    prepare(user)
    assert len(user.table.with_role(Role.FEATURE)) == 5
    assert [each.name for each in user.table.with_role(Role.GROUP)] == ["Individual ID"]
    speed, results = user.workspace.train.controls.speed, user.workspace.results
    speed.setValue(speed.maximum())
    user.click(user.workspace.data.train_button)
    user.wait(lambda: user.workspace.session.selected and user.run)
    user.settle()
    user.press("See the results")
    user.settle()

    user.answer(lambda _dialog: None)  # the sample's second file is chosen already
    user.press("Validate…")
    user.settle()
    assert user.window.services.preferences.value("folder") != str(samples.FOLDER)
    assert "38 of the groups" in results.cautions.message.text()
    tests = user.run.evaluation, user.run.validations[0].evaluation

    user.go_to(results.subgroups, results.tabs)
    user.settle()
    user.pick(results.subgroups.choice, "Species")
    user.settle()
    user.answer_file(report := tmp_path / "report.docx")
    user.press("Report…")
    user.wait(report.exists)
    user.settle()
    text = " ".join(each.text for each in Document(str(report)).paragraphs)
    assert "penguins-2009.xlsx" in text
    assert "Species" in text

    def choose_calculator(dialog):
        user.press("Give someone a calculator…", dialog)
        user.answer_file(tmp_path / "calculator.html")

    user.answer(choose_calculator, accept=False)
    user.press("Export…")
    user.wait((tmp_path / "calculator.html").exists)
    user.settle()
    assert "penguins-2009.xlsx" in (tmp_path / "calculator.html").read_text("utf-8")
    measured = {"Culmen Length (mm)": 39, "Culmen Depth (mm)": 19, "Flipper Length (mm)": 190, "Body Mass (g)": 4000}
    birds = pd.DataFrame([{"Species": "Adelie", **measured}])

    assert [len(each.rows) for each in tests] == quoted("Birds")
    assert [100 * each.accuracy for each in tests] == pytest.approx(quoted("Accuracy"), abs=2)
    assert [each.auc for each in tests] == pytest.approx(quoted("AUC"), abs=0.015)
    assert [100 * each.recall[0] for each in tests] == pytest.approx(quoted("Sensitivity, females"), abs=4)
    assert [100 * each.specificity[0] for each in tests] == pytest.approx(quoted("Specificity"), abs=4)
    [male] = re.findall(r"male with a probability of about (\d+)", PAGE)
    assert 100 * user.run.model.predict_proba(birds)[0, 1] == pytest.approx(int(male), abs=5)
