"""The files of SPSS, Stata and SAS, with their value labels and the codes that they declare missing."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, datetime, time
from pathlib import Path
from typing import Any, NamedTuple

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
from lvqstudio.data.io.source import Opener, blocks
from lvqstudio.data.roles.names import is_class_name
from lvqstudio.data.table import Table, distinct_names
from lvqstudio.data.values.convert import recoded
from lvqstudio.data.values.dates import DATE_TYPE
from lvqstudio.data.values.numbers import number_text
from lvqstudio.errors import InputError
from lvqstudio.phrases import listed

Labels = Mapping[Any, str]


class Package(NamedTuple):
    name: str
    reader: str  # pyreadstat's function


_SAV, _POR = Package("SPSS", "read_sav"), Package("SPSS", "read_por")
_DTA = Package("Stata", "read_dta")
_SAS, _XPORT = Package("SAS", "read_sas7bdat"), Package("SAS", "read_xport")
_BY_START = {b"$FL2": _SAV, b"$FL3": _SAV, b"<stata_dta>": _DTA, b"HEADER RECORD*******LIB": _XPORT}
_BY_EXTENSION = {".sav": _SAV, ".zsav": _SAV, ".por": _POR, ".dta": _DTA, ".sas7bdat": _SAS, ".xpt": _XPORT}


def package_of(start: bytes, extension: str) -> Package | None:
    known = (package for mark, package in _BY_START.items() if start.startswith(mark))
    return next(known, _BY_EXTENSION.get(extension))


def read_statistics(job: ReadJob, opener: Opener, package: Package, file: Path) -> Table:
    import pyreadstat

    data = b"".join(blocks(job, opener))
    read = getattr(pyreadstat, package.reader)
    with _faults(job, package):
        keep_codes = {"user_missing": True} if package is _SAV else {}
        _, declared = read(io.BytesIO(data), metadataonly=True, **keep_codes)
    limits.check_shape(job.name, declared.number_rows or 0, declared.number_columns or 0)
    with _faults(job, package):
        frame, details = read(io.BytesIO(data))
    if frame.empty:
        raise InputError(f"{job.name} has no data rows. Save or export the table again with its rows.")
    job.report(0.8)
    labels = _catalogue_labels(job, file, details) if package is _SAS else details.variable_value_labels

    context = FileContext(job, np.arange(1, len(frame) + 1), ".", ".", set())
    columns, labelled = [], []
    for name, series in job.paced(frame.items()):
        own = labels.get(name, {}) if job.kinds.get(name) is not Kind.NUMERIC else {}
        if column := _labelled_column(name, series, own, name in job.kinds):
            labelled.append(name)
        columns.append(column or _column(name, series, context))
    if labelled:
        coded = [name for name in labelled if frame[name].dtype.kind in "iuf"]
        choices = [job.kind_choice("Read the codes as numbers", coded, Kind.NUMERIC)] if coded else []
        job.note(f"The codes of {listed(labelled)} were read as their value labels.", *choices)
    if declared.missing_ranges:
        job.note(f"The codes that the file declares missing in {listed(declared.missing_ranges)} were read as missing.")
    write_notes(context)
    return job.table(columns)


@contextmanager
def _faults(job: ReadJob, package: Package) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # damage surfaces as the library's own errors, and as those of decoding and of dates
        raise InputError(
            f"{job.name} cannot be read as a file of {package.name} ({error}). It may be damaged or have a password. "
            f"Save it again in {package.name}, or export it as CSV."
        ) from None


def _catalogue_labels(job: ReadJob, file: Path, details: Any) -> dict[str, Labels]:
    """SAS keeps value labels in a catalogue beside the table."""
    import pyreadstat

    beside = (file.with_name(f"{stem}.sas7bcat") for stem in (file.name.partition(".")[0], "formats"))
    catalogue = next((path for path in beside if path.is_file()), None)
    if catalogue is None:
        return {}
    with _faults(replace(job, name=catalogue.name), _SAS), catalogue.open("rb") as stream:
        formats = pyreadstat.read_sas7bcat(stream)[1].value_labels
    used = {name: form.rstrip(".0123456789") for name, form in details.variable_to_label.items()}
    return {name: formats[form] for name, form in used.items() if form in formats}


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
