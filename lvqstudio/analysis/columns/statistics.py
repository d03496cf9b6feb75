"""The numbers in the table of the columns."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lvqstudio.analysis.columns import auc
from lvqstudio.analysis.columns.auc import Aucs
from lvqstudio.analysis.columns.cases import Cases
from lvqstudio.analysis.columns.ranks import Ranks
from lvqstudio.analysis.prototypes.ranking import has_ranking, ranked_names
from lvqstudio.analysis.runs.run import Run
from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.table import Table
from lvqstudio.data.values.convert import as_numbers
from lvqstudio.data.values.numbers import number_text
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.parallel.progress import Progress, no_progress

_CELLS_PER_STEP = 100_000
_PROBED_COLUMNS, _PROBED_ROWS = 500, 1000


@dataclass(frozen=True, eq=False)
class Counts:
    """The weight of the rows in each category that has any."""

    levels: tuple[str, ...]
    counts: Floats  # by class with all rows first, and by category


@dataclass(frozen=True, eq=False)
class ColumnStatistics:
    """Each of some columns, over the rows that have a class. Whatever is by class has all those rows first.

    IDs, groups and free text get only their missing values, so that no one is named.
    """

    columns: tuple[Column, ...]
    cases: Cases
    missing: Floats  # by column and class
    summaries: list[Floats | Counts | None]  # quartiles by class, or counts for categories and for codes such as 0/1
    aucs: Aucs
    importance: Floats | None = None  # a share, as `Run.ranked` gives it; NaN for a column that is no feature
    kept: Floats | None = None  # in how many of the folds, if they chose among the columns
    folds: int = 0

    @classmethod
    def of(
        cls, table: Table, progress: Progress = no_progress, names: Sequence[str] | None = None
    ) -> "ColumnStatistics":
        """Of the named columns, or else of all."""
        columns = table.columns if names is None else tuple(map(table.column, names))
        return cls.over(columns, Cases.of(table), progress)

    @classmethod
    def over(cls, columns: tuple[Column, ...], cases: Cases, progress: Progress = no_progress) -> "ColumnStatistics":
        count = len(columns)
        result = cls(columns, cases, np.zeros((count, len(cases.spans) + 1)), [None] * count, Aucs.unknown(count))
        done = 0
        with np.errstate(divide="ignore", invalid="ignore"):
            for places in result._batches() if len(cases.rows) else ():
                progress(done / count)
                result._measure(places)
                done += len(places)
        return result

    def with_run(self, run: Run) -> "ColumnStatistics":
        """With each column's importance in the run's model. Not for the GUI thread."""
        if not has_ranking(run.model) or run.model.encoding.kind.is_text:
            return self
        ranking, found = run.ranked(), {name: at for at, name in enumerate(ranked_names(run.model))}
        places = [found.get(column.name, -1) for column in self.columns]
        kept = None if ranking.kept is None else np.append(ranking.kept, np.nan)[places]
        importance = np.append(ranking.shares, np.nan)[places]
        # A model that was told to keep a few columns does not list the others.
        importance[np.isnan(importance) & [column.role is Role.FEATURE for column in self.columns]] = 0
        return replace(self, importance=importance, kept=kept, folds=ranking.folds)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.cases.classes

    @cached_property
    def sizes(self) -> Floats:
        """The weight of all rows, and then of each class."""
        return np.append(self.cases.sizes.sum(), self.cases.sizes)

    def _batches(self) -> Iterator[Indices]:
        """Columns that can be measured together. Those with many categories are kept apart from those with few."""
        alike = defaultdict(list)
        for at, column in enumerate(self.columns):
            alike[column.is_personal, column.kind, len(column.levels).bit_length()].append(at)
        for (_, _, bits), places in alike.items():
            step = _CELLS_PER_STEP // max(len(self.cases.rows), 2**bits * len(self.cases.spans)) + 1
            yield from (np.array(places[start : start + step]) for start in range(0, len(places), step))

    def _measure(self, places: Indices) -> None:
        columns, cases = [self.columns[at] for at in places.tolist()], self.cases
        if columns[0].is_personal:
            is_missing = np.array([column.is_missing() for column in columns]).take(cases.rows, axis=1)
        elif columns[0].kind is Kind.NOMINAL:
            codes = np.array([column.values for column in columns], np.intp).take(cases.rows, axis=1)
            is_missing = codes < 0
            self._count(places, codes, [column.levels for column in columns])
        else:
            lines = np.array([as_numbers(column) for column in columns], float).take(cases.rows, axis=1)
            is_missing = np.isnan(lines)
            self._measure_numbers(places, lines, columns[0].kind)
        if is_missing.any():
            by_class = np.stack([is_missing[:, span] @ cases.weights[span] for span in cases.spans], axis=1)
            self.missing[places] = np.column_stack([by_class.sum(axis=1), by_class])

    def _measure_numbers(self, places: Indices, lines: Floats, kind: Kind) -> None:
        low, high = np.fmin.reduce(lines, axis=1, keepdims=True), np.fmax.reduce(lines, axis=1, keepdims=True)
        is_code = ((low % 1 == 0) & (high == low + 1) & (high > low)).ravel() & (kind is Kind.NUMERIC)
        is_code[is_code] = ~(lines[is_code] % 1 > 0).any(axis=1)
        if is_code.any():
            levels = [(number_text(first), number_text(first + 1)) for first in low[is_code, 0].tolist()]
            self._count(places[is_code], np.nan_to_num(lines[is_code] - low[is_code], nan=-1).astype(np.intp), levels)
            places, lines = places[~is_code], lines[~is_code]
        if len(places):
            ranks = Ranks.of(lines, self.cases)
            for at, quartiles in zip(places.tolist(), ranks.quartiles(), strict=True):
                self.summaries[at] = quartiles
            if self.classes:
                self.aucs.put(places, auc.of_numbers(ranks))

    def _count(self, places: Indices, codes: Indices, levels: Sequence[tuple[str, ...]]) -> None:
        cases = self.cases
        shape = len(codes), max(2, *map(len, levels)) + 1, len(cases.spans)
        cells = (codes + 1 + shape[1] * np.arange(len(codes))[:, None]) * shape[2] + cases.y
        counts = np.bincount(cells.ravel(), np.tile(cases.weights, len(codes)), np.prod(shape)).reshape(shape)[:, 1:]
        totals = counts.sum(axis=2)
        with_all, is_seen = np.concatenate([totals[:, :, None], counts], axis=2), totals > 0
        for line, at in enumerate(places.tolist()):
            seen = np.flatnonzero(is_seen[line])
            self.summaries[at] = Counts(tuple(levels[line][code] for code in seen.tolist()), with_all[line, seen].T)
        if not self.classes:
            return
        is_ranked = np.array([self.columns[at].role is not Role.CLASS for at in places.tolist()])
        has_many = is_seen.sum(axis=1) > 2
        if (few := is_ranked & ~has_many).any():
            seen_first = np.argsort(~is_seen[few], axis=1, kind="stable")[:, :2, None]
            self.aucs.put(places[few], auc.of_two_categories(np.take_along_axis(counts[few], seen_first, 1), cases))
        if (many := is_ranked & has_many).any():
            self.aucs.put(places[many], auc.of_categories(codes[many], counts[many], cases))


def telling_column(table: Table) -> Column:
    """One to look at first, judged on a part of a large table: the feature whose AUC is surest to be high.

    Without classes it is the first that varies.
    """
    features = table.with_role(Role.FEATURE) or table.with_role(Role.SERIES)
    columns = features or table.with_role(Role.CLASS) or table.columns
    found = ColumnStatistics.over(
        columns[:: len(columns) // _PROBED_COLUMNS + 1], Cases.of(table).thinned(_PROBED_ROWS)
    )
    merits = np.nan_to_num(found.aucs.ends[0]) + [_varies(summary) for summary in found.summaries]
    return found.columns[int(merits.argmax())]


def _varies(summary: Floats | Counts | None) -> bool:
    if isinstance(summary, Counts):
        return 1 < len(summary.levels) < summary.counts[0].sum() / 2
    return summary is not None and bool(summary[0, 0] < summary[0, 2])
