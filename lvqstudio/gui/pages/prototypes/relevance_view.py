"""The ranking of the columns, how few of them would do, and one level down the weights of a learned distance."""

from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QTabWidget

from lvqstudio.analysis.prototypes import relevances
from lvqstudio.analysis.prototypes.bars import Bars
from lvqstudio.analysis.prototypes.ranking import FOUND_NOTHING, importance_help
from lvqstudio.analysis.prototypes.summaries import PrototypeSummaries
from lvqstudio.analysis.prototypes.text_columns import WORDS_HELP, ranked_words
from lvqstudio.analysis.runs.run import Run
from lvqstudio.analysis.spectra.regions import part_noun
from lvqstudio.analysis.validation.fewer_columns import already_dropped, selection_curve, why_no_selection_curve
from lvqstudio.data.table import Table
from lvqstudio.gui.pages.prototypes.view import PrototypesView
from lvqstudio.gui.services import Services
from lvqstudio.gui.session import Session
from lvqstudio.gui.widgets.basics import STRETCH, ElidedLabel, button, card, column, row, split
from lvqstudio.gui.widgets.plot_card import PlotCard
from lvqstudio.gui.widgets.table_view import TableView
from lvqstudio.model.training.choice import SizeScore
from lvqstudio.plots.charts.bars_plot import BarsPlot
from lvqstudio.plots.charts.curve_plots import SizePlot
from lvqstudio.plots.prototypes.grid_plots import HeatMap
from lvqstudio.study.project import Entry

_MATRIX_HELP = "The relevance matrix Λ, scaled to sum to 100 along its diagonal."
_BY_CLASS_HELP = "Each class's own relevances."
_SELECTION_HELP = "Five-fold cross-validation in which each fold ranks the columns for itself, with one standard error."


@dataclass(frozen=True, eq=False)
class _Content:
    bars: Bars
    key: str
    table: Table
    weights: Bars | None
    matrix: relevances.LabelledMatrix | None
    by_class: relevances.LabelledMatrix | None
    words: Bars | None

    @classmethod
    def of(cls, run: Run) -> "_Content":
        model, ranking = run.model, run.ranked()
        shown = ranking.bars(model), ranking.key(model, run.table is not None), ranking.table(model)
        weights = relevances.weights(model), relevances.matrix(model), relevances.by_class(model)
        return cls(*shown, *weights, ranked_words(model, ranking.shares))


class RelevanceView(PrototypesView):
    help_topic = "prototypes.md#importance"
    top_columns_chosen = Signal(int)

    def __init__(self, services: Services, session: Session) -> None:
        super().__init__(services)
        self._session = session
        self.ranking, self.weights, self.matrix, self.by_class = BarsPlot(), BarsPlot(), HeatMap(), HeatMap()
        self.selection_plot = SizePlot("Top columns kept")
        self.measure_button = button("Measure", self._measure, "Train again with fewer and fewer columns.", "primary")
        self.selection_plot.chosen.connect(self.top_columns_chosen)
        self.table = TableView(services, "Importance", number_format=".1f")
        self._ranking = PlotCard(services, self.ranking, "Importance", importance_help())
        self._weights = PlotCard(services, self.weights, "Relevances in the distance", relevances.relevance_help())
        listing = card(row(ElidedLabel("The whole ranking", bold=True), STRETCH, self.table.more), self.table)
        self._matrix = PlotCard(services, self.matrix, "Relevance matrix (%)", _MATRIX_HELP)
        self._by_class = PlotCard(services, self.by_class, "Relevances of each class (%)", _BY_CLASS_HELP)
        self._selection_card = PlotCard(
            services, self.selection_plot, "Would fewer columns do?", _SELECTION_HELP, self.measure_button
        )
        self.words = BarsPlot()
        self._words = PlotCard(services, self.words, "Importance of each word", WORDS_HELP)
        self._words.set_caption("A text's importance, shared out among its words.")
        self.tabs = QTabWidget()
        for figure, name in (
            (self._selection_card, "Fewer columns"),
            (listing, "List"),
            (self._words, "Words"),
            (self._weights, "Relevances"),
            (self._by_class, "By class"),
            (self._matrix, "Pairs"),
        ):
            self.tabs.addTab(figure, name)
        self.setLayout(column(split(Qt.Orientation.Horizontal, (self._ranking, 1), (self.tabs, 1))))

    def present(self, run: Run, summaries: PrototypeSummaries, prototype: int) -> None:
        super().present(run, summaries, prototype)
        self._show_selection_curve()  # measuring changes the run, but not its model

    def show_model(self, summaries: PrototypeSummaries) -> None:
        model, run = summaries.model, self.run
        self.tabs.setVisible(not model.found_nothing)
        self._ranking.retitle(f"Importance of each {part_noun(model)}", importance_help(part_noun(model)))
        self._ranking.show_instead(FOUND_NOTHING if model.found_nothing else " ")
        self._ranking.set_caption("")
        if model.found_nothing:
            self._services.jobs.cancel("ranking")
        else:
            self._services.jobs.start("ranking", lambda _: _Content.of(run), self._show_content)

    def _show_content(self, content: _Content) -> None:
        self.ranking.show_bars(content.bars)
        self._ranking.show_instead("")
        self._ranking.set_caption(content.key)
        self.table.show_table(content.table)
        self.tabs.setTabVisible(self.tabs.indexOf(self._words), content.words is not None)
        if content.words:
            self.words.show_bars(content.words)
        self.tabs.setTabVisible(self.tabs.indexOf(self._weights), content.weights is not None)
        if content.weights:
            self.weights.show_bars(content.weights)
            level = " Dashes: an equal share." if content.weights.level else ""
            self._weights.set_caption(f"A relevance is a weight, not importance.{level}")
        for figure, plot, grid in (
            (self._matrix, self.matrix, content.matrix),
            (self._by_class, self.by_class, content.by_class),
        ):
            self.tabs.setTabVisible(self.tabs.indexOf(figure), grid is not None)
            if grid:
                figure.set_caption(grid.caption)
                plot.show_grid(grid)

    def _show_selection_curve(self) -> None:
        done = already_dropped(self.run)
        if sizes := self.run.selection_curve:
            self.selection_plot.show_sizes(sizes)
            self._selection_card.show_instead("")
            self._selection_card.set_caption(
                "The ring is this run's number. Click a point to train on that many.", done
            )
            self.measure_button.hide()
        else:
            obstacle = why_no_selection_curve(self.run)
            advice = obstacle or "Press Measure to see how the accuracy changes with the number of columns."
            self._selection_card.show_instead(f"{done} {advice}".strip())
            self._selection_card.set_caption("")
            self.measure_button.setVisible(not obstacle)

    def _measure(self) -> None:
        if (entry := self._session.selected) and entry.run is self.run:
            work = partial(selection_curve, self.run)
            self._services.jobs.start("selection curve", work, partial(self._keep, entry), "Trying fewer columns")

    def _keep(self, entry: Entry, sizes: list[SizeScore]) -> None:
        if entry.run:
            self._session.replace_run(entry, replace(entry.run, selection_curve=tuple(sizes)))
