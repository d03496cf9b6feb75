"""Spectra of a later file, brought to the positions at which those of training were measured."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.matching.pairing import pair_columns
from lvqstudio.data.matching.schema import Schema, Source, Use
from lvqstudio.data.options import FileKind
from lvqstudio.data.table import Note, Table
from lvqstudio.data.values.axis import FEWEST_BANDS, covered
from lvqstudio.data.values.bands import FEWEST_IN_ONE_UNIT, BandAxis
from lvqstudio.errors import InputError

_COARSEST = 5  # times the step of training
_WIDEST_HOLE = 3.5  # times the greater of the two steps
_SAME = 0.02  # of a step
_EXAMPLE_ROWS = 50
_FAR_WIDER, _UNLIKE = 1.8, 0.5  # a ratio of two ranges, and a correlation


def on_training_grid(schema: Schema, table: Table) -> Table:
    """The same table, unless it holds spectra on another axis. Nothing is ever extrapolated."""
    if schema.file_kind is not FileKind.SPECTRA or not table.named:
        return table
    names = schema.names or [source.name for source in schema.sources]
    ours = BandAxis.of(names, schema.axis_unit, FEWEST_BANDS)
    numeric = [column.name if column.kind is Kind.NUMERIC else "" for column in table.columns]
    theirs = BandAxis.of(numeric, table.conventions.axis_unit, FEWEST_BANDS)
    if ours is None or theirs is None or ours.is_counted or not ours.may_be_spectral:
        return table
    if len(ours) < FEWEST_IN_ONE_UNIT and not (ours.unit or table.conventions.files):
        return table
    if ours.unit and theirs.unit and ours.unit != theirs.unit:
        raise InputError(
            f"The axis of {table.name} is in another unit: it covers {theirs.extent}, and that of training "
            f"{ours.extent}. Export it in {ours.unit}."
        )
    inputs = {source.name: source for source in schema.sources if source.use is Use.INPUT}
    is_needed = np.array([names[at] in inputs for at in ours.places])
    sources = [inputs[names[at]] for at in ours.places[is_needed]]
    paired = pair_columns(schema, table, {})
    if theirs.is_counted or all(source.name in paired for source in sources) or not _are_spectra(ours, sources):
        return table
    bands = [table.columns[at] for at in theirs.places]
    positions, grid = _positions(theirs, ours), ours.positions[is_needed]
    _require_cover(table.name, theirs, positions, ours, is_needed)
    lines, is_exact = _interpolated(positions, bands, grid, _SAME * ours.step)
    _require_likeness(table.name, theirs, ours, sources, lines)
    units = {band.unit for band in bands} - {theirs.unit}
    unit = units.pop() if len(units) == 1 else ""
    new = [Column(each.name, Kind.NUMERIC, line, unit=unit) for each, line in zip(sources, lines, strict=True)]
    others = set(table.columns).difference(bands)
    table = replace(table, columns=(*(column for column in table.columns if column in others), *new))
    if is_exact:
        return table
    text = (
        f"Its spectra have {len(theirs):,} points over {theirs.extent}, and were interpolated linearly to the model's "
        f"{len(grid):,} over {ours.text(grid[0], grid[-1])}."
    )
    if theirs.step > 1.5 * ours.step:
        text += f" Their step is {theirs.step / ours.step:.2g} times that of training, so narrow peaks may be lost."
    return table.with_notes(Note(text))


def _medians(sources: list[Source]) -> NDArray[Any]:
    return np.array([each.quantiles[len(each.quantiles) // 2] if each.quantiles else np.nan for each in sources])


def _are_spectra(ours: BandAxis, sources: list[Source]) -> bool:
    """Nothing lies between numbered genes or doses. Older models keep no values, and there the names must do."""
    medians = _medians(sources)
    return len(sources) >= FEWEST_BANDS and (np.isnan(medians).all() or ours.holds_spectra(medians[None]))


def _positions(theirs: BandAxis, ours: BandAxis) -> NDArray[Any]:
    """Those of training, if theirs are the same ones in fewer digits, or the other way round."""
    if len(theirs) != len(ours):
        return theirs.positions
    aligned = ours.positions if ours.descends == theirs.descends else ours.positions[::-1]
    for decimals in range(5):
        is_only_one_rounded = sum((each == each.round(decimals)).all() for each in (aligned, theirs.positions)) == 1
        rounding = min(0.501 * 10.0**-decimals, 0.45 * ours.step)
        if is_only_one_rounded and np.abs(aligned - theirs.positions).max() <= rounding:
            return aligned
    return theirs.positions


def _require_cover(
    file: str, theirs: BandAxis, positions: NDArray[Any], ours: BandAxis, is_needed: NDArray[np.bool_]
) -> None:
    grid = ours.positions[is_needed]
    ranges = f"The spectra of {file} cover {theirs.extent}, and the model needs {ours.text(grid[0], grid[-1])}."
    if not (inside := covered(positions, grid)).all():
        if inside.mean() < 0.5 and not (ours.unit and theirs.unit):
            raise InputError(f"{ranges} Is their axis in another unit? Export them as those of training were.")
        raise InputError(
            f"{ranges} Nothing is extrapolated. Export the whole range, or train without the region that they lack."
        )
    order = slice(None, None, -1 if theirs.descends else 1)
    rising, our_steps = positions[order], np.append(ours.usual_steps, ours.usual_steps[-1])[is_needed]
    left = rising.searchsorted(grid).clip(1, len(rising) - 1) - 1
    their_steps = theirs.usual_steps[order][left]
    if (ratio := float(np.median(their_steps / our_steps))) > _COARSEST:
        raise InputError(
            f"{ranges} But their step is {ratio:,.1f} times that of training, which is too coarse to interpolate. "
            "Export them at a finer step."
        )
    is_between = np.minimum(grid - rising[left], rising[left + 1] - grid) > _SAME * ours.step
    is_hole = is_between & (np.diff(rising)[left] > _WIDEST_HOLE * np.maximum(their_steps, our_steps))
    if is_hole.any():
        at = left[is_hole.argmax()]
        raise InputError(
            f"{ranges} But they have no values within {theirs.text(*rising[at : at + 2][order])}. Export them whole, "
            "or train with that region left out."
        )


def _interpolated(
    positions: NDArray[Any], bands: list[Column], grid: NDArray[Any], slack: float
) -> tuple[list[NDArray[Any]], bool]:
    """The values at each position of the grid, and whether every one of those was measured."""
    order = np.argsort(positions)
    rising, lines, is_exact = positions[order], [], True
    lefts = rising.searchsorted(grid).clip(1, len(rising) - 1) - 1
    for position, at in zip(grid.tolist(), lefts.tolist(), strict=True):
        low, high = bands[order[at]].values, bands[order[at + 1]].values
        before, after = position - rising[at], rising[at + 1] - position
        if min(before, after) <= slack:
            lines.append(low if before < after else high)
        else:
            lines.append((low * after + high * before) / (before + after))
            is_exact = False
    return lines, is_exact


def _require_likeness(
    file: str, theirs: BandAxis, ours: BandAxis, sources: list[Source], lines: list[NDArray[Any]]
) -> None:
    """400 to 4,000 cm⁻¹ seems to cover 1,100 to 2,500 nm. Where a unit is not stated, only the shape can tell."""
    if (ours.unit and theirs.unit) or np.ptp(theirs.positions) < _FAR_WIDER * np.ptp(ours.positions):
        return
    examples = np.array([line[:: math.ceil(len(line) / _EXAMPLE_ROWS)] for line in lines])
    pair = np.stack([_medians(sources), pd.DataFrame(examples).median(axis=1).to_numpy()])
    pair = pair[:, ~np.isnan(pair).any(axis=0)]
    if pair.size and np.ptp(pair, axis=1).all() and np.corrcoef(pair)[0, 1] < _UNLIKE:
        raise InputError(
            f"The axis of {file} seems to be in another unit: it covers {theirs.extent}, that of training "
            f"{ours.extent}, and the spectra are not alike there. Export them as those of training were."
        )
