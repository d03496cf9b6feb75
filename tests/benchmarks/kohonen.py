"""Kohonen's rules through `fit`, beside R's `class` package. Run as `python -m tests.benchmarks.kohonen`."""

import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.datasets import make_blobs

from lvqstudio import LVQ1, LVQ3, LVQ21, OLVQ1
from tests.benchmarks.timing import processor_seconds, target

STEPS = 200_000
# rows, features, classes, prototypes per class
SHAPES = [
    (800, 18, 4, 3),
    (4000, 20, 20, 10),
    (20_000, 16, 26, 20),
    (2000, 64, 10, 5),
    (500, 200, 2, 5),
    (6000, 36, 6, 15),
    (2300, 19, 7, 6),
    (200, 4, 3, 3),
]
RULES = {"lvq1": LVQ1, "olvq1": OLVQ1, "lvq2": LVQ21, "lvq3": LVQ3}  # R's lvq2 is LVQ2.1
R_PROGRAM = """
library(class); a <- commandArgs(TRUE); d <- as.matrix(read.csv(a[1], header = FALSE))
x <- scale(d[, -1]); y <- factor(d[, 1]); set.seed(0)
rows <- unlist(lapply(split(seq_along(y), y), sample, as.integer(a[2])))
start <- list(x = x[rows, ], cl = y[rows])
for (rule in c("lvq1", "olvq1", "lvq2", "lvq3"))
  cat(min(replicate(3, sum(system.time(get(rule)(x, y, start, niter = as.integer(a[3])))[1:2]))), "")
"""


def r_seconds(x, y, per_class):
    with tempfile.TemporaryDirectory() as folder:
        data, program = Path(folder, "data.csv"), Path(folder, "peer.R")
        np.savetxt(data, np.column_stack([y, x]), delimiter=",")
        program.write_text(R_PROGRAM)
        printed = subprocess.check_output(["Rscript", program, data, str(per_class), str(STEPS)], text=True)
    return np.array(printed.split(), float)


def main():
    print(f"Times as fast as R, for {STEPS:,} steps (our nanoseconds per step in brackets)")
    print(f"{'features × prototypes':24}" + "".join(f"{kind.__name__:>15}" for kind in RULES.values()))
    ratios = []
    for rows, features, classes, per_class in SHAPES:
        x, y = make_blobs(rows, features, centers=classes, cluster_std=3 * features**0.5, random_state=0)
        settings = {"prototypes_per_class": per_class, "epochs": STEPS // rows, "start": "random_rows"}
        ours = np.array([processor_seconds(partial(kind(**settings).fit, x, y), 5) for kind in RULES.values()])
        ratios.append(r_seconds(x, y, per_class) / ours)
        cells = (f"{ratio:.1f} ({1e9 * spent / STEPS:.0f})" for ratio, spent in zip(ratios[-1], ours, strict=True))
        print(f"{f'{features} × {classes * per_class}':24}" + "".join(f"{cell:>15}" for cell in cells))
    print(f"{'geometric mean':24}" + "".join(f"{mean:15.1f}" for mean in np.exp(np.log(ratios).mean(axis=0))))
    for which, chosen in (("all shapes", ratios), ("all but the last shape", ratios[:-1])):
        target(f"Kohonen's rules on {which}, geometric mean", np.exp(np.log(chosen).mean()), "times R", least=6)
        target(f"Kohonen's rules on {which}, at worst", np.min(chosen), "times R", least=2.5)


if __name__ == "__main__":
    main()
