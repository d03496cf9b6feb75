"""Matrix RSLVQ with class priors: prototypes, a distance and the columns' scales, all trained by likelihood."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from lvqstudio.catalogue.settings import Settings
from lvqstudio.engine.batch.factors import Parameters
from lvqstudio.engine.batch.lbfgs import Descent, stages
from lvqstudio.engine.batch.likelihood import Likelihood
from lvqstudio.engine.bounds import typical_bounds
from lvqstudio.engine.codebook import Codebook, Snapshot
from lvqstudio.engine.dataset import Dataset
from lvqstudio.engine.distances import LearnedDistance

_EPOCHS = 50
_SETTLED_ROWS = 0.6  # a step has settled if it gains less than the cost of so many rows
_TOLERANCES = (3e-4, 3e-3)


def mrslvq(rows: Dataset, start: Codebook, settings: Settings, rng: Generator) -> Iterator[Snapshot]:
    epochs = _EPOCHS if settings.epochs is None else settings.epochs
    parameters = Parameters(rows, start, settings)
    bounds = typical_bounds(rows, start) if settings.keep_typical else rows.bounds
    descent = Descent(parameters.anchor.copy(), parameters.scales)
    neutral = Likelihood(rows.take(slice(1)), parameters, bounds)
    if epochs:
        neutral.confine(descent.point)
    neutral(descent.point)
    is_trained = isinstance(start.metric, LearnedDistance)
    yield Snapshot(replace(start, pinned=()) if is_trained else neutral.codebook())
    epoch = 0
    for _, size, shares in stages(1, len(rows), epochs):
        tolerance = float(np.clip(_SETTLED_ROWS / size, *_TOLERANCES))
        likelihood = Likelihood(rows.sample(size, rng), parameters, bounds)
        for (cost, length), share in zip(descent.steps(likelihood, len(shares), tolerance), shares, strict=False):
            epoch += 1
            yield Snapshot(likelihood.codebook(), epoch, share, cost, length)
