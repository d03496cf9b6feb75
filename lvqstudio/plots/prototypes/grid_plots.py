"""A labelled heat map, and prototypes as small images."""

from collections.abc import Callable, Sequence
from functools import partial
from math import ceil

import numpy as np
from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPaintEngine, QPainter, QPaintEvent, QPen

from lvqstudio.analysis.prototypes.relevances import LabelledMatrix
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats
from lvqstudio.plots import numbers
from lvqstudio.plots.fitting import NAMES_CUT, NUMBERS_LEFT_OUT, fall_short, name_room
from lvqstudio.plots.painting import CENTRE, COOL, LEFT, RIGHT, WARM, PaletteWidget, draw_fitted, draw_upright, tinted

_SPACING = 6
_SHARP_PIXELS = 480
_MOST_NAMED = 60
_UNKNOWN = (235, 225, 180)  # sand, which no shade is


class HeatMap(PaletteWidget):
    def __init__(self) -> None:
        super().__init__()
        self.grid: LabelledMatrix | None = None

    def duplicate(self) -> "HeatMap":
        twin = HeatMap()
        if self.grid:
            twin.show_grid(self.grid)
        return twin

    def numbers(self) -> Callable[[], Table]:
        return numbers.later(numbers.of_matrix, self.grid)

    def show_grid(self, grid: LabelledMatrix) -> None:
        self.grid = grid
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        if not (grid := self.grid):
            return
        font, (rows, columns) = self.fontMetrics(), grid.values.shape
        left = name_room(max(map(font.horizontalAdvance, grid.row_names)) + 2, self.width(), 0.36)
        width = min((self.width() - left - _SPACING) / columns, 110)
        longest = max(map(font.horizontalAdvance, grid.column_names)) + 2
        top = font.height() if longest < width + 3 else name_room(longest, self.height(), 0.3)
        height, strongest = min((self.height() - top - _SPACING) / rows, width, 56), np.abs(grid.values).max() or 1
        power = 0.5 if (grid.values < 0).any() else 1.5  # pairs are faint beside the diagonal
        with QPainter(self) as painter:
            for at, name in enumerate(grid.row_names):
                draw_fitted(painter, QRectF(0, top + _SPACING + at * height, left, height), RIGHT, name)
            for at, name in enumerate(grid.column_names):
                box = QRectF(left + _SPACING + at * width, 0, width, top)
                if longest < width + 3:
                    painter.drawText(box, CENTRE, name)
                else:
                    draw_upright(painter, box, LEFT, name)
            ground, ink = self.palette().alternateBase().color(), self.ink
            numbered = width > font.horizontalAdvance("-00.0") and height > font.height()
            if not numbered:
                fall_short(NUMBERS_LEFT_OUT)
            if min(width, height) < 0.8 * font.height():
                fall_short(NAMES_CUT)
            for (row, column), value in np.ndenumerate(grid.values):
                box = QRectF(left + _SPACING + column * width, top + _SPACING + row * height, width - 1, height - 1)
                strength = (abs(value) / strongest) ** power
                painter.fillRect(box, tinted(ground, WARM if value > 0 else COOL, float(strength)))
                if numbered:
                    painter.setPen(QColor("white") if strength > 0.65 else ink)
                    painter.drawText(box, CENTRE, f"{round(100 * value, 1) + 0:.1f}")


class Gallery(PaletteWidget):
    """All the images at once, as large as fits."""

    image_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._images: Floats = np.zeros((0, 1, 1))
        self._names: Sequence[str] = ()
        self._all_names: Sequence[str] = ()
        self._current: int | None = None
        self._signed: int | None = None

    def show_images(
        self, images: Floats, names: Sequence[str], current: int | None = None, signed: int | None = None
    ) -> None:
        """Shades from 0 to 1, with NaN for an unknown pixel. The `signed` image may hold any numbers."""
        self._images, self._all_names, self._current, self._signed = images, names, current, signed
        self._names = names if len(names) <= _MOST_NAMED else ()
        self.update()

    def mark(self, current: int | None) -> None:
        self._current = current
        self.update()

    def duplicate(self) -> "Gallery":
        twin = Gallery()
        twin.show_images(self._images, self._all_names, signed=self._signed)
        return twin

    def numbers(self) -> Callable[[], Table]:
        return partial(numbers.of_images, self._images, self._all_names, self._signed)

    def boxes(self) -> list[QRectF]:
        count, rows, columns = self._images.shape
        if not count:
            return []
        label = self.fontMetrics().height() if self._names else 0

        def scale(across: int) -> float:
            return float(
                min((self.width() / across - 4) / columns, (self.height() / ceil(count / across) - label - 4) / rows)
            )

        across = max(range(1, count + 1), key=scale)
        pixel = min(scale(across), 180 / max(rows, columns))
        width, height = pixel * columns, pixel * rows
        return [
            QRectF(2 + at % across * (width + 4), 2 + at // across * (height + label + 4), width, height)
            for at in range(count)
        ]

    def _colours(self) -> Floats:
        """Red, green and blue for each pixel."""
        images = self._images[..., None]
        colours = np.where(np.isnan(images), _UNKNOWN, 255 * (1 - images))
        if self._signed is not None:
            values = images[self._signed]
            inks = np.where(
                values > 0, [WARM.red(), WARM.green(), WARM.blue()], [COOL.red(), COOL.green(), COOL.blue()]
            )
            colours[self._signed] = 255 + (inks - 255) * np.abs(values) / (np.abs(values).max() or 1)
        return colours

    def paintEvent(self, _event: QPaintEvent) -> None:
        pixels, font = np.ascontiguousarray(self._colours(), np.uint8), self.fontMetrics()
        with QPainter(self) as painter:
            for at, box in enumerate(self.boxes()):
                rows, columns, _ = pixels[at].shape
                image = QImage(pixels[at].data, columns, rows, 3 * columns, QImage.Format.Format_RGB888)
                if painter.paintEngine().type() != QPaintEngine.Type.Raster:  # SVG and PDF viewers blur small images
                    image = image.scaled(image.size() * ceil(_SHARP_PIXELS / max(rows, columns)))
                painter.drawImage(box, image)
                painter.setPen(QPen(self.palette().link(), 3) if at == self._current else QPen(self.palette().mid(), 1))
                painter.drawRect(box)
                if self._names:
                    painter.setPen(self.ink)
                    under = QRectF(box.left(), box.bottom(), box.width(), font.height() + 2)
                    draw_fitted(painter, under, CENTRE, self._names[at])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for at, box in enumerate(self.boxes()):
            if box.contains(event.position()):
                self.image_chosen.emit(at)
