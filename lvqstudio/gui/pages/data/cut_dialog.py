"""Asking how a numeric column is to be cut into classes."""

import math
from collections.abc import Callable

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from lvqstudio.data.column import Column
from lvqstudio.data.preparation.steps import CutIntoClasses, equal_count_cuts, equal_width_cuts
from lvqstudio.data.table import Step, Table
from lvqstudio.gui.dialogs import ok_and_cancel
from lvqstudio.gui.widgets.basics import column, combo, label


class CutDialog(QDialog):
    def __init__(self, parent: QWidget, source: Column) -> None:
        super().__init__(parent)
        self.setWindowTitle("Cut into classes")
        self.setMinimumWidth(420)
        self._name = source.name
        self.way = combo("How")
        self.way.addItem("Equal numbers of rows", equal_count_cuts)
        self.way.addItem("Equal widths", equal_width_cuts)
        self.way.addItem("At values that I type", None)
        self.count = QSpinBox(minimum=2, maximum=50)
        self.points = QLineEdit(placeholderText="such as 18.5  25  30")
        self._form = QFormLayout()
        for text, control in (("&How", self.way), ("&Classes", self.count), ("Cut &at", self.points)):
            self._form.addRow(text, control)
        self._hint = label("Put spaces between the values. Each one starts a new class.", muted=True, wrap=True)
        self._buttons = ok_and_cancel(self)
        purpose = f"Ranges of “{source.title}” become the classes. The column itself is then ignored."
        self.setLayout(column(label(purpose, wrap=True), self._form, self._hint, None, self._buttons, margin=12))
        self.way.currentIndexChanged.connect(self._refresh)
        self.points.textChanged.connect(self._refresh)
        self._refresh()

    def step_maker(self) -> Callable[[Table], Step]:
        """Finding the cut points takes a pass over the table, so it is left to another thread."""
        name, count, typed, find = self._name, self.count.value(), self._typed(), self.way.currentData()
        return lambda table: CutIntoClasses(name, tuple(find(table, name, count) if find else typed)).named_for(table)

    def _typed(self) -> list[float]:
        """Nothing, unless every word is a number. A comma inside a word is a decimal mark only where that is usual."""
        words = [word.rstrip(",;").replace(self.locale().decimalPoint(), ".") for word in self.points.text().split()]
        try:
            numbers = list(map(float, words))
        except ValueError:
            return []
        return numbers if all(map(math.isfinite, numbers)) else []

    def _refresh(self) -> None:
        typed = self.way.currentData() is None
        self._form.setRowVisible(self.count, not typed)
        self._form.setRowVisible(self.points, typed)
        self._hint.setVisible(typed)
        self._buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(not typed or bool(self._typed()))
