"""Naming a set of columns and ticking its members, in a list that stays quick with many thousands."""

import re
from collections.abc import Collection, Sequence
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QAbstractListModel, QModelIndex, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QHeaderView, QLineEdit, QTableView, QWidget

from lvqstudio.analysis.comparison.column_sets import ColumnSet
from lvqstudio.gui.dialogs import ok_and_cancel
from lvqstudio.gui.widgets.basics import STRETCH, button, column, label, row
from lvqstudio.gui.widgets.forms import add_row, form_layout
from lvqstudio.gui.widgets.table_cells import Index

_ROOT = QModelIndex()
_SEARCH_HELP = "Type part of a name, or paste several whole names with commas or line breaks between them."


class _Ticks(QAbstractListModel):
    def __init__(self, parent: QWidget, names: Sequence[str], ticked: Collection[str]) -> None:
        super().__init__(parent)
        self.names, self._folded = names, [name.casefold() for name in names]
        self.ticked = np.array([name in ticked for name in names], bool)
        self.shown = np.arange(len(names))

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.shown)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        at = self.shown[index.row()]
        if role == Qt.ItemDataRole.CheckStateRole:
            return Qt.CheckState.Checked if self.ticked[at] else Qt.CheckState.Unchecked
        return self.names[at] if role == Qt.ItemDataRole.DisplayRole else None

    def search(self, text: str) -> None:
        text = text.casefold().strip()
        whole = {part.strip() for part in re.split(r"[,;\t\r\n]", text)}
        self.beginResetModel()
        self.shown = np.flatnonzero([text in name or name in whole for name in self._folded])
        self.endResetModel()

    def tick(self, lines: slice | list[int], ticked: NDArray[np.bool_] | bool) -> None:
        self.ticked[self.shown[lines]] = ticked
        self.dataChanged.emit(self.index(0), self.index(len(self.shown) - 1))


class _TickList(QTableView):
    """A click anywhere on a line ticks it, and so does the space bar. A table lays out only the lines in view."""

    def __init__(self, ticks: _Ticks) -> None:
        super().__init__()
        self._ticks = ticks
        self.setModel(ticks)
        self.setAccessibleName("Columns")
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.hide()
        self.clicked.connect(self._toggle)

    def keyPressEvent(self, event: Any) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._toggle(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _toggle(self, index: QModelIndex) -> None:
        if index.isValid():
            self._ticks.tick([index.row()], not self._ticks.ticked[self._ticks.shown[index.row()]])


class SetDialog(QDialog):
    def __init__(self, parent: QWidget, names: Sequence[str], first: ColumnSet) -> None:
        super().__init__(parent)
        self.setWindowTitle("A set of columns")
        self.resize(28 * self.fontMetrics().height(), 32 * self.fontMetrics().height())
        self.ticks = ticks = _Ticks(self, names, set(first.columns))
        self.name, self.search, form = QLineEdit(first.name), QLineEdit(clearButtonEnabled=True), form_layout()
        self.search.setMaxLength(2**24)
        add_row(form, "Name", self.name, "What the results and the report will call this set, such as “Clinical”.")
        add_row(form, "Search", self.search, _SEARCH_HELP)
        self.list, self.count, self._buttons = _TickList(ticks), label(muted=True), ok_and_cancel(self)
        everything = slice(None)
        links = (
            button("Tick all", lambda: ticks.tick(everything, True), "Tick all that are listed.", "link"),
            button("Untick all", lambda: ticks.tick(everything, False), "Untick all that are listed.", "link"),
            button("Invert", lambda: ticks.tick(everything, ~ticks.ticked[ticks.shown]), "Swap the ticks.", "link"),
        )
        self.setLayout(column(form, self.list, row(*links, STRETCH, self.count), self._buttons, margin=12))
        self.search.textChanged.connect(ticks.search)
        self.name.textChanged.connect(self._show_count)
        ticks.dataChanged.connect(self._show_count)
        self.name.selectAll()
        self._show_count()

    def chosen(self) -> ColumnSet:
        return ColumnSet(self.name.text().strip(), tuple(compress(self.ticks.names, self.ticks.ticked)))

    def _show_count(self) -> None:
        count = int(self.ticks.ticked.sum())
        self.count.setText(f"{count:,} of {len(self.ticks.names):,} ticked")
        self._buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(bool(count and self.name.text().strip()))
