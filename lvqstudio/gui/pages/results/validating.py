"""External validation in the window: choosing and matching a file, and switching between a run's tests."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from lvqstudio.analysis.runs.run import Outcome, Run, ValidationView
from lvqstudio.analysis.validation.external import ExternalValidation, schema_for, validate
from lvqstudio.data.io.extensions import EXTENSIONS
from lvqstudio.data.matching.later_file import LaterFile
from lvqstudio.data.matching.matching import Matching
from lvqstudio.data.preparation.join import Join
from lvqstudio.data.samples import validation_file
from lvqstudio.gui.background.jobs import ReportProgress
from lvqstudio.gui.faults import show_error
from lvqstudio.gui.pages.matching.view import MatchView
from lvqstudio.gui.services import Services
from lvqstudio.gui.session import Session
from lvqstudio.gui.widgets.banner import Banner
from lvqstudio.gui.widgets.basics import button, combo, row
from lvqstudio.study.later_source import LaterSource
from lvqstudio.study.project import Entry

_KEY = "validate"
_FEWEST_LETTERS = 34


def _read(run: Run, source: LaterSource, matching: Matching, progress: ReportProgress) -> LaterFile:
    return source.for_model(schema_for(run.model, run.table), matching, progress, needs_class=True)


def _validate(
    run: Run, source: LaterSource, matching: Matching, may_ask: bool, progress: ReportProgress
) -> ExternalValidation | LaterFile:
    """Just the file, if it has to be matched first."""
    later = _read(run, source, matching, progress)
    if later.problems or (may_ask and later.doubts):
        return later
    return replace(validate(run.model, later, run.table), files=source.files)


class Validator(QObject):
    """Takes a file through the matching screen, if it needs that, and adds its validation to the run."""

    matching_changed = Signal(bool)  # whether the matching screen should be in view

    def __init__(self, services: Services, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._services, self._session = services, session
        self._pending: tuple[Entry, LaterSource] | None = None
        self.fault, self.match = Banner(closable=True), MatchView(services.jobs, "Validate")
        self.match.accepted.connect(partial(self._start, may_ask=False))
        self.match.cancelled.connect(self._close)
        self.match.join_button.clicked.connect(self._join)
        self._selected = session.selected
        session.selection_changed.connect(self._follow_selection)

    def choose_file(self) -> None:
        data = self._session.selected and self._session.selected.data
        suggested = validation_file(data.source) if data else None
        if path := self._services.dialogs.open(
            "Choose a file whose classes are known", "Tables", EXTENSIONS, suggested
        ):
            self.take(path)

    def choose_folder(self) -> None:
        if path := self._services.dialogs.folder("Choose a folder with a file for each case"):
            self.take(path)

    def take(self, path: Path) -> None:
        self._close()
        if (entry := self._session.selected) and entry.run:
            self._pending = entry, LaterSource(path)
            self._start(Matching(), may_ask=True)

    def match_again(self) -> None:
        """Open the matching screen for the validation in view."""
        entry, view = self._session.selected, self._session.in_view
        if entry and isinstance(view, ValidationView) and (files := view.validation.files):
            self._pending = entry, LaterSource(files[0], files[1:])
            self._open(view.validation.matching)

    def _start(self, matching: Matching, may_ask: bool) -> None:
        if self._pending and (run := self._pending[0].run):
            entry, source = self._pending
            work = partial(_validate, run, source, matching, may_ask)
            self._services.jobs.start(_KEY, work, partial(self._done, entry, run), "Validating", self._failed)

    def _done(self, entry: Entry, tested: Run, result: ExternalValidation | LaterFile) -> None:
        if isinstance(result, LaterFile):
            has_joins = any(isinstance(step, Join) for step in result.schema.steps)
            self._open(result.matching, may_join=has_joins)
        elif entry.run and entry.run.model is not tested.model:  # its threshold or prototypes changed meanwhile
            self._start(result.matching, may_ask=False)
        elif entry.run:
            self._close()
            run = entry.run.with_validation(result)
            self._session.replace_run(entry, run)
            self._session.view_validation([each.table for each in run.validations].index(result.table))

    def _failed(self, error: Exception) -> None:
        show_error(self.match.fault if self.match.isVisible() else self.fault, error)

    def _open(self, matching: Matching, may_join: bool = False) -> None:
        if self._pending and (run := self._pending[0].run):
            self.match.join_button.setVisible(may_join)
            self.match.open(partial(_read, run, self._pending[1]), matching)
            self.matching_changed.emit(True)

    def _join(self) -> None:
        if self._pending and (path := self._services.dialogs.open("Choose the file to join", "Tables", EXTENSIONS)):
            entry, source = self._pending
            joined = LaterSource(source.source, (*source.joined, path))

            def use(later: LaterFile) -> None:
                self._pending = entry, joined
                self._start(later.matching, may_ask=True)

            assert entry.run
            work = partial(_read, entry.run, joined, self.match.matching)
            self._services.jobs.start(_KEY, work, use, "Joining", self._failed)

    def _follow_selection(self) -> None:
        if self._session.selected is not self._selected:
            self._selected = self._session.selected
            self._close()

    def _close(self) -> None:
        self._services.jobs.cancel(_KEY)
        self._pending = None
        self.match.forget()
        self.fault.say("")
        self.matching_changed.emit(False)


class TestChooser(QWidget):
    """Which of a run's tests the page shows. A run without validations does not need it."""

    def __init__(self, services: Services, session: Session, validator: Validator) -> None:
        super().__init__()
        self._services, self._session = services, session
        self.tests = combo("Test", "The run's own test, or one of its external validations.")
        self.tests.setMinimumContentsLength(_FEWEST_LETTERS)
        self.tests.activated.connect(lambda: session.view_validation(self.tests.currentData()))
        help = "Compare and match the file's columns to training's, and validate again."
        self._match = button("Match…", validator.match_again, help, "link")
        self._remove = button("Remove", self._remove_validation, "Take this validation out of the run.", "link")
        self.setLayout(row(self.tests, self._match, self._remove, spacing=4))

    def show_outcome(self, outcome: Outcome) -> None:
        view = outcome if isinstance(outcome, ValidationView) else None
        run = view.whole if view else outcome
        validations = run.validations if isinstance(run, Run) else ()
        self.tests.clear()
        if run.evaluation:
            self.tests.addItem(run.evaluation.method[:1].upper() + run.evaluation.method[1:], None)
        for position, validation in enumerate(validations):
            kind = "External validation" if validation.evaluation.is_held_out else "Training rows"
            self.tests.addItem(f"{kind}: {_name(validation, validations)}", position)
        self.tests.setCurrentIndex(self.tests.findData(view.position) if view else 0)
        self._match.setVisible(bool(view and view.validation.files))
        self._remove.setVisible(view is not None)
        self.setVisible(bool(validations))

    def _remove_validation(self) -> None:
        entry, view = self._session.selected, self._session.in_view
        if not (entry and entry.run and isinstance(view, ValidationView)):
            return
        removed = view.validation
        kept = tuple(each for each in entry.run.validations if each is not removed)
        self.tests.setFocus()  # the button may be about to be hidden
        self._session.replace_run(entry, replace(entry.run, validations=kept))
        self._session.view_validation(None)
        undo = "Undo", partial(self._bring_back, entry, entry.run, removed)
        self._services.banner.say(f"Removed the validation on {removed.name}.", "note", [undo])

    def _bring_back(self, entry: Entry, without: Run, removed: ExternalValidation) -> None:
        if entry.run and entry.run.model is without.model:
            self._services.banner.hide()
            self._session.replace_run(entry, entry.run.with_validation(removed))
        else:
            self._services.banner.say(f"The model has changed since. Validate it on {removed.name} again.", "warning")


def _name(validation: ExternalValidation, among: tuple[ExternalValidation, ...]) -> str:
    """With its folder, if another file has the same name."""
    is_shared = sum(each.name == validation.name for each in among) > 1
    return f"{validation.files[0].parent.name}/{validation.name}" if is_shared and validation.files else validation.name
