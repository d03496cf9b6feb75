"""The Compare page: what to compare on the left, and the results as they come in."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from lvqstudio.analysis.comparison.pairwise_tests import PairwiseTests, pairwise_tests
from lvqstudio.analysis.comparison.results import Candidate, Comparison, DatasetResults
from lvqstudio.analysis.comparison.running import ComparisonRunner
from lvqstudio.analysis.runs.run import Outcome
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.data.column import Role
from lvqstudio.data.roles.assignment import SetRole
from lvqstudio.errors import InputError
from lvqstudio.gui.faults import show_error
from lvqstudio.gui.pages.compare.board_view import BoardView
from lvqstudio.gui.pages.compare.method_form import MethodForm
from lvqstudio.gui.pages.compare.run_form import RunForm
from lvqstudio.gui.pages.compare.set_form import SetForm
from lvqstudio.gui.pages.compare.table_form import TableForm
from lvqstudio.gui.pages.train.page import TrainPage
from lvqstudio.gui.services import Services
from lvqstudio.gui.session import Session
from lvqstudio.gui.widgets.banner import Action, Banner
from lvqstudio.gui.widgets.basics import STRETCH, button, column, holder, label, row, scrolling, tip
from lvqstudio.model.task import case_kind
from lvqstudio.parallel.progress import run_to_end
from lvqstudio.study.data import Data
from lvqstudio.study.project import CompareState, Entry
from lvqstudio.study.request import Request

_COMPARING, _JUDGING, _NARROWING = "compare", "judge the comparison", "ignore the other columns"
_LOOK_MILLISECONDS = 200


class _Running(NamedTuple):
    runner: ComparisonRunner
    data: tuple[Data, ...]


class ComparePage(QWidget):
    help_topic = "comparing.md"
    changed = Signal()
    results_requested = Signal()

    def __init__(self, services: Services, session: Session, train: TrainPage) -> None:
        super().__init__()
        self._services, self._jobs, self._session, self._train = services, services.jobs, session, train
        self._shown: CompareState | None = None  # lags behind the session's while the tests are worked out
        self._running: _Running | None = None
        self._ranked_by = ""  # once the user has chosen

    def build(self) -> Iterator[None]:
        services, session, train = self._services, self._session, self._train
        self.problem, self.outdated = Banner(closable=True), Banner()
        self.methods, self.tables = MethodForm(), TableForm(services, session, self.problem)
        yield
        self.sets, self.runs = SetForm(session), RunForm(session)
        self._forms: tuple[MethodForm | SetForm | RunForm, ...] = self.methods, self.sets, self.runs
        self.subject = QTabBar(drawBase=False, expanding=True, usesScrollButtons=False)
        self.subject.setAccessibleName("What to compare")
        for at, title in enumerate(("Methods", "Columns", "Runs")):
            self.subject.addTab(title)
            self.subject.setTabToolTip(at, tip(self._forms[at].invitation))
        self.compare_button = button("Compare", self.start, "Test them all on the same folds.", "primary")
        self.compare_button.setMinimumHeight(train.controls.train_button.minimumHeight())
        self.cancel_button = button("Cancel", self.cancel, "Stop, and keep the rows that have finished.")
        yield
        self.view, self._hint = BoardView(services), label(muted=True, wrap=True)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        yield
        self._stack = QStackedWidget()
        self._stack.addWidget(self._hint)
        self._stack.addWidget(self.view)
        choices = column(*self._forms, self.tables, STRETCH, spacing=12)
        buttons = row(self.compare_button, self.cancel_button)
        buttons.setStretch(0, 1)
        tabs = row(self.subject)
        for box in (tabs, choices, buttons):
            box.setContentsMargins(0, 0, 6, 0)
        panel = holder(column(tabs, scrolling(holder(choices)), buttons))
        panel.setFixedWidth(self.methods.minimumSizeHint().width() + 20)
        box = row(panel, column(self.problem, self.outdated, self._stack, spacing=6))
        box.setContentsMargins(0, 8, 0, 0)
        self.setLayout(box)

        self._timer = QTimer(self, interval=_LOOK_MILLISECONDS)
        self._timer.timeout.connect(self._look)
        self._jobs.changed.connect(self._notice_end)
        self.tables.changed.connect(self._suit_tables)
        self.methods.submitted.connect(self.start)
        self.view.run_requested.connect(self._make_run)
        self.view.ranking_requested.connect(self._rank_by)
        self.view.reference_chosen.connect(self._keep_reference)
        self.subject.currentChanged.connect(self._show_form)
        session.data_changed.connect(self._refresh)
        self._show_form()

    @property
    def running(self) -> bool:
        return self._running is not None

    def restore(self, state: CompareState | None) -> None:
        self._running = None
        self.cancel()
        self.problem.say("")
        self._follow_train()
        self.tables.set_added(list(state.data[1:]) if state else [])
        self._ranked_by = state.comparison.ranked_by if state else ""
        self.sets.set_sets([])
        if state:
            first = state.comparison.candidates[0]
            self.subject.setCurrentIndex(
                self._forms.index(self.runs if first.recipe else self.sets if first.columns else self.methods)
            )
            if not first.recipe:
                (self.sets if first.columns else self.methods).tick_as(state.comparison)
            self.tables.set_plan(state.comparison.contests[0].plan, state.comparison.seed)
        self._stack.setCurrentWidget(self._hint)
        self._set_state(state)

    def start(self) -> None:
        if self._running or not (data := self.tables.data):
            return
        self.problem.say("")
        try:
            candidates = self._candidates(data)
        except InputError as error:
            show_error(self.problem, error)
            return
        tests = [(each.table, self.tables.plan()) for each in data]
        comparing = ComparisonRunner(tests, candidates, int(self.tables.seed.value()))
        work = partial(run_to_end, iter(comparing))
        self._jobs.start(_COMPARING, work, lambda _: None, "Comparing", partial(show_error, self.problem))
        self._running = _Running(comparing, data)
        self._timer.start()
        self._refresh()
        self.changed.emit()
        self.cancel_button.setFocus()

    def cancel(self) -> None:
        self._jobs.cancel(_COMPARING)

    def showEvent(self, _event: object) -> None:
        self._follow_train()

    @property
    def _form(self) -> MethodForm | SetForm | RunForm:
        return self._forms[self.subject.currentIndex()]

    def _show_form(self) -> None:
        for form in self._forms:
            form.setVisible(form is self._form)
        self.tables.allow_several(self._form is self.methods)
        self.problem.say("")
        self._refresh()

    def _candidates(self, data: tuple[Data, ...]) -> tuple[Candidate, ...]:
        form = self._form
        return form.candidates() if isinstance(form, MethodForm) else form.candidates(data[0].table)

    def _rank_by(self, name: str) -> None:
        self._ranked_by = name
        if state := self._session.compared:
            self._set_state(replace(state, comparison=replace(state.comparison, ranked_by=name)))

    def _keep_reference(self, reference: int | None) -> None:
        """For the report and the project. The view shows it already."""
        if state := self._session.compared:
            self._session.compared = replace(state, comparison=replace(state.comparison, reference=reference))
            self.changed.emit()

    def _suit_tables(self) -> None:
        self.methods.set_kinds({case_kind(each.table) for each in self.tables.data})

    def _follow_train(self) -> None:
        self._suit_tables()
        for form in (self.methods, self.sets, self.tables):
            form.follow(self._train.request())

    def _look(self) -> None:
        """The earlier comparison stays until the new one has a row to show."""
        if self._running:
            comparison, data = self._running.runner.comparison, self._running.data
            begun = any(result.finished for contest in comparison.contests for result in contest.results)
            known = self._session.compared
            if begun and not (known and known.comparison.contests is comparison.contests):
                if known and known.comparison.candidates is comparison.candidates:
                    comparison = replace(comparison, reference=known.comparison.reference)
                self._set_state(CompareState(replace(comparison, ranked_by=self._ranked_by), data))

    def _notice_end(self) -> None:
        """However it ended: the status bar can cancel it too."""
        if self._running and _COMPARING not in self._jobs.titled:
            self._look()
            self._running = None
            self._refresh()
            self.changed.emit()

    def _set_state(self, state: CompareState | None) -> None:
        self._session.compared = state
        if state:
            self._jobs.start(
                _JUDGING,
                partial(pairwise_tests, state.comparison),
                partial(self._show, state),
                "Testing the differences",
            )
        else:
            self._jobs.cancel(_JUDGING)
        self._refresh()
        self.changed.emit()

    def _show(self, state: CompareState, tables: list[PairwiseTests]) -> None:
        self._shown = state
        self.view.show_pairwise(tables, state.comparison.reference)
        self._stack.setCurrentWidget(self.view)

    def _refresh(self) -> None:
        if not self._running:
            self._timer.stop()
        self.compare_button.setEnabled(not self._running and self._session.data is not None)
        self.cancel_button.setEnabled(self.running)
        waiting = self._form.invitation if self._session.data else "Open a table to compare methods on."
        self._hint.setText("Comparing… Rows appear here as they finish." if self._running else waiting)
        self.outdated.say(*self._what_changed())

    def _what_changed(self) -> tuple[str, str, list[Action]]:
        if not (state := self._session.compared):
            return "", "note", []
        results = [result.finished for contest in state.comparison.contests for result in contest.results]
        if self._running:
            earlier = state.comparison.candidates is not self._running.runner.comparison.candidates
            done = "Below is the earlier comparison." if earlier else f"{sum(results)} of {len(results)} rows are done."
            return f"Comparing… {done}", "note", []
        said = [] if all(results) else [f"This comparison was stopped after {sum(results)} of {len(results)} rows."]
        if (opened := self._session.data) in state.data:
            return " ".join(said), "note", []
        data = next((each for each in state.data if opened and each.source == opened.source), None)
        if data:
            said.append("The data has changed since this comparison.")
        else:
            said.append(f"This comparison was made on {state.data[0].table.name}.")
        return " ".join(said), "note", [("Go back", partial(self._session.go_back, data or state.data[0]))]

    def _make_run(self, table: int, at: int) -> None:
        assert self._shown
        comparison, data = self._shown.comparison, self._shown.data[table]
        columns = comparison.candidates[at].columns
        self.problem.say("")
        make = partial(self._make_run_on, comparison, comparison.contests[table], at)
        if columns and (others := columns.left_out(data.table)):
            step = SetRole(others, Role.IGNORED)
            self._jobs.start(_NARROWING, lambda _: data.apply(step), make)
        else:
            make(data)

    def _make_run_on(self, comparison: Comparison, contest: DatasetResults, at: int, data: Data) -> None:
        candidate = comparison.candidates[at]
        if not candidate.settings:
            outcome = Outcome(table=data.table, plan=contest.plan, evaluation=contest.results[at].evaluation)
            self._session.add(Entry(candidate.method_title or candidate.title, outcome, data))
            self.results_requested.emit()
        elif self._session.data and not self._train.can_start:
            self.problem.say("Another run is being trained. Wait for it, or stop it on the Train page.", "warning")
        else:
            self._train.start_on(
                data, Request(VARIANTS[candidate.name], candidate.settings, comparison.seed, contest.plan)
            )
