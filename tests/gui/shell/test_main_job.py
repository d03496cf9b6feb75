import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QApplication, QLabel, QTableWidget

from lvqstudio import load_model
from lvqstudio.catalogue.kinds import ROWS
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.model.training.pipeline import train
from tests.tables import SAMPLE_PATHS, recipe, sample


def test_the_whole_job_by_clicks(user, tmp_path):
    user.answer_file(SAMPLE_PATHS["iris"])
    user.press("Open a table…")
    user.settle()
    assert user.window.status.summary.text() == "iris.csv · 150 rows · 4 features · 3 classes"

    seen = []
    user.workspace.trainer.updated.connect(lambda update: seen.append(update.picture))
    user.press("Train")
    user.settle()
    assert len({picture.map.prototypes.tobytes() for picture in seen if picture}) > 2
    expected = train(sample("iris"), recipe("auto"))
    np.testing.assert_array_equal(user.run.model.codebook.prototypes, expected.codebook.prototypes)

    user.press("See the results")
    results, confusion = user.workspace.results, user.run.evaluation.confusion
    assert f"{confusion.trace():.0f} of 150 rows" in results.context.text()
    user.press("Percent")
    matrix = results.overview.matrix
    user.click(matrix, pos=matrix._arrange()[0].center().toPoint())
    user.settle()
    listed = results.overview.answers.table.cells.table.to_frame()
    assert len(listed) == confusion[1, 1]
    assert set(listed["True class"]) == set(listed["Predicted"]) == {expected.classes[1]}
    user.qtbot.keyClick(results.overview.matrix, Qt.Key.Key_Right)
    user.settle()
    assert results.overview.answers.table.cells.rowCount() == confusion[1, 2]

    def choose_table(dialog):
        user.press("Get the prototypes as a table…", dialog)
        user.answer_file(tmp_path / "codebook")

    user.answer(choose_table, accept=False)
    user.press("Export…")
    user.settle()
    exported = pd.read_excel(tmp_path / "codebook.xlsx", "Prototypes").iloc[:, 1:5]
    used = [feature in expected.encoding.inputs for feature in expected.offered]
    np.testing.assert_allclose(exported.loc[:, used], expected.codebook.prototypes)

    user.answer_file(tmp_path / "m")
    user.from_menu(user.window.menuBar(), "File", "Save model")
    user.settle()
    assert load_model(tmp_path / "m.lvq.json").remark == expected.remark
    user.open(tmp_path / "m.lvq.json")
    assert user.workspace.prototypes.list.cells.rowCount() == len(expected.codebook)
    assert user.workspace.runs.list.count() == 2


def test_every_method_trains_and_shows_only_its_own_settings(user):
    page = user.open("penguins").train
    user.go_to(page)
    user.press("Advanced")
    for variant in VARIANTS.values():
        user.train(variant.title)
        assert {name for name, editor in page.form.editors.items() if editor.isVisible()} == variant.uses_on(ROWS)
        assert user.run.model.algorithm == variant.name
        assert user.run.evaluation.accuracy > 0.95
        user.wait(lambda: not page.live._waiting)
        assert page.live.relevances.isVisible() == variant.model_kind.has_regions


def test_pause_step_and_stop(user):
    page = user.open("wine", full_speed=False).train
    user.go_to(page)
    user.pick(page.form.method, "LVQ1")
    user.press("Step")
    for epoch in range(3):
        user.wait(lambda epoch=epoch: page.headline.text() == f"Epoch {epoch}")
        user.press("Step")
    user.wait(lambda: page.headline.text() == "Epoch 3")
    assert page.controls.pause_button.text() == "Resume"
    assert page.live.picture.curves.epochs.tolist() == [0, 1, 2, 3]
    user.press("Stop")
    user.settle()
    assert user.run.model.stopped
    assert "stopped" in user.workspace.runs.list.item(0).toolTip()
    assert user.run.curves.epochs[-1] == 3

    user.press("Train")
    user.press("Pause")
    page.controls.speed.setValue(page.controls.speed.maximum())
    user.press("Resume")
    user.settle()
    assert not user.run.stopped
    expected = train(sample("wine"), recipe("lvq1"))
    np.testing.assert_array_equal(user.run.model.codebook.prototypes, expected.codebook.prototypes)


@pytest.mark.parametrize("button", ["Train", "Step"])
def test_closing_the_window_ends_a_training(user, button):
    workspace = user.open("digits", full_speed=False)
    user.go_to(workspace.train)
    user.press(button)
    user.wait(lambda: workspace.train.live.picture)
    user.window.close()
    QApplication.processEvents()
    assert not workspace.trainer.running


def test_opening_another_file_keeps_the_run_so_far_with_its_own_data(user):
    workspace = user.open("digits", full_speed=False)
    user.press("Train")
    user.wait(lambda: workspace.train.live.picture)
    user.open("iris")
    assert (user.table.name, user.run.table.name, user.run.stopped) == ("iris.csv", "digits.csv", True)
    user.go_to(workspace.results)
    assert workspace.results.outdated.message.text() == "This run was made on digits.csv."
    user.press("Go back")
    user.settle()
    assert user.table.name == "digits.csv"


def test_the_ways_to_test(user):
    page = user.open("iris").train
    user.go_to(page)
    user.pick(page.plan.way, "A split")
    user.train("GLVQ")
    assert len(user.run.evaluation.rows) == 51
    user.pick(page.plan.way, "The training rows (optimistic)")
    assert "settings have changed" in page.outdated.message.text()
    user.train("GLVQ")
    assert "optimistic" in page.remark.text()
    user.answer_file(SAMPLE_PATHS["wine"])
    user.pick(page.plan.way, "A second file")
    user.train("GLVQ")
    assert page.match.isVisible()
    assert "wine.csv lacks this column" in page.match.rows["species"].problem.message.text()
    assert len(user.workspace.session.entries) == 2


def test_a_click_on_the_size_curve_trains_that_size(user):
    workspace = user.open("iris")
    user.train("Automatic")
    user.go_to(workspace.results)
    user.settle()
    plot, other = workspace.results.overview.sizes, user.run.sizes[1]
    point = plot.view.mapFromScene(plot.item.mapViewToScene(QPointF(1, 100 * other.accuracy)))
    user.click(plot.view.viewport(), pos=point)
    user.settle()
    assert user.run.model.settings["prototypes_per_class"] == other.size
    assert len(workspace.session.entries) == 2


def test_costs_and_counts_by_class_and_continuing_a_run(user):
    page = user.open("iris").train
    user.go_to(page)

    def type_in(line, place, number):
        def fill(dialog):
            grid = dialog.findChild(QTableWidget)
            grid.setCurrentCell(line, place)
            editor = grid.indexWidget(grid.currentIndex())
            editor.selectAll()
            user.qtbot.keyClicks(editor, number)

        user.answer(fill)

    type_in(1, 2, "8")
    user.press("All equal…")
    type_in(2, 0, "3")
    user.click(page.form.editors["prototypes_per_class"].more)
    user.train("GMLVQ")
    first = user.run
    assert first.model.rule.costs[1].tolist() == [1, 0, 8]
    assert np.bincount(first.model.codebook.labels).tolist() == [1, 1, 3]

    user.press("Advanced")
    user.pick(page.origin.choices, user.workspace.session.selected.name)
    user.train("LGMLVQ")
    assert user.run.recipe.start is first.model
    assert user.run.recipe.earlier is first.recipe


def test_runs_can_be_selected_renamed_and_removed(user):
    workspace = user.open("iris")
    user.train("LVQ1")
    user.train("GLVQ")
    runs = workspace.runs.list
    user.click(runs.viewport(), pos=runs.visualItemRect(runs.item(1)).center())
    assert workspace.train.live.picture is user.run.picture
    assert user.run.model.algorithm == "lvq1"
    user.press("Go back")
    assert workspace.train.form.variant.name == "lvq1"
    runs.item(1).setText("first try")
    assert workspace.session.selected.name == "first try"
    user.from_menu(runs, "Remove")
    assert (runs.count(), user.run.model.algorithm) == (1, "glvq")
    user.press("Bring it back")
    assert runs.item(1).text() == "first try"


@pytest.mark.parametrize(("suffix", "start"), [(".png", b"\x89PNG"), (".svg", b"<?xml"), (".pdf", b"%PDF")])
def test_plots_can_be_saved(user, tmp_path, suffix, start):
    live = user.open("iris").train.live
    user.train("GMLVQ")
    user.wait(lambda: not live._waiting)
    for at, view in enumerate((live.map, live.matrix)):
        user.answer(lambda _dialog, at=at: user.answer_file(tmp_path / f"{at}{suffix}"))
        user.from_menu(view, "Save figure")
        user.settle()
        content = (tmp_path / f"{at}{suffix}").read_bytes()
        assert content.startswith(start)
        assert len(content) > 3000
    user.from_menu(live.errors, "Copy picture")
    assert QApplication.clipboard().image().width() == 3 * live.errors.width()


def test_a_name_with_a_dot_gets_its_ending_and_replaces_nothing_unasked(user, tmp_path):
    outputs, saved = user.open("iris").results.outputs, tmp_path / "study 1.2.lvq.json"
    user.train("GLVQ")
    user.answer_file(tmp_path / "study 1.2")
    outputs.save_model()
    user.settle()
    assert "lvqstudio-model" in saved.read_text("utf-8")

    saved.write_text("mine")
    answers, dialogs = [tmp_path / "study 1.2", None], user.window.services.dialogs
    dialogs._ask = lambda _dialog: answers.pop(0)
    outputs.save_model()
    user.settle()
    assert (saved.read_text(), answers) == ("mine", [])


def test_names_stay_text(user, tmp_path):
    rows = "".join(f"{at % 2 * 9 + at / 10},{at % 3},{'<b>x</b>' if at % 2 else '=1+1'}\n" for at in range(20))
    (tmp_path / "t.csv").write_text("<i>a</i>,b & c,<h1>class\n" + rows)
    workspace = user.open(tmp_path / "t.csv")
    assert "&lt;i&gt;a" in workspace.data.views.histogram.axes["bottom"].labelText
    user.train("GMLVQ")
    for page in (workspace.prototypes, workspace.results):
        user.go_to(page)
        user.settle()
    marked = [label for label in user.window.findChildren(QLabel) if "<b>x" in label.text()]
    assert marked
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in marked)
    user.from_menu(workspace.results.overview.classes, "Copy")
    user.settle()
    assert "\n'=1+1\t10\t" in QApplication.clipboard().text()


def test_the_theme_reaches_the_plots_and_nothing_widens_the_window(user):
    workspace = user.open("breast-cancer")
    user.train("GMLVQ")
    for theme, dark in (("Dark", True), ("Light", False)):
        user.from_menu(user.window.menuBar(), "View", "Theme", theme)
        user.wait(lambda dark=dark: (workspace.train.live.map.view.backgroundBrush().color().lightness() < 128) == dark)
    for page in (workspace.results, workspace.prototypes, workspace.predict):
        user.go_to(page)
        user.settle()
    needed = user.window.minimumSizeHint()
    assert needed.width() <= 1280
    assert needed.height() <= 660
