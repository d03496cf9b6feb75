"""The lines of a card: each column of a prototype, against its own rows and those of its rivals."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import overload

import numpy as np
from numpy.typing import NDArray

from lvqstudio.analysis.prototypes.real_values import code_names, share_of_second
from lvqstudio.analysis.prototypes.rivals import members
from lvqstudio.analysis.prototypes.summaries import FeatureSummary, PrototypeSummaries
from lvqstudio.data.column import Kind
from lvqstudio.data.summary.axes import Scale
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.quantiles import quantiles
from lvqstudio.model.encoding.features import Feature, dimension_starts, numbers

_CLEAR_SHARE = 0.6
_NEARLY_ALL = 0.9  # such a share is the prototype's own, as after an edit, whatever its rows have
_BOX = (0.05, 0.25, 0.5, 0.75, 0.95)
_PREPARED = 50


class CardLines(Sequence[FeatureSummary]):
    """The used columns in the given order, then the unused ones. Only those that are looked at are worked out."""

    def __init__(self, summaries: PrototypeSummaries, prototype: int, order: Indices) -> None:
        self._summaries, self._prototype, self._order = summaries, prototype, order
        self._model, self._known = summaries.model, summaries.known
        self._made: dict[int, FeatureSummary] = {}
        self[:_PREPARED]  # now, and not on the GUI thread

    def __len__(self) -> int:
        return len(self._order) + (len(self._model.unused.features) if self._model.unused else 0)

    @overload
    def __getitem__(self, line: int) -> FeatureSummary: ...
    @overload
    def __getitem__(self, line: slice) -> list[FeatureSummary]: ...
    def __getitem__(self, line: int | slice) -> FeatureSummary | list[FeatureSummary]:
        if isinstance(line, slice):
            return [self[at] for at in range(len(self))[line]]
        line, used = range(len(self))[line], len(self._order)
        if line not in self._made:
            self._made[line] = self._used(int(self._order[line])) if line < used else self._unused(line - used)
        return self._made[line]

    def line_of(self, position: int | None) -> int:
        """That of the encoding's feature at this position, or else the first."""
        return int(np.argmax(self._order == position))

    def _used(self, at: int) -> FeatureSummary:
        encoding, summaries = self._model.encoding, self._summaries
        feature, dimensions = encoding.features[at], slice(encoding.starts[at], encoding.starts[at + 1])
        means, real = (each[self._prototype, dimensions] for each in (self._model.codebook.prototypes, summaries.real))
        cells = self._known.values[:, dimensions] if self._known else None
        summary = FeatureSummary(at, feature, "", real)
        if feature.categories:
            return self._with_shares(summary, means, cells)
        if len(feature.codes) == 2:
            [share] = share_of_second(feature, means)
            return self._with_shares(summary, np.array([1 - share, share]), _by_code(feature, cells))
        return self._of_number(summary, cells, summaries.range_of(dimensions.start))

    def _unused(self, at: int) -> FeatureSummary:
        unused, cells = self._model.unused, None
        assert unused
        feature, starts = unused.features[at], self._unused_starts
        summary = FeatureSummary(None, feature, "", unused.values[self._prototype, starts[at] : starts[at + 1]])
        if feature.kind is Kind.TEXT:
            return replace(summary, text="free text")
        if known := self._known:
            column = known.task.table.measured.column(feature.name)
            if feature.categories:
                dimensions = feature.dimensions_of(column)[column.values[known.sample]]
                cells = (dimensions[:, None] == np.arange(len(feature.categories))).astype(float)
            else:
                cells = numbers(column, known.sample)[:, None].astype(float)
        if feature.categories:
            return self._with_shares(summary, summary.values, cells)
        return self._of_number(summary, cells, np.zeros(0) if cells is None else cells[:, 0])

    def _of_number(self, summary: FeatureSummary, cells: Floats | None, extent: Floats) -> FeatureSummary:
        feature, [value] = summary.feature, summary.values
        summary = replace(summary, text=feature.text(value))
        if cells is not None and feature.codes:
            by_code = _by_code(feature, cells)
            if (shares := _shares(by_code, self._groups[0])) is not None:
                drawn = self._with_shares(summary, shares, by_code)
                return drawn if len(feature.codes) == 2 else replace(drawn, text=summary.text)
        summary = replace(summary, scale=Scale.of(extent).including(value) if len(extent) else None)
        if cells is None:
            return summary
        own, rest = (quantiles(cells[rows].T, _BOX)[:, 0] if rows.any() else None for rows in self._groups)
        cases = cells[self._groups[0], 0]
        is_usual = len(cases) / 2 < np.count_nonzero(cases == value) < np.count_nonzero(~np.isnan(cases))
        is_usual &= feature.kind is Kind.NUMERIC and self._model.kind.condenses
        return replace(summary, text=f"mostly {summary.text}" if is_usual else summary.text, own=own, rest=rest)

    def _with_shares(self, summary: FeatureSummary, shares: Floats, chosen: Floats | None) -> FeatureSummary:
        """The `shares` are the prototype's. `chosen` has a line for each row of the sample, with a 1 for its level."""
        own, rest = (None, None) if chosen is None else (_shares(chosen, rows) for rows in self._groups)
        own = shares if own is None else own
        feature, named = summary.feature, shares if shares.max() > _NEARLY_ALL else own
        leading = int(named.argmax())
        text = feature.categories[leading] if feature.categories else feature.text(feature.codes[leading], exact=True)
        levels = feature.categories or code_names(feature)
        return replace(
            summary, text=text if named[leading] > _CLEAR_SHARE else "mixed", levels=levels, own=own, rest=rest
        )

    @cached_property
    def _unused_starts(self) -> Indices:
        return dimension_starts(self._model.unused.features if self._model.unused else ())

    @cached_property
    def _groups(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Of the sample, the rows for which it stands, and those of its rivals' classes or else all others."""
        known, rivals = self._known, self._summaries.rivals(self._prototype)
        assert known
        cases = members(known, self._prototype)
        own = known.own_rows(self._prototype) if cases is None else np.isin(np.arange(len(known.y)), cases)
        return own, np.isin(known.y, [rival.label for rival in rivals]) if rivals else ~own


def _by_code(feature: Feature, cells: Floats | None) -> Floats | None:
    return None if cells is None else (cells == np.array(feature.codes)).astype(float)


def _shares(chosen: Floats | None, rows: NDArray[np.bool_]) -> Floats | None:
    counts = np.zeros(0) if chosen is None else np.nansum(chosen[rows], axis=0)
    return np.asarray(counts / counts.sum()) if counts.any() else None
