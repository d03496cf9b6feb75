"""The Results page: the sentence, what can be taken away, and a tab for each closer look."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QSizePolicy, QStackedWidget, QTabWidget, QWidget

from lvqstudio.analysis.projection.som_grids import U_MATRIX_HELP, overview
from lvqstudio.analysis.runs.run import Outcome, Run
from lvqstudio.gui.pages.results.curves_view import CurvesView
from lvqstudio.gui.pages.results.matrix_view import MatrixView
from lvqstudio.gui.pages.results.metrics_view import MetricsView
from lvqstudio.gui.pages.results.mistakes_view import MistakesView
from lvqstudio.gui.pages.results.operating_view import OperatingView
from lvqstudio.gui.pages.results.outputs import Outputs
from lvqstudio.gui.pages.results.saved_tests import SavedTests
from lvqstudio.gui.pages.results.subgroups_view import SubgroupsView
from lvqstudio.gui.pages.results.validating import TestChooser, Validator
from lvqstudio.gui.pages.results.view import ResultsView
from lvqstudio.gui.pages.run_page import RunPage
from lvqstudio.gui.services import Services
from lvqstudio.gui.session import Session
from lvqstudio.gui.widgets.banner import Banner, add_entries
from lvqstudio.gui.widgets.basics import STRETCH, ElidedLabel, button, column, holder, label, row, tab
from lvqstudio.gui.widgets.plot_card import PlotCard
from lvqstudio.model.decision import OperatingPoint
from lvqstudio.plots.maps.lattice_plot import LatticePlot

_MORE_HELP = "Save the model, its codebook or the predictions of this test, or copy the command that repeats it."
_VALIDATE_HELP = "External validation: test this model, as it is, on another file whose classes are known."
_INVITATION = "See how this model does on a file whose classes are known. It is not trained again."


class ResultsPage(RunPage):
    def __init__(self, services: Services, session: Session) -> None:
        super().__init__(services, session, "There are no results yet. Train a model, and they will appear here.")

    @property
    def help_topic(self) -> str:
        return "validating.md" if self.run and not self.tabs.isVisible() else "results.md#the-results-page"

    def build(self) -> Iterator[None]:
        services, session = self._services, self._session
        self.outputs = Outputs(services, session, self, lambda: self.subgroups.chosen)
        self.cautions, self.tabs = Banner(), QTabWidget()
        self.rule = Banner()  # at the foot, or it would move the controls away while they are used
        self.grid = LatticePlot()
        self._grid = PlotCard(services, self.grid, "Grid (the Prototypes page has more)", U_MATRIX_HELP)
        self.validator = Validator(services, session, self)
        self.validator.matching_changed.connect(self._show_matching)
        self.chooser, self._invitation = TestChooser(services, session, self.validator), self._invitation_card()
        yield
        top = self.outdated, self.validator.fault, self._heading(), self.cautions
        box = column(*top, self.tabs, self._grid, self._invitation, self.rule, STRETCH, spacing=4)
        for body in (self.tabs, self._grid, self._invitation):
            box.setStretchFactor(body, 1000)
        self._views = QStackedWidget()
        self._views.addWidget(holder(box))
        self._views.addWidget(self.validator.match)
        self.set_content(column(self._views))
        self.overview = yield from tab(self.tabs, "Matrix", MatrixView, services, session)
        self.metrics = yield from tab(self.tabs, "Metrics", MetricsView, services, session)
        self.curves = yield from tab(self.tabs, "Curves", CurvesView, services, session)
        self.operating = yield from tab(self.tabs, "Operating point", OperatingView, services, session)
        self.subgroups = yield from tab(self.tabs, "Subgroups", SubgroupsView, services, session)
        self.mistakes = yield from tab(self.tabs, "Misclassified", MistakesView, services, session)
        self.tabs.setAccessibleName("Results")
        self.tabs.currentChanged.connect(self._present)
        self.overview.explanation_requested.connect(self._explain)

    def _heading(self) -> QWidget:
        self.headline, self.context = ElidedLabel(scale=1.45, bold=True), label(muted=True, wrap=True)
        self.context.setAlignment(Qt.AlignmentFlag.AlignTop)
        outputs, self._more = self.outputs, button("More", help=_MORE_HELP, style="menu")
        self._more.setMenu(menu := QMenu(self._more))
        menu.aboutToShow.connect(self._fill_menu)
        self.validate_button = button("Validate…", self.validator.choose_file, _VALIDATE_HELP)
        self._of_model = (
            button("Export…", outputs.choose_export, "A calculator, a workbook, code, or the prototypes as a table."),
            button("Report…", outputs.report, "A PDF, Word or HTML document of methods and results.", "primary"),
        )
        buttons = row(self._more, self.validate_button, *self._of_model)
        below = row(self.context, column(buttons, STRETCH))
        below.setStretch(0, 1)
        heading = holder(column(row(self.chooser, STRETCH), self.headline, below, spacing=2))
        heading.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        return heading

    def _fill_menu(self) -> None:
        menu, outputs, run = self._more.menu(), self.outputs, self.run
        entries: list[tuple[str, Callable[[], object], object]] = [
            ("Save model…", outputs.save_model, run),
            ("Export codebook…", outputs.export, run),
            ("Save predictions…", outputs.save_predictions, self.outcome and self.outcome.evaluation),
            ("Validate on a folder…", self.validator.choose_folder, run and run.model.has_classes),
            ("Copy as command", outputs.copy_command, outputs.has_command),
        ]
        menu.clear()
        add_entries(menu, [(name, act) for name, act, applies in entries if applies])

    def _invitation_card(self) -> QWidget:
        choose = button("Validate on a file…", self.validator.choose_file, _VALIDATE_HELP, "primary")
        lines = (row(STRETCH, each, STRETCH) for each in (label(_INVITATION, muted=True), choose))
        self.saved_tests = SavedTests()
        box = column(self.saved_tests, STRETCH, *lines, STRETCH)
        box.setStretch(0, 20)
        return holder(box)

    def _show_matching(self, is_shown: bool) -> None:
        self._views.setCurrentIndex(int(is_shown))

    def outcome_to_show(self) -> Outcome | None:
        return self._session.in_view

    def choose_cell(self, cell: tuple[int, int]) -> None:
        """Of the run's own test."""
        self._session.view_validation(None)
        self.tabs.setCurrentWidget(self.overview)
        self.overview.choose_cell(cell)

    def show_outcome(self, outcome: Outcome) -> bool:
        self.tabs.setVisible(outcome.evaluation is not None)
        can_validate = self.run is not None and self.run.model.has_classes
        self.validate_button.setVisible(can_validate and outcome.evaluation is not None)
        self._invitation.setVisible(can_validate and outcome.evaluation is None)
        self.saved_tests.show_tests(self.run.model.tests if self.run and outcome.evaluation is None else ())
        for each in self._of_model:
            each.setVisible(self.run is not None)
        self.chooser.show_outcome(outcome)
        self.headline.setText(outcome.headline)
        self._show_context(outcome)
        self.cautions.say(" ".join(outcome.test_cautions), "warning" if outcome.has_warnings else "note")
        about_rule = " ".join([*outcome.rule_sentences, *outcome.rule_cautions])
        evaluation, remedies = outcome.evaluation, []
        if evaluation and evaluation.fixed_point and outcome.rule_cautions:
            remedies = [("Restore the frozen one", partial(self._restore, outcome, evaluation.fixed_point))]
        self.rule.say(about_rule, "warning" if outcome.rule_cautions else "note", remedies)
        self._show_grid(self.run)
        self._present()
        return True

    def _show_context(self, outcome: Outcome) -> None:
        """While a threshold is dragged it keeps its height, or the plot would jump under the pointer."""
        is_dragged = self.tabs.currentWidget() is self.operating and self.operating.outcome is outcome
        self.context.setMinimumHeight(self.context.height() if is_dragged else 0)
        self.context.setText(outcome.context)

    def _restore(self, outcome: Outcome, point: OperatingPoint) -> None:
        def keep(restored: Outcome) -> None:
            if self._session.in_view is outcome:
                self._session.replace_in_view(restored)

        self._services.jobs.start("restore", lambda _: outcome.at(point), keep, "Applying the rule")

    def _show_grid(self, run: Run | None) -> None:
        """A map with no classes has no test, so the map itself is its result."""
        quality = run.som_quality if run and not run.model.has_classes else None
        self._grid.setVisible(quality is not None)
        if run and quality:
            self.grid.show_grid(drawn := overview(quality, run.model.codebook.labels, run.model.classes))
            self._grid.set_caption(f"{drawn.caption} {U_MATRIX_HELP}")

    def _present(self) -> None:
        view = self.tabs.currentWidget()
        if self.outcome and isinstance(view, ResultsView) and view.outcome is not self.outcome:
            view.present(self.outcome)

    def _explain(self, position: int | None) -> None:
        self.tabs.setCurrentWidget(self.mistakes)
        self.mistakes.answers.select(position)
        self.mistakes.answers.table.setFocus()
