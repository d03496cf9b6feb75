"""Values that change as training goes on, and accuracy against the size of the codebook."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent

from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats
from lvqstudio.model.training.choice import SizeScore
from lvqstudio.plots import numbers
from lvqstudio.plots.fitting import is_figure
from lvqstudio.plots.painting import round_step
from lvqstudio.plots.plot import Plot, Stroke

_MOST_INTERVALS = 3.6  # these plots are low, and pyqtgraph's own labels would run into each other


class EpochPlot(Plot):
    """A value per epoch: a solid line, and optionally a dashed one with a legend that names both."""

    def __init__(self, measure: str, names: Sequence[str] = (), from_zero: bool = True) -> None:
        super().__init__()
        self._from_zero = from_zero
        self._values: tuple[Floats, ...] | None = None
        self.label("bottom", "Epoch")
        self.label("left", measure)
        self._lines = Stroke(), pg.PlotCurveItem(connect="finite", antialias=True)
        self._names = names
        for line in self._lines:
            self.item.addItem(line, ignoreBounds=True)
        self.recolour()

    def recolour(self) -> None:
        super().recolour()
        self._lines[0].setPen(self.line_pen(self.accent, width=2))
        self._lines[1].setPen(self.line_pen(self.ink, width=1.5, dashed=True))
        self.show_key(list(zip(self._names, (self.accent, self.ink), (False, True), strict=False)))

    def rename(self, names: Sequence[str]) -> None:
        if names != self._names:
            self._names = names
            self.recolour()

    def duplicate(self) -> "EpochPlot":
        twin = EpochPlot(self._labels["left"], self._names, self._from_zero)
        if self._values:
            twin.show_values(*self._values)
        return twin

    def numbers(self) -> Callable[[], Table]:
        measure = self._labels["left"]
        names = ["Epoch", *([f"{measure}, {name}" for name in self._names] or [measure])]
        return numbers.later(lambda values: numbers.table_of(*zip(names, values, strict=False)), self._values)

    def show_values(self, epochs: Floats, first: Floats, second: Floats | None = None) -> None:
        self._values = (epochs, first) if second is None else (epochs, first, second)
        second = np.full(len(epochs), np.nan) if second is None else second
        for line, values in zip(self._lines, (first, second), strict=True):
            line.setData(epochs[~np.isnan(values)], values[~np.isnan(values)])  # pyqtgraph can warn if all are NaN
        known = np.concatenate([first, second])
        known = known[np.isfinite(known)] if np.isfinite(known).any() else np.array([0.0, 1.0])
        low = 0 if self._from_zero else known.min()
        high = known.max()
        span = high - low or abs(high) or 1
        y_range = (low - 0.04 * span, low + (1.25 if self._names else 1.05) * span)
        intervals = _MOST_INTERVALS * (2 if is_figure() else 1)
        self.axes["left"].setTickSpacing(levels=[(round_step((y_range[1] - y_range[0]) / intervals), 0)])
        self.item.setRange(xRange=(0, max(epochs.max(initial=0), 5)), yRange=y_range, padding=0)


class SizePlot(Plot):
    """Accuracy on held-out rows for each size of a model. A click, or the keys and Enter, choose one."""

    chosen = Signal(int)

    def __init__(self, measure: str) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.label("bottom", measure)
        self.label("left", "Accuracy (%)")
        self._sizes: Sequence[SizeScore] = ()
        self._current = 0
        self._line = pg.PlotCurveItem(antialias=True)
        self._errors = pg.ErrorBarItem(x=np.zeros(0), y=np.zeros(0), beam=0.06)
        self.points = pg.ScatterPlotItem(size=11, hoverable=True, hoverSize=16, tip=lambda x, y, data: data)
        self._ring = pg.ScatterPlotItem(size=22, brush=None)
        self._ring.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self.points.setCursor(Qt.CursorShape.PointingHandCursor)
        self.points.sigClicked.connect(self._clicked)
        for item in (self._errors, self._line, self._ring, self.points):
            self.item.addItem(item)
        self.recolour()

    def recolour(self) -> None:
        super().recolour()
        self._line.setPen(self.line_pen(self.accent, width=2))
        self._errors.setData(pen=self.line_pen(self.muted))
        self.points.setBrush(self.accent)
        self.points.setPen(self.line_pen(self.palette().base().color()))
        self._ring.setPen(self.line_pen(self.ink, width=1.5))

    def show_sizes(self, sizes: Sequence[SizeScore]) -> None:
        self._sizes = sizes
        places = np.arange(len(sizes), dtype=float)
        accuracy, error = 100 * np.array([(size.accuracy, size.error) for size in sizes]).T
        tips = [f"{100 * size.accuracy:.1f} % {size.method}".strip() for size in sizes]
        self._line.setData(places, accuracy)
        self._errors.setData(x=places, y=accuracy, top=error, bottom=error)
        self.points.setData(x=places, y=accuracy, data=tips)
        self.axes["bottom"].setTicks([[(at, str(size.size)) for at, size in enumerate(sizes)]])
        low, high = (accuracy - error).min() - 1, min((accuracy + error).max() + 1, 100.3)
        self.item.setRange(xRange=(-0.4, len(sizes) - 0.6), yRange=(low, high), padding=0.04)
        self._point_at(next((at for at, size in enumerate(sizes) if size.chosen), 0))

    def duplicate(self) -> "SizePlot":
        twin = SizePlot(self._labels["bottom"])
        if self._sizes:
            twin.show_sizes(self._sizes)
        return twin

    def numbers(self) -> Callable[[], Table]:
        return partial(numbers.of_sizes, self._labels["bottom"], self._sizes)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._point_at((self._current + (1 if event.key() == Qt.Key.Key_Right else -1)) % len(self._sizes))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.chosen.emit(self._sizes[self._current].size)
        else:
            super().keyPressEvent(event)

    def _point_at(self, at: int) -> None:
        self._current = at
        self._ring.setData(x=[at], y=[100 * self._sizes[at].accuracy])

    def _clicked(self, _item: object, points: Any) -> None:
        self.chosen.emit(self._sizes[points[0].index()].size)
