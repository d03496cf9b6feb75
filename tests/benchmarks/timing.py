"""Measuring, and the one form in which a target is printed."""

import math
import subprocess
import sys
import time

# A child's peak counts the memory of the process that it was forked from, so a small one starts it.
_WATCH = "import os, subprocess, sys; print(os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)[2].ru_maxrss)"


def timed(action):
    began = time.perf_counter()
    result = action()
    return time.perf_counter() - began, result


def processor_seconds(action, repeats=1):
    """The least of so many tries, on all threads together."""

    def once():
        began = time.process_time()
        action()
        return time.process_time() - began

    return min(once() for _ in range(repeats))


def best_seconds(action, repeats=3):
    return min(timed(action)[0] for _ in range(repeats))


def seconds(action):
    """The best of a few tries, unless one takes long. The first may include an import."""
    first = timed(action)[0]
    return min(first, best_seconds(action, min(math.ceil(0.5 / first), 5))) if first < 1.2 else first


def python(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, check=True).stdout


def peak_megabytes(*arguments):
    """Of a new Python with these arguments."""
    return int(python("-c", _WATCH, sys.executable, *arguments).split()[-1]) / 1024


def target(what, figure, unit="times", least=None, most=None):
    met = figure >= least if most is None else figure <= most
    goal = f"at least {least:g}" if most is None else f"at most {most:g}"
    print(f"{'met   ' if met else 'MISSED'} {what}: {figure:.3g} {unit} ({goal})", flush=True)
