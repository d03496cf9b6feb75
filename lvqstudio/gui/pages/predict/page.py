"""The Predict page: a file or one typed case, each row with its explanation."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit, QTableView, QTabWidget, QWidget

from lvqstudio.analysis.explanation.explanation import explain
from lvqstudio.analysis.explanation.prediction import (
    FLAGS,
    PREDICTED,
    by_input_row,
    prediction_notes,
    prediction_summary,
    prediction_table,
)
from lvqstudio.analysis.prototypes.summaries import PrototypeSummaries
from lvqstudio.analysis.runs.run import Run
from lvqstudio.data.io.extensions import EXTENSIONS
from lvqstudio.data.table import Table
from lvqstudio.errors import InputError
from lvqstudio.gui.background.jobs import ReportProgress
from lvqstudio.gui.faults import show_error
from lvqstudio.gui.pages.predict.case_form import CaseForm, typed_case
from lvqstudio.gui.pages.predict.explanation_view import ExplanationView
from lvqstudio.gui.pages.run_page import RunPage
from lvqstudio.gui.services import Services
from lvqstudio.gui.session import Session
from lvqstudio.gui.widgets.banner import Banner
from lvqstudio.gui.widgets.basics import STRETCH, button, card, column, label, row, split
from lvqstudio.gui.widgets.table_view import TableView
from lvqstudio.model.codebook_table import typical_case
from lvqstudio.model.encoding.text import TextBlock
from lvqstudio.model.model import Model
from lvqstudio.storage.tables import FORMATS, save_results
from lvqstudio.study.data import Source, read_source

_FILE_TAB, _CASE_TAB = range(2)
_HINT = "Choose or drop a table of new cases. Its columns match by name, in any order, and it needs no classes."


@dataclass(frozen=True, eq=False)
class _Predictions:
    """A file's cases with their answers, as they are saved and as they are shown."""

    cases: Table
    table: Table
    on_screen: Table
    summary: str
    notes: list[str]

    @classmethod
    def of(cls, model: Model, training: Table | None, source: Source, progress: ReportProgress) -> "_Predictions":
        cases = model.encoding.cases(read_source(source, progress, model.read_options))
        table = prediction_table(model, cases, progress)
        summary = f"{cases.name}: {prediction_summary(model, cases, table, training)}"
        return cls(cases, table, _answers_first(table, cases), summary, prediction_notes(model, cases))

    def save(self, path: Path, progress: ReportProgress) -> None:
        save_results(by_input_row(self.table, self.cases), path, progress)


def _answers_first(table: Table, cases: Table) -> Table:
    """The column that names the cases, the answers, the flags that some row has, and then the rest."""
    own, added = table.columns[: len(cases.columns)], table.columns[len(cases.columns) :]
    first = [
        each for each in added if each.name == PREDICTED or (each.name in FLAGS and each.values.astype(bool).any())
    ]
    last = [each for each in added if each.name not in (PREDICTED, *FLAGS)]
    names = [each for each in own if each.names_cases][:1]
    return replace(table, columns=(*names, *first, *(each for each in own if each not in names), *last))


def _not_needed(model: Model) -> str:
    if not model.unused:
        return ""
    count = len(model.unused.features)
    return f"The model does not need the other {'column' if count == 1 else f'{count:,} columns'}."


class PredictPage(RunPage):
    def __init__(self, services: Services, session: Session) -> None:
        super().__init__(services, session, "There is no model yet. Train one, or open one that you saved.")
        self.summaries: PrototypeSummaries | None = None
        self.predictions: _Predictions | None = None
        self.source: Source | None = None

    @property
    def help_topic(self) -> str:
        return "predicting.md#one-case" if self.run and self.tabs.currentIndex() == 1 else "predicting.md"

    def build(self) -> Iterator[None]:
        self.why, self.form, self.tabs = ExplanationView(self._services), CaseForm(), QTabWidget()
        yield
        self.tabs.addTab(self._file_tab(), "A file")
        self.typed_text, self._typing_hint = QPlainTextEdit(tabChangesFocus=True), label(muted=True, wrap=True)
        self.typed_text.setAccessibleName("The document")
        self.typed_text.textChanged.connect(self._explain)
        self.tabs.addTab(card(self._typing_hint, self.form, self.typed_text), "One case")
        self.tabs.currentChanged.connect(self._explain)
        self.form.changed.connect(self._explain)
        self.set_content(column(self.outdated, split(Qt.Orientation.Horizontal, (self.tabs, 6), (self.why, 5))))

    def _file_tab(self) -> QWidget:
        self.summary, self.notes = label(_HINT, wrap=True), Banner()
        self.rows = TableView(self._services, "Predictions", numbered=True)
        self.rows.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.rows.selectionModel().selectionChanged.connect(self._explain)
        self.rows.sorted.connect(lambda: self.rows.selectRow(0))
        self.open_button = button("Choose a file…", self._choose_file, style="primary")
        self.try_button = button("Try changes", self._try_changes, "Put the selected row into the form for one case.")
        self.save_button = button("Save predictions…", self._save)
        self.folder_button = button("A folder…", self._choose_folder, "With one text file for each document.")
        buttons = row(
            self.open_button, self.folder_button, STRETCH, self.try_button, self.save_button, self.rows.more, spacing=4
        )
        return card(buttons, self.summary, self.notes, self.rows)

    def show_run(self, run: Run) -> None:
        self.summaries = None
        self.with_summaries(run, self._show_summaries)

    def _show_summaries(self, summaries: PrototypeSummaries) -> None:
        self.summaries, encoding = summaries, summaries.model.encoding
        kind = encoding.kind
        can_be_typed = kind.has_columns or kind.is_text
        self.tabs.setTabVisible(_CASE_TAB, can_be_typed)
        self.try_button.setVisible(can_be_typed)
        for each in (self.typed_text, self.folder_button):
            each.setVisible(kind.is_text)
        self.form.setVisible(kind.has_columns)
        action = "Type or paste a text" if kind.is_text else "Change a value"
        self._typing_hint.setText(f"{action}, and the answer follows. {_not_needed(summaries.model)}".strip())
        self._predict()
        if not kind.has_columns:
            return
        if self.form.encoding and self.form.encoding.features == encoding.features:
            self.form.encoding = encoding
            self._explain()
        elif known := summaries.known:
            self.form.show_case(encoding, known.task.table, int(known.task.rows[0]))
        else:
            self.form.show_case(encoding, typical_case(encoding), 0)
        show_ranges = partial(self.form.show_ranges, encoding)
        self._services.jobs.start("usual range", lambda _: summaries.model.usual_range(), show_ranges)

    def take(self, source: Source) -> None:
        self.source = source
        self.tabs.setCurrentIndex(_FILE_TAB)
        self._predict()

    def _choose_file(self) -> None:
        if path := self._services.dialogs.open("Choose the new cases", "Tables", EXTENSIONS):
            self.take(path)

    def _choose_folder(self) -> None:
        if path := self._services.dialogs.folder("Choose a folder of new documents"):
            self.take(path)

    def _predict(self) -> None:
        self._show_predictions(None)
        if self.summaries and self.source:
            known = self.summaries.known
            work = partial(_Predictions.of, self.summaries.model, known.task.source if known else None, self.source)
            self._services.jobs.start(
                "predict", work, self._show_predictions, "Predicting", partial(show_error, self.notes)
            )

    def _show_predictions(self, predictions: _Predictions | None) -> None:
        self.predictions = predictions
        self.summary.setText(predictions.summary if predictions else _HINT)
        self.notes.say_several(predictions.notes if predictions else ())
        self.rows.show_table(predictions.on_screen if predictions else None)
        for each in (self.try_button, self.save_button):
            each.setEnabled(predictions is not None)
        self.rows.selectRow(0)
        self._explain()

    def _explain(self) -> None:
        jobs, summaries, selected = self._services.jobs, self.summaries, self.rows.selected_rows()
        typing, text = self.tabs.currentIndex() == _CASE_TAB, self.typed_text.toPlainText()
        case: Callable[[], Table]  # called in the background, where a value that cannot be read is reported
        if summaries and typing and summaries.model.encoding.kind.is_text and text.strip():
            case, at = partial(typed_case, summaries.model.encoding, {0: text}), 0
        elif summaries and typing and self.form.encoding is summaries.model.encoding:
            case, at = self.form.case(), 0
        elif summaries and not typing and self.predictions and len(selected):
            cases = self.predictions.cases
            case, at = lambda: cases, int(selected[0])
        else:
            jobs.cancel("explain")
            self.why.show_instead("The reasons for each answer will appear here.")
            return
        jobs.start(
            "explain",
            lambda _: explain(summaries.model, case(), at, summaries.known),
            self.why.show_explanation,
            failed=self._cannot_explain,
        )

    def _cannot_explain(self, error: Exception) -> None:
        if isinstance(error, InputError):
            self.why.show_instead(str(error))
        else:
            self._services.jobs.failed.emit(error)

    def _try_changes(self) -> None:
        if self.summaries and self.predictions and len(selected := self.rows.selected_rows()):
            encoding = self.summaries.model.encoding
            if block := encoding.find(TextBlock):
                self.typed_text.setPlainText(block.text_of(self.predictions.cases, int(selected[0])))
            else:
                self.form.show_case(encoding, self.predictions.cases, int(selected[0]))
            self.tabs.setCurrentIndex(_CASE_TAB)

    def _save(self) -> None:
        stem = self.source.stem if isinstance(self.source, Path) else ""
        predictions = self.predictions
        if predictions and (path := self._services.dialogs.save("Save the predictions", f"{stem} predicted", FORMATS)):
            self._services.save(path, partial(predictions.save, path))
