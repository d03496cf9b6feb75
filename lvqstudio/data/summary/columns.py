"""Plain results for the Data page to draw."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lvqstudio.data import limits
from lvqstudio.data.column import Column, Indices, Kind
from lvqstudio.data.summary.axes import Axis, Scale, Ticks
from lvqstudio.data.table import Table
from lvqstudio.data.values.convert import as_numbers, coded, days, natural_order
from lvqstudio.data.values.dates import DATE_TYPE, MILLISECONDS_A_DAY, date_texts, finest_unit
from lvqstudio.data.values.numbers import number_text
from lvqstudio.phrases import counted

MOST_BARS = 40
NO_CLASS = "(no class)"
_MOST_WILD_POINTS = 100  # that are added to a sample


@dataclass(frozen=True)
class ColumnSummary:
    missing: int
    extent: str  # such as "4.3 to 7.9" or "3 labels"


@dataclass(frozen=True)
class ClassBalance:
    classes: tuple[str, ...]
    counts: tuple[int, ...]
    shares: tuple[float, ...]  # of the rows that have a class
    unlabelled: int


@dataclass(frozen=True, eq=False)
class Histogram:
    axis: Axis
    edges: NDArray[np.float64]  # one more than there are bars
    classes: tuple[str, ...]  # the classes that have rows, then NO_CLASS if any row needs it
    counts: Indices  # classes × bars
    missing: int
    wild_bars: tuple[int, ...] = ()  # at either end, for values that lie off the axis


@dataclass(frozen=True, eq=False)
class Scatter:
    x_axis: Axis
    y_axis: Axis
    x: NDArray[np.float64]
    y: NDArray[np.float64]
    classes: tuple[str, ...]  # as in Histogram
    class_codes: NDArray[Any]  # indices into `classes`
    rows: Indices
    complete_rows: int  # those with a value in both columns, of which `rows` is a sample
    off: NDArray[np.int8]  # for each point, −1, 0 or 1 along x and along y: the side on which it lies off the axes
    columns: tuple[Column, Column]


def summarise(column: Column) -> ColumnSummary:
    known = column.values[~column.is_missing()]
    if not len(known):
        extent = "empty"
    elif column.kind is Kind.NUMERIC:
        extent = f"{_short(known.min())} to {_short(known.max())}"
    elif column.kind is Kind.DATE:
        extent = " to ".join(date_texts(np.array([known.min(), known.max()]), "D"))
    else:
        extent = counted(column.distinct(), "labels" if column.kind is Kind.NOMINAL else "texts")
    return ColumnSummary(len(column.values) - len(known), extent)


def _short(value: float) -> str:
    return f"{value:,.0f}" if 1e6 <= abs(value) < 1e15 else f"{value:.6g}"


def class_balance(table: Table) -> ClassBalance | None:
    column = _class_column(table)
    if column is None:
        return None
    counts = column.counts()
    shares = counts / max(1, counts.sum())
    return ClassBalance(column.levels, tuple(counts.tolist()), tuple(shares.tolist()), int(column.is_missing().sum()))


def histogram(table: Table, name: str) -> Histogram:
    column = table.column(name)
    wild_bars: tuple[int, ...] = ()
    if column.kind is Kind.NUMERIC:
        scale, edges, wild_bars = _number_bars(column.values)
        axis, positions = scale.axis(column.title), scale.places(column.values)
    else:
        axis, positions, _ = _positions(column)
        count = len(axis.ticks)
        edges = np.linspace(-0.5, count - 0.5, count + 1) if axis.named else _edges(positions[~np.isnan(positions)])
    known = ~np.isnan(positions)
    positions = positions[known]
    bars = len(edges) - 1
    classes, codes = _classes(table)
    cells = codes[known] * bars + np.searchsorted(edges[1:-1], positions, side="right")
    counts = np.bincount(cells, minlength=len(classes) * bars).reshape(len(classes), bars)
    return Histogram(axis, edges, classes, counts, len(table) - len(positions), wild_bars)


def _number_bars(values: NDArray[Any]) -> tuple[Scale, NDArray[np.float64], tuple[int, ...]]:
    """The scale, the bars' edges along it, and the bars that stand apart for wild values."""
    scale = Scale.of(values)
    tame = values[(values >= scale.low) & (values <= scale.high)].astype(float)
    if scale.is_straight:
        edges = _edges(tame)
    else:
        edges = _edges(scale.places(tame))
        if step := _step(tame):  # no bar may lie between two values that can occur
            inner, (first, last) = np.floor(scale.values(edges[1:-1]) / step), np.array([scale.low, scale.high]) / step
            edges = np.unique(scale.places((np.append([first - 1, last], inner).round() + 0.5) * step))
    if not scale.wild:
        return scale, edges, ()
    low, high = scale.values(edges[[0, -1]]).tolist()
    scale = replace(scale, low=low, high=high)
    (first, last), below, above = scale.edges, scale.wild[0] < low, scale.wild[-1] > high
    bar = (last - edges[-1]) * np.array([-0.25, 0.25])
    edges[-1] = np.nextafter(edges[-1], np.inf)  # so that the greatest value stays in its bar
    edges = np.concatenate([first + bar if below else [], edges, last + bar if above else []])
    return scale, edges, tuple(compress((0, len(edges) - 2), (below, above)))


def _step(values: NDArray[np.float64]) -> float:
    """1 for whole numbers, 0.1 for those with one decimal, and so on; 0 if they have many."""
    is_small = np.abs(values).max() < 1e15
    return next((10.0**-digits for digits in range(4) if is_small and (values == values.round(digits)).all()), 0.0)


def _edges(values: NDArray[np.float64]) -> NDArray[np.float64]:
    low, high = (values.min(), values.max()) if len(values) else (0.0, 0.0)
    most = int(np.clip(1.5 * np.sqrt(len(values)), 5, MOST_BARS))
    if low == high:
        return np.asarray(np.array([-0.5, 0.5]) * max(1.0, abs(low) / 1000) + low)
    if _step(values) == 1:
        # Each bar spans the same number of whole numbers, or the bars would form a comb.
        width = 1 if high - low < MOST_BARS else np.ceil((high - low + 1) / most)
        return np.asarray(low - 0.5 + width * np.arange((high - low) // width + 2))
    steps = np.linspace(0, 1, most + 1)
    return np.asarray(low * (1 - steps) + high * steps)


def scatter(table: Table, x_name: str, y_name: str, most_points: int = 5000) -> Scatter:
    """The same sample each time, with the wild values. Points on an axis of labels are spread out a little."""
    columns = table.column(x_name), table.column(y_name)
    (x_axis, x, x_off), (y_axis, y, y_off) = map(_positions, columns)
    off = np.column_stack([x_off, y_off])
    complete = np.flatnonzero(~(np.isnan(x) | np.isnan(y)))
    random = np.random.default_rng(0)
    wild = complete[off[complete].any(axis=1)][:_MOST_WILD_POINTS]
    rows = np.union1d(random.choice(complete, min(most_points, len(complete)), replace=False), wild)
    x, y = x[rows], y[rows]
    for values, column in zip((x, y), columns, strict=True):
        jitter = random.uniform(-0.25, 0.25, len(rows))
        if column.kind in (Kind.NOMINAL, Kind.TEXT):
            values += jitter
    classes, codes = _classes(table)
    return Scatter(x_axis, y_axis, x, y, classes, codes[rows], rows, len(complete), off[rows], columns)


def sort_order(column: Column, descending: bool = False) -> Indices:
    """Row numbers in the order of a column. Missing values come last, and ties keep their order."""
    if column.kind in (Kind.NUMERIC, Kind.DATE):
        keys = as_numbers(column)
    elif column.kind is Kind.NOMINAL:  # the user may have put its labels in order
        keys = np.where(column.is_missing(), np.nan, column.values)
    else:
        codes, labels = coded(column)
        words: list[Any] = list(map(natural_order if len(labels) <= limits.MAX_LABELS else str.casefold, labels))
        ranks = np.argsort(sorted(range(len(labels)), key=words.__getitem__))
        keys = np.append(ranks, np.nan)[codes]
    return np.argsort(-keys if descending else keys, kind="stable")


def cell_text(column: Column, row: int) -> str:
    """A cell as it is shown, on one line. A missing one is empty."""
    value = column.values[row]
    if column.kind is Kind.NUMERIC:
        return "" if np.isnan(value) else number_text(float(value))
    if column.kind is Kind.DATE:
        cell = column.values[[row]]
        return "" if np.isnat(value) else date_texts(cell, finest_unit(cell))[0]
    if column.kind is Kind.NOMINAL:
        value = column.levels[value] if value >= 0 else None
    return " ".join((value or "").splitlines())


def _class_column(table: Table) -> Column | None:
    column = table.class_column
    return column if column and column.kind is Kind.NOMINAL and len(column.levels) <= limits.MAX_CLASSES else None


def _classes(table: Table) -> tuple[tuple[str, ...], Indices]:
    column = _class_column(table)
    if column is None:
        return (NO_CLASS,), np.zeros(len(table), np.intp)
    present = column.counts() > 0
    classes = tuple(compress(column.levels, present))
    codes = np.append(np.cumsum(present) - 1, len(classes))[column.values]
    if column.is_missing().any():
        classes += (NO_CLASS,)
    return classes, codes


def _positions(column: Column) -> tuple[Axis, NDArray[np.float64], NDArray[np.int8]]:
    """Where each row lies along an axis, with NaN where missing, and the side on which it lies off the axis."""
    if column.kind is Kind.NUMERIC:
        scale = Scale.of(column.values)
        return scale.axis(column.title), scale.places(column.values), scale.sides(column.values)
    sides = np.zeros(len(column.values), np.int8)
    if column.kind is Kind.DATE:
        positions = days(column.values)
        return Axis(column.title, _date_ticks(positions[~np.isnan(positions)]), from_places=dates_of), positions, sides
    codes, labels = coded(column)
    shown = np.arange(len(labels))
    if len(labels) > MOST_BARS:
        counts = np.bincount(codes[codes >= 0], minlength=len(labels))
        shown = np.sort(np.argsort(-counts, kind="stable")[: MOST_BARS - 1])
    names = [labels[i] for i in shown.tolist()]
    if others := len(labels) - len(shown):
        names.append(f"({others:,} others)")
    places = np.append(np.full(len(labels), float(len(shown))), np.nan)
    places[shown] = np.arange(len(shown))
    ticks = tuple((float(i), name) for i, name in enumerate(names))
    return Axis(column.title, ticks, named=True), places[codes], sides


def dates_of(days: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(np.round(days * MILLISECONDS_A_DAY)).astype(DATE_TYPE)


def _date_ticks(positions: NDArray[np.float64]) -> Ticks:
    if not len(positions):
        return ()
    places = np.linspace(positions.min(), positions.max(), 5)
    daily = np.ptp(places) >= 4 or not (positions % 1).any()
    places = np.unique(np.round(places) if daily else places)
    return tuple(zip(places.tolist(), date_texts(dates_of(places), "D" if daily else "s"), strict=True))
