"""The classes of a folder's spectra or recordings: from its sub-folders, its sample sheet or the files themselves."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.io.folders.case_file import CaseFile, LeftOut, names_a_spectral_axis
from lvqstudio.data.io.folders.listing import subfolder_column
from lvqstudio.data.io.job import ReadJob
from lvqstudio.data.options import FILE_COLUMN
from lvqstudio.data.preparation.join import Join, plan_join, shared_id
from lvqstudio.data.roles.assignment import place_subjects, role_choice, set_role, with_guessed_class
from lvqstudio.data.roles.counters import is_whole
from lvqstudio.data.roles.names import is_class_name, is_id_name
from lvqstudio.data.table import Note, Table, distinct_names
from lvqstudio.data.values.convert import coded
from lvqstudio.errors import InputError
from lvqstudio.phrases import listed

_LEAST_MATCHED = 0.5


def without_sheets(files: list[CaseFile], left_out: LeftOut) -> list[CaseFile]:
    """A sample sheet may be all numbers too. Its names give it away, if hardly another file has such."""
    sheets = [f for f in files if is_id_name(f.columns[0].name) or any(is_class_name(c.name) for c in f.columns)]
    if len(sheets) > 2 or 2 * len(sheets) >= len(files):
        return files
    for sheet in sheets:
        left_out.add(sheet.name, "lists IDs or classes")
    return [file for file in files if file not in sheets]


def find_sheet(table: Table, names: Iterable[str], read: Callable[[str], Table]) -> tuple[str, Join] | None:
    """Of these files, the table that names most of the cases, and how to join it."""
    files = replace(table, columns=(table.column(FILE_COLUMN),))
    best, most = None, _LEAST_MATCHED
    for name in names:
        with suppress(InputError):
            sheet = read(name)
            if (ids := shared_id(files, sheet)) and _could_list_files(sheet, ids[1], table):
                step = replace(plan_join(table, sheet, f"“{name}”", *ids), guesses_class=True)
                if (matched := float(np.mean(step.match(table).partners > 0))) > most:
                    best, most = (name, step), matched
    return best


def _could_list_files(sheet: Table, name: str, table: Table) -> bool:
    """The axis or the times of a file that was left out may also run through the numbers that name the files."""
    column = sheet.column(name)
    if column.kind is not Kind.NUMERIC:
        return True
    is_measured = (name != FILE_COLUMN and name in table.by_name) or names_a_spectral_axis(column)
    return sheet.named and is_whole(column) and not is_measured


def with_classes(job: ReadJob, table: Table, sheet: Join | None) -> Table:
    measured = {c.name for c in table.columns if c.kind is not Kind.NOMINAL or c.name == FILE_COLUMN}
    if len(measured) < len(table.columns):
        table = with_guessed_class(table, measured)
    if sheet:
        table = _with_sheet(job, table, sheet)
    codes, files = coded(table.column(FILE_COLUMN))
    name = distinct_names([*table.by_name, "folder" if table.class_column else "class"])[-1]
    folders = subfolder_column(name, files)
    if folders and (len(folders.levels) > 1 or job.options.earlier):
        table = _with_folders(table, folders.take(codes))
    if not (table.class_column or job.options.earlier):
        text = "The files have no class yet. Join a sheet that lists them, or put each class into a sub-folder."
        table = table.with_notes(Note(text, about=(FILE_COLUMN,), about_values=True, is_question=True))
    return table


def _with_sheet(job: ReadJob, table: Table, sheet: Join) -> Table:
    if not job.options.sample_sheet:
        text = f"The sample sheet {sheet.source} is not joined."
        choice = job.choice("Join it", sample_sheet=True)
        return table.with_notes(Note(text, (choice,), (FILE_COLUMN,), about_values=True, is_question=True))
    try:
        joined = sheet(table)
    except InputError as error:
        return table.with_notes(Note(f"The sample sheet {sheet.source} could not be joined. {error}"))
    text = (
        f"The sample sheet {sheet.source} was joined by its column “{sheet.their_on}”, and adds {listed(sheet.writes)}."
    )
    note = Note(text, (job.choice("Do not join it", sample_sheet=False),))
    # With the sheet's columns first, they are not hidden behind a thousand bands.
    first = [FILE_COLUMN, *sheet.writes]
    columns = (*map(joined.column, first), *(column for column in joined.columns if column.name not in first))
    return replace(
        joined, columns=columns, notes=(*table.notes, note, *(n for n in joined.notes if n not in table.notes))
    )


def _with_folders(table: Table, folders: Column) -> Table:
    """They are the classes, unless a column has a better claim."""
    if twin := next((column for column in table.columns if _says_the_same(column, folders)), None):
        return set_role(table, [twin.name], Role.CLASS)
    file, *others = table.columns
    target = table.class_column
    if target is None or target.kind is not Kind.NOMINAL:
        table = replace(table, columns=(file, folders, *others))
        text = f"The classes were taken from the sub-folders {listed(folders.levels, 4)}."
        is_nested = len({name.rpartition("/")[0] for name in coded(file)[1]} - {""}) > len(folders.levels)
        table = set_role(table, [folders.name], Role.CLASS)
        return table.with_notes(Note(text, about=(folders.name,))) if is_nested else table
    table = place_subjects(replace(table, columns=(file, folders.as_role(Role.IGNORED), *others)))
    if len(folders.levels) == 1:
        return table
    text = f"Which is the class? “{target.name}” was taken, and not the sub-folders, {listed(folders.levels, 3)}."
    choice = role_choice("Use the sub-folders", [folders.name], Role.CLASS)
    return table.with_notes(Note(text, (choice,), (target.name, folders.name), is_question=True))


def _says_the_same(column: Column, folders: Column) -> bool:
    if column.kind is not Kind.NOMINAL or column.name == FILE_COLUMN or len(folders.levels) < 2:
        return False
    pairs = np.unique(column.values.astype(np.int64) * (len(folders.levels) + 1) + folders.values)
    return len(pairs) == len(np.unique(column.values)) == len(np.unique(folders.values))
