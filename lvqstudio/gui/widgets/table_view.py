"""Any Table on screen: sortable, and quick however long it is, since only visible cells are made."""

import csv
import io
from collections.abc import Iterable, Mapping
from dataclasses import replace
from heapq import nlargest
from itertools import groupby

import numpy as np
from PySide6.QtCore import (
    QAbstractItemModel,
    QItemSelection,
    QItemSelectionModel,
    QItemSelectionRange,
    QSignalBlocker,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeyEvent, QKeySequence, QPaintEvent
from PySide6.QtWidgets import QApplication, QTableView

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.io.write_csv import write_csv
from lvqstudio.data.summary.columns import sort_order
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.errors import InputError
from lvqstudio.gui.background.jobs import ReportProgress
from lvqstudio.gui.services import Services
from lvqstudio.gui.widgets.icons import more_button
from lvqstudio.gui.widgets.table_cells import ICON_WIDTH, CellPainter, Header, TableModel
from lvqstudio.storage.tables import FORMATS, save_results

_FITTED_COLUMNS, _FITTED_ROWS, _FITTED_NAMES = 60, 15, 5000
_SORTED_PADDING = 34  # with room for the arrow
_MOST_COPIED_CELLS = 2_000_000


class TableView(QTableView):
    sorted = Signal()
    widest = 200  # for a column, until the user drags it

    def __init__(self, services: Services, name: str, *, numbered: bool = False, number_format: str = "") -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAccessibleName(name)
        self._services = services
        self.cells = TableModel(self, number_format)
        self._rows: Indices | None = None
        self.sort_keys: Mapping[str, Floats] = {}  # for columns of text that stand for numbers
        self.setHorizontalHeader(Header(Qt.Orientation.Horizontal))
        self.setVerticalHeader(Header(Qt.Orientation.Vertical))
        self.setModel(self.cells)
        self.cell_painter = CellPainter(self)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setVisible(numbered)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.verticalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        header = self.horizontalHeader()
        header.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._sort)
        self.more = more_button(self, name, [("Copy", self.copy), ("Save table…", self.save)])
        self.addAction("Sort by this column").triggered.connect(self._sort_by_current)  # for the keyboard's menu key

    def setModel(self, model: QAbstractItemModel | None) -> None:
        """A header that knew of the selection would go through a whole row or column for each section it paints."""
        assert model is not None
        super().setModel(model)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSelectionModel(QItemSelectionModel(model, header))

    def show_table(self, table: Table | None, heat: Floats | None = None, rows: Indices | None = None) -> None:
        """Show the table, or only some of its rows."""
        self.cells.heat, self._rows = heat, rows
        self._services.jobs.cancel(self._sorting)
        with QSignalBlocker(self.horizontalHeader()):
            self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.cells.show(table, rows)
        self.more.setEnabled(table is not None)
        advance = self.fontMetrics().horizontalAdvance
        for at, column in enumerate(table.columns[:_FITTED_COLUMNS] if table is not None else ()):
            texts = (self.cells.text(column, row)[:80] for row in range(min(_FITTED_ROWS, len(column.values))))
            if at == 0 and column.kind is Kind.TEXT:  # these name the lines, and sorting brings any of them to the top
                texts = (name[:80] for name in nlargest(3, filter(None, column.values[:_FITTED_NAMES]), key=len))
            widest = max(map(advance, [*self.cells.heading(column).split("\n"), *column.levels[:_FITTED_ROWS], *texts]))
            if at == 0 and self.cells.icon_of:
                widest += ICON_WIDTH
            self.setColumnWidth(at, min(widest + 20, self.widest))

    @property
    def sorted_by(self) -> tuple[str, Qt.SortOrder] | None:
        header, table = self.horizontalHeader(), self.cells.table
        if table is None or not 0 <= header.sortIndicatorSection() < len(table.columns):
            return None
        return table.columns[header.sortIndicatorSection()].name, header.sortIndicatorOrder()

    def sort_by(self, name: str, order: Qt.SortOrder) -> None:
        if (table := self.cells.table) is not None and name in table.by_name:
            self.horizontalHeader().setSortIndicator(list(table.by_name).index(name), order)

    def selected_rows(self) -> Indices:
        """The table's rows that have a selected cell, in the order in which they are shown."""
        spans = [np.arange(span.top(), span.bottom() + 1) for span in self._spans()]
        return self.cells.order[np.unique(np.concatenate(spans))] if spans else np.zeros(0, np.intp)

    def copy(self) -> None:
        """Copy the selection, or else the whole table, for a spreadsheet."""
        if (table := self.cells.table) is None:
            return
        rows, spans = self.selected_rows(), self._spans()
        if len(rows):
            chosen = sorted({at for span in spans for at in range(span.left(), span.right() + 1)})
            table = replace(table, columns=tuple(table.columns[at] for at in chosen))
        else:
            rows = self.cells.order
        self._services.jobs.start(
            "copy",
            lambda progress: _tab_separated(table, rows, progress),
            QApplication.clipboard().setText,
            "Copying",
        )

    def save(self) -> None:
        table, order = self.cells.table, self.cells.order
        if table is None:
            return
        if path := self._services.dialogs.save("Save table", self.accessibleName().lower(), FORMATS):
            self._services.save(path, lambda progress: save_results(table.take(order), path, progress))

    def paintEvent(self, event: QPaintEvent) -> None:
        self.cell_painter.paint(self.cells, event.rect(), self._spans())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)

    def _spans(self) -> list[QItemSelectionRange]:
        selection = self.selectionModel().selection()
        return [selection.at(at) for at in range(selection.count())]

    @property
    def _sorting(self) -> str:
        return f"sort {id(self)}"

    def _sort_by_current(self) -> None:
        at, header, up = self.currentIndex().column(), self.horizontalHeader(), Qt.SortOrder.AscendingOrder
        again = (header.sortIndicatorSection(), header.sortIndicatorOrder()) == (at, up)
        header.setSortIndicator(at, Qt.SortOrder.DescendingOrder if again else up)

    def _sort(self, at: int, order: Qt.SortOrder) -> None:
        if (table := self.cells.table) is None:
            return
        if 0 <= at < len(table.columns):
            column, descending = table.columns[at], order == Qt.SortOrder.DescendingOrder
            heading = max(map(self.fontMetrics().horizontalAdvance, self.cells.heading(column).split("\n")))
            self.setColumnWidth(at, max(self.columnWidth(at), min(heading + _SORTED_PADDING, self.widest)))
            if column.name in self.sort_keys:
                column = Column(column.name, Kind.NUMERIC, self.sort_keys[column.name])
            self._services.jobs.start(
                self._sorting, lambda _: sort_order(column, descending), self._show_order, "Sorting"
            )
        else:
            self._services.jobs.cancel(self._sorting)
            self._show_order(None)

    def _show_order(self, order: Indices | None) -> None:
        if self._rows is not None:
            order = self._rows if order is None else order[np.isin(order, self._rows, kind="table")]
        self.cells.show(self.cells.table, order)
        self.sorted.emit()


def selection_of(model: QAbstractItemModel, lines: Iterable[int], width: int = 1) -> QItemSelection:
    """Whole lines, given in order. They are selected in runs, since thousands of single ones take seconds."""
    selection = QItemSelection()
    for _, entries in groupby(enumerate(lines), lambda entry: entry[1] - entry[0]):
        run = [line for _, line in entries]
        selection.select(model.index(run[0], 0), model.index(run[-1], width - 1))
    return selection


def _tab_separated(table: Table, rows: Indices, progress: ReportProgress) -> str:
    if len(rows) * len(table.columns) > _MOST_COPIED_CELLS:
        raise InputError(f"The clipboard takes at most {_MOST_COPIED_CELLS:,} cells. Select fewer, or save the table.")
    columns = tuple(replace(column.take(rows), name=column.title, unit="") for column in table.columns)
    commas, tabs = io.StringIO(newline=""), io.StringIO()
    write_csv(Table(table.name, columns), commas, progress)
    commas.seek(0)
    csv.writer(tabs, csv.excel_tab, lineterminator="\n").writerows(csv.reader(commas))
    return tabs.getvalue()
