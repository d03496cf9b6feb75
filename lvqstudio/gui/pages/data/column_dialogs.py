"""Asking for the name and unit of columns, and for their missing codes."""

from collections.abc import Sequence

from PySide6.QtWidgets import QLineEdit, QWidget

from lvqstudio.data.column import Column
from lvqstudio.data.preparation.columns import MarkMissing, naming_steps
from lvqstudio.data.preparation.typed_values import split_values
from lvqstudio.data.summary.columns import summarise
from lvqstudio.data.table import Step, Table
from lvqstudio.gui.pages.data.step_dialog import StepDialog, StepMaker
from lvqstudio.gui.services import Services
from lvqstudio.gui.widgets.forms import add_row
from lvqstudio.phrases import counted, listed
from lvqstudio.study.data import Data


class NameDialog(StepDialog):
    """Several columns can share a unit, but not a name."""

    def __init__(self, parent: QWidget, services: Services, data: Data, selected: Sequence[Column]) -> None:
        super().__init__(parent, services, data, "Name and unit")
        self._columns = selected
        self.name = QLineEdit(selected[0].bare_name)
        self.unit = QLineEdit(selected[0].unit, placeholderText="such as mg/dL")
        add_row(self.form, "Name", self.name, "")
        add_row(self.form, "Unit", self.unit, "The unit that the numbers are in already.")
        self.form.setRowVisible(self.name, len(selected) == 1)
        self.lay_out(f"For {listed((each.name for each in selected), 3)}. The numbers are not converted.")
        self.name.selectAll()

    def step_maker(self) -> StepMaker:
        name = self.name.text().strip() if len(self._columns) == 1 else None
        steps = naming_steps(self._columns, name, self.unit.text().strip())
        return lambda _: steps


class MissingDialog(StepDialog):
    def __init__(self, parent: QWidget, services: Services, data: Data, selected: Sequence[Column]) -> None:
        super().__init__(parent, services, data, "Missing codes")
        self._names = tuple(column.name for column in selected)
        self.codes = QLineEdit(placeholderText="such as -99; 999")
        add_row(self.form, "Codes", self.codes, "Put a semicolon between codes.")
        self.lay_out(f"These values mean “missing” in {listed(self._names, 3)}. Other columns keep them.")
        self.codes.textChanged.connect(self.preview)

    def step_maker(self) -> StepMaker:
        names, codes = self._names, split_values(self.codes.text())
        return lambda _: [MarkMissing(names, codes)] if codes else []

    def describe(self, steps: Sequence[Step], after: Table) -> str:
        pairs = [(self.table.column(name), after.column(name)) for name in self._names]
        count = sum(int(new.is_missing().sum() - old.is_missing().sum()) for old, new in pairs if new is not old)
        if not count:
            return "No cell holds such a code. It will still be taken as missing in a later file."
        rest = f" The rest: {summarise(pairs[0][1]).extent}." if len(pairs) == 1 else ""
        return f"{counted(count, 'cells')} will be missing.{rest}"
