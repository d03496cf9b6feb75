"""The ranking of the columns by importance, with what the folds of a test say about it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lvqstudio.analysis.prototypes.bars import Bars
from lvqstudio.analysis.spectra.regions import Regions, part_noun, regions_of
from lvqstudio.data.column import Column, Kind
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.codebook import Codebook
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.encoding.text import TextBlock
from lvqstudio.model.importance import MeasuredRows, as_shares, separation
from lvqstudio.model.model import Model
from lvqstudio.model.task import Task

FOUND_NOTHING = "Automatic found nothing that tells the classes apart, so any ranking would be one of noise."
# With more folds, as in leave-one-out, the jackknife would blow up whatever is random in a training.
_FEWEST_FOLDS, _LEAST_HELD_OUT = 3, 0.035
_MOST_PROTOTYPES = 300
_BELOW_ZERO = 0.02  # so that a share which is just under 0 in every fold does not seem certain


@dataclass(frozen=True, eq=False)
class FoldImportance:
    """What the parts of one fold's model do, on the rows that all folds are measured on."""

    names: tuple[str, ...]
    trained: Floats  # `separation` on those that it learned from
    optimism: Floats  # how much less that is with the held-out ones too
    held_out: float  # their share of the rows
    choice: Mapping[str, Any] | None  # the method and the settings that Automatic came to

    @classmethod
    def of(cls, model: Model, task: Task, trained_on: Indices) -> "FoldImportance":
        rows = MeasuredRows.of(task, model.encoding, trained_on=trained_on)
        weights = np.stack([rows.weights * np.isin(rows.index, trained_on, kind="table"), rows.weights])
        trained, whole = separation(model.encoded_codebook, model.encoding, rows.x, rows.y, weights)
        held_out = 1 - weights[0].sum() / weights[1].sum()
        return cls(part_names(model.encoding), trained, trained - whole, held_out, model.chosen)


@dataclass(frozen=True, eq=False)
class Ranking:
    """The importance of each of a model's parts, and after them of its unused columns, which have none."""

    shares: Floats
    intervals: Floats | None = None  # a line of lower ends and a line of upper ends, at 95 %
    kept: Indices | None = None  # in how many folds; None if every model had every column
    folds: int = 0  # whose held-out rows have corrected it for what is only chance in the training rows

    @classmethod
    def of(cls, model: Model, task: Task | None, folds: Sequence[FoldImportance] = ()) -> "Ranking":
        """Without a task, the prototypes stand in for the rows."""
        encoding, codebook, names = model.encoding, model.encoded_codebook, ranked_names(model)
        parts = MeasuredRows.of(task, encoding).separation(codebook) if task else _of_prototypes(codebook, encoding)
        if not folds:
            return cls(np.pad(as_shares(parts), (0, len(names) - len(parts))))
        trained, optimism = _by_fold(names, folds)
        is_kept, held_out = ~np.isnan(trained), np.array([fold.held_out for fold in folds])
        used, unused = slice(len(parts)), (0, len(names) - len(parts))
        parts = parts - (np.nansum(optimism, axis=0) / np.maximum(held_out @ is_kept, 1e-9))[used]
        choices = [fold.choice for fold in folds]
        alike = np.array([choices.index(choice) for choice in choices])
        intervals = _intervals(parts, trained[:, used], alike, float(held_out.mean()))
        has_chosen = encoding.kind.has_features and (model.unused or not is_kept.all() or _has_chosen(model, task))
        return cls(
            np.pad(as_shares(parts), unused),
            None if intervals is None else np.pad(intervals, [(0, 0), unused]),
            is_kept.sum(axis=0) if has_chosen else None,
            len(folds),
        )

    def fits(self, model: Model) -> bool:
        count = len(ranked_names(model))
        has_intervals = self.intervals is None or self.intervals.shape == (2, count)
        return len(self.shares) == count and has_intervals and (self.kept is None or len(self.kept) == count)

    def bars(self, model: Model) -> Bars:
        ranking, names, used = self._as_shown(model)
        order, kept = ranking._order(used), ranking.kept
        return Bars.of_shares(
            [names[at] for at in order.tolist()],
            ranking.shares[order],
            None if ranking.intervals is None else ranking.intervals[:, order],
            unused=len(names) - used,
            note=None if kept is None else lambda at: f"{kept[order[at]]}/{self.folds}",
        )

    def table(self, model: Model) -> Table:
        ranking, names, used = self._as_shown(model)
        order, is_used = ranking._order(used), np.arange(len(names)) < used
        columns = [Column(part_noun(model).capitalize(), Kind.TEXT, np.array(names, object))]
        columns.append(Column("Importance (%)", Kind.NUMERIC, 100 * ranking.shares))
        if ranking.intervals is not None:
            low, high = np.where(is_used, 100 * ranking.intervals, np.nan)
            columns += [Column("CI from", Kind.NUMERIC, low), Column("CI to", Kind.NUMERIC, high)]
        if ranking.kept is not None:
            kept = np.array([f"{count}/{self.folds}" for count in ranking.kept.tolist()], object)
            columns.append(Column("Folds kept", Kind.TEXT, kept))
        if model.unused:
            columns.append(Column("Used", Kind.NOMINAL, is_used.astype(np.intp), ("no", "yes")))
        return Table("importance", tuple(column.take(order) for column in columns))

    def key(self, model: Model, has_rows: bool) -> str:
        """How to read the bars."""
        if regions_of(model):
            return f"A region has the sum of its bands. {self._as_shown(model)[0]._key(has_rows)}"
        return self._as_shown(model)[0]._key(has_rows)

    def _key(self, has_rows: bool) -> str:
        if not has_rows:
            return "Measured between the prototypes, since a model file holds no rows."
        if not self.folds:
            return "Measured on the training rows, which flatter noise."
        whiskers = "" if self.intervals is None else "Whiskers: 95\N{NO-BREAK SPACE}% CI."
        kept = "" if self.kept is None else "Right: folds that kept it."
        return f"{whiskers} {kept}".strip() or "Corrected by the held-out rows."

    def _as_shown(self, model: Model) -> tuple["Ranking", Sequence[str], int]:
        """With its names, and how many of those are used. Bands and syllables are summed, which their CIs cannot be."""
        names, used = ranked_names(model), len(model.encoding.parts)
        if not (sums := summed(model.encoding, regions_of(model), names, self.shares)):
            return self, names, used
        return Ranking(sums[1], folds=self.folds), sums[0], len(sums[0]) - (len(names) - used)

    def _order(self, used: int) -> Indices:
        """Unused columns come last, and first among them those that the folds kept most often."""
        is_unused = np.arange(len(self.shares)) >= used
        return np.lexsort((np.zeros(len(is_unused)) if self.kept is None else -self.kept, -self.shares, is_unused))


def summed(
    encoding: Encoding, regions: Regions | None, names: Sequence[str], values: Floats
) -> tuple[Sequence[str], Floats] | None:
    """The names and values of regions for bands, or of words for syllables. None if parts are shown as they are."""
    if (text := encoding.find(TextBlock)) and text.whole_words.counts:
        return text.whole_words.regrouped(values)
    return ([*regions.names, *names[len(encoding.parts) :]], regions.sums(values)) if regions else None


def importance_help(part: str = "column") -> str:
    return (
        f"Each {part}'s share in the model's decisions: in putting a case nearer to its own class than to that class's "
        f"rivals. It is near 0 for noise. {part.capitalize()}s that say the same share it, so a short bar does not "
        "show that one is unrelated to the class."
    )


def has_ranking(model: Model) -> bool:
    return model.has_classes and model.kind.condenses


def part_names(encoding: Encoding) -> tuple[str, ...]:
    return tuple(feature.name for feature in encoding.parts)


def ranked_names(model: Model) -> tuple[str, ...]:
    """What each of a ranking's shares belongs to."""
    return (*part_names(model.encoding), *(feature.name for feature in (model.unused.features if model.unused else ())))


def _has_chosen(model: Model, task: Task | None) -> bool:
    return bool(model.settings.get("top_columns") or (task and len(model.encoding.parts) < len(task.features)))


def _of_prototypes(codebook: Codebook, encoding: Encoding) -> Floats:
    chosen = np.sort(np.random.default_rng(0).permutation(len(codebook))[:_MOST_PROTOTYPES])
    x, y = codebook.prototypes[chosen], codebook.labels[chosen]
    return np.asarray(separation(codebook, encoding, x, y, np.ones((1, len(y))))[0])


def _by_fold(names: Sequence[str], folds: Sequence[FoldImportance]) -> Floats:
    """Their `trained` and `optimism`, by fold and by these names; NaN where a fold's model lacks one."""
    values, places = np.full((2, len(folds), len(names) + 1), np.nan), {name: at for at, name in enumerate(names)}
    for line, fold in enumerate(folds):
        values[:, line, [places.get(name, -1) for name in fold.names]] = fold.trained, fold.optimism
    return values[..., :-1]


def _intervals(parts: Floats, by_fold: Floats, choices: Indices, held_out: float) -> Floats | None:
    """By the jackknife: folds share most of their rows, so they differ far less than new tables would.

    That does not hold for the jump from one method to another, or from keeping a column to dropping it. So only the
    variance among folds that chose alike is scaled up, and the rest counts as it is.
    """
    if len(by_fold) < _FEWEST_FOLDS or not _LEAST_HELD_OUT < held_out < 1:
        return None
    from scipy.special import stdtrit

    groups, by_fold = 2 * choices[:, None] + np.isnan(by_fold), np.nan_to_num(by_fold)
    replicates = parts + by_fold - by_fold.mean(axis=0)
    replicates /= np.maximum(replicates.clip(0).sum(axis=1, keepdims=True), 1e-12)
    # A large share varies more than a small one, but their square roots vary about alike.
    replicates = np.sqrt((replicates + _BELOW_ZERO).clip(0))
    within, whole = _variance_within(replicates, groups), replicates.var(axis=0)
    variances = np.minimum(within, whole) * (1 - held_out) / held_out + (whole - within).clip(0)
    # A column that every fold gives no weight would seem certain, though another table might give it some.
    variances = np.maximum(variances, np.median(variances[parts > 0]) / 2 if (parts > 0).any() else 1)
    margins = stdtrit(len(by_fold) - 1, 0.975) * np.sqrt(variances)
    roots = np.sqrt(as_shares(parts) + _BELOW_ZERO) + np.stack([-margins, margins])
    return np.asarray((roots.clip(0) ** 2 - _BELOW_ZERO).clip(0, 1))


def _variance_within(values: Floats, groups: Indices) -> Floats:
    """Pooled, in each column of values. If hardly any two share a group, that of them all."""
    squares, freedom = np.zeros(values.shape[1]), np.zeros(values.shape[1])
    for group in np.unique(groups):
        is_in = groups == group
        counts = np.maximum(is_in.sum(axis=0), 1)
        squares += (is_in * (values - (is_in * values).sum(axis=0) / counts) ** 2).sum(axis=0)
        freedom += counts - 1
    return np.where(freedom > 1, squares / np.maximum(freedom, 1) * (1 - 1 / len(values)), values.var(axis=0))
