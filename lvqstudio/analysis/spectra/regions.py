"""A model's bands as a few regions, so that cards, rankings and explanations all speak of the same ones."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np

from lvqstudio.data.matching.schema import PendingSchema
from lvqstudio.data.values.bands import BandAxis, vary_smoothly
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.distances import LearnedDistance
from lvqstudio.model.encoding.columns import SharedUnitBlock
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.encoding.series import image_width, numeric_names
from lvqstudio.model.encoding.spectra import Correction, SpectrumBlock
from lvqstudio.model.model import Model

_FEWEST, _MOST, _BANDS_PER_REGION = 6, 30, 8
_MOST_PIECES = 400  # that are merged into regions
_MOST_PROTOTYPES = 32


@dataclass(frozen=True, eq=False)
class Regions:
    """The model's parts are its regions, in the order of the bands, and then its other columns."""

    encoding: Encoding
    axis: BandAxis  # its places are among the encoding's features
    starts: Indices  # each region's first band, and after them the number of bands

    @classmethod
    def of(cls, encoding: Encoding, codebook: Codebook, unit: str) -> "Regions | None":
        """None unless the model is of spectra. The `codebook` is encoded."""
        axis = BandAxis.of(numeric_names(encoding.features), unit) if encoding.kind.has_columns else None
        if axis is None or not _holds_spectra(encoding, codebook, axis):
            return None
        signal = _contrasts(codebook, encoding.starts[axis.places])
        return cls(encoding, axis, _merged(signal, axis.breaks))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def dimensions(self) -> Indices:
        """Those of the bands."""
        return self.encoding.starts[self.axis.places]

    @cached_property
    def others(self) -> Indices:
        """The features that are not bands."""
        return np.delete(np.arange(len(self.encoding.features)), self.axis.places)

    @cached_property
    def names(self) -> list[str]:
        positions = self.axis.positions
        regions = [self.axis.text(positions[start], positions[stop - 1]) for start, stop in pairwise(self.starts)]
        return [*regions, *(self.encoding.features[at].name for at in self.others)]

    def sums(self, by_feature: Floats) -> Floats:
        """For each part. Any further values, as of unused columns, follow as they are."""
        by_region = np.add.reduceat(by_feature[self.axis.places], self.starts[:-1])
        return np.concatenate([by_region, by_feature[self.others], by_feature[len(self.encoding.features) :]])

    def peaks(self, by_dimension: Floats) -> Indices:
        """In each region, the band with the value that is farthest from 0, as its place among the features."""
        sizes = np.abs(by_dimension[self.dimensions])
        return self.axis.places[[start + int(sizes[start:stop].argmax()) for start, stop in pairwise(self.starts)]]

    def position(self, feature: int) -> str:
        return self.axis.text(self.axis.positions[self.axis.places.searchsorted(feature)])

    @cached_property
    def correction(self) -> Correction | None:
        block = self.encoding.find(SpectrumBlock)
        return block.correction if block else None

    @property
    def derivative(self) -> int:
        return self.correction.derivative if self.correction else 0

    def comparative(self, own: float, other: float) -> str:
        """For two values in the table's units. A derivative tells of a spectrum's shape, and not of its height."""
        if not self.derivative:
            return "higher" if own > other else "lower"
        if self.derivative == 2:
            is_less = bool(own * other > 0) and bool(abs(own) < abs(other))
            return f"bends {('down', 'up')[bool(own > other) != is_less]} {'less' if is_less else 'more'}"
        if own * other < 0 and 0.5 < abs(own / other) < 2:
            return "opposite slope"
        return "steeper" if abs(own) > abs(other) else "flatter"

    @property
    def basis(self) -> str:
        """What a reader must know to take a `comparative` rightly, to follow a clause."""
        return ", after SNV" if self.correction and self.correction.normalises else ""

    def described(self, region: int, x: Floats) -> str:
        """Its name, with how an encoded case differs there from the median spectrum."""
        own = self.dimensions[self.starts[region] : self.starts[region + 1]]
        median = self.encoding.scaling.fill[own]
        departures = self.encoding.unscale(x[None], keep_in_range=False)[0, own] - median
        if 2 * abs(departures.sum()) <= np.abs(departures).sum():  # above it in one place and below it in another
            return self.names[region]
        return f"{self.names[region]} ({self.comparative(median.sum() + departures.sum(), median.sum())})"

    @property
    def key(self) -> str:
        """For what `described` says."""
        return f"Brackets compare the case with the median of the training {self.axis.noun}{self.basis}."


_KNOWN: WeakKeyDictionary[Model, Regions | None] = WeakKeyDictionary()


def regions_of(model: Model) -> Regions | None:
    if model not in _KNOWN:
        _KNOWN[model] = Regions.of(model.encoding, model.encoded_codebook, _axis_unit(model))
    return _KNOWN[model]


def _axis_unit(model: Model) -> str:
    """Without working out a schema, which is slow for thousands of columns."""
    known = model.known_schema
    return (known.table if isinstance(known, PendingSchema) else known).conventions.axis_unit if known else ""


def part_noun(model: Model) -> str:
    return "region" if regions_of(model) else model.encoding.kind.part


def _holds_spectra(encoding: Encoding, codebook: Codebook, axis: BandAxis) -> bool:
    """A model keeps no rows, but it does keep their median and their range."""
    block = encoding.find(SharedUnitBlock)
    scaling, dimensions = encoding.scaling, encoding.starts[axis.places]
    if isinstance(block, SpectrumBlock):
        is_measured = not np.isnan(scaling.fill[dimensions]).all()
        return is_measured and np.array_equal(block.places, axis.places) and not axis.names_other_things
    outline = np.stack([scaling.fill, scaling.low, scaling.high])[:, dimensions]
    if not axis.holds_spectra(outline):
        return False
    if not axis.is_counted:
        return True
    prototypes = codebook.prototypes[:_MOST_PROTOTYPES, dimensions]
    return not image_width(prototypes, axis.positions[:, None]) and (block is not None or vary_smoothly(prototypes))


def _contrasts(codebook: Codebook, dimensions: Indices) -> Floats:
    """Lines along the bands: how the prototypes differ, and how a learned distance weighs those differences."""
    chosen = np.arange(len(codebook))[:: math.ceil(len(codebook) / _MOST_PROTOTYPES)]
    differences = codebook.prototypes[chosen] - codebook.prototypes.mean(axis=0)
    parts = [differences]
    if isinstance(codebook.metric, LearnedDistance):
        pairs = zip(chosen.tolist(), differences, strict=True)
        parts.append(np.array([codebook.apply_relevances(at, line) for at, line in pairs]))
    return np.vstack([part[:, dimensions] / (np.linalg.norm(part[:, dimensions]) or 1) for part in parts])


def _merged(signal: Floats, breaks: tuple[int, ...]) -> Indices:
    """Ward's method among neighbours, which keeps a peak by itself and lumps what is flat. It never spans a break."""
    count = signal.shape[1]
    wanted = max(int(np.clip(count // _BANDS_PER_REGION, _FEWEST, _MOST)), len(breaks) + 1)
    starts = np.union1d(np.arange(0, count, math.ceil(count / _MOST_PIECES)), [*breaks, count]).astype(np.intp)
    totals = np.cumsum(np.pad(signal.T, [(1, 0), (0, 0)]), axis=0, dtype=float)[starts]
    is_break = np.isin(starts, breaks)
    while len(starts) - 1 > wanted:
        sizes = np.diff(starts)
        gaps = (np.diff(np.diff(totals, axis=0) / sizes[:, None], axis=0) ** 2).sum(axis=1)
        costs = np.where(is_break[1:-1], np.inf, gaps * sizes[1:] * sizes[:-1] / (sizes[1:] + sizes[:-1]))
        kept = np.arange(len(starts)) != costs.argmin() + 1
        starts, totals, is_break = starts[kept], totals[kept], is_break[kept]
    return starts
