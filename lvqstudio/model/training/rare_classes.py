"""Finding the rare classes that a model would hardly ever name."""

import numpy as np

from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.dataset import Dataset
from lvqstudio.phrases import listed

BOOST_POWERS = (0.35, 0.55, 0.75, 1.0)
_FINE_POWERS = np.linspace(0.1, 1, 10)
_FEWEST_ROWS_TO_RESCUE = 5
_LEAST_RECALL = 0.15
_FEW_ROWS = 20
_BEYOND_CHANCE = 1.5  # standard errors


def missed_classes(rows: Dataset, predicted: Indices) -> Indices:
    """The smaller classes of which hardly a row is classified rightly."""
    found = np.bincount(rows.y, predicted == rows.y, rows.class_count)
    small = (rows.class_sizes >= _FEWEST_ROWS_TO_RESCUE) & (2 * rows.class_totals < rows.class_totals.max())
    return np.flatnonzero(small & (found < _LEAST_RECALL * rows.class_sizes))


def boosted(boosts: Floats | None, rows: Dataset, classes: Indices, power: float) -> Floats:
    """With these classes weighted part of the way, or at power 1 all the way, up to the largest."""
    boosts = np.ones(rows.class_count) if boosts is None else boosts.copy()
    boosts[classes] = np.maximum(boosts[classes], (rows.class_totals.max() / rows.class_totals[classes]) ** power)
    return boosts


def least_boosts(probabilities: Floats, tested: Dataset) -> Floats | None:
    """The least factors on held-out probabilities by which missed classes are found, and better than by chance."""
    boosts: Floats = np.ones(tested.class_count)
    for code in missed_classes(tested, probabilities.argmax(axis=1)):
        # On a handful of rows, the one or two that a mild factor finds may be luck.
        least = BOOST_POWERS[1] if tested.class_sizes[code] < _FEW_ROWS else 0
        for power in _FINE_POWERS[least <= _FINE_POWERS]:
            trial = boosted(boosts, tested, np.array([code]), power)
            predicted = (probabilities * trial).argmax(axis=1)
            if code not in missed_classes(tested, predicted) and _beats_chance(predicted == code, tested.y == code):
                boosts = trial
                break
    return boosts if boosts.max() > 1 else None


def _beats_chance(is_named: Floats, is_own: Floats) -> bool:
    """Whether rows that are called by a class belong to it clearly more often than other rows do."""
    expected = is_named.mean() * is_own.sum()
    return bool((is_named * is_own).sum() > expected + _BEYOND_CHANCE * np.sqrt(expected * (1 - is_named.mean())))


def boost_remark(boosts: Floats | None, classes: tuple[str, ...]) -> str:
    if boosts is None:
        return ""
    rare = listed(classes[code] for code in np.flatnonzero(boosts > 1))
    return f"Rows of {rare} were given more weight, since the model would otherwise miss nearly all of them."
