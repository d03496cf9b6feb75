"""The files of SPSS, Stata and SAS, with their value labels and the codes that they declare missing."""

from concurrent.futures import BrokenExecutor
from dataclasses import replace
from datetime import date, datetime, time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lvqstudio.data import limits
from lvqstudio.data.column import Column, Kind
from lvqstudio.data.io.inference.column_kinds import ColumnDraft
from lvqstudio.data.io.inference.draft import FileContext
from lvqstudio.data.io.inference.guess_notes import write_notes
from lvqstudio.data.io.job import ReadJob
from lvqstudio.data.io.parsing.cells import Cells
from lvqstudio.data.io.parsing.readstat import DTA, POR, SAS, SAV, XPORT, Labels, Package, load, unreadable
from lvqstudio.data.roles.names import is_class_name
from lvqstudio.data.table import Table, distinct_names
from lvqstudio.data.values.convert import recoded
from lvqstudio.data.values.dates import DATE_TYPE
from lvqstudio.data.values.numbers import number_text
from lvqstudio.errors import InputError
from lvqstudio.parallel.isolation import call_isolated
from lvqstudio.phrases import listed

_BY_START = {b"$FL2": SAV, b"$FL3": SAV, b"<stata_dta>": DTA, b"HEADER RECORD*******LIB": XPORT}
_BY_EXTENSION = {".sav": SAV, ".zsav": SAV, ".por": POR, ".dta": DTA, ".sas7bdat": SAS, ".xpt": XPORT}


def package_of(start: bytes, extension: str) -> Package | None:
    known = (package for mark, package in _BY_START.items() if start.startswith(mark))
    return next(known, _BY_EXTENSION.get(extension))


def read_statistics(job: ReadJob, file: Path, package: Package, is_packed: bool) -> Table:
    try:
        contents = call_isolated(partial(load, file, job.name, package, is_packed), job.report)
    except BrokenExecutor:
        raise unreadable(job.name, package, "its reader stopped") from None
    frame, labels, with_missing_codes, ordinal = contents
    if frame.empty:
        raise InputError(f"{job.name} has no data rows. Save or export the table again with its rows.")
    job.report(0.8)

    context = FileContext(job, np.arange(1, len(frame) + 1), ".", ".", set())
    columns, labelled = [], []
    for name, (_, series) in zip(job.paced(distinct_names(map(str, frame.columns))), frame.items(), strict=True):
        own = labels.get(name, {}) if job.kinds.get(name) is not Kind.NUMERIC else {}
        if column := _labelled_column(name, series, own, name in job.kinds):
            column = replace(column, is_ordered=name in ordinal)
            labelled.append(name)
        columns.append(column or _column(name, series, context))
    if labelled:
        coded = [name for name in labelled if frame[name].dtype.kind in "iuf"]
        choices = [job.kind_choice("Read the codes as numbers", coded, Kind.NUMERIC)] if coded else []
        job.note(f"The codes of {listed(labelled)} were read as their value labels.", *choices)
    if with_missing_codes:
        job.note(f"The codes that the file declares missing in {listed(with_missing_codes)} were read as missing.")
    write_notes(context)
    return job.table(columns)


def _labelled_column(name: str, series: "pd.Series[Any]", labels: Labels, asked: bool) -> Column | None:
    """Categories in the order of their codes, unless only a few values have a label, as the ends of a scale do."""
    if not labels:
        return None
    codes, distinct = pd.factorize(series.where(series != ""), sort=True)
    values = distinct.tolist()
    has_label = np.array([value in labels for value in values], bool)
    if not has_label.any() or not (asked or (has_label.mean() > 0.6 and has_label[codes[codes >= 0]].mean() >= 0.9)):
        return None
    limits.check_labels(name, len(values))
    # Two codes with one label stay apart, and keep their names in a later file that has only one of them.
    names = dict(
        zip(labels, distinct_names(label.strip() or _text(code) for code, label in labels.items()), strict=True)
    )
    texts = [names.get(value, _text(value)) for value in values]
    levels = tuple(dict.fromkeys(texts))
    return Column(name, Kind.NOMINAL, recoded(codes, texts, levels), levels)


def _text(value: float | str) -> str:
    return value if isinstance(value, str) else number_text(value)


def _column(name: str, series: "pd.Series[Any]", context: FileContext) -> Column:
    known = series.dropna()
    first = known.iloc[0] if len(known) else None
    if isinstance(first, date | datetime):
        return Column(name, Kind.DATE, np.array(series.astype(object).where(series.notna(), None).tolist(), DATE_TYPE))
    if isinstance(first, time):
        return Column(name, Kind.NUMERIC, _numbers(series.map(_seconds, na_action="ignore")), unit="s")
    if not isinstance(first, str):
        return Column(name, Kind.NUMERIC, _numbers(series))
    cells = Cells(None)
    cells.put(slice(None), series.where(series != "").to_numpy(object), len(series), ".")
    return ColumnDraft(name, cells, context, is_class_name(name)).column()


def _seconds(moment: time) -> float:
    return (moment.hour * 60 + moment.minute) * 60 + moment.second + moment.microsecond / 1e6


def _numbers(series: "pd.Series[Any]") -> NDArray[np.float64]:
    values = series.to_numpy(float, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)
