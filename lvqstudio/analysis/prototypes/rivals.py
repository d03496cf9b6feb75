"""The prototypes of other classes that a prototype's own cases come nearest to, and what sets it apart from them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.points import Points
from lvqstudio.engine.quantiles import quantiles
from lvqstudio.model.importance import as_shares, separation
from lvqstudio.model.model import Model

_FEWEST_ROWS, _MOST_ROWS, _MOST_SEQUENCES = 5, 1000, 100
_CLEAREST = 10
_MOST_RIVALS, _LEAST_SHARE = 3, 0.15


@dataclass(frozen=True, eq=False)
class Rival:
    """The strongest prototype of a class that is the runner-up for a `share` of another prototype's close calls."""

    model: Model
    known: TrainingRows | None
    of: int
    prototype: int
    share: float

    @property
    def label(self) -> int:
        return int(self.model.codebook.labels[self.prototype])

    @cached_property
    def rows(self) -> tuple[Indices, Indices] | None:
        """Of the sample, those for which each of the two stands; None if either has too few."""
        own, others = (members(self.known, at) for at in (self.of, self.prototype))
        return None if own is None or others is None else (own, others)

    @cached_property
    def importances(self) -> Floats:
        """As in the ranking of the columns, but between these two alone."""
        pair = replace(self.model.encoded_codebook.take(np.array([self.of, self.prototype])), labels=np.arange(2))
        x: Points = pair.prototypes
        y = pair.labels
        weights: Floats = np.ones(2)
        if self.known and self.rows:
            groups = [_thinned(own, self.known) for own in self.rows]
            rows = np.concatenate(groups)
            x, weights = self.known.x[rows], self.known.task.weights[self.known.sample[rows]]
            y = np.repeat(y, [len(own) for own in groups])
        return as_shares(separation(pair, self.model.encoding, x, y, weights[None])[0])

    @cached_property
    def clearness(self) -> Floats:
        """By dimension, the gap between their rows' medians over the sum of their interquartile ranges; or else 1."""
        if not (self.known and self.rows):
            return np.ones(self.model.encoding.width)
        own, other = (quantiles(self.known.values[rows].T, (0.25, 0.5, 0.75)) for rows in self.rows)
        gaps, spreads = np.abs(own[1] - other[1]), own[2] - own[0] + other[2] - other[0]
        return np.asarray(np.nan_to_num(gaps / np.maximum(spreads, gaps / _CLEAREST).clip(1e-300)))


def rivals_of(model: Model, known: TrainingRows | None, prototype: int) -> list[Rival]:
    """The strongest first. A prototype that has too few cases stands in for them itself."""
    codebook = replace(model.encoded_codebook, parents=None)
    is_other = codebook.labels != codebook.labels[prototype]
    if not is_other.any():
        return []
    own = members(known, prototype)
    x = known.x[_thinned(own, known)] if known and own is not None else codebook.prototypes[[prototype]]
    distances = codebook.distances(x)
    of_others = np.where(is_other[:, None], distances, np.inf)
    runners_up, weights = of_others.argmin(axis=0), _doubts(of_others.min(axis=0) - distances[prototype])
    labels = codebook.labels[runners_up]
    shares = np.bincount(labels, weights) / weights.sum()
    count = int(np.clip(np.count_nonzero(shares >= _LEAST_SHARE), 1, _MOST_RIVALS))
    return [
        Rival(model, known, prototype, int(np.bincount(runners_up[labels == label]).argmax()), float(shares[label]))
        for label in np.argsort(-shares, kind="stable")[:count]
    ]


def members(known: TrainingRows | None, prototype: int) -> Indices | None:
    """Of the sample, the cases of its class to which it is the nearest of that class; None if they are too few."""
    if not (known and known.model.kind.condenses):
        return None
    codebook = known.model.encoded_codebook
    rows, siblings = (np.flatnonzero(labels == codebook.labels[prototype]) for labels in (known.y, codebook.labels))
    if len(siblings) > 1 and len(rows):
        rows = rows[siblings[codebook.take(siblings).exact_winners(known.x[rows])] == prototype]
    return rows if len(rows) >= _FEWEST_ROWS else None


def _doubts(leads: Floats) -> Floats:
    """Weights for the cases, since the runner-up of a clear one is no real rival."""
    leads = leads.astype(np.float64) - max(leads.min(), 0)
    return np.asarray(1 - np.tanh(leads / (leads.std() or 1)))


def _thinned(rows: Indices, known: TrainingRows) -> Indices:
    return rows[:: math.ceil(len(rows) / (_MOST_ROWS if known.task.kind.is_vector else _MOST_SEQUENCES))]
