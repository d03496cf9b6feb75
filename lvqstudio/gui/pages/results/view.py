"""What the tabs of the Results page have in common."""

from PySide6.QtWidgets import QWidget

from lvqstudio.analysis.runs.run import Outcome
from lvqstudio.analysis.scoring.charts import Chart
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.gui.services import Services
from lvqstudio.gui.session import Session
from lvqstudio.gui.widgets.basics import LayoutPart
from lvqstudio.gui.widgets.plot_card import PlotCard
from lvqstudio.plots.charts.chart_plot import ChartPlot

NO_PROBABILITIES = "This needs each row's probabilities, which are not kept for so many rows and classes."


class ResultsView(QWidget):
    """A tab does its work only while it is the one in view."""

    def __init__(self, services: Services, session: Session) -> None:
        super().__init__()
        self._services, self._session = services, session
        self.outcome = Outcome()

    def present(self, outcome: Outcome) -> None:
        earlier, self.outcome = self.outcome.evaluation, outcome
        if outcome.evaluation:
            self.show_evaluation(outcome.evaluation, not earlier or earlier.rows is not outcome.evaluation.rows)

    def show_evaluation(self, evaluation: Evaluation, is_new: bool) -> None:
        """Unless it `is_new`, it is the test that was shown before, perhaps at another operating point."""


class ChartFigure(PlotCard):
    def __init__(self, services: Services, plot: ChartPlot, title: str, *controls: LayoutPart) -> None:
        super().__init__(services, plot, title, "", *controls)
        self.plot = plot

    def show_chart(self, chart: Chart | None, otherwise: str = " ") -> None:
        self.show_instead("" if chart else otherwise)
        self.set_caption(chart.caption if chart else "", on_paper="" if self.plot.draggable else None)
        if chart:
            self.retitle(chart.title, chart.help)
            self.plot.show_chart(chart)
