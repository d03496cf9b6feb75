"""Asking how a new column is to be worked out."""

from collections.abc import Sequence

from PySide6.QtCore import QItemSelectionModel
from PySide6.QtWidgets import QLineEdit, QListView, QWidget

from lvqstudio.data.column import Column
from lvqstudio.data.preparation.derive import Derive, Operation, formula
from lvqstudio.data.summary.columns import summarise
from lvqstudio.data.table import Step, Table
from lvqstudio.errors import InputError
from lvqstudio.gui.pages.data.step_dialog import StepDialog, StepMaker, column_choice, list_columns
from lvqstudio.gui.services import Services
from lvqstudio.gui.widgets.basics import combo, label
from lvqstudio.gui.widgets.forms import add_row
from lvqstudio.gui.widgets.table_view import selection_of
from lvqstudio.phrases import row_count
from lvqstudio.study.data import Data

_WORDS = {
    Operation.RATIO: ("Of", "Divided by"),
    Operation.DIFFERENCE: ("Of", "Minus"),
    Operation.DAYS: ("From", "To"),
}


class DeriveDialog(StepDialog):
    def __init__(self, parent: QWidget, services: Services, data: Data, selected: Sequence[Column]) -> None:
        super().__init__(parent, services, data, "Derive a column")
        self._selected = selected
        self.operation, self.name = combo("Operation"), QLineEdit()
        self.operation.addItems([operation.capitalize() for operation in Operation])
        self.first, self.second = column_choice("First column"), column_choice("Second column")
        self.terms = QListView(uniformItemSizes=True)
        self.terms.setModel(self.first.model())
        self.terms.setSelectionMode(QListView.SelectionMode.MultiSelection)
        self.terms.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self._words = label(), label()
        add_row(self.form, "Operation", self.operation, "")
        self.form.addRow(self._words[0], self.first)
        self.form.addRow(self._words[1], self.second)
        add_row(self.form, "Of", self.terms, "Click each column that is to be added.")
        add_row(self.form, "Name", self.name, "")
        self.lay_out("The new column is a feature. A model works it out again for every new case.")
        if len(selected) > 2:
            self.operation.setCurrentIndex(list(Operation).index(Operation.SUM))
        elif selected and selected[0].kind is Operation.DAYS.kind:
            self.operation.setCurrentIndex(list(Operation).index(Operation.DAYS))
        self._show_operation()
        self.operation.currentIndexChanged.connect(self._show_operation)
        changes = self.first.activated, self.second.activated, self.terms.selectionModel().selectionChanged
        for signal in (*changes, self.name.textEdited):
            signal.connect(self.preview)

    @property
    def _operation(self) -> Operation:
        return list(Operation)[self.operation.currentIndex()]

    def _show_operation(self) -> None:
        operation = self._operation
        fitting = [column for column in self.table.columns if column.kind is operation.kind]
        self._fitting = [column.name for column in fitting]
        places = {column.name: at for at, column in enumerate(fitting)}
        chosen = [places[column.name] for column in self._selected if column.name in places]
        others = (at for at, column in enumerate(fitting) if not column.is_personal)
        usual = dict.fromkeys([*chosen, *others])
        for choice in (self.first, self.second):
            list_columns(choice, fitting)
        for choice, at in zip((self.first, self.second), usual, strict=False):
            choice.setCurrentIndex(at)
        selection = selection_of(self.first.model(), sorted(chosen))
        self.terms.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        for word, text in zip(self._words, _WORDS.get(operation, ("Of", "")), strict=True):
            word.setText(text)
        self.form.setRowVisible(self.first, operation.inputs is not None)
        self.form.setRowVisible(self.second, operation.inputs == 2)
        self.form.setRowVisible(self.terms, operation.inputs is None)
        self.preview()

    def step_maker(self) -> StepMaker:
        operation = self._operation
        if not self.first.count():
            raise InputError(f"No column is of the kind that this needs, {operation.kind}. Change one with Kind.")
        names = [self.first.currentText(), self.second.currentText()][: operation.inputs]
        if operation.inputs is None:
            names = [self._fitting[at] for at in sorted(index.row() for index in self.terms.selectedIndexes())]
        self.name.setPlaceholderText(formula(operation, [self.table.column(name).bare_name for name in names]))
        step = Derive(self.name.text().strip() or self.name.placeholderText(), operation, tuple(names))
        return lambda _: [step]

    def describe(self, steps: Sequence[Step], after: Table) -> str:
        summary = summarise(after.column(steps[0].writes[0]))
        if summary.missing == len(after):
            return "The new column would be missing in every row."
        gaps = f", and is missing in {row_count(summary.missing)}" if summary.missing else ""
        return f"The new column runs from {summary.extent}{gaps}."
