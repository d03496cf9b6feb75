"""Finding the rare classes that a model would hardly ever name."""

import numpy as np
from numpy.typing import NDArray

from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.dataset import Dataset
from lvqstudio.phrases import listed

BOOST_POWERS = (0.35, 0.55, 0.75, 1.0)
_FINE_POWERS = np.linspace(0.05, 1, 20)
_FEWEST_ROWS_TO_RESCUE = 5
_LEAST_RECALL = 0.15
_ENOUGH_RECALL = 0.3
_MOST_ACCURACY_LOST = 0.005
_MOST_LOST_BY_MAJORITY = 0.015  # by a model that would otherwise name hardly any class but the largest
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


def affordable_boosts(probabilities: Floats, tested: Dataset) -> Floats | None:
    """Factors on held-out probabilities by which missed classes are found better than by chance, at little cost."""
    boosts: Floats = np.ones(tested.class_count)
    rows, plain = np.arange(len(tested)), probabilities.argmax(axis=1)
    missed = missed_classes(tested, plain)
    is_majority_only = len(missed) == np.count_nonzero(tested.class_sizes >= _FEWEST_ROWS_TO_RESCUE) - 1
    allowance = _MOST_LOST_BY_MAJORITY if is_majority_only else _MOST_ACCURACY_LOST
    for done, code in enumerate(missed[np.argsort(-tested.class_totals[missed])], start=1):
        is_own, before = tested.y == code, boosts
        for power in _FINE_POWERS:
            trial = boosted(before, tested, np.array([code]), power)
            predicted = (probabilities * trial).argmax(axis=1)
            # What the probabilities expect to be lost is far less noisy than what is.
            cost = np.average(probabilities[rows, plain] - probabilities[rows, predicted], weights=tested.weights)
            if cost > allowance * done / len(missed):
                break
            if _beats_chance(predicted == code, is_own):
                boosts = trial
                if np.mean(predicted[is_own] == code) >= _ENOUGH_RECALL:
                    break
    return boosts if boosts.max() > 1 else None


def _beats_chance(is_named: NDArray[np.bool_], is_own: NDArray[np.bool_]) -> bool:
    """Whether rows that are called by a class belong to it clearly more often than other rows do."""
    expected = is_named.mean() * is_own.sum()
    return bool((is_named & is_own).sum() > expected + _BEYOND_CHANCE * np.sqrt(expected * (1 - is_named.mean())))


def boost_remark(boosts: Floats | None, classes: tuple[str, ...]) -> str:
    if boosts is None:
        return ""
    rare = listed(classes[code] for code in np.flatnonzero(boosts > 1))
    return f"Rows of {rare} were given more weight, since the model would otherwise miss nearly all of them."
