"""The sheets and files that are joined to a table."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from lvqstudio.data.io.reading import read_table
from lvqstudio.data.options import ReadOptions
from lvqstudio.data.preparation.join import Join, plan_join, shared_id
from lvqstudio.data.table import Remedy, Table
from lvqstudio.errors import InputError
from lvqstudio.parallel.progress import Progress
from lvqstudio.phrases import legible, listed


@dataclass(frozen=True)
class OtherTable:
    path: Path
    sheet: str | None = None
    is_same_file: bool = False

    @property
    def title(self) -> str:
        """As it stands in a sentence."""
        file, sheet = f"“{legible(self.path.name)}”", f"sheet “{self.sheet}”"
        if self.sheet is None:
            return file
        return sheet if self.is_same_file else f"{sheet} of {file}"

    def read(self, progress: Progress | None = None, options: ReadOptions | None = None) -> Table:
        table = read_table(self.path, options or ReadOptions(sheet=self.sheet), progress)
        return table if self.sheet is None else without_sheet_note(table)

    def read_like(self, options: ReadOptions | None, progress: Progress | None = None) -> Table:
        """What is joined to a later file is read with the conventions of training, as that file was."""
        like = replace(options, sheet=self.sheet, turned=None, files=None) if options and options.earlier else None
        return self.read(progress, like)

    def join(self, table: Table, rows: Table, ids: tuple[str, str]) -> Join:
        if ids[1] not in rows.by_name:
            raise InputError(f"There is no column “{ids[1]}” in {self.title}. Its columns are {listed(rows.by_name)}.")
        step = plan_join(table, rows, self.title, *ids)
        return replace(step, sheet=self.sheet) if self.is_same_file else replace(step, path=self.path)


def first_with_shared_id(
    table: Table, offered: Sequence[OtherTable], progress: Progress | None
) -> tuple[OtherTable, Table, tuple[str, str] | None]:
    """With its rows and the two columns of IDs. Where none shares an ID, it is the last."""
    for other in offered[:-1]:
        with suppress(InputError):  # an empty sheet, say
            rows = other.read_like(table.options, progress)
            if ids := shared_id(table, rows):
                return other, rows, ids
    rows = offered[-1].read_like(table.options, progress)
    return offered[-1], rows, shared_id(table, rows)


def without_sheet_note(table: Table) -> Table:
    notes = (note for note in table.notes if not any(sheet_of(choice, table) for choice in note.choices))
    return replace(table, notes=tuple(notes))


def sheet_of(choice: Remedy, table: Table) -> str | None:
    """The other sheet of the table's workbook that this choice would read, if any."""
    asked = choice.options.sheet if choice.options else None
    return asked if table.options and asked != table.options.sheet else None


def other_sheets(table: Table) -> list[str]:
    return [sheet for setting in table.settings for choice in setting.choices if (sheet := sheet_of(choice, table))]
