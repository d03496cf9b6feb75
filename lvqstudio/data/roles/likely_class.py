"""Which column is most likely to be the class, going by names, places and values."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lvqstudio.data import limits
from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.roles import names
from lvqstudio.data.table import PROBED_ROWS

FEW_CLASSES = 10
MOST_CODED_CLASSES = 200
_MOST_RIVALS = 3
_MOST_WEIGHED = 100  # in a wider table, numbers are weighed only at its ends or under a telling name
_FEWEST_BANDS = 10

# Points of evidence. The last place outweighs a name that only hints, and yields to one that states an outcome.
_PLAIN_NAME, _OUTCOME, _RESULT, _GROUPING = 9, 6, 4, 3
_LAST, _FIRST, _BESIDE_MEASUREMENTS = 3.5, 1, 1
_LABELS, _TWO_VALUES = 1, 0.5
_AGAINST = 2.5
_ENOUGH, _CLEAR_LEAD, _FAR_BEHIND = 2, 2.5, 4


@dataclass(frozen=True)
class ClassGuess:
    column: Column
    rivals: tuple[Column, ...] = ()  # the likeliest first
    in_doubt: bool = False


def can_be_classes(column: Column) -> bool:
    if column.take(slice(PROBED_ROWS)).distinct() > limits.MAX_CLASSES:
        return False
    if column.kind is not Kind.NUMERIC:
        return column.distinct() <= limits.MAX_CLASSES
    values = column.values[~column.is_missing()]
    distinct = pd.unique(values)
    count = len(distinct)
    if (distinct % 1).any():
        return count <= FEW_CLASSES and len(values) >= 10 * count
    if 0 < count <= 2 * FEW_CLASSES and (count <= 2 or len(values) >= 2 * count):
        return True
    numbered = 0 < count <= MOST_CODED_CLASSES and distinct.min() in (0, 1) and distinct.max() <= 1.2 * count
    return bool(numbered and (count <= 2 * FEW_CLASSES or len(values) >= 3 * count))


def guess_class(columns: list[Column]) -> ClassGuess | None:
    named = [c for c in reversed(columns) if names.is_class_name(c.name) and c.role is not Role.ID]
    if named and named[0] is columns[-1]:
        return ClassGuess(columns[-1])
    features = [c for c in columns if c.role is Role.FEATURE]
    bands = _bands(features)
    points = _Evidence(features, named).points(bands)
    ranked = sorted(points, key=points.__getitem__)[::-1]  # of two that tie, the later comes first
    labelled = [column for column in ranked if column.kind is Kind.NOMINAL]
    if ranked and (points[ranked[0]] >= _ENOUGH or labelled == ranked[:1]):
        best, *others = ranked
        rivals = tuple(column for column in others if points[column] >= max(1, points[best] - _FAR_BEHIND))
        is_close = any(points[best] - points[rival] < _CLEAR_LEAD and points[rival] >= _ENOUGH for rival in rivals)
        return ClassGuess(best, rivals[:_MOST_RIVALS], is_close or (bool(rivals) and points[best] < _ENOUGH))

    # With one row for each class, labels look like IDs. Numbers on a scale can be cut into classes.
    last = [columns[-1]] if columns[-1].kind is Kind.TEXT and not labelled else []
    others = [*last, *named, *(column for column in features[-1:] if column.name not in bands), *ranked]
    if not others:
        return None
    rivals = tuple(column for column in ranked if column is not others[0])[:_MOST_RIVALS]
    return ClassGuess(others[0], rivals, bool(rivals))


def _bands(features: list[Column]) -> set[str]:
    """The columns that are named by a place on an axis, such as 450 or “1801.2 nm”, and not just counted."""
    if len(features) < _FEWEST_BANDS:
        return set()
    pattern, place = names.numbered(features[len(features) // 2].name)
    if place is None:
        return set()
    places = {
        c.name: own[1] for c in features if c.kind is Kind.NUMERIC and (own := names.numbered(c.name))[0] == pattern
    }
    numbers = [number for number in places.values() if number is not None]
    if len(numbers) < _FEWEST_BANDS or (max(numbers) <= 1.5 * len(features) and min(numbers) < _FEWEST_BANDS):
        return set()
    return set(places)


class _Evidence:
    """Weighs the name, the place and the values of each column that could hold classes."""

    def __init__(self, features: list[Column], named: list[Column]) -> None:
        # A column of remarks at the end is often nearly empty, or says one thing throughout.
        varied = features.copy()
        while varied and varied[-1].distinct() < 2:
            varied.pop()
        if len(varied) > 2 and varied[-1].is_missing().mean() > 0.8 and can_be_classes(varied[-2]):
            varied.pop()
        self._varied, self._named = varied, named
        is_narrow = len(varied) <= _MOST_WEIGHED
        ends = varied[: _MOST_WEIGHED // 10] + varied[-1:]
        weighed = [c for c in varied if is_narrow or c.levels or c in ends or names.hints_at_class(c.name)]
        self._candidates = [c for c in dict.fromkeys(weighed + named) if _could_be_class(c, c in named)]
        self._last_words = Counter(names.last_word(column.name) for column in self._candidates)
        self._has_outcome = any(names.is_outcome_name(column.name) for column in self._candidates)
        self._beside = self._beside_measurements()

    def points(self, bands: set[str]) -> dict[Column, float]:
        candidates = (column for column in self._candidates if column.name not in bands)
        return {c: self._for_name(c.name) + self._for_place(c) + self._for_values(c) for c in candidates}

    def _beside_measurements(self) -> Column | None:
        """The only column of labels, or the last of those that describe a case before its measurements begin."""
        if len(labelled := [column for column in self._candidates if column.kind is Kind.NOMINAL]) == 1:
            return labelled[0]
        leading = [c for c in self._candidates if c in self._varied[: min(len(self._varied) // 2 + 1, _MOST_WEIGHED)]]
        if not leading or len(leading) < len(self._candidates):
            return None
        return leading[-1]

    def _for_name(self, name: str) -> float:
        if (rank := names.class_rank(name)) is not None:
            # Beside an outcome, “class” is that of a school or a ticket.
            return (_OUTCOME if rank == 0 and self._has_outcome else _PLAIN_NAME) - rank / 100
        if names.is_covariate_name(name) or names.is_subject_name(name) or names.is_scale_name(name):
            return -_AGAINST
        word = names.last_word(name)
        if names.is_outcome_name(word):
            points = _OUTCOME
        elif names.hints_at_class(word) and word != "treatment":  # which is as often a cause
            points = _RESULT if names.is_result_name(word) else _GROUPING
        else:
            return 1 if names.hints_at_class(name) else 0
        if names.is_one_word(name):
            return points
        return (
            points / 2 if self._last_words[word] == 1 else 0.5
        )  # “soil type” says less, and less still beside “leaf type”

    def _for_place(self, column: Column) -> float:
        if self._varied and column is self._varied[-1]:
            return _LAST
        return _FIRST * (column in self._varied[:1]) + _BESIDE_MEASUREMENTS * (column is self._beside)

    def _for_values(self, column: Column) -> float:
        probe = column.take(slice(None, None, len(column.values) // PROBED_ROWS + 1))
        count = probe.distinct()
        points = _LABELS * (column.kind is Kind.NOMINAL) + _TWO_VALUES * (count == 2)
        if column in self._named:
            return points
        is_last = column is self._varied[-1]
        doubts = (
            probe.is_missing().mean() > 0.3,
            count > 2 * FEW_CLASSES and len(probe.values) < 10 * count,
            column.kind is Kind.NUMERIC and _is_measurement(column, self._varied[-4:-1] if is_last else []),
            is_last and len(self._varied) > 2 and _is_next_item(column, self._varied[-2]),
        )
        return points - _AGAINST * any(doubts)


def _could_be_class(column: Column, is_named: bool) -> bool:
    if column.kind is Kind.NUMERIC and len(pd.unique(column.values[:1000])) > MOST_CODED_CLASSES + 1:
        return False  # a glance is enough for most measurements
    return can_be_classes(column) and (is_named or column.distinct() > 1)


def _is_next_item(column: Column, before: Column) -> bool:
    """Whether it follows one like it, as Q10 follows Q9 in a questionnaire."""
    pattern, number = names.numbered(column.name)
    if number is None or pattern == "x#" or pattern != names.numbered(before.name)[0] or column.kind is not before.kind:
        return False
    if column.kind is Kind.NOMINAL:
        return not set(column.levels).isdisjoint(before.levels)
    return bool(np.fmax.reduce(column.values) == np.fmax.reduce(before.values))


def _is_measurement(column: Column, three_before: list[Column]) -> bool:
    """Whether a few numbers are a count or a score like those before them, and not the codes of classes."""
    count = column.distinct()
    if names.hints_at_class(column.name) or count <= 2:
        return False
    top = np.nanmax(column.values)
    alike = [c for c in three_before if c.kind is Kind.NUMERIC and np.fmax.reduce(c.values) == top]
    scaled = bool(column.unit or (column.values % 1 > 0).any()) or names.is_scale_name(column.name)
    return count > FEW_CLASSES or len(alike) == 3 or scaled
