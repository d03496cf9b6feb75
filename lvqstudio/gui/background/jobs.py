"""Long work that leaves the window free and can be cancelled: on a thread, or in turns on the GUI thread."""

import os
import sys
import time
from collections.abc import Callable, Generator
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QThread, QTimer, Signal

from lvqstudio.parallel.cancellation import cancellable, check
from lvqstudio.parallel.time_left import UNKNOWN, TimeLeft

ReportProgress = Callable[[float], None]
Result = TypeVar("Result")
Steps = Generator[float | None, None, Result]  # each is short, and yields the share done if that is known
_TURN_SECONDS = 0.003


def lower_priority() -> None:
    """Lower this thread's priority, and that of the threads that it starts. Qt's own does nothing on Linux."""
    if sys.platform == "linux":
        os.nice(5)
    else:
        QThread.currentThread().setPriority(QThread.Priority.LowPriority)


class Job:
    """What `Jobs` knows of a piece of work, however it runs."""

    done: Callable[[Any], object]
    failed: Callable[[Exception], object] | None = None
    title = ""
    share = UNKNOWN
    time_left: TimeLeft
    result: Any = None
    error: Exception | None = None

    def time_words(self) -> str:
        """To be asked often, since that is when its pace is followed."""
        now = time.monotonic()
        self.time_left.observe(self.share, now)
        return self.time_left.words(now)


class _Threaded(QThread, Job):
    def __init__(self, work: Callable[[ReportProgress], Any]) -> None:
        super().__init__()
        self._work = work

    def run(self) -> None:
        lower_priority()
        try:
            with cancellable(self.isInterruptionRequested):
                self.result = self._work(self._report)
        except Exception as error:
            self.error = error

    def _report(self, share: float) -> None:
        check()
        self.share = share


class _InTurns(QTimer, Job):
    """It is driven like a thread, but takes a step, or a few tiny ones, in each turn of the event loop."""

    finished = Signal()

    def __init__(self, steps: Steps[Any]) -> None:
        super().__init__(interval=0)
        self._steps = steps
        self.timeout.connect(self._step)

    def requestInterruption(self) -> None:
        self._steps.close()

    def wait(self) -> None:
        self.stop()

    def _step(self) -> None:
        deadline = time.perf_counter() + _TURN_SECONDS  # on Windows, monotonic() ticks only every 16 ms
        try:
            while time.perf_counter() < deadline:
                self.share = UNKNOWN if (share := next(self._steps)) is None else share
            self.start()  # behind the timers that have come due meanwhile
            return
        except StopIteration as end:
            self.result = end.value
        except Exception as error:
            self.error = error
        self.finished.emit()


class Jobs(QObject):
    """At most one job under each key counts. A new one cancels the old, so that a late result is dropped."""

    changed = Signal()
    failed = Signal(Exception)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._current: dict[str, _Threaded | _InTurns] = {}
        self._alive: set[_Threaded | _InTurns] = set()

    @property
    def idle(self) -> bool:
        return not self._alive

    @property
    def titled(self) -> dict[str, Job]:
        """The jobs that the user should be told about."""
        return {key: job for key, job in self._current.items() if job.title}

    def start(
        self,
        key: str,
        work: Callable[[ReportProgress], Result],
        done: Callable[[Result], object],
        title: str = "",
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """Run `work` on a thread, then `done` with its result on the GUI thread."""
        self._begin(key, _Threaded(work), done, title, failed)

    def in_turns(self, key: str, steps: Steps[Result], done: Callable[[Result], object], title: str = "") -> None:
        """For work that only the GUI thread may do, such as making widgets."""
        self._begin(key, _InTurns(steps), done, title, None)

    def _begin(
        self,
        key: str,
        job: _Threaded | _InTurns,
        done: Callable[[Any], object],
        title: str,
        failed: Callable[[Exception], object] | None,
    ) -> None:
        self.cancel(key)
        self._current[key] = job
        job.done, job.title, job.failed, job.time_left = done, title, failed, TimeLeft(time.monotonic())
        self._alive.add(job)
        job.finished.connect(self._collect)
        job.start()
        self.changed.emit()

    def cancel(self, key: str) -> None:
        if job := self._current.pop(key, None):
            job.requestInterruption()
            self.changed.emit()

    def cancel_all(self, but: str | tuple[str, ...]) -> None:
        for key in [key for key in self._current if not key.startswith(but)]:
            self.cancel(key)

    def shut_down(self, finishing: str) -> None:
        """Wait for every thread. Only those whose key starts with `finishing` are left to do all their work."""
        self.cancel_all(but=finishing)
        self._current.clear()
        for job in self._alive:
            job.wait()

    def _collect(self) -> None:
        job = self.sender()
        assert isinstance(job, _Threaded | _InTurns)
        job.wait()
        self._alive.discard(job)
        job.deleteLater()
        for key in [key for key, current in self._current.items() if current is job]:
            del self._current[key]
            self.changed.emit()
            if job.error:
                report = job.failed or self.failed.emit
                report(job.error)
            else:
                job.done(job.result)
