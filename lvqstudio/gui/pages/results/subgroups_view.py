"""The metrics within each subgroup of a column that the user chooses."""

from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.analysis.scoring.subgroups import SUBGROUPS_HELP, subgroup_columns, subgroup_table
from lvqstudio.gui.pages.results.view import ResultsView
from lvqstudio.gui.services import Services
from lvqstudio.gui.session import Session
from lvqstudio.gui.widgets.basics import STRETCH, card, column, combo, label, row
from lvqstudio.gui.widgets.table_view import TableView

_KEY = "subgroups"
_NO_COLUMN = (
    "No column divides these cases into a few subgroups. One such as the site, sex or instrument would, even if the "
    "model does not use it."
)


class SubgroupsView(ResultsView):
    help_topic = "results.md#subgroups"

    def __init__(self, services: Services, session: Session) -> None:
        super().__init__(services, session)
        self.choice = combo("Subgroups by", "Any column with few values, whether or not the model uses it.")
        self.choice.setMinimumContentsLength(24)
        self.choice.activated.connect(self._tabulate)
        self.table, self.note = TableView(services, "Metrics by subgroup"), label(muted=True, wrap=True, scale=0.9)
        self.table.widest = 260
        heading = row(label("Subgroups by", bold=True), self.choice, STRETCH, self.table.more)
        self.setLayout(column(card(heading, self.table), self.note, spacing=4))

    @property
    def chosen(self) -> str | None:
        """The column in view, once the user has opened this tab."""
        return self.choice.currentText() or None

    def show_evaluation(self, evaluation: Evaluation, is_new: bool) -> None:
        self.table.show_table(None)
        self.choice.setEnabled(False)
        self._services.jobs.start(
            _KEY, lambda _: subgroup_columns(evaluation, with_personal=True), self._offer, "Finding the subgroups"
        )

    def _offer(self, names: list[str]) -> None:
        chosen = self.choice.currentText()
        self.choice.clear()
        self.choice.addItems(names)
        self.choice.setCurrentIndex(names.index(chosen) if chosen in names else 0)
        self.choice.setEnabled(bool(names))
        self.note.setText(SUBGROUPS_HELP if names else _NO_COLUMN)
        self._tabulate()

    def _tabulate(self) -> None:
        evaluation, name = self.outcome.evaluation, self.choice.currentText()
        self.table.show_table(None)
        if evaluation and self.choice.count():
            self._services.jobs.start(
                _KEY, lambda _: subgroup_table(evaluation, name), self.table.show_table, "Working out the metrics"
            )
