"""A form for one case. Controls are made only for the lines in view, so thousands of columns stay quick."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.summary.columns import cell_text
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats
from lvqstudio.gui.widgets.basics import tip
from lvqstudio.gui.widgets.value_editor import ValueEditor, typed_column
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.encoding.features import matching_columns


def typed_case(encoding: Encoding, texts: dict[int, str], columns: Sequence[Column] = (), row: int = 0) -> Table:
    """An input without a text has its value from that row of the columns, or else is a gap."""
    cells = []
    for at, feature in enumerate(encoding.inputs):
        if at not in texts and at < len(columns):
            cells.append(columns[at].take(slice(row, row + 1)))
        else:
            cells.append(typed_column(feature, texts.get(at, "")))
    return Table("the typed case", tuple(cells))


def _usual_values(encoding: Encoding, ranges: Floats, at: int) -> str:
    feature, (low, high) = encoding.features[at], ranges[:, encoding.starts[at]]
    if feature.categories or not encoding.raw_features[at]:
        return ""
    codes = [feature.text(code, exact=True, with_unit=False) for code in feature.codes if low <= code <= high]
    if len(codes) > 1:
        return f"{', '.join(codes[:-1])} or {codes[-1]}"
    return f"{feature.text(low)} to {feature.text(high)}"


class CaseForm(QTableWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__(0, 2)
        self.setAccessibleName("The case")
        self.setShowGrid(False)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setTabKeyNavigation(False)
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 14)
        self.verticalScrollBar().valueChanged.connect(self._fill_view)
        self.encoding: Encoding | None = None
        self._texts: dict[int, str] = {}
        self._editors: dict[int, ValueEditor] = {}
        self._ranges: tuple[Encoding, Floats] | None = None

    def show_case(self, encoding: Encoding, table: Table, row: int) -> None:
        self.encoding, self._texts, self._editors = encoding, {}, {}
        self._columns, self._row = matching_columns(encoding.features, table), row
        self.setRowCount(0)
        self.setRowCount(len(self._columns))
        self._fill_view()
        self.changed.emit()

    def show_ranges(self, encoding: Encoding, ranges: Floats) -> None:
        """The usual range of each dimension, which may take a while to measure."""
        self._ranges = encoding, ranges
        for at, editor in self._editors.items():
            self._hint(at, editor)

    def case(self) -> partial[Table]:
        """A function that makes the case as it now stands. Any thread may call it."""
        assert self.encoding
        return partial(typed_case, self.encoding, dict(self._texts), self._columns, self._row)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Scroll along with Tab, which also makes the controls of the lines to come."""
        moved = super().focusNextPrevChild(forward)
        if (control := self.focusWidget()) and control is not self and control.hasFocus():
            self.scrollTo(self.indexAt(control.mapTo(self.viewport(), control.rect().center())))
        return moved

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fill_view()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._fill_view()

    def _fill_view(self) -> None:
        if not (self.isVisible() and (encoding := self.encoding)):
            return
        first = max(self.rowAt(0), 0)
        # One more than fits, so that Tab can reach the next line.
        last = min(first + self.viewport().height() // self.verticalHeader().defaultSectionSize() + 3, self.rowCount())
        for at in range(first, last):
            if self.item(at, 0):
                continue
            feature = encoding.features[at]
            editor = self._editors[at] = ValueEditor(with_list=feature.kind is Kind.NOMINAL)
            name = QTableWidgetItem(feature.title)
            name.setFlags(Qt.ItemFlag.ItemIsEnabled)
            name.setToolTip(tip(feature.title))
            self.setItem(at, 0, name)
            editor.show_value(feature, cell_text(self._columns[at], self._row), "", may_be_unknown=True)
            self._hint(at, editor)
            editor.edited.connect(partial(self._edit, at, editor))
            self.setCellWidget(at, 1, editor)
            above = self.cellWidget(at - 1, 1)
            self.setTabOrder((above and above.focusProxy()) or self, editor.focusProxy() or editor)

    def _hint(self, at: int, editor: ValueEditor) -> None:
        usual = _usual_values(*self._ranges, at) if self._ranges and self._ranges[0] is self.encoding else ""
        editor.line.setPlaceholderText(usual)
        editor.setToolTip(tip(f"In training: {usual}. Leave it empty if unknown.") if usual else "")

    def _edit(self, at: int, editor: ValueEditor) -> None:
        self._texts[at] = editor.text()
        self.changed.emit()
