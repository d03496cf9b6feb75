"""The Predict page: a file or one typed case, each row with its explanation."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit, QStackedWidget, QTableView, QTabWidget, QWidget

from lvqstudio.analysis.explanation.cautions import CAUTIONS
from lvqstudio.analysis.explanation.explanation import Explanation, explain
from lvqstudio.analysis.explanation.file_predictions import OUTSIDE, FilePredictions
from lvqstudio.analysis.explanation.prediction import (
    FLAGS,
    PREDICTED,
    beside,
)
from lvqstudio.analysis.prototypes.summaries import PrototypeSummaries
from lvqstudio.analysis.runs.run import Run
from lvqstudio.analysis.spectra.regions import regions_of
from lvqstudio.analysis.validation.external import schema_for
from lvqstudio.data.column import Column
from lvqstudio.data.io.extensions import EXTENSIONS
from lvqstudio.data.matching.later_file import LaterFile
from lvqstudio.data.matching.matching import Matching
from lvqstudio.data.matching.one_case import case_cells
from lvqstudio.data.matching.replaying import Replayed
from lvqstudio.data.matching.schema import Schema
from lvqstudio.data.preparation.join import Join
from lvqstudio.data.summary.columns import cell_text
from lvqstudio.data.table import Table
from lvqstudio.errors import InputError
from lvqstudio.gui.background.jobs import ReportProgress
from lvqstudio.gui.faults import show_error
from lvqstudio.gui.pages.matching.view import MatchView, ReadLater
from lvqstudio.gui.pages.predict.case_form import CaseForm
from lvqstudio.gui.pages.predict.explanation_view import ExplanationView
from lvqstudio.gui.pages.predict.printing import PrintDialog
from lvqstudio.gui.pages.run_page import RunPage
from lvqstudio.gui.services import Services
from lvqstudio.gui.session import Session
from lvqstudio.gui.widgets.banner import Banner
from lvqstudio.gui.widgets.basics import STRETCH, button, card, column, label, row, split
from lvqstudio.gui.widgets.table_view import TableView
from lvqstudio.gui.widgets.value_editor import typed_column
from lvqstudio.model.codebook_table import typical_case
from lvqstudio.model.encoding.text import TextBlock
from lvqstudio.model.model import Model
from lvqstudio.report.case_page import PrintedCase, case_page
from lvqstudio.report.document import Report
from lvqstudio.report.performance import tested_model
from lvqstudio.storage.tables import FORMATS, save_results
from lvqstudio.study.data import Source
from lvqstudio.study.later_source import LaterSource

_FILE_TAB, _CASE_TAB = range(2)
_MANY_COLUMNS = 50  # behind more, as behind a spectrum, nobody would find the probabilities
_FLAGS = (*FLAGS, OUTSIDE)
_OUTSIDE = CAUTIONS["excluded"]
_HINT = "Choose or drop a table of new cases. Its columns match by name, in any order, and it needs no classes."
_Case = Callable[[], tuple[Table, int, bool]]  # called in the background, where a fault in a value is reported


def _predictions(
    model: Model, training: Table | None, read: ReadLater, matching: Matching, progress: ReportProgress
) -> tuple[LaterFile, FilePredictions | None]:
    later = read(matching, progress)
    return later, None if later.problems else FilePredictions.of(model, later, training, progress)


def _answers_first(predictions: FilePredictions) -> Table:
    """The column that names the cases, the answers, the flags that some row has, and then the rest."""
    table, count = beside(predictions.own, predictions.answers), len(predictions.own.columns)
    own, added = table.columns[:count], table.columns[count:]
    first = [
        each for each in added if each.name == PREDICTED or (each.name in _FLAGS and each.values.astype(bool).any())
    ]
    last = [each for each in added if each.name not in (PREDICTED, *_FLAGS)]
    names = [each for each in own if each.names_cases][:1]
    rest = [each for each in own if each not in names]
    later = (*last, *rest) if len(rest) > _MANY_COLUMNS else (*rest, *last)
    return replace(table, columns=(*names, *first, *later))


def _explanation(summaries: PrototypeSummaries, case: _Case) -> Explanation:
    table, at, is_outside = case()
    explanation = explain(summaries.model, table, at, summaries.known)
    return replace(explanation, cautions=(_OUTSIDE, *explanation.cautions)) if is_outside else explanation


def _file_row(predictions: FilePredictions, row: int) -> tuple[Table, int, bool]:
    return predictions.cases, row, bool(predictions.outside[row])


def _typed_document(model: Model, text: str) -> tuple[Table, int, bool]:
    cells = [typed_column(feature, "" if at else text) for at, feature in enumerate(model.encoding.inputs)]
    return Table("the typed case", tuple(cells)), 0, False


def _typed_row(case: Callable[[], Replayed]) -> tuple[Table, int, bool]:
    replayed = case()
    return replayed.table, 0, bool(replayed.outside[0])


def _typical_cells(model: Model, schema: Schema) -> list[Column]:
    """Where the model knows a column only as it is corrected, the schema has its median."""
    table = typical_case(model.encoding)
    raw = (column for column, is_raw in zip(table.columns, model.encoding.raw_features, strict=True) if is_raw)
    return case_cells(schema, replace(table, columns=tuple(raw)), 0)


def _row_name(cases: Table, row: int) -> str:
    name = next((cell_text(column, row) for column in cases.columns if column.names_cases), "")
    return f"{'Case' if cases.frames else 'Row'} {row + 1:,} of {cases.name}" + (f" ({name})" if name else "")


def _not_needed(model: Model) -> str:
    if not model.unused:
        return ""
    count = len(model.unused.features)
    return f"The model does not need the other {'column' if count == 1 else f'{count:,} columns'}."


class PredictPage(RunPage):
    def __init__(self, services: Services, session: Session) -> None:
        super().__init__(services, session, "There is no model yet. Train one, or open one that you saved.")
        self.summaries: PrototypeSummaries | None = None
        self.predictions: FilePredictions | None = None
        self._file: LaterSource | None = None
        self._matching, self._schema = Matching(), Schema((), ())

    @property
    def source(self) -> Source | None:
        return self._file.source if self._file else None

    @property
    def files(self) -> list[Source]:
        """Those that were read, and so must not be saved over."""
        return [self._file.source, *self._file.joined] if self._file else []

    @property
    def help_topic(self) -> str:
        if self.run and self._views.currentWidget() is self.match:
            return "predicting.md#matching-a-file"
        return "predicting.md#one-case" if self.run and self.tabs.currentIndex() == 1 else "predicting.md"

    def build(self) -> Iterator[None]:
        self.why, self.form, self.tabs = ExplanationView(self._services), CaseForm(), QTabWidget()
        yield
        self.tabs.addTab(self._file_tab(), "A file")
        self.typed_text, self._typing_hint = QPlainTextEdit(tabChangesFocus=True), label(muted=True, wrap=True)
        self.typed_text.setAccessibleName("The document")
        self.typed_text.textChanged.connect(self._explain)
        self.tabs.addTab(card(self._typing_hint, self.form, self.typed_text), "One case")
        self.print_button = button("Print this case…", self._print, "Or save its page as a PDF.")
        self.print_button.setAccessibleName("Print this case")
        self.tabs.setCornerWidget(self.print_button)
        self.tabs.currentChanged.connect(self._explain)
        self.form.changed.connect(self._explain)
        yield
        self.match, self._views = MatchView(self._services.jobs, "Predict"), QStackedWidget()
        self.match.accepted.connect(self._use_matching)
        self.match.cancelled.connect(self._close_matching)
        self.match.join_button.clicked.connect(self._join)
        self._views.addWidget(split(Qt.Orientation.Horizontal, (self.tabs, 6), (self.why, 5)))
        self._views.addWidget(self.match)
        self.set_content(column(self.outdated, self._views))

    def _file_tab(self) -> QWidget:
        self.summary, self.notes = label(_HINT, wrap=True), Banner()
        self.match_button = button(
            "Match…", self._open_matching, "Compare and match its columns to training's.", "link"
        )
        self.rows = TableView(self._services, "Predictions", numbered=True)
        self.rows.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.rows.selectionModel().selectionChanged.connect(self._explain)
        self.rows.sorted.connect(lambda: self.rows.selectRow(0))
        self.open_button = button("Choose a file…", self._choose_file, style="primary")
        self.try_button = button("Try changes", self._try_changes, "Put the selected row into the form for one case.")
        self.save_button = button("Save predictions…", self._save)
        self.folder_button = button("A folder…", self._choose_folder, "With a file for each case.")
        buttons = row(
            self.open_button, self.folder_button, STRETCH, self.try_button, self.save_button, self.rows.more, spacing=4
        )
        heading = row(self.summary, self.match_button)
        heading.setStretch(0, 1)
        return card(buttons, heading, self.notes, self.rows)

    def show_run(self, run: Run) -> None:
        self.summaries = None
        self._services.jobs.cancel("schema")
        self.with_summaries(run, self._find_schema)

    def _find_schema(self, summaries: PrototypeSummaries) -> None:
        model, known = summaries.model, summaries.known

        def work(_progress: ReportProgress) -> tuple[Schema, list[Column]]:
            schema = schema_for(model, known.task.source if known else None)
            regions = regions_of(model)  # nobody types a spectrum
            if not model.encoding.kind.has_columns or (regions and not len(regions.others)):
                return schema, []
            return schema, _typical_cells(model, schema)

        self._services.jobs.start("schema", work, lambda found: self._show_summaries(summaries, *found))

    def _show_summaries(self, summaries: PrototypeSummaries, schema: Schema, cells: list[Column]) -> None:
        self.summaries, self._schema, encoding = summaries, schema, summaries.model.encoding
        kind = encoding.kind
        can_be_typed = bool(cells) or kind.is_text
        self.tabs.setTabVisible(_CASE_TAB, can_be_typed)
        self.try_button.setVisible(can_be_typed)
        self.typed_text.setVisible(kind.is_text)
        self.folder_button.setVisible(kind.is_text or schema.file_kind is not None)
        self.form.setVisible(bool(cells))
        action = (
            "Type or paste a text"
            if kind.is_text
            else "Values marked “typical” come from training. Enter the case's own"
        )
        self._typing_hint.setText(f"{action}, and the answer follows. {_not_needed(summaries.model)}".strip())
        if self._file:  # the file may have been mended since
            self._file = LaterSource(self._file.source, self._file.joined)
        self._predict()
        if not cells:
            return
        if self.form.encoding and self.form.encoding.features == encoding.features and self.form.schema == schema:
            self.form.encoding = encoding
            self._explain()
        else:
            self.form.show_case(encoding, schema, cells)
        show_ranges = partial(self.form.show_ranges, encoding)
        self._services.jobs.start("usual range", lambda _: summaries.model.usual_range(), show_ranges)

    def take(self, source: Source) -> None:
        self._file, self._matching = LaterSource(source), Matching()
        self.tabs.setCurrentIndex(_FILE_TAB)
        self._predict()

    def _choose_file(self) -> None:
        if path := self._services.dialogs.open("Choose the new cases", "Tables", EXTENSIONS):
            self.take(path)

    def _choose_folder(self) -> None:
        if path := self._services.dialogs.folder("Choose a folder with a file for each new case"):
            self.take(path)

    def _predict(self, may_ask: bool = True) -> None:
        self._close_matching()
        self._show_predictions(None)
        if self.summaries and self._file:
            known, read = self.summaries.known, partial(self._file.for_model, self._schema)
            work = partial(
                _predictions, self.summaries.model, known.task.source if known else None, read, self._matching
            )
            done = partial(self._show_outcome, may_ask)
            self._services.jobs.start("predict", work, done, "Predicting", partial(show_error, self.notes))

    def _show_outcome(self, may_ask: bool, outcome: tuple[LaterFile, FilePredictions | None]) -> None:
        later, predictions = outcome
        self._show_predictions(predictions)
        self.match_button.show()
        self.match.join_button.setVisible(
            any(isinstance(step, Join) for step in self._schema.steps) and not predictions
        )
        doubts = [match.problem for match in later.doubts]
        if not predictions:
            self.summary.setText(f"{later.typed.name} must be matched to the training file first.")
        elif doubts:
            self.notes.say_several([*doubts, *predictions.notes], "warning")
        if not predictions or (doubts and may_ask):
            self._open_matching()

    def _show_predictions(self, predictions: FilePredictions | None) -> None:
        self.predictions = predictions
        self.summary.setText(f"{predictions.cases.name}: {predictions.summary}" if predictions else _HINT)
        self.notes.say_several(predictions.notes if predictions else ())
        self.rows.show_table(_answers_first(predictions) if predictions else None)
        for each in (self.try_button, self.save_button):
            each.setEnabled(predictions is not None)
        self.match_button.hide()
        self.rows.selectRow(0)
        self._explain()

    def _open_matching(self) -> None:
        if self._file:
            self.match.open(partial(self._file.for_model, self._schema), self._matching)
            self._views.setCurrentWidget(self.match)

    def _close_matching(self) -> None:
        self.match.forget()
        self._views.setCurrentIndex(0)

    def _use_matching(self, matching: Matching) -> None:
        self._matching = matching
        self._predict(may_ask=False)

    def _join(self) -> None:
        if self._file and (path := self._services.dialogs.open("Choose the file to join", "Tables", EXTENSIONS)):
            before, self._file = self._file, LaterSource(self._file.source, (*self._file.joined, path))

            def failed(error: Exception) -> None:
                self._file = before
                show_error(self.match.fault, error)

            work = partial(self._file.for_model, self._schema, self.match.matching)
            self._services.jobs.start(
                "predict", work, lambda later: self._use_matching(later.matching), "Joining", failed
            )

    def _case_in_view(self) -> _Case | None:
        summaries, selected = self.summaries, self.rows.selected_rows()
        typing, text = self.tabs.currentIndex() == _CASE_TAB, self.typed_text.toPlainText()
        if summaries and typing and summaries.model.encoding.kind.is_text and text.strip():
            return partial(_typed_document, summaries.model, text)
        if summaries and typing and self.form.encoding is summaries.model.encoding:
            return partial(_typed_row, self.form.case())
        if summaries and not typing and (predictions := self.predictions) and len(selected):
            return partial(_file_row, predictions, int(selected[0]))
        return None

    def _explain(self) -> None:
        jobs, summaries, case = self._services.jobs, self.summaries, self._case_in_view()
        self.print_button.setEnabled(case is not None)
        if not (summaries and case):
            jobs.cancel("explain")
            self.why.show_instead("The reasons for each answer will appear here.")
            return
        jobs.start(
            "explain", lambda _: _explanation(summaries, case), self.why.show_explanation, failed=self._cannot_explain
        )

    def _print(self) -> None:
        if not ((run := self.run) and (case := self._case_in_view())):
            return
        origin, marks = "Typed in", {}
        if self.tabs.currentIndex() == _FILE_TAB and self.predictions:
            origin = _row_name(self.predictions.cases, int(self.rows.selected_rows()[0]))
        elif run.model.encoding.kind.has_columns:
            origin, marks = self.form.origin or origin, self.form.marks()
        schema = self._schema

        def page(name: str) -> Report:
            table, at, is_outside = case()
            model = replace(tested_model(run), known_schema=schema)
            return case_page(model, PrintedCase(table, at, origin, marks, (_OUTSIDE,) if is_outside else ()), name)

        PrintDialog(self, self._services, page).run()

    def _cannot_explain(self, error: Exception) -> None:
        self.print_button.setEnabled(False)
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
                cells = case_cells(self._schema, self.predictions.cases, int(selected[0]))
                origin = _row_name(self.predictions.cases, int(selected[0]))
                self.form.show_case(encoding, self._schema, cells, origin)
            self.tabs.setCurrentIndex(_CASE_TAB)

    def _save(self) -> None:
        stem = self.source.stem if isinstance(self.source, Path) else ""
        predictions = self.predictions
        if predictions and (path := self._services.dialogs.save("Save the predictions", f"{stem} predicted", FORMATS)):
            self._services.save(path, partial(save_results, predictions.saved, path))
