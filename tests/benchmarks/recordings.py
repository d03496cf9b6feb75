"""Automatic beside MiniRocket, and time warping beside aeon and dtaidistance, in processor time on one thread.

AEON_PYTHON names a Python that has both.
"""

import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from lvqstudio.engine.points import Sequences
from lvqstudio.engine.warping import Warping
from lvqstudio.model.training.pipeline import train
from tests.benchmarks.shapes import SEED
from tests.benchmarks.timing import processor_seconds, target
from tests.tables import read_frame, recipe

# sequences, prototypes, time points, channels, band
WARPING_SHAPES = [(200, 6, 427, 1, 1), (200, 6, 427, 1, 0.1), (150, 50, 150, 1, 1), (100, 40, 100, 6, 1)]
PEER_PROGRAM = """
import sys, time, numpy as np
data = np.load(sys.argv[1]); x, other = data["x"], data["other"]
def least(action):
    times = []
    for _ in range(4):  # the first compiles
        began = time.process_time(); result = action(); times.append(time.process_time() - began)
    return min(times), result
"""
MINIROCKET = """
from aeon.classification.convolution_based import MiniRocketClassifier
print(least(lambda: MiniRocketClassifier(random_state=0).fit(x, data["y"]).predict(other))[0])
"""
WARPING = """
from aeon.distances import dtw_pairwise_distance
from dtaidistance import dtw, dtw_ndim
band, both = float(data["band"]), np.concatenate([x, other]).transpose(0, 2, 1).copy()
aeon, distances = least(lambda: dtw_pairwise_distance(x, other, window=band if band < 1 else None))
options = dict(block=((0, len(x)), (len(x), len(both))), compact=True, parallel=False, window=int(band * x.shape[2]))
matrix = dtw.distance_matrix_fast if x.shape[1] == 1 else dtw_ndim.distance_matrix_fast
both = both[..., 0].copy() if x.shape[1] == 1 else both
print(aeon, least(lambda: matrix(both, **options))[0], distances.sum())
"""


def peer(program, **arrays):
    """The numbers that it prints. Sequences go by case, channel and time point."""
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder, "data.npz"), **arrays)
        one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")
        command = [os.environ["AEON_PYTHON"], "-c", PEER_PROGRAM + program, path]
        return [float(word) for word in subprocess.check_output(command, env=os.environ | one_thread).split()]


def made_up(rng, count=100, length=2000):
    """Noisy waves whose frequency depends on the class."""
    y, step = np.arange(count) % 4, np.arange(length)
    waves = np.sin(np.outer(0.02 + 0.004 * y, step) + rng.uniform(0, 7, (count, 1)))
    return pd.DataFrame(
        {
            "take": np.repeat([f"take {at}" for at in range(count)], length),
            "step": np.tile(step, count),
            "ch0": (waves + rng.normal(size=waves.shape)).ravel(),
            "class": np.repeat([f"c{label}" for label in y], length),
        }
    )


def automatic(name, known, new):
    x, other = (frame["ch0"].to_numpy().reshape(frame["take"].nunique(), 1, -1) for frame in (known, new))
    (rocket,) = peer(MINIROCKET, x=x, other=other, y=known.groupby("take", sort=False)["class"].first().to_numpy(str))
    tables = [read_frame(frame, sequence="take", time="step") for frame in (known, new)]
    # Fresh tables each time, so that nothing is remembered from the last.
    spent = processor_seconds(
        lambda: train(tables[0].take(slice(None)), recipe("auto", SEED)).predict(tables[1].take(slice(None))), 3
    )
    print(f"{name}, to train and predict: Automatic {spent:.2f} s, MiniRocket {rocket:.2f} s")
    target(f"Automatic on {name}", spent / rocket, "times MiniRocket", most=5)


def warping(rng):
    ratios = []
    for count, prototypes, length, channels, band in WARPING_SHAPES:
        x, other = (rng.normal(size=(size, channels, length)).cumsum(axis=2) for size in (count, prototypes))
        aeon, dtaidistance, total = peer(WARPING, x=x, other=other, band=band)
        sequences = Sequences.of_lengths(np.concatenate(x.transpose(0, 2, 1)), np.full(count, length), length, band)
        ours = partial(Warping.of(sequences).distances, other.transpose(0, 2, 1).reshape(prototypes, -1), sequences)
        assert np.isclose(ours().sum() * length, total, rtol=1e-3), "the distances differ from aeon's"
        spent = processor_seconds(ours, 3)
        ratios.append(min(aeon, dtaidistance) / spent)
        print(
            f"{count} × {prototypes} pairs of {length} time points, {channels} channels, band {band:.0%}: "
            f"{aeon / spent:.1f} times as fast as aeon, {dtaidistance / spent:.1f} as dtaidistance"
        )
    target("Time warping, at worst", min(ratios), "times as fast as the faster peer", least=2)


if __name__ == "__main__":
    folder, generator = Path(os.environ["LVQSTUDIO_SHARED"], "data/recordings"), np.random.default_rng(SEED)
    with threadpool_limits(1):
        automatic("OSULeaf", *(pd.read_csv(folder / f"OSULeaf-{part}.csv.gz") for part in ("train", "test")))
        automatic("100 recordings of 2,000 time points", made_up(generator), made_up(generator))
        warping(generator)
