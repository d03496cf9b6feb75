"""The worker thread that drives one experiment, at the pace that the user sets."""

import threading
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace

from PySide6.QtCore import QThread

from lvqstudio.analysis.runs.monitoring import TrainingView
from lvqstudio.analysis.runs.run import Experiment, Outcome, Run, RunProgress
from lvqstudio.gui.background.jobs import ReportProgress, lower_priority
from lvqstudio.parallel.cancellation import cancellable, check
from lvqstudio.parallel.time_left import UNKNOWN

FRAME_SECONDS = 0.03
# At full speed, making pictures may take this share of the worker's time.
_PICTURE_SHARE = 0.03


@dataclass(frozen=True, eq=False)
class Update:
    """The latest state. The worker replaces it whole, and a GUI timer draws it."""

    progress: RunProgress
    picture: TrainingView | None = None
    outcome: Outcome = field(default_factory=Outcome)
    timed_share: float = UNKNOWN  # of the training, and then of the test
    is_before_test: bool = False


class TrainingThread(QThread):
    """Runs an experiment and publishes its `update`. The GUI thread pauses, steps, slows or stops it."""

    def __init__(self, prepare: Callable[[ReportProgress], Experiment], seconds: float, paused: bool) -> None:
        super().__init__()
        self._prepare = prepare
        self._control = threading.Condition()
        self._seconds, self._steps, self._stopping = seconds, 0, False
        self._next_picture = self._paced_until = 0.0
        self._pictured: object = None
        self._held_seconds = 0.0
        self.paused, self.is_slowed = paused, False
        self.update = Update(RunProgress("Preparing", 0))
        self.result: Run | None = None
        self.error: Exception | None = None

    def working_clock(self) -> float:
        """In seconds, without those for which it has been paused or slowed."""
        return time.monotonic() - self._held_seconds

    def set_duration(self, seconds: float) -> None:
        """Stretch the watched training to this long; 0 is full speed."""
        with self._control:
            self._seconds = seconds
            self._control.notify()

    def set_paused(self, paused: bool) -> None:
        with self._control:
            self.paused, self._steps = paused, 0
            self._control.notify()

    def step(self) -> None:
        with self._control:
            self.paused, self._steps = True, self._steps + 1
            self._control.notify()

    def stop(self) -> None:
        with self._control:
            self._stopping = True
            self._control.notify()

    def run(self) -> None:
        lower_priority()
        experiment = None
        try:
            with cancellable(lambda: self._stopping):
                experiment = self._prepare(lambda _share: check())
                self._drive(experiment)
            if experiment and experiment.training.begun:
                self.result = experiment.result()
        except Exception as error:
            self.error = error

    def _drive(self, experiment: Experiment) -> None:
        with closing(iter(experiment)) as steps:
            for progress in steps:
                # One Step is one epoch, or else one candidate or fold.
                is_step = progress.pace is not None or progress.activity != self.update.progress.activity
                self._publish(experiment, progress)
                self._hold(progress.pace, is_step)
                check()

    def _publish(self, experiment: Experiment, progress: RunProgress) -> None:
        is_trained, began = experiment.training.finished, time.monotonic()
        update = replace(
            self.update,
            progress=progress,
            timed_share=progress.share if is_trained else experiment.training.latest.share,
            is_before_test=bool(experiment.validation.folds) and not is_trained,
        )
        if self.paused or began >= self._next_picture:
            if experiment.training.latest.codebook is not self._pictured:
                self._pictured = experiment.training.latest.codebook
                update = replace(update, picture=experiment.monitor.picture())
            if is_trained and progress.activity != self.update.progress.activity:
                update = replace(update, outcome=Outcome(evaluation=experiment.validation.of_folds()))
            spent = time.monotonic() - began
            self._next_picture = began + (
                FRAME_SECONDS / 2 if self._seconds else max(FRAME_SECONDS, spent / _PICTURE_SHARE)
            )
        self.update = update

    def _hold(self, pace: float | None, is_step: bool) -> None:
        """Wait as long as the chosen speed asks, and then while paused."""
        with self._control:
            began = time.monotonic()
            if is_step and pace != 0:
                self.is_slowed = pace is not None and began < self._paced_until + pace * self._seconds
            while pace and not (self._stopping or self.paused):
                left = self._paced_until + pace * self._seconds - time.monotonic()
                if left <= 0:
                    break
                self._control.wait(left)
            if is_step:
                self._control.wait_for(lambda: self._stopping or self._steps or not self.paused)
                self._steps = max(self._steps - 1, 0)
            if pace is not None:
                self._paced_until = time.monotonic()
            self._held_seconds += time.monotonic() - began
