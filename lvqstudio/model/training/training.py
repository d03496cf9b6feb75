"""Training a model on a table. The window, the command line and the estimators all come through here."""

from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from lvqstudio.catalogue.settings import Settings
from lvqstudio.catalogue.variants import VARIANTS, Variant
from lvqstudio.data.options import ReadOptions
from lvqstudio.data.table import Table, distinct_names
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.bounds import confine
from lvqstudio.engine.codebook import Codebook, Snapshot
from lvqstudio.engine.dataset import Dataset
from lvqstudio.engine.distances import LearnedDistance
from lvqstudio.engine.pruning import members_by_prototype
from lvqstudio.engine.starts import place
from lvqstudio.engine.training import ALGORITHMS
from lvqstudio.errors import InputError
from lvqstudio.model.calibration import Calibration
from lvqstudio.model.decision import DecisionRule, OperatingPoint
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.encoding.features import dimensions_at, pooling_remark
from lvqstudio.model.encoding.kinds import fit_encoding
from lvqstudio.model.encoding.summaries import SummaryBlock
from lvqstudio.model.model import Model, default_names
from lvqstudio.model.novelty.novelty import Novelty
from lvqstudio.model.softmax import Softmax
from lvqstudio.model.task import Task
from lvqstudio.model.training.alternatives import Alternative, alternatives_for
from lvqstudio.model.training.choice import Choice, settings_record
from lvqstudio.model.training.encoding_search import Candidate, EncodingSearch
from lvqstudio.model.training.fit_config import CALIBRATION_ROWS, FitConfig, calibrate
from lvqstudio.model.training.given_start import (
    begins_with,
    starting_codebook,
    with_pins,
    with_sequences_of,
    with_summaries_of,
)
from lvqstudio.model.training.memory import require_room
from lvqstudio.model.training.rare_classes import BOOST_POWERS, boost_remark, boosted, missed_classes
from lvqstudio.model.unused import UnusedColumns
from lvqstudio.parallel.threads import single_threaded_blas

_DIVERGED = 1e4  # times the width of the data


@dataclass(frozen=True, eq=False)
class Recipe:
    """All that decides a model, apart from the rows."""

    variant: Variant
    settings: Settings
    seed: int = 0
    start: "Model | Table | None" = None
    # How `start` was trained, if on the same table. A fold repeats that without its test rows.
    earlier: "Recipe | None" = None
    until: float = np.inf  # the progress at which the user stopped, and so at which each fold stops
    point: OperatingPoint = field(default_factory=OperatingPoint)

    def task(self, table: Table) -> Task:
        return Task.of(table, needs_class=self.variant.needs_classes)

    def rule(self, task: Task) -> DecisionRule:
        return DecisionRule(task.cost_matrix(self.settings.costs), self.point)


class Training:
    """One training. Iterate over it for snapshots; after the first, `model()` gives the model so far.

    When Automatic takes another encoding or drops columns, `encoding` and `rows` are replaced.
    """

    def __init__(self, task: Task, recipe: Recipe, rows: Indices | None = None) -> None:
        self.task, self.recipe = task, recipe
        self._index = task.rows if rows is None else rows
        settings = with_sequences_of(recipe.start, recipe.settings, task.kind)
        is_automatic = recipe.variant.is_automatic
        self._alternatives = alternatives_for(task, self._index, settings) if is_automatic else [Alternative()]
        self.encoding = self._offered = self._fit_encoding(settings, self._alternatives[0])
        self._kept: Indices | None = None  # the columns of `_offered` that `encoding` has, unless it has all
        if recipe.start is not None and self.encoding.find(SummaryBlock):
            self.encoding = with_summaries_of(recipe.start, task, self._index, settings)
        if isinstance(recipe.start, Model):
            self._follow(recipe.start)
        self.rows = self._encoded(self.encoding)
        self._class_shares = self.rows.class_totals / self.rows.class_totals.sum()
        self._class_weights = self._weights_by_class(self.rows)
        if self._class_weights is not None:
            self.rows = self.rows.reweighted(self._class_weights)
        self.rng = np.random.default_rng(recipe.seed)
        self.choice: Choice | None = None  # Automatic's, once it has been made
        self._provisional: dict[str, Any] | None = None  # its record while it is still searching
        self.round = 0  # it goes up whenever the progress starts again from 0
        self.begun = self.finished = False
        self.config: FitConfig  # both are set by the first snapshot
        self.latest: Snapshot

    @property
    def position(self) -> tuple[int, float]:
        """How far training has come, for keeping two trainings in step."""
        return self.round, self.latest.progress

    @property
    def found_nothing(self) -> bool:
        return self.choice is not None and not self.choice.found_something

    def __iter__(self) -> Generator[Snapshot, None, None]:
        with single_threaded_blas():
            snapshots = self._automatic() if self.recipe.variant.is_automatic else self._as_set()
            for snapshot in snapshots:
                self.latest, self.begun = snapshot, True
                yield snapshot
        self.finished = True

    def model(self) -> Model:
        recipe, settings = self.recipe, self.recipe.settings
        encoding, encoded = self._with_learned_scales()
        extent = np.abs(encoding.encoded_range).max(initial=1)
        if np.abs(encoded.prototypes).max() > _DIVERGED * float(extent):
            raise InputError(
                f"{recipe.variant.title} diverged: its prototypes ran far away from the data. "
                "Turn keep_in_range on, or lower the learning rate."
            )
        in_range = settings.keep_in_range and (recipe.start is None or self.latest.epoch > 0)
        prototypes = encoding.unscale(encoded.prototypes, in_range)
        offsets = None if encoded.offsets is None else np.array([float(f"{each:.7g}") for each in encoded.offsets])
        codebook = replace(encoded, prototypes=prototypes, metric=encoded.metric.settled(), offsets=offsets)
        names, start = default_names(codebook, self.task.classes), recipe.start
        named_after_rows: tuple[int, ...] = ()
        if isinstance(start, Model) and begins_with(codebook, self.task.classes, start):
            codebook = with_pins(codebook, start, encoding)
            names = tuple(distinct_names(start.names + names[len(start.names) :]))
            named_after_rows = start.named_after_rows
        choice, classes = self.choice, self.task.classes
        remarks = (
            pooling_remark(encoding.inputs),
            choice.remark(codebook, classes, len(self._offered.parts)) if choice else "",
            boost_remark(self.config.boosts, classes),
        )
        return Model(
            encoding=encoding,
            class_name=self.task.class_name,
            classes=self.task.classes,
            codebook=codebook,
            calibration=self._calibration(),
            rule=recipe.rule(self.task),
            algorithm=recipe.variant.name,
            settings=recipe.variant.values(settings, self.task.kind),
            seed=recipe.seed,
            names=names,
            novelty=Novelty.of(
                encoding.cross_fitted(self.task, self._index), encoded, self.rows, self.task.table, self._index
            ),
            chosen=choice.record if choice else self._provisional,
            detection_limit=(self.task.table.options or ReadOptions()).detection_limit,
            stopped=not self.finished,
            found_nothing=self.found_nothing,
            is_boosted=self.config.boosts is not None or bool(choice and choice.boosts is not None),
            remark=" ".join(filter(None, remarks)),
            named_after_rows=named_after_rows,
            unused=self._unused(),
            class_shares=self._class_shares,
        )

    def _with_learned_scales(self) -> tuple[Encoding, Codebook]:
        """The encoding and the latest codebook, with any spline moved from the metric into the encoding."""
        codebook, metric = self.latest.codebook, self.latest.codebook.metric
        if not (isinstance(metric, LearnedDistance) and metric.spline):
            return self.encoding, codebook
        codebook = replace(codebook, prototypes=metric.spline(codebook.prototypes), metric=replace(metric, spline=None))
        return self.encoding.reshaped(metric.spline), codebook

    def _follow(self, start: Model) -> None:
        """A training that goes on from a model keeps that model's columns and their scales."""
        if start.unused and self.encoding.kind.has_columns:
            unused = {feature.name for feature in start.unused.features}
            kept = np.flatnonzero([feature.name not in unused for feature in self.encoding.features])
            if 0 < len(kept) < len(self.encoding.features):
                self._kept, self.encoding = kept, self.encoding.take(kept)
        self.encoding = self.encoding.with_splines_of(start.encoding)

    def _unused(self) -> UnusedColumns | None:
        if self._kept is None or not self.encoding.kind.has_columns:
            return None
        codebook, features = self.latest.codebook, self._offered.features
        places = np.delete(np.arange(len(features)), self._kept)
        members = [self._index[own] for own in members_by_prototype(codebook, self.rows)]
        columns = [self.task.features[at] for at in places]
        return UnusedColumns.typical(columns, tuple(features[at] for at in places), places, members)

    def _calibration(self) -> Calibration:
        if self.rows.class_count == 1:
            return Calibration(Softmax(1.0))
        if self.finished and self.choice and self.choice.softmax:
            return Calibration(self.choice.softmax)
        config = self.config if self.finished else replace(self.config, until=self.latest.progress)
        sample = self.rows.sample(CALIBRATION_ROWS, np.random.default_rng(self.recipe.seed))
        return Calibration(
            measure=partial(calibrate, config, self.latest.codebook, sample, self._class_weights, self.recipe.seed)
        )

    def _fit_encoding(self, settings: Settings, alternative: Alternative) -> Encoding:
        settings = replace(settings, **alternative.settings)
        return fit_encoding(self.task, self._index, settings, self.recipe.variant.model_kind)

    def _encoded_as(self, alternative: Alternative) -> tuple[Encoding, Dataset]:
        if alternative is self._alternatives[0]:  # it is asked for first
            return self.encoding, self.rows
        encoding = self._fit_encoding(self.recipe.settings, alternative)
        rows = self._encoded(encoding)
        return encoding, rows if self._class_weights is None else rows.reweighted(self._class_weights)

    def _encoded(self, encoding: Encoding) -> Dataset:
        task, index, settings = self.task, self._index, self.recipe.settings
        task.cost_matrix(settings.costs)  # a wrong name should not wait for the end of training
        return Dataset(
            encoding.cross_fitted(task, index).encode(task.table, index),
            task.y[index],
            task.weights[index],
            len(task.classes),
            encoding.bounds(settings.keep_in_range),
            None if task.groups is None else task.groups[index],
            encoding.spreads(),
            encoding.scales(),
        )

    def _weights_by_class(self, rows: Dataset) -> Floats | None:
        task, settings = self.task, self.recipe.settings
        if isinstance(settings.class_weights, Mapping):
            return task.by_class(settings.class_weights, np.ones(rows.class_count), "class_weights")
        power = self.recipe.variant.class_weight_power(settings, task.kind)
        return rows.balancing_weights(power) if power else None

    def _counts(self, default: Indices) -> Indices:
        asked = self.recipe.settings.prototypes_per_class
        if isinstance(asked, Mapping):
            return self.task.by_class(asked, default, "prototypes_per_class").astype(np.intp)
        return default if asked is None else np.full_like(default, asked)

    def _given_start(self) -> Codebook | None:
        if self.recipe.start is None:
            return None
        given = starting_codebook(self.recipe.start, self.encoding, self.task.class_name, self.task.classes)
        if self.recipe.settings.epochs != 0:
            confine(given.prototypes, self.rows.bounds)
        lacking = np.bincount(given.labels, minlength=self.rows.class_count) == 0
        if (lacking & (self.rows.class_sizes > 0)).any():
            return given.joined(place("class_means", self.rows, lacking.astype(np.intp), self.rng)[0])
        return given

    def _automatic(self) -> Iterator[Snapshot]:
        settings = self.recipe.settings
        counts = self._counts(np.ones(self.rows.class_count, np.intp))
        require_room(self.rows, self.encoding.kind, self.recipe.variant, settings, counts)
        fixed = None if settings.prototypes_per_class is None else counts
        search = EncodingSearch(self._alternatives, self._encoded_as, settings, fixed, self.rng)
        for snapshot in search:
            self._show(search.leader)
            yield snapshot
        leader = search.leader
        choice = _without_idle_texts(search.choice(self._class_weights), leader.encoding)
        config, encoding, rows = choice.config, leader.encoding, leader.rows
        require_room(rows, config.kind, config.variant, config.settings, config.start)
        if choice.columns is not None:
            rows = rows.with_dimensions(dimensions_at(choice.columns, encoding.starts))
            encoding = encoding.take(choice.columns)
        snapshots = replace(config, until=self.recipe.until).snapshots(rows, self.rng)
        first = next(snapshots)  # Stop may come before this, and `latest` must then still fit the encoding
        self.encoding, self._offered, self._kept, self.rows = encoding, leader.encoding, choice.columns, rows
        self.choice, self.config = choice, config
        self.round += 1
        yield first
        yield from snapshots

    def _show(self, leader: Candidate) -> None:
        shown = leader.search.shown
        self.encoding, self._offered, self.rows = leader.encoding, leader.encoding, leader.rows
        self.config, self._provisional = shown.config, settings_record(shown, self.recipe.settings)

    def _as_set(self) -> Iterator[Snapshot]:
        recipe, algorithm = self.recipe, ALGORITHMS[self.recipe.variant.name]
        if algorithm.own_start and recipe.start is not None:
            raise InputError(f"{recipe.variant.title} cannot go on from a codebook. Leave the start out.")
        start = self._given_start() or self._counts(algorithm.counts(self.rows))
        require_room(self.rows, self.encoding.kind, recipe.variant, recipe.settings, start)
        self.config = FitConfig(recipe.variant, self.encoding.kind, start, recipe.settings, until=recipe.until)
        yield from self.config.snapshots(self.rows, self.rng)
        # A start's offsets are not trained on, and may have been all that kept a rare class in view.
        had_offsets = isinstance(start, Codebook) and start.offsets is not None
        if (recipe.start is None or had_offsets) and recipe.variant.model_kind.condenses:
            yield from self._weight_missed_classes()

    def _weight_missed_classes(self) -> Iterator[Snapshot]:
        """Train again, with more weight on any rare class that the codebook hardly ever names rightly."""
        rows, trained = self.rows, self.latest.epoch and self.latest.progress == 1
        if self.recipe.settings.class_weights or 2 * rows.class_totals.min() >= rows.class_totals.max() or not trained:
            return
        sample = rows.sample(CALIBRATION_ROWS, self.rng)
        for power in BOOST_POWERS:
            missed = missed_classes(sample, self.latest.codebook.classify(sample.x))
            if not len(missed):
                return
            self.config = replace(self.config, boosts=boosted(self.config.boosts, rows, missed, power))
            self.round += 1
            yield from self.config.snapshots(rows, self.rng)


def _without_idle_texts(choice: Choice, encoding: Encoding) -> Choice:
    """A text whose words tell nothing is the same in every row, so no new case should have to bring it."""
    columns = np.arange(len(encoding.features)) if choice.columns is None else choice.columns
    kept = np.setdiff1d(columns, [at for at, reading in encoding.readings.items() if not reading.words])
    return replace(choice, columns=kept) if 0 < len(kept) < len(columns) else choice


def method_of(model: Model) -> Recipe:
    """How the model's own columns were trained, with whatever Automatic chose made explicit."""
    if model.used_algorithm not in VARIANTS:
        raise InputError(f"This LVQ Studio does not know the method “{model.used_algorithm}”. Choose another.")
    variant = VARIANTS[model.used_algorithm]
    return Recipe(variant, variant.settings({**model.used_settings, "top_columns": None}), model.seed)
