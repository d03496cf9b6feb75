"""The tested rows that are selected anywhere in the window, or else all the misclassified ones."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QTableView

from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Indices
from lvqstudio.gui.pages.leave_out import leave_out_button
from lvqstudio.gui.services import Services
from lvqstudio.gui.session import Highlight, Session
from lvqstudio.gui.widgets.basics import STRETCH, ElidedLabel, LayoutPart, button, column, row
from lvqstudio.gui.widgets.table_view import TableView
from lvqstudio.phrases import row_count


class AnswerList(QFrame):
    listed = Signal()

    def __init__(self, services: Services, session: Session, *controls: LayoutPart) -> None:
        super().__init__()
        self.setObjectName("card")
        self._services, self._session = services, session
        self._evaluation: Evaluation | None = None
        self._highlight: Highlight | None = None
        self._positions: Indices = np.zeros(0, np.intp)
        self._wanted: int | None = None
        self.table, self.title = TableView(services, "Rows"), ElidedLabel(bold=True)
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self._all = button("Show all misclassified", lambda: session.set_highlight(None), style="link")
        self.leave_button = leave_out_button(session, self.table, self._selected_rows)
        heading = row(self.title, self._all, STRETCH, self.leave_button, *controls, self.table.more)
        self.setLayout(column(heading, self.table, margin=8, spacing=2))
        session.highlight_changed.connect(self._follow_highlight)

    @property
    def position(self) -> int | None:
        """Of the selected answer, in the evaluation."""
        selected = self.table.selected_rows()
        return int(self._positions[selected[0]]) if len(selected) else None

    @property
    def positions(self) -> Indices:
        """Of all the listed answers."""
        return self._positions

    def _selected_rows(self) -> Highlight | None:
        if not self._evaluation or not len(self._positions):
            return None
        return Highlight(self._evaluation.table, self._evaluation.rows[self._positions[self.table.selected_rows()]], "")

    def show_evaluation(self, evaluation: Evaluation) -> None:
        if evaluation is not self._evaluation:
            self._evaluation = evaluation
            self._list()

    def select(self, position: int | None) -> None:
        """Select this answer, or else the first, as soon as it is listed."""
        self._wanted = position
        if len(self._positions):
            self.table.selectRow(int((self._positions[self.table.cells.order] == position).argmax()))

    def showEvent(self, _event: object) -> None:
        self._follow_highlight()

    def _follow_highlight(self) -> None:
        shown = self._evaluation if self.isVisible() else None
        if shown and self._session.highlight_of(shown.table) is not self._highlight:
            self._list()

    def _list(self) -> None:
        assert self._evaluation
        evaluation = self._evaluation
        self._highlight = highlight = self._session.highlight_of(evaluation.table)
        self._all.setVisible(highlight is not None)
        self._positions = np.zeros(0, np.intp)
        self.table.show_table(None)

        def work(_progress: object) -> tuple[Indices, Table, str]:
            positions = evaluation.answers_of(highlight.rows) if highlight else evaluation.mistakes()
            rows = row_count(len(np.unique(evaluation.rows[positions])))
            title = highlight.title if highlight else "Misclassified"
            return positions, evaluation.listing(positions), f"{title}: {rows}"

        self._services.jobs.start(f"answers {id(self)}", work, self._show)

    def _show(self, result: tuple[Indices, Table, str]) -> None:
        self._positions, table, title = result
        self.title.setText(title)
        self.table.show_table(table)
        self.select(self._wanted)
        self.listed.emit()
