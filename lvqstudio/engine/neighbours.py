"""k-nearest neighbours: every training row is a prototype, and the nearest few vote."""

from collections.abc import Iterator

import numpy as np

from lvqstudio.catalogue.settings import Settings
from lvqstudio.engine.codebook import Codebook, Snapshot
from lvqstudio.engine.dataset import Dataset
from lvqstudio.engine.distances import fixed_distance
from lvqstudio.engine.points import Sequences, dense
from lvqstudio.engine.voting import Voting
from lvqstudio.engine.warping import Warping
from lvqstudio.errors import InputError

MOST_ROWS, MOST_CELLS = 200_000, 25_000_000


def all_rows(rows: Dataset, settings: Settings, _rng: np.random.Generator) -> Codebook:
    if len(rows) > MOST_ROWS or len(rows) * rows.width > MOST_CELLS:
        raise InputError(
            f"k-nearest neighbours keeps every row, and {len(rows):,} rows of {rows.width:,} numbers are beyond its "
            f"limits of {MOST_ROWS:,} rows and {MOST_CELLS:,} numbers. Choose an LVQ method, or use fewer rows."
        )
    x, voting = rows.x, Voting(settings.neighbours, rows.weights if rows.weighted else None)
    if isinstance(x, Sequences):
        return Codebook(x.padded(), rows.y, Warping.of(x, x.lengths), voting=voting)
    return Codebook(dense(x), rows.y, fixed_distance(x, settings.distance), voting=voting)


def keep(_rows: Dataset, start: Codebook, _settings: Settings, _rng: np.random.Generator) -> Iterator[Snapshot]:
    yield Snapshot(start, progress=1.0)
