"""Gathering a table's frames into sequences: the rows that share an ID, or the cells of each row."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from lvqstudio.data.column import Column, Indices, Kind, Role
from lvqstudio.data.table import Frames, SequenceLayout, Table, distinct_names
from lvqstudio.data.values.convert import coded, convert
from lvqstudio.errors import InputError
from lvqstudio.phrases import shown

SERIES_CHANNEL = "value"
_DIGITS = re.compile(r"\d+(?:[.,]\d+)?")


def gathered(table: Table, layout: SequenceLayout | None) -> Table:
    """A row for each sequence, with the columns that do not change within one. The same table each time."""
    if layout is None or table.frames:
        return table
    if layout not in table.gathered:
        # With setdefault, threads that arrive together get the same table.
        table.gathered.setdefault(layout, _of_cells(table, layout) if layout.series else _of_rows(table, layout))
    return table.gathered[layout]


def require_steady(cases: Table, name: str) -> None:
    """Refuse a class or a group that changes within a sequence."""
    frames = cases.frames
    if frames and name not in cases.by_name and name in frames.source.by_name:
        codes, owners = (coded(frames.source.column(each))[0] for each in (name, frames.layout.sequence or name))
        stray = int(np.argmax((codes >= 0) & (codes != _max_by_owner(codes, owners)[owners])))
        sequence = _sequence_name(frames.source, frames.layout, stray)
        windows = "cut it into windows, " if frames.source.column(name).role is Role.CLASS else ""
        raise InputError(
            f"In {cases.name}, “{name}” changes within the sequence {sequence}. "
            f"A sequence needs one value of it: correct the rows, {windows}or give each part its own name."
        )


def _of_rows(table: Table, layout: SequenceLayout) -> Table:
    assert layout.sequence
    owners = pd.factorize(_complete_column(table, layout.sequence).values)[0].astype(np.intp)
    order = np.argsort(owners, kind="stable") if layout.time is None else _time_order(table, layout, owners)
    lengths = np.bincount(owners)
    kept = []
    for column in table.columns:
        if column.role is Role.FEATURE and column.kind is Kind.NUMERIC and _plainly_varies(column, order, lengths):
            continue
        codes = pd.factorize(column.values)[0] if column.kind is not Kind.NOMINAL else column.values
        if ((codes < 0) | (codes == _max_by_owner(codes, owners)[owners])).all():
            rows = _max_by_owner(np.where(codes < 0, -1, np.arange(len(codes))), owners)
            steady = column.take(np.where(rows < 0, order[np.cumsum(lengths) - 1], rows))
            if column.name == layout.sequence:
                steady = replace(steady, window=0, role=Role.GROUP if column.suffix_parts else Role.ID)
            kept.append(steady)
    weights = None if table.weights is None else np.bincount(owners, table.weights) / lengths
    in_order = table if (order == np.arange(len(order))).all() else table.take(order)
    whole = _sequence_table(replace(table, weights=weights), kept, table, layout, in_order.columns, lengths, owners)
    return _windows(whole, order) if layout.window else whole


def _windows(whole: Table, order: Indices) -> Table:
    """A sequence that is shorter than a window is one. The rows after the last whole window get its answer."""
    frames = whole.frames
    assert frames
    assert frames.layout.sequence
    length, lengths = frames.layout.window, frames.stops - frames.starts
    counts = np.maximum(lengths // length, 1)
    firsts, recordings = np.cumsum(counts) - counts, np.repeat(np.arange(len(counts)), counts)
    places = np.arange(len(recordings)) - firsts[recordings]
    starts = frames.starts[recordings] + places * length
    stops = np.minimum(starts + length, frames.stops[recordings])
    owners = np.empty_like(frames.owners)
    owners[order] = np.searchsorted(starts, np.arange(len(order)), "right") - 1
    frames = replace(frames, starts=starts, stops=stops, owners=owners)

    *steady, count = (column.take(recordings) for column in whole.columns)
    if not whole.with_role(Role.GROUP):
        steady = [replace(c, role=Role.GROUP) if c.name == frames.layout.sequence else c for c in steady]
    if (labels := frames.table.class_column) and labels.name not in whole.by_name:
        steady.append(_by_window(labels, frames))
    codes, names = coded(whole.column(frames.layout.sequence or ""))
    texts = [f"{names[code]} window {at + 1}" for code, at in zip(codes[recordings], places.tolist(), strict=True)]
    name = Column(
        distinct_names([*frames.source.by_name, "window"])[-1], Kind.TEXT, np.array(texts, object), role=Role.ID
    )
    columns = (name, *steady, replace(count, values=(stops - starts).astype(float)))
    weights = None if whole.weights is None else whole.weights[recordings]
    return replace(whole, columns=columns, weights=weights, frames=frames)


def _by_window(labels: Column, frames: Frames) -> Column:
    """For a class that changes within a recording. A window in which it changes, or is partly missing, has none."""
    codes = coded(labels)[0]
    changes = np.append(0, np.cumsum(codes[1:] != codes[:-1]))
    return labels.take(frames.starts).with_missing(changes[frames.stops - 1] > changes[frames.starts])


def _of_cells(table: Table, layout: SequenceLayout) -> Table:
    """Empty cells at either end are no part of the series. A new file may have more or fewer numbered columns."""
    table.column(layout.series[0])  # raises if the table lacks it
    patterns = {_DIGITS.sub("0", name) for name in layout.series}
    numbered = len(patterns) == 1 and not table.with_role(Role.SERIES)
    names = [name for name in table.by_name if _DIGITS.sub("0", name) in patterns] if numbered else layout.series
    values = np.column_stack([convert(table.column(name), Kind.NUMERIC).values for name in names])
    filled = ~np.isnan(values)
    inside = np.logical_or.accumulate(filled, axis=1) & np.logical_or.accumulate(filled[:, ::-1], axis=1)[:, ::-1]
    inside[:, 0] |= ~inside.any(axis=1)
    channel = Column(SERIES_CHANNEL, Kind.NUMERIC, values[inside], unit=table.column(names[0]).unit)
    in_series = set(names)
    kept = [column for column in table.columns if column.name not in in_series]
    return _sequence_table(table, kept, table, layout, (channel,), inside.sum(axis=1), np.arange(len(table)))


def _sequence_table(
    like: Table,
    kept: list[Column],
    source: Table,
    layout: SequenceLayout,
    frames: tuple[Column, ...],
    lengths: Indices,
    owners: Indices,
) -> Table:
    stops, own = np.cumsum(lengths), np.repeat(np.arange(len(lengths)), lengths)
    table = Table(source.name, tuple(_interpolate(column, own) for column in frames))
    count = Column(
        distinct_names([*source.by_name, "time points"])[-1], Kind.NUMERIC, lengths.astype(float), role=Role.IGNORED
    )
    return replace(like, columns=(*kept, count), frames=Frames(source, layout, table, stops - lengths, stops, owners))


def _interpolate(column: Column, owners: Indices) -> Column:
    """Fill missing numbers linearly from their neighbours in the same sequence, and never from another."""
    if column.kind is not Kind.NUMERIC:
        return column
    missing = column.is_missing()
    if not missing.any() or missing.all():
        return column
    known, at = np.flatnonzero(~missing), np.flatnonzero(missing)
    after = np.searchsorted(known, at)
    left, right = known[np.maximum(after - 1, 0)], known[np.minimum(after, len(known) - 1)]
    left, right = np.where(owners[left] == owners[at], left, right), np.where(owners[right] == owners[at], right, left)
    values, share = column.values.copy(), (at - left) / np.maximum(right - left, 1)
    values[at] = np.where(owners[left] == owners[at], values[left] + (values[right] - values[left]) * share, np.nan)
    return replace(column, values=values)


def _time_order(table: Table, layout: SequenceLayout, owners: Indices) -> Indices:
    assert layout.time
    column = _complete_column(table, layout.time)
    times = (column if column.kind is Kind.DATE else convert(column, Kind.NUMERIC)).values
    onward = np.where(np.diff(owners) == 0, times[1:] > times[:-1], np.diff(owners) > 0)
    if onward.all():
        return np.arange(len(owners))
    order = np.lexsort((times, owners))
    twice = (np.diff(owners[order]) == 0) & (times[order][1:] == times[order][:-1])
    if twice.any():
        first, second = int(order[twice.argmax()]), int(order[twice.argmax() + 1])
        raise InputError(
            f"In {table.name}, rows {first + 1:,} and {second + 1:,} are both in the sequence "
            f"{_sequence_name(table, layout, first)} at the same “{layout.time}”. Give each sequence its own name, or "
            "remove one of the rows."
        )
    return order


def _complete_column(table: Table, name: str) -> Column:
    column = table.column(name)
    missing = column.is_missing()
    if missing.any():
        raise InputError(
            f"Row {missing.argmax() + 1:,} of {table.name} has no “{name}”, so its place in a sequence is unknown. "
            "Fill in that column in every row."
        )
    return column


def _plainly_varies(column: Column, order: Indices, lengths: Indices) -> bool:
    """A look at the longest sequence spares the full check for most channels."""
    stop = lengths[: lengths.argmax() + 1].sum()
    values = column.values[order[stop - lengths.max() : stop]]
    return bool(np.fmax.reduce(values) > np.fmin.reduce(values))


def _max_by_owner(values: Indices, owners: Indices) -> Indices:
    greatest = np.full(owners.max() + 1, -1)
    np.maximum.at(greatest, owners, values)
    return greatest


def _sequence_name(table: Table, layout: SequenceLayout, row: int) -> str:
    codes, labels = coded(table.column(layout.sequence or "").take(np.array([row])))
    return shown(labels[codes[0]])
