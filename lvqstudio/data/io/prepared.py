"""Read a table, and turn, join and filter it as a command or a program asks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path

from lvqstudio.data.io import reading
from lvqstudio.data.io.other_tables import OtherTable, first_with_shared_id, other_sheets
from lvqstudio.data.io.table_options import TableOptions
from lvqstudio.data.options import FileKind, ReadOptions
from lvqstudio.data.preparation.columns import MarkMissing
from lvqstudio.data.preparation.conditions import keep_text, missing_texts, parse_keep, parse_missing
from lvqstudio.data.preparation.join import Join
from lvqstudio.data.preparation.replay import apply_step
from lvqstudio.data.preparation.rows import Comparison, KeepRows
from lvqstudio.data.preparation.steps import LeaveOutClasses
from lvqstudio.data.preparation.turn import Turn, turning_choice
from lvqstudio.data.table import Note, Step, Table
from lvqstudio.errors import InputError
from lvqstudio.parallel.progress import Progress
from lvqstudio.phrases import listed

File = str | PathLike[str]


def read_table(
    path: File,
    options: ReadOptions | None = None,
    progress: Progress | None = None,
    *,
    sheet: str | None = None,
    transpose: bool = False,
    files_as: str | None = None,
    join: File | Iterable[File] = (),
    on: str | Iterable[str] = (),
    repeat_rows: bool = False,
    missing: str | Iterable[str] = (),
    keep: str | Iterable[str] = (),
) -> Table:
    """Read a file or a folder of cases, and guess the roles of its columns. Any fault is an InputError.

    `progress` is called often with a share from 0 to 1, and may raise an exception to cancel. The keywords are the
    command line's options. One that may be repeated there takes a text or a list of them, as in keep="age>=18".
    """
    asked = TableOptions(sheet, transpose, _texts(join), _texts(on), repeat_rows, _texts(missing), _texts(keep))
    options = _with_files_as(options or ReadOptions(), files_as)
    return read_prepared(Path(path), asked, options, progress)


def _with_files_as(options: ReadOptions, kind: str | None) -> ReadOptions:
    if kind not in (None, *FileKind):
        raise InputError(f"Files cannot be read as “{kind}”. Choose one of {listed(FileKind)}.")
    return replace(options, files=FileKind(kind)) if kind else options


def _texts(given: File | Iterable[File]) -> tuple[str, ...]:
    if isinstance(given, Mapping):
        raise InputError("Give texts such as “age=999”, and not a dictionary.")
    return (fspath(given),) if isinstance(given, str | PathLike) else tuple(fspath(each) for each in given)


def read_prepared(
    path: Path, asked: TableOptions, options: ReadOptions | None = None, progress: Progress | None = None
) -> Table:
    if (asked.on or asked.repeat_rows) and not asked.join:
        raise InputError("--on and --repeat-rows need --join, the table that they are for.")
    if len(asked.on) not in (0, 1, len(asked.join)):
        raise InputError("Give --on once for all the joined tables, or once for each.")
    options = _with_files_as(options or ReadOptions(), asked.files_as)
    options = replace(options, sheet=asked.sheet or options.sheet, turned=asked.transpose or options.turned)
    if any(path.resolve() in file.resolve().parents for file in asked.files):  # it is not to be joined twice
        options = replace(options, sample_sheet=False)
    table = reading.read_table(path, options, progress)
    if asked.transpose and not turning_choice(table):
        table = apply_step(table, Turn())
    for at, (file, sheet) in enumerate(asked.joined):
        other = OtherTable(file, sheet, is_same_file=file.resolve() == path.resolve())
        step = _join(table, other, asked.on[at % len(asked.on)] if asked.on else None, progress)
        table = apply_step(table, replace(step, repeats_rows=asked.repeat_rows, guesses_class=True))
    for text in asked.missing:
        marking = parse_missing(text, table)
        if not marking.cells(table.column(marking.columns[0])).any():
            table = table.with_notes(Note(f"No cell of {listed(marking.columns)} holds {listed(marking.codes)}."))
        table = apply_step(table, marking)
    for text in asked.keep:
        table = apply_step(table, parse_keep(text, table))
    return table


def options_for(table: Table, steps: Sequence[Step], path: Path) -> TableOptions:
    """The options that repeat those of the steps that have one."""
    options, joins = table.options or ReadOptions(), [step for step in steps if isinstance(step, Join)]
    filters = [step for step in steps if isinstance(step, KeepRows)]
    if column := table.class_column:
        labels = (step.labels for step in steps if isinstance(step, LeaveOutClasses))
        filters += [KeepRows(column.name, Comparison.UNEQUAL, each) for each in labels]
    return TableOptions(
        options.sheet,
        bool(options.turned) or Turn() in steps,
        tuple(_join_text(step, path) for step in joins),
        tuple(step.on if step.on == step.their_on else f"{step.on}={step.their_on}" for step in joins),
        any(step.repeats_rows for step in joins),
        tuple(text for step in steps if isinstance(step, MarkMissing) for text in missing_texts(step)),
        tuple(map(keep_text, filters)),
        options.files and options.files.value,
    )


def _join_text(step: Join, path: Path) -> str:
    file = (step.path or path).resolve()
    return str(file) if step.their_sheet is None else f"{file}#{step.their_sheet}"


def _join(table: Table, other: OtherTable, on: str | None, progress: Progress | None) -> Join:
    offered = [other]
    if other.is_same_file and other.sheet is None:
        offered = [replace(other, sheet=sheet) for sheet in other_sheets(table)]
        if not offered:
            raise InputError(f"{table.name} cannot be joined to itself. Give another file.")
    other, rows, ids = first_with_shared_id(table, offered, progress)
    if on is not None:
        ours, _, theirs = (on, "", "") if on in table.by_name else on.partition("=")
        ids = ours.strip(), theirs.strip() or ours.strip()
    if ids is None:
        raise InputError(
            f"No column of IDs was found in both {table.name} and {other.title}, whose columns are "
            f"{listed(rows.by_name)}. Name it with --on COL, or with --on OURS=THEIRS."
        )
    return other.join(table, rows, ids)
