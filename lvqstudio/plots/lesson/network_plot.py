"""The codebook as a network: every input is connected to every unit, and the nearest unit fires."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF
from PySide6.QtGui import QPainter

from lvqstudio.analysis.lesson.slides import Slide
from lvqstudio.analysis.lesson.words import short_number
from lvqstudio.phrases import counted
from lvqstudio.plots.lesson.lesson_view import LEFT, RIGHT, LessonView, faded

_PITCH = 2.5  # the least room for a node, in text sizes
_MOST_WEIGHTS = 5


class NetworkPlot(LessonView):
    def duplicate(self) -> "NetworkPlot":
        twin = NetworkPlot()
        if self.slide:
            twin.show_slide(self.slide)
        return twin

    def shown(self, slide: Slide) -> tuple[list[int], list[int]]:
        """The inputs and units that there is room for: the first inputs, and the units nearest to the row."""
        room, step = max(2, int((self.height() / self.unit - 3.4) / _PITCH)), slide.step
        ranked = [*step.pair, *np.argsort(step.distances).tolist()] if step else range(len(slide.codebook))
        return list(range(len(slide.scene.inputs))[:room]), sorted(list(dict.fromkeys(ranked))[:room])

    def draw(self, painter: QPainter, slide: Slide) -> None:
        inputs, units = self.shown(slide)
        step, unit = slide.step, self.unit
        left = self._draw_layer(painter, inputs, len(slide.scene.inputs), "inputs", 0.31)
        right = self._draw_layer(painter, units, len(slide.codebook), "units", 0.6)
        painter.setPen(self.pen(faded(self.muted, 0.45), 0.06))
        painter.drawLines([QLineF(start, end) for start in left.values() for end in right.values()])
        if step:
            self._draw_winner(painter, slide, step.winner, left, right[step.winner])
        for at, place in left.items():
            painter.setPen(self.pen(self.muted, 0.1))
            painter.setBrush(self.palette().base())
            painter.drawEllipse(place, 0.55 * unit, 0.55 * unit)
            value = short_number(step.x[at]) if step else ""
            self._draw_caption(painter, place - QPointF(unit, 0), RIGHT, slide.scene.inputs[at], value, (False, True))
        for at, place in right.items():
            label, lit = int(slide.codebook.labels[at]), bool(step and at == step.winner)
            self.marks[label].paint(painter, place, 1.4 * unit)
            name = "D" + ({step.winner: "₁", step.runner_up: "₂"}.get(at, "") if step else "")
            value = f"{name} = {short_number(step.distances[at])}" if step else ""
            self._draw_caption(
                painter, place + QPointF(1.45 * unit, 0), LEFT, slide.scene.classes[label], value, (lit, lit)
            )

    def _draw_layer(
        self, painter: QPainter, shown: list[int], count: int, plural: str, across: float
    ) -> dict[int, QPointF]:
        """Head a column of nodes, say how many are left out, and give the places of the others."""
        x, unit, hidden = across * self.width(), self.unit, count - len(shown)
        self.write(painter, counted(count, plural), QPointF(x, 0.8 * unit))
        if hidden:
            self.write(painter, f"+ {hidden:,} more", QPointF(x, self.height() - 0.8 * unit), size=0.9)
        pitch = min((self.height() - 3.4 * unit) / max(len(shown), 1), 6 * unit)
        return {at: QPointF(x, self.height() / 2 + (k - (len(shown) - 1) / 2) * pitch) for k, at in enumerate(shown)}

    def _draw_winner(
        self, painter: QPainter, slide: Slide, winner: int, inputs: dict[int, QPointF], place: QPointF
    ) -> None:
        """The winner, and its connections, whose weights are the prototype's values."""
        mark, lines = self.marks[slide.codebook.labels[winner]], [QLineF(start, place) for start in inputs.values()]
        painter.setPen(self.pen(mark.colour(), 0.2))
        painter.drawLines(lines)
        painter.setPen(self.pen(self.ink, 0.15))
        for brush in (self.palette().base().color(), mark.colour(0.3)):
            painter.setBrush(brush)
            painter.drawEllipse(place, 1.15 * self.unit, 1.15 * self.unit)
        if len(lines) <= _MOST_WEIGHTS:
            for line, weight in zip(lines, slide.codebook.prototypes[winner], strict=False):
                self.write(painter, short_number(weight), line.pointAt(0.35), strong=True, backed=True, size=0.85)

    def _draw_caption(
        self, painter: QPainter, at: QPointF, anchor: float, name: str, value: str, strong: tuple[bool, bool]
    ) -> None:
        room = at.x() if anchor == RIGHT else self.width() - at.x()
        half = QPointF(0, 0.58 * self.unit if value else 0)
        self.write(painter, name, at - half, anchor, room=room, strong=strong[0], size=0.9)
        self.write(painter, value, at + half, anchor, strong=strong[1])
