"""A case's probability across one column: lines for a number, and bars for categories and codes."""

from collections.abc import Callable

import numpy as np
import pyqtgraph as pg

from lvqstudio.analysis.explanation.column_curve import ColumnCurve
from lvqstudio.analysis.explanation.waterfall import probability_text
from lvqstudio.data.summary.axes import Axis
from lvqstudio.data.table import Table
from lvqstudio.phrases import shown
from lvqstudio.plots import numbers
from lvqstudio.plots.marks import marks
from lvqstudio.plots.plot import Plot, Stroke

_PERCENT_TICKS = tuple((float(at), str(at)) for at in range(0, 101, 25))
_FEWEST_LINES = 5


class ColumnCurvePlot(Plot):
    def __init__(self) -> None:
        super().__init__()
        self.curve: ColumnCurve | None = None
        self._drawn: list[pg.GraphicsObject] = []
        self._legend = self.add_legend()
        self.recolour()

    def show_curve(self, curve: ColumnCurve) -> None:
        self.curve, is_named = curve, curve.axis.named
        # Bars lie on their sides, where their names have room.
        along, other = ("left", "bottom") if is_named else ("bottom", "left")
        self.set_axis(along, curve.axis)
        is_alone = len(curve.labels) == 1
        of_class = f" of {shown(curve.classes[curve.labels[0]])}" if is_alone else ""
        self.set_axis(other, Axis(f"Probability{of_class} (%)", _PERCENT_TICKS))
        self.item.invertY(is_named)
        places = [*curve.places, *(at for at, _ in curve.axis.ticks), *([] if curve.own is None else [curve.own])]
        if is_named:
            room = max((_FEWEST_LINES - len(curve.places)) / 2, 0) + 0.5
            self.item.setRange(xRange=(0, 100), yRange=(-room, max(places) + room), padding=0.01)
        else:
            self.item.setRange(xRange=(min(places), max(places)), yRange=(0, 100), padding=0.03)
        self._legend.show_classes(curve.classes, [] if is_alone else list(curve.labels))
        self.setAccessibleDescription(f"{curve.summary} {curve.caption}")
        self.recolour()

    def duplicate(self) -> "ColumnCurvePlot":
        twin = ColumnCurvePlot()
        if self.curve:
            twin.show_curve(self.curve)
        return twin

    def numbers(self) -> Callable[[], Table]:
        return numbers.later(numbers.of_column_curve, self.curve)

    def recolour(self) -> None:
        super().recolour()
        while self._drawn:
            self.item.removeItem(self._drawn.pop())
        if curve := self.curve:
            self._drawn = self._bars(curve) if curve.axis.named else self._lines(curve)
        for item in self._drawn:
            self.item.addItem(item, ignoreBounds=True)

    def _bars(self, curve: ColumnCurve) -> list[pg.GraphicsObject]:
        """The case's own is the strong one."""
        colour, shares = marks(curve.classes)[curve.labels[0]].colour, curve.probabilities[0]
        brushes = [colour(0.65 if place == curve.own else 0.3) for place in curve.places.tolist()]
        items = [
            pg.BarGraphItem(x0=0, y=curve.places, width=100 * shares, height=0.6, brushes=brushes, pen=pg.mkPen(None))
        ]
        for place, share in zip(curve.places.tolist(), shares.tolist(), strict=True):
            text = probability_text(share) + (" (this case)" if place == curve.own else "")
            items.append(pg.TextItem(text, self.ink, anchor=(int(share > 0.5), 0.5)))
            items[-1].setPos(100 * share, place)
        return items

    def _lines(self, curve: ColumnCurve) -> list[pg.GraphicsObject]:
        items = []
        for label, shares in zip(curve.labels, 100 * curve.probabilities, strict=True):
            mark, is_answer = marks(curve.classes)[label], label == curve.labels[0]
            items.append(Stroke(curve.places, shares, pen=self.line_pen(mark.colour(), 2.5 if is_answer else 1.5)))
            if len(curve.labels) > 1:  # a shape tells it from the others without colour
                top = [int(np.argmax(shares))]
                style = {"symbol": mark.shape, "size": 9, "pen": None, "brush": mark.colour()}
                items.append(pg.ScatterPlotItem(curve.places[top], shares[top], **style))
        if curve.own is not None:
            items.append(pg.InfiniteLine(curve.own, pen=self.line_pen(self.muted, dashed=True)))
            ring = self.line_pen(self.ink, 2)
            items.append(pg.ScatterPlotItem([curve.own], [100 * curve.own_probability], size=11, pen=ring, brush=None))
        return items
