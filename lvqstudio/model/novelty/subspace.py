"""The Q residual of chemometrics: the part of a row that the training rows' principal components cannot make."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.distances import squared_norms
from lvqstudio.engine.subspace import spanned_directions
from lvqstudio.model import json_values
from lvqstudio.model.novelty.limits import are_outlying, usual_limit

MOST_ROWS = 500
_FOLDS = 5
_MOST_COMPONENTS = 12
_MOST_NUMBERS = 60_000  # in the components, to keep the model file small
_ROWS_PER_COMPONENT = 6  # so that each is a blend of many rows, and gives none away
_LEAST_GAIN = 0.05  # of the residual, beyond what any direction would take
_MOST_LEFT = 0.5  # of the spread in a direction; with more, the residual tells no more than the plain distance
_ROUNDING = 1e-6  # of the spread
_DECIMALS = 6
FILLING_ROUNDS = 10


@dataclass(frozen=True, eq=False)
class Subspace:
    """A few principal components of the encoded numbers, and the squared residual that ordinary rows stay under."""

    centre: Floats
    components: Floats  # a line for each
    limit: float

    @classmethod
    def fit(cls, x: Floats, groups: Indices) -> "Subspace | None":
        """None unless the columns hang closely together. The limit is cross-validated, with each group in one fold."""
        owners = np.unique(groups, return_inverse=True)[1]
        count, width = int(owners.max()) + 1, x.shape[1]
        most = min(_MOST_COMPONENTS, len(x) // _ROWS_PER_COMPONENT, width // 2, max(_MOST_NUMBERS // max(width, 1), 6))
        if most < 1 or count < _FOLDS:
            return None
        centre = x.mean(axis=0)
        basis = spanned_directions(x, np.ptp(x, axis=0) > 0)
        coordinates, folds = (x - centre) @ basis.T, owners % _FOLDS
        most = min(most, len(basis))
        residuals = _held_out_residuals(coordinates, folds, most)
        kept = ~are_outlying(residuals[_useful_count(residuals, width)])
        if not kept.all() and len(np.unique(folds[kept])) > 1:  # a spoiled row would get a component of its own
            coordinates, residuals = coordinates[kept], _held_out_residuals(coordinates[kept], folds[kept], most)
        count, usual = _useful_count(residuals, width), _trimmed_means(residuals)
        if not usual[count] / (width - count) < _MOST_LEFT * usual[0] / width:
            return None
        middle = coordinates.mean(axis=0)
        return cls(
            (centre + middle @ basis).round(_DECIMALS),
            (_components(coordinates - middle, count) @ basis).round(_DECIMALS),
            max(usual_limit(residuals[count]), _ROUNDING * float(residuals[0].mean())),
        )

    @classmethod
    def from_entry(cls, entry: dict[str, Any], width: int) -> "Subspace":
        return cls(
            json_values.numbers(entry["centre"], (width,)),
            json_values.numbers(entry["components"], (len(entry["components"]), width)),
            float(json_values.numbers(entry["limit"], ())),
        )

    def entry(self) -> dict[str, Any]:
        return {"centre": self.centre.tolist(), "components": self.components.tolist(), "limit": self.limit}

    def is_outside(self, x: Floats, gaps: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return np.asarray(self.squared_residuals(x, gaps) > self.limit)

    def squared_residuals(self, x: Floats, gaps: NDArray[np.bool_]) -> Floats:
        centred = x - self.centre
        squares = squared_norms(self._residuals(centred))
        # The typical value that fills a gap need not suit the row, so the components fill it instead.
        rows = np.flatnonzero((squares > self.limit) & gaps.any(axis=1))
        filled, own = centred[rows], gaps[rows]
        for _ in range(FILLING_ROUNDS):
            filled -= self._residuals(filled) * own
        squares[rows] = squared_norms(self._residuals(filled) * ~own)
        return squares

    def _residuals(self, centred: Floats) -> Floats:
        return np.asarray(centred - centred @ self.components.T @ self.components)


def _components(centred: Floats, count: int) -> Floats:
    return np.asarray(np.linalg.eigh(centred.T @ centred)[1].T[::-1][:count])


def _held_out_residuals(x: Floats, folds: Indices, most: int) -> Floats:
    """Each row's squared residual from the other folds' first 0, 1, … `most` components: a line for each count."""
    residuals = np.empty((most + 1, len(x)))
    for fold in np.unique(folds):
        own = folds == fold
        centred = x - x[~own].mean(axis=0)
        scores = _components(centred[~own], most) @ centred[own].T
        residuals[:, own] = squared_norms(centred[own]) - np.vstack([np.zeros(own.sum()), np.cumsum(scores**2, axis=0)])
    return residuals.clip(0)


def _trimmed_means(lines: Floats) -> Floats:
    """Without the largest twentieth of each line."""
    return np.asarray(np.sort(lines, axis=1)[:, : -1 - lines.shape[1] // 20].mean(axis=1))


def _useful_count(residuals: Floats, width: int) -> int:
    """Up to the last component that takes clearly more from ordinary held-out rows than chance would."""
    usual = _trimmed_means(residuals)
    by_chance = 1 / (width - np.arange(len(usual) - 1))
    is_useful = -np.diff(usual) > (by_chance + _LEAST_GAIN) * usual[:-1] + _ROUNDING * usual[0]
    return int(np.flatnonzero(is_useful).max(initial=-1)) + 1
