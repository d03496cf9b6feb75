"""A case's probability across the range of one column, with its other columns as they are."""

from dataclasses import dataclass

import numpy as np

from lvqstudio.analysis.explanation.case import Case
from lvqstudio.analysis.explanation.waterfall import probability_text
from lvqstudio.data.column import Kind
from lvqstudio.data.summary.axes import Axis
from lvqstudio.engine.arrays import Floats
from lvqstudio.phrases import joined

_POINTS, _DATE_TICKS = 150, 4
_MOST_CLASSES, _NOTABLE = 4, 0.2


@dataclass(frozen=True, eq=False)
class ColumnCurve:
    """On a named axis each of its ticks has a bar, and otherwise the places are those of a line."""

    axis: Axis
    values: Floats  # in the column's units; for a category, its position
    places: Floats  # along the axis
    probabilities: Floats  # a line for each of `labels`
    labels: tuple[int, ...]  # the case's answer, and for a line the other classes that come to matter
    classes: tuple[str, ...]
    own: float | None  # the place of the case's value, if it has one
    own_probability: float
    caption: str

    @property
    def summary(self) -> str:
        """For a reader who cannot see it."""
        shares = [probability_text(share) for share in self.probabilities[0].tolist()]
        course = f"{shares[0]} at the lowest values and {shares[-1]} at the highest"
        if self.axis.named:
            course = joined(f"{share} with {name}" for share, (_, name) in zip(shares, self.axis.ticks, strict=True))
        return f"“{self.classes[self.labels[0]]}” is {course}."


def column_curve(case: Case, label: int, column: int) -> ColumnCurve:
    feature, value = case.feature(column), case.values[case.dimensions(column)]
    own: float | None
    options: Floats
    if feature.kind is Kind.NOMINAL:
        values = places = np.arange(len(value), dtype=float)
        axis, own = _named(feature.title, list(feature.categories)), float(value.argmax())
        options = np.eye(len(value))
    elif feature.codes:
        values = np.union1d(feature.codes, value[~np.isnan(value)])
        axis = _named(feature.title, [feature.text(each, exact=True, with_unit=False) for each in values.tolist()])
        places, own, options = (
            np.arange(len(values), dtype=float),
            float(values.searchsorted(value[0])),
            values[:, None],
        )
    else:
        scale = case.scale(column).including(value)
        on_axis = value[(value >= scale.low) & (value <= scale.high)]
        values = np.union1d(scale.values(np.linspace(*scale.ends, _POINTS)), on_axis)
        axis, places, own = scale.axis(feature.title), scale.places(values), float(scale.places(value)[0])
        if feature.kind is Kind.DATE:
            ticks = np.linspace(*scale.ends, 2 * _DATE_TICKS + 1)[1::2]
            axis = Axis(feature.title, tuple(zip(ticks.tolist(), map(feature.text, scale.values(ticks)), strict=True)))
        options = values[:, None]
    probabilities = case.model.probabilities(np.vstack([case.with_values(np.array([column]), options), case.x])).T
    labels = (label,) if axis.named else _notable(probabilities, label)
    is_filled = bool(case.is_filled[column])
    return ColumnCurve(
        axis,
        values,
        places,
        probabilities[list(labels), :-1],
        labels,
        case.model.classes,
        None if is_filled else own,
        float(probabilities[label, -1]),
        f"This case has {case.described(column)}{', taken as typical' if is_filled else ''}. "
        "Its other columns stay as they are.",
    )


def _named(title: str, names: list[str]) -> Axis:
    return Axis(title, tuple((float(at), name) for at, name in enumerate(names)), named=True)


def _notable(probabilities: Floats, label: int) -> tuple[int, ...]:
    """Of two classes, the other would only mirror the first."""
    peaks = probabilities.max(axis=1) * (len(probabilities) > 2)
    others = [at for at in np.argsort(-peaks, kind="stable").tolist() if at != label and peaks[at] >= _NOTABLE]
    return (label, *others[: _MOST_CLASSES - 1])
