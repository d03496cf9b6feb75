"""Asking for the condition that the rows must meet."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.preparation.rows import Comparison, KeepRows
from lvqstudio.data.table import Step, Table
from lvqstudio.gui.pages.data.step_dialog import StepDialog, StepMaker, column_choice
from lvqstudio.gui.services import Services
from lvqstudio.gui.widgets.basics import combo
from lvqstudio.gui.widgets.forms import add_row
from lvqstudio.phrases import row_count
from lvqstudio.study.data import Data

_HINTS = {Kind.NUMERIC: "a number", Kind.DATE: "a date, such as 2024-01-31"}


class KeepDialog(StepDialog):
    def __init__(self, parent: QWidget, services: Services, data: Data, selected: Sequence[Column]) -> None:
        super().__init__(parent, services, data, "Keep rows")
        self.column, self.comparison = column_choice("Column", self.table.columns), combo("Condition")
        self.value, self.labels = QLineEdit(), QListWidget()
        for name, control in (
            ("Column", self.column),
            ("Condition", self.comparison),
            ("Value", self.value),
            ("Any of", self.labels),
        ):
            add_row(self.form, name, control, "")
        self.lay_out("Only the rows that meet the condition are learned from. New cases still all get an answer.")
        if selected:
            self.column.setCurrentText(selected[0].name)
        self._show_column()
        self.column.currentIndexChanged.connect(self._show_column)
        for signal in (self.comparison.activated, self.value.textChanged, self.labels.itemChanged):
            signal.connect(self.preview)

    def _show_column(self) -> None:
        column = self.table.column(self.column.currentText())
        is_ordered = (column.natural_kind or column.kind) in _HINTS
        self.comparison.clear()
        for comparison in Comparison if is_ordered else (Comparison.EQUAL, Comparison.UNEQUAL):
            self.comparison.addItem(comparison.words, comparison.value)
        self.comparison.addItem("is not missing", None)
        self.value.setPlaceholderText(_HINTS.get(column.natural_kind or column.kind, ""))
        with QSignalBlocker(self.labels):
            self.labels.clear()
            for level in column.levels:
                QListWidgetItem(level, self.labels).setCheckState(Qt.CheckState.Unchecked)
        self.preview()

    @property
    def _asks_for_labels(self) -> bool:
        return self.labels.count() > 0 and self.comparison.currentData() in (Comparison.EQUAL, Comparison.UNEQUAL)

    def preview(self) -> None:
        self.form.setRowVisible(self.labels, self._asks_for_labels)
        self.form.setRowVisible(self.value, not self._asks_for_labels)
        self.value.setEnabled(self.comparison.currentData() is not None)
        super().preview()

    def step_maker(self) -> StepMaker:
        name, sign = self.column.currentText(), self.comparison.currentData()
        if sign is None:
            return lambda _: [KeepRows(name, Comparison.UNEQUAL, ("",))]
        values = tuple(filter(None, [self.value.text().strip()]))
        if self._asks_for_labels:
            items = map(self.labels.item, range(self.labels.count()))
            values = tuple(item.text() for item in items if item.checkState() is Qt.CheckState.Checked)
        return lambda _: [KeepRows(name, Comparison(sign), values)] if values else []

    def describe(self, steps: Sequence[Step], after: Table) -> str:
        return f"Keeps {len(after):,} of the {row_count(len(self.table))}."
