"""The operating point: the positive class with its threshold, and how many doubtful rows are left undecided."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QWidget

from lvqstudio.analysis.runs.run import Outcome
from lvqstudio.analysis.scoring.charts import Chart
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.analysis.scoring.operating_point import OperatingCharacteristics
from lvqstudio.catalogue.domains import NumberRange
from lvqstudio.gui.pages.results.view import NO_PROBABILITIES, ChartFigure, ResultsView
from lvqstudio.gui.services import Services
from lvqstudio.gui.session import Session
from lvqstudio.gui.widgets.basics import STRETCH, button, card, column, combo, holder, label, row, split
from lvqstudio.gui.widgets.forms import add_row, form_layout
from lvqstudio.gui.widgets.number_box import NumberBox
from lvqstudio.model.decision import OperatingPoint
from lvqstudio.plots.charts.chart_plot import MarkedChartPlot

Change = Callable[[Outcome], Outcome]

_KEY = "operating point"
_LEAST = 0.0001  # percent


@dataclass(frozen=True, eq=False)
class _Display:
    """What the tab shows of an outcome. It is worked out in the background."""

    positive: int
    classes: tuple[str, ...]
    charts: tuple[Chart, Chart]
    sentences: list[str]
    threshold: float

    @classmethod
    def of(cls, outcome: Outcome) -> "_Display":
        assert outcome.evaluation
        operating = OperatingCharacteristics(outcome.evaluation)
        charts = operating.threshold_chart(), operating.coverage_chart()
        sentences = operating.sentences(outcome.prevalence)
        return cls(operating.positive, operating.classes, charts, sentences, operating.threshold_in_effect)


class OperatingView(ResultsView):
    help_topic = "results.md#the-operating-point"

    def __init__(self, services: Services, session: Session) -> None:
        super().__init__(services, session)
        self._waiting: list[Change] = []
        self._typed_in: NumberBox | None = None  # the box that made the last change, which must not be overwritten
        self.threshold_plot, self.coverage_plot = MarkedChartPlot(), MarkedChartPlot()
        self.threshold_plot.moved.connect(lambda place: self._set_threshold(None, place))
        self.coverage_plot.moved.connect(lambda place: self._leave_undecided(None, 100 - place))
        self._figures = (
            ChartFigure(services, self.threshold_plot, "Threshold"),
            ChartFigure(services, self.coverage_plot, "Accuracy against coverage"),
        )
        self.sentences = [label(wrap=True, bold=at < 2) for at in range(4)]
        for line in self.sentences:
            line.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._controls = self._control_card()
        top = row(self._controls, card(*self.sentences, STRETCH))
        top.setStretch(1, 1)
        box = column(top, split(Qt.Orientation.Horizontal, *((figure, 1) for figure in self._figures)))
        box.setStretch(1, 1)
        self.setLayout(box)

    def _control_card(self) -> QWidget:
        self.positive = combo("Positive class")
        self.positive.activated.connect(self._choose_positive)
        self.threshold = NumberBox(NumberRange(_LEAST, 100), "none")
        self.sensitivity = NumberBox(NumberRange(1, 100), "any")
        self.prevalence = NumberBox(NumberRange(_LEAST, 99.99), "as tested")
        self.undecided = NumberBox(NumberRange(0, 90))
        form = form_layout()
        add_row(form, "Positive class", self.positive, "The class that you want to detect.")
        for name, box, act, help in (
            ("Threshold", self.threshold, self._set_threshold, "A row is called positive from this probability on."),
            ("Or sensitivity", self.sensitivity, self._find, "Take the highest threshold that reaches it."),
            ("Leave undecided", self.undecided, self._leave_undecided, "At most this share: the most doubtful rows."),
            ("Prevalence", self.prevalence, self._set_prevalence, "How common the class is where the model is used."),
        ):
            box.setSuffix(" %")
            box.valueChanged.connect(partial(self._typed, box, act))
            add_row(form, name, box, help)
        self.reset_button = button("Reset", self._reset, "Take away the threshold, and leave no row undecided.", "link")
        controls = card(row(holder(form), column(self.reset_button, STRETCH)))
        controls.setFixedWidth(24 * self.fontMetrics().height())
        self.positive.setMinimumContentsLength(12)
        return controls

    def _typed(self, box: NumberBox, act: Callable[[NumberBox, float | None], None], _value: float) -> None:
        act(box, box.number())

    def _choose_positive(self, positive: int) -> None:
        self._move(None, lambda now: replace(now.point, positive=positive, threshold=None))

    def _set_threshold(self, origin: NumberBox | None, percent: float | None) -> None:
        self._move(origin, lambda now: replace(now.point, threshold=_share(percent)))

    def _find(self, origin: NumberBox, percent: float | None) -> None:
        self._move(origin, lambda now: now.for_sensitivity(_share(percent)))

    def _leave_undecided(self, origin: NumberBox | None, percent: float | None) -> None:
        self._move(origin, lambda now: now.for_undecided(_share(percent) or 0))

    def _set_prevalence(self, origin: NumberBox, percent: float | None) -> None:
        self._queue(origin, lambda outcome: replace(outcome, prevalence=_share(percent)))

    def _reset(self) -> None:
        self._queue(None, lambda outcome: replace(outcome.at(OperatingPoint()), prevalence=None))

    def _move(self, origin: NumberBox | None, choose: Callable[[OperatingCharacteristics], OperatingPoint]) -> None:
        def change(outcome: Outcome) -> Outcome:
            assert outcome.evaluation
            return outcome.at(choose(OperatingCharacteristics(outcome.evaluation)))

        self._queue(origin, change, dragged=origin is None)

    def _queue(self, origin: NumberBox | None, change: Change, dragged: bool = False) -> None:
        """One change is worked out at a time. Of those that a drag makes meanwhile, only the last is kept."""
        if _KEY not in self._services.jobs.titled:
            self._waiting.clear()
        if dragged and self._typed_in is None:
            del self._waiting[1:]
        self._typed_in = origin
        self._waiting.append(change)
        if len(self._waiting) == 1:
            self._start()

    def _start(self) -> None:
        if self._waiting and self._session.in_view is self.outcome:
            before, change = self.outcome, self._waiting[0]

            def work(_progress: object) -> tuple[Outcome, _Display]:
                outcome = change(before)
                return outcome, _Display.of(outcome)

            self._services.jobs.start(_KEY, work, partial(self._changed, before), "Applying the rule")

    def _changed(self, before: Outcome, result: tuple[Outcome, _Display]) -> None:
        del self._waiting[0]
        if self._session.in_view is before:
            self.outcome, display = result
            self._show(display)
            self._session.replace_in_view(self.outcome)
            self._start()

    def present(self, outcome: Outcome) -> None:
        if outcome is not self.outcome:
            self._services.jobs.cancel(_KEY)
            super().present(outcome)

    def show_evaluation(self, evaluation: Evaluation, is_new: bool) -> None:
        self._typed_in, outcome, jobs = None, self.outcome, self._services.jobs
        self._controls.setEnabled(False)
        self._say([])
        for figure in self._figures:
            figure.show_chart(None, " " if evaluation.probabilities is not None else NO_PROBABILITIES)
        if evaluation.probabilities is not None:
            jobs.start(_KEY, lambda _: _Display.of(outcome), self._show, "Drawing the curves")

    def _say(self, sentences: list[str]) -> None:
        for at, line in enumerate(self.sentences):
            line.setText(sentences[at] if at < len(sentences) else "")

    def _show(self, display: _Display) -> None:
        assert self.outcome.evaluation
        evaluation, point = self.outcome.evaluation, self.outcome.evaluation.rule.point
        self._controls.setEnabled(True)
        self.positive.clear()
        self.positive.addItems(display.classes)
        self.positive.setCurrentIndex(display.positive)
        self._say(display.sentences)
        for figure, chart in zip(self._figures, display.charts, strict=True):
            figure.show_chart(chart)
        if not self._waiting:
            self.threshold_plot.mark(100 * display.threshold)
            self.coverage_plot.mark(100 * evaluation.coverage)
        for box, share in (
            (self.threshold, point.threshold),
            (self.sensitivity, None),
            (self.undecided, round(1 - evaluation.coverage, 3)),
            (self.prevalence, self.outcome.prevalence),
        ):
            if box is not self._typed_in:
                least = 0 if box is self.undecided else _LEAST
                with QSignalBlocker(box):
                    box.set_number(None if share is None else max(100 * share, least))
        self.reset_button.setEnabled(point != OperatingPoint() or self.outcome.prevalence is not None)


def _share(percent: float | None) -> float | None:
    return None if percent is None else round(percent / 100, 10)
