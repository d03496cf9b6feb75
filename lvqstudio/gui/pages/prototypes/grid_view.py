"""The grid of a self-organising map: its U-matrix, its hits and its component planes."""

from functools import partial

import numpy as np

from lvqstudio.analysis.projection.som_grids import ComponentPlane, SomGrids
from lvqstudio.analysis.prototypes.summaries import PrototypeSummaries
from lvqstudio.gui.pages.prototypes.view import PrototypesView
from lvqstudio.gui.services import Services
from lvqstudio.gui.session import Session
from lvqstudio.gui.widgets.basics import STRETCH, ElidedLabel, button, column, combo, label, row
from lvqstudio.gui.widgets.plot_card import PlotCard
from lvqstudio.plots.maps.lattice_plot import LatticePlot

_HITS, _DISTANCES, _COLUMNS = range(3)
_PICTURES = ("Hit map", "U-matrix", "Component planes")
_HELP = "Units that are side by side are alike. Point at one for details. A click or the arrow keys select it."


class GridView(PrototypesView):
    help_topic = "maps.md#the-grid"

    def __init__(self, services: Services, session: Session) -> None:
        super().__init__(services)
        self._session = session
        self.grids: SomGrids | None = None
        self.plot = LatticePlot(self._describe)
        self.plot.unit_chosen.connect(self.prototype_chosen)
        self.picture = combo("Picture", "What is drawn on the grid.")
        self.picture.addItems(_PICTURES)
        self.only, self.page = combo("Class", "Show one class alone."), combo("Columns", "Which columns are shown.")
        for choice, length in ((self.picture, 22), (self.only, 12), (self.page, 9)):
            choice.setMinimumContentsLength(length)
            choice.activated.connect(self._draw)
        self._figure = PlotCard(services, self.plot, "Grid", _HELP, self.only, self.page, self.picture)
        self.selected, self.quality = ElidedLabel(), label(muted=True, wrap=True)
        self.card_button = button("See its card", help="All about the selected unit.", style="link")
        self.setLayout(column(self._figure, row(self.selected, self.card_button, STRETCH), self.quality, spacing=2))
        session.highlight_changed.connect(self._mark)

    def show_model(self, summaries: PrototypeSummaries) -> None:
        self.grids = None
        self._figure.show_instead(" ")
        work = partial(SomGrids.of, self.run, summaries)
        self._services.jobs.start("grid", lambda _: work(), self._show_grids, "Drawing the grid")

    def forget(self) -> None:
        self._services.jobs.cancel("grid")
        self.grids = self.summaries = None
        vars(self).pop("run", None)

    def show_prototype(self, _summaries: PrototypeSummaries) -> None:
        self._mark()

    def _show_grids(self, grids: SomGrids) -> None:
        self.grids = grids
        for choice, names in (
            (self.only, ["All classes", *grids.summaries.model.classes]),
            (self.page, [f"{page.start + 1} to {page.stop}" for page in grids.pages]),
        ):
            choice.clear()
            choice.addItems(names)
        self.quality.setText(grids.quality)
        self._draw()
        self._mark()
        self._figure.show_instead("")

    def _draw(self) -> None:
        if not (grids := self.grids):
            return
        kind, only, summaries = self.picture.currentIndex(), self.only.currentIndex(), grids.summaries
        self.only.setVisible(kind == _HITS and summaries.known is not None and summaries.model.has_classes)
        self.page.setVisible(kind == _COLUMNS and len(grids.pages) > 1)
        if kind == _HITS:
            picture = grids.hits(only - 1 if only else None)  # the first entry is all classes
        elif kind == _DISTANCES:
            picture = grids.distances()
        else:
            picture = grids.columns(self.page.currentIndex())
        self.plot.show_grid(picture)
        self._figure.set_caption(picture.caption)

    def _describe(self, unit: int, plane: ComponentPlane | None) -> str:
        return self.grids.details(unit, plane) if self.grids else ""

    def _mark(self) -> None:
        if not (grids := self.grids):
            return
        known = grids.summaries.known
        highlight = self._session.highlight_of(known.task.table if known else None)
        self.plot.mark(self.prototype, grids.units_of(highlight.rows) if highlight else np.zeros(0, np.intp))
        self.selected.setText(" · ".join(grids.details(self.prototype).splitlines()))
        self.plot.setAccessibleDescription(self.selected.text())
