"""Running jobs on this thread and in worker processes at once, for work that holds the GIL."""

import logging
import pickle
import threading
import time
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import closing
from functools import partial
from queue import Empty, SimpleQueue
from typing import Generic

from lvqstudio.parallel import workers
from lvqstudio.parallel.threads import cores, on_this_thread
from lvqstudio.parallel.workers import Job, Result, Worker

# How much work must be left for workers to pay. An idle one helps at once; a new one must import the libraries.
SECONDS_FOR_IDLE_WORKERS, SECONDS_FOR_NEW_WORKERS = 0.1, 2.0
_MEASURED_SHARE = 0.2  # of that time must have passed, before the pace is judged
_WAIT_SECONDS = 0.04
_MOST_COPIED_CELLS = 100_000_000
_LOG = logging.getLogger(__name__)


class WorkerPool(Generic[Result]):
    """Iterate to run the jobs in short steps, each of which yields how many are done. Closing ends them everywhere.

    This thread begins at once with the first job. Workers join if enough is left, and take a job only when they are
    ready for it. A job's exception is raised here, wherever it ran. If a worker dies, its job is run again.
    """

    def __init__(self, jobs: Sequence[Job[Result]], cells: int, warm_up: Job[object] | None = None) -> None:
        """Each worker gets a copy of tables with this many `cells`, and runs `warm_up` before its first job."""
        self.results: dict[int, Result] = {}  # by the job's index; the caller may take them out
        self.local_steps = [self._run_here(index) for index in range(len(jobs))]  # the caller may begin the first
        self._jobs, self._warm_up, self._done = jobs, warm_up, 0
        self._waiting = deque(range(1, len(jobs)))
        self._wanted_workers = min(cores() - 1, _MOST_COPIED_CELLS // max(cells, 1))
        self._workers: list[Worker] = []
        self._answers: SimpleQueue[tuple[int | None, Future[Result]]] = SimpleQueue()
        self._lock = threading.RLock()  # loky calls back on threads of its own
        self._began = time.perf_counter()  # on Windows, monotonic() ticks only every 16 ms

    def __iter__(self) -> Generator[int, None, None]:
        index: int | None = 0
        with closing(self), on_this_thread():
            while self._done < len(self._jobs):
                if index is None:
                    self._collect(_WAIT_SECONDS)
                else:
                    for _ in self.local_steps[index]:
                        self.acquire_workers()
                        self._collect(0)
                        yield self._done
                yield self._done
                index = self._next_job()

    def acquire_workers(self) -> None:
        """Bring in the other cores, once the pace so far shows that it pays."""
        if not self._wanted_workers:
            return
        needed = SECONDS_FOR_IDLE_WORKERS if workers.any_idle() else SECONDS_FOR_NEW_WORKERS
        spent, waiting = time.perf_counter() - self._began, len(self._waiting)
        seconds_left = spent * waiting / (len(self._jobs) - waiting)
        if spent < _MEASURED_SHARE * needed or seconds_left <= needed:
            return
        pickled = pickle.dumps((self._jobs, self._warm_up), pickle.HIGHEST_PROTOCOL)
        self._workers = workers.acquire(min(self._wanted_workers, waiting))
        self._wanted_workers = 0
        for worker in self._workers:
            worker.future.add_done_callback(partial(self._submit_next, worker, None, [pickled]))

    def close(self) -> None:
        with self._lock:
            acquired, self._workers = self._workers, []
        workers.release(acquired)
        for steps in self.local_steps:
            steps.close()

    def _run_here(self, index: int) -> Generator[object, None, None]:
        self._keep(index, (yield from self._jobs[index]()))

    def _keep(self, index: int, result: Result) -> None:
        self.results[index] = result
        self._done += 1

    def _next_job(self) -> int | None:
        with self._lock:
            return self._waiting.popleft() if self._waiting else None

    def _submit_next(self, worker: Worker, index: int | None, unsent: list[bytes], future: Future[Result]) -> None:
        """Follow a worker's answer with its next call: `receive_jobs`, `load_jobs`, then `run_job` while any waits.

        `index` is that of the job that it has run, if any. `unsent` holds the pickled jobs only until they are sent.
        """
        with self._lock:
            if worker not in self._workers:
                return
            self._answers.put((index, future))
            if future.exception():
                return
            if unsent:
                worker.submit(workers.receive_jobs, unsent.pop())
            elif worker.function is workers.receive_jobs:
                worker.submit(workers.load_jobs)
            else:
                index = self._next_job()
                if index is None:
                    return
                worker.submit(workers.run_job, index)
            worker.future.add_done_callback(partial(self._submit_next, worker, index, unsent))

    def _collect(self, timeout: float) -> None:
        """Take in the workers' answers, waiting this long for the first."""
        while True:
            try:
                index, future = self._answers.get(timeout=timeout)
            except Empty:
                return
            timeout, error = 0, future.exception()
            if isinstance(error, BrokenExecutor | MemoryError):  # with one job fewer at a time, the memory may do
                _LOG.warning("A worker process was lost (%s), and the work goes on without it.", type(error).__name__)
                if index is not None:
                    self._waiting.appendleft(index)
            elif error:
                raise error
            elif index is not None:
                _LOG.debug("A worker ran job %d.", index)
                self._keep(index, future.result())
