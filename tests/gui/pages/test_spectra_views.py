import numpy as np
from PySide6.QtCore import QPointF, Qt

from lvqstudio.report.literature import Citations
from lvqstudio.report.methods import methods_paragraphs
from lvqstudio.study.project import load_project, save_project
from tests.gui.pages.test_preparing import fill_in
from tests.spectra import GRID, measured


def open_spectra(user, folder):
    frame = measured(unit="")
    frame.iloc[7, :-1] += 0.8 * np.exp(-(((GRID - 2100) / 80) ** 2))
    frame.insert(0, "id", [f"S{at}" for at in range(60)])
    frame.to_csv(path := folder / "oils.csv", index=False)
    return user.open(path).data.pictures


def point(plot, x, y):
    return plot.view.mapFromScene(plot.item.mapViewToScene(QPointF(x, y)))


def test_a_region_and_a_curve_are_left_out_with_the_mouse(user, tmp_path):
    card = open_spectra(user, tmp_path).spectra
    plot, left = card.plot, Qt.MouseButton.LeftButton
    assert plot.item.xInverted()
    user.qtbot.mousePress(plot.view.viewport(), left, pos=point(plot, 2505, 0.5))
    user.qtbot.mouseRelease(plot.view.viewport(), left, pos=point(plot, 2395, 0.5))
    user.click(card.leave_button)
    user.settle()
    assert plot.spectra.axis.breaks
    user.click(
        plot.view.viewport(), pos=point(plot, 2100, plot.spectra.values[7, plot.spectra.axis.positions == 2100][0])
    )
    assert card.selected.text() == "S7 (fat)"
    user.click(card.leave_button)
    user.settle()
    fill_in(user, card.unit_button.click, lambda dialog: dialog.unit.setCurrentText("cm-1"))
    assert plot.numbers()().columns[0].name == "Wavenumber (cm⁻¹)"
    user.train("GLVQ")
    told = " ".join(methods_paragraphs(user.run, Citations()).values())
    assert "the region 2,500–2,400 (11 bands) was left out" in told
    assert "1 row selected by hand" in told
    session = user.workspace.session
    save_project(session.project(), tmp_path / "p.lvqproj")
    assert load_project(tmp_path / "p.lvqproj").data.steps == session.data.steps
    for _ in range(3):
        session.undo()
    user.settle()
    assert (plot.spectra.values.shape, plot.spectra.axis.unit) == ((60, 201), "")


def test_the_keys_do_the_same(user, tmp_path):
    card = open_spectra(user, tmp_path).spectra

    def fill(dialog):
        dialog.first.setText("2400")
        dialog.last.setText("2500")

    assert "11 bands" in fill_in(user, lambda: user.qtbot.keyClick(card.plot, Qt.Key.Key_Delete), fill)
    for key in (Qt.Key.Key_Plus, Qt.Key.Key_Left, Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Delete):
        user.qtbot.keyClick(card.plot, key)
    user.settle()
    assert "S1" not in user.table.column("id").values
    assert 2400 < card.plot.span[0] + 300 < card.plot.span[1]
    user.qtbot.keyClick(card.plot, Qt.Key.Key_Home)
    assert card.plot.span == (1600, 3600)


def test_an_outlier_is_selected_everywhere_and_left_out(user, tmp_path):
    pictures = open_spectra(user, tmp_path)
    pictures.setCurrentIndex(2)
    user.settle()
    user.qtbot.keyClick(pictures.outliers.plot, Qt.Key.Key_Down)
    assert user.workspace.session.highlight.rows.tolist() == [7]
    assert len(pictures.outliers.plot.duplicate().numbers()()) == 60
    user.train("GLVQ")
    page = user.workspace.prototypes
    user.go_to(page)
    user.settle()
    page.tabs.setCurrentWidget(page.outliers)
    user.settle()
    plot = page.outliers.card.plot
    user.click(plot.view.viewport(), pos=point(plot, *plot.distances.points[7]))
    user.click(page.outliers.card.leave_button)
    user.settle()
    assert "S7" not in user.table.column("id").values
    assert len(user.table) == 59


def test_another_table_has_no_tab_for_spectra(user):
    pictures = user.open("penguins").data.pictures
    assert [pictures.tabText(at) for at in range(pictures.count())] == ["Columns", "Outliers"]
