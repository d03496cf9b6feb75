"""Files of one spectrum each as a table: a row for each file, and a column for each position on a common axis."""

from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from lvqstudio.data import limits
from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.io.folders.case_file import CaseFile, LeftOut, names_a_spectral_axis, runs_one_way
from lvqstudio.data.io.job import ReadJob
from lvqstudio.data.options import FILE_COLUMN
from lvqstudio.data.table import Table
from lvqstudio.data.values.axis import FEWEST_BANDS, covered, position_text, resample, same_axis
from lvqstudio.errors import InputError
from lvqstudio.phrases import counted, joined, listed

Trait = TypeVar("Trait", bound=Hashable)

_LEAST_COVER = 0.9  # of the usual range
_FEW_FILES = 0.1  # a share that is better left out than allowed to narrow all the others
_MOST_MISSING = 0.2
_OTHER_COLUMNS = "has other columns than the rest"


class _Spectrum(NamedTuple):
    name: str
    axis: NDArray[Any]
    values: NDArray[Any]


def spectra_table(job: ReadJob, files: list[CaseFile], left_out: LeftOut) -> Table | None:
    files = _alike(files, left_out)
    if not files:
        return None
    has_axis = files[0].axis is not None
    unit = next(filter(None, (file.axis_unit for file in files)), "")
    stated = {file.quantity for file in files} - {""}
    job.conventions = replace(job.conventions, axis_unit=unit, quantity=stated.pop() if len(stated) == 1 else "")
    spectra = _without_short_ones(list(map(_spectrum, files)), left_out)
    grid = _common_grid(job, spectra, f" {unit}".rstrip())
    limits.check_shape(job.name, len(spectra), len(grid) + 1)
    lines = np.empty((len(grid), len(spectra)))
    for at, spectrum in enumerate(job.paced(spectra)):
        lines[:, at] = resample(spectrum.axis, spectrum.values, grid)
    _note_doubts(job, files)
    names = Column(FILE_COLUMN, Kind.TEXT, np.array([spectrum.name for spectrum in spectra], object), role=Role.ID)
    bands = (Column(position_text(at), Kind.NUMERIC, line) for at, line in zip(grid.tolist(), lines, strict=True))
    return job.table([names, *bands], named=has_axis)


def _alike(files: list[CaseFile], left_out: LeftOut) -> list[CaseFile]:
    def keep(is_kept: Callable[[CaseFile], object], reason: str) -> list[CaseFile]:
        kept = []
        for file in files:
            if is_kept(file):
                kept.append(file)
            else:
                left_out.add(file.name, reason)
        return kept

    def usual(trait: Callable[[CaseFile], Trait]) -> Trait | None:
        """The commonest among the files that show it."""
        return next((value for value, _ in Counter(filter(None, map(trait, files))).most_common(1)), None)

    files = keep(lambda file: len(file) >= FEWEST_BANDS, f"has fewer than {FEWEST_BANDS} points")
    files = keep(lambda file: file.axis or len(file.numbers) == 1, "has no axis that rises or falls throughout")
    files = keep(lambda file: not _is_bare_axis(file), "has an axis but no values")
    width, name = usual(lambda file: len(file.columns)), usual(lambda file: file.named and file.measured.name)
    files = keep(lambda file: len(file.columns) == width or file.measured.name == name, _OTHER_COLUMNS)
    has_axis = 2 * sum(file.axis is not None for file in files) > len(files)
    files = keep(lambda file: (file.axis is not None) == has_axis, _OTHER_COLUMNS)
    files = keep(lambda file: file.measured.is_missing().mean() <= _MOST_MISSING, "lacks many of its values")
    unit = usual(lambda file: file.axis_unit)
    files = keep(lambda file: file.axis_unit in ("", unit), f"has its axis in another unit than {unit}")
    if not has_axis:
        length = usual(len)
        files = keep(lambda file: len(file) == length, f"has no axis, and not the usual {length} values")
    return files


def _is_bare_axis(file: CaseFile) -> bool:
    column = file.measured
    if file.axis or not runs_one_way(column):
        return False
    steps = np.abs(np.diff(column.values))
    return names_a_spectral_axis(column) or bool(np.ptp(steps) < 0.02 * steps.mean())


def _spectrum(file: CaseFile) -> _Spectrum:
    if file.axis is None:
        return _Spectrum(file.name, np.arange(1.0, len(file) + 1), file.measured.values)
    known = np.flatnonzero(~file.axis.is_missing())
    known = known[np.diff(file.axis.values[known], prepend=np.inf) != 0]
    return _Spectrum(file.name, file.axis.values[known], file.measured.values[known])


def _without_short_ones(spectra: list[_Spectrum], left_out: LeftOut) -> list[_Spectrum]:
    ends = np.sort([spectrum.axis[[0, -1]] for spectrum in spectra])
    low, high = np.median(ends, axis=0)
    is_short = np.minimum(ends[:, 1], high) - np.maximum(ends[:, 0], low) < _LEAST_COVER * (high - low)
    if is_short.sum() > max(_FEW_FILES * len(spectra), len(spectra) > 2):
        return spectra
    for at in np.flatnonzero(is_short):
        left_out.add(spectra[at].name, f"covers only a part of the usual range, {low:g} to {high:g}")
    return [spectrum for spectrum, short in zip(spectra, is_short, strict=True) if not short]


def _common_grid(job: ReadJob, spectra: list[_Spectrum], unit: str) -> NDArray[Any]:
    """The commonest axis, as far as every file covers it."""
    keys = [(len(spectrum.axis), spectrum.axis[0], spectrum.axis[-1]) for spectrum in spectra]
    usual = spectra[keys.index(Counter(keys).most_common(1)[0][0])]
    others = [spectrum for spectrum in job.paced(spectra) if not same_axis(spectrum.axis, usual.axis)]
    inside, narrowing = np.ones(len(usual.axis), bool), []
    for spectrum in job.paced(others):
        if not (own := covered(spectrum.axis, usual.axis)).all():
            inside &= own
            narrowing.append((own.sum(), spectrum.name))
    grid, narrowest = np.asarray(usual.axis[inside]), [name for _, name in sorted(narrowing)]
    if len(grid) < FEWEST_BANDS:
        raise InputError(
            f"The spectra in {job.name} have no range in common: compare {listed([usual.name, *narrowest[:1]])}. "
            "Keep only files that were measured alike, with their axis in one unit."
        )
    if others:
        text = (
            f"The axis differs in {counted(len(others), 'files')}, such as “{others[0].name}”, so the values there "
            f"were interpolated to that of “{usual.name}”."
        )
        if narrowest:
            text += (
                f" Only the range that all cover is kept, {grid[0]:g} to {grid[-1]:g}{unit}: {len(grid):,} of "
                f"{len(inside):,} points. The narrowest is “{narrowest[0]}”."
            )
        job.note(text)
    return grid


def _note_doubts(job: ReadJob, files: list[CaseFile]) -> None:
    first = files[0]
    if unused := [column.name for column in first.columns if column not in (first.axis, first.measured)]:
        job.note(f"The values were taken from the column “{first.measured.name}”, and not from {listed(unused)}.")
    examples = {file.quantity: file.name for file in reversed(files)}
    if len(examples.keys() - {""}) > 1:
        kinds = joined(f"{quantity} in “{name}”" for quantity, name in examples.items() if quantity)
        job.note(f"The files do not hold the same quantity: {kinds}. Export them alike before you train.")
    if lacking := [file.name for file in files if file.measured.is_missing().any()]:
        job.note(f"Some values are missing or are no numbers in {listed(lacking, 3)}.")
