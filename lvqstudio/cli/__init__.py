"""The command line. Each command imports what it needs, so that `--help` and the window start quickly."""

import os
import sys

from lvqstudio.cli.commands import lvqstudio
from lvqstudio.cli.console import allow_any_encoding


def main() -> None:
    # The work is shared out among the cores already, and BLAS would round differently on each number of threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")  # Apple's Accelerate, which threadpoolctl cannot limit later
    if getattr(sys, "frozen", False):  # in a bundle, a worker process starts here too
        import multiprocessing

        multiprocessing.freeze_support()
    allow_any_encoding()
    # On Windows, click would expand even what was quoted or double-clicked, and read study1.csv for study[1].csv.
    lvqstudio(prog_name="lvqstudio", windows_expand_args=False)
