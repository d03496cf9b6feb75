"""The ROC, precision-recall, calibration, decision and learning curves."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QGridLayout

from lvqstudio.analysis.runs.run import Run, ValidationView
from lvqstudio.analysis.scoring import charts
from lvqstudio.analysis.scoring.decision_curve import decision_chart
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.analysis.validation.learning_curve import LearningCurve, learning_curve
from lvqstudio.gui.background.jobs import Steps
from lvqstudio.gui.pages.results.view import NO_PROBABILITIES, ChartFigure, ResultsView
from lvqstudio.gui.services import Services
from lvqstudio.gui.session import Session
from lvqstudio.gui.widgets.basics import button, combo
from lvqstudio.model.task import Task
from lvqstudio.plots.charts.chart_plot import ChartPlot
from lvqstudio.study.project import Entry

_COLUMNS = 6  # of the grid, which has three plots above two


class CurvesView(ResultsView):
    help_topic = "results.md#curves"

    def __init__(self, services: Services, session: Session) -> None:
        super().__init__(services, session)
        self.choice = combo("Class", "The class whose curves are drawn, against all the others.")
        self.choice.setMinimumContentsLength(16)
        self.choice.activated.connect(self._draw)
        self.measure_button = button("Measure", self._measure, "Train again on fewer and fewer rows.", "primary")
        self.roc = ChartFigure(services, ChartPlot(), "ROC curve", self.choice)
        self.recall = ChartFigure(services, ChartPlot(), "Precision-recall curve")
        self.calibration = ChartFigure(services, ChartPlot(), "Calibration")
        self.decision = ChartFigure(services, ChartPlot(), "Decision curve")
        self._of_probabilities = self.roc, self.recall, self.calibration, self.decision
        self._drawn_for: tuple[int, float | None] | None = None  # the positive class and the prevalence
        self.learning = ChartFigure(services, ChartPlot(), "Learning curve", self.measure_button)
        grid = QGridLayout(self)
        grid.setSpacing(8)
        grid.setContentsMargins(0, 0, 0, 0)
        for line, figures in enumerate(((self.roc, self.recall, self.calibration), (self.decision, self.learning))):
            span = _COLUMNS // len(figures)
            for at, figure in enumerate(figures):
                grid.addWidget(figure, line, at * span, 1, span)
        for at in range(_COLUMNS):
            grid.setColumnStretch(at, 1)

    def show_evaluation(self, evaluation: Evaluation, is_new: bool) -> None:
        run = self.outcome if isinstance(self.outcome, Run) else None
        self.measure_button.setVisible(bool(run and run.recipe and not run.learning))
        self.learning.setVisible(not isinstance(run, ValidationView))  # it belongs to the training
        self.learning.show_chart(
            charts.learning_chart(run.learning) if run and run.learning else None,
            "Press Measure to see whether more rows would help." if run else "This is not measured for a baseline.",
        )
        if is_new or self._drawn_for != (evaluation.positive, self.outcome.prevalence):
            self._drawn_for = evaluation.positive, self.outcome.prevalence
            self.choice.clear()
            for name, labels in charts.class_choices(evaluation):
                self.choice.addItem(name, labels)
            self.choice.setVisible(evaluation.probabilities is not None)
            for figure in self._of_probabilities:
                figure.show_chart(None, " " if evaluation.probabilities is not None else NO_PROBABILITIES)
            self._draw()

    def _draw(self) -> None:
        evaluation, labels = self.outcome.evaluation, self.choice.currentData()
        self._services.jobs.cancel("curves")
        if evaluation and evaluation.probabilities is not None:
            label = labels[0] if len(labels) == 1 else evaluation.positive
            prevalence = self.outcome.prevalence if label == evaluation.positive else None
            self._services.jobs.start(
                "curves",
                lambda _: (
                    *charts.roc_and_prc_charts(evaluation, labels),
                    charts.calibration_chart(evaluation, labels),
                    decision_chart(evaluation, label, prevalence),
                ),
                lambda drawn: self._services.jobs.in_turns("curves", self._showing(drawn), lambda _: None),
                "Drawing the curves",
            )

    def _showing(self, drawn: tuple[charts.Chart | None, ...]) -> Steps[None]:
        for figure, chart in zip(self._of_probabilities, drawn, strict=True):
            figure.show_chart(chart, "")
            yield None

    def _measure(self) -> None:
        entry, run = self._session.selected, self._session.run
        if entry and run and (recipe := run.recipe) and (table := run.table) is not None:
            self._services.jobs.start(
                "learning curve",
                lambda progress: learning_curve(Task.of(table), recipe, progress),
                partial(self._keep, entry),
                "Training on fewer rows",
            )

    def _keep(self, entry: Entry, curve: LearningCurve) -> None:
        if entry.run:
            self._session.replace_run(entry, replace(entry.run, learning=curve))
