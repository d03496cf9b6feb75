"""The numbers behind each kind of plot, as a table."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from lvqstudio.analysis.explanation.column_curve import ColumnCurve
from lvqstudio.analysis.explanation.waterfall import Waterfall
from lvqstudio.analysis.lesson.slides import Slide
from lvqstudio.analysis.projection.projection import PlaneView
from lvqstudio.analysis.projection.som_grids import GridPicture
from lvqstudio.analysis.prototypes.bars import Bars
from lvqstudio.analysis.prototypes.profiles import Profiles
from lvqstudio.analysis.prototypes.relevances import LabelledMatrix
from lvqstudio.analysis.prototypes.summaries import PrototypeCard
from lvqstudio.analysis.scoring.charts import Chart
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.data.column import Column, Kind
from lvqstudio.data.summary.axes import Axis
from lvqstudio.data.summary.columns import Histogram, Scatter
from lvqstudio.data.table import Table, distinct_names
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.points import dense
from lvqstudio.errors import InputError
from lvqstudio.model.training.choice import SizeScore

Content = TypeVar("Content")
_KINDS = {"U": Kind.TEXT, "O": Kind.TEXT, "M": Kind.DATE}
_ENDS = "95 % CI, lower", "95 % CI, upper"
_BOX = "5th percentile", "first quartile", "median", "third quartile", "95th percentile"


def later(make: Callable[[Content], Table], content: Content | None) -> Callable[[], Table]:
    """What a view's `numbers` gives. It may have no content yet."""

    def table() -> Table:
        if content is None:
            raise InputError("This plot shows nothing yet, so it has no numbers to save.")
        return make(content)

    return table


def table_of(*parts: tuple[str, ArrayLike]) -> Table:
    """From the name and the cells of each column: numbers, dates or text."""
    columns = []
    for name, (_, cells) in zip(distinct_names(name for name, _ in parts), parts, strict=True):
        values = np.asarray(cells)
        kind = _KINDS.get(values.dtype.kind, Kind.NUMERIC)
        if kind is Kind.TEXT:
            values = np.array([cell or None for cell in values.tolist()], object)
        elif kind is Kind.NUMERIC:
            values = np.where(np.isfinite(values), values, np.nan).astype(float)
        columns.append(Column(name, kind, values))
    return Table("numbers", tuple(columns))


def of_confusion(evaluation: Evaluation, as_percent: bool) -> Table:
    names = (f"Predicted {name}{' (%)' * as_percent}" for name in evaluation.classes)
    values = 100 * evaluation.shares if as_percent else evaluation.confusion
    return table_of(("True class", evaluation.classes), *zip(names, values.T, strict=True))


def of_matrix(matrix: LabelledMatrix) -> Table:
    names = (f"{name} (%)" for name in matrix.column_names)
    return table_of(("Name", matrix.row_names), *zip(names, 100 * matrix.values.T, strict=True))


def of_chart(chart: Chart) -> Table:
    names, blocks = [], [np.zeros((4, 0))]
    for line in chart.lines:
        names += [line.name or ("" if line.label is None else chart.classes[line.label])] * len(line.x)
        ends = line.band if line.ranges is None else line.ranges
        blocks.append(np.vstack([line.x, line.y, np.full((2, len(line.x)), np.nan) if ends is None else ends]))
    x, y, *interval = np.hstack(blocks)
    known = () if np.isnan(interval).all() else zip(_ENDS, interval, strict=True)
    return table_of(("Curve", names), (chart.across, x), (chart.upright, y), *known)


def of_sizes(measure: str, sizes: Sequence[SizeScore]) -> Table:
    return table_of(
        (measure, [size.size for size in sizes]),
        ("Accuracy (%)", [100 * size.accuracy for size in sizes]),
        ("Standard error", [100 * size.error for size in sizes]),
        ("Method", [size.method for size in sizes]),
    )


def of_bars(bars: Bars) -> Table:
    order = np.argsort(-np.abs(bars.values), kind="stable").tolist()
    ends = () if bars.ranges is None else zip(_ENDS, bars.factor * bars.ranges[:, order], strict=True)
    return table_of(
        ("Name", [bars.names[at] for at in order]),
        (bars.measure, bars.factor * bars.values[order]),
        *ends,
        ("Label", [bars.text(at) for at in order]),
        *([("Folds that kept it", [bars.note(at) for at in order])] if bars.note else []),
    )


def of_waterfall(waterfall: Waterfall) -> Table:
    steps, unit = waterfall.steps(), 100 / waterfall.whole
    sizes = np.array([step.size for step in steps], float)
    return table_of(
        ("Step", [waterfall.start_name, *(step.name for step in steps), waterfall.end_name]),
        ("Change (percentage points)", unit * np.array([np.nan, *sizes, np.nan])),
        ("Predicted probability (%)", unit * (waterfall.start + np.cumsum([0, *sizes, 0]))),
    )


def of_column_curve(curve: ColumnCurve) -> Table:
    names = (f"Probability of {curve.classes[label]} (%)" for label in curve.labels)
    return table_of(_along(curve.axis, curve.places), *zip(names, 100 * curve.probabilities, strict=True))


def of_histogram(histogram: Histogram) -> Table:
    """The bar of the outliers at either end has no outer limit."""
    axis, edges, counts = histogram.axis, histogram.edges, histogram.counts
    if axis.named:
        return table_of(_along(axis, edges[1:] - 0.5), *zip(histogram.classes, counts, strict=True))
    lower, upper, kept = edges[:-1].copy(), edges[1:].copy(), np.ones(len(edges) - 1, bool)
    for bar in histogram.wild_bars:  # an empty bar parts it from the others
        kept[bar - 1 if bar else 1] = False
        lower[bar], upper[bar] = (edges[bar - 1], np.nan) if bar else (np.nan, edges[2])
    name = _along(axis, edges)[0]
    limits = (f"{name}, from", axis.values(lower[kept])), (f"{name}, below", axis.values(upper[kept]))
    return table_of(*limits, *zip(histogram.classes, counts[:, kept], strict=True))


def of_scatter(scatter: Scatter) -> Table:
    columns = [column.take(scatter.rows) for column in scatter.columns]
    cells = [np.array(each.levels)[each.values] if each.kind is Kind.NOMINAL else each.values for each in columns]
    classes = np.array(scatter.classes)[scatter.class_codes]
    return table_of(*zip((column.title for column in columns), cells, strict=True), ("Class", classes))


def of_plane(view: PlaneView, classes: Sequence[str], axes: Sequence[Axis], to_scale: bool = True) -> Table:
    points, corner, size = np.vstack([view.prototypes, view.points]), np.array(view.extent[:2]), view.extent[2:]
    # Along a column's own axis, the place of an outlier only says that it is off the map.
    places = np.where(to_scale | ((points >= corner) & (points <= corner + size)), points, np.nan).T
    return table_of(
        ("Point", ["prototype"] * len(view.prototypes) + ["row"] * len(view.points)),
        ("Class", np.array(classes)[np.append(view.prototype_labels, view.point_labels)]),
        *(_along(axis, along) for axis, along in zip(axes, places, strict=True)),
    )


def of_grid(picture: GridPicture) -> Table:
    across, down = picture.lattice.places.T
    parts: list[tuple[str, ArrayLike]] = [("Unit", 1 + np.arange(len(across))), ("X", across), ("Y", down)]
    parts += [(plane.title or "Value", plane.values) for plane in picture.planes]
    if picture.labels is not None:
        parts.append(("Class", np.array(picture.classes)[picture.labels]))
    if picture.marked is not None and picture.sizes is not None:
        for at, (labels, sizes) in enumerate(zip(picture.marked.T, picture.sizes.T, strict=True), 1):
            parts.append((f"Mark {at}, class", np.where(sizes > 0, np.array(picture.classes)[labels], "")))
            parts.append((f"Mark {at}, area", sizes))
    return table_of(*parts)


def of_profiles(profiles: Profiles, labels: Indices, classes: Sequence[str]) -> Table:
    parts = [_along(profiles.across, profiles.places)]
    if profiles.ends:  # each line has its own axis, and the values are places along it
        parts += zip(("Axis from (0)", "Axis to (1)"), zip(*profiles.ends, strict=True), strict=True)
    parts += zip((classes[label] for label in labels.tolist()), profiles.values, strict=True)
    if profiles.importances is not None:
        parts.append(("Importance (%)", 100 * profiles.importances))
    return table_of(*parts)


def of_images(images: Floats, names: Sequence[str], signed: int | None = None) -> Table:
    rows, columns = 1 + np.indices(images.shape[1:]).reshape(2, -1)
    units = ["percentage points" if at == signed else "shade (0 to 1)" for at in range(len(names))]
    shades = zip(map("{}, {}".format, names, units), images.reshape(len(images), -1), strict=True)
    return table_of(("Row", rows), ("Column", columns), *shades)


def of_card(card: PrototypeCard) -> Table:
    """A line for each number and for each category."""
    words, blocks = [], []
    for summary in card.features:
        count = len(summary.levels) or 1
        words += [(summary.feature.title, summary.text, level) for level in summary.levels or [""]]
        blocks.append(np.full((count, 2, len(_BOX) + 1), np.nan))
        for side, found in enumerate((summary.own, summary.rest)):
            if found is not None and summary.levels:
                blocks[-1][:, side, -1] = 100 * found
            elif found is not None:
                blocks[-1][0, side, :-1] = found
    names = [f"{side}, {what}" for side in ("Its rows", "Rivals' rows") for what in (*_BOX, "share (%)")]
    numbers = np.concatenate(blocks).reshape(len(words), -1).T
    texts = zip(("Column", card.name, "Category"), zip(*words, strict=True), strict=True)
    return table_of(*texts, *(part for part in zip(names, numbers, strict=True) if not np.isnan(part[1]).all()))


def of_slide(slide: Slide) -> Table:
    scene, codebook = slide.scene, slide.codebook
    return table_of(
        ("Point", ["prototype"] * len(codebook) + ["row"] * len(scene.x)),
        ("Class", np.array(scene.classes)[np.append(codebook.labels, scene.rows.y)]),
        *zip(scene.inputs, np.vstack([dense(codebook.prototypes), scene.x]).T, strict=True),
    )


def _along(axis: Axis, places: Floats) -> tuple[str, ArrayLike]:
    return axis.name or axis.title or "Column", axis.values(places)
