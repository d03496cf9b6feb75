"""The Train page: settings on the left, the controls below them, and the live plots."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QStackedWidget, QWidget

from lvqstudio.analysis.runs.idle import idle_remark
from lvqstudio.analysis.runs.monitoring import TrainingView
from lvqstudio.analysis.runs.replay import final_picture
from lvqstudio.analysis.runs.run import Run
from lvqstudio.analysis.validation.plans import Plan, Split, WholeModel
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.data.column import Role
from lvqstudio.data.limits import MAX_CLASSES
from lvqstudio.data.matching.matching import Matching
from lvqstudio.data.roles.assignment import SetRole
from lvqstudio.errors import InputError, MatchError
from lvqstudio.gui.background.trainer import Trainer
from lvqstudio.gui.background.training_thread import Update
from lvqstudio.gui.faults import show_error
from lvqstudio.gui.pages.data.editing import Editing
from lvqstudio.gui.pages.matching.view import MatchView
from lvqstudio.gui.pages.train.choosers import PlanChooser, StartChooser
from lvqstudio.gui.pages.train.controls import Controls
from lvqstudio.gui.pages.train.live_view import LiveView
from lvqstudio.gui.pages.train.settings_form import SettingsForm
from lvqstudio.gui.pages.train.side_by_side import SideBySide
from lvqstudio.gui.services import Services
from lvqstudio.gui.session import Session
from lvqstudio.gui.widgets.banner import Banner
from lvqstudio.gui.widgets.basics import STRETCH, ElidedLabel, button, column, holder, label, row, scrolling, tip
from lvqstudio.gui.widgets.forms import add_row
from lvqstudio.gui.widgets.number_box import NumberBox
from lvqstudio.model.task import case_kind
from lvqstudio.model.training.training import method_of
from lvqstudio.study.data import Data
from lvqstudio.study.later_source import LaterSource
from lvqstudio.study.request import Request

_MAP = VARIANTS["som"]
_PICTURING = "final picture"
_REMARK_LINES = 3


class TrainPage(QWidget):
    help_topic = "window.md#train"
    changed = Signal()
    started = Signal()
    results_requested = Signal(object)  # with a cell of the confusion matrix, or None

    def __init__(self, services: Services, session: Session, trainer: Trainer) -> None:
        super().__init__()
        self._services, self._session, self._trainer = services, session, trainer
        self._was_running, self._has_classes = False, True
        self._data: Data | None = None
        self._final: TrainingView | None = None  # the last picture that was shown of a finished run

    def build(self) -> Iterator[None]:
        services, session, trainer = self._services, self._session, self._trainer
        self.form = SettingsForm()
        yield from self.form.build()
        self.plan = PlanChooser(services.dialogs)
        self.origin = StartChooser(services.dialogs, session)
        add_row(self.form.advanced, "Continue from", self.origin, StartChooser.HELP)
        self.live, self.problem, self.outdated = LiveView(), Banner(), Banner()
        yield from self.live.build(services)
        yield
        self.headline, self.remark = ElidedLabel(bold=True), label(muted=True, wrap=True)
        self.results_button = button("See the results", lambda: self.results_requested.emit(None), style="link")
        self._heading = holder(column(row(self.headline, self.results_button, STRETCH), self.remark, spacing=0))
        # A fixed height, or every plot would be resized and drawn again when the texts change.
        self._heading.setFixedHeight(
            self.results_button.sizeHint().height() + _REMARK_LINES * self.fontMetrics().lineSpacing()
        )
        self.remark.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.remark.setFixedHeight(_REMARK_LINES * self.fontMetrics().lineSpacing())
        settings = column(self.form, self.plan, STRETCH, spacing=12)
        settings.setContentsMargins(0, 0, 6, 0)
        area = scrolling(holder(settings))
        yield
        self.controls = Controls(trainer, services.preferences, self.start, self.step)
        panel = holder(column(area, self.outdated, self.controls))
        panel.setFixedWidth(self.form.needed_width() + 20)
        yield
        plots = column(self.problem, self._heading, self.live, spacing=6)
        plots.setStretch(2, 1)
        self.match, self._views = MatchView(services.jobs, "Train"), QStackedWidget()
        self._views.addWidget(holder(row(panel, plots)))
        self._views.addWidget(self.match)
        box = row(self._views)
        box.setContentsMargins(0, 8, 0, 0)
        self.setLayout(box)
        yield
        for part in (self.form, self.plan, self.origin):
            part.changed.connect(self._settings_changed)
        self._editing = Editing(services.jobs, session, self.problem)
        self.plan.match_requested.connect(self._open_matching)
        self.match.accepted.connect(self._train_with)
        self.match.cancelled.connect(self._close_matching)
        self.plan.group_chosen.connect(self._choose_group)
        self.live.matrix.cell_chosen.connect(
            lambda *cell: None if trainer.running else self.results_requested.emit(cell)
        )
        session.data_changed.connect(self._data_changed)
        session.selection_changed.connect(self._show_selected)
        trainer.state_changed.connect(self._state_changed)
        trainer.updated.connect(self._show_update)
        trainer.failed.connect(self._show_failure)
        self.live.replay.failed.connect(lambda error: show_error(self.problem, error))
        self.side_by_side = SideBySide(self, services, session, self.live.replay.beside_button)
        self.side_by_side.failed.connect(lambda error: show_error(self.problem, error))
        self._settings_changed()
        self.controls.refresh(self._session.data is not None)
        self._show_selected()

    @property
    def can_start(self) -> bool:
        return self._session.data is not None and not self._trainer.running

    def request(self) -> Request:
        form = self.form
        start = self.origin.start if "start" in form.variant.uses else None
        test = self.plan.test()
        matching = self.plan.matching if isinstance(test, Path) else Matching()
        return Request(form.variant, form.settings(), int(form.seed.value()), test, start, matching)

    def set_request(self, request: Request) -> None:
        self.form.set_settings(request.variant, request.settings, request.seed)
        self.plan.set_test(request.test, request.matching if isinstance(request.test, Path) else None)
        self.origin.set_start(request.start)

    def start(self, paused: bool = False) -> None:
        if not self.can_start:
            return
        if isinstance(typing := QApplication.focusWidget(), NumberBox):
            typing.interpretText()  # a shortcut starts training without taking the focus away
        self.problem.say("")
        self._close_matching()
        self._name_error_lines(self.plan.test())
        self._trainer.start(self.request(), paused)
        self.started.emit()

    def repeat(self, **changes: Any) -> None:
        """Repeat the selected run with some settings changed."""
        if (entry := self._session.selected) and (request := entry.request):
            self.start_on(entry.data, replace(request, settings=replace(request.settings, **changes)))

    def go_on(self) -> None:
        """Train further from the selected run's model, by the method that made it."""
        if (entry := self._session.selected) and entry.run:
            method = method_of(entry.run.model)
            settings = replace(method.settings, top_columns=entry.run.model.settings.get("top_columns"))
            request = Request(method.variant, settings, method.seed, self.plan.test(), entry.run, self.plan.matching)
            self.start_on(entry.data, request)

    def start_on(self, data: Data | None, request: Request) -> None:
        def start() -> None:
            self.set_request(request)
            self.start()

        if data and not self._trainer.running:
            self._session.go_back(data, start)

    def step(self) -> None:
        if self._trainer.running:
            self._trainer.step()
        else:
            self.start(paused=True)

    def _open_matching(self) -> None:
        if (data := self._session.data) and isinstance(path := self.plan.test(), Path):
            self.match.open(partial(LaterSource(path).for_test, data), self.plan.matching)
            self._views.setCurrentWidget(self.match)

    def _close_matching(self) -> None:
        self.match.forget()
        self._views.setCurrentIndex(0)

    def _train_with(self, matching: Matching) -> None:
        self.plan.set_test(self.plan.test(), matching)
        self._close_matching()
        self.start()

    def _show_failure(self, error: Exception) -> None:
        if isinstance(error, MatchError):
            self.problem.say(error.causes, "error", [("Match…", self._open_matching)])
            self._open_matching()
        elif isinstance(error, InputError) and not self._has_classes and self.form.variant is not _MAP:
            self.problem.say(str(error), "error", [("Make a map instead", self._make_map)])
        else:
            show_error(self.problem, error)

    def _make_map(self) -> None:
        self.form.set_variant(_MAP)
        self.start()

    def _settings_changed(self) -> None:
        self.form.advanced.setRowVisible(self.origin, "start" in self.form.variant.uses)
        self._session.request = self.request()
        self.changed.emit()

    def _choose_group(self, name: str | None) -> None:
        if name is not None:
            self._editing.apply(SetRole((name,), Role.GROUP))
        elif self._session.data and (groups := self._session.data.table.with_role(Role.GROUP)):
            self._editing.apply(SetRole((groups[0].name,), Role.ID))

    def _data_changed(self) -> None:
        data = self._session.data
        assert data
        self.plan.show_groups(data.table)
        self._close_matching()
        before, self._data = self._data, data
        if not (before and data.is_version_of(before)):
            # These made sense only for the table that they were chosen for.
            self.form.forget("prototypes_per_class", "top_columns", "spectrum", "same_unit")
            self.plan.forget_file()
            self.origin.set_start(None)
        elif data.source != before.source and self.plan.test() == data.source:
            self.plan.forget_file()  # the test file is now the open table, and cannot test itself
        self.form.set_input(case_kind(data.table))
        column = data.table.class_column
        classes = [column.levels[at] for at in column.counts().nonzero()[0]] if column and column.levels else []
        self.form.set_classes(classes)
        self._has_classes = 1 < len(classes) <= MAX_CLASSES
        self.plan.setVisible(self._has_classes)
        self.problem.say("")
        self.controls.refresh(self._session.data is not None)
        if not self._session.selected:
            self._show_selected()

    def _state_changed(self) -> None:
        self.controls.refresh(self._session.data is not None)
        was_running, self._was_running = self._was_running, self._trainer.running
        if self._trainer.running and not was_running:
            self._services.jobs.cancel(_PICTURING)
            self.live.clear("Preparing…", self._has_classes)
            self._offer_replay(None)
            self._show_heading(None)
        elif was_running and not self._trainer.running:
            self._show_selected()

    def _show_update(self, update: Update) -> None:
        self.headline.setText(update.progress.activity)
        if update.picture:
            self.live.show_picture(update.picture)
        self.live.show_evaluation(update.outcome.evaluation, "Fills in as the model is tested.")

    def _show_selected(self) -> None:
        if self._trainer.running:
            return
        run = self._session.run
        self._show_heading(run)
        self._offer_replay(run)
        self._services.jobs.cancel(_PICTURING)
        if not (run and run.curves):
            has_data = self._session.data is not None
            hint = "Press Train, and watch the prototypes learn." if has_data else "Open a table to train on."
            self.live.clear(hint, self._has_classes)
            return
        self._name_error_lines(run.plan)
        if run.picture:
            self._show_final(run, run.picture)
        elif self._final and self._final.curves is run.curves:
            self._show_final(run, self._final)
        else:  # it came from a project
            self.live.clear("", len(run.model.classes) > 1)
            self._services.jobs.start(
                _PICTURING, lambda _: final_picture(run), partial(self._show_final, run), "Drawing the map"
            )

    def _show_final(self, run: Run, picture: TrainingView) -> None:
        self._final = picture
        if picture is not self.live.picture:
            if not self._was_running:  # the trails of a run that has just ended stay
                self.live.map.forget_trails()
            self.live.show_picture(picture)
        self.live.show_instead_of_curves(idle_remark(run))
        self.live.show_evaluation(run.evaluation, "This run was stopped before it was tested.")

    def _name_error_lines(self, test: Plan | Path | None) -> None:
        """Of a cross-validation, only the first fold trains alongside."""
        if isinstance(test, Path) or (isinstance(test, WholeModel) and test.table is not None):
            held_out = ["test file"]
        elif test is None or isinstance(test, WholeModel):
            held_out = []
        else:
            held_out = ["held out" if isinstance(test, Split) else "held out, fold 1 only"]
        self.live.errors.rename(["training", *held_out])

    def _offer_replay(self, run: Run | None) -> None:
        self.live.replay.set_run(run)
        self.live.mark(None)

    def _show_heading(self, run: Run | None) -> None:
        headline = "Preparing" if self._trainer.running else "Not trained yet"
        remarks = []
        if run:
            headline = f"{run.headline}, with {run.evaluation.method}" if run.evaluation else run.headline
            remarks = [*run.cautions, run.model.remark or (run.som_quality.sentences if run.som_quality else "")]
        self.headline.setText(headline)
        self.remark.setText(" ".join(remarks).strip())
        self.remark.setToolTip(tip(self.remark.text()))
        self.results_button.setVisible(run is not None)
