import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt

from lvqstudio.analysis.projection.embedding import Projection
from lvqstudio.analysis.prototypes.profiles import Shape
from lvqstudio.gui.widgets.table_view import TableView


@pytest.fixture
def page(user):
    workspace = user.open("penguins")
    workspace.train.form.editors["prototypes_per_class"].control.setValue(2)
    user.train("LGMLVQ")
    user.go_to(workspace.prototypes)
    user.settle()
    return workspace.prototypes


def show(user, page, view):
    user.go_to(view, page.tabs)
    user.settle()
    return view


def test_a_prototype_can_be_chosen_and_renamed_without_losing_the_test(user, page):
    user.select(page.list, 4)
    user.settle()
    assert page.card.name.text() == "Gentoo #1"
    assert "lower bill depth" in page.card.sentence.text()
    user.type(page.card.name, "Big one")
    assert (user.run.model.names[4], page.list.cells.index(4, 0).data()) == ("Big one", "Big one")
    assert user.run.evaluation
    assert len(user.workspace.session.entries) == 1


def test_edits_make_one_new_untested_run_and_can_all_be_undone(user, page):
    original, traits = user.run, page.card.features
    [line] = [at for at, trait in enumerate(page.card.card.features) if trait.feature.bare_name == "bill length"]
    user.click(traits.viewport(), pos=QPoint(20, line * traits.pitch + 5))
    user.type(page.card.value.line, "58")
    assert user.run.model.codebook.prototypes[0, 3] == 58
    assert user.run.evaluation is None
    assert "its accuracy went from" in page.effect.message.text()
    user.type(page.card.value.line, "5800")
    assert "Stay within" in page.problem.message.text()

    user.answer(lambda dialog: dialog.findChild(TableView).selectRow(200))
    user.press("Add a real case…")
    user.settle()
    assert page.card.name.text() == "Like row 201"
    page.card.class_button.menu().aboutToShow.emit()
    user.from_menu(page.card.class_button.menu(), "Adelie")
    user.settle()
    assert page.card.flag.isVisible()
    user.select(page.list, 1)
    user.settle()
    user.press("Delete")
    user.settle()
    assert user.run.model.codebook.labels.tolist() == [0, 1, 1, 2, 2, 0]
    assert len(user.workspace.session.entries) == 2

    for _ in range(4):
        user.from_menu(user.window.menuBar(), "Edit", "Undo")
        user.settle()
    assert user.run is original
    assert len(user.workspace.session.entries) == 1


def test_retraining_keeps_a_pinned_prototype_and_warns_about_its_test(user, page):
    user.press("Pin")
    user.settle()
    assert page.card.pin_button.isChecked()
    pinned = user.run.model.codebook.prototypes[0]
    user.press("Retrain around the pins")
    user.settle()
    np.testing.assert_array_equal(user.run.model.codebook.prototypes[0], pinned)
    assert "optimistic" in user.run.cautions[0]


def test_the_table_profiles_and_difference(user, page):
    table = show(user, page, page.codebook).table
    mass = list(table.cells.table.by_name).index("body mass (g)")
    table.scrollTo(table.cells.index(0, mass))
    painted = table.viewport().grab().toImage()
    heavy, light = (painted.pixelColor(table.visualRect(table.cells.index(at, mass)).topLeft()) for at in (4, 0))
    assert heavy.red() > heavy.blue()
    assert light.red() < light.blue()
    user.select(table, 2)
    assert page.prototype == 2

    profiles = show(user, page, page.profiles)
    assert profiles.profiles.shape is Shape.AXES
    user.pick(profiles.shape, "Images")
    user.settle()
    assert (profiles.profiles.shape, profiles.shape.currentText()) == (Shape.IMAGES, "Images")
    user.click(profiles.gallery, pos=profiles.gallery.boxes()[3].center().toPoint())
    assert page.prototype == 3

    difference = show(user, page, page.difference)
    assert difference.other.currentText().startswith("Adelie")
    user.pick(difference.other, "Gentoo #1")
    bars = difference.bars.bars
    assert bars.values[bars.names.index("flipper length (mm)")] < -0.5


def test_a_panel_of_columns_can_be_measured_and_trained(user, page):
    view = show(user, page, page.relevances)
    assert view.ranking.bars.ranges.shape == (2, 6)
    assert view.ranking.bars.names == user.workspace.train.live.relevances.bars.names
    assert view.table.cells.rowCount() == len(view.weights.bars.names) == 6
    assert view.by_class.grid.column_names == ["Adelie", "Chinstrap", "Gentoo"]
    user.press("Measure")
    user.settle()
    for key in (Qt.Key.Key_Left, Qt.Key.Key_Left, Qt.Key.Key_Return):
        user.qtbot.keyClick(view.selection_plot, key)
    user.settle()
    assert len(user.run.model.encoding.features) == 3
    assert not user.run.cautions


def test_the_map_has_details_and_a_lasso_whose_rows_show_everywhere(user, page):
    view = show(user, page, page.map)
    for projection in Projection:
        user.pick(view.projection, view.projection.itemText(view.projection.findData(projection)))
        assert view.projection.currentData() is projection
        user.settle()
        assert np.isfinite(view.plot.embedding.map.points).all()
    user.pick(view.across, "bill length (mm)")
    user.pick(view.up, "body mass (g)")
    user.settle()
    plot = view.plot
    assert "row 170 (Gentoo)" in plot.details_at(QPointF(49.2, 6300))

    corners = [(32, 5525), (60, 5525), (60, 6400), (32, 6400)]
    first, *others = (plot.view.mapFromScene(plot.item.mapViewToScene(QPointF(*at))) for at in corners)
    user.qtbot.mousePress(plot.view.viewport(), Qt.MouseButton.LeftButton, pos=first)
    for point in others:
        user.qtbot.mouseMove(plot.view.viewport(), point)
    user.qtbot.mouseRelease(plot.view.viewport(), Qt.MouseButton.LeftButton, pos=point)
    heavy = np.flatnonzero(user.table.column("body mass (g)").values > 5525)
    assert view.rows.cells.order.tolist() == heavy.tolist()
    data, results = user.workspace.data, user.workspace.results
    for other, rows in ((data, data.rows), (results, results.overview.answers.table)):
        user.go_to(other)
        user.settle()
        assert rows.cells.rowCount() == len(heavy)


def test_a_saved_model_shows_what_it_can_without_its_rows(user, page, tmp_path):
    user.answer_file(tmp_path / "m")
    user.from_menu(user.window.menuBar(), "File", "Save model")
    user.settle()
    user.open(tmp_path / "m.lvq.json")
    for at in range(page.tabs.count()):
        show(user, page, page.tabs.widget(at)).grab()
    assert page.summaries.known is None
    assert page.card.sentence.text()
    assert page.codebook.table.cells.rowCount() == 6
