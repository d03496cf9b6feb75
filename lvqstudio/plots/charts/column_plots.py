"""The Data page's pictures: a histogram by class, and a scatter of two columns."""

from collections.abc import Callable

import numpy as np
import pyqtgraph as pg

from lvqstudio.data.summary.axes import Axis
from lvqstudio.data.summary.columns import Histogram, Scatter
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Indices
from lvqstudio.plots import numbers
from lvqstudio.plots.marks import by_colour
from lvqstudio.plots.plot import ClassScatter, EdgeMarks, Plot, Rings

_SIDES = {"x": "bottom", "y": "left"}


class HistogramPlot(Plot):
    def __init__(self) -> None:
        super().__init__()
        self.histogram: Histogram | None = None
        self._bars: list[pg.BarGraphItem] = []
        self.wild = EdgeMarks(self, layer=1)
        self._legend = self.add_legend()
        self.recolour()

    def duplicate(self) -> "HistogramPlot":
        twin = HistogramPlot()
        if self.histogram:
            twin.show_histogram(self.histogram)
        return twin

    def numbers(self) -> Callable[[], Table]:
        return numbers.later(numbers.of_histogram, self.histogram)

    def show_histogram(self, histogram: Histogram) -> None:
        self.histogram = histogram
        edges, tops = histogram.edges, histogram.counts.cumsum(axis=0)
        label, bar = np.nonzero(histogram.counts)
        # Bars of categories lie on their sides, where their names have room.
        along, up = ("y", "x") if histogram.axis.named else ("x", "y")
        inset = np.diff(edges)[bar] * (0.15 if histogram.axis.named else 0.04)
        corners = {
            f"{along}0": edges[bar] + inset,
            f"{along}1": edges[bar + 1] - inset,
            f"{up}0": (tops - histogram.counts)[label, bar],
            f"{up}1": tops[label, bar],
        }
        while self._bars:
            self.item.removeItem(self._bars.pop())
        for colour, own in by_colour(histogram.classes, label).items():
            places = {name: values[own] for name, values in corners.items()}
            self._bars.append(pg.BarGraphItem(**places, pen=pg.mkPen(None), brush=colour))
            self.item.addItem(self._bars[-1], ignoreBounds=True)
        self.set_axis(_SIDES[along], histogram.axis)
        self.set_axis(_SIDES[up], Axis("Rows", ()))
        self.item.invertY(histogram.axis.named)
        highest, wild = tops.max(initial=1), np.array(histogram.wild_bars, np.intp)
        # The bar of a single wild value may be too low to see, so an arrowhead points down at it.
        above = np.column_stack([(edges[wild] + edges[wild + 1]) / 2, tops[-1, wild] + 0.1 * highest])
        self.wild.show(above, np.tile(np.array([0, -1], np.int8), (len(wild), 1)))
        room = 0.05 * (edges[-1] - edges[0]) if len(wild) else 0  # for its tick's text
        ranges = {f"{along}Range": (edges[0] - room, edges[-1] + room), f"{up}Range": (0, 1.03 * highest)}
        self.item.setRange(**ranges, padding=0)
        self._legend.show_classes(histogram.classes)


class ScatterPlot(Plot):
    def __init__(self) -> None:
        super().__init__()
        self.scatter: Scatter | None = None
        self._points = ClassScatter(self, size=7, opacity=0.7, layer=0)
        self.rings = Rings(self, size=9, layer=1)
        self.wild = EdgeMarks(self, layer=1)
        self._legend = self.add_legend()
        self.recolour()

    def duplicate(self) -> "ScatterPlot":
        twin = ScatterPlot()
        if self.scatter:
            twin.show_scatter(self.scatter, self._selected)
        return twin

    def numbers(self) -> Callable[[], Table]:
        return numbers.later(numbers.of_scatter, self.scatter)

    def show_scatter(self, scatter: Scatter, selected: Indices) -> None:
        self.scatter, self._selected = scatter, selected
        points, off = np.column_stack([scatter.x, scatter.y]), scatter.off
        axes = [scatter.x_axis, scatter.y_axis]
        if axes[0].named and not axes[1].named:
            points, off, axes = points[:, ::-1], off[:, ::-1], axes[::-1]
        self.item.invertY(axes[1].named)
        self.rings.show(points[np.isin(scatter.rows, selected, kind="table")])
        self._points.show(points, scatter.class_codes, scatter.classes, 1 if len(points) < 1000 else 0.7)
        self.wild.show(points, off)
        self.set_axis("bottom", axes[0])
        self.set_axis("left", axes[1])
        if len(points):
            x_range, y_range = zip(points.min(axis=0), points.max(axis=0), strict=True)
            self.item.setRange(xRange=x_range, yRange=y_range, padding=0.08 if off.any() else 0.05)
        self._legend.show_classes(scatter.classes)
