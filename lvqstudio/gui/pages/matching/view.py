"""The matching screen: each column of training, with the new file's column beside it."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QStringListModel, Signal
from PySide6.QtWidgets import QFrame, QLineEdit

from lvqstudio.data.matching.later_file import LaterFile
from lvqstudio.data.matching.matching import Matching
from lvqstudio.data.matching.side_by_side import SideBySide, side_by_side
from lvqstudio.gui.background.jobs import Jobs, ReportProgress
from lvqstudio.gui.faults import show_error
from lvqstudio.gui.pages.matching.column_row import CONVERT_WIDTH, NAME_WIDTH, ColumnRow
from lvqstudio.gui.widgets.banner import Banner
from lvqstudio.gui.widgets.basics import STRETCH, ElidedLabel, button, column, empty, holder, label, row, scrolling
from lvqstudio.phrases import counted

ReadLater = Callable[[Matching, ReportProgress], LaterFile]


class _Shown(NamedTuple):
    later: LaterFile
    first: list[str]
    columns: list[SideBySide]
    more: int


def _match(
    read: ReadLater, matching: Matching, first: list[str] | None, search: str, progress: ReportProgress
) -> _Shown:
    later = read(matching, progress)
    if first is None:  # they stay in front once they are matched, so that nothing moves under the pointer
        first = [m.source.name for m in later.columns if m.problem or m.unknown or matching.about(m.source.name)]
    return _Shown(later, first, *side_by_side(later, first, search))


class MatchView(QFrame):
    accepted = Signal(Matching)
    cancelled = Signal()

    def __init__(self, jobs: Jobs, action: str) -> None:
        super().__init__()
        self.setObjectName("card")
        self._jobs, self._job = jobs, f"match {id(self)}"
        self._read: ReadLater | None = None
        self._first: list[str] | None = None
        self._names = QStringListModel(self)
        self.matching = Matching()
        self.rows: dict[str, ColumnRow] = {}
        self._title, self.status, self.fault = ElidedLabel(bold=True), ElidedLabel(muted=True), Banner()
        self.search = QLineEdit(placeholderText="Find a column", clearButtonEnabled=True)
        self.search.setAccessibleName("Find a column")
        self.search.setFixedWidth(NAME_WIDTH)
        self.search.textEdited.connect(self._refresh)
        self._list, self._more = column(spacing=10), label(muted=True)
        headings = [
            label(text, muted=True)
            for text in (
                "In training",
                "In this file",
                "Convert",
                "Shares, or the median and the range of 98 % of the values",
            )
        ]
        for heading, width in zip(headings, (NAME_WIDTH, NAME_WIDTH, CONVERT_WIDTH), strict=False):
            heading.setFixedWidth(width)
        content = column(self._list, self._more, STRETCH)
        content.setContentsMargins(0, 0, 6, 0)
        self.join_button = button("Join a file…", help="Add the columns of a second file, by the ID that both have.")
        self.join_button.hide()
        self.accept_button = button(action, lambda: self.accepted.emit(self.matching), style="primary")
        self.cancel_button = button("Cancel", self.cancelled.emit)
        buttons = row(self.status, STRETCH, self.join_button, self.cancel_button, self.accept_button)
        top = row(self._title, STRETCH, self.search)
        area = scrolling(lines := holder(content))
        for each in (lines, area.viewport()):
            each.setAutoFillBackground(False)
        self.setLayout(column(top, self.fault, row(*headings), area, buttons, margin=10))

    def open(self, read: ReadLater, matching: Matching) -> None:
        self._read, self.matching, self._first, self.rows = read, matching, None, {}
        empty(self._list)
        self.search.clear()
        self.search.hide()
        for each in (self._title, self.status, self._more):
            each.setText("")
        self._refresh()

    def forget(self) -> None:
        """Let go of the file."""
        self._jobs.cancel(self._job)
        self._read, self.rows = None, {}
        empty(self._list)

    def _change(self, name: str, own: Matching) -> None:
        self.matching = self.matching.without(name) | own
        self._refresh()

    def _refresh(self) -> None:
        if self._read:
            self.accept_button.setEnabled(False)
            work = partial(_match, self._read, self.matching, self._first, self.search.text().strip())
            self._jobs.start(self._job, work, self._show, "Matching", partial(show_error, self.fault))

    def _show(self, shown: _Shown) -> None:
        later, self._first = shown.later, shown.first
        self.fault.say("")
        self._title.setText(f"Match {later.typed.name} to the training file")
        if (names := ["(none)", *later.typed.by_name]) != self._names.stringList():
            self._names.setStringList(names)
        sources = [each.match.source for each in shown.columns]
        if list(self.rows) != [source.name for source in sources]:
            empty(self._list)
            self.rows = {each.name: ColumnRow(each, self._names, partial(self._change, each.name)) for each in sources}
            for each_row in self.rows.values():
                self._list.addWidget(each_row)
        for each in shown.columns:
            self.rows[each.match.source.name].show_column(each, self.matching)
        self._more.setText(f"Type a name to find any of the other {shown.more:,}." if shown.more else "")
        self.search.setVisible(bool(shown.more or self.search.text()))
        count = len(later.problems)
        left = f"{counted(count, 'columns')} must still be matched."
        self.status.setText(left if count else "Every column that is needed is matched.")
        self.accept_button.setEnabled(not count)
