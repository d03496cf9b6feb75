"""The plane, to be drawn on with the pointer or the keys."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from lvqstudio.analysis.lesson.slides import Slide
from lvqstudio.engine.arrays import Floats
from lvqstudio.plots.lesson.step_plot import StepPlot
from lvqstudio.plots.painting import ARROWS


class Canvas(StepPlot):
    touched = Signal(object, float)  # a place on the plane, and the reach of the pointer there
    dragged = Signal(int, object)  # a prototype, and its new place

    def __init__(self) -> None:
        super().__init__()
        self.erasing = False
        self._held: int | None = None
        self._last_touch: QPointF | None = None
        self._cross: QPointF | None = None  # the keyboard's pointer
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def draw(self, painter: QPainter, slide: Slide) -> None:
        super().draw(painter, slide)
        if self._cross is not None and self.hasFocus():
            painter.setPen(self.pen(self.palette().link().color(), 0.15))
            for arm in (QPointF(self.unit, 0), QPointF(0, self.unit)):
                painter.drawLine(self._cross - arm, self._cross + arm)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._cross = None
            self._press(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at, shapes = event.position(), Qt.CursorShape
        if not event.buttons() & Qt.MouseButton.LeftButton:
            idle = shapes.CrossCursor if self.slide and self.slide.scene.drawable else shapes.ArrowCursor
            self.setCursor(idle if self._prototype_at(at) is None else shapes.OpenHandCursor)
        elif self._held is not None:
            self.dragged.emit(self._held, self._place(at))
        elif self._last_touch is not None and (self.erasing or QLineF(self._last_touch, at).length() > self.unit):
            self._touch(at)

    def mouseReleaseEvent(self, _event: QMouseEvent) -> None:
        self._held = self._last_touch = None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, cross = Qt.Key(event.key()), self._cross or QPointF(self.rect().center())
        if key in ARROWS and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            moved = cross + QPointF(*ARROWS[key]) * self.unit
            if self.rect().contains(moved.toPoint()):
                cross = moved
            if self._held is not None:
                self.dragged.emit(self._held, self._place(cross))
        elif key not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            return super().keyPressEvent(event)
        elif self._held is None:
            self._press(cross)
        else:
            self._held = None
        self._cross = cross
        return self.update()

    def let_go(self) -> None:
        self._held = None

    def _press(self, at: QPointF) -> None:
        self._held = self._prototype_at(at)
        if self._held is None:
            self._touch(at)

    def _touch(self, at: QPointF) -> None:
        if self.slide and self.slide.scene.drawable:
            sheet, to_pixels = self.geometry_of(self.slide)
            if sheet.contains(at):
                self._last_touch = at
                self.touched.emit(self._place(at), self.unit / to_pixels.m11())

    def _place(self, at: QPointF) -> Floats:
        assert self.slide
        place = self.geometry_of(self.slide)[1].inverted()[0].map(at)
        return np.array([place.x(), place.y()]).clip(*self.slide.scene.plane.corners)

    def _prototype_at(self, at: QPointF) -> int | None:
        slide = self.slide
        if not slide or not len(slide.codebook) or (self.erasing and slide.scene.drawable):
            return None
        distances = np.linalg.norm(slide.codebook.prototypes @ slide.scene.plane.axes - self._place(at), axis=1)
        near = distances.min() * self.geometry_of(slide)[1].m11() < 0.6 * self.prototype_size(slide)
        return int(distances.argmin()) if near else None
