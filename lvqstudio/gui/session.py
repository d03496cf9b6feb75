"""The study as the window sees it."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from lvqstudio.analysis.prototypes.summaries import PrototypeSummaries
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Indices
from lvqstudio.phrases import row_count
from lvqstudio.study.data import Data
from lvqstudio.study.study import Change, Study


@dataclass(frozen=True, eq=False)
class Highlight:
    """Rows that were selected in one view, and so in all."""

    table: Table
    rows: Indices
    title: str

    @property
    def summary(self) -> str:
        return f"{self.title}: {row_count(len(self.rows))}"


class Session(QObject, Study):
    """A study that emits a signal for each change, with what only the pages share."""

    data_changed = Signal()
    going_back = Signal(object, object)  # to a table, with what to call unless the user would keep the open one
    runs_changed = Signal()
    selection_changed = Signal()
    highlight_changed = Signal()
    leaving_out = Signal(object)  # the rows of a Highlight

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.highlight: Highlight | None = None
        self.summaries: PrototypeSummaries | None = None

    def notify(self, change: Change) -> None:
        match change:
            case Change.DATA:
                self.data_changed.emit()
            case Change.RUNS:
                self.runs_changed.emit()
            case Change.SELECTION:
                self.set_highlight(None)
                self.selection_changed.emit()
            case Change.OUTCOME:
                self.runs_changed.emit()
                self.selection_changed.emit()

    def go_back(self, data: Data, then: Callable[[], object] = lambda: None) -> None:
        """Open the table of a run or a comparison again, and go on once it is open."""

        def show() -> None:
            self.set_data(data)
            then()

        if data is self.data:
            then()
        else:
            self.going_back.emit(data, show)

    def set_highlight(self, highlight: Highlight | None) -> None:
        self.highlight = highlight
        self.highlight_changed.emit()

    def highlight_of(self, table: Table | None) -> Highlight | None:
        return self.highlight if self.highlight and self.highlight.table is table else None
