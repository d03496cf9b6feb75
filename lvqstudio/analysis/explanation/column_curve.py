"""A case's probability across the range of one column, with its other columns as they are."""

from dataclasses import dataclass

import numpy as np

from lvqstudio.analysis.explanation.case import Case
from lvqstudio.analysis.explanation.waterfall import probability_text
from lvqstudio.data.column import Kind
from lvqstudio.data.summary.axes import Axis
from lvqstudio.data.summary.columns import dates_of
from lvqstudio.engine.arrays import Floats
from lvqstudio.phrases import joined

_POINTS, _DATE_TICKS, _MOST_BARS = 150, 4, 14
_MOST_CLASSES, _NOTABLE = 4, 0.2


@dataclass(frozen=True, eq=False)
class ColumnCurve:
    """On a named axis each of its ticks has a bar, and otherwise the places are those of a line."""

    axis: Axis
    values: Floats | None  # of a line, in the column's units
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
    feature, own = case.feature(column), case.values[case.dimensions(column)]
    if feature.kind is Kind.NOMINAL:
        return _bars(case, label, column, np.eye(len(own)), list(feature.categories))
    if feature.codes:
        codes = np.union1d(feature.codes, own[~np.isnan(own)])
        names = [feature.text(code, exact=True, with_unit=False) for code in codes.tolist()]
        return _bars(case, label, column, codes[:, None], names)
    return _line(case, label, column)


def _bars(case: Case, label: int, column: int, options: Floats, names: list[str]) -> ColumnCurve:
    """Of many categories, the case's own and those with the lowest and the highest probability."""
    probabilities, own_probability = _probabilities(case, label, column, options)
    own = np.flatnonzero((options == case.values[case.dimensions(column)]).all(axis=1))
    kept, caption = np.arange(len(options)), _caption(case, column)
    if len(options) > _MOST_BARS:
        order, half = np.argsort(-probabilities[label], kind="stable"), _MOST_BARS // 2
        kept = order[np.isin(order, [*order[:half], *order[-half:], *own])]
        caption = f"The {half} highest and lowest of {len(options)} categories. {caption}"
    places, title = np.arange(len(kept), dtype=float), case.model.encoding.features[column].title
    return ColumnCurve(
        Axis(title, tuple(zip(places.tolist(), [names[at] for at in kept], strict=True)), named=True),
        None,
        places,
        probabilities[[label]][:, kept],
        (label,),
        case.model.classes,
        float(places[kept == own[0]][0]) if len(own) else None,
        own_probability,
        caption,
    )


def _line(case: Case, label: int, column: int) -> ColumnCurve:
    feature, own = case.model.encoding.features[column], case.values[case.dimensions(column)]
    scale = case.scale(column).including(own)
    on_axis = own[(own >= scale.low) & (own <= scale.high)]
    values, axis = np.union1d(scale.values(np.linspace(*scale.ends, _POINTS)), on_axis), scale.axis(feature.title)
    if feature.kind is Kind.DATE:
        ticks = np.linspace(*scale.ends, 2 * _DATE_TICKS + 1)[1::2]
        named = tuple(zip(ticks.tolist(), map(feature.text, scale.values(ticks)), strict=True))
        axis = Axis(feature.title, named, from_places=lambda places: dates_of(scale.values(places)))
    probabilities, own_probability = _probabilities(case, label, column, values[:, None])
    labels = _notable(probabilities, label)
    return ColumnCurve(
        axis,
        values,
        scale.places(values),
        probabilities[list(labels)],
        labels,
        case.model.classes,
        None if case.is_filled[column] else float(scale.places(own)[0]),
        own_probability,
        _caption(case, column),
    )


def _probabilities(case: Case, label: int, column: int, options: Floats) -> tuple[Floats, float]:
    """A line for each class, with an entry for each option; and the case's own probability of its answer."""
    probabilities = case.model.probabilities(np.vstack([case.with_values(np.array([column]), options), case.x]))
    return probabilities[:-1].T, float(probabilities[-1, label])


def _caption(case: Case, column: int) -> str:
    filled = ", taken as typical" if case.is_filled[column] else ""
    return f"This case has {case.described(column)}{filled}. Its other columns stay as they are."


def _notable(probabilities: Floats, label: int) -> tuple[int, ...]:
    """Of two classes, the other would only mirror the first."""
    peaks = probabilities.max(axis=1) * (len(probabilities) > 2)
    others = [at for at in np.argsort(-peaks, kind="stable").tolist() if at != label and peaks[at] >= _NOTABLE]
    return (label, *others[: _MOST_CLASSES - 1])
