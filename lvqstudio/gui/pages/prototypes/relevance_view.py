"""Which columns matter, alone, in pairs and by class, and how few of them would do."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QTabWidget

from lvqstudio.analysis.prototypes import relevances
from lvqstudio.analysis.prototypes.summaries import PrototypeSummaries
from lvqstudio.analysis.runs.run import Run
from lvqstudio.analysis.validation.fewer_columns import selection_curve, why_no_selection_curve
from lvqstudio.gui.pages.prototypes.view import PrototypesView
from lvqstudio.gui.services import Services
from lvqstudio.gui.session import Session
from lvqstudio.gui.widgets.basics import button, column, split
from lvqstudio.gui.widgets.plot_card import PlotCard
from lvqstudio.model.training.choice import SizeScore
from lvqstudio.plots.charts.bars_plot import BarsPlot
from lvqstudio.plots.charts.curve_plots import SizePlot
from lvqstudio.plots.prototypes.grid_plots import HeatMap
from lvqstudio.study.project import Entry

_EQUAL_WEIGHTS = "This method gives all columns the same weight. Automatic, GRLVQ, GMLVQ and LGMLVQ learn weights."
_NO_WEIGHTS = "In sequences all channels have the same weight: no method can learn weights through time warping."
_DECIDING_HELP = "Each column's share in putting the training rows nearer to a right prototype than to a wrong one."
_MATRIX_HELP = "The relevance matrix Λ, scaled to sum to 100 along its diagonal."
_BY_CLASS_HELP = "Each class's own relevances."
_NO_MATRIX = "This model weighs each column alone. GMLVQ weighs pairs."
_NOT_BY_CLASS = "All classes share one distance. In LGMLVQ each has its own."
_SELECTION_HELP = "Five-fold cross-validation in which each fold ranks the columns for itself, with one standard error."


class RelevanceView(PrototypesView):
    help_topic = "prototypes.md#what-matters"
    top_columns_chosen = Signal(int)

    def __init__(self, services: Services, session: Session) -> None:
        super().__init__(services)
        self._session = session
        self.deciding, self.ranking, self.matrix, self.by_class = BarsPlot(), BarsPlot(), HeatMap(), HeatMap()
        self.selection_plot = SizePlot("Top columns kept")
        self.measure_button = button("Measure", self._measure, "Train again with fewer and fewer columns.", "primary")
        self.selection_plot.chosen.connect(self.top_columns_chosen)
        self._deciding = PlotCard(services, self.deciding, "What tells the classes apart", _DECIDING_HELP)
        self._ranking = PlotCard(services, self.ranking, "Weight of each column", relevances.relevance_help())
        self._matrix = PlotCard(services, self.matrix, "Pairs of columns (%)", _MATRIX_HELP)
        self._by_class = PlotCard(services, self.by_class, "What matters for each class (%)", _BY_CLASS_HELP)
        self._selection_card = PlotCard(
            services, self.selection_plot, "Would fewer columns do?", _SELECTION_HELP, self.measure_button
        )
        self.tabs = QTabWidget()
        for figure, name in (
            (self._selection_card, "Fewer columns"),
            (self._by_class, "By class"),
            (self._matrix, "Pairs"),
        ):
            self.tabs.addTab(figure, name)
        rankings = split(Qt.Orientation.Vertical, (self._deciding, 1), (self._ranking, 1))
        self.setLayout(column(split(Qt.Orientation.Horizontal, (rankings, 1), (self.tabs, 1))))

    def present(self, run: Run, summaries: PrototypeSummaries, prototype: int) -> None:
        super().present(run, summaries, prototype)
        self._show_selection_curve()  # measuring changes the run, but not its model

    def show_model(self, summaries: PrototypeSummaries) -> None:
        bars, model = relevances.ranking(self.run), summaries.model
        self._deciding.setVisible(summaries.known is not None)
        if known := summaries.known:
            self._services.jobs.start("deciding", lambda _: relevances.deciding(known), self.deciding.show_bars)
        self.tabs.setVisible(bars is not None)
        why_not = _EQUAL_WEIGHTS if model.encoding.kind.is_vector else _NO_WEIGHTS
        self._ranking.show_instead("" if bars else why_not)
        self._ranking.set_caption(
            "Whiskers: least to most in any fold. Dashes: an equal share." if bars and bars.ranges is not None else ""
        )
        if not bars:
            return
        self.ranking.show_bars(bars)
        for figure, plot, grid, otherwise in (
            (self._matrix, self.matrix, relevances.matrix(model), _NO_MATRIX),
            (self._by_class, self.by_class, relevances.by_class(model), _NOT_BY_CLASS),
        ):
            figure.show_instead("" if grid else otherwise)
            figure.set_caption(grid.caption if grid else "")
            if grid:
                plot.show_grid(grid)

    def _show_selection_curve(self) -> None:
        if sizes := self.run.selection_curve:
            self.selection_plot.show_sizes(sizes)
            self._selection_card.show_instead("")
            self._selection_card.set_caption("Click a point to train on that many columns.", on_paper="")
            self.measure_button.hide()
        else:
            obstacle = why_no_selection_curve(self.run)
            self._selection_card.show_instead(
                obstacle or "Press Measure to see how the accuracy falls as columns are left out."
            )
            self._selection_card.set_caption("")
            self.measure_button.setVisible(not obstacle)

    def _measure(self) -> None:
        if (entry := self._session.selected) and entry.run is self.run:
            work = partial(selection_curve, self.run)
            self._services.jobs.start("selection curve", work, partial(self._keep, entry), "Trying fewer columns")

    def _keep(self, entry: Entry, sizes: list[SizeScore]) -> None:
        if entry.run:
            self._session.replace_run(entry, replace(entry.run, selection_curve=tuple(sizes)))
