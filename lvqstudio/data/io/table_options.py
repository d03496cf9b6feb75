"""How a command or a program asks for a table to be turned, joined and filtered. Importing this loads nothing heavy."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class TableOptions:
    """The command line's options for reading a table, under the same names."""

    sheet: str | None = None
    transpose: bool = False
    join: tuple[str, ...] = ()  # FILE or FILE#SHEET
    on: tuple[str, ...] = ()  # COL or OURS=THEIRS: one for all the joins, or one for each
    repeat_rows: bool = False
    missing: tuple[str, ...] = ()  # COL=CODE
    keep: tuple[str, ...] = ()  # COL=VALUE, COL<VALUE and so on
    files_as: str | None = None  # spectra, recordings or documents

    @property
    def joined(self) -> list[tuple[Path, str | None]]:
        """Each file, with any sheet of it. The name of a file or of a sheet may hold a # itself."""
        return list(map(_file_and_sheet, self.join))

    @property
    def files(self) -> list[Path]:
        return [path for path, _ in self.joined]


def _file_and_sheet(text: str) -> tuple[Path, str | None]:
    splits = [(text[:at], text[at + 1 :]) for at, sign in enumerate(text) if sign == "#"]
    with suppress(OSError):  # reading the file will tell what is wrong with it
        for file, sheet in [(text, None), *splits]:
            if Path(file).is_file():
                return Path(file), sheet
    return Path(text), None
