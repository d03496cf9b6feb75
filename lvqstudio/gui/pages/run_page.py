"""A page that shows the selected run."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLayout, QStackedWidget

from lvqstudio.analysis.prototypes.kinds import summarise_prototypes
from lvqstudio.analysis.prototypes.summaries import PrototypeSummaries
from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.analysis.runs.run import Outcome, Run
from lvqstudio.gui.services import Services
from lvqstudio.gui.session import Session
from lvqstudio.gui.widgets.banner import Banner
from lvqstudio.gui.widgets.basics import STRETCH, button, column, holder, label, row

_NO_MODEL = "A baseline has test results, but no prototypes. Select another run, or train one."


class RunPage(QStackedWidget):
    """It is filled only while it is looked at, so that the end of a training is not held up."""

    train_requested = Signal()

    def __init__(self, services: Services, session: Session, hint: str) -> None:
        super().__init__()
        self._services, self._session = services, session
        self.outcome: Outcome | None = None
        self.outdated, self._hint, self._empty_hint = Banner(), label(hint, muted=True), hint
        self.train_button = button("Train", self.train_requested.emit, style="primary")
        lines = row(STRETCH, self._hint, STRETCH), row(STRETCH, self.train_button, STRETCH)
        self.addWidget(holder(column(STRETCH, *lines, STRETCH)))
        session.selection_changed.connect(self._refresh)

    def build(self) -> Iterator[None]:
        raise NotImplementedError

    def set_content(self, content: QLayout) -> None:
        content.setContentsMargins(0, 8, 0, 0)
        self.addWidget(holder(content))

    @property
    def run(self) -> Run | None:
        return self.outcome if isinstance(self.outcome, Run) else None

    def show_outcome(self, outcome: Outcome) -> bool:
        """Fill the page, and say whether there is anything to see."""
        if isinstance(outcome, Run):
            self.show_run(outcome)
        return isinstance(outcome, Run)

    def show_run(self, run: Run) -> None:
        raise NotImplementedError

    def showEvent(self, _event: object) -> None:
        self._refresh()

    def outcome_to_show(self) -> Outcome | None:
        return self._session.selected.outcome if self._session.selected else None

    def _refresh(self) -> None:
        outcome = self.outcome_to_show()
        if self.isVisible() and outcome is not self.outcome:
            self.outcome = outcome
            self._hint.setText(_NO_MODEL if outcome else self._empty_hint)
            has_content = outcome is not None and self.show_outcome(outcome)
            self.setCurrentIndex(1 if has_content else 0)

    def with_summaries(self, run: Run, done: Callable[[PrototypeSummaries], None]) -> None:
        """Work out the run's prototype summaries off the GUI thread. The pages share the last ones."""
        last = self._session.summaries

        def work(_progress: object) -> PrototypeSummaries:
            if last and last.model is run.model:
                return last
            known = None
            if last and last.known and last.model.encoding is run.model.encoding:
                known = last.known.seen_by(run.model)
            elif run.table is not None:
                known = TrainingRows.of(run.model, run.table)
            summaries = summarise_prototypes(run.model, known)
            summaries.listing()  # cached now, so that the GUI thread need not work it out
            return summaries

        def keep(summaries: PrototypeSummaries) -> None:
            self._session.summaries = summaries
            done(summaries)

        self._services.jobs.start(f"summaries {id(self)}", work, keep, "Looking at the model")
