"""All the metrics, overall and by class, with their intervals."""

from PySide6.QtCore import Qt

from lvqstudio.analysis.scoring import metrics
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.data.table import Table
from lvqstudio.gui.pages.results.view import ResultsView
from lvqstudio.gui.services import Services
from lvqstudio.gui.session import Session
from lvqstudio.gui.widgets.basics import STRETCH, ElidedLabel, card, column, label, row, split
from lvqstudio.gui.widgets.table_view import TableView


class MetricsView(ResultsView):
    help_topic = "results.md#metrics"

    def __init__(self, services: Services, session: Session) -> None:
        super().__init__(services, session)
        self.overall, self.classes = TableView(services, "Overall metrics"), TableView(services, "Metrics by class")
        self.overall.widest, self.classes.widest = 700, 260
        self.classes.cells.breaks_headings = True
        self.classes.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideNone)
        self.classes.cells.header_help = dict(enumerate((measure.help for measure in metrics.BY_CLASS), start=2))
        overall, by_class = (
            card(row(ElidedLabel(title, bold=True), STRETCH, table.more), table)
            for title, table in (("Overall", self.overall), ("Each class against the rest", self.classes))
        )
        body = split(Qt.Orientation.Vertical, (overall, 6), (by_class, 5))
        self.remark, self._help = label(muted=True, wrap=True), label(muted=True, wrap=True, scale=0.9)
        box = column(self.remark, body, self._help, spacing=4)
        box.setStretch(1, 1)
        self.setLayout(box)

    def show_evaluation(self, evaluation: Evaluation, is_new: bool) -> None:
        self.remark.setText(self.outcome.remark)
        self.remark.setVisible(bool(self.outcome.remark))
        self._help.setText(metrics.intervals_help(evaluation))
        self._show((None, None))
        self._services.jobs.start(
            "metrics",
            lambda _: (metrics.overall_table(evaluation), metrics.class_table(evaluation)),
            self._show,
            "Working out the metrics",
        )

    def _show(self, tables: tuple[Table | None, Table | None]) -> None:
        self.overall.show_table(tables[0])
        self.classes.show_table(tables[1])
