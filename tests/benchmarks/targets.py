"""Predicting, starting the command line and memory, each against its target, and folds on two cores."""

import subprocess
import sys
from functools import partial

import numpy as np
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

from lvqstudio import GMLVQ, LGMLVQ, LVQ1
from tests.benchmarks import shapes
from tests.benchmarks.timing import best_seconds, peak_megabytes, processor_seconds, python, target, timed

# The time of the folds alone goes to the error stream, and the report to the output.
ON_CORES = """
import os, sys, time
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as the program does before it imports NumPy
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(sys.argv.pop(1))])
from lvqstudio.analysis.runs.warm_up import warm_up
from lvqstudio.analysis.validation.validation import Validation
from lvqstudio.cli import main
warm_up()
steps = Validation.__iter__
def timed(self):
    began = time.perf_counter()
    yield from steps(self)
    print("folds", time.perf_counter() - began, file=sys.stderr)
Validation.__iter__ = timed
main()
"""


def predicting():
    for kind, classes, each in ((GMLVQ, 3, 1), (LVQ1, 3, 5), (LVQ1, 10, 20), (GMLVQ, 26, 20), (LGMLVQ, 3, 1)):
        frame = shapes.frame(1_000_000, 20, classes)
        y, x = frame.pop("class").to_numpy(), np.ascontiguousarray(frame)
        ours = kind(prototypes_per_class=each).fit(x[:5000], y[:5000])
        peer = KNeighborsClassifier(1, algorithm="brute").fit(ours.prototypes_, ours.prototype_labels_.astype(str))
        with threadpool_limits(1):  # idle threads spin, which would count against the peer
            theirs, own = (processor_seconds(partial(each.predict, x), 5) for each in (peer, ours))
        what = f"Predicting 1,000,000 rows, {kind.__name__} with {classes * each} prototypes"
        target(what, theirs / own, "times brute-force nearest neighbour", least=2)


def evaluated(cores, path, method):
    command = [sys.executable, "-c", ON_CORES, str(cores), "evaluate", path, "--algorithm", method, "--json"]
    whole, result = timed(partial(subprocess.run, command, capture_output=True, text=True, check=True))
    [folds] = (float(line.split()[1]) for line in result.stderr.splitlines() if line.startswith("folds "))
    return folds, whole, result.stdout


def folds():
    for shape, method in (((800, 12, 4), "auto"), ((20_000, 16, 26), "gmlvq"), ((200_000, 20, 3), "lvq3")):
        one, two = (evaluated(cores, shapes.file(*shape), method) for cores in (1, 2))
        assert one[2] == two[2], "the results differ"
        what = f"Ten folds of {method} on {shape[0]:,} rows ({one[0]:.1f} s on one core), on two"
        print(f"{what}: {one[0] / two[0]:.2f} times as fast, or {one[1] / two[1]:.2f} for the whole command")


def starting():
    ours, peer = (
        best_seconds(partial(python, *words), 7) for words in (("-m", "lvqstudio", "--help"), ("-c", "import numpy"))
    )
    target("lvqstudio --help", ours / peer, "times importing NumPy", most=3)


def memory():
    """On one core, so that one fold is in memory at a time."""
    peak = partial(peak_megabytes, "-c", ON_CORES, 1, "evaluate")
    idle, (rows, columns, _) = peak(shapes.file(*shapes.SHAPES["small"])), shapes.SHAPES["long"]
    for method in ("auto", "lvq3"):
        used = peak(shapes.file(*shapes.SHAPES["long"]), "--algorithm", method) - idle
        what = f"Memory of lvqstudio evaluate with {method} on {rows:,} rows"
        target(what, used * 2**20 / (rows * columns * 8), "times the array", most=5)


if __name__ == "__main__":
    for name in sys.argv[1:] or ("predicting", "folds", "starting", "memory"):
        globals()[name]()
