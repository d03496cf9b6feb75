"""The ranking metric with its interval, size and time, side by side, with a line for each candidate."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen

from lvqstudio.analysis.comparison.baselines import MAJORITY
from lvqstudio.analysis.comparison.scoreboard import Scoreboard
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats
from lvqstudio.plots.fitting import TOO_SMALL, fall_short, is_figure, left_out, name_room
from lvqstudio.plots.painting import CENTRE, LEFT, RIGHT, PaletteWidget, draw_fitted, round_step

_SPACING, _DOT = 40, 3.5
_SHORTEST_SECONDS = 0.001


@dataclass(frozen=True, eq=False)
class _Subplot:
    title: str
    share: float  # of the width
    places: Floats  # a line of values, perhaps followed by lines of lower and upper ends
    ticks: list[float]  # the first and the last are the ends of the axis
    text: Callable[[float], str]


class ComparisonPlot(PaletteWidget):
    def __init__(self) -> None:
        super().__init__()
        self.board: Scoreboard | None = None
        self._with_costs = True

    def show_board(self, board: Scoreboard, with_costs: bool = True) -> None:
        self.board, self._with_costs = board, with_costs
        self.setAccessibleDescription(board.headline)
        self.update()

    def duplicate(self) -> "ComparisonPlot":
        twin = ComparisonPlot()
        if self.board:
            twin.show_board(self.board, self._with_costs)
        return twin

    def numbers(self) -> Callable[[], Table]:
        assert self.board
        return self.board.numbers

    def paintEvent(self, _event: QPaintEvent) -> None:
        board = self.board
        if not board or not np.isfinite(board.values[0]).any():
            return
        ranked = board.ranking[: np.isfinite(board.values[0]).sum()]  # those that have a result
        font, line = self.fontMetrics(), self.fontMetrics().height()
        height = self.height() - (2 + is_figure()) * line - 4  # a figure may break the titles of the axes
        room = max(height // (line - 1), 1)
        shown, pitch = ranked[:room].tolist(), min(height / min(room, len(ranked)), 1.8 * line)
        titles = [board.candidates[at].title for at in shown]
        names = name_room(max(map(font.horizontalAdvance, titles)) + 2, self.width(), 1 / 3)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for at, title in enumerate(titles):
                draw_fitted(painter, QRectF(0, at * pitch, names, pitch), RIGHT, title)
            if rest := len(ranked) - len(shown):
                fall_short(left_out(len(shown), len(ranked)))
                painter.setPen(self.muted)
                painter.drawText(QRectF(0, len(shown) * pitch, names, line), RIGHT, f"and {rest} more")
            left, subplots = names + _SPACING / 2, _subplots(board, shown, self._with_costs)
            width = self.width() - left - _SPACING * (len(subplots) - 0.6)
            for subplot in subplots:
                box = QRectF(left, 0, subplot.share * width, pitch * len(shown))
                self._paint_axis(painter, subplot, box)
                self._paint_marks(painter, subplot, box, board, shown)
                left = box.right() + _SPACING

    def _paint_axis(self, painter: QPainter, subplot: _Subplot, box: QRectF) -> None:
        font, line = self.fontMetrics(), self.fontMetrics().height()
        widest = max(font.horizontalAdvance(subplot.text(tick)) for tick in subplot.ticks) + 8
        step = math.ceil(widest * (len(subplot.ticks) - 1) / max(box.width(), 1))
        for at, tick in enumerate(subplot.ticks):
            x = _across(tick, subplot, box)
            painter.setPen(QPen(self.palette().mid(), 0.6))
            painter.drawLine(QLineF(x, box.top(), x, box.bottom()))
            painter.setPen(self.muted)
            if at % step == 0:
                painter.drawText(QRectF(x - widest, box.bottom() + 2, 2 * widest, line), CENTRE, subplot.text(tick))
        if step >= len(subplot.ticks):
            fall_short(TOO_SMALL)
        beyond = _SPACING * (0.4 if is_figure() else 1)
        title = QRectF(box.left() - beyond, box.bottom() + line + 2, box.width() + 2 * beyond, (1 + is_figure()) * line)
        draw_fitted(painter, title, CENTRE, subplot.title)

    def _paint_marks(
        self, painter: QPainter, subplot: _Subplot, box: QRectF, board: Scoreboard, shown: list[int]
    ) -> None:
        pitch, palette = box.height() / len(shown), self.palette()
        for line, at in enumerate(shown):
            value, *ends = subplot.places[:, at].tolist()
            x, y = _across(value, subplot, box), (line + 0.5) * pitch
            is_lvq = board.candidates[at].settings is not None
            colour = (palette.link() if is_lvq else palette.placeholderText()).color()
            if at == board.reference:
                painter.setPen(QPen(colour, 1, Qt.PenStyle.DashLine))
                painter.drawLine(QLineF(x, box.top(), x, box.bottom()))
            painter.setPen(QPen(colour, 1.5))
            if not subplot.ticks[0] - 1e-6 <= value <= subplot.ticks[-1] + 1e-6:
                place, number = (
                    QRectF(box.left() + 2, y - pitch / 2, box.width() - 4, pitch),
                    format(value, board.criterion.layout),
                )
                side, text = (LEFT, f"← {number}") if value < subplot.ticks[0] else (RIGHT, f"{number} →")
                painter.drawText(place, side | Qt.TextFlag.TextDontClip, text)
                continue
            if ends and not math.isnan(ends[0]):
                painter.drawLine(QLineF(_across(ends[0], subplot, box), y, _across(ends[1], subplot, box), y))
            painter.setBrush(colour if is_lvq else palette.base().color())
            painter.drawEllipse(QPointF(x, y), _DOT, _DOT)


def _across(value: float, subplot: _Subplot, box: QRectF) -> float:
    return float(np.interp(value, (subplot.ticks[0], subplot.ticks[-1]), (box.left(), box.right())))


def _subplots(board: Scoreboard, shown: list[int], with_costs: bool) -> list[_Subplot]:
    criterion = board.criterion
    values = criterion.scale * board.values
    # The majority class is usually so far behind that it would squeeze all the others together.
    spanned = values[:, [at for at in shown if board.candidates[at].name != MAJORITY] or shown]
    low = np.nanmin(spanned if criterion.sign > 0 else values[:, shown])
    high = np.nanmax(values[:, shown] if criterion.sign > 0 else spanned).round(6)
    step = round_step(max(float(high - low) / 5, criterion.scale / 1000))
    last = math.ceil(high / step)
    ticks = [step * at for at in range(min(math.floor(low / step), last - 1), last + 1)]
    if not with_costs:
        return [_Subplot(criterion.heading, 1, values, ticks, "{:g}".format)]
    return [
        _Subplot(criterion.heading, 0.48, values, ticks, "{:g}".format),
        _by_powers("Size (numbers)", board.sizes, shown),
        _by_powers("Time to train (s)", np.maximum(board.seconds, _SHORTEST_SECONDS), shown),
    ]


def _by_powers(title: str, values: Floats, shown: list[int]) -> _Subplot:
    powers = np.log10(values)
    first = math.floor(powers[shown].min())
    ticks = [float(power) for power in range(first, max(math.ceil(powers[shown].max()), first + 1) + 1)]
    return _Subplot(title, 0.26, powers[None], ticks, _power_text)


def _power_text(power: float) -> str:
    if power >= 6:
        return f"{10 ** (power - 6):g}M"
    return f"{10 ** (power - 3):g}k" if power >= 3 else f"{10**power:g}"
