"""Asking which sheet or file is to be joined, and by which ID."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from lvqstudio.data.io.extensions import EXTENSIONS
from lvqstudio.data.io.other_tables import OtherTable, first_with_shared_id, other_sheets, sheet_of
from lvqstudio.data.options import ReadOptions
from lvqstudio.data.preparation.join import Join, Match, shared_id
from lvqstudio.data.table import Remedy, Step, Table
from lvqstudio.errors import InputError
from lvqstudio.gui.faults import show_error
from lvqstudio.gui.pages.data.editing import Editing
from lvqstudio.gui.pages.data.notes_panel import NotesPanel
from lvqstudio.gui.pages.data.reading_button import reading_button, show_reading
from lvqstudio.gui.pages.data.step_dialog import StepDialog, StepMaker, column_choice, list_columns
from lvqstudio.gui.services import Services
from lvqstudio.gui.widgets.banner import Action
from lvqstudio.gui.widgets.basics import button, combo, holder, row
from lvqstudio.gui.widgets.forms import add_row
from lvqstudio.gui.widgets.table_view import TableView
from lvqstudio.parallel.progress import Progress
from lvqstudio.phrases import listed
from lvqstudio.study.data import Data

_READING = "read the table to join"
_Reading = tuple[OtherTable, Table, tuple[str, str] | None]  # with the two columns of IDs


class JoinDialog(StepDialog):
    def __init__(self, parent: QWidget, services: Services, data: Data) -> None:
        super().__init__(parent, services, data, "Join a sheet or file")
        self._offered: list[OtherTable] = []
        self._other: Table | None = None
        self.source = combo("Table")
        self.on, self.their_on = column_choice("ID here", self.table.columns), column_choice("ID there")
        self.repeats = QCheckBox("Repeat a row for each of its matches")
        self.repeats.hide()
        self.rows = TableView(services, "Rows to join")
        self.rows.show_table(None)
        self.notes = NotesPanel(lambda note: [self._remedy(choice) for choice in note.choices if choice.options])
        self.notes.expanded.connect(self.rows.setHidden)
        self.reading_button = reading_button()
        sources = row(self.source, button("Another file…", self._choose_file), self.reading_button)
        sources.setStretch(0, 1)
        add_row(self.form, "Table", holder(sources), "")
        add_row(self.form, "ID here", self.on, "The column of the open table that names each case.")
        add_row(self.form, "ID there", self.their_on, "The column of the other table that holds the same IDs.")
        self.lay_out(
            "The other table's columns are added to the rows that have the same ID.",
            self.notes,
            self.rows,
            self.repeats,
        )
        self.resize(50 * self.fontMetrics().height(), 36 * self.fontMetrics().height())
        self.source.activated.connect(self._read)
        for signal in (self.on.activated, self.their_on.activated, self.repeats.toggled):
            signal.connect(self.preview)

    def run(self, editing: Editing) -> None:
        joined = {step.sheet for step in self.data.steps if isinstance(step, Join)}
        if isinstance(path := self.data.source, Path) and path.exists():
            sheets = [sheet for sheet in other_sheets(self.table) if sheet not in joined]
            self._offer([OtherTable(path, sheet, is_same_file=True) for sheet in sheets])
        if self._offered:
            self._read(0, or_next=True)
        if self._offered or self._choose_file():
            super().run(editing)
        self.services.jobs.cancel(_READING)
        self.deleteLater()

    def _offer(self, tables: list[OtherTable]) -> None:
        for table in tables:
            if table not in self._offered:
                self._offered.append(table)
                self.source.addItem(table.title)

    def _choose_file(self) -> bool:
        if path := self.services.dialogs.open("Join a file", "Tables", EXTENSIONS):
            own_sheets = (each for each in self._offered if each.is_same_file and each.path == path)
            self._offer([chosen := next(own_sheets, OtherTable(path))])
            self._read(self._offered.index(chosen))
        return path is not None

    def _read(self, at: int, or_next: bool = False) -> None:
        """With `or_next`, go on to the first sheet that shares an ID."""
        choices = self._offered[at : None if or_next else at + 1]
        self.source.setCurrentIndex(at)
        self._start_reading(partial(first_with_shared_id, self.table, choices))

    def _remedy(self, choice: Remedy) -> Action:
        return choice.label, partial(self._read_again, choice.options)

    def _read_again(self, options: ReadOptions | None) -> None:
        chosen = self._offered[self.source.currentIndex()]

        def work(progress: Progress) -> _Reading:
            rows = chosen.read(progress, options)
            return chosen, rows, shared_id(self.table, rows)

        self._start_reading(work)

    def _start_reading(self, work: Callable[[Progress], _Reading]) -> None:
        self._other = None
        self.rows.show_table(None)
        self.notes.show_notes([])
        self.reading_button.hide()
        self.outcome.say("Reading…")
        self.services.jobs.start(_READING, work, self._show, failed=partial(show_error, self.outcome))

    def _show(self, result: _Reading) -> None:
        chosen, self._other, ids = result
        self.source.setCurrentIndex(self._offered.index(chosen))
        if chosen.sheet is None:
            self._offer([replace(chosen, sheet=sheet) for sheet in other_sheets(self._other)])
        self.rows.show_table(self._other)
        self._show_guesses(self._other)
        list_columns(self.their_on, self._other.columns)
        if ids:
            self.on.setCurrentText(ids[0])
            self.their_on.setCurrentText(ids[1])
        self.preview()

    def _show_guesses(self, other: Table) -> None:
        """They can be changed only here. Its other sheets are in the list of tables."""

        def reads_again(choices: Sequence[Remedy]) -> bool:
            return any(choice.options for choice in choices) and not any(sheet_of(each, other) for each in choices)

        self.notes.show_notes([(note, "note") for note in other.notes if reads_again(note.choices)])
        show_reading(self.reading_button, [each for each in other.settings if reads_again(each.choices)], self._remedy)

    def preview(self) -> None:
        super().preview()
        if (other := self._other) is not None:
            match = Match(self.table.column(self.on.currentText()), other.column(self.their_on.currentText()))
            self.services.jobs.start(_READING, lambda _: match.repeats_rows, self.repeats.setVisible)

    def step_maker(self) -> StepMaker:
        if (other := self._other) is None:
            raise InputError("There is no table to join yet. Choose one, and wait until its rows show.")
        chosen, ids = self._offered[self.source.currentIndex()], (self.on.currentText(), self.their_on.currentText())
        repeats, guesses = self.repeats.isChecked(), not self.data.has_chosen_class
        return lambda table: [replace(chosen.join(table, other, ids), repeats_rows=repeats, guesses_class=guesses)]

    def describe(self, steps: Sequence[Step], after: Table) -> str:
        [step] = steps
        assert isinstance(step, Join)
        longer = f" The table will have {len(after):,} rows." if len(after) > len(self.table) else ""
        return f"Adds {listed(step.writes, 4)}. {step.match(self.table).summary(step.source)}{longer}"
