"""The Results page: the sentence, what can be taken away, and a tab for each closer look."""

from collections.abc import Iterator

from PySide6.QtWidgets import QTabWidget, QWidget

from lvqstudio.analysis.projection.som_grids import U_MATRIX_HELP, overview
from lvqstudio.analysis.runs.run import Outcome, Run
from lvqstudio.gui.pages.results.curves_view import CurvesView
from lvqstudio.gui.pages.results.figures_view import FiguresView
from lvqstudio.gui.pages.results.matrix_view import MatrixView
from lvqstudio.gui.pages.results.mistakes_view import MistakesView
from lvqstudio.gui.pages.results.operating_view import OperatingView
from lvqstudio.gui.pages.results.outputs import Outputs
from lvqstudio.gui.pages.results.view import ResultsView
from lvqstudio.gui.pages.run_page import RunPage
from lvqstudio.gui.services import Services
from lvqstudio.gui.session import Session
from lvqstudio.gui.widgets.banner import Banner, menu_button
from lvqstudio.gui.widgets.basics import STRETCH, ElidedLabel, button, column, holder, label, row, tab
from lvqstudio.gui.widgets.plot_card import PlotCard
from lvqstudio.plots.maps.lattice_plot import LatticePlot


class ResultsPage(RunPage):
    help_topic = "results.md#the-results-page"

    def __init__(self, services: Services, session: Session) -> None:
        super().__init__(services, session, "There are no results yet. Train a model, and they will appear here.")

    def build(self) -> Iterator[None]:
        services, session = self._services, self._session
        self.outputs, self.cautions, self.tabs = Outputs(services, session), Banner(), QTabWidget()
        self.rule = Banner()  # at the foot, or it would move the controls away while they are used
        self.grid = LatticePlot()
        self._grid = PlotCard(services, self.grid, "Grid (the Prototypes page has more)", U_MATRIX_HELP)
        box = column(
            self.outdated, self._heading(), self.cautions, self.tabs, self._grid, self.rule, STRETCH, spacing=4
        )
        box.setStretch(3, 1000)
        box.setStretch(4, 1000)
        self.set_content(box)
        self.overview = yield from tab(self.tabs, "Matrix", MatrixView, services, session)
        self.figures = yield from tab(self.tabs, "All figures", FiguresView, services, session)
        self.curves = yield from tab(self.tabs, "Curves", CurvesView, services, session)
        self.operating = yield from tab(self.tabs, "Operating point", OperatingView, services, session)
        self.mistakes = yield from tab(self.tabs, "Mistakes", MistakesView, services, session)
        self.tabs.setAccessibleName("Results")
        self.tabs.currentChanged.connect(self._present)
        self.overview.explanation_requested.connect(self._explain)

    def _heading(self) -> QWidget:
        self.headline, self.context, outputs = (
            ElidedLabel(scale=1.6, bold=True),
            label(muted=True, wrap=True),
            self.outputs,
        )
        more = [("Save model…", outputs.save_model), ("Copy as command", outputs.copy_command)]
        self._buttons = holder(
            row(
                menu_button("More", more, "Save the model, or copy the command that repeats this run."),
                button("Export codebook…", outputs.export, "The prototypes, in the table's own units."),
                button("Report…", outputs.report, "A PDF or HTML document of methods and results.", "primary"),
            )
        )
        top = row(self.headline, self._buttons)
        top.setStretch(0, 1)
        return holder(column(top, self.context, spacing=2))

    def choose_cell(self, cell: tuple[int, int]) -> None:
        self.tabs.setCurrentWidget(self.overview)
        self.overview.choose_cell(cell)

    def show_outcome(self, outcome: Outcome) -> bool:
        self.tabs.setVisible(outcome.evaluation is not None)
        self._buttons.setVisible(isinstance(outcome, Run))
        self.headline.setText(outcome.headline)
        self.context.setText(outcome.context)
        self.cautions.say(" ".join(outcome.test_cautions), "warning")
        about_rule = " ".join([*outcome.rule_sentences, *outcome.rule_cautions])
        self.rule.say(about_rule, "warning" if outcome.rule_cautions else "note")
        self._show_grid(self.run)
        self._present()
        return True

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
