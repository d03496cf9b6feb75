"""Hundreds of classes, beside logistic regression. Run as `python -m tests.benchmarks.many_classes [narrow|wide]`."""

import resource
import sys
import warnings
from functools import partial

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from lvqstudio import GMLVQ, LGMLVQ, AutoLVQ
from tests.benchmarks import shapes
from tests.benchmarks.timing import processor_seconds, target


def compare(x, y, tested, kinds):
    """Each one's processor time ÷ that of logistic regression. The last rows are held out."""
    print(f"{len(y) - tested:,} × {x.shape[1]:,}, {len(set(y)):,} classes")
    few, ratios, peer_seconds = np.isin(y, np.unique(y)[:20]), {}, 0
    for model in (make_pipeline(StandardScaler(), LogisticRegression()), *(kind(random_state=0) for kind in kinds)):
        model.fit(x[few], y[few])  # so that nothing is left to compile
        spent = processor_seconds(partial(model.fit, x[:-tested], y[:-tested]))
        name = type(model).__name__ if peer_seconds else "Logistic regression"
        peer_seconds = peer_seconds or spent
        ratios[name], accuracy = spent / peer_seconds, 100 * model.score(x[-tested:], y[-tested:])
        print(f"  {name:22}{spent:7.1f} s {ratios[name]:6.2f} times, accuracy {accuracy:.1f} %", flush=True)
    return ratios


def narrow():
    rows, columns, classes = shapes.SHAPES["many"]
    frame = shapes.frame(rows + 6000, columns, classes)
    y = frame.pop("class").to_numpy()
    ratios = compare(frame.to_numpy(), y, 6000, (GMLVQ, LGMLVQ, AutoLVQ))
    target(f"LGMLVQ on {classes} classes", ratios["LGMLVQ"], "times logistic regression", most=3)


def wide():
    """Like the embeddings of a network: the classes differ in 32 directions of 512."""
    rng, y = np.random.default_rng(shapes.SEED), np.arange(22_000) % 1000
    x = (rng.normal(size=(1000, 32))[y] + rng.normal(size=(len(y), 32))) @ rng.normal(size=(32, 512))
    compare(x + 3 * rng.normal(size=x.shape), y, 2000, (GMLVQ, LGMLVQ))
    print(f"  The peak of memory was {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MB.")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        for part in sys.argv[1:] or ("narrow", "wide"):
            globals()[part]()
