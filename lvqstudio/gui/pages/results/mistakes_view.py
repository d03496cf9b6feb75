"""The misclassified rows, each with its explanation."""

from functools import partial

from PySide6.QtCore import Qt

from lvqstudio.analysis.explanation.mistakes import Explainer
from lvqstudio.analysis.runs.run import Run
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.gui.pages.predict.explanation_view import ExplanationView
from lvqstudio.gui.pages.results.answer_list import AnswerList
from lvqstudio.gui.pages.results.view import ResultsView
from lvqstudio.gui.services import Services
from lvqstudio.gui.session import Session
from lvqstudio.gui.widgets.basics import column, split

_KEY = "explain a mistake"


class MistakesView(ResultsView):
    help_topic = "results.md#misclassified"

    def __init__(self, services: Services, session: Session) -> None:
        super().__init__(services, session)
        self._explainer = Explainer()
        self.answers, self.why = AnswerList(services, session), ExplanationView(services)
        self.answers.table.selectionModel().selectionChanged.connect(self._explain)
        self.answers.table.cells.modelReset.connect(self._explain)
        self.setLayout(column(split(Qt.Orientation.Horizontal, (self.answers, 1), (self.why, 1))))

    def show_evaluation(self, evaluation: Evaluation, is_new: bool) -> None:
        if is_new:
            self._explainer = Explainer()
        self.answers.show_evaluation(evaluation)

    def _explain(self) -> None:
        self._services.jobs.cancel(_KEY)
        if not isinstance(self.outcome, Run):
            self.why.show_instead("A baseline has no prototypes to explain its answers by.")
        elif not self.outcome.evaluation or (position := self.answers.position) is None:
            self.why.show_instead("Select a row to see why it got its answer.")
        else:
            self.why.show_instead("Asking the model that gave this answer…")
            work = partial(self._explainer.explain, self.outcome, position)
            self._services.jobs.start(_KEY, work, self.why.show_explanation, "Explaining")
