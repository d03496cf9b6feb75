"""The GUI thread's side of training: it starts the worker, passes on its updates and files its run."""

import time
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from lvqstudio.analysis.runs.run import RunProgress
from lvqstudio.analysis.runs.warm_up import compiling
from lvqstudio.gui.background.training_thread import FRAME_SECONDS, TrainingThread, Update
from lvqstudio.gui.session import Session
from lvqstudio.parallel.time_left import UNKNOWN, TimeLeft
from lvqstudio.study.project import Entry
from lvqstudio.study.request import Request

COMPILING = "Tuning the method to this computer, just this once…"
_PATIENCE_SECONDS = 0.3
# At full speed, drawing may take this share of a core, as long as frames come at least that often.
_DRAWING_SHARE, _LONGEST_FRAME_SECONDS = 0.08, 0.4


class Trainer(QObject):
    """Runs one training at a time for a session, and adds the finished run to it."""

    state_changed = Signal()
    updated = Signal(Update)
    failed = Signal(Exception)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._thread: TrainingThread | None = None
        self._shown: Update | None = None
        self._seconds = self._shown_at = self._drawing_clock = 0.0
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._emit_update)
        self.state_changed.connect(lambda: self._timer.setInterval(int(1000 * FRAME_SECONDS)))

    @property
    def running(self) -> bool:
        return self._thread is not None

    @property
    def paused(self) -> bool:
        return self._thread is not None and self._thread.paused

    def start(self, request: Request, paused: bool = False) -> None:
        if self._thread or not (data := self._session.data):
            return
        self._request, self._data = request, data
        self._thread = TrainingThread(partial(request.experiment, data), self._seconds, paused)
        self._time_left = TimeLeft(self._thread.working_clock())
        self._thread.finished.connect(self._finish)
        self._thread.start()
        self._drawing_clock = time.thread_time()
        self._timer.start()
        self.state_changed.emit()

    def time_words(self) -> str:
        """The time left of the training, or else of its test. The folds run side by side, at a pace of their own."""
        if not (thread := self._thread) or thread.paused:
            return ""
        update, now = thread.update, thread.working_clock()
        self._time_left.observe(UNKNOWN if thread.is_slowed else update.timed_share, now)
        if thread.is_slowed:
            return ""
        return self._time_left.words(now, "before the test" if update.is_before_test else "")

    def set_duration(self, seconds: float) -> None:
        self._seconds = seconds
        if self._thread:
            self._thread.set_duration(seconds)

    def toggle_pause(self) -> None:
        if self._thread:
            self._thread.set_paused(not self._thread.paused)
            self.state_changed.emit()

    def step(self) -> None:
        if self._thread:
            self._thread.step()
            self.state_changed.emit()

    def stop(self) -> None:
        if self._thread:
            self._thread.stop()

    def shut_down(self) -> None:
        """Destroying a thread that still runs would abort the program."""
        if thread := self._thread:
            thread.stop()
            self._release(thread)

    def _release(self, thread: TrainingThread) -> None:
        thread.wait()
        thread.deleteLater()
        self._timer.stop()
        self._thread = self._shown = None

    def _emit_update(self) -> None:
        if not self._thread:
            return
        # The longer that the last frame took to draw, the longer the rest before the next.
        before, self._drawing_clock = self._drawing_clock, time.thread_time()
        rest = 0 if self._seconds or self.paused else (self._drawing_clock - before) / _DRAWING_SHARE
        self._timer.setInterval(int(1000 * min(max(rest, FRAME_SECONDS), _LONGEST_FRAME_SECONDS)))
        if (update := self._thread.update) is not self._shown:
            self._shown, self._shown_at = update, time.monotonic()
            self.updated.emit(update)
        elif compiling and not self.paused and time.monotonic() > self._shown_at + _PATIENCE_SECONDS:
            self.updated.emit(replace(update, progress=RunProgress(COMPILING, UNKNOWN)))

    def _finish(self) -> None:
        if not (thread := self._thread):
            return
        self._release(thread)
        if thread.result:
            self._session.add(Entry(self._request.variant.title, thread.result, self._data, self._request))
        self.state_changed.emit()
        if thread.error:
            self.failed.emit(thread.error)
