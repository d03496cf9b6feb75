"""The map, and the rows that are selected on it."""

import numpy as np
from PySide6.QtCore import QStringListModel, Qt

from lvqstudio.analysis.projection.embedding import Embedding, Projection, embedding
from lvqstudio.analysis.prototypes.summaries import PrototypeSummaries
from lvqstudio.engine.arrays import Indices
from lvqstudio.gui.pages.leave_out import leave_out_button
from lvqstudio.gui.pages.prototypes.view import PrototypesView
from lvqstudio.gui.services import Services
from lvqstudio.gui.session import Highlight, Session
from lvqstudio.gui.widgets.basics import STRETCH, ElidedLabel, column, combo, holder, row, split
from lvqstudio.gui.widgets.plot_card import PlotCard
from lvqstudio.gui.widgets.table_view import TableView
from lvqstudio.plots.maps.embedding_plot import EmbeddingPlot

_PROJECTIONS = {
    Projection.DISCRIMINANT: "Discriminant projection",
    Projection.PCA: "Principal components",
    Projection.SAMMON: "Sammon mapping",
    Projection.COLUMNS: "Two columns",
}
_HELP = (
    "Small markers are rows and large ones prototypes. Point at one for details, or draw around rows to select them. "
    "A rare class has a small region, which may not reach its own prototype. The discriminant projection shows the "
    "classes most apart, principal components keep the most variance, and Sammon mapping approximates the distances."
)


class MapView(PrototypesView):
    help_topic = "prototypes.md#map"

    def __init__(self, services: Services, session: Session) -> None:
        super().__init__(services)
        self._session, self._names = session, QStringListModel(self)
        self._listed: Highlight | None = None
        self.plot = EmbeddingPlot(self._describe_row, lambda at: self.summaries.summary(at) if self.summaries else "")
        self.plot.rows_chosen.connect(self._lasso)
        self.plot.prototype_chosen.connect(self.prototype_chosen)
        self.projection, self.across, self.up = combo("Projection"), combo("X axis"), combo("Y axis")
        for projection, name in _PROJECTIONS.items():
            self.projection.addItem(name, projection)
        self.projection.setMinimumContentsLength(20)
        for choice in (self.across, self.up):
            choice.setModel(self._names)
            choice.setMinimumContentsLength(14)
        for choice in (self.projection, self.across, self.up):
            choice.activated.connect(self._project)
        self._figure = PlotCard(services, self.plot, "Map", _HELP, self.across, self.up, self.projection)
        self.rows, self.rows_title = TableView(services, "Selected rows", numbered=True), ElidedLabel(bold=True)
        self.leave_button = leave_out_button(session, self.rows, self._selected_rows)
        heading = row(self.rows_title, STRETCH, self.leave_button, self.rows.more)
        self._rows_card = holder(column(heading, self.rows, margin=6, spacing=0), "card")
        self.setLayout(column(split(Qt.Orientation.Vertical, (self._figure, 3), (self._rows_card, 1))))
        self.rows.show_table(None)
        session.highlight_changed.connect(self._show_highlight)

    def show_model(self, summaries: PrototypeSummaries) -> None:
        names = [feature.name for feature in summaries.model.encoding.features]
        if names != self._names.stringList():
            self._names.setStringList(names)
            relevances = summaries.model.relevances()
            order = np.arange(len(names)) if relevances is None else np.argsort(-relevances, kind="stable")
            self.across.setCurrentIndex(int(order[0]))
            self.up.setCurrentIndex(int(order[min(1, len(order) - 1)]))
        self._rows_card.setVisible(summaries.known is not None)
        self._project()

    def show_prototype(self, _summaries: PrototypeSummaries) -> None:
        self._show_highlight()

    def showEvent(self, _event: object) -> None:
        self._show_highlight()

    def _project(self) -> None:
        known, projection = self.summaries and self.summaries.known, self.projection.currentData()
        self.projection.setVisible(bool(known))
        for choice in (self.across, self.up):
            choice.setVisible(bool(known) and projection is Projection.COLUMNS)
        self.plot.embedding = None
        if known:
            columns = self.across.currentIndex(), self.up.currentIndex()
            self._services.jobs.start(
                "map", lambda _: embedding(known, projection, columns), self._show_embedding, "Drawing the map"
            )
        else:
            self._services.jobs.cancel("map")
            self._figure.show_instead("The map needs the training rows, which a model file does not hold.")
            self._figure.set_caption("")

    def _show_embedding(self, result: Embedding) -> None:
        assert self.summaries
        self.plot.show_embedding(result, self.summaries.model.classes)
        self._figure.show_instead("")
        self._figure.set_caption(result.caption)
        self._show_highlight()

    def _selected_rows(self) -> Highlight | None:
        rows = self.rows.selected_rows()
        return Highlight(self._listed.table, rows, "") if self._listed and len(rows) else self._listed

    def _describe_row(self, at: int) -> str:
        return self.summaries.known.details(at) if self.summaries and self.summaries.known else ""

    def _lasso(self, rows: Indices) -> None:
        if self.summaries and (known := self.summaries.known):
            self._session.set_highlight(Highlight(known.task.table, rows, "Selected on the map") if len(rows) else None)

    def _show_highlight(self) -> None:
        if not (self.isVisible() and self.summaries):
            return
        highlight = self._session.highlight_of(self.summaries.known.task.table if self.summaries.known else None)
        self.plot.mark(highlight.rows if highlight else np.zeros(0, np.intp), self.prototype)
        self.rows_title.setText(highlight.summary if highlight else "Draw around rows on the map to list them")
        if highlight is not self._listed:
            self._listed = highlight
            self.rows.show_table(highlight.table if highlight else None, rows=highlight.rows if highlight else None)
