"""A curve by epoch that can mark the epoch in view."""

from collections.abc import Sequence

import pyqtgraph as pg

from lvqstudio.plots.charts.curve_plots import EpochPlot


class ReplayedPlot(EpochPlot):
    def __init__(self, measure: str, names: Sequence[str] = (), from_zero: bool = True) -> None:
        self.marker = pg.InfiniteLine()
        super().__init__(measure, names, from_zero)
        self.item.addItem(self.marker, ignoreBounds=True)
        self.mark(None)

    def recolour(self) -> None:
        super().recolour()
        self.marker.setPen(self.line_pen(self.ink, width=2))

    def mark(self, epoch: float | None) -> None:
        self.marker.setVisible(epoch is not None)
        self.marker.setValue(epoch or 0)
