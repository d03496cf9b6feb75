"""One step of a lesson on the plane: regions, window, rows, prototypes and the arrows of the update."""

import math

import numpy as np
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPolygonF, QTransform
from PySide6.QtWidgets import QVBoxLayout, QWidget

from lvqstudio.analysis.lesson.slides import Slide
from lvqstudio.analysis.lesson.steps import LessonStep
from lvqstudio.analysis.lesson.words import short_number
from lvqstudio.engine.arrays import Floats
from lvqstudio.engine.points import dense
from lvqstudio.plots.legend import Legend
from lvqstudio.plots.lesson.lesson_view import RIGHT, LessonView, faded
from lvqstudio.plots.painting import round_step

_SIDES = ((0, -1), (0, 1), (-1, 0), (1, 0), (-1, -1), (1, -1), (-1, 1), (1, 1))


class StepPlot(LessonView):
    def duplicate(self) -> QWidget:
        """With a legend, which on screen is the window's."""
        frame, twin, legend = QWidget(), StepPlot(), Legend()
        box = QVBoxLayout(frame)
        box.setContentsMargins(0, 0, 0, 0)
        box.addWidget(twin, 1)
        box.addWidget(legend)
        if self.slide:
            twin.show_slide(self.slide)
            present = np.union1d(self.slide.scene.rows.y, self.slide.codebook.labels)
            legend.show_classes(self.slide.scene.classes, present.tolist())
        return frame

    def geometry_of(self, slide: Slide) -> tuple[QRectF, QTransform]:
        """The sheet in pixels, and the transform from the plane to pixels. Both axes have the same scale."""
        (low, high), unit = slide.scene.plane.corners, self.unit
        room = QRectF(self.rect()).adjusted(3.2 * unit, 0.6 * unit, -0.6 * unit, -2.6 * unit)
        scale = max(min(room.width() / (high - low)[0], room.height() / (high - low)[1]), 1e-9)
        across, up = (low + high) / 2 * scale
        to_pixels = QTransform(scale, 0, 0, -scale, room.center().x() - across, room.center().y() + up)
        return to_pixels.mapRect(QRectF(QPointF(*low), QPointF(*high))), to_pixels

    def prototype_size(self, slide: Slide) -> float:
        return self.unit * float(np.clip(1.9 * (12 / max(len(slide.codebook), 1)) ** 0.3, 0.9, 1.9))

    def draw(self, painter: QPainter, slide: Slide) -> None:
        sheet, to_pixels = self.geometry_of(slide)
        rows, axes, labels = slide.scene.rows, slide.scene.plane.axes, slide.codebook.labels.tolist()

        def pixels(points: Floats) -> list[QPointF]:
            return [to_pixels.map(QPointF(*point)) for point in points.tolist()]

        self._draw_axes(painter, slide, sheet, to_pixels)
        painter.save()
        painter.setClipRect(sheet)
        for prototype, outline in slide.cells.items():
            painter.setPen(self.pen(self.marks[labels[prototype]].colour(0.3), 0.06))
            painter.setBrush(self.marks[labels[prototype]].colour(0.14))
            painter.drawPolygon(pixels(outline))
        if slide.step and slide.circles is not None:
            self._draw_window(painter, slide.step, sheet, [QPolygonF(pixels(circle)) for circle in slide.circles])
        painter.restore()
        painter.setPen(Qt.PenStyle.NoPen)
        size = self.unit * (0.75 if len(rows) < 200 else 0.5)
        self._draw_markers(painter, pixels(dense(rows.x) @ axes), rows.y.tolist(), size, 0.65)
        places = pixels(slide.codebook.prototypes @ axes)
        painter.setPen(self.pen(self.ink, 0.1))
        opacity = 1 if len(places) < 20 or not slide.step else 0.6
        self._draw_markers(painter, places, labels, self.prototype_size(slide), opacity)
        if step := slide.step:
            paths = [pixels(step.path(each) @ axes) for each in step.pair]
            self._draw_step(painter, slide, step, pixels(step.x[None] @ axes)[0], paths)

    def _draw_markers(
        self, painter: QPainter, places: list[QPointF], labels: list[int], size: float, opacity: float
    ) -> None:
        scaled = QTransform.fromScale(size, size)
        looks = {at: (scaled.map(Symbols[self.marks[at].shape]), self.marks[at].colour(opacity)) for at in set(labels)}
        for place, label in zip(places, labels, strict=True):
            painter.setBrush(looks[label][1])
            painter.drawPath(looks[label][0].translated(place))

    def _draw_axes(self, painter: QPainter, slide: Slide, sheet: QRectF, to_pixels: QTransform) -> None:
        plane, unit = slide.scene.plane, self.unit
        least = 3 * unit / to_pixels.m11()
        pitch = round_step(least)
        for upright, (low, high) in enumerate(plane.corners.T / pitch):
            for value in np.arange(math.ceil(low), math.floor(high) + 1) * pitch:
                at = to_pixels.map(QPointF(value, value))
                if upright:
                    self.write(
                        painter, short_number(value), QPointF(sheet.left() - 0.4 * unit, at.y()), RIGHT, size=0.8
                    )
                else:
                    self.write(painter, short_number(value), QPointF(at.x(), sheet.bottom() + 0.7 * unit), size=0.8)
        below = QPointF(sheet.center().x(), sheet.bottom() + 1.9 * unit)
        self.write(painter, plane.titles[0], below, room=0.8 * self.width(), size=0.9)
        painter.save()
        painter.translate(sheet.left() - 2.6 * unit, sheet.center().y())
        painter.rotate(-90)
        self.write(painter, plane.titles[1], QPointF(), room=0.8 * self.height(), size=0.9)
        painter.restore()
        painter.setPen(self.palette().mid().color())
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(sheet)

    def _draw_window(self, painter: QPainter, step: LessonStep, sheet: QRectF, circles: list[QPolygonF]) -> None:
        """Faint where it has no say, because the two prototypes are both right or both wrong."""
        strength = 1 if step.is_right(step.winner) != step.is_right(step.runner_up) else 0.35
        between = QPainterPath()
        between.addRect(sheet.adjusted(-9, -9, 9, 9))
        for circle in circles:
            between.addPolygon(circle)
        painter.setPen(self.pen(faded(self.ink, 0.55 * strength), 0.09))
        painter.setBrush(faded(self.ink, 0.13 * strength))
        painter.drawPath(between)

    def _draw_step(
        self, painter: QPainter, slide: Slide, step: LessonStep, row: QPointF, paths: list[list[QPointF]]
    ) -> None:
        unit, size = self.unit, self.prototype_size(slide)
        for prototype, (old, new) in zip(step.pair, paths, strict=True):
            label = [int(slide.codebook.labels[prototype])]
            style = Qt.PenStyle.DashLine if prototype == step.winner else Qt.PenStyle.DotLine
            painter.setPen(self.pen(self.ink if prototype == step.winner else self.muted, 0.1, style))
            painter.drawLine(row, old)
            if old != new:
                painter.setPen(self.pen(self.marks[label[0]].colour(), 0.12))
                self._draw_markers(painter, [new], label, size, 0.3)
            painter.setPen(self.pen(self.ink, 0.2 if prototype == step.winner else 0.1))
            self._draw_markers(painter, [old], label, size, 1)
        painter.setPen(self.pen(self.ink, 0.15))
        painter.setBrush(faded(self.palette().base().color(), 0.8))
        painter.drawEllipse(row, 0.8 * unit, 0.8 * unit)
        self.marks[step.label].paint(painter, row, 0.95 * unit)
        self._draw_names(painter, self.geometry_of(slide)[0], [*paths, [row]], size)
        for old, new in paths:
            self._draw_arrow(painter, QLineF(old, new))

    def _draw_names(self, painter: QPainter, sheet: QRectF, paths: list[list[QPointF]], size: float) -> None:
        """Each on that side of its marker where it hides least."""
        around = QRectF(-size / 2, -size / 2, size, size)
        taken = [around.translated(place) for path in paths for place in path]
        for name, (place, *_) in zip(("winner w₁", "runner-up w₂", "row x"), paths, strict=True):
            half = QPointF((0.31 * len(name) + 0.3) * self.unit, 0.65 * self.unit)
            reach = half + QPointF(0.6 * size, 0.6 * size)
            boxes = [QRectF(-half, half).translated(place + QPointF(x * reach.x(), y * reach.y())) for x, y in _SIDES]
            box = min(boxes, key=lambda box: sum(_area(box & other) for other in taken) - _area(box & sheet) // 2)
            taken.append(box)
            self.write(painter, name, box.center(), strong=True, backed=True)

    def _draw_arrow(self, painter: QPainter, line: QLineF) -> None:
        if not line.length():
            return
        head = min(0.7 * self.unit, max(0.6 * line.length(), 0.3 * self.unit))
        barbs = [line.p2() + QLineF.fromPolar(head, line.angle() + turn).p2() for turn in (152, -152)]
        for colour, width in ((self.palette().base().color(), 0.34), (self.ink, 0.18)):
            painter.setPen(self.pen(colour, width))
            painter.setBrush(colour)
            painter.drawLine(line)
            painter.drawPolygon([line.p2(), *barbs])


def _area(box: QRectF) -> int:
    return round(box.width() * box.height())
