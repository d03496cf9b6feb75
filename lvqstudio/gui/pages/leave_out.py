"""The button that leaves out the rows that are selected in a list or on a map."""

from collections.abc import Callable

from PySide6.QtWidgets import QPushButton

from lvqstudio.gui.session import Highlight, Session
from lvqstudio.gui.widgets.basics import button
from lvqstudio.gui.widgets.table_view import TableView


def leave_out_button(session: Session, view: TableView, selected: Callable[[], Highlight | None]) -> QPushButton:
    """It is greyed out unless the rows are of the open table, and not of a test file or of another study."""

    def refresh() -> None:
        rows = selected()
        widget.setEnabled(bool(rows and len(rows.rows) and session.is_of_open_file(rows.table)))

    def leave_out() -> None:
        view.setFocus()  # the button is about to be greyed out
        if rows := selected():
            session.leaving_out.emit(rows)

    widget = button("Leave out selected", leave_out, "Take the selected rows out of the table, as a step.", "link")
    widget.setEnabled(False)
    for signal in (view.selectionModel().selectionChanged, view.cells.modelReset, session.data_changed):
        signal.connect(refresh)
    return widget
