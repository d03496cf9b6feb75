"""A view in a titled card, from which it can be copied or saved."""

from dataclasses import replace
from typing import Protocol, runtime_checkable

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QApplication, QFrame, QSizePolicy, QStackedWidget, QToolButton, QWidget

from lvqstudio.errors import InputError
from lvqstudio.gui.services import Services
from lvqstudio.gui.widgets.basics import ElidedLabel, LayoutPart, column, label, row, tip
from lvqstudio.gui.widgets.figure_dialog import FigureDialog
from lvqstudio.gui.widgets.icons import more_button
from lvqstudio.plots import figure, pictures
from lvqstudio.storage import tables
from lvqstudio.storage.files import write_bytes

_NUMBER_FORMATS = {suffix: tables.FORMATS[suffix] for suffix in (".csv", ".xlsx")}


@runtime_checkable
class HasSubject(Protocol):
    """A widget around cards that knows what they are showing."""

    def figure_subject(self) -> str:
        """For a figure's title: the run or the table."""


class PlotCard(QFrame):
    def __init__(self, services: Services, view: QWidget, title: str, help: str, *controls: LayoutPart) -> None:
        super().__init__()
        self.setObjectName("card")
        self.view, self._services = view, services
        self.title, self.caption = ElidedLabel(bold=True), ElidedLabel(muted=True, scale=0.9)
        self._placeholder = label(muted=True, wrap=True)
        self._placeholder.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack = QStackedWidget()
        self._stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._stack.setMinimumSize(130, 70)
        self._stack.addWidget(view)
        self._stack.addWidget(self._placeholder)
        entries = ("Copy picture", self.copy), ("Save figure…", self.save), ("Save numbers…", self.save_numbers)
        self._more: QToolButton = more_button(view, title, entries)
        heading = row(self.title, None, *controls, self._more, spacing=4)
        box = column(heading, self._stack, self.caption, margin=10, spacing=2)
        box.setContentsMargins(10, 6, 10, 8)
        box.setStretch(1, 1)
        self.setLayout(box)
        self.retitle(title, help)
        self.set_caption("")

    def retitle(self, title: str, help: str, on_paper: str = "") -> None:
        """A copied or saved picture gets `on_paper` instead, if the title needs the controls beside it."""
        self._paper_title = on_paper or title
        self.title.setText(title)
        self.title.setToolTip(tip(help))
        self.view.setAccessibleName(title)

    def set_caption(self, text: str, on_paper: str | None = None) -> None:
        """A copied or saved picture gets `on_paper` instead, if the text tells the user to click or drag."""
        self._paper_caption = (text if on_paper is None else on_paper).strip()
        self.caption.setText(text)
        self.caption.setToolTip(tip(text))
        self.caption.setVisible(bool(text))

    def show_instead(self, text: str) -> None:
        """Say why there is nothing to see. Without a text, the view shows again."""
        self._placeholder.setText(text)
        self._stack.setCurrentIndex(1 if text else 0)
        self._more.setEnabled(not text)

    def copy(self) -> None:
        QApplication.clipboard().setImage(self._paper().image())

    def save(self) -> None:
        services, source = self._services, figure.exportable(self.view)
        dialog = FigureDialog(
            self, services.jobs, services.preferences, source, self._full_title(), self._paper_caption
        )
        is_accepted, layout, suffix = dialog.exec(), dialog.chosen(), dialog.format.currentData()
        dialog.deleteLater()
        formats = {suffix: pictures.formats()[suffix]} | pictures.formats()
        if not (is_accepted and (path := services.dialogs.save("Save figure", self.title.text().lower(), formats))):
            return
        if path.suffix.lower() not in pictures.IMAGES:
            layout = replace(layout, resolution=figure.RESOLUTIONS[0])
        try:
            with figure.laid_out(source, layout) as (paper, shortfalls):
                encode = paper.encoder(path.suffix.lower())
        except InputError as error:
            services.banner.say(str(error), "error")
            return

        def write(_progress: object) -> list[str]:
            write_bytes(path, encode())
            return sorted(shortfalls)

        services.save(path, write)

    def save_numbers(self) -> None:
        numbers = figure.exportable(self.view).numbers()
        if path := self._services.dialogs.save("Save numbers", self.title.text().lower(), _NUMBER_FORMATS):
            self._services.save(path, lambda progress: tables.save_results(numbers(), path, progress))

    def _full_title(self) -> str:
        holder: QObject | None = self
        while holder and not isinstance(holder, HasSubject):
            holder = holder.parent()
        subject = holder.figure_subject() if isinstance(holder, HasSubject) else ""
        return f"{self._paper_title} ({subject})" if subject else self._paper_title

    def _paper(self) -> pictures.Paper:
        return pictures.Paper(self.view, self._paper_title, self._paper_caption)
