"""The Data page."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from lvqstudio.analysis.columns.statistics import telling_column
from lvqstudio.analysis.overview import Overview
from lvqstudio.analysis.spectra.curves import Spectra
from lvqstudio.data.column import Column
from lvqstudio.data.io.other_tables import sheet_of
from lvqstudio.data.preparation.join import Join
from lvqstudio.data.preparation.steps import ChooseClass, TakeNoClass
from lvqstudio.data.table import Note, Table
from lvqstudio.gui.pages.data.class_list import ClassList
from lvqstudio.gui.pages.data.column_list import ColumnList
from lvqstudio.gui.pages.data.column_views import ColumnViews
from lvqstudio.gui.pages.data.derive_dialog import DeriveDialog
from lvqstudio.gui.pages.data.editing import Editing
from lvqstudio.gui.pages.data.join_dialog import JoinDialog
from lvqstudio.gui.pages.data.keep_dialog import KeepDialog
from lvqstudio.gui.pages.data.notes_panel import NotesPanel
from lvqstudio.gui.pages.data.reading_button import reading_button, show_reading
from lvqstudio.gui.pages.data.row_meaning import RowMeaning
from lvqstudio.gui.pages.data.step_dialog import ColumnForm, ask
from lvqstudio.gui.pages.data.step_list import StepList
from lvqstudio.gui.pages.data.table_views import TableViews
from lvqstudio.gui.pages.data.window_dialog import WindowDialog
from lvqstudio.gui.pages.leave_out import leave_out_button
from lvqstudio.gui.services import Services
from lvqstudio.gui.session import Highlight, Session
from lvqstudio.gui.widgets.banner import Action, Banner, menu_button
from lvqstudio.gui.widgets.basics import STRETCH, ElidedLabel, button, column, combo, holder, label, row, split
from lvqstudio.gui.widgets.icons import icon
from lvqstudio.gui.widgets.table_view import TableView
from lvqstudio.storage.tables import FORMATS, save_cleaned

_NO_CLASS = "(nothing)"


class DataPage(QStackedWidget):
    help_topic = "window.md#data"
    train_requested = Signal()

    def __init__(self, services: Services, session: Session) -> None:
        super().__init__()
        self._services, self._session = services, session
        self._shown: Table | None = None
        self._highlight: Highlight | None = None

    def build(self) -> Iterator[None]:
        services, session = self._services, self._session
        self.problem = Banner(closable=True)
        self._editing = Editing(services.jobs, session, self.problem, services.dialogs)
        self.notes = NotesPanel(self._remedies)
        self.columns, self.classes = ColumnList(services, self._editing), ClassList(services, self._editing)
        yield
        self.views, self.rows = ColumnViews(services), TableView(services, "Rows", numbered=True)
        yield
        self.pictures = TableViews(services, session, self._editing, self.views)
        self.rows_title = ElidedLabel("Rows", bold=True)
        self.all_rows_button = button("Show all rows", lambda: session.set_highlight(None), style="link")
        self.leave_button = leave_out_button(session, self.rows, self._selected_rows)
        heading = row(self.rows_title, self.all_rows_button, STRETCH, self.leave_button, self.rows.more)
        rows = holder(column(heading, self.rows, margin=8, spacing=2), "card")
        self.steps = StepList(self._editing)
        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        left = split(down, (self.columns, 8), (self.classes, 5))
        self._below = split(across, (rows, 4), (self.steps, 3))
        self._right = split(down, (self.pictures, 9), (self._below, 5))
        self._body = body = split(across, (left, 9), (self._right, 11))
        self.columns.widened.connect(self._make_room)
        self.notes.expanded.connect(body.setHidden)
        box = column(self._heading(), self.problem, self.notes, body)
        box.setContentsMargins(0, 8, 0, 0)
        box.setStretch(2, 1)
        box.setStretch(3, 1000)
        hint = label("No table is open. Choose File, Open, or drop one here.", muted=True)
        hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(hint)
        self.addWidget(holder(box))
        self.columns.view.clicked.connect(self.pictures.show_columns)
        self.columns.selection_changed.connect(self._show_selected_columns)
        session.data_changed.connect(self._data_changed)
        session.highlight_changed.connect(self._follow_highlight)
        session.selection_changed.connect(self._follow_run)
        session.runs_changed.connect(self._follow_run)

    def _make_room(self, for_statistics: bool) -> None:
        self._below.setHidden(for_statistics)
        self.classes.setHidden(for_statistics)
        self.views.stack(for_statistics)
        if for_statistics:
            self.pictures.show_columns()
        self._body.setSizes([15_000, 5000] if for_statistics else [9000, 11_000])

    def _follow_run(self) -> None:
        entry, table = self._session.selected, self._shown
        if self.isVisible():
            is_own = entry and entry.data and entry.data.table is table
            self.columns.show_run((entry.name, entry.run) if entry and entry.run and is_own else None)

    def _heading(self) -> QWidget:
        self._names = QStringListModel(self)
        self.class_choice = combo("Class column", "The column that the model learns to predict.")
        self.class_choice.setMinimumContentsLength(14)
        self.class_choice.setMaximumWidth(20 * self.fontMetrics().height())
        self.class_choice.setModel(self._names)
        self.class_choice.activated.connect(self._choose_class)
        self.meaning = RowMeaning(self._editing)
        self.reading_button = reading_button()
        changes: list[Action] = [
            ("Join a sheet or file…", self._join),
            ("Turn the table: cases are in columns", self._editing.turn),
            ("Keep rows…", partial(self._ask, KeepDialog)),
            ("Derive a column…", partial(self._ask, DeriveDialog)),
            ("Cut recordings into windows…", partial(self._ask, WindowDialog)),
        ]
        self.prepare_button = menu_button("Prepare", changes, "Join, turn or filter the table, or add a column.")
        self.undo_button = button("Undo", self._session.undo, "Take back the last change to the table.")
        self.redo_button = button("Redo", self._session.redo)
        self.undo_button.setIcon(icon("undo"))
        self.redo_button.setIcon(icon("redo"))
        self.save_button = button(
            "Save table…", self.save_table, "Save the table as it now is, without its ignored columns."
        )
        self.train_button = button(
            "Train", self.train_requested.emit, "Train with the settings on the Train page.", "primary"
        )
        self.train_button.setIcon(icon("play", "white"))
        buttons = (self.undo_button, self.redo_button, self.save_button, self.train_button)
        choices = label("Class", bold=True), self.class_choice, self.meaning, self.reading_button, self.prepare_button
        box = row(*choices, STRETCH, *buttons, spacing=6)
        box.setStretch(1, 4)
        return holder(box)

    def _choose_class(self, at: int) -> None:
        names = self._names.stringList()
        self._editing.apply(TakeNoClass() if at == len(names) - 1 else ChooseClass(names[at]))

    def _join(self) -> None:
        if data := self._session.data:
            JoinDialog(self, self._services, data).run(self._editing)

    def _ask(self, form: ColumnForm) -> None:
        ask(form, self, self._services, self._editing, [each.name for each in self.columns.selected])

    def _selected_rows(self) -> Highlight | None:
        """Those that are selected in the list, or else all that it shows of a selection on another page."""
        table, rows = self.rows.cells.table, self.rows.selected_rows()
        return Highlight(table, rows, "") if table is not None and len(rows) else self._session.highlight_of(table)

    def _remedies(self, note: Note) -> list[Action]:
        """A workbook's other sheets can be joined, as well as read instead."""
        remedies = [self._editing.remedy(choice) for choice in note.choices]
        return [("Join a sheet…", self._join), *remedies] if self._offers_sheets(note) else remedies

    def _offers_sheets(self, note: Note) -> bool:
        return self._shown is not None and any(sheet_of(choice, self._shown) for choice in note.choices)

    def save_table(self) -> None:
        if not (data := self._session.data):
            return
        stem = data.source.stem if isinstance(data.source, Path) else "table"
        if path := self._services.dialogs.save("Save the table", f"{stem} cleaned", FORMATS):
            self._services.save(path, partial(save_cleaned, data.table, path))

    def _data_changed(self) -> None:
        assert self._session.data
        table = self._session.data.table
        self.setCurrentIndex(1)
        self.undo_button.setEnabled(self._session.can_undo)
        self.redo_button.setEnabled(self._session.can_redo)
        names = list(table.by_name)
        self._names.setStringList([*names, _NO_CLASS])
        self.meaning.show_table(table)
        self.class_choice.setCurrentIndex(names.index(table.class_column.name) if table.class_column else len(names))
        self._show_rows()
        show_reading(self.reading_button, table.settings, self._editing.remedy)
        self.steps.show_steps(self._session.data.listed_steps)
        self._services.jobs.start(
            "overview",
            lambda progress: (Overview.of(table, progress), telling_column(table), Spectra.of(table)),
            lambda found: self._show_overview(table, *found),
            "Checking the table",
        )

    def showEvent(self, _event: object) -> None:
        self._follow_highlight()
        self._follow_run()

    def _follow_highlight(self) -> None:
        if self.isVisible() and self._session.data and self._session.highlight is not self._highlight:
            self._show_rows()

    def _show_rows(self) -> None:
        assert self._session.data
        self._highlight, table = self._session.highlight, self._session.data.table
        highlight = self._session.highlight_of(table)
        self.rows.show_table(table, rows=highlight.rows if highlight else None)
        self.views.mark(highlight.rows if highlight else None)
        self.rows_title.setText(highlight.summary if highlight else "Rows")
        self.all_rows_button.setVisible(highlight is not None)

    def _show_overview(self, table: Table, overview: Overview, opening: Column, spectra: Spectra | None) -> None:
        self._shown = table
        if (spectra is not None) != self.pictures.has_spectra:
            self._right.setSizes([11_000, 3000] if spectra else [9000, 5000])
        self.pictures.show_table(table, spectra)
        obstacles = [(Note(overview.obstacle), "error")] if overview.obstacle else []
        # A class that is spelt in two ways comes first, since merging it can settle the other warnings.
        class_name = table.class_column.name if table.class_column else ""
        misspelt = [note for note in table.notes if note.about_values and note.about == (class_name,)]
        warnings = [(note, "warning") for note in (*misspelt, *overview.warnings)]
        notes = [(note, "note") for note in (*overview.wild_values, *table.notes) if note not in misspelt]
        if self._session.data and any(isinstance(step, Join) and step.sheet for step in self._session.data.steps):
            notes = [(note, level) for note, level in notes if not self._offers_sheets(note)]
        # The other notes depend on the class, so a question about it comes before them all.
        ranked = sorted([*obstacles, *warnings, *notes], key=lambda entry: not entry[0].is_question)
        if obstacles:  # the class may well be on another sheet
            ranked.sort(key=lambda entry: not self._offers_sheets(entry[0]))
        self.notes.show_notes(ranked)
        self.columns.show_columns(table, overview.columns, opening)
        self._follow_run()
        self.classes.show_classes(overview, class_name)

    def _show_selected_columns(self) -> None:
        if self._shown is not None:
            self.views.show_columns(self._shown, self.columns.selected)
