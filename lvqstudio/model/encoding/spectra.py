"""The corrections that are usual for spectra."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np

from lvqstudio.catalogue.settings import Settings
from lvqstudio.data.column import Column, Kind
from lvqstudio.data.table import Table
from lvqstudio.data.values.axis import FEWEST_BANDS
from lvqstudio.data.values.bands import BandAxis
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.errors import InputError
from lvqstudio.model import json_values
from lvqstudio.model.encoding.columns import SharedUnitBlock
from lvqstudio.model.encoding.features import Feature, RowIndex
from lvqstudio.model.encoding.scaling import Scaling
from lvqstudio.model.encoding.series import numeric_names, series_positions

# Whether each normalises, and the order of its derivative.
_CORRECTIONS = {
    "snv": (True, 0),
    "derivative": (False, 1),
    "second_derivative": (False, 2),
    "snv_derivative": (True, 1),
}


@dataclass(frozen=True)
class Correction:
    """SNV, a derivative or both. It works on each row alone, so it learns nothing that a test could leak."""

    name: str  # the setting
    window: int  # of the Savitzky-Golay filter
    breaks: tuple[int, ...] = ()  # the bands that follow a region that was left out

    @property
    def normalises(self) -> bool:
        """By the standard normal variate."""
        return _CORRECTIONS[self.name][0]

    @property
    def derivative(self) -> int:
        return _CORRECTIONS[self.name][1]

    def apply(self, bands: Sequence[Column]) -> list[Column]:
        spectra = self.normalised(np.column_stack([band.values for band in bands]).astype(np.float64))
        known = ~np.isnan(spectra[:, 0])
        if self.derivative and known.any():
            spectra[known] = self.differentiate(spectra[known])
        return [replace(band, values=values) for band, values in zip(bands, spectra.T, strict=True)]

    def normalised(self, spectra: Floats) -> Floats:
        """All that comes before a derivative, in place."""
        spectra = _interpolated(spectra)
        if self.normalises:
            spectra -= spectra[:, :1].copy()  # or rounding would leave a flat spectrum not quite flat
            spectra -= spectra.mean(axis=1, keepdims=True)
            spectra /= np.maximum(spectra.std(axis=1, ddof=1, keepdims=True), np.finfo(float).tiny)
        return spectra

    def differentiate(self, spectra: Floats) -> Floats:
        """Each stretch between breaks by itself. One that is shorter than the window has no derivative, and gives 0."""
        derivatives = np.zeros(spectra.shape)
        for start, stop in pairwise((0, *self.breaks, spectra.shape[1])):
            if stop - start >= self.window:
                derivatives[:, start:stop] = self._filtered(spectra[:, start:stop])
        return derivatives

    def _filtered(self, spectra: Floats) -> Floats:
        from scipy.signal import savgol_filter

        return np.asarray(savgol_filter(spectra, self.window, polyorder=2, deriv=self.derivative))

    def filter_weights(self) -> Floats:
        """The derivative at each place in a window (lines), as weights on the window's bands."""
        return self._filtered(np.eye(self.window)).T


@dataclass(frozen=True, eq=False)
class SpectrumBlock(SharedUnitBlock):
    """The bands of a spectrum, corrected before they are scaled. The raw values cannot be worked back."""

    is_raw = False
    note = "Values are those of the corrected spectra."

    correction: Correction

    @classmethod
    def select(cls, columns: Sequence[Column], rows: RowIndex, settings: Settings) -> list[int]:
        if not settings.corrects_spectra:
            return []
        bands = series_positions(columns)
        if len(bands) < FEWEST_BANDS:
            raise InputError(
                f"Correcting a spectrum needs at least {FEWEST_BANDS} numeric columns. Set spectrum to none."
            )
        return bands

    @classmethod
    def fit(cls, columns: Sequence[Column], places: Indices, rows: RowIndex, settings: Settings) -> Self:
        axis = BandAxis.of(numeric_names(columns), fewest=FEWEST_BANDS)
        breaks = axis.breaks if axis and len(axis) == len(columns) else ()
        longest = int(np.diff((0, *breaks, len(columns))).max())
        window = min(int(np.clip(len(columns) // 10, 5, 15)), max(longest - 1, 3)) | 1  # the next odd number
        correction = Correction(settings.spectrum, window, breaks)
        if not correction.derivative:
            correction = replace(correction, breaks=())
        numbers = SharedUnitBlock.fit(correction.apply(columns), places, rows, settings)
        return cls(numbers.features, places, numbers.scaling, correction, spline=numbers.spline)

    @classmethod
    def claim(cls, features: Sequence[Feature], document: dict[str, Any]) -> list[int]:
        if document["spectrum"] is None:
            return []
        bands = document["spectrum"]["bands"]
        if not bands or len(set(bands)) < len(bands):
            raise ValueError("its correction of spectra is of no known kind")
        return list(json_values.indices(bands, len(bands), range(len(features))))

    @classmethod
    def from_entry(
        cls, features: tuple[Feature, ...], places: Indices, scaling: Scaling, document: dict[str, Any]
    ) -> Self:
        name, window = document["spectrum"]["name"], document["spectrum"]["window"]
        are_numbers = all(feature.kind is Kind.NUMERIC for feature in features)
        if not (are_numbers and name in _CORRECTIONS and window in range(3, len(features) + 1)):
            raise ValueError("its correction of spectra is of no known kind")
        listed = document["spectrum"].get("breaks", [])
        breaks = tuple(sorted(set(json_values.indices(listed, len(listed), range(1, len(features))).tolist())))
        correction = Correction(name, int(window), breaks)
        return cls(features, places, scaling, correction, spline=cls.read_spline(document, len(places)))

    def entry(self) -> dict[str, Any]:
        spectrum = {"name": self.correction.name, "bands": self.places.tolist(), "window": self.correction.window}
        if self.correction.breaks:
            spectrum["breaks"] = list(self.correction.breaks)
        return {"spectrum": spectrum} | super().entry()

    def reader(self, inputs: Sequence[Column], cases: Table) -> Callable[[RowIndex], Floats]:
        return super().reader(self.correction.apply(inputs), cases)


def _interpolated(spectra: Floats) -> Floats:
    """A missing value is taken from its neighbours, since one column's median would be a spike."""
    missing, places = np.isnan(spectra), np.arange(spectra.shape[1])
    for row in np.flatnonzero(missing.any(axis=1) & ~missing.all(axis=1)):
        spectra[row] = np.interp(places, places[~missing[row]], spectra[row, ~missing[row]])
    return spectra
