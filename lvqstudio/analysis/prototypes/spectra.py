"""Prototypes of spectra. Each region is stood for by the band in which two prototypes differ most."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lvqstudio.analysis.prototypes.bars import Bars
from lvqstudio.analysis.prototypes.card_lines import CardLines
from lvqstudio.analysis.prototypes.rivals import Rival
from lvqstudio.analysis.prototypes.rows import RowSummaries
from lvqstudio.analysis.prototypes.summaries import FeatureSummary, PrototypeCard
from lvqstudio.analysis.scoring.charts import Chart, Curve
from lvqstudio.analysis.spectra.curves import outlines, values_of
from lvqstudio.analysis.spectra.regions import Regions, regions_of
from lvqstudio.catalogue.settings import SPECTRA
from lvqstudio.data.column import Kind
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.quantiles import quantiles
from lvqstudio.model.encoding.features import Feature, dimensions_at

_NEAR = 0.02  # of the bands
_MOST_SHOWN, _LEAST_TELLING = 5, 0.05  # of the most telling
_LEAST_CLEAR = 0.25  # of how clearly the most telling parts the rows
_FLANK = 0.3  # of the difference at a peak
_MOST_POINTS = 2000
_TITLE = "Its curve and its main rival's"
_HELP = "The shaded regions tell the two apart best. Profiles has all the prototypes, and Difference all the regions."


@dataclass(frozen=True)
class _Peak:
    """Where two prototypes differ, with both flanks. Its bands are counted along the axis."""

    band: int
    first: int
    last: int
    telling: float


class SpectrumSummaries(RowSummaries):
    @cached_property
    def regions(self) -> Regions:
        regions = regions_of(self.model)
        assert regions
        return regions

    def card(self, prototype: int) -> PrototypeCard:
        card = super().card(prototype)
        assert isinstance(card.features, _RegionLines)
        whole, close_ups = self._charts(prototype, card.features.rival, card.features.peaks)
        return replace(card, spectra=whole, close_ups=close_ups)

    def compared(self, rival: Rival | None, phrases: list[str]) -> str:
        other = f"“{self.model.names[rival.prototype]}”" if rival else "the average case"
        if not phrases:
            return f"No single region sets it apart from {other}."
        return f"Compared with {other}{self.regions.basis}: {'; '.join(phrases)}."

    def comparative(self, prototype: int, rival: Rival | None, dimension: int) -> str:
        prototypes = self.model.codebook.prototypes
        other = prototypes[rival.prototype] if rival else self._average
        return self.regions.comparative(prototypes[prototype, dimension], other[dimension])

    def difference(self, first: int, second: int) -> Bars:
        regions, whole = self.regions, super().difference(first, second)
        peaks, starts = regions.peaks(self._encoded_gap(first, second)), self.model.encoding.starts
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
        after = f" after {SPECTRA[self.regions.correction.name]}" if self.regions.correction else ""
        return f"The largest difference in each region{after}, measured against the bands' spread."

    def _encoded_gap(self, prototype: int, other: int | None) -> Floats:
        prototypes = self.model.encoded_codebook.prototypes
        return np.asarray(prototypes[prototype] - (self.typical if other is None else prototypes[other]))

    def _peaks(self, prototype: int, rival: Rival | None, gaps: Floats) -> dict[int, _Peak]:
        """The few most telling, by their places among the features. Neighbouring regions count as one."""
        regions, axis = self.regions, self.regions.axis
        gap = self._encoded_gap(prototype, rival.prototype if rival else None)
        features, sizes = regions.peaks(gap), np.abs(gap[regions.dimensions])
        left = regions.sums(rival.importances)[: len(regions)] if rival else gaps[features]
        bands, reach, peaks = axis.places.searchsorted(features), max(int(_NEAR * len(axis)), 1), list[_Peak]()
        stretches = np.searchsorted(axis.breaks, np.arange(len(axis)), side="right")
        is_free = np.ones(len(axis), bool)
        for band in bands[np.argsort(-left, kind="stable")].tolist():
            if is_free[band]:
                is_near = is_free & (np.abs(np.arange(len(axis)) - band) <= reach) & (stretches == stretches[band])
                first, last = np.flatnonzero(is_near & (sizes >= _FLANK * sizes[band]))[[0, -1]].tolist()
                peaks.append(_Peak(band, first, last, float(left[is_near[bands]].sum())))
                is_free &= ~is_near
        if rival:  # the ends of a derivative are noisy, and differ by chance
            clearness = rival.clearness[regions.dimensions]
            peaks = [peak for peak in peaks if clearness[peak.band] >= _LEAST_CLEAR * clearness[peaks[0].band]]
        peaks = [peak for peak in peaks if peak.telling >= _LEAST_TELLING * peaks[0].telling]
        shown = _joined(peaks, stretches, reach)
        return {int(axis.places[peak.band]): peak for peak in shown[:_MOST_SHOWN]}

    def _lines(self, prototype: int, rival: Rival | None, telling: Floats, gaps: Floats) -> CardLines:
        peaks = self._peaks(prototype, rival, gaps)
        shown = np.append([*peaks], self.regions.others)
        order = shown[np.lexsort((-gaps[shown], -self._telling(prototype, rival, gaps)[shown]))]
        return _RegionLines(self, prototype, order, rival, peaks)

    def _telling(self, prototype: int, rival: Rival | None, gaps: Floats) -> Floats:
        telling = super()._telling(prototype, rival, gaps).copy()
        telling[self.regions.axis.places] = 0
        for feature, peak in self._peaks(prototype, rival, gaps).items():
            telling[feature] = peak.telling
        return telling

    def _of_number(self, prototype: int, rival: Rival | None, dimension: int, is_more: bool) -> str:
        if dimension not in self.regions.dimensions:
            return super()._of_number(prototype, rival, dimension, is_more)
        feature = int(self.model.encoding.starts.searchsorted(dimension))
        return f"{self.comparative(prototype, rival, dimension)} around {self.regions.position(feature)}"

    def _charts(self, prototype: int, rival: Rival | None, peaks: dict[int, _Peak]) -> tuple[Chart, dict[int, Chart]]:
        """Few can read a derivative, so its place is taken by the cases' own curves, if they are at hand."""
        model, axis, correction = self.model, self.regions.axis, self.regions.correction
        pair = [prototype, rival.prototype] if rival else [prototype]
        values, drawn = model.codebook.prototypes[pair][:, self.regions.dimensions], "The prototypes"
        quantity = (self.known.task.table.conventions.quantity if self.known else "").capitalize() or "Value"
        upright = f"{quantity} after {SPECTRA[correction.name]}" if correction else quantity
        if correction and correction.derivative and rival and rival.rows:
            values, drawn = np.stack([self._median(rows) for rows in rival.rows]), "Medians of their rows"
            upright = f"{quantity} after SNV" if correction.normalises else quantity
            drawn += f", compared by {'slope' if correction.derivative == 1 else 'curvature'}"
        labels, margins = model.codebook.labels.tolist(), axis.step * np.array([-0.5, 0.5])
        ranges = {at: np.sort(axis.positions[[peak.first, peak.last]]) + margins for at, peak in peaks.items()}
        shaded = () if model.found_nothing else tuple((float(low), float(high)) for low, high in ranges.values())
        caption = f"{drawn}.{' Shaded: telling regions.' * bool(shaded)}"
        base = Chart(_TITLE, _HELP, axis.title, upright, (), model.classes, descends=axis.descends, shaded=shaded)

        def chart(low: float, high: float) -> Chart:
            low, high = max(low, axis.positions.min()), min(high, axis.positions.max())
            places, lines = outlines(axis, values, low, high, _MOST_POINTS)
            curves = [Curve(places, line, model.names[at], labels[at]) for at, line in zip(pair, lines, strict=True)]
            extent = low, high, float(np.nanmin(lines)), float(np.nanmax(lines))
            return replace(base, lines=tuple(reversed(curves)), extent=extent)  # its own on top

        close_ups = {at: chart(low - (high - low) / 2, high + (high - low) / 2) for at, (low, high) in ranges.items()}
        return replace(chart(-np.inf, np.inf), caption=caption), close_ups

    def _median(self, of_sample: Indices) -> Floats:
        known, correction, features = self.known, self.regions.correction, self.model.encoding.features
        assert known
        assert correction
        bands = tuple(known.task.table.column(features[at].name) for at in self.regions.axis.places)
        spectra = correction.normalised(values_of(bands, known.sample[of_sample]))
        return np.asarray(quantiles(spectra.T, [0.5], exact=True)[0])


def _joined(peaks: list[_Peak], stretches: Indices, reach: int) -> list[_Peak]:
    """Each with the later ones that come within reach, and the most telling first."""
    kept: list[_Peak] = []
    for peak in peaks:
        for at, other in enumerate(kept):
            touches = peak.first <= other.last + reach and other.first <= peak.last + reach
            if touches and stretches[peak.band] == stretches[other.band]:
                first, last = min(peak.first, other.first), max(peak.last, other.last)
                kept[at] = _Peak(other.band, first, last, other.telling + peak.telling)
                break
        else:
            kept.append(peak)
    return sorted(kept, key=lambda peak: -peak.telling)


class _RegionLines(CardLines):
    def __init__(
        self, summaries: SpectrumSummaries, prototype: int, order: Indices, rival: Rival | None, peaks: dict[int, _Peak]
    ) -> None:
        self._spectra, self.rival, self.peaks = summaries, rival, peaks
        super().__init__(summaries, prototype, order)

    def _used(self, at: int) -> FeatureSummary:
        summary, regions = super()._used(at), self._spectra.regions
        if not (peak := self.peaks.get(at)):
            return summary
        name = regions.axis.text(*regions.axis.positions[[peak.first, peak.last]])
        how = self._spectra.comparative(self._prototype, self.rival, regions.dimensions[peak.band])
        return replace(summary, feature=Feature(name, Kind.NUMERIC), text=f"{how} at {regions.position(at)}")
