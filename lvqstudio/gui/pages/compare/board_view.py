"""A comparison's verdict, table and plot."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QTableView, QWidget

from lvqstudio.analysis.comparison.criteria import CRITERIA
from lvqstudio.analysis.comparison.pairwise_tests import PairwiseTests
from lvqstudio.analysis.comparison.scoreboard import COLUMNS, Scoreboard, scoreboard, shown, summary
from lvqstudio.data.column import Column
from lvqstudio.data.table import distinct_names
from lvqstudio.gui.services import Services
from lvqstudio.gui.widgets.banner import Banner
from lvqstudio.gui.widgets.basics import STRETCH, button, column, combo, holder, label, row, split, tip
from lvqstudio.gui.widgets.plot_card import PlotCard
from lvqstudio.gui.widgets.table_cells import TableModel
from lvqstudio.gui.widgets.table_view import TableView
from lvqstudio.plots.charts.comparison_plot import ComparisonPlot

_PLOT_HELP = (
    "Filled dots can be trained as runs, and hollow ones are only baselines. A bar is the 95 % CI, and the "
    "dashed line marks the reference. Size and time go up tenfold from line to line."
)
_RUN_HELP = (
    "Select a row, and put it in the list of runs. A method with prototypes is then trained on all rows. For a set of "
    "columns, the others are ignored on the Data page first."
)
_MOST_PROBLEMS = 2
_TRIM = 3  # of the 4 spare pixels in each column, so that all fit in the smallest window


class _Cells(TableModel):
    def text(self, column: Column, row: int) -> str:
        return shown(column, row)


class _Rows(TableView):
    widest = 250

    def __init__(self, services: Services) -> None:
        super().__init__(services, "Comparison")
        self.cells = _Cells(self, "")
        self._widths: list[int] = []
        self.cells.breaks_headings = True
        self.setModel(self.cells)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideNone)

    def show_board(self, board: Scoreboard) -> None:
        """Best first, unless the user has sorted it. The selected row stays selected."""
        header, selected = self.horizontalHeader(), self.selected()
        sorting = header.sortIndicatorSection(), header.sortIndicatorOrder()
        self.cells.header_help = {at: COLUMNS[each.name][1] for at, each in enumerate(board.table.columns)}
        for at in range(header.count()):
            self.showColumn(at)
        self.show_table(board.table, rows=board.ranking)
        for at in range(header.count()):
            self.setColumnWidth(at, self.columnWidth(at) - _TRIM)
        self._widths = [self.columnWidth(at) for at in range(header.count())]
        self._hide_what_overflows()
        header.setSortIndicator(*sorting)
        if selected is not None:
            self.selectRow(board.ranking.tolist().index(selected))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._hide_what_overflows()

    def _hide_what_overflows(self) -> None:
        """The last two columns, size and time, are in the plot as well."""
        for at in range(len(self._widths))[-2:]:
            self.setColumnHidden(at, sum(self._widths[: at + 1]) > self.viewport().width())

    def selected(self) -> int | None:
        rows = self.selected_rows()
        return int(rows[0]) if len(rows) == 1 else None


class BoardView(QWidget):
    run_requested = Signal(int, int)  # the table and the candidate
    ranking_requested = Signal(str)  # the name of a criterion
    reference_chosen = Signal(object)  # a candidate, or None for the usual one

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._tables: list[PairwiseTests] = []
        self.board: Scoreboard | None = None
        self.headline, self.verdict = label(bold=True, wrap=True, scale=1.15), label(wrap=True)
        self.remarks, self.problems = label(muted=True, wrap=True), Banner()
        self.verdict.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.table = combo("Table", "The table whose results are shown, or the summary of all.")
        self.reference = combo("Reference", "The row that the others are tested against.")
        for choices in (self.table, self.reference):
            choices.setMinimumContentsLength(13)
            choices.view().setMinimumWidth(280)
            choices.activated.connect(self._show)
        self.reference.activated.connect(lambda: self.reference_chosen.emit(self._chosen))
        self.rank_by = combo(
            "Rank by", "The metric of the order and of the verdicts. Accuracy misleads with uneven classes."
        )
        self.rank_by.setMinimumContentsLength(8)
        self.rank_by.activated.connect(lambda: self.ranking_requested.emit(self.rank_by.currentData()))
        self._against = label("Against", muted=True)
        self.rows, self.plot = _Rows(services), ComparisonPlot()
        self.run_button = button("Make a run", self._request_run, _RUN_HELP)
        ranking = label("Rank by", muted=True), self.rank_by
        controls = row(self.table, *ranking, self._against, self.reference, STRETCH, self.run_button, self.rows.more)
        self.figure = PlotCard(services, self.plot, "Performance, size and time", _PLOT_HELP)
        self.plot.setToolTip(tip(_PLOT_HELP))
        controls.setContentsMargins(6, 6, 6, 0)
        listing = holder(column(controls, self.rows, margin=4, spacing=6), "card")
        views = split(Qt.Orientation.Vertical, (listing, 14), (self.figure, 10))
        self.setLayout(column(self.headline, self.verdict, self.remarks, self.problems, views, spacing=4))
        self.rows.selectionModel().selectionChanged.connect(self._show_button)
        self.rows.sorted.connect(self._show_button)
        self.rows.activated.connect(self._request_run)

    def show_pairwise(self, tables: list[PairwiseTests], reference: int | None = None) -> None:
        """The choices are kept while the rows of one comparison fill in."""
        if not self._tables or tables[0].candidates is not self._tables[0].candidates:
            self.table.clear()
            self.table.addItems([*distinct_names(each.contest.table.name for each in tables), "All tables"])
            self.table.setVisible(len(tables) > 1)
            self.reference.clear()
            usual = "The smallest set" if tables[0].bases else "The best row"
            self.reference.addItems([usual, *(each.title for each in tables[0].candidates)])
            self.reference.setCurrentIndex(0 if reference is None else reference + 1)
            self.rows.show_table(None)
        self._tables = tables
        self.rank_by.clear()
        for name, criterion in CRITERIA.items():
            if all(criterion in each.possible_criteria for each in tables):
                self.rank_by.addItem(criterion.heading.removesuffix(" (%)"), name)
        self.rank_by.setCurrentIndex(self.rank_by.findData(tables[0].criterion.name))
        self._show()

    @property
    def _chosen(self) -> int | None:
        return at - 1 if (at := self.reference.currentIndex()) > 0 else None

    def _show(self) -> None:
        at = self.table.currentIndex()
        single = at < len(self._tables)
        self.board = board = scoreboard(self._tables[at], self._chosen) if single else summary(self._tables)
        for widget in (self._against, self.reference, self.run_button):
            widget.setVisible(single)
        self.headline.setText(board.headline)
        for widget, sentences in ((self.verdict, board.sentences), (self.remarks, board.remarks)):
            widget.setText(" ".join(sentences))
            widget.setVisible(bool(sentences))
        self.problems.say_several([*board.cautions, *board.problems], "warning", _MOST_PROBLEMS)
        self.rows.show_board(board)
        self.plot.show_board(board)
        self._show_button()

    def _runnable(self) -> tuple[int, int] | None:
        table, at = self.table.currentIndex(), self.rows.selected()
        if at is None or table >= len(self._tables) or at not in self._tables[table].tested:
            return None
        return None if self._tables[table].candidates[at].recipe else (table, at)  # an earlier run is in the list

    def _show_button(self) -> None:
        self.run_button.setEnabled(self._runnable() is not None)

    def _request_run(self) -> None:
        if place := self._runnable():
            self.run_requested.emit(*place)
