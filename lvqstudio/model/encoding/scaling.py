"""Making columns in different units comparable."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from lvqstudio.catalogue.settings import Settings
from lvqstudio.data.column import Column
from lvqstudio.engine.arrays import Floats, Indices, chunks
from lvqstudio.engine.quantiles import quantiles
from lvqstudio.model import json_values
from lvqstudio.model.encoding.features import RowIndex, numbers

LIMIT = 1e15  # the square of an encoded value must fit in a float32
DIGITS = 6  # of a column's range; training in float32 holds no more
_MOST_UNSCALED = 2.0**20


@dataclass(frozen=True, eq=False)
class Scaling:
    """Encoded = (value − centre) · gain, dimension by dimension. The other arrays are in the table's own units.

    A column that was constant or empty in training has a gain of 0, so it adds nothing to any distance.
    """

    centre: Floats
    gain: Floats
    fill: Floats  # for a missing value or an unseen category: the median, or the categories' shares
    low: Floats
    high: Floats

    @classmethod
    def fit(cls, columns: Sequence[Column], rows: RowIndex, settings: Settings) -> "Scaling":
        """For numeric columns."""
        parts = chunks(len(columns), len(columns[0].values[rows]))
        statistics = [_statistics(np.stack([numbers(column, rows) for column in columns[part]])) for part in parts]
        mean, deviation, low, lower_quartile, median, upper_quartile, high = np.hstack(statistics)
        spread = {
            "standard": deviation,
            "range": high - low,
            "robust": np.where(upper_quartile > lower_quartile, (upper_quartile - lower_quartile) / 1.349, deviation),
            "none": np.full(len(columns), _common_spread(deviation)),
        }[settings.scaling]
        # Centring changes no Euclidean or Manhattan distance, and keeps the digits of columns such as timestamps.
        centre = median if settings.scaling == "robust" else mean
        if settings.distance == "cosine" and settings.scaling in ("none", "range"):
            centre = low if settings.scaling == "range" else np.zeros(len(columns))
        gain = np.divide(1, spread, out=np.zeros(len(columns)), where=(high > low) & (spread > 1e-300))
        return cls(centre, gain, median, low, high)

    @classmethod
    def of_shares(cls, fill: Floats) -> "Scaling":
        """For values from 0 to 1, which are left as they are."""
        zeros, ones = np.zeros(len(fill)), np.ones(len(fill))
        return cls(zeros, ones, fill, zeros, ones)

    @classmethod
    def from_entry(cls, entry: dict[str, Any], count: int) -> "Scaling":
        # All but the gain are NaN for a column that was empty in training.
        names = [each.name for each in fields(cls)]
        return cls(*(json_values.numbers(entry[name], (count,), name != "gain") for name in names))

    def entry(self) -> dict[str, Any]:
        return {each.name: json_values.for_json(getattr(self, each.name)) for each in fields(self)}

    @property
    def lines(self) -> Floats:
        """The five arrays as one, in the order of the fields."""
        return np.stack([self.centre, self.gain, self.fill, self.low, self.high])

    def take(self, dimensions: Indices) -> "Scaling":
        return Scaling(*self.lines[:, dimensions])

    def scale(self, values: Floats) -> Floats:
        scaled: Floats = values - self.centre
        scaled *= self.gain
        flat = scaled.ravel("K")
        if not np.einsum("i,i", flat, flat) < LIMIT**2:  # one quick look for missing and wild values
            np.copyto(scaled, np.nan_to_num((self.fill - self.centre) * self.gain), where=np.isnan(scaled))
            np.clip(scaled, -LIMIT, LIMIT, out=scaled)
        return scaled

    def unscale(self, encoded: Floats, spans: Floats | None = None) -> Floats:
        """Without the digits that are only rounding noise."""
        varies = self.gain > 0
        values = np.where(varies, encoded / np.where(varies, self.gain, 1) + self.centre, self.fill)
        return self.rounded(values, DIGITS, spans)

    def rounded(self, values: Floats, digits: int, spans: Floats | None = None) -> Floats:
        """With this many digits after the first of each column's range, or of each value's own span."""
        varies, values = self.gain > 0, values.copy()
        decimals = digits - np.floor(np.log10(np.where(varies, self.high - self.low if spans is None else spans, 1)))
        for count in np.unique(decimals[varies & (np.abs(decimals) < 300)]):
            same = np.broadcast_to(varies & (decimals == count), values.shape)
            values[same] = values[same].round(int(count))
        return values


def _common_spread(deviations: Floats) -> float:
    """1, unless the values are so large or small that their squares would not fit in a float32."""
    widest = float(np.nan_to_num(deviations).max()) or 1.0
    return widest / min(max(widest, 1 / _MOST_UNSCALED), _MOST_UNSCALED)


def _statistics(values: Floats) -> Floats:
    """Mean, standard deviation and the five quartile points of each line, leaving out its missing values."""
    values = values.astype(np.float64, copy=False)
    missing, quartiles = np.isnan(values), quantiles(values, (0, 0.25, 0.5, 0.75, 1))
    counts = np.maximum(values.shape[1] - missing.sum(axis=1), 1)
    # Relative to the median and the range, so that neither huge nor tiny values lose their digits.
    span = np.where(quartiles[4] > quartiles[0], quartiles[4] - quartiles[0], 1)
    values -= quartiles[2][:, None]
    values /= span[:, None]
    values[missing] = 0
    offset = values.sum(axis=1) / counts
    variance = np.maximum(np.einsum("ij,ij->i", values, values) / counts - offset**2, 0)
    return np.vstack([quartiles[2] + offset * span, np.sqrt(variance) * span, quartiles])
