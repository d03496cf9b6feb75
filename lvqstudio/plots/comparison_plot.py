"""Accuracy with its interval, size and time, side by side, with a line for each candidate."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen

from lvqstudio.analysis.comparison.scoreboard import Scoreboard
from lvqstudio.engine.arrays import Floats
from lvqstudio.plots.painting import CENTRE, LEFT, RIGHT, Inked, draw_fitted, round_step

_GAP, _DOT = 40, 3.5
_SHORTEST_SECONDS = 0.001


@dataclass(frozen=True, eq=False)
class _Panel:
    title: str
    share: float  # of the width
    places: Floats  # a line of values, perhaps followed by lines of lower and upper ends
    ticks: list[float]  # the first and the last are the ends of the axis
    text: Callable[[float], str]


class ComparisonPlot(Inked):
    def __init__(self) -> None:
        super().__init__()
        self.board: Scoreboard | None = None

    def show_board(self, board: Scoreboard) -> None:
        self.board = board
        self.setAccessibleDescription(board.headline)
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        if not (board := self.board) or not (ranked := board.ranking[: np.isfinite(board.accuracies[0]).sum()]).size:
            return
        font, line = self.fontMetrics(), self.fontMetrics().height()
        height = self.height() - 2 * line - 4
        room = max(height // (line - 1), 1)
        shown, pitch = ranked[:room].tolist(), min(height / min(room, len(ranked)), 1.8 * line)
        titles = [board.candidates[at].title for at in shown]
        names = min(max(map(font.horizontalAdvance, titles)) + 2, self.width() // 3)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for at, title in enumerate(titles):
                draw_fitted(painter, QRectF(0, at * pitch, names, pitch), RIGHT, title)
            if rest := len(ranked) - len(shown):
                painter.setPen(self.muted)
                painter.drawText(QRectF(0, len(shown) * pitch, names, line), RIGHT, f"and {rest} more")
            left, panels = names + _GAP / 2, _panels(board, shown)
            width = self.width() - left - _GAP * (len(panels) - 0.6)
            for panel in panels:
                box = QRectF(left, 0, panel.share * width, pitch * len(shown))
                self._paint_axis(painter, panel, box)
                self._paint_marks(painter, panel, box, board, shown)
                left = box.right() + _GAP

    def _paint_axis(self, painter: QPainter, panel: _Panel, box: QRectF) -> None:
        font, line = self.fontMetrics(), self.fontMetrics().height()
        widest = max(font.horizontalAdvance(panel.text(tick)) for tick in panel.ticks) + 8
        step = math.ceil(widest * (len(panel.ticks) - 1) / max(box.width(), 1))
        for at, tick in enumerate(panel.ticks):
            x = _across(tick, panel, box)
            painter.setPen(QPen(self.palette().mid(), 0.6))
            painter.drawLine(QLineF(x, box.top(), x, box.bottom()))
            painter.setPen(self.muted)
            if at % step == 0:
                painter.drawText(QRectF(x - widest, box.bottom() + 2, 2 * widest, line), CENTRE, panel.text(tick))
        painter.drawText(
            QRectF(box.left() - _GAP, box.bottom() + line + 2, box.width() + 2 * _GAP, line), CENTRE, panel.title
        )

    def _paint_marks(self, painter: QPainter, panel: _Panel, box: QRectF, board: Scoreboard, shown: list[int]) -> None:
        pitch, palette = box.height() / len(shown), self.palette()
        for line, at in enumerate(shown):
            (value, *ends), y = panel.places[:, at].tolist(), (line + 0.5) * pitch
            is_lvq, x = board.candidates[at].settings is not None, _across(value, panel, box)
            colour = (palette.link() if is_lvq else palette.placeholderText()).color()
            if at == board.reference:
                painter.setPen(QPen(colour, 1, Qt.PenStyle.DashLine))
                painter.drawLine(QLineF(x, box.top(), x, box.bottom()))
            painter.setPen(QPen(colour, 1.5))
            if value < panel.ticks[0]:
                place = QRectF(box.left() + 2, y - pitch / 2, box.width(), pitch)
                painter.drawText(place, LEFT | Qt.TextFlag.TextDontClip, f"← {value:.1f}")
                continue
            if ends and not math.isnan(ends[0]):
                painter.drawLine(QLineF(_across(ends[0], panel, box), y, _across(ends[1], panel, box), y))
            painter.setBrush(colour if is_lvq else palette.base().color())
            painter.drawEllipse(QPointF(x, y), _DOT, _DOT)


def _across(value: float, panel: _Panel, box: QRectF) -> float:
    return box.left() + box.width() * max(value - panel.ticks[0], 0) / (panel.ticks[-1] - panel.ticks[0])


def _panels(board: Scoreboard, shown: list[int]) -> list[_Panel]:
    percents = 100 * board.accuracies
    # Guessing is usually so far behind that it would squeeze all the others together.
    spanned = percents[:, [at for at in shown if board.candidates[at].name != "majority"] or shown]
    low, high = np.nanmin(spanned), np.nanmax(percents[:, shown]).round(6)
    step = round_step(max(float(high - low) / 5, 0.1))
    last = math.ceil(high / step)
    ticks = [step * at for at in range(min(math.floor(low / step), last - 1), last + 1)]
    return [
        _Panel("Accuracy (%)", 0.48, percents, ticks, "{:g}".format),
        _by_powers("Size (numbers)", board.sizes, shown),
        _by_powers("Time to train (s)", np.maximum(board.seconds, _SHORTEST_SECONDS), shown),
    ]


def _by_powers(title: str, values: Floats, shown: list[int]) -> _Panel:
    powers = np.log10(values)
    first = math.floor(powers[shown].min())
    ticks = [float(power) for power in range(first, max(math.ceil(powers[shown].max()), first + 1) + 1)]
    return _Panel(title, 0.26, powers[None], ticks, _power_text)


def _power_text(power: float) -> str:
    thousands = min(max(int(power) // 3, 0), 2)
    return f"{10 ** (power - 3 * thousands):g}{('', 'k', 'M')[thousands]}"
