"""Prototypes as lines, over parallel axes or along a spectrum with its importance beneath."""

from collections.abc import Callable, Sequence
from math import ceil

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from lvqstudio.analysis.prototypes.profiles import Profiles, Shape
from lvqstudio.data.summary.axes import Axis
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.plots import numbers
from lvqstudio.plots.fitting import TOO_SMALL, fall_short
from lvqstudio.plots.marks import by_colour, marks
from lvqstudio.plots.plot import ClassScatter, Plot, Stroke

_MOST_POINTS = 20_000
_MOST_SMOOTH_POINTS = 3000
_AXIS_WIDTH = 62
_END_ROOM = 0.12  # of an axis, for the value at each end


class _Relevance(Plot):
    def __init__(self) -> None:
        super().__init__()
        self.curve = pg.PlotCurveItem(fillLevel=0)
        self.item.addItem(self.curve, ignoreBounds=True)
        self.axes["left"].setWidth(_AXIS_WIDTH)
        self.label("left", "Importance (%)")
        self.recolour()

    def recolour(self) -> None:
        super().recolour()
        self.curve.setPen(self.line_pen(self.accent))
        self.curve.setBrush(self.palette().highlight())


class ProfilePlot(Plot):
    def __init__(self) -> None:
        super().__init__()
        self._lines: dict[tuple[str, bool], pg.PlotCurveItem] = {}
        self._guides, self._current = pg.PlotCurveItem(connect="pairs"), Stroke()
        self._current.setZValue(2)
        for item in (self._guides, self._current):
            self.item.addItem(item, ignoreBounds=True)
        self._end_room = _END_ROOM
        self._ends: list[pg.TextItem] = []
        self._markers = ClassScatter(self, size=9, opacity=1, layer=3)
        self.relevance = _Relevance()
        self.box.setStretch(0, 5)
        self.box.addWidget(self.relevance, 2)
        self._legend = self.add_legend()
        self._shown: tuple[Profiles, Indices, Sequence[str]] | None = None
        self._chosen: int | None = None
        self.recolour()

    def recolour(self) -> None:
        super().recolour()
        self._guides.setPen(self.line_pen(self.palette().mid().color()))
        if self._shown:
            self._draw_all(*self._shown)
            self.show_profiles(*self._shown, self._chosen)

    def show_profiles(self, profiles: Profiles, labels: Indices, classes: Sequence[str], current: int | None) -> None:
        if not self._shown or profiles is not self._shown[0]:
            self._shown, self._chosen = (profiles, labels, classes), None
            self._draw_all(*self._shown)
        if current is None:
            return
        self._chosen = current
        pen = self.line_pen(marks(classes)[labels[current]].colour(), width=4)
        pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        step = ceil(len(profiles.places) / 400)
        self._current.setData(*self._points(profiles, profiles.values[[current], ::step], step)[:-1].T, pen=pen)

    def fit_figure(self) -> None:
        """The values at the ends of the axes need a greater share of a narrow plot."""
        super().fit_figure()
        if self._ends:
            widest = max(end.boundingRect().width() for end in self._ends) + 4
            length = self.item.width() - 2 * widest
            if length < widest:
                fall_short(TOO_SMALL)
            self._end_room = widest / max(length, widest)

    def duplicate(self) -> "ProfilePlot":
        twin = ProfilePlot()
        if self._shown:
            twin.show_profiles(*self._shown, None)
        return twin

    def numbers(self) -> Callable[[], Table]:
        return numbers.later(lambda shown: numbers.of_profiles(*shown), self._shown)

    def _points(self, profiles: Profiles, values: Floats, step: int = 1) -> Floats:
        """The lines one after another, parted by NaN. Parallel axes lie on their sides, where names have room."""
        places = np.broadcast_to(profiles.places[::step], values.shape)
        points = np.stack([values, places] if profiles.shape is Shape.AXES else [places, values], axis=-1)
        points = np.insert(points, -(-np.array(profiles.breaks, int) // step), np.nan, axis=1)
        return np.pad(points, [(0, 0), (0, 1), (0, 0)], constant_values=np.nan).reshape(-1, 2)

    def _draw_all(self, profiles: Profiles, labels: Indices, classes: Sequence[str]) -> None:
        step = ceil(profiles.values.size / _MOST_POINTS) if profiles.shape is not Shape.AXES else 1
        values, few = profiles.values[:, ::step], len(labels) <= 30
        for line in self._lines.values():
            line.clear()
        smooth = values.size < _MOST_SMOOTH_POINTS
        thick = few and smooth
        for colour, own in by_colour(classes, labels).items():
            if (colour, thick) not in self._lines:
                self._lines[colour, thick] = Stroke() if thick else pg.PlotCurveItem(connect="finite")
                self.item.addItem(self._lines[colour, thick], ignoreBounds=True)
            line, pen = self._lines[colour, thick], self.line_pen(QColor(colour), 1.6 if thick else 1)
            line.setOpacity(1 if few else 0.35)
            line.setData(*self._points(profiles, values[own], step).T, pen=pen, antialias=smooth)
        on_axes, places = profiles.shape is Shape.AXES, profiles.places
        marked = self._points(profiles, values if on_axes and few else values[:0], step)
        marked = marked[~np.isnan(marked[:, 1])]
        self._markers.show(marked, np.repeat(labels, len(marked) // len(labels)), classes)
        low, high = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
        along, up = (places.min(), places.max()), (float(np.nan_to_num(low)), float(np.nan_to_num(high)))
        guides = []
        if profiles.ends:
            guides, up = [[side, place] for place in places for side in (0, 1)], (-self._end_room, 1 + self._end_room)
        elif on_axes:  # the ends of the zero line, and of each axis
            guides = [[0, -1], [0, len(places)], *([side, place] for place in places for side in (low - 1, high + 1))]
        self._label_ends(profiles)
        self._guides.setData(*np.reshape(guides, (-1, 2)).T)
        self.item.invertY(on_axes)
        for plot in (self, self.relevance):
            plot.item.invertX(bool(places[0] > places[-1]))
        self.set_axis("left", profiles.across if on_axes else Axis(profiles.upright, ()))
        self.set_axis("bottom", Axis(profiles.upright, ()) if on_axes else profiles.across)
        self.axes["bottom"].setVisible(not profiles.ends)
        self.axes["left"].setWidth(None if on_axes else _AXIS_WIDTH)
        self.item.setRange(xRange=up if on_axes else along, yRange=along if on_axes else up, padding=0.04)
        self._legend.show_classes(classes)
        self.relevance.setVisible(profiles.importances is not None)
        if profiles.importances is not None:
            # Down to 0 and up again at a break, since the area beneath is filled.
            ends = np.repeat(np.array(profiles.breaks, int), 2)
            along_with_ends = np.insert(places, ends, places[ends - np.arange(1, len(ends) + 1) % 2])
            self.relevance.curve.setData(along_with_ends, np.insert(100 * profiles.importances, ends, 0))
            self.relevance.item.setRange(xRange=along, yRange=(0, 100 * profiles.importances.max()), padding=0.04)

    def _label_ends(self, profiles: Profiles) -> None:
        while self._ends:
            self.item.removeItem(self._ends.pop())
        for place, texts in enumerate(profiles.ends):
            for side, text in enumerate(texts):
                self._ends.append(pg.TextItem(text, self.muted, anchor=(1 - side, 0.5)))
                self._ends[-1].setPos(1.03 * side - 0.015, place)
                self.item.addItem(self._ends[-1], ignoreBounds=True)
