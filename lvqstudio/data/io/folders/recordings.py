"""Files of one recording each as a long table: a row for each time point, and a column for each channel."""

from collections import Counter
from dataclasses import replace

import numpy as np

from lvqstudio.data import limits
from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.io.folders.case_file import CaseFile, LeftOut, names_time, runs_one_way
from lvqstudio.data.io.job import ReadJob
from lvqstudio.data.options import FILE_COLUMN
from lvqstudio.data.preparation.ids import loose_text
from lvqstudio.data.roles.names import hints_at_class
from lvqstudio.data.table import Table, distinct_names
from lvqstudio.data.values.convert import as_numbers, convert, nominal_from
from lvqstudio.phrases import counted, listed

_USUAL_SHARE = 0.8  # a channel that fewer files have is left out, and otherwise the files that lack it are
_OTHER_RATE = 1.1

Key = tuple[str, str, Kind]


def recordings_table(job: ReadJob, files: list[CaseFile], left_out: LeftOut) -> Table | None:
    """The column that orders each file's rows has the role of time, and the files' names are an ID."""
    if not files:
        return None
    files = _with_usual_names(job, files)
    keyed = {file: {_key(column): column for column in file.columns} for file in job.paced(files)}
    counts = Counter(key for own in keyed.values() for key in own)
    commonest = Counter(tuple(own) for own in keyed.values()).most_common(1)[0][0]
    keys = [key for key in commonest if counts[key] >= _USUAL_SHARE * len(files)]
    # Without names, a file with a column more or less does not tell which it is.
    is_named = 2 * sum(file.named for file in files) > len(files)
    example = next(own for own in keyed.values() if tuple(own) == commonest)
    if not (is_named and any(key[2] is Kind.NUMERIC and not names_time(example[key]) for key in keys)):
        keys = list(commonest)
    for file in files:
        if lacking := [example[key].title for key in keys if key not in keyed[file]]:
            left_out.add(file.name, f"lacks {listed(lacking, 3)}")
            del keyed[file]
        elif not (is_named and file.named) and len(file.columns) != len(commonest):
            left_out.add(file.name, "has other columns than the rest")
            del keyed[file]
    if extra := {column.title: None for own in keyed.values() for key, column in own.items() if key not in keys}:
        job.note(f"Only some of the files have {listed(extra)}, which {'is' if len(extra) == 1 else 'are'} not used.")
    lengths = list(map(len, keyed))
    limits.check_shape(job.name, sum(lengths), len(keys) + 1)
    parts = [[own[key] for own in keyed.values()] for key in keys]
    names = distinct_names([FILE_COLUMN, *(example[key].name for key in keys)])[1:]
    columns = [
        replace(example[key], name=name, values=np.concatenate([part.values for part in own]))
        for key, name, own in zip(keys, names, job.paced(parts), strict=True)
    ]
    columns = _with_roles(job, columns, parts, list(keyed))
    return job.table([_file_column(list(keyed), lengths), *columns], named=is_named)


def _key(column: Column) -> Key:
    return loose_text(column.name), loose_text(column.unit), column.kind


def _with_usual_names(job: ReadJob, files: list[CaseFile]) -> list[CaseFile]:
    """A lone channel is the same under any name, as are the columns of a file that has lost its header."""
    layouts = [tuple(column.name for column in file.columns) for file in files]
    usual = files[layouts.index(Counter(layouts).most_common(1)[0][0])]
    has_one_channel = len(usual.columns) - (usual.axis is not None) == 1

    def is_renamed(file: CaseFile) -> bool:
        if len(file.columns) != len(usual.columns) or set(map(_key, file.columns)) == set(map(_key, usual.columns)):
            return False
        units_agree = all(a.unit == b.unit for a, b in zip(file.columns, usual.columns, strict=True))
        is_lone_channel = has_one_channel and units_agree and bool(file.axis) == bool(usual.axis)
        return is_lone_channel or not (file.named and usual.named)

    renamed = {
        file: [replace(c, name=like.name, unit=like.unit) for c, like in zip(file.columns, usual.columns, strict=True)]
        for file in filter(is_renamed, job.paced(files))
    }
    if renamed:
        job.note(
            f"The columns of {listed((file.name for file in renamed), 3)} have other names or none, and were taken "
            f"to be those of “{usual.name}”, in the same order."
        )
    return [replace(file, columns=renamed[file], named=usual.named) if file in renamed else file for file in files]


def _with_roles(job: ReadJob, columns: list[Column], parts: list[list[Column]], files: list[CaseFile]) -> list[Column]:
    result: list[Column] = []
    unused = []
    for column, own in zip(job.paced(columns), parts, strict=True):
        is_label = column.kind is Kind.TEXT or hints_at_class(column.name)
        if is_label and all(part.distinct() <= 1 for part in own) and column.distinct() <= limits.MAX_CLASSES:
            result.append(convert(column, Kind.NOMINAL))  # it describes the whole recording
            continue
        is_clock = len(columns) > 1 and column.kind is not Kind.TEXT and _is_clock(column, own, not result)
        has_time = any(each.role is Role.TIME for each in result)
        if is_clock and not has_time and all((np.diff(as_numbers(part)) > 0).all() for part in own):
            _note_rates(job, own, files)
            result.append(column.as_role(Role.TIME))
        elif is_clock or column.kind is not Kind.NUMERIC:
            unused.append(column.name)
            result.append(column.as_role(Role.IGNORED))
        else:
            result.append(column)
    if unused:
        job.note(f"Not taken as channels: {listed(unused)}. The time points are in the order of each file's lines.")
    return result


def _is_clock(column: Column, parts: list[Column], is_first: bool) -> bool:
    if names_time(column):
        return column.kind is Kind.DATE or all(np.mean(np.diff(part.values) >= 0) > 0.5 for part in parts)
    return is_first and 2 * sum(map(runs_one_way, parts)) > len(parts)


def _note_rates(job: ReadJob, times: list[Column], files: list[CaseFile]) -> None:
    steps = np.array([np.ptp(as_numbers(time)) / (len(time.values) - 1) for time in times])
    ratios = steps / np.median(steps)
    if odd := [files[at].name for at in np.flatnonzero(np.maximum(ratios, 1 / ratios) > _OTHER_RATE)]:
        job.note(
            f"The sampling rate differs from the usual one in {counted(len(odd), 'files')}: {listed(odd, 3)}. "
            "Nothing was resampled."
        )


def _file_column(files: list[CaseFile], lengths: list[int]) -> Column:
    names, owners = [file.name for file in files], np.repeat(np.arange(len(files)), lengths)
    if len(names) > limits.MAX_LABELS:
        return Column(FILE_COLUMN, Kind.TEXT, np.array(names, object)[owners], role=Role.ID)
    return nominal_from(FILE_COLUMN, owners, names).as_role(Role.ID)
