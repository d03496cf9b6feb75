import time

import numpy as np
from PySide6.QtCore import QPointF, Qt

from lvqstudio.gui.widgets.banner import Banner
from lvqstudio.report.content import build_report
from lvqstudio.report.document import Figures
from lvqstudio.report.views import laid_out
from lvqstudio.study.project import load_project, save_project
from tests.tables import blobs


def test_a_unit_is_chosen_on_the_grid_by_pointer_and_keys(user):
    workspace = user.open("penguins")
    user.train("Self-organising map")
    assert workspace.train.live.grid.isVisible()
    user.go_to(page := workspace.prototypes)
    user.settle()
    plot, lattice = page.grid.plot, user.run.model.codebook.lattice
    assert plot.isVisible()
    assert "topographic error" in page.grid.quality.text()
    user.pick(page.grid.picture, "Component planes")
    plane, placing = plot.subplots()[3]
    point = placing.map(QPointF(*lattice.places[2]))
    assert plane.text(plane.values[2]) in plot.details_at(point)
    user.click(plot, pos=point.toPoint())
    for key in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Left):
        user.qtbot.keyClick(plot, key)
    assert page.prototype == plot.current == lattice.width + 1
    won = np.flatnonzero(user.run.model.winners(user.table) == page.prototype)
    np.testing.assert_array_equal(workspace.session.highlight.rows, won)
    user.press("See its card")
    user.settle()
    assert page.card.card.name.endswith("(2, 2)")

    user.go_to(page.grid, page.tabs)
    user.train("k-nearest neighbours")
    assert not workspace.train.live.replay.isVisible()
    assert not workspace.train.live.cost.isVisible()
    user.go_to(page)
    user.settle()
    assert page.card.isVisible()
    assert page.tabs.indexOf(page.grid) < 0
    user.go_to(page.map, page.tabs)
    user.settle()
    assert page.map.plot.details_at(QPointF(*page.map.plot.embedding.map.points[0])).count("row 1 ") == 1


def test_a_wild_row_is_noted_and_then_marked_at_the_edge_of_the_map(user, tmp_path):
    x, y = blobs(90, width=2, classes=2)
    x[4, 0] = 9999
    (path := tmp_path / "wild.csv").write_text(
        "dose,size,class\n" + "".join(f"{a:.4g},{b:.3f},{'ab'[label]}\n" for (a, b), label in zip(x, y, strict=True))
    )
    workspace = user.open(path)
    assert any("“dose” is 9999 in row 5" in each.message.text() for each in workspace.data.notes.findChildren(Banner))
    user.select(workspace.data.columns.view, 0)  # the page opens on the column that tells most
    user.settle()
    assert len(workspace.data.views.histogram.wild.item.data) == len(workspace.data.views.scatter.wild.item.data) == 1
    user.train("k-nearest neighbours")
    user.go_to(page := workspace.prototypes)
    user.go_to(page.map, page.tabs)
    user.pick(page.map.projection, "Two columns")
    user.settle()
    plot = page.map.plot
    assert plot.item.viewRect().contains(place := QPointF(*plot.points[4]))
    assert (plot.edge_marks.item.data["x"].tolist(), plot.edge_note.toPlainText()[-5:]) == ([place.x()], "1 row")
    assert "dose: 9999" in plot.details_at(place)


def test_a_table_with_no_class_is_mapped_in_one_click(user, tmp_path):
    lines = (f"{a:.3f},{b:.3f}\n" for a, b in np.random.default_rng(0).normal(size=(80, 2)))
    (path := tmp_path / "plain.csv").write_text("<b>x</b>,=1+1\n" + "".join(lines))
    workspace = user.open(path)
    user.train("Automatic")
    assert not workspace.train.plan.isVisible()
    user.press("Make a map instead")
    user.settle()
    live = workspace.train.live
    user.wait(live.grid.isVisible)
    assert not live.matrix.isVisible()
    assert not live.errors.isVisible()
    assert live.picture.curves.cost[-1] < live.picture.curves.cost[0] / 2
    assert "not tested" not in workspace.runs.list.item(0).toolTip()
    user.go_to(workspace.results)
    assert workspace.results.grid.isVisible()
    assert "quantisation error" in workspace.results.context.text()
    user.go_to(workspace.prototypes)
    user.settle()
    user.pick((grid := workspace.prototypes.grid).picture, "Component planes")
    placing = next(placing for plane, placing in grid.plot.subplots() if plane.title == "<b>x</b>")
    assert "&lt;b&gt;x" in grid.plot.details_at(placing.map(QPointF()))

    report = build_report(user.run)
    figures = [block.figures[0] for block in report.elements if isinstance(block, Figures)]
    assert report.title == "A map of the cases in plain.csv"
    for figure, word in zip(figures[:3], ("U-matrix", "Hit map", "Component planes"), strict=True):
        with laid_out(figure) as view:
            assert word in figure.title
            assert view.picture.lattice == user.run.model.codebook.lattice


def test_a_reopened_run_is_replayed_by_keys_and_by_playing(user, tmp_path):
    workspace = user.open("wine")
    user.train("GMLVQ")
    save_project(workspace.session.project(), path := tmp_path / "wine.lvqproj")
    workspace.restore(load_project(path))
    user.settle()
    live = workspace.train.live
    last = live.picture
    assert (user.run.picture, last.curves) == (None, user.run.curves)
    for key in (Qt.Key.Key_Home, Qt.Key.Key_Right):
        user.qtbot.keyClick(live.replay.slider, key)
    user.settle()
    assert live.replay.position.text().startswith("Epoch 1 of ")
    assert (live.cost.marker.isVisible(), live.cost.marker.value()) == (True, 1)
    assert not np.allclose(sorted(live.picture.importance.values), sorted(last.importance.values))
    live.replay.slider.setValue(live.replay.slider.maximum() - 2)
    user.press("Replay")
    user.wait(lambda: live.replay.slider.value() == live.replay.slider.maximum())
    np.testing.assert_array_equal(live.picture.map.points, last.map.points)
    assert not live.cost.marker.isVisible()
    assert live.replay.play_button.text() == "Replay"


def test_cancelling_a_replay_puts_the_slider_back(user):
    bar = user.open("iris").train.live.replay
    assert not bar.isEnabled()
    user.train("LVQ1")
    user.press("Replay")
    user.window.services.jobs.cancel("replay")
    user.wait(lambda: bar.slider.value() == bar.slider.maximum())
    assert bar.play_button.text() == "Replay"


def test_two_of_kohonens_rules_are_set_in_view_and_replayed_side_by_side(user):
    page = user.open("iris").train
    user.train("GLVQ")
    assert not page.form.editors["start"].isVisible()
    assert not page.live.replay.beside_button.isVisible()
    user.pick(page.form.method, "LVQ2.1")
    assert all(page.form.editors[name].isVisible() for name in ("start", "learning_rate", "window"))
    user.pick(page.form.editors["start"].control, "Random rows")
    user.train("LVQ2.1")
    assert "Error rate (%), held out, fold 1 only" in page.live.errors.numbers()().by_name
    assert page.live.replay.beside_button.isVisible()
    [other] = page.side_by_side.menu.actions()
    other.trigger()
    user.wait(lambda: page.side_by_side.window)
    window = page.side_by_side.window
    assert window.cards[0].title.text().endswith("LVQ2.1, from random rows, rate 0.03, window 0.3")
    user.wait(lambda: window.bar.slider.value())
    for key in (Qt.Key.Key_Home, Qt.Key.Key_Right):
        user.qtbot.keyClick(window.bar.slider, key)
    assert all(card.caption.text().startswith("Epoch 1:") for card in window.cards)
    window.close()
    assert page.side_by_side.window is None


def test_long_work_says_how_long_it_will_take(user, monkeypatch):
    monkeypatch.setattr("lvqstudio.parallel.time_left._QUIET_SECONDS", 0)
    status, jobs = user.window.status, user.window.services.jobs

    def work(progress):
        began = time.monotonic()
        while True:
            progress((time.monotonic() - began) / 600)
            time.sleep(0.002)

    jobs.start("long", work, print, "Working")
    user.wait(lambda: status.time.text().endswith("min left"))
    user.click(status.cancel)
    user.wait(lambda: jobs.idle and not status.time.isVisible())
