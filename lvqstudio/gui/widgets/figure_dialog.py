"""Choosing a figure's size, resolution and title, with a preview."""

from collections.abc import Generator
from dataclasses import replace

from PySide6.QtCore import QSettings, QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QLabel, QLineEdit, QWidget

from lvqstudio.catalogue.domains import NumberRange
from lvqstudio.errors import InputError
from lvqstudio.gui.background.jobs import Jobs
from lvqstudio.gui.widgets.banner import Banner
from lvqstudio.gui.widgets.basics import STRETCH, column, combo, holder, label, row
from lvqstudio.gui.widgets.forms import add_row, form_layout
from lvqstudio.gui.widgets.number_box import NumberBox
from lvqstudio.plots import figure, pictures
from lvqstudio.plots.figure import Exportable, Layout

_PRESETS = {"One column (8.5 cm)": (8.5, 8.5), "Two columns (17.5 cm)": (17.5, 10.0)}
_SIDE = NumberRange(figure.SMALLEST, figure.LARGEST)
# By their names in `Layout`, under which they are also remembered.
_NUMBERS = {
    "width": ("Width", " cm", _SIDE, "The width in print."),
    "height": ("Height", " cm", _SIDE, "The height in print, with the title and the caption."),
    "resolution": ("Resolution", " dpi", NumberRange(*figure.RESOLUTIONS, whole=True), "Of a PNG or TIFF image."),
    "text_size": ("Text size", " pt", NumberRange(*figure.TEXT_SIZES), "The text on the axes is a tenth smaller."),
}
_PREVIEW_WIDTH, _PREVIEW_HEIGHT, _PAUSE_MILLISECONDS = 520, 420, 150
_ENLARGING = "enlarging a figure"


class FigureDialog(QDialog):
    def __init__(
        self, parent: QWidget, jobs: Jobs, preferences: QSettings, source: Exportable, title: str, caption: str
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Save figure")
        self._jobs, self._preferences, self._source, self._caption = jobs, preferences, source, caption
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self.refresh)
        self.preview, self.problem, self._size = QLabel(), Banner(), label(muted=True)
        self.preview.setAccessibleName("Preview")
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.preview.setFixedSize(_PREVIEW_WIDTH, _PREVIEW_HEIGHT)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.save_button = buttons.addButton("Save…", QDialogButtonBox.ButtonRole.AcceptRole)
        self.save_button.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        messages = holder(column(self.problem, STRETCH))
        messages.setFixedHeight(4 * self.fontMetrics().height())  # so that nothing moves when one comes
        body = row(column(self._form(), self._size, STRETCH), self.preview, spacing=16)
        self.setLayout(column(body, self._words(title), messages, buttons, margin=12))
        self.refresh()

    def _form(self) -> QWidget:
        form, self.preset, self.format = form_layout(), combo("Size"), combo("Format")
        self.preset.addItems([*_PRESETS, "Other"])
        self.preset.setMinimumContentsLength(18)
        self.preset.textActivated.connect(lambda name: self.set_size(*_PRESETS[name]) if name in _PRESETS else None)
        add_row(form, "Size", self.preset, "The usual widths in a journal. Its guide for authors gives its own.")
        self.boxes: dict[str, NumberBox] = {}
        for key, (name, unit, domain, help) in _NUMBERS.items():
            box = self.boxes[key] = NumberBox(domain)
            box.setSuffix(unit)
            box.setStepType(NumberBox.StepType.DefaultStepType)
            box.setSingleStep(50 if domain.whole else 0.5)
            box.setValue(float(str(self._preferences.value(f"figure/{key}", getattr(Layout, key), float))))
            box.valueChanged.connect(self._changed)
            add_row(form, name, box, help)
        for suffix, name in pictures.formats().items():
            self.format.addItem(name, suffix)
        self.format.setCurrentIndex(max(self.format.findData(self._preferences.value("figure/format")), 0))
        self.format.currentIndexChanged.connect(self._changed)
        add_row(form, "Format", self.format, "SVG and PDF stay sharp at any size.")
        return holder(form)

    def _words(self, title: str) -> QWidget:
        self.title, self.has_title, self.has_caption = QLineEdit(title), QCheckBox("Title"), QCheckBox("Caption")
        self.title.setAccessibleName("The title's text")
        self.title.setMaxLength(max(500, len(title)))
        self.title.textChanged.connect(self._changed)
        self._switches = {"title": self.has_title, "caption": self.has_caption}
        for key, switch in self._switches.items():
            switch.setChecked(bool(self._preferences.value(f"figure/{key}", True, bool)))
            switch.toggled.connect(self._changed)
        words = holder(row(self.has_title, self.title, self.has_caption))
        self.has_caption.setVisible(bool(self._caption))
        return words

    def chosen(self) -> Layout:
        width, height, resolution, text_size = (box.value() for box in self.boxes.values())
        title = self.title.text().strip() * self.has_title.isChecked()
        return Layout(width, height, round(resolution), text_size, title, self._caption * self.has_caption.isChecked())

    def set_size(self, width: float, height: float) -> None:
        self.boxes["width"].setValue(width)
        self.boxes["height"].setValue(height)
        self.refresh()

    def _changed(self) -> None:
        self._jobs.cancel(_ENLARGING)
        self._pause.start()

    def refresh(self) -> None:
        self._pause.stop()
        layout, is_image = self.chosen(), self.format.currentData() in pictures.IMAGES
        self.title.setEnabled(self.has_title.isChecked())
        self.boxes["resolution"].setEnabled(is_image)
        widths = [width for width, _ in _PRESETS.values()]
        with QSignalBlocker(self.preset):
            self.preset.setCurrentIndex([*widths, layout.width].index(layout.width))
        self._size.setText(f"{layout.pixels.width():,} × {layout.pixels.height():,} pixels" if is_image else "")
        try:
            if is_image:
                layout.check()
        except InputError as error:
            self.problem.say(str(error), "error")
            self.save_button.setEnabled(False)
            return
        self.save_button.setEnabled(True)
        ratio, inches = self.devicePixelRatioF(), layout.inches
        dots = ratio * min(_PREVIEW_WIDTH / inches.width(), _PREVIEW_HEIGHT / inches.height())
        with figure.laid_out(self._source, replace(layout, resolution=int(dots))) as (paper, shortfalls):
            picture = QPixmap.fromImage(paper.image())
        picture.setDevicePixelRatio(ratio)
        self.preview.setPixmap(picture)
        self.problem.say(" ".join(sorted(shortfalls)), "warning", [("Enlarge to fit", self._enlarge)])

    def _enlarge(self) -> None:
        def search() -> Generator[None, None, Layout | None]:
            for layout in figure.larger(self.chosen()):
                if not figure.shortfalls_of(self._source, layout):
                    return layout
                yield
            return None

        self._jobs.in_turns(_ENLARGING, search(), self._take)

    def _take(self, layout: Layout | None) -> None:
        if layout:
            self.set_size(layout.width, layout.height)
        else:
            advice = "No size nearby holds it all. “Save numbers…” gives everything."
            self.problem.say(f"{self.problem.message.text()} {advice}", "warning")

    def done(self, result: int) -> None:
        self._jobs.cancel(_ENLARGING)
        if result == QDialog.DialogCode.Accepted:
            if self._pause.isActive():
                self.refresh()
            if not self.save_button.isEnabled():
                return
            values: dict[str, object] = {key: box.value() for key, box in self.boxes.items()}
            values |= {key: switch.isChecked() for key, switch in self._switches.items()}
            for key, value in (values | {"format": self.format.currentData()}).items():
                self._preferences.setValue(f"figure/{key}", value)
        self._pause.stop()
        super().done(result)
