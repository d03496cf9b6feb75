"""One fully settled way to train, and what it does on rows that it has not seen."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace

import numpy as np

from lvqstudio.catalogue.kinds import CaseKind
from lvqstudio.catalogue.settings import Settings
from lvqstudio.catalogue.variants import Variant
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.codebook import Codebook, Snapshot
from lvqstudio.engine.dataset import Dataset
from lvqstudio.engine.splits import assign_folds, split
from lvqstudio.engine.training import ALGORITHMS, train
from lvqstudio.model.softmax import HeldOutDistances, Softmax
from lvqstudio.parallel.threads import single_threaded_blas

CALIBRATION_ROWS = 6000
_CALIBRATION_FOLDS, _ENOUGH_CALIBRATED = 3, 400


@dataclass(frozen=True, eq=False)
class FitConfig:
    """All that the engine needs to train, with nothing left for Automatic to choose."""

    variant: Variant
    kind: CaseKind
    start: Codebook | Indices  # or the number of prototypes for each class
    settings: Settings
    boosts: Floats | None = None  # extra weight by class, for those that would otherwise never be named
    until: float = np.inf  # the progress at which the user stopped
    offsets: Floats | None = None  # by class, to add to the distances of the trained codebook

    def snapshots(self, rows: Dataset, rng: np.random.Generator) -> Iterator[Snapshot]:
        weighted = rows if self.boosts is None else rows.reweighted(self.boosts)
        settings = self.variant.effective(self.settings, self.kind)
        for snapshot in train(ALGORITHMS[self.variant.name], weighted, self.start, settings, rng):
            yield (
                snapshot
                if self.offsets is None
                else replace(snapshot, codebook=snapshot.codebook.shifted(self.offsets))
            )
            if snapshot.progress >= self.until:
                return


def calibrate(
    config: FitConfig, codebook: Codebook, rows: Dataset, class_weights: Floats | None, seed: int
) -> Generator[object, None, Softmax]:
    """Train again without each part of the rows in turn, until enough of them are tested.

    The rows come weighted by `class_weights`. The probabilities describe the classes as common as they really are.
    """
    rng = np.random.default_rng([seed, 1])
    undone = np.ones(rows.class_count) if class_weights is None else 1 / class_weights
    folds, results = assign_folds(rows.y, _CALIBRATION_FOLDS, rng, rows.groups), []
    with single_threaded_blas():
        for fold in range(_CALIBRATION_FOLDS):
            training, tested = split(rows, np.flatnonzero(folds == fold))
            for snapshot in config.snapshots(training, rng):
                yield snapshot
            weights = tested.weights * undone[tested.y]
            results.append((snapshot.codebook.class_distances(tested.x, rows.class_count), tested.y, weights))
            if np.count_nonzero(folds <= fold) >= _ENOUGH_CALIBRATED:
                break
        distances, truth, weights = map(np.concatenate, zip(*results, strict=True))
        by_votes = not config.variant.model_kind.condenses
        held_out = HeldOutDistances(distances, truth, weights, of_logarithms=by_votes)
        is_weighted = class_weights is not None or config.boosts is not None
        softmax = held_out.with_intercepts() if is_weighted else held_out.simplest()
        if by_votes:  # a training row would vote for itself
            return softmax
        # The borders of the codebook itself lie a little elsewhere than those of its stand-ins.
        own_distances = codebook.class_distances(rows.x, rows.class_count)
        return softmax.matched(own_distances, rows.y, rows.weights * undone[rows.y])
