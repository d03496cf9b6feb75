"""What was guessed about the file and what could mislead, each with its one-click change."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QPushButton, QWidget

from lvqstudio.data.table import Note
from lvqstudio.gui.widgets.banner import Action, Banner
from lvqstudio.gui.widgets.basics import STRETCH, button, column, empty, holder, row, scrolling

_MOST_NOTES = 60
_USUAL_LINES = 9


class NotesPanel(QWidget):
    """As tall as its notes need, up to a few lines; a button then gives the whole page to them."""

    expanded = Signal(bool)

    def __init__(self, remedies: Callable[[Note], Sequence[Action]]) -> None:
        super().__init__()
        self._remedies = remedies
        self._list = column(spacing=4)
        self._content = holder(self._list)
        self._content.installEventFilter(self)
        self._area, self._expanded = scrolling(self._content), False
        self.more_button = button("", lambda: self._expand(not self._expanded), style="link")
        box = column(self._area, row(self.more_button, STRETCH), STRETCH, spacing=0)
        box.setStretch(0, 1000)
        self.setLayout(box)
        self.hide()

    def show_notes(self, notes: Sequence[tuple[Note, str]]) -> None:
        """Show each note at its level: note, warning or error."""
        if self._area.isAncestorOf(self.focusWidget() or self):
            self.setFocus()  # or the focus would pass from note to note, and scroll to the last
        empty(self._list)
        if len(notes) > _MOST_NOTES:
            rest = Note(f"There are {len(notes) - _MOST_NOTES:,} more notes; “lvqstudio describe” prints them all.")
            notes = [*notes[:_MOST_NOTES], (rest, "note")]
        buttons = [self.more_button]
        for note, level in notes:
            banner = Banner()
            self._list.addWidget(banner)
            banner.say(note.text, level, self._remedies(note))
            buttons += banner.findChildren(QPushButton)
        for first, second in pairwise(buttons):
            self.setTabOrder(first, second)  # new buttons would come after all else on the page
        self.setVisible(bool(notes))
        if not (notes and self._expanded):
            self._expand(False)

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._fit()
        return False

    def _expand(self, expanded: bool) -> None:
        self._expanded = expanded
        self._area.verticalScrollBar().setValue(0)
        self.expanded.emit(expanded)
        self._fit()

    def _fit(self) -> None:
        needed = max(self._list.heightForWidth(self._content.width()), 0)
        usual = _USUAL_LINES * self.fontMetrics().height()
        if self._expanded and needed <= usual:
            self._expand(False)
        self._area.setMinimumHeight(min(needed, usual))
        self._area.setMaximumHeight(needed if self._expanded else min(needed, usual))
        self.more_button.setText("Back to the table" if self._expanded else f"Show all {self._list.count()} notes")
        self.more_button.setVisible(needed > usual)
