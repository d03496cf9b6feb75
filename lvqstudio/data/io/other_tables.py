"""The sheets and files that are joined to a table."""

from dataclasses import dataclass, replace
from pathlib import Path

from lvqstudio.data.io.reading import read_table
from lvqstudio.data.options import ReadOptions
from lvqstudio.data.preparation.join import Join, plan_join
from lvqstudio.data.table import Remedy, Table
from lvqstudio.parallel.progress import Progress
from lvqstudio.phrases import legible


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

    def read(self, progress: Progress | None = None) -> Table:
        table = read_table(self.path, ReadOptions(sheet=self.sheet), progress)
        if self.sheet is None:
            return table
        notes = (note for note in table.notes if not any(sheet_of(choice, table) for choice in note.choices))
        return replace(table, notes=tuple(notes))

    def join(self, table: Table, rows: Table, ids: tuple[str, str]) -> Join:
        step = plan_join(table, rows, self.title, *ids)
        return replace(step, sheet=self.sheet) if self.is_same_file else replace(step, path=self.path)


def sheet_of(choice: Remedy, table: Table) -> str | None:
    """The other sheet of the table's workbook that this choice would read, if any."""
    asked = choice.options.sheet if choice.options else None
    return asked if table.options and asked != table.options.sheet else None


def other_sheets(table: Table) -> list[str]:
    return [sheet for setting in table.settings for choice in setting.choices if (sheet := sheet_of(choice, table))]
