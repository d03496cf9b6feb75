"""Matrix RSLVQ with class priors: prototypes, a distance and the columns' scales, all trained by likelihood."""

from collections.abc import Iterator
from dataclasses import replace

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
_TOLERANCE = 5e-4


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
    done = epoch = 0
    for _, size, steps in stages(1, len(rows), epochs):
        likelihood = Likelihood(rows.sample(size, rng), parameters, bounds)
        for step, (cost, length) in enumerate(descent.steps(likelihood, steps, _TOLERANCE), start=done + 1):
            epoch += 1
            yield Snapshot(likelihood.codebook(), epoch, step / epochs, cost, length)
        done += steps
