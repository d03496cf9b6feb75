"""Asking for new names of the values of columns, and for their order."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from lvqstudio.data.column import Column, Role
from lvqstudio.data.preparation.recoding import recoding_steps, value_counts
from lvqstudio.gui.faults import show_error
from lvqstudio.gui.pages.data.editing import Editing
from lvqstudio.gui.pages.data.step_dialog import StepDialog, StepMaker
from lvqstudio.gui.services import Services
from lvqstudio.gui.widgets.basics import STRETCH, button, column, row, tip
from lvqstudio.phrases import listed
from lvqstudio.study.data import Data

_VALUE, _COUNT, _NEW = range(3)
_COUNTING = "count values"


class ValuesDialog(StepDialog):
    def __init__(self, parent: QWidget, services: Services, data: Data, selected: Sequence[Column]) -> None:
        super().__init__(parent, services, data, "Name, recode and order values")
        self._columns = selected
        self._first_order: list[str] = []
        self.values = QTableWidget(0, 3)
        self.values.setAccessibleName("Values")
        self.values.setHorizontalHeaderLabels(["Value", "Rows" if len(selected) == 1 else "Cells", "New name"])
        self.values.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.values.verticalHeader().hide()
        self.values.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.values.setEditTriggers(QTableWidget.EditTrigger.AllEditTriggers)
        moves = button("Move up", partial(self.move_by, -1)), button("Move down", partial(self.move_by, 1))
        self.values.setMinimumHeight(13 * self.fontMetrics().height())
        self.grades = QCheckBox("The classes are grades, in this order")
        self.grades.setToolTip(tip("The results then include the weighted kappa. Moving a class says so too."))
        self.lay_out(
            f"Type a new name or number beside any value of {listed((each.name for each in selected), 3)}. Values "
            "with the same name are merged. Tables, plots and reports follow the order of this list.",
            row(self.values, column(*moves, STRETCH)),
            self.grades,
        )
        first = selected[0]
        self.grades.setVisible(first.role is Role.CLASS and len(first.levels) > 2 and not first.is_ordered)
        failed = partial(show_error, self.outcome)
        services.jobs.start(_COUNTING, lambda _: value_counts(selected), self._show_values, failed=failed)

    def run(self, editing: Editing) -> None:
        super().run(editing)
        self.services.jobs.cancel(_COUNTING)

    def _show_values(self, counts: dict[str, int]) -> None:
        self._first_order = list(counts)
        with QSignalBlocker(self.values):
            self.values.setRowCount(len(counts))
            for line, (value, count) in enumerate(counts.items()):
                for at, text in enumerate((value, f"{count:,}", "")):
                    self.values.setItem(line, at, item := QTableWidgetItem(text))
                    if at != _NEW:
                        item.setFlags(Qt.ItemFlag.NoItemFlags)  # so that Tab goes from name to name
                        item.setForeground(self.palette().text())
        self.values.setFocus()
        self.values.setCurrentCell(0, _NEW)

    def _text(self, line: int, at: int) -> str:
        item = self.values.item(line, at)
        return item.text() if item else ""

    def move_by(self, lines: int) -> None:
        line = self.values.currentRow()
        if min(line, line + lines) < 0 or line + lines >= self.values.rowCount():
            return
        self.values.setCurrentCell(-1, -1)  # which takes in what is being typed
        with QSignalBlocker(self.values):
            for at in range(self.values.columnCount()):
                one, other = self.values.takeItem(line, at), self.values.takeItem(line + lines, at)
                self.values.setItem(line + lines, at, one)
                self.values.setItem(line, at, other)
        self.values.setCurrentCell(line + lines, _NEW)

    def accept(self) -> None:
        self.values.setCurrentCell(-1, -1)
        super().accept()

    def step_maker(self) -> StepMaker:
        lines = [(self._text(line, _VALUE), self._text(line, _NEW).strip()) for line in range(self.values.rowCount())]
        new_names = {value: name or value for value, name in lines}
        is_ordered = self.grades.isChecked() or list(new_names) != self._first_order
        return lambda _: recoding_steps(self._columns, new_names, is_ordered)
