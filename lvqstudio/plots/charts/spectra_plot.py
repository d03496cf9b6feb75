"""Spectra as curves by class, in which a region or a curve can be selected."""

from collections.abc import Callable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QWheelEvent

from lvqstudio.analysis.spectra.curves import Spectra, outlines, values_of
from lvqstudio.data.summary.axes import Axis
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.plots import numbers
from lvqstudio.plots.marks import by_colour
from lvqstudio.plots.plot import Plot, Stroke

_MOST_POINTS, _MOST_IN_A_CURVE = 70_000, 2000
_MOST_MARKED, _LAYERS = 8, 8
_NEAR, _SHORTEST_DRAG = 8, 5  # pixels
_ZOOM, _PAN, _FEWEST_STEPS = 1.5, 0.2, 8

Span = tuple[float, float]


class SpectraPlot(Plot):
    region_chosen = Signal(object)  # a Span, or None
    rows_chosen = Signal(object)
    zoomed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.spectra: Spectra | None = None
        self.region: Span | None = None
        self.span: Span = (0, 1)
        self._marked: Indices = np.zeros(0, np.intp)
        self._pressed: QPointF | None = None
        self._lines: dict[tuple[str, int], pg.PlotCurveItem] = {}
        self._current, self._shade = Stroke(), pg.LinearRegionItem(movable=False, pen=pg.mkPen(None))
        for item in (self._current, self._shade):
            item.setZValue(2)
            self.item.addItem(item, ignoreBounds=True)
        self._shade.hide()
        self._legend = self.add_legend()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.view.viewport().setCursor(Qt.CursorShape.CrossCursor)
        self.view.viewport().installEventFilter(self)
        self.recolour()

    def recolour(self) -> None:
        super().recolour()
        self._current.setPen(self.line_pen(self.ink, 2))
        shade = QColor(self.accent)
        shade.setAlphaF(0.2)
        self._shade.setBrush(shade)

    def duplicate(self) -> "SpectraPlot":
        twin = SpectraPlot()
        if self.spectra:
            twin.show_spectra(self.spectra)
            twin.zoom_to(self.span)
        return twin

    def numbers(self) -> Callable[[], Table]:
        return numbers.later(_numbers, self.spectra)

    def show_spectra(self, spectra: Spectra) -> None:
        """The zoom stays while the axis has the same ends."""
        before = self.spectra and self.whole
        self.spectra, self._marked = spectra, np.zeros(0, np.intp)
        self.select(None)
        self.item.invertX(spectra.axis.descends)
        self.set_axis("bottom", Axis(spectra.axis.title, ()))
        self.set_axis("left", Axis(spectra.quantity, ()))
        self._legend.show_classes(spectra.classes)
        self.zoom_to(self.span if before == self.whole else self.whole)

    @property
    def whole(self) -> Span:
        assert self.spectra
        return float(self.spectra.axis.positions.min()), float(self.spectra.axis.positions.max())

    def zoom_to(self, span: Span) -> None:
        """The upright axis follows what is in view."""
        if not (spectra := self.spectra):
            return
        (first, last), middle = self.whole, sum(span) / 2
        width = min(max(span[1] - span[0], _FEWEST_STEPS * spectra.axis.step), last - first)
        low = min(max(middle - width / 2, first), last - width)
        self.span = self.whole if width > 0.999 * (last - first) else (low, low + width)
        most = min(_MOST_POINTS // len(spectra.rows), _MOST_IN_A_CURVE)
        places, values = outlines(spectra.axis, spectra.values, *self.span, most)
        for line in self._lines.values():
            line.clear()
        for colour, own in by_colour(spectra.classes, spectra.labels[spectra.rows]).items():
            # The classes take turns, or the last would hide the others.
            for layer, part in enumerate(np.array_split(values[own], _LAYERS)):
                if (colour, layer) not in self._lines:
                    self._lines[colour, layer] = pg.PlotCurveItem(connect="finite", pen=pg.mkPen(colour))
                    self._lines[colour, layer].setZValue(-layer)
                    self.item.addItem(self._lines[colour, layer], ignoreBounds=True)
                self._lines[colour, layer].setOpacity(0.55 if len(values) > 30 else 1)
                self._lines[colour, layer].setData(np.tile(places, len(part)), part.ravel())
        known = values[~np.isnan(values)]
        self.item.setRange(xRange=self.span, padding=0.005)
        if len(known):
            self.item.setRange(yRange=(known.min(), known.max()), padding=0.04)
        self.mark(self._marked)
        self.zoomed.emit()

    def zoom(self, factor: float, about: float | None = None) -> None:
        about = sum(self.span) / 2 if about is None else about
        self.zoom_to((about + (self.span[0] - about) / factor, about + (self.span[1] - about) / factor))

    def mark(self, rows: Indices) -> None:
        """These rows stand out, whether or not they are among those that are drawn."""
        self._marked = rows[:_MOST_MARKED]
        if (spectra := self.spectra) and len(rows):
            places, values = outlines(spectra.axis, values_of(spectra.bands, self._marked), *self.span, 1000)
            self._current.setData(np.tile(places, len(values)), values.ravel())
        else:
            self._current.clear()

    def select(self, region: Span | None) -> None:
        self.region = region
        self._shade.setVisible(region is not None)
        if region:
            self._shade.setRegion(region)

    def curve_near(self, place: QPointF) -> Indices:
        """Its row, or none. A steep flank is near if it passes by within the pointer's reach."""
        assert self.spectra
        positions, (across, up) = self.spectra.axis.positions, self.item.viewPixelSize()
        apart = np.abs(positions - place.x())
        nearest = self.spectra.values[:, apart <= max(abs(across), self.spectra.axis.step)]
        if not nearest.size:
            return np.zeros(0, np.intp)
        low, high = np.fmin.reduce(nearest, axis=1), np.fmax.reduce(nearest, axis=1)
        gaps: Floats = np.nan_to_num(np.maximum(low - place.y(), place.y() - high).clip(0), nan=np.inf)
        best = np.lexsort((np.abs((low + high) / 2 - place.y()), gaps))[:1]
        return np.asarray(self.spectra.rows[best[gaps[best] <= _NEAR * abs(up)]])

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if self.spectra and isinstance(event, QWheelEvent):
            about = self.item.mapSceneToView(self.view.mapToScene(event.position().toPoint())).x()
            self.zoom(_ZOOM ** (event.angleDelta().y() / 120), about)
            return True
        if not (self.spectra and isinstance(event, QMouseEvent)):
            return False
        place, kind = self.place_of(event), event.type()
        if kind == QEvent.Type.MouseButtonPress and event.button() == Qt.MouseButton.LeftButton:
            self._pressed = place
            self.setFocus()
        elif self._pressed is not None and kind in (QEvent.Type.MouseMove, QEvent.Type.MouseButtonRelease):
            low, high = sorted((self._pressed.x(), place.x()))
            is_drag = high - low > _SHORTEST_DRAG * abs(self.item.viewPixelSize()[0])
            self.select((low, high) if is_drag else None)
            if kind == QEvent.Type.MouseButtonRelease:
                self._pressed = None
                self.rows_chosen.emit(np.zeros(0, np.intp) if is_drag else self.curve_near(place))
                self.region_chosen.emit(self.region)
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, spectra = event.key(), self.spectra
        if spectra and key in (Qt.Key.Key_Plus, Qt.Key.Key_Equal, Qt.Key.Key_Minus):
            self.zoom(1 / _ZOOM if key == Qt.Key.Key_Minus else _ZOOM)
        elif spectra and key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            shift = _PAN * (self.span[1] - self.span[0]) * (-1) ** ((key == Qt.Key.Key_Left) + spectra.axis.descends)
            self.zoom_to((self.span[0] + shift, self.span[1] + shift))
        elif spectra and key == Qt.Key.Key_Home:
            self.zoom_to(self.whole)
        elif spectra and key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            row = self._marked[0] + (1 if key == Qt.Key.Key_Down else -1) if len(self._marked) else 0
            self.select(None)
            self.rows_chosen.emit(np.array([row % len(spectra.table)]))
        else:
            super().keyPressEvent(event)


def _numbers(spectra: Spectra) -> Table:
    curves = zip(spectra.rows.tolist(), spectra.values, strict=True)
    return numbers.table_of(
        (spectra.axis.title, spectra.axis.positions), *((spectra.name(row), line) for row, line in curves)
    )
