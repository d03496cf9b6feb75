"""The steps to a case's probability, or in their place that probability across one column."""

from PySide6.QtCore import QSignalBlocker, QStringListModel
from PySide6.QtWidgets import QStackedWidget, QWidget

from lvqstudio.analysis.explanation.column_curve import ColumnCurve, column_curve
from lvqstudio.analysis.explanation.explanation import Explanation
from lvqstudio.analysis.explanation.waterfall import PUSHES_HELP, UNIT_HELP
from lvqstudio.gui.services import Services
from lvqstudio.gui.widgets.basics import button, combo
from lvqstudio.gui.widgets.plot_card import PlotCard
from lvqstudio.plots.charts.bars_plot import BarsPlot
from lvqstudio.plots.charts.column_curve_plot import ColumnCurvePlot
from lvqstudio.plots.charts.waterfall_plot import WaterfallPlot

_TITLE, _ALL = "Why this class?", "All columns"
_CURVE_HELP = "What the model would say with other values of this column. It describes the model, and not a cause."


class ReasonsCard(PlotCard):
    def __init__(self, services: Services) -> None:
        self.waterfall, self.curve, self.bars = WaterfallPlot(), ColumnCurvePlot(), BarsPlot()
        self._views = QStackedWidget()
        for view in (self.waterfall, self.curve, self.bars):
            self._views.addWidget(view)
        self.column = combo("Column to vary", "Show this case's probability across the range of one column.")
        self._back = button("Back", lambda: self.column.setCurrentIndex(0), "Show all columns again.", "link")
        super().__init__(services, self._views, _TITLE, PUSHES_HELP, self._back, self.column)
        self._explanation: Explanation | None = None
        self._names, self._titles = QStringListModel([_ALL], self), [_ALL]
        self._key = f"column curve {id(self)}"
        self.column.setModel(self._names)
        self.column.setMinimumContentsLength(14)
        self.column.currentIndexChanged.connect(self._show)
        self.waterfall.chosen.connect(self._choose)

    def show_instead(self, text: str) -> None:
        super().show_instead(text)
        if text:
            self._services.jobs.cancel(self._key)
            self._explanation = None
            self.set_caption("")
            self.column.hide()
            self._back.hide()

    def show_explanation(self, explanation: Explanation) -> None:
        """The chosen column stays, so that its curve follows the case."""
        self._explanation, case = explanation, explanation.case
        titles = [_ALL, *(case.model.encoding.features[at].name for at in explanation.columns if case)]
        if titles != self._titles:
            chosen, self._titles = self._titles[self.column.currentIndex()], titles
            with QSignalBlocker(self.column):
                self._names.setStringList(titles)
                self.column.setCurrentIndex(titles.index(chosen) if chosen in titles else 0)
        self.column.setVisible(bool(explanation.columns))
        self._show()

    def _choose(self, column: int) -> None:
        assert self._explanation
        self.column.setCurrentIndex(1 + self._explanation.columns.index(column))

    def _show(self) -> None:
        explanation, at = self._explanation, self.column.currentIndex() - 1
        self._services.jobs.cancel(self._key)
        if not explanation:
            return
        self._back.setVisible(at >= 0)
        if at >= 0 and (case := explanation.case):
            label, column = explanation.label, explanation.columns[at]
            self._services.jobs.start(self._key, lambda _: column_curve(case, label, column), self._show_curve)
        elif waterfall := explanation.waterfall:
            self.waterfall.show_waterfall(waterfall, explanation.columns)
            caption = f"Each {waterfall.noun}’s push, in percentage points."
            can_be_clicked = any(step.part in explanation.columns for step in waterfall.largest)
            hint = " Click one to see its whole range." if can_be_clicked else ""
            self._turn_to(self.waterfall, _TITLE, PUSHES_HELP, caption + hint, caption)
        elif explanation.bars:
            self.bars.show_bars(explanation.bars)
            self._turn_to(self.bars, "Why this unit?", UNIT_HELP, UNIT_HELP)

    def _show_curve(self, curve: ColumnCurve) -> None:
        self.curve.show_curve(curve)
        self._turn_to(self.curve, "With other values", _CURVE_HELP, curve.caption)

    def _turn_to(self, view: QWidget, title: str, help: str, caption: str, on_paper: str | None = None) -> None:
        self._views.setCurrentWidget(view)
        self.view = view
        self.retitle(title, help)
        self.set_caption(caption, on_paper)
        self.show_instead("")
