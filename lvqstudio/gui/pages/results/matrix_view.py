"""The confusion matrix, the main metrics of each class, and the rows behind them."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QWidget

from lvqstudio.analysis.runs.run import Run
from lvqstudio.analysis.scoring import metrics
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.gui.pages.results.answer_list import AnswerList
from lvqstudio.gui.pages.results.view import ResultsView
from lvqstudio.gui.services import Services
from lvqstudio.gui.session import Highlight, Session
from lvqstudio.gui.widgets.basics import STRETCH, ElidedLabel, button, card, column, row, split, tip
from lvqstudio.gui.widgets.plot_card import PlotCard
from lvqstudio.gui.widgets.table_view import TableView
from lvqstudio.phrases import amount, percent
from lvqstudio.plots.charts.confusion_plot import ConfusionPlot
from lvqstudio.plots.charts.curve_plots import SizePlot

MATRIX_HELP = "Each row is a true class, and each column a predicted one. Correct answers lie on the diagonal."
_RING = "The ring marks the choice."
_FEW_CLASSES = 10
_SIZE_HELP = (
    "The accuracy that Automatic measured inside the training rows while it chose, with one standard error. It "
    "chooses by the Brier score, so the ring need not mark the highest point. The headline is the result to report."
)


class MatrixView(ResultsView):
    help_topic = "results.md#matrix"
    size_chosen = Signal(int)
    explanation_requested = Signal(object)  # with the answer's position, or None

    def __init__(self, services: Services, session: Session) -> None:
        super().__init__(services, session)
        self.why_button = button("Why?", self._ask_why, "Explain the selected row's answer.")
        self.answers = AnswerList(services, session, self.why_button)
        self.answers.table.activated.connect(self._ask_why)
        self.answers.listed.connect(lambda: self.why_button.setEnabled(self.answers.position is not None))
        right = split(Qt.Orientation.Vertical, (self._class_card(), 1), (self._size_figure(), 1))
        self._left = split(Qt.Orientation.Vertical, (self._matrix_figure(), 5), (self.answers, 3))
        self.setLayout(column(split(Qt.Orientation.Horizontal, (self._left, 6), (right, 5))))
        session.highlight_changed.connect(lambda: self.matrix.select(None))

    def _matrix_figure(self) -> QWidget:
        self.matrix = ConfusionPlot()
        self.matrix.cell_chosen.connect(lambda *cell: self.choose_cell(cell))
        counts, self.percent_button = button("Counts"), button("Percent", help="Shares of each true class.")
        group = QButtonGroup(self)
        for choice in (counts, self.percent_button):
            choice.setCheckable(True)
            group.addButton(choice)
        counts.setChecked(True)
        self.percent_button.toggled.connect(self.matrix.show_percent)
        self._matrix = PlotCard(
            self._services, self.matrix, "Confusion matrix", MATRIX_HELP, counts, self.percent_button
        )
        return self._matrix

    def _class_card(self) -> QWidget:
        self.classes, self._balanced = (
            TableView(self._services, "By class", number_format=".1f"),
            ElidedLabel(muted=True),
        )
        shown = metrics.BRIEF
        self.classes.cells.header_help = dict(enumerate((measure.help for measure in shown), start=2))
        self._balanced.setToolTip(tip(metrics.BALANCED_ACCURACY.help))
        return card(row(ElidedLabel("By class", bold=True), STRETCH, self._balanced, self.classes.more), self.classes)

    def _size_figure(self) -> QWidget:
        self.sizes = SizePlot("Prototypes per class")
        self.sizes.chosen.connect(self.size_chosen)
        self._sizes = PlotCard(self._services, self.sizes, "Would another size do?", _SIZE_HELP)
        self._sizes.set_caption(f"{_RING} Click a point to train that size.", on_paper=_RING)
        return self._sizes

    def choose_cell(self, cell: tuple[int, int]) -> None:
        if evaluation := self.outcome.evaluation:
            true, predicted = cell
            title = f"“{evaluation.classes[true]}” predicted as “{evaluation.classes[predicted]}”"
            self._session.set_highlight(Highlight(evaluation.table, evaluation.rows_in(*cell), title))
            self.matrix.select(cell)

    def show_evaluation(self, evaluation: Evaluation, is_new: bool) -> None:
        if is_new:
            self._left.setSizes([7000, 2000] if len(evaluation.classes) > _FEW_CLASSES else [5000, 3000])
        self.matrix.show_evaluation(evaluation)
        left = evaluation.undecided.sum()
        hidden = f" Not shown: {amount(left)} undecided." if left else ""
        self._matrix.set_caption(f"Click a cell to list its rows.{hidden}", on_paper=hidden)
        self.classes.show_table(metrics.brief_class_table(evaluation))
        self._balanced.setText(f"Balanced accuracy {percent(evaluation.balanced_accuracy)}")
        self.answers.show_evaluation(evaluation)
        self.why_button.setVisible(isinstance(self.outcome, Run))
        sizes = self.outcome.sizes if isinstance(self.outcome, Run) else ()
        self._sizes.setVisible(len(sizes) > 1)
        if sizes:
            self.sizes.show_sizes(sizes)

    def _ask_why(self) -> None:
        self.explanation_requested.emit(self.answers.position)
