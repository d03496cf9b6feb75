"""Prototypes of spectra. Each region is stood for by the band in which two prototypes differ most."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from lvqstudio.analysis.prototypes.bars import Bars
from lvqstudio.analysis.prototypes.card_lines import CardLines
from lvqstudio.analysis.prototypes.rivals import Rival
from lvqstudio.analysis.prototypes.rows import RowSummaries
from lvqstudio.analysis.prototypes.summaries import FeatureSummary
from lvqstudio.analysis.spectra.regions import Regions, regions_of
from lvqstudio.catalogue.settings import SPECTRA
from lvqstudio.data.column import Kind
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.model.encoding.features import Feature, dimensions_at

_NEAR = 0.02  # of the bands


class SpectrumSummaries(RowSummaries):
    @cached_property
    def regions(self) -> Regions:
        regions = regions_of(self.model)
        assert regions
        return regions

    def compared(self, rival: Rival | None, phrases: list[str]) -> str:
        other, basis = f"“{self.model.names[rival.prototype]}”" if rival else "the average case", self.regions.basis
        if not phrases:
            return f"No single region sets it apart from {other}."
        return f"Compared with {other}{', ' * bool(basis)}{basis}: {'; '.join(phrases)}."

    def difference(self, first: int, second: int) -> Bars:
        regions, whole = self.regions, super().difference(first, second)
        peaks, starts = self._peaks(first, second), self.model.encoding.starts
        others = dimensions_at(regions.others, starts)
        dimensions = np.append(starts[peaks], others).tolist()
        names = [f"Around {regions.position(at)}" for at in peaks] + [whole.names[at] for at in others]

        def text(at: int) -> str:
            if at >= len(peaks):
                return whole.text(dimensions[at])
            return " against ".join(f"{value:.3g}" for value in self.real[[first, second], dimensions[at]])

        # The bands share one spread, or a trifle in a quiet region would come before the peaks.
        spreads, encoded = self.spread[regions.dimensions], self.model.encoded_codebook.prototypes
        common = np.sqrt(np.mean(np.nan_to_num(spreads, posinf=0) ** 2)) or 1
        values = np.append((encoded[first] - encoded[second])[starts[peaks]] / common, whole.values[others])
        more = ("higher", "higher 1st derivative", "higher 2nd derivative")[regions.derivative]
        labels = self.model.codebook.labels.tolist()
        left, right = ((f"{more} in {self.model.names[at]}", labels[at]) for at in (second, first))
        after = f" after {SPECTRA[regions.correction.name]}" if regions.correction else ""
        measure = f"Difference{after} (standard deviations)"
        return replace(whole, names=names, values=values, text=text, sides=(left, right), measure=measure)

    @property
    def difference_key(self) -> str:
        basis = self.regions.basis
        return f"The largest difference in each region{', ' * bool(basis)}{basis}, measured against the bands' spread."

    def _peaks(self, prototype: int, other: int | None) -> Indices:
        prototypes = self.model.encoded_codebook.prototypes
        return self.regions.peaks(prototypes[prototype] - (self.typical if other is None else prototypes[other]))

    def _lines(self, prototype: int, rival: Rival | None, telling: Floats, gaps: Floats) -> CardLines:
        shown = np.append(self._peaks(prototype, rival.prototype if rival else None), self.regions.others)
        order = shown[np.lexsort((-gaps[shown], -self.regions.sums(telling)))]
        return _RegionLines(self, prototype, order)

    def _telling(self, prototype: int, rival: Rival | None, gaps: Floats) -> Floats:
        shown = np.append(self._peaks(prototype, rival.prototype if rival else None), self.regions.others)
        telling = np.zeros(len(gaps))
        telling[shown] = self.regions.sums(rival.importances) if rival else gaps[shown]
        return telling

    def _of_number(self, prototype: int, rival: Rival | None, dimension: int, is_more: bool) -> str:
        regions = self.regions
        if dimension not in regions.dimensions:
            return super()._of_number(prototype, rival, dimension, is_more)
        feature = int(self.model.encoding.starts.searchsorted(dimension))
        own = self.model.codebook.prototypes[prototype, dimension]
        other = (self.model.codebook.prototypes[rival.prototype] if rival else self._average)[dimension]
        return f"{regions.comparative(own, other)} around {regions.position(feature)}"

    def _alike(self, dimension: int, other: int) -> bool:
        """Two flanks of one peak are named once."""
        bands = self.regions.dimensions
        is_near = dimension in bands and other in bands and abs(dimension - other) <= max(_NEAR * len(bands), 1)
        return is_near or super()._alike(dimension, other)


class _RegionLines(CardLines):
    def __init__(self, summaries: SpectrumSummaries, prototype: int, order: Indices) -> None:
        self._regions = summaries.regions
        super().__init__(summaries, prototype, order)

    def _of_number(self, summary: FeatureSummary, cells: Floats | None, extent: Floats) -> FeatureSummary:
        if summary.position is not None and summary.position not in self._regions.others:
            summary = replace(summary, feature=Feature(self._regions.position(summary.position), Kind.NUMERIC))
        return super()._of_number(summary, cells, extent)
