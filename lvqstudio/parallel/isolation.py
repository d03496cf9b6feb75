"""Call compiled code that may crash, or hold the GIL for long, in a process of its own."""

import faulthandler
import multiprocessing
import signal
import sys
import warnings
from collections.abc import Callable
from concurrent.futures import wait
from typing import TypeVar

Result = TypeVar("Result")


def call_isolated(function: Callable[[], Result], while_waiting: Callable[[], object]) -> Result:
    """The function must pickle. A crash raises BrokenExecutor, and `while_waiting` may raise to cancel."""
    from joblib.externals.loky import ProcessPoolExecutor

    warnings.filterwarnings("ignore", module="joblib.externals.loky.backend.utils")
    # loky's own start needs no `__main__` guard in a user's script, but does not work in a bundle.
    context = multiprocessing.get_context("spawn") if getattr(sys, "frozen", False) else None
    executor = ProcessPoolExecutor(1, context=context)
    try:
        future = executor.submit(_call_quietly, function)
        while not wait([future], timeout=0.05).done:
            while_waiting()
        result: Result = future.result()
    except BaseException:
        executor.shutdown(wait=False, kill_workers=True)
        raise
    executor.shutdown(wait=False)
    return result


def _call_quietly(function: Callable[[], Result]) -> Result:
    """A crash and Ctrl+C are for the parent to report."""
    faulthandler.disable()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    return function()
