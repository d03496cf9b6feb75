"""The slider that goes through a finished training."""

from functools import partial

from PySide6.QtCore import Qt, Signal

from lvqstudio.analysis.runs.monitoring import TrainingView
from lvqstudio.analysis.runs.replay import can_replay, replay
from lvqstudio.analysis.runs.run import Run
from lvqstudio.gui.background.jobs import Jobs
from lvqstudio.gui.pages.train.play_bar import PlayBar
from lvqstudio.gui.widgets.basics import button

_KEY = "replay"
_HELP = "Go through the finished training. The arrow keys take one step. The first time, it is trained again for this."


class ReplayBar(PlayBar):
    """It keeps the frames of one run only."""

    moved = Signal(object, object)  # the picture, and its epoch unless it is the last
    failed = Signal(Exception)

    def __init__(self, jobs: Jobs) -> None:
        beside = button("Side by side", help="Replay this run beside another on the same table.", style="link")
        beside.setMinimumWidth(beside.fontMetrics().horizontalAdvance(beside.text()) + 36)  # with its menu's arrow
        super().__init__(_HELP, beside)
        self._jobs, self.beside_button = jobs, beside
        self._run: Run | None = None
        self._frames: list[TrainingView] = []
        self.slider.valueChanged.connect(self._show)
        # Queued, since a job that ends well hands in its frames just after it has left the list.
        jobs.changed.connect(self._give_up_if_cancelled, Qt.ConnectionType.QueuedConnection)
        self.set_run(None)

    @property
    def is_ready(self) -> bool:
        return bool(self._frames)

    def set_run(self, run: Run | None) -> None:
        run = run if run and can_replay(run) else None
        if not (run and self._frames and self._frames[-1].curves is run.curves):
            self._frames = []
        self._jobs.cancel(_KEY)
        self._run = run
        self.setEnabled(run is not None)
        self.set_epochs(run.curves.epochs.tolist() if run and run.curves else [])

    def _show(self) -> None:
        at = self.slider.value()
        if self._frames:
            self.moved.emit(self._frames[at], None if self.at_end else self.epochs[at])
        elif self._run and _KEY not in self._jobs.titled:
            self._jobs.start(_KEY, partial(replay, self._run), self._take, "Preparing the replay", self.failed.emit)

    def _take(self, frames: list[TrainingView]) -> None:
        self._frames = frames
        self._say_position()
        self._show()

    def _give_up_if_cancelled(self) -> None:
        if not (self._frames or self.at_end or _KEY in self._jobs.titled):
            self.set_run(self._run)
