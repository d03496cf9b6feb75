"""A small change to a case that would alter its class. Every suggestion could occur, and has been put to the model."""

from dataclasses import dataclass

import numpy as np

from lvqstudio.analysis.explanation.case import Case
from lvqstudio.data.column import Kind
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.model.decision import UNDECIDED
from lvqstudio.model.encoding.features import dimensions_at
from lvqstudio.phrases import joined

_COLUMNS_TRIED_ALONE = 12
_WIDE = 500  # where one column alone hardly ever decides
_MANY = 50
_STEPS = 40
_FARTHEST = 2  # times the way to the rival prototype, which with offsets or costs need not get its own class
_MOST_NAMED = 4
_SHOWN_DIGITS = 2


@dataclass(frozen=True)
class Counterfactual:
    """Other values with which a case would get the class `label`."""

    values: dict[str, float | str]  # by column: a number in its units, or a category
    label: int
    sentence: str


def smallest_change(case: Case, label: int, rival: int, pushes: Floats) -> Counterfactual | None:
    """One column if that is enough; or else as few as will do, moved toward the rival prototype."""
    encoding = case.model.encoding
    free = np.flatnonzero(case.can_vary & ~case.is_filled)
    ranked = free[np.argsort(-pushes[free], kind="stable")]
    tried = ranked[: _COLUMNS_TRIED_ALONE if encoding.width < _WIDE else 3]
    alone = [_nearest_flip(case, label, np.array([at]), _across_range(case, at)) for at in tried.tolist()]
    if found := [flip for flip in alone if flip]:
        return min(found, key=lambda flip: flip[0])[1]
    if len(ranked) < 2:
        return None
    path = _toward(case, rival)
    for count in np.unique(np.geomspace(2, len(ranked), 12).round().astype(int)):
        columns = ranked[:count]
        values = _real(case, columns, path[:, dimensions_at(columns, encoding.starts)])
        if flip := _nearest_flip(case, label, columns, values):
            return flip[1]
    return None


def _across_range(case: Case, column: int) -> Floats:
    """Values for one column, a line for each."""
    feature = case.feature(column)
    if feature.kind is Kind.NOMINAL:
        return np.eye(len(feature.levels), len(feature.categories))
    scale = case.scale(column)
    values = np.array(feature.codes)
    if not feature.codes:
        spread = scale.values(np.linspace(*scale.ends, 2 * _STEPS))[:, None]
        values = case.model.encoding.take(np.array([column])).rounded(spread, _SHOWN_DIGITS)[:, 0]
    return np.unique(_real(case, np.array([column]), values.clip(scale.low, scale.high)[:, None]), axis=0)


def _toward(case: Case, rival: int) -> Floats:
    """Ever nearer to a prototype and then beyond it, in the table's units and within the usual range."""
    encoding, target = case.model.encoding, case.model.encoded_codebook.prototypes[rival]
    steps = np.linspace(0, _FARTHEST, _STEPS + 1)[1:, None]
    encoded = np.where(encoding.is_share, target, case.x + steps * (target - case.x))
    values = encoding.rounded(encoding.unscale(encoded, keep_in_range=True), _SHOWN_DIGITS)
    return np.asarray(values.clip(*case.model.usual_range()))


def _real(case: Case, columns: Indices, values: Floats) -> Floats:
    """For the dimensions of these columns, the nearest values that a case could have."""
    features, start, values = case.model.encoding.features, 0, values.copy()
    for at in columns.tolist():
        feature = features[at]
        own = values[:, start : start + (len(feature.categories) or 1)]
        start += own.shape[1]
        if feature.levels:
            own[:] = own[:, : len(feature.levels)].argmax(axis=1)[:, None] == np.arange(own.shape[1])
        elif feature.kind is not Kind.NOMINAL:
            # Looking through the training rows for each of thousands of columns would be slow.
            own[:] = case.real_values(at, own) if len(columns) < _MANY else feature.real_values(own)
    return values


def _nearest_flip(case: Case, label: int, columns: Indices, values: Floats) -> tuple[float, Counterfactual] | None:
    """Of these values for the columns, the nearest that get another class; with their distance."""
    model, encoding = case.model, case.model.encoding
    if not len(values):
        return None
    encoded = case.with_values(columns, values)
    labels, sizes = model.decide(encoded, may_reject=False), ((encoded - case.x) ** 2).sum(axis=1)
    if (labels == label).all():
        return None
    best = int(np.where(labels != label, sizes, np.inf).argmin())
    changed = case.values.copy()
    changed[dimensions_at(columns, encoding.starts)] = values[best]
    changes: dict[str, float | str] = {}
    phrases = []
    for at in columns.tolist():
        feature, own = encoding.features[at], changed[case.dimensions(at)]
        if (own == case.values[case.dimensions(at)]).all():
            continue
        if feature.kind is Kind.NOMINAL:
            changes[feature.name] = category = feature.levels[own.argmax()]
            phrases.append(f"{feature.name} were “{category}”")
        else:
            changes[feature.name] = number = float(own[0])
            phrases.append(f"{feature.bare_name} were {feature.text(number, exact=True)} instead of {case.text(at)}")
    if len(phrases) > _MOST_NAMED:
        phrases[_MOST_NAMED - 1 :] = [f"{len(phrases) - _MOST_NAMED + 1:,} more columns changed too"]
    would = "lean to" if model.decide(encoded[[best]])[0] == UNDECIDED else "be called"
    sentence = f"It would {would} “{model.classes[labels[best]]}” if {joined(phrases)}."
    return float(sizes[best]), Counterfactual(changes, int(labels[best]), sentence)
