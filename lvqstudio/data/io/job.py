"""What every step of reading one file shares: options, progress, notes and the form of errors."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, TypeVar

from numpy.typing import NDArray

from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.options import Conventions, ReadOptions
from lvqstudio.data.table import Note, ReadChoice, Remedy, Table
from lvqstudio.errors import InputError
from lvqstudio.parallel.progress import Progress

Item = TypeVar("Item")

SECONDS_BETWEEN_REPORTS = 0.02
BATCH_SIZE = 5_000


class LineError(Exception):
    """A fault in one line. The caller knows the line's number, and turns this into an InputError."""


@dataclass
class ReadJob:
    """The reading of one file. It collects the notes and the settled options that the table will carry."""

    name: str
    options: ReadOptions
    progress: Progress | None = None
    notes: list[Note] = field(default_factory=list)
    settings: list[ReadChoice] = field(default_factory=list)
    kinds: dict[str, Kind] = field(init=False)  # those that were asked for, and those that the file declares
    roles: dict[str, Role] = field(default_factory=dict)  # those that the file declares
    row_lines: NDArray[Any] | None = None  # of a grid that was read: the line of each row of the table
    column_names: Sequence[str] = ()  # and the name given to each of the grid's columns
    conventions: Conventions = field(default_factory=Conventions)
    limits: dict[str, dict[str, float]] = field(default_factory=lambda: {"<": {}, ">": {}})  # by side and column
    marked: dict[str, list[str]] = field(default_factory=dict)  # the columns in which a code was read as missing
    _share: float = 0.0
    _reported: float = 0.0

    def __post_init__(self) -> None:
        self.kinds = dict(self.options.kinds)

    def declare(self, kinds: Mapping[str, Kind]) -> None:
        self.kinds = {**kinds, **self.kinds}

    def report(self, share: float = 0.0) -> None:
        """Tell the caller how far we are, which is also its chance to cancel."""
        self._share = max(self._share, share)
        self._reported = time.monotonic()
        if self.progress:
            self.progress(self._share)

    def paced(self, items: Iterable[Item]) -> Iterator[Item]:
        """The items, with a report now and then."""
        for item in items:
            self._report_if_due()
            yield item

    def batches(self, items: Iterable[Item]) -> Iterator[list[Item]]:
        """The items in lists, with a report between them, for work so light that `paced` would double it."""
        rest = iter(items)
        while batch := list(islice(rest, BATCH_SIZE)):
            self._report_if_due()
            yield batch

    def _report_if_due(self) -> None:
        if time.monotonic() - self._reported > SECONDS_BETWEEN_REPORTS:
            self.report()

    def fault(self, line: int, message: str) -> InputError:
        return InputError(f"{self.name}, line {line}: {message}")

    def no_rows(self, line: int) -> InputError:
        return self.fault(line, "the file has no data rows. Save or export the table again with its rows.")

    def choice(self, label: str, **changes: Any) -> Remedy:
        return Remedy(label, replace(self.options, **changes))

    def kind_choice(self, label: str, names: Iterable[str], kind: Kind) -> Remedy:
        return self.choice(label, kinds={**self.options.kinds, **dict.fromkeys(names, kind)})

    def note(self, text: str, *choices: Remedy) -> None:
        self.notes.append(Note(text, choices))

    def settle(self, title: str, option: str, used: Any, labels: Mapping[Any, str], note: str = "") -> None:
        """Record the value used for an option and offer the others in `labels`, in the note too if any."""
        if hasattr(self.conventions, option):
            self.conventions = replace(self.conventions, **{option: used})
        others = [self.choice(label, **{option: value}) for value, label in labels.items() if value != used]
        self.settings.append(ReadChoice(title, labels.get(used, str(used)), tuple(others)))
        if note:
            self.note(note, *others)

    def table(self, columns: Iterable[Column], **fields: Any) -> Table:
        notes, settings = tuple(self.notes), tuple(self.settings)
        fields["conventions"] = replace(self.conventions, lowest=self.limits["<"], highest=self.limits[">"])
        return Table(self.name, tuple(columns), notes=notes, options=self.options, settings=settings, **fields)
