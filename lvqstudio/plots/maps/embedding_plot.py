"""The projection of a finished model, with details under the pointer and a lasso."""

from collections.abc import Callable, Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPolygonF
from PySide6.QtWidgets import QToolTip

from lvqstudio.analysis.projection.embedding import Embedding
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.plots.maps.projection_plot import ProjectionPlot
from lvqstudio.plots.painting import pointer_tip
from lvqstudio.plots.plot import Rings

_NEAR_ROW, _NEAR_PROTOTYPE = 7, 11  # pixels
_SHORTEST_LASSO = 3


class EmbeddingPlot(ProjectionPlot):
    rows_chosen = Signal(object)
    prototype_chosen = Signal(int)

    def __init__(self, describe_row: Callable[[int], str], describe_prototype: Callable[[int], str]) -> None:
        self._lasso = pg.PlotCurveItem(antialias=True)
        super().__init__()
        self._describe_row, self._describe_prototype = describe_row, describe_prototype
        self.embedding: Embedding | None = None
        self._path: list[QPointF] = []
        self._lasso.setZValue(5)
        self.item.addItem(self._lasso, ignoreBounds=True)
        self._row_rings, self._prototype_ring = Rings(self, size=9, layer=2), Rings(self, size=36, layer=4)
        self._marked: tuple[Indices, int] = np.zeros(0, np.intp), -1
        self.markers_placed.connect(self._ring)
        self.view.viewport().setCursor(Qt.CursorShape.CrossCursor)
        self.view.viewport().installEventFilter(self)

    def recolour(self) -> None:
        super().recolour()
        self._lasso.setPen(self.line_pen(self.ink, dashed=True))

    def show_embedding(self, embedding: Embedding, classes: Sequence[str]) -> None:
        self.embedding = None  # until its rows are placed
        self.item.setAspectLocked(embedding.to_scale)
        for side, axis in zip(("bottom", "left"), embedding.axes, strict=True):
            self.set_axis(side, axis)
            self.axes[side].setStyle(showValues=not embedding.to_scale, tickLength=0 if embedding.to_scale else 4)
        self.forget_trails()
        self.show_projection(embedding.map, classes)
        self.embedding = embedding

    def duplicate(self) -> "EmbeddingPlot":
        twin = EmbeddingPlot(self._describe_row, self._describe_prototype)
        if self.embedding and self._shown:
            twin.show_embedding(self.embedding, self._shown[1])
        return twin

    def mark(self, rows: Indices, prototype: int) -> None:
        self._marked = rows, prototype
        self._ring()

    def _ring(self) -> None:
        if self.embedding:
            rows, prototype = self._marked
            self._row_rings.show(self.points[np.isin(self.embedding.rows, rows, kind="table")])
            self._prototype_ring.show(self.prototypes[prototype : prototype + 1])

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if not (self.embedding and isinstance(event, QMouseEvent)):
            return False
        place = self.place_of(event)
        if event.type() == QEvent.Type.MouseButtonPress and event.button() == Qt.MouseButton.LeftButton:
            self._path = [place]
        elif event.type() == QEvent.Type.MouseMove and self._path:
            self._path.append(place)
            self._lasso.setData(*np.array([(point.x(), point.y()) for point in [*self._path, self._path[0]]]).T)
        elif event.type() == QEvent.Type.MouseMove:
            QToolTip.showText(event.globalPosition().toPoint(), self.details_at(place), self)
        elif event.type() == QEvent.Type.MouseButtonRelease and self._path:
            self._finish(self.embedding, place)
        return False

    def details_at(self, place: QPointF) -> str:
        assert self.embedding
        text = ""
        if (prototype := self._near(self.prototypes, place, _NEAR_PROTOTYPE)) is not None:
            text = self._describe_prototype(prototype)
        elif (point := self._near(self.points, place, _NEAR_ROW)) is not None:
            text = self._describe_row(int(self.embedding.rows[point]))
        return pointer_tip(text)

    def _near(self, points: Floats, place: QPointF, pixels: int) -> int | None:
        apart = np.hypot(*((points - (place.x(), place.y())) / self.item.viewPixelSize()).T)
        return int(apart.argmin()) if apart.min(initial=np.inf) <= pixels else None

    def _finish(self, embedding: Embedding, place: QPointF) -> None:
        outline, self._path = QPolygonF(self._path), []
        self._lasso.clear()
        if outline.size() >= _SHORTEST_LASSO:
            inside = [outline.containsPoint(QPointF(x, y), Qt.FillRule.WindingFill) for x, y in self.points.tolist()]
            self.rows_chosen.emit(embedding.rows[inside])
        elif (prototype := self._near(self.prototypes, place, _NEAR_PROTOTYPE)) is not None:
            self.prototype_chosen.emit(prototype)
        else:
            point = self._near(self.points, place, _NEAR_ROW)
            self.rows_chosen.emit(embedding.rows[[] if point is None else [point]])
