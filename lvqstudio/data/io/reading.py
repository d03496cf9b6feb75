"""Open a table, whatever its format."""

import codecs
import gzip
import io
import re
from collections import defaultdict
from os import PathLike
from pathlib import Path
from typing import IO, cast

from lvqstudio.data import limits
from lvqstudio.data.io.extensions import PROJECT_SUFFIX
from lvqstudio.data.io.folders.folder import read_folder, read_one_case
from lvqstudio.data.io.folders.jcamp import is_jcamp
from lvqstudio.data.io.job import ReadJob
from lvqstudio.data.io.read_arff import read_arff
from lvqstudio.data.io.read_csv import read_csv
from lvqstudio.data.io.read_lvq_pak import dimension_line, read_lvq_pak
from lvqstudio.data.io.read_statistics import package_of, read_statistics
from lvqstudio.data.io.source import TextSource, read_faults
from lvqstudio.data.options import FileKind, ReadOptions
from lvqstudio.data.preparation.columns import MarkMissing
from lvqstudio.data.preparation.missing_codes import find_missing_codes
from lvqstudio.data.preparation.replay import apply_step
from lvqstudio.data.preparation.split_ticks import tick_notes
from lvqstudio.data.preparation.suggestions import label_notes, serial_date_notes, turn_notes
from lvqstudio.data.roles.case_kinds import sequence_notes
from lvqstudio.data.roles.guessing import guess_roles
from lvqstudio.data.table import Note, Table
from lvqstudio.data.values.convert import convert
from lvqstudio.errors import InputError
from lvqstudio.parallel.progress import Progress
from lvqstudio.phrases import joined, legible, listed, shown

_GZIP_START = b"\x1f\x8b"
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_START = re.compile(rb'(?i)%PDF|\x89PNG|\xff\xd8\xff|<(\?xml|html|!doctype|table)|\{(["\r\n]|\\rtf)|\[[{\r\n]')
_MODEL_MARK = b'"format": "lvqstudio-model"'
_MOST_NAMED = 4
_START_BYTES = 4096
_GUESS_ALL = ReadOptions()


def read_table(path: str | PathLike[str], options: ReadOptions = _GUESS_ALL, progress: Progress | None = None) -> Table:
    """Read a file or a folder of cases, and guess the roles of its columns. Any fault is an InputError.

    `progress` is called often with a share from 0 to 1, and may raise an exception to cancel.
    """
    file = Path(path)
    job = ReadJob(legible(file.name or str(file)), options, progress)
    with read_faults(job.name):
        is_folder = file.is_dir()
    if is_folder:
        job.name = legible(file.resolve().name)
        return _finish_cases(job, read_folder(job, file, read_table))
    with read_faults(job.name):
        limits.check_size(job.name, file.stat().st_size)
        if not file.is_file():
            raise InputError(f"{job.name} is a device. Choose a file or a folder.")
        with file.open("rb") as stream:
            packed = stream.read(2) == _GZIP_START

        def opener() -> IO[bytes]:
            return cast(IO[bytes], gzip.open(file)) if packed else file.open("rb")

        with opener() as unpacked:
            start = unpacked.read(_START_BYTES).removeprefix(codecs.BOM_UTF8)
    if _MODEL_MARK in start[:64]:
        raise InputError(f"{job.name} is a model, and a table is needed here. Choose a file of cases.")
    if file.suffix.lower() == PROJECT_SUFFIX:
        raise InputError(f"{job.name} is a project, and a table is needed here. Open it in the window by itself.")
    if file.suffix.lower() in (".zip", ".docx", ".doc"):  # these start as workbooks do
        raise InputError(f"{job.name} is not a table. Take the table out of it, and save that as CSV or a workbook.")
    if start.startswith(_WORKBOOK_STARTS):
        if options.files:
            raise InputError(f"{job.name} is a workbook, and only a text file is read as one case. Save it as CSV.")
        from lvqstudio.data.io.read_workbook import read_workbook

        return _finish(job, read_workbook(job, opener))
    if package := package_of(start, _extension(job)):
        return _finish(job, read_statistics(job, file, package, packed))
    if _OTHER_START.match(start):
        raise job.fault(1, "this is not a table that can be opened. Save it as CSV, ARFF or an Excel workbook.")
    if kind := FileKind.SPECTRA if is_jcamp(start) else options.files:
        return _finish_cases(job, read_one_case(job, opener, kind))
    return _read_text(job, TextSource(job, opener))


def read_text(
    text: str,
    name: str = "the pasted table",
    options: ReadOptions = _GUESS_ALL,
    progress: Progress | None = None,
) -> Table:
    """As `read_table`, for a table that was pasted."""
    job = ReadJob(name, options, progress)
    data = text.encode(errors="replace")
    if options.files:
        return _finish_cases(job, read_one_case(job, lambda: io.BytesIO(data), options.files))
    return _read_text(job, TextSource(job, lambda: io.BytesIO(data), "utf-8"))


def _extension(job: ReadJob) -> str:
    return Path(job.name.lower().removesuffix(".gz")).suffix


def _read_text(job: ReadJob, source: TextSource) -> Table:
    extension = _extension(job)
    first_words = next((text for _, text in source.lines() if text.strip()[:1] not in ("", "%")), "")
    if first_words and (extension == ".arff" or first_words.lstrip().lower().startswith("@relation")):
        return _finish(job, read_arff(job, source), find_codes=False)
    if extension in (".dat", ".cod"):  # instruments write plain tables as .dat too
        line, width = dimension_line(source)
        if width:
            return _finish(job, read_lvq_pak(job, source, line, width), guess=False, find_codes=False)
    return _finish(job, read_csv(job, source))


def _finish(job: ReadJob, table: Table, guess: bool = True, find_codes: bool = True) -> Table:
    asked = [(column, kind) for column in table.columns if (kind := job.options.kinds.get(column.name))]
    try:
        table = table.with_columns(convert(column, kind) for column, kind in asked)
    except InputError as error:
        raise InputError(f"{job.name}: {error}") from None
    for code, names in job.marked.items():  # they are gone already, but a model must know of them
        table = apply_step(table, MarkMissing(tuple(name for name in names if name in table.by_name), (code,)))
    if find_codes:
        table = _without_missing_codes(job, table)
    job.report(0.95)
    if guess:
        table = guess_roles(table, job.paced, job.roles)
    offers = (label_notes, serial_date_notes, sequence_notes, turn_notes, tick_notes)
    table = table.with_notes(*(note for offer in offers for note in offer(table)))
    job.report(1.0)
    return table


def _finish_cases(job: ReadJob, table: Table) -> Table:
    if table.conventions.files is not FileKind.DOCUMENTS:
        table = _without_missing_codes(job, table)
        table = table.with_notes(*label_notes(table))
    job.report(1.0)
    return table


def _could_be_values(codes: tuple[str, ...], name: str, options: ReadOptions) -> bool:
    """In a later file, a number is no code if the training rows had such values."""
    if name not in options.lowest or name not in options.highest:
        return False
    lowest, highest = options.lowest[name], options.highest[name]
    room = (highest - lowest) / 2
    least = max(lowest - room, 0) if lowest >= 0 else lowest - room
    return any(least <= float(code) <= highest + room for code in codes)


def _without_missing_codes(job: ReadJob, table: Table) -> Table:
    kept = job.options.keep_codes
    found = find_missing_codes(column for column in job.paced(table.columns) if column.name not in kept)
    found = {name: codes for name, codes in found.items() if not _could_be_values(codes, name, job.options)}
    if not found:
        return table
    sharing = defaultdict(list)
    for name, codes in found.items():
        sharing[codes].append(name)
    for codes, names in sharing.items():
        table = apply_step(table, MarkMissing(tuple(names), codes))
    places = [f"{joined(codes)} in {listed(names, _MOST_NAMED)}" for codes, names in sharing.items()]
    more = "; and so on" if len(places) > _MOST_NAMED else ""
    text = f"Taken as codes for a missing value, far outside the other values: {'; '.join(places[:_MOST_NAMED])}{more}."
    choices = [job.choice("Keep them as values", keep_codes=(*kept, *found))]
    if 1 < len(found) < _MOST_NAMED:
        choices += [job.choice(f"Keep in {shown(name)}", keep_codes=(*kept, name)) for name in found]
    return table.with_notes(Note(text, tuple(choices)))
