"""A form that makes steps. It tries them on the table as it is filled in, and says what they would do."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtWidgets import QComboBox, QDialog, QWidget

from lvqstudio.data.column import Column
from lvqstudio.data.table import Step, Table
from lvqstudio.errors import InputError
from lvqstudio.gui.dialogs import ok_and_cancel
from lvqstudio.gui.faults import show_error
from lvqstudio.gui.pages.data.editing import Editing
from lvqstudio.gui.services import Services
from lvqstudio.gui.widgets.banner import Banner
from lvqstudio.gui.widgets.basics import LayoutPart, column, combo, holder, label
from lvqstudio.gui.widgets.forms import form_layout
from lvqstudio.study.data import Data

StepMaker = Callable[[Table], Sequence[Step]]
_KEY = "try steps"


class StepDialog(QDialog):
    def __init__(self, parent: QWidget, services: Services, data: Data, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(34 * self.fontMetrics().height())
        self.services, self.data, self.table = services, data, data.table
        self.form, self.outcome = form_layout(), Banner()
        self._result: Data | None = None

    def lay_out(self, purpose: str, *parts: LayoutPart) -> None:
        room = holder(message := column(self.outcome))
        message.setAlignment(Qt.AlignmentFlag.AlignTop)
        room.setMinimumHeight(3 * self.fontMetrics().height() + 14)  # so that a message moves no button
        box = column(label(purpose, wrap=True), self.form, *parts, room, ok_and_cancel(self), margin=12)
        self.setLayout(box)

    def step_maker(self) -> StepMaker:
        """It runs on another thread, so it must not touch the form. It makes no steps while the form is empty."""
        raise NotImplementedError

    def describe(self, steps: Sequence[Step], after: Table) -> str:
        """On another thread too."""
        text = "; ".join(after.changes[len(self.table.changes) :])
        return f"Result: {text}." if text else "No cell changes."

    def run(self, editing: Editing) -> None:
        if self.exec() and self._result:
            editing.take(self.data, self._result)
        self.services.jobs.cancel(_KEY)
        self.deleteLater()

    def preview(self) -> None:
        self._try(lambda result: self.outcome.say(result[1]))

    def accept(self) -> None:
        """The form closes only if its steps work, so a slip can be corrected where it was made."""
        self._try(self._close_with)

    def _close_with(self, result: tuple[Data | None, str]) -> None:
        self._result = result[0]
        super().accept()

    def _try(self, done: Callable[[tuple[Data | None, str]], object]) -> None:
        failed = partial(show_error, self.outcome)
        try:
            make = self.step_maker()
        except InputError as error:
            self.services.jobs.cancel(_KEY)
            failed(error)
            return

        def work(_progress: object) -> tuple[Data | None, str]:
            steps = make(self.table)
            after = self.data.apply(*steps)
            return (after, self.describe(steps, after.table)) if steps else (None, "")

        self.services.jobs.start(_KEY, work, done, failed=failed)


ColumnForm = Callable[[QWidget, Services, Data, Sequence[Column]], StepDialog]


def ask(form: ColumnForm, parent: QWidget, services: Services, editing: Editing, names: Sequence[str]) -> None:
    """Open a form on these columns. A list may still show those of the table before the last change."""
    if (data := editing.data) and set(names) <= data.table.by_name.keys():
        form(parent, services, data, [data.table.column(name) for name in names]).run(editing)


def column_choice(name: str, columns: Iterable[Column] = ()) -> QComboBox:
    choice = combo(name)
    choice.setModel(QStringListModel(choice))
    list_columns(choice, columns)
    return choice


def list_columns(choice: QComboBox, columns: Iterable[Column]) -> None:
    """Through its model, which is quick for 20,000 names."""
    names = choice.model()
    assert isinstance(names, QStringListModel)
    names.setStringList([each.name for each in columns])
    choice.setCurrentIndex(0)
