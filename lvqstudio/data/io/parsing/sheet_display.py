"""What a sheet shows besides its values: merged cells, and hidden rows and columns."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from lvqstudio.data import limits
from lvqstudio.data.io.parsing.cells import Row

Corner = tuple[int, int]  # a row and a column, counted from 0
_HIDDEN_TAG = re.compile(rb"""<(?:\w+:)?(row|col)( [^<>]*?\bhidden=["'](?:1|true)["'][^<>]*)>""")
_PLACE = re.compile(rb""" (r|min|max)=["'](\d{1,7})["']""")


@dataclass
class SheetDisplay:
    merged: list[tuple[Corner, Corner]] = field(default_factory=list)  # the first and the last cell of each range
    hidden_rows: set[int] = field(default_factory=set)  # counted from 1, as are the columns
    hidden_columns: set[int] = field(default_factory=set)

    def find_hidden(self, blocks: Iterable[bytes]) -> None:
        """Look through the XML of an Excel sheet."""
        rest = b""
        for block in blocks:
            tags, end, rest = (rest + block).rpartition(b">")
            rest = rest[-1000:]
            for tag, attributes in _HIDDEN_TAG.findall(tags + end) if b"hidden=" in tags else ():
                place = {key: int(number) for key, number in _PLACE.findall(attributes)}
                if tag == b"row":
                    self.hidden_rows.add(place.get(b"r", 0))
                else:
                    last = min(place.get(b"max", 0), limits.MAX_COLUMNS)
                    self.hidden_columns.update(range(place.get(b"min", 1), last + 1))

    def as_shown(self, rows: Iterable[Row], first_column: int) -> Iterator[Row]:
        """Only the first cell of a merged range holds its value, but it stands for every row of the range.

        It is repeated sideways only beside other such ranges, as groups of columns are. Alone, it is a title.
        """
        starting = defaultdict(list)
        for (top, left), (bottom, right) in self.merged:
            if left >= first_column:
                starting[top + 1].append((bottom + 1, left - first_column, right - first_column))
        wide = Counter(top + 1 for (top, left), (_, right) in self.merged if right > left)
        ongoing: list[tuple[int, range, str]] = []
        for line, cells in rows:
            ongoing = [entry for entry in ongoing if entry[0] >= line]
            for last, left, right in starting.get(line, ()):
                if left < len(cells):
                    ongoing.append(
                        (last, range(left, min(right + 1, len(cells)) if wide[line] > 1 else left + 1), cells[left])
                    )
            for _, columns, text in ongoing:
                for at in columns:
                    cells[at] = cells[at] or text
            yield Row(line, cells)
