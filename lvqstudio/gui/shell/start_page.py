"""The start page: a place to drop a file, the recent files and the samples."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QGridLayout, QLabel, QLayout, QWidget

from lvqstudio.data.samples import SAMPLES
from lvqstudio.gui.shell.file_opening import FileOpening
from lvqstudio.gui.widgets.basics import STRETCH, ElidedLabel, button, column, empty, holder, label, row, scrolling, tip


def program_icon() -> QIcon:
    return QIcon(str(files("lvqstudio.resources") / "icons" / "lvqstudio.svg"))


class StartPage(QWidget):
    def __init__(self, opening: FileOpening, open_lesson: Callable[[], object]) -> None:
        super().__init__()
        self._opening, self._recent = opening, column(spacing=2)
        lists = row(_list_card("Try a sample", self._samples()), _list_card("Recent files", self._recent), spacing=14)
        lists.setStretch(0, 7)
        lists.setStretch(1, 3)
        lesson = button("How it works", open_lesson, "Watch prototypes learn, one row at a time.")
        content = holder(column(STRETCH, _heading(lesson), self._drop_area(), lists, STRETCH, margin=16, spacing=16))
        content.setMaximumWidth(68 * self.fontMetrics().height())
        centred = row(STRETCH, content, STRETCH)
        centred.setStretch(1, 100)
        self.setLayout(column(scrolling(holder(centred))))

    def showEvent(self, _event: object) -> None:
        self.open_button.setFocus()

    def show_recent(self, paths: Sequence[Path]) -> None:
        empty(self._recent)
        for path in paths:
            name = self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, 200)
            self._recent.addWidget(button(name, partial(self._opening.open, path), str(path), "link"))
        if not paths:
            self._recent.addWidget(label("The files that you open will be listed here.", muted=True, wrap=True))

    def _drop_area(self) -> QWidget:
        self.open_button = button("Open a table…", self._opening.choose_file, style="primary")
        paste = button("Paste a table", self._opening.paste, "Cells that you copied from a spreadsheet.")
        folder = button("Open a folder…", self._opening.choose_folder, "Spectra, recordings or documents, a file each.")
        lines = [
            label("Drop a table or a folder here", scale=1.35, bold=True),
            label(
                "One row for each case, and a column that names its class. CSV, Excel, SPSS and more.",
                muted=True,
                wrap=True,
            ),
        ]
        for line in lines:
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        return holder(
            column(*lines, row(STRETCH, self.open_button, paste, folder, STRETCH), margin=40, spacing=12), "drop"
        )

    def _samples(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setVerticalSpacing(2)
        grid.setHorizontalSpacing(12)
        grid.setColumnStretch(1, 1)
        for at, sample in enumerate(SAMPLES):
            line = ElidedLabel(sample.line, muted=True)
            line.setToolTip(tip(sample.credit))
            grid.addWidget(button(sample.title, partial(self._opening.open, sample.path), sample.credit, "link"), at, 0)
            grid.addWidget(line, at, 1)
        return grid


def _heading(action: QWidget) -> QWidget:
    logo = QLabel()
    logo.setPixmap(program_icon().pixmap(56, 56))
    title = label("LVQ Studio", scale=2, bold=True)
    purpose = label(
        "Learn a few typical cases of each class, and see how well they tell the classes apart.",
        muted=True,
        wrap=True,
    )
    box = row(logo, column(title, purpose, spacing=2), action, spacing=16)
    box.setStretch(1, 1)
    return holder(box)


def _list_card(title: str, entries: QLayout) -> QWidget:
    return holder(column(label(title, bold=True), entries, STRETCH, margin=16), "card")
