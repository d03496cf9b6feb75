"""The one training loop: a start, a variant's rule, the stopping rules and any pruning afterwards."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from lvqstudio.catalogue.settings import Settings
from lvqstudio.engine import neighbours, pruning
from lvqstudio.engine.arrays import Indices
from lvqstudio.engine.batch import glvq, mrslvq
from lvqstudio.engine.codebook import Codebook, Snapshot
from lvqstudio.engine.dataset import Dataset
from lvqstudio.engine.online import kohonen, som
from lvqstudio.engine.online.hierarchy import hierarchical
from lvqstudio.engine.splits import hold_out, split
from lvqstudio.engine.starts import place

_PATIENCE_SHARE = 0.2
_WIDTH_PER_ROW = 10


@dataclass(frozen=True)
class Algorithm:
    """The engine's side of a variant: its update rule, and how it starts."""

    rule: Callable[[Dataset, Codebook, Settings, np.random.Generator], Iterator[Snapshot]]
    # By default a class of n rows gets √n · density prototypes, up to `most`.
    density: float = 0.6
    most: int = 30
    # If it places its prototypes itself, and so cannot go on from a given codebook.
    own_start: Callable[[Dataset, Settings, np.random.Generator], Codebook] | None = None

    def counts(self, rows: Dataset) -> Indices:
        # In many dimensions, a prototype of few rows is mostly noise and never wins.
        supported = np.ceil(rows.class_sizes * _WIDTH_PER_ROW / rows.width)
        wanted = np.minimum(np.round(np.sqrt(rows.class_sizes) * self.density), supported)
        return np.asarray(np.clip(wanted, 1, self.most), np.intp)


ALGORITHMS = {
    **{name: Algorithm(rule) for name, rule in kohonen.RULES.items()},
    "multipass": Algorithm(kohonen.multipass),
    "hierarchical": Algorithm(hierarchical, 0.3, 10),
    "glvq": Algorithm(glvq.glvq, 0.4, 10),
    "sng": Algorithm(glvq.neural_gas, 0.4, 10),
    "rslvq": Algorithm(glvq.rslvq, 0.4, 10),
    "grlvq": Algorithm(glvq.grlvq, 0.4, 10),
    "gmlvq": Algorithm(glvq.gmlvq, 0.3, 3),
    "lgmlvq": Algorithm(glvq.lgmlvq, 0.15, 3),
    "mrslvq": Algorithm(mrslvq.mrslvq, 0, 1),
    "som": Algorithm(som.organise, own_start=som.initial_map),
    "knn": Algorithm(neighbours.keep, own_start=neighbours.all_rows),
}


def train(
    algorithm: Algorithm, rows: Dataset, start: Codebook | Indices, settings: Settings, rng: np.random.Generator
) -> Iterator[Snapshot]:
    """Train from a given codebook, or from so many prototypes per class. The last snapshot is the result."""
    held_out = None
    if settings.patience:
        rows, held_out = split(rows, hold_out(rows.y, _PATIENCE_SHARE, rng, rows.groups))
    trained = rows
    if algorithm.own_start:
        start = algorithm.own_start(rows, settings, rng)
    elif not isinstance(start, Codebook):
        counts = pruning.balanced_counts(rows, start, rng) if settings.balance else start
        start, trained = place(settings.start, rows, counts, rng)
    snapshots = algorithm.rule(trained, start, settings, rng) if len(trained) else iter([Snapshot(start)])
    if settings.patience and held_out:
        snapshots = _while_gaining(snapshots, held_out, settings.patience)
    for snapshot in snapshots:
        yield snapshot
    codebook = snapshot.codebook
    if settings.relabel and not start.pinned:
        codebook = pruning.relabelled(codebook, rows)
    if settings.drop_unused and not start.pinned:
        codebook = pruning.without_unused(codebook, rows)
    if codebook is not snapshot.codebook or snapshot.progress < 1:
        yield replace(snapshot, codebook=codebook, progress=1.0)


def _while_gaining(snapshots: Iterator[Snapshot], held_out: Dataset, patience: int) -> Iterator[Snapshot]:
    """Pass snapshots on until the held-out error has not fallen for a while, then go back to the best."""
    least, gained_at = np.inf, 0.0
    for snapshot in snapshots:
        yield snapshot
        error = snapshot.codebook.error(held_out)
        if error < least:
            gained_at = snapshot.epoch
        if error <= least:
            least, best = error, snapshot.codebook
        if snapshot.epoch - gained_at >= patience:
            break
    yield replace(snapshot, codebook=best)
