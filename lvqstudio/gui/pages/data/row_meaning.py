"""What a row of the table is: a case, a document, a time point of a sequence, or a whole series."""

from PySide6.QtWidgets import QDialog, QWidget

from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.roles import case_kinds
from lvqstudio.data.table import Table
from lvqstudio.gui.dialogs import ok_and_cancel
from lvqstudio.gui.pages.data.editing import Editing
from lvqstudio.gui.widgets.basics import column, combo, label, row
from lvqstudio.gui.widgets.forms import add_row, form_layout

_CASE, _DOCUMENT, _TIME_POINT, _SERIES = range(4)
_HELP = (
    "A document is classified by its words. A recording or a movement has several rows, one for each time "
    "point. A series is one such recording along the columns of a row."
)
_MOST_OFFERED = 200


class RowMeaning(QWidget):
    def __init__(self, editing: Editing) -> None:
        super().__init__()
        self._editing = editing
        self._table: Table | None = None
        self.choice = combo("Each row is", _HELP)
        self.choice.addItems(["a case", "a document…", "a time point…", "a series"])
        self.choice.setMinimumContentsLength(10)
        self.choice.activated.connect(self._choose)
        self.setLayout(row(label("Each row is", bold=True), self.choice, spacing=6))

    def show_table(self, table: Table) -> None:
        self._table = table
        meanings = {Role.TEXT: _DOCUMENT, Role.SEQUENCE: _TIME_POINT, Role.SERIES: _SERIES}
        self.choice.setCurrentIndex(next((at for role, at in meanings.items() if table.with_role(role)), _CASE))

    def _choose(self, meaning: int) -> None:
        if (table := self._table) is None:
            return
        self.show_table(table)  # until the change has been made
        columns = [each for each in table.columns if each.role is not Role.CLASS]
        if meaning == _CASE:
            self._editing.apply(case_kinds.ReadAsRows())
        elif meaning == _SERIES:
            self._editing.apply(case_kinds.ReadAsSeries(columns=()))
        elif meaning == _DOCUMENT:
            columns.sort(key=lambda each: (each.kind is not Kind.TEXT, each.role is Role.ID))
            if names := self._ask("Documents", {"The words are in": _names(columns)}):
                self._editing.apply(case_kinds.ReadAsDocuments(names))
        else:
            by_name = sorted(columns, key=lambda each: (each.role is not Role.SEQUENCE, each.role is Role.FEATURE))
            times = [each for each in columns if each.kind in (Kind.NUMERIC, Kind.DATE)]
            known = _names([each for each in times if each.role is Role.TIME])
            offered = {
                "Each sequence is named in": _names(by_name),
                "Time points are ordered by": [*known, None, *_names(times)],
            }
            if names := self._ask("Sequences", offered):
                self._editing.apply(case_kinds.ReadAsSequences(sequence=names[0], time=names[1]))

    def _ask(self, title: str, offered: dict[str, list[str | None]]) -> tuple[str, ...]:
        dialog, form = QDialog(self), form_layout()
        dialog.setWindowTitle(title)
        choices = [combo(name) for name in offered]
        for choice, (name, options) in zip(choices, offered.items(), strict=True):
            for option in dict.fromkeys(options):
                choice.addItem("The order of the rows" if option is None else option, option)
            choice.setMinimumContentsLength(22)
            add_row(form, name, choice, "")
        dialog.setLayout(column(form, ok_and_cancel(dialog), margin=12))
        answers = tuple(choice.currentData() for choice in choices) if dialog.exec() and choices[0].count() else ()
        dialog.deleteLater()
        return answers


def _names(columns: list[Column]) -> list[str | None]:
    return [each.name for each in columns[:_MOST_OFFERED]]
