"""What is shown while a model trains. It only reads the snapshots, so watching changes no result."""

from dataclasses import dataclass, replace

import numpy as np

from lvqstudio.analysis.projection.projection import PlaneView, Projector
from lvqstudio.analysis.projection.som_quality import SomQuality
from lvqstudio.catalogue.settings import Settings
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.batch.costs import RelativeDistance
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.dataset import Dataset
from lvqstudio.engine.points import cells_per_row
from lvqstudio.model.model import feature_relevances
from lvqstudio.model.training.training import Training

_MOST_ROWS = 2000
_MOST_CELLS = 400_000
_MOST_POINTS = 120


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
    feature_names: tuple[str, ...]
    relevances: Floats | None
    stepwise: bool  # trained one row at a time, and so with a learning rate
    grid: SomQuality | None = None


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
        self.feature_names = tuple(feature.name for feature in training.encoding.features)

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
            self.feature_names,
            feature_relevances(codebook, training.encoding),
            training.recipe.variant.is_online,
            self._survey(codebook),
        )


def shown_sample(rows: Dataset) -> Dataset:
    return rows.sample(_sample_size(rows), np.random.default_rng(0))


def project_codebook(projector: Projector, codebook: Codebook) -> PlaneView:
    return projector.map(codebook, codebook.classify(projector.rows.x) if codebook.kind.has_regions else None)


def _sample_size(rows: Dataset) -> int:
    return int(np.clip(_MOST_CELLS // cells_per_row(rows.x), 100, _MOST_ROWS))
