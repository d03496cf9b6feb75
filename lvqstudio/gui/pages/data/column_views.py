"""The histogram of the selected column, and its scatter against another."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QSignalBlocker, QStringListModel, Qt
from PySide6.QtWidgets import QWidget

from lvqstudio.data.column import Column, Role
from lvqstudio.data.summary.columns import Histogram, Scatter, histogram, scatter
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Indices
from lvqstudio.gui.services import Services
from lvqstudio.gui.widgets.basics import column, combo, split
from lvqstudio.gui.widgets.plot_card import PlotCard
from lvqstudio.plots.charts.column_plots import HistogramPlot, ScatterPlot


class ColumnViews(QWidget):
    def __init__(self, services: Services) -> None:
        super().__init__()
        self._jobs = services.jobs
        self._table: Table | None = None
        self._name = ""
        self._selected: Indices = np.zeros(0, np.intp)
        self.histogram, self.scatter = HistogramPlot(), ScatterPlot()
        self._names = QStringListModel(self)
        self.other = combo("Scatter against", "The second column of the scatter.")
        self.other.setMinimumContentsLength(11)
        self.other.view().setMinimumWidth(220)
        self.other.setModel(self._names)
        self.other.currentIndexChanged.connect(self._draw_scatter)
        self._histogram = PlotCard(
            services, self.histogram, "Histogram", "The selected column's values, stacked by class."
        )
        help = "The selected column against another. Select two columns to see that pair."
        self._scatter = PlotCard(services, self.scatter, "Scatter with", help, self.other)
        self._scatter.retitle("Scatter with", help, on_paper="Scatter plot")
        self._cards = split(Qt.Orientation.Horizontal, (self._histogram, 1), (self._scatter, 1))
        self.setLayout(column(self._cards))

    def stack(self, upright: bool) -> None:
        self._cards.setOrientation(Qt.Orientation.Vertical if upright else Qt.Orientation.Horizontal)
        self._cards.setSizes([1000, 1000])

    def show_columns(self, table: Table, selected: Sequence[Column]) -> None:
        if not selected:
            return
        names = list(table.by_name)
        other = selected[1].name if len(selected) == 2 else self.other.currentText()
        self._table, self._name = table, selected[0].name
        if other == self._name or other not in table.by_name:
            at = names.index(self._name) + 1
            following = [*table.columns[at:], *table.columns[:at]]
            other = next((each for each in following[:-1] if each.role is Role.FEATURE), following[0]).name
        with QSignalBlocker(self.other):
            if names != self._names.stringList():
                self._names.setStringList(names)
            self.other.setCurrentIndex(names.index(other))
        name = self._name
        self._jobs.start("histogram", lambda _: histogram(table, name), self._show_histogram)
        self._draw_scatter()

    def mark(self, rows: Indices | None) -> None:
        self._selected = np.zeros(0, np.intp) if rows is None else rows
        self._draw_scatter()

    def _draw_scatter(self) -> None:
        if (table := self._table) is not None:
            names = self._name, self.other.currentText()
            self._jobs.start("scatter", lambda _: scatter(table, *names), self._show_scatter)

    def _show_histogram(self, result: Histogram) -> None:
        self.histogram.show_histogram(result)
        wild = result.counts[:, result.wild_bars].sum()
        counts = {"Outliers, drawn at the edge": wild, "Missing values, which are not drawn": result.missing}
        self._histogram.set_caption(". ".join(f"{what}: {count:,}" for what, count in counts.items() if count))

    def _show_scatter(self, result: Scatter) -> None:
        self.scatter.show_scatter(result, self._selected)
        sampled = len(result.rows) < result.complete_rows
        self._scatter.set_caption(
            f"A sample of {len(result.rows):,} of the {result.complete_rows:,} rows" if sampled else ""
        )
