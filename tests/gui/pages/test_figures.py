import re

import numpy as np
import pandas as pd
import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QDialog, QStackedWidget, QTabWidget

from lvqstudio.analysis.prototypes.bars import Bars
from lvqstudio.analysis.scoring.charts import Chart, Curve
from lvqstudio.data.column import Column, Kind
from lvqstudio.data.summary.columns import histogram
from lvqstudio.data.table import Table
from lvqstudio.errors import InputError
from lvqstudio.gui.widgets.figure_dialog import FigureDialog
from lvqstudio.gui.widgets.plot_card import PlotCard
from lvqstudio.plots import figure, fitting, numbers, pictures
from lvqstudio.plots.charts.bars_plot import BarsPlot
from lvqstudio.plots.charts.chart_plot import ChartPlot
from lvqstudio.plots.figure import Layout

X = np.linspace(0, 100, 11)
CHART = Chart("ROC", "", "Across", "Up", (Curve(X, X, band=np.stack([X - 20, X + 20])),), square=True)


def shown_cards(user, within):
    user.settle()
    yield from (card for card in within.findChildren(PlotCard) if card.view.isVisible())
    for tabs in within.findChildren(QTabWidget):
        for at in range(tabs.count()) if tabs.isVisible() else ():
            if tabs.isTabVisible(at):
                tabs.setCurrentIndex(at)
                user.settle()
                yield from (card for card in tabs.findChildren(PlotCard) if card.view.isVisible())


@pytest.mark.parametrize(("method", "fewest"), [("GMLVQ", 20), ("Self-organising map", 14)])
def test_every_plot_makes_a_figure_and_gives_its_numbers(user, method, fewest):
    workspace = user.open("penguins")
    user.train(method)
    for card in workspace.findChildren(PlotCard):
        for stack in card.findChildren(QStackedWidget)[1:]:
            assert all(isinstance(stack.widget(at), figure.Exportable) for at in range(stack.count()))
        assert figure.exportable(card.view)
    seen = set()
    for page in range(workspace.tabs.count()):
        workspace.tabs.setCurrentIndex(page)
        for card in shown_cards(user, workspace.tabs.widget(page)):
            if card in seen:
                continue
            seen.add(card)
            for _ in range(2):  # an axis takes its width from being painted
                card.view.grab()
                QApplication.processEvents()
            source, before = figure.exportable(card.view), card.view.grab().toImage()
            with figure.laid_out(source, Layout(17.5, 14, 100)) as (paper, shortfalls):
                image = paper.image()
            assert (image.width(), image.height()) == (689, 551)
            assert fitting.NAMES_CUT not in shortfalls, card.title.text()
            assert card.view.grab().toImage() == before
            assert card._full_title().endswith(("(penguins.csv)", f"(run 1 {method})"))
            table = source.numbers()()
            assert {len(column.values) for column in table.columns} == {len(table)} != {0}
            assert any(column.kind is Kind.NUMERIC for column in table.columns)
    assert len(seen) >= fewest
    assert all(card._full_title() == card.title.text() for card in workspace.compare.findChildren(PlotCard))


def test_the_dialog_saves_at_the_chosen_size_and_remembers_it(user, tmp_path):
    workspace = user.open("iris")
    user.train("GMLVQ")
    user.go_to(workspace.results)
    user.settle()
    view, titles = workspace.results.overview.matrix, []

    def fill(dialog):
        titles.append(dialog.title.text())
        dialog.boxes["resolution"].setValue(2400)
        dialog.set_size(60, 60)
        titles.append(dialog.save_button.isEnabled())
        dialog.boxes["resolution"].setValue(300)
        dialog.set_size(12.7, 5.08)
        user.answer_file(tmp_path / "a.png")

    user.answer(fill)
    user.from_menu(view, "Save figure")
    user.settle()
    assert titles == ["Confusion matrix (run 1 GMLVQ)", False]
    image = QImage(str(tmp_path / "a.png"))
    assert (image.width(), image.height(), image.dotsPerMeterX()) == (1500, 600, 11811)
    user.answer(lambda dialog: (titles.append(dialog.chosen().width), dialog.reject()), accept=False)
    user.from_menu(view, "Save figure")
    assert titles[-1] == 12.7
    user.answer_file(tmp_path / "a.csv")
    user.from_menu(view, "Save numbers")
    user.settle()
    assert pd.read_csv(tmp_path / "a.csv", index_col=0).to_numpy().tolist() == user.run.evaluation.confusion.tolist()


def test_a_square_chart_with_its_band_in_each_format(qtbot):
    plot = ChartPlot()
    qtbot.addWidget(plot)
    plot.show_chart(CHART)
    with figure.laid_out(plot, Layout(12.3, 7.1, 150, title="A <b> title")) as (paper, shortfalls):
        files = {suffix: paper.file_content(suffix) for suffix in pictures.formats()}
        area = paper._view.item
        assert area.width() == pytest.approx(area.height(), abs=1)
    assert not shortfalls
    assert b'width="123mm" height="71mm"' in files[".svg"]
    assert b"A &lt;b&gt; title" in files[".svg"]
    box = re.search(rb"/MediaBox \[(.*?)\]", files[".pdf"])[1].split()
    assert [float(each) * 2.54 / 72 for each in box] == pytest.approx([0, 0, 12.3, 7.1], abs=1e-3)
    for suffix in files.keys() & pictures.IMAGES:
        image = QImage.fromData(files[suffix])
        assert (image.width(), image.height(), round(image.dotsPerMeterY() * 0.0254)) == (726, 419, 150)
    assert plot.numbers()().column("95 % CI, upper").values.tolist() == (X + 20).tolist()
    with pytest.raises(InputError, match="from 3 to 60"):
        figure.shortfalls_of(plot, Layout(1e9, 5))


def test_long_names_are_whole_and_a_small_size_says_what_it_leaves_out(user):
    plot, services = BarsPlot(), user.window.services
    user.qtbot.addWidget(plot)
    names = [f"marker {at} in the cerebrospinal fluid at the first visit" for at in range(14)]
    plot.show_bars(Bars.of_shares(names, np.full(14, 1 / 14)))
    dialog = FigureDialog(user.window, services.jobs, services.preferences, plot, "Title", "")
    dialog.show()
    assert "of the 14 bars have room" in dialog.problem.message.text()
    user.press("Enlarge to fit", dialog)
    user.settle()
    assert not dialog.problem.isVisible()
    with figure.laid_out(plot, dialog.chosen()) as (paper, _):
        drawing = paper.file_content(".svg").decode()
    assert "…" not in drawing
    assert drawing.count("visit") == 14
    dialog.done(QDialog.DialogCode.Rejected)


def test_a_histograms_numbers_are_in_the_columns_own_units():
    values = np.append(np.random.default_rng(0).lognormal(0, 2, 500), 1e30)
    table = numbers.of_histogram(histogram(Table("t", (Column("x", Kind.NUMERIC, values),)), "x"))
    lower, upper, counts = (column.values for column in table.columns)
    assert (counts.sum(), counts[-1], np.isnan(upper[-1])) == (501, 1, True)
    assert counts[1:-2].tolist() == np.histogram(values, lower[1:-1])[0].tolist()
