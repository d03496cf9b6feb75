"""A form for one case. Controls are made only for the lines in view, so thousands of columns stay quick."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.matching.one_case import case_sources, prepared_case
from lvqstudio.data.matching.replaying import Replayed
from lvqstudio.data.matching.schema import Schema, Source
from lvqstudio.data.summary.columns import cell_text
from lvqstudio.engine.arrays import Floats
from lvqstudio.gui.pages.matching.column_row import label_title
from lvqstudio.gui.widgets.basics import label, tip
from lvqstudio.gui.widgets.value_editor import ValueEditor
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.encoding.features import Feature
from lvqstudio.report.case_page import CHANGED, TYPICAL

_MARK = 2  # the column that says where a value came from


def _field(source: Source, known: Feature | None) -> Feature:
    """How the column is typed. `known` is the model's own column, unless only something derived from it is used."""
    kind = source.prepared_kind or Kind.NUMERIC
    is_recoded = any(label != last for label, last in source.labels.items())
    levels = tuple(source.labels) or (known.levels if known else ())
    if kind is not Kind.NOMINAL and not is_recoded:
        return Feature(source.prepared_name, kind, source.new_unit or source.unit)
    return Feature(source.prepared_name, Kind.NOMINAL, levels=levels)


def _usual_values(encoding: Encoding, ranges: Floats, source: Source, at: int | None) -> str:
    if at is None:
        field = _field(source, None)
        return f"{field.text(source.quantiles[0])} to {field.text(source.quantiles[-1])}" if source.quantiles else ""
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
        super().__init__(0, 3)
        self.setAccessibleName("The case")
        self.setShowGrid(False)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setTabKeyNavigation(False)
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setSectionResizeMode(_MARK, QHeaderView.ResizeMode.Fixed)
        self.setColumnWidth(_MARK, self.fontMetrics().horizontalAdvance(CHANGED) + 24)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 14)
        self.verticalScrollBar().valueChanged.connect(self._fill_view)
        self.encoding: Encoding | None = None
        self.schema: Schema | None = None
        self.sources: tuple[Source, ...] = ()
        self.origin = ""  # the row that the values came from; typical values have none
        self._texts: dict[int, str] = {}
        self._editors: dict[int, ValueEditor] = {}
        self._ranges: tuple[Encoding, Floats] | None = None

    def show_case(self, encoding: Encoding, schema: Schema, cells: Sequence[Column], origin: str = "") -> None:
        """The cells are as a file would have them, one for each of the `case_sources`."""
        self.origin = origin
        self.encoding, self.schema, self._cells, self._texts, self._editors = encoding, schema, cells, {}, {}
        self.sources = case_sources(schema)
        self._places = {feature.name: at for at, feature in enumerate(encoding.features)}
        self.setRowCount(0)
        self.setRowCount(len(self.sources))
        self._fill_view()
        self.changed.emit()

    def show_ranges(self, encoding: Encoding, ranges: Floats) -> None:
        """The usual range of each dimension, which may take a while to measure."""
        self._ranges = encoding, ranges
        for at, editor in self._editors.items():
            self._hint(at, editor)

    def case(self) -> partial[Replayed]:
        """A function that makes the case as it now stands. Any thread may call it."""
        assert self.schema
        return partial(prepared_case, self.schema, self._cells, dict(self._texts))

    def marks(self) -> dict[str, str]:
        """By prepared name, the values that are still typical ones, or that are no longer the row's."""
        return {source.prepared_name: mark for at, source in enumerate(self.sources) if (mark := self._mark(at))}

    def _mark(self, at: int) -> str:
        if not self.origin:
            return "" if at in self._texts or not cell_text(self._cells[at], 0) else TYPICAL
        return CHANGED if at in self._texts and self._texts[at] != cell_text(self._cells[at], 0) else ""

    def _show_mark(self, at: int) -> None:
        mark = self._mark(at)
        self.setCellWidget(at, _MARK, label(" typical" if mark == TYPICAL else f" {mark}", muted=True))
        if control := self._editors[at].focusProxy():
            control.setAccessibleDescription(mark)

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
            source = self.sources[at]
            place = self._places.get(source.prepared_name)
            feature = _field(source, None if place is None else encoding.features[place])
            editor = self._editors[at] = ValueEditor(with_list=feature.kind is Kind.NOMINAL)
            name = QTableWidgetItem(feature.title)
            name.setFlags(Qt.ItemFlag.ItemIsEnabled)
            name.setToolTip(tip(feature.title))
            self.setItem(at, 0, name)
            editor.show_value(feature, cell_text(self._cells[at], 0), "", may_be_unknown=True)
            for item in range(1, editor.choices.count() if editor.choices else 0):
                assert editor.choices
                editor.choices.setItemText(item, label_title(source, editor.choices.itemData(item)))
            self._hint(at, editor)
            editor.edited.connect(partial(self._edit, at, editor))
            self.setCellWidget(at, 1, editor)
            self._show_mark(at)
            above = self.cellWidget(at - 1, 1)
            self.setTabOrder((above and above.focusProxy()) or self, editor.focusProxy() or editor)

    def _hint(self, at: int, editor: ValueEditor) -> None:
        source, usual = self.sources[at], ""
        if self._ranges and self._ranges[0] is self.encoding:
            usual = _usual_values(*self._ranges, source, self._places.get(source.prepared_name))
        editor.line.setPlaceholderText(usual)
        editor.setToolTip(tip(f"In training: {usual}. Leave it empty if unknown.") if usual else "")

    def _edit(self, at: int, editor: ValueEditor) -> None:
        self._texts[at] = editor.text()
        self._show_mark(at)
        self.changed.emit()
