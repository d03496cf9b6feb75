"""The misclassified rows, each with its explanation."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt

from lvqstudio.analysis.explanation.mistakes import Explainer
from lvqstudio.analysis.explanation.pictures import answer_pictures
from lvqstudio.analysis.prototypes.images import Pictures
from lvqstudio.analysis.runs.run import Run
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.gui.pages.predict.explanation_view import ExplanationView
from lvqstudio.gui.pages.results.answer_list import AnswerList
from lvqstudio.gui.pages.results.view import ResultsView
from lvqstudio.gui.services import Services
from lvqstudio.gui.session import Session
from lvqstudio.gui.widgets.basics import column, split
from lvqstudio.gui.widgets.plot_card import PlotCard
from lvqstudio.plots.prototypes.grid_plots import Gallery

_KEY = "explain a mistake"


class MistakesView(ResultsView):
    help_topic = "results.md#misclassified"

    def __init__(self, services: Services, session: Session) -> None:
        super().__init__(services, session)
        self._explainer = Explainer()
        self.answers, self.why = AnswerList(services, session), ExplanationView(services)
        self.answers.table.selectionModel().selectionChanged.connect(self._explain)
        self.answers.table.cells.modelReset.connect(self._explain)
        self.answers.listed.connect(self._draw)
        self.gallery, self._drawn = Gallery(), np.zeros(0, np.intp)
        self.gallery.image_chosen.connect(lambda at: self.answers.select(int(self._drawn[at])))
        self._gallery = PlotCard(services, self.gallery, "As pictures", "Click one to see why it got its answer.")
        self._evaluation: Evaluation | None = None
        listed = split(Qt.Orientation.Vertical, (self._gallery, 1), (self.answers, 1))
        self._gallery.hide()
        self.setLayout(column(split(Qt.Orientation.Horizontal, (listed, 1), (self.why, 1))))

    def show_evaluation(self, evaluation: Evaluation, is_new: bool) -> None:
        if is_new:
            self._explainer = Explainer()
        self._evaluation = evaluation
        self.answers.show_evaluation(evaluation)

    def _draw(self) -> None:
        evaluation, positions = self._evaluation, self.answers.positions
        assert evaluation

        def show(pictures: Pictures | None) -> None:
            self._gallery.setVisible(pictures is not None)
            if pictures:
                self._drawn = positions[: len(pictures.names)]
                self.gallery.show_images(pictures.images, pictures.names)
                self._gallery.set_caption(pictures.caption)
                self._mark()

        self._services.jobs.start(f"pictures {id(self)}", lambda _: answer_pictures(evaluation, positions), show)

    def _mark(self) -> None:
        self.gallery.mark(next(iter(np.flatnonzero(self._drawn == self.answers.position).tolist()), None))

    def _explain(self) -> None:
        self._mark()
        self._services.jobs.cancel(_KEY)
        if not isinstance(self.outcome, Run):
            self.why.show_instead("A baseline has no prototypes to explain its answers by.")
        elif not self.outcome.evaluation or (position := self.answers.position) is None:
            self.why.show_instead("Select a row to see why it got its answer.")
        else:
            self.why.show_instead("Asking the model that gave this answer…")
            work = partial(self._explainer.explain, self.outcome, position)
            self._services.jobs.start(_KEY, work, self.why.show_explanation, "Explaining")
