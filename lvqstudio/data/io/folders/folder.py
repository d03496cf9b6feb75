"""Open a folder of cases, or one file as one case."""

import gzip
import random
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, cast

from lvqstudio.data.column import Role
from lvqstudio.data.io.extensions import EXTENSIONS
from lvqstudio.data.io.folders.case_file import LeftOut
from lvqstudio.data.io.folders.classes import find_sheet, with_classes, without_sheets
from lvqstudio.data.io.folders.documents import read_documents
from lvqstudio.data.io.folders.evidence import guess_kind
from lvqstudio.data.io.folders.listing import list_files, may_be_text, name_of
from lvqstudio.data.io.folders.numeric_files import is_numeric, read_numeric_files, text_of
from lvqstudio.data.io.folders.recordings import recordings_table
from lvqstudio.data.io.folders.spectra import spectra_table
from lvqstudio.data.io.job import ReadJob
from lvqstudio.data.io.source import Opener
from lvqstudio.data.options import FILE_COLUMN, FileKind, ReadOptions
from lvqstudio.data.roles.assignment import place_subjects
from lvqstudio.data.roles.case_kinds import as_sequences
from lvqstudio.data.table import Note, Table
from lvqstudio.errors import InputError
from lvqstudio.parallel.progress import Progress
from lvqstudio.phrases import listed

ReadTable = Callable[[Path, ReadOptions, Progress], Table]

_TITLES = {FileKind.SPECTRA: "Spectra", FileKind.RECORDINGS: "Recordings", FileKind.DOCUMENTS: "Documents"}
_ONE = {FileKind.SPECTRA: "spectrum", FileKind.RECORDINGS: "recording"}
_TABLES = {FileKind.SPECTRA: spectra_table, FileKind.RECORDINGS: recordings_table}
_PROBED_FILES, _NUMERIC_SHARE = 30, 0.4  # each file of numbers may have one of metadata beside it
_MOST_SHEETS = 8


def read_folder(job: ReadJob, folder: Path, read_table: ReadTable) -> Table:
    """`read_table` opens a sample sheet."""
    files = {name_of(file): file for file in list_files(job, folder)}
    if not files:
        raise InputError(f"The folder {job.name} holds no files. Put one file for each case into it.")
    texts = [name for name in files if may_be_text(Path(name.removesuffix(".gz")))]
    openers: dict[str, Opener] = {name: partial(_open, folder / files[name]) for name in texts}
    kind, reason = job.options.files or (job.options.earlier and job.options.earlier.files), ""
    if kind is FileKind.DOCUMENTS or not (kind or _are_numeric(job, openers)):
        job.settle("Files", "files", FileKind.DOCUMENTS, _TITLES)
        return read_documents(job, folder, list(files.values()))
    left_out = LeftOut()
    for name in (name for name in files if name not in openers):
        left_out.add(name, "is not plain text")
    cases = without_sheets(read_numeric_files(job, openers, left_out), left_out)
    if not kind:
        kind, reason = guess_kind(cases) if cases else (FileKind.SPECTRA, "")
    job.settle("Files", "files", kind, _TITLES)
    if not (table := _TABLES[kind](job, cases, left_out)):
        raise InputError(" ".join([f"No file in {job.name} can be read as a {_ONE[kind]}.", *left_out.sentences()[:3]]))

    def read_sheet(name: str) -> Table:
        options = ReadOptions(earlier=job.options.earlier, kinds=job.options.kinds, turned=False)
        return read_table(folder / files[name], options, lambda _share: job.report())

    tables = [name for name in left_out.names if name.lower().endswith(EXTENSIONS)]
    tables.sort(key=lambda name: (name.count("/"), name.lower().endswith(".txt")))
    sheet_name, sheet = find_sheet(table, tables[:_MOST_SHEETS], read_sheet) or ("", None)
    if table.column(FILE_COLUMN).distinct() == 1 < len(cases) and not job.options.earlier:
        raise InputError(
            f"The files in {job.name} are not alike, so they are no {kind}. If each is a table, open one by itself."
        )
    notes = [_kind_note(job, table, kind, reason), *map(Note, left_out.sentences(sheet_name)), *table.notes]
    job.report(0.9)
    return _as_cases(with_classes(job, replace(table, notes=tuple(notes)), sheet), kind)


def read_one_case(job: ReadJob, opener: Opener, kind: FileKind) -> Table:
    """A file of numbers as a single spectrum or recording."""
    if kind is FileKind.DOCUMENTS:
        raise InputError(f"{job.name} is a file, and only a folder is read as documents. Choose its folder.")
    left_out = LeftOut()
    cases = read_numeric_files(job, {job.name: opener}, left_out)
    job.conventions = replace(job.conventions, files=kind)
    if kind is FileKind.SPECTRA and any(len(case.columns) > 2 and guess_kind([case])[0] is not kind for case in cases):
        raise InputError(f"{job.name} is no spectrum: it has more columns than an axis and its values.")
    if not (table := _TABLES[kind](job, cases, left_out)):
        [reason] = left_out.files
        raise InputError(left_out.faults.get(job.name) or f"{job.name} is no {_ONE[kind]}: it {reason}.")
    return _as_cases(replace(table, notes=(_kind_note(job, table, kind, ""), *table.notes)), kind)


def _open(path: Path) -> IO[bytes]:
    return cast(IO[bytes], gzip.open(path)) if path.suffix == ".gz" else path.open("rb")


def _are_numeric(job: ReadJob, openers: dict[str, Opener]) -> bool:
    votes = []
    for name in job.paced(random.Random(0).sample(list(openers), min(len(openers), _PROBED_FILES))):
        with suppress(InputError):
            if (data := text_of(job, name, openers[name])).strip():
                votes.append(is_numeric(data))
    return sum(votes) > _NUMERIC_SHARE * len(votes)


def _kind_note(job: ReadJob, table: Table, kind: FileKind, reason: str) -> Note:
    count, features = table.column(FILE_COLUMN).distinct(), table.with_role(Role.FEATURE)
    if kind is FileKind.RECORDINGS:
        content = listed((column.name for column in features), 4)
    elif table.named:
        ends = f"{features[0].name} to {features[-1].name} {table.conventions.axis_unit}".strip()
        content = f"{len(features):,} points from {ends}"
    else:
        content = f"{len(features):,} points"
    read = f"The file was read as one {_ONE[kind]}" if count == 1 else f"{count:,} files were read as {kind}"
    text = f"{read} of {content}" + (f", since {reason}." if reason and count > 1 else ".")
    others = (job.choice(f"Read as {other}", files=other) for other in _ONE if other is not kind and count > 1)
    return Note(text, () if job.options.earlier else tuple(others))


def _as_cases(table: Table, kind: FileKind) -> Table:
    if kind is FileKind.SPECTRA:
        return table if table.with_role(Role.GROUP) else place_subjects(table)
    if not table.with_role(Role.FEATURE):
        raise InputError(f"The files of {table.name} have no channel that can be read as numbers.")
    time = next((column.name for column in table.with_role(Role.TIME)), None)
    # The names' stems are looked for again, now as those of sequences.
    table = table.with_columns([table.column(FILE_COLUMN).as_role(Role.ID)])
    return as_sequences(table, FILE_COLUMN, time)
