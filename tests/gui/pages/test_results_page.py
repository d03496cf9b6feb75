import json
import shlex

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from lvqstudio import load_model
from lvqstudio.analysis.runs.command import quoted
from lvqstudio.cli.commands import lvqstudio
from lvqstudio.data.column import Role
from lvqstudio.data.preparation.rows import LeaveOutRows
from lvqstudio.data.preparation.steps import (
    LeaveOutClasses,
)
from tests.tables import blobs


@pytest.fixture
def path(tmp_path):
    x, y = blobs(180, gap=1.5)
    frame = pd.DataFrame(x, columns=["-a", "$(b)", "it's", "<b>x</b>"])
    frame = frame.assign(batch=np.arange(180) // 3, verdict=np.array(["=1+1", 'a,"b', "well"])[y])
    frame.to_csv(path := tmp_path / "my table.csv", index=False)
    return path


def look_at(user, view):
    user.go_to(user.workspace.results)
    user.go_to(view, user.workspace.results.tabs)
    user.settle()
    return view


def repeated_by_command(user):
    words = shlex.split(QApplication.clipboard().text())
    return json.loads(CliRunner().invoke(lvqstudio, [*words[1:], "--json"], catch_exceptions=False).stdout)


def test_figures_and_curves(user, path):
    results = user.open(path).results
    user.train("GMLVQ")
    figures = look_at(user, results.metrics).classes.cells.table.to_frame()
    assert figures["Class"].tolist() == ["=1+1", 'a,"b', "well", "Weighted mean"]
    assert figures["AUC"][2].startswith(f"{user.run.evaluation.aucs[2]:.3f} (")

    curves = look_at(user, results.curves)
    assert len(curves.roc.plot.chart.lines) == 3
    user.pick(curves.choice, "well")
    user.press("Measure")
    user.settle()
    assert [line.name for line in curves.recall.plot.chart.lines] == ["well"]
    assert curves.learning.plot.chart.lines[0].y[-1] == 100 * user.run.learning.tested[-1]


def test_the_operating_point_reaches_the_matrix_the_model_and_the_command(user, path, tmp_path):
    results = user.open(path).results
    user.train("LVQ3")
    before, view = user.run.evaluation, look_at(user, results.operating)
    user.pick(view.positive, "=1+1")
    user.settle()
    user.qtbot.wait(50)
    place = view.sensitivity.mapTo(user.window, QPoint())
    user.type(view.sensitivity, "95")
    user.wait(results.rule.isVisible)
    user.qtbot.wait(50)  # for the layout
    assert "A row is called “=1+1”" in results.rule.message.text()
    assert view.sensitivity.mapTo(user.window, QPoint()) == place
    assert user.run.evaluation.recall[0] == pytest.approx(0.95)
    assert ": 57 of 60 “=1+1” rows" in view.sentences[0].text()
    canvas = view.threshold_plot.view.viewport()
    user.click(canvas, pos=QPoint(canvas.width() * 4 // 5, canvas.height() // 2))
    user.settle()
    dragged = user.run.model.rule.point.threshold
    assert 0.7 < dragged < 0.9
    user.qtbot.keyClick(view.threshold_plot, Qt.Key.Key_Left)
    user.settle()
    assert view.threshold.value() == pytest.approx(100 * dragged - 1)
    user.type(view.undecided, "10")
    user.type(view.prevalence, "2")
    assert "prevalence of 2\N{NO-BREAK SPACE}%" in view.sentences[2].text()
    assert "(18 undecided)" in results.headline.text()

    user.answer_file(tmp_path / "m.lvq.json")
    results.outputs.save_model()
    results.outputs.copy_command()
    user.settle()
    assert load_model(tmp_path / "m.lvq.json").rule.point == user.run.evaluation.rule.point
    assert repeated_by_command(user)["confusion"] == user.run.evaluation.confusion.tolist()
    user.press("Reset", view)
    user.settle()
    np.testing.assert_array_equal(user.run.evaluation.confusion, before.confusion)


def test_a_mistake_leads_to_its_explanation(user, path):
    results = user.open(path).results
    user.train("GLVQ")
    user.select(look_at(user, results.overview).answers.table, 2)
    user.press("Why?")
    user.settle()
    evaluation, explanation = user.run.evaluation, results.mistakes.why.explanation
    position = evaluation.mistakes()[2]
    assert results.mistakes.isVisible()
    assert explanation.label == evaluation.predicted[position]
    assert f"fold {evaluation.folds[position] + 1}," in explanation.reason


def test_repeats_groups_and_an_edited_table_are_repeated_by_the_command(user, path, tmp_path):
    workspace = user.open(path)
    plan = workspace.train.plan
    user.go_to(workspace.train)
    user.pick(plan.group, "batch")
    user.type(plan.repeats, "2")
    assert user.table.column("batch").role is Role.GROUP
    workspace.train.form.editors["class_weights"].edited.emit({'a,"b': 2.5})
    user.train("LVQ1")
    assert user.run.evaluation.method == "2 repeats of 10-fold cross-validation by “batch”"
    workspace.results.outputs.copy_command()
    user.settle()
    assert repeated_by_command(user)["confusion"] == user.run.evaluation.confusion.tolist()

    workspace.session.set_data(workspace.session.data.apply(LeaveOutClasses(("well",))))
    user.train("LVQ1")
    workspace.results.outputs.copy_command()
    user.settle()
    assert repeated_by_command(user)["confusion"] == user.run.evaluation.confusion.tolist()

    workspace.session.set_data(workspace.session.data.apply(LeaveOutRows.of(user.table, [0])))
    user.pick(plan.way, "Leave one out")
    user.train("GLVQ")
    workspace.results.outputs.copy_command()
    user.settle()
    user.answer_file(tmp_path / "copy.arff")
    user.press("Save a copy…")
    user.settle()
    assert repeated_by_command(user)["confusion"] == user.run.evaluation.confusion.tolist()
    assert "--leave-one-out" in QApplication.clipboard().text()


def test_words_are_quoted_for_powershell():
    assert [quoted(word, windows=True) for word in ("--seed=0", "a>b; $x", "it's ‘")] == [
        "--seed=0",
        "'a>b; $x'",
        "'it''s ‘‘'",
    ]


def test_subgroups_and_the_decision_curve_follow_the_operating_point(user, path):
    places = pd.DataFrame({"site": ["north", "south"] * 90, "ward": [1, 2, 3, 4] * 45})
    places.join(pd.read_csv(path)).to_csv(path, index=False)
    results = user.open(path).results
    user.train("GMLVQ")
    view = look_at(user, results.subgroups)
    assert view.table.cells.table.to_frame()["site"].tolist() == ["north", "south", "All"]
    user.pick(view.choice, "ward")
    user.settle()
    before = view.table.cells.table.to_frame()
    assert before["n"].tolist() == [45] * 4 + [180]

    operating = look_at(user, results.operating)
    user.pick(operating.positive, "=1+1")
    user.settle()
    operating.threshold.setValue(99)
    user.settle()
    after = look_at(user, view).table.cells.table.to_frame()
    assert (view.chosen, after["Mean AUC"].tolist()) == ("ward", before["Mean AUC"].tolist())
    assert after["Accuracy"][4] != before["Accuracy"][4]
    assert "“=1+1”" in look_at(user, results.curves).decision.plot.chart.caption
