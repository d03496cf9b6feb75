"""What is shown while a model trains. It only reads the snapshots, so watching changes no result."""

from dataclasses import dataclass, replace

import numpy as np

from lvqstudio.analysis.projection.projection import PlaneView, Projector
from lvqstudio.analysis.projection.som_quality import SomQuality
from lvqstudio.analysis.prototypes.bars import Bars
from lvqstudio.analysis.prototypes.ranking import FOUND_NOTHING, Ranking, part_names, summed
from lvqstudio.analysis.spectra.regions import Regions
from lvqstudio.catalogue.settings import Settings
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.batch.costs import RelativeDistance
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.dataset import Dataset
from lvqstudio.engine.points import cells_per_row
from lvqstudio.model.importance import MeasuredRows, as_shares
from lvqstudio.model.model import Model
from lvqstudio.model.training.training import Training

_MOST_ROWS = 2000
_MOST_CELLS = 400_000
_MOST_POINTS = 120
# In cells times prototypes. Beyond the first, importance is measured only so often that it adds up to the second.
_LITTLE_WORK, _ALL_WORK, _FEWEST_MEASUREMENTS = 1_000_000, 100_000_000, 3
_SO_FAR = "So far, on the training rows."
_NOT_YET = "Shown when training has ended."


@dataclass(frozen=True, eq=False)
class Curves:
    """How a training went, with a value for each recorded epoch."""

    epochs: Floats
    training_error: Floats
    held_out_error: Floats  # NaN where no rows are held out
    cost: Floats  # for a self-organising map, the quantisation error
    learning_rate: Floats


@dataclass(frozen=True, eq=False)
class TrainingView:
    """All that the Train page draws of one moment of a training."""

    classes: tuple[str, ...]
    map: PlaneView
    curves: Curves
    width: int  # of an encoded case
    stepwise: bool  # trained one row at a time, and so with a learning rate
    grid: SomQuality | None = None
    importance: Bars | None = None
    importance_key: str = ""  # how to read it, or why there is none; empty where there never is one

    def with_ranking(self, ranking: Ranking, model: Model) -> "TrainingView":
        if self.grid:  # which takes the place of the bars
            return self
        if model.found_nothing:
            return replace(self, importance=None, importance_key=FOUND_NOTHING)
        return replace(self, importance=ranking.bars(model), importance_key=ranking.key(model, has_rows=True))


class HeldOut:
    """Rows that a training does not see, on which its error can be followed."""

    def __init__(self, training: Training, table: Table, rows: Indices, truth: Indices) -> None:
        self.training, self._table = training, table
        kept = np.linspace(0, len(rows) - 1, min(len(rows), _sample_size(training.rows))).astype(np.intp)
        self._rows, self._truth = rows[kept], truth[kept]
        self._encode()

    def _encode(self) -> None:
        table, rows, self._encoding = self._table, self._rows, self.training.encoding
        weights = np.ones(len(rows)) if table.weights is None else table.weights[rows]
        self.rows = replace(self.training.rows, x=self._encoding.encode(table, rows), y=self._truth, weights=weights)

    def error(self) -> float:
        if self._encoding is not self.training.encoding:
            self._encode()
        return self.training.latest.codebook.error(self.rows)


class TrainingMonitor:
    """Records the curves of a training, and makes pictures of it, on a sample of its rows."""

    def __init__(self, training: Training) -> None:
        self.training = training
        self._take_sample()
        self.points: list[tuple[float, ...]] = []
        self._round, self._progress = -1, 0.0  # of the last point
        self._surveyed: tuple[Codebook, SomQuality] | None = None

    def _take_sample(self) -> None:
        training = self.training
        self._encoding, self._row_count = training.encoding, len(training.rows)
        self.sample = shown_sample(training.rows)
        self.projector = Projector(self.sample)
        self._names = part_names(training.encoding)
        self._measured: MeasuredRows | None = None
        self._bars: tuple[tuple[int, int], Bars] | None = None  # with the stage at which they were measured

    def record(self, held_out: HeldOut | None) -> bool:
        """Add the latest snapshot to the curves, unless it is too near the one before. Say whether it was added."""
        snapshot, (round_, progress) = self.training.latest, self.training.position
        if self._encoding is not self.training.encoding:  # Automatic has dropped columns
            self._take_sample()
        if round_ != self._round:
            self.points.clear()
        elif progress < min(1, self._progress + 1 / _MOST_POINTS):
            return False
        if snapshot.activity or not snapshot.codebook.kind.condenses:
            return False
        self._round, self._progress = round_, progress
        codebook, cost = snapshot.codebook, snapshot.cost
        error = codebook.error(self.sample) if self.sample.class_count > 1 else np.nan
        if survey := self._survey(codebook):
            cost = survey.quantisation
        elif self.training.recipe.variant.is_online:
            cost = self._glvq_cost(codebook)
        self.points.append(
            (snapshot.epoch, error, held_out.error() if held_out else np.nan, cost, snapshot.learning_rate)
        )
        return True

    def _survey(self, codebook: Codebook) -> SomQuality | None:
        if not codebook.kind.has_grid:
            return None
        if not (self._surveyed and self._surveyed[0] is codebook):
            self._surveyed = codebook, SomQuality.of(codebook, self.sample.x, self.sample.weights, self._row_count)
        return self._surveyed[1]

    def _glvq_cost(self, codebook: Codebook) -> float:
        """Kohonen's rules minimise no cost, so GLVQ's is measured on them."""
        rows, distances = self.sample, codebook.distances(self.sample.x).astype(np.float32, copy=False)
        return RelativeDistance(Settings.slope)(
            distances, codebook.labels, rows.y, rows.weights / rows.weights.sum()
        ).cost

    def picture(self) -> TrainingView:
        training, codebook = self.training, self.training.latest.codebook
        if self._encoding is not training.encoding:
            self._take_sample()
        return TrainingView(
            training.task.classes,
            project_codebook(self.projector, codebook),
            Curves(*np.array(self.points).reshape(-1, 5).T),
            training.encoding.width,
            training.recipe.variant.is_online,
            self._survey(codebook),
            *self._importance(codebook),
        )

    def _importance(self, codebook: Codebook) -> tuple[Bars | None, str]:
        training = self.training
        if not codebook.kind.has_regions:
            return None, ""
        if training.found_nothing:
            return None, FOUND_NOTHING
        if not training.encoding.kind.is_vector:  # aligning the sequences for each picture would take too long
            return None, _NOT_YET
        self._measured = rows = self._measured or MeasuredRows.of(training.task, training.encoding)
        work, (round_, progress) = len(rows.y) * cells_per_row(rows.x) * len(codebook), training.position
        stage = round_, int(progress * max(_ALL_WORK // work, _FEWEST_MEASUREMENTS))
        if work < _LITTLE_WORK or not self._bars or self._bars[0] != stage:
            shares = as_shares(rows.separation(codebook))
            regions = Regions.of(training.encoding, codebook, training.task.table.conventions.axis_unit)
            sums = summed(training.encoding, regions, self._names, shares)
            self._bars = stage, Bars.of_shares(*(sums or (self._names, shares)))
        return self._bars[1], _SO_FAR


def shown_sample(rows: Dataset) -> Dataset:
    return rows.sample(_sample_size(rows), np.random.default_rng(0))


def project_codebook(projector: Projector, codebook: Codebook) -> PlaneView:
    return projector.map(codebook, codebook.classify(projector.rows.x) if codebook.kind.has_regions else None)


def _sample_size(rows: Dataset) -> int:
    return int(np.clip(_MOST_CELLS // cells_per_row(rows.x), 100, _MOST_ROWS))
