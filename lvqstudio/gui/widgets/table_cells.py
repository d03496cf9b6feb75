"""The cells of a Table: what they hold, and how they are painted."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionRange,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSize,
    Qt,
)
from PySide6.QtGui import QIcon, QPainter
from PySide6.QtWidgets import QHeaderView, QTableView

from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.summary.columns import cell_text
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.gui.widgets.basics import tip
from lvqstudio.plots.painting import COOL, LEFT, RIGHT, WARM, tinted

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_PADDING, ICON_WIDTH = 8, 22
_HEADER_PADDING = QSize(2 * _PADDING + 4, 10)
_LONGEST_PAINTED = 500
_MEASURED_HEADINGS = 100


class TableModel(QAbstractTableModel):
    def __init__(self, view: QTableView, number_format: str) -> None:
        super().__init__(view)
        self._view, self._number_format = view, number_format
        self._has_fractions: dict[Column, bool] = {}
        self.table: Table | None = None
        self.order: Indices = np.zeros(0, np.intp)
        self.heat: Floats | None = None  # for each cell, standard deviations from the usual
        self.header_help: dict[int, str] = {}
        self.breaks_headings = False  # before a bracket
        self.icon_of: Callable[[int], QIcon] | None = None

    def show(self, table: Table | None, order: Indices | None = None) -> None:
        self.beginResetModel()
        self._has_fractions.clear()
        self.table = table
        self.order = np.arange(0 if table is None else len(table)) if order is None else order
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() or self.table is None else len(self.table.columns)

    def heading(self, column: Column) -> str:
        return column.title.replace(" (", "\n(") if self.breaks_headings else column.title

    def text(self, column: Column, row: int) -> str:
        text = cell_text(column, row)
        value = column.values[row]
        if not (text and self._number_format and column.kind is Kind.NUMERIC and abs(value) < 1e4):
            return text
        if column not in self._has_fractions:
            self._has_fractions[column] = bool((column.values % 1 > 0).any())
        return format(value, self._number_format) if self._has_fractions[column] else text

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (_DISPLAY, _TOOLTIP) or self.table is None:
            return None
        text = self.text(self.table.columns[index.column()], self.order[index.row()])
        if role == _DISPLAY:
            return text
        return tip(text[:1000]) if len(text) > 18 else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (_DISPLAY, _TOOLTIP, _ALIGNMENT) or self.table is None:
            return None
        if orientation is Qt.Orientation.Vertical:
            return f"{self.order[section] + 1:,}" if role == _DISPLAY else None
        column = self.table.columns[section]
        if role == _DISPLAY:  # the arrow of a sorted column would lie on a heading at the right
            is_under_arrow = section == self._view.horizontalHeader().sortIndicatorSection()
            return self.heading(column) + "   " * (is_under_arrow and column.kind is Kind.NUMERIC)
        return _alignment(column) if role == _ALIGNMENT else tip(self.header_help.get(section, column.title))


# Plain integers, since these are compared for every heading that is painted.
_DISPLAY, _TOOLTIP = int(Qt.ItemDataRole.DisplayRole), int(Qt.ItemDataRole.ToolTipRole)
_ALIGNMENT = int(Qt.ItemDataRole.TextAlignmentRole)
_MUTED = Role.IGNORED, Role.ID
_LEFT, _RIGHT = int(LEFT), int(RIGHT)


def _alignment(column: Column) -> int:
    return _RIGHT if column.kind is Kind.NUMERIC else _LEFT


class Header(QHeaderView):
    def __init__(self, orientation: Qt.Orientation) -> None:
        super().__init__(orientation)
        self.setSectionsClickable(True)

    def sizeHint(self) -> QSize:
        """Qt's own would ask Python a dozen questions about each of 200 sections."""
        cells, texts = self.model(), [""]
        if isinstance(cells, TableModel) and cells.table is not None:
            if self.orientation() is Qt.Orientation.Vertical:
                texts = [f"{len(cells.table):,}"]
            else:
                texts = [cells.heading(column) for column in cells.table.columns[:_MEASURED_HEADINGS]]
        return self.fontMetrics().size(0, max(texts, key=lambda text: text.count("\n"))) + _HEADER_PADDING


class CellPainter:
    """It paints all cells in one go. Qt would call Python several times for each, and wait for the GIL every time."""

    def __init__(self, view: QTableView) -> None:
        self._view = view

    def paint(self, cells: TableModel, area: QRect, selection: list[QItemSelectionRange]) -> None:
        view, colours = self._view, self._view.palette()
        lines = _sections(view.verticalHeader(), area.top(), area.bottom())
        spans = [(span.left(), span.right(), range(span.top(), span.bottom() + 1)) for span in selection]
        font, eliding, stripe = view.fontMetrics(), view.textElideMode(), colours.alternateBase()
        with QPainter(view.viewport()) as painter:
            for at, left, width in _sections(view.horizontalHeader(), area.left(), area.right()):
                assert cells.table is not None
                column, selected = cells.table.columns[at], [own for first, last, own in spans if first <= at <= last]
                icon_of = cells.icon_of if at == 0 else None
                alignment = _alignment(column)
                indent = _PADDING + ICON_WIDTH if icon_of else _PADDING
                room = width - indent - _PADDING
                painter.setPen((colours.placeholderText() if column.role in _MUTED else colours.text()).color())
                for line, top, height in lines:
                    box, row = QRect(left, top, width, height), cells.order[line]
                    if any(line in own for own in selected):
                        painter.fillRect(box, colours.highlight())
                    elif cells.heat is not None and (heat := cells.heat[row, at]):
                        strength = min(abs(heat) / 3, 0.6)
                        painter.fillRect(box, tinted(colours.base().color(), WARM if heat > 0 else COOL, strength))
                    elif line % 2:
                        painter.fillRect(box, stripe)
                    if icon_of:
                        icon_of(row).paint(painter, left + _PADDING, top, ICON_WIDTH - 6, height)
                    text = font.elidedText(cells.text(column, row)[:_LONGEST_PAINTED], eliding, room)
                    painter.drawText(left + indent, top, room, height, alignment, text)
                    self.adorn(painter, box, row, at)
            if view.hasFocus() and view.currentIndex().isValid():
                painter.setPen(colours.link().color())
                painter.drawRect(view.visualRect(view.currentIndex()).adjusted(0, 0, -1, -1))

    def adorn(self, painter: QPainter, box: QRect, row: int, at: int) -> None:
        """Add to a cell that has been painted."""


def _sections(header: QHeaderView, start: int, end: int) -> list[tuple[int, int, int]]:
    """The number, the position and the size of each section between two positions."""
    first, last = header.logicalIndexAt(start), header.logicalIndexAt(end)
    shown = range(first, header.count() if last < 0 else last + 1) if first >= 0 else ()
    return [(at, header.sectionViewportPosition(at), header.sectionSize(at)) for at in shown]
