"""The cells of a table whose cases are in columns, turned before their kinds are known.

Limits, units and words for missing belong to a measurement, so they can be judged only after the turn.
"""

from collections.abc import Sequence

import numpy as np

from lvqstudio.data.io.parsing.bulk import BulkParser
from lvqstudio.data.io.parsing.cells import CellGrid, Cells, Row
from lvqstudio.data.values.numbers import number_text


class TurnedCells:
    """The rows of `labels`, and then those of the grid, each as a column with a cell for every case."""

    def __init__(self, labels: Sequence[Row], grid: CellGrid, cases: Sequence[int], parser: BulkParser) -> None:
        self._labels, self._cases, self._parser = labels, cases, parser
        self._columns = [grid.columns[at] for at in cases]
        self._texts = [[*cells.texts, ""] for cells in self._columns]
        self._numbers = np.full((len(grid.lines), len(cases)), np.nan)
        self._has_text = np.zeros(len(grid.lines), bool)
        for at, cells in enumerate(self._columns):
            if cells.numbers is not None:
                self._numbers[:, at] = cells.numbers
            if cells.codes is not None:
                self._has_text |= cells.codes >= 0
        first = grid.columns[0]
        assert first.codes is not None
        self.names = [row.cells[0] for row in labels] + np.array([*first.texts, ""], object)[first.codes].tolist()
        self.lines = [row.line for row in labels] + grid.lines.tolist()

    def cells(self, position: int, as_text: bool) -> Cells:
        row = position - len(self._labels)
        if row >= 0 and not (as_text or self._has_text[row]):
            return Cells(self._numbers[row])
        texts = [np.nan if text in self._parser.missing else text for text in self._typed(position)]
        cells = Cells(None if as_text else np.empty(len(texts)))
        cells.put(slice(None), np.array(texts, object), len(texts), self._parser.decimal)
        return cells

    def _typed(self, position: int) -> list[str]:
        row = position - len(self._labels)
        if row < 0:
            given = self._labels[position].cells
            return [given[at] if at < len(given) else "" for at in self._cases]
        return [
            texts[-1 if cells.codes is None else cells.codes[row]]
            if np.isnan(number)
            else number_text(number).replace(".", self._parser.decimal)
            for cells, texts, number in zip(self._columns, self._texts, self._numbers[row].tolist(), strict=True)
        ]
