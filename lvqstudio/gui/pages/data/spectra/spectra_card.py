"""The spectra on the Data page, with the means to leave out a region or a case."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from lvqstudio.analysis.spectra.curves import Spectra
from lvqstudio.data.preparation.spectra import LeaveOutRegion
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.gui.pages.data.editing import Editing
from lvqstudio.gui.pages.data.spectra.dialogs import AxisUnitDialog, RegionDialog
from lvqstudio.gui.pages.data.step_dialog import ask
from lvqstudio.gui.services import Services
from lvqstudio.gui.session import Highlight, Session
from lvqstudio.gui.widgets.basics import ElidedLabel, button
from lvqstudio.gui.widgets.plot_card import PlotCard
from lvqstudio.phrases import counted
from lvqstudio.plots.charts.spectra_plot import SpectraPlot

_HINT = "Drag over a region or click a curve"
_HELP = (
    "Drag over a region, or click a curve, to leave it out. The wheel, + and − zoom; Left and Right move along the "
    "axis, and Home shows all of it. Down and Up go through the cases, and Delete leaves out what is selected."
)


class SpectraCard(PlotCard):
    def __init__(self, services: Services, session: Session, editing: Editing) -> None:
        self.plot, self.selected = SpectraPlot(), ElidedLabel(muted=True)
        self.leave_button = button("Leave out", self._leave_out, "Leave out the selected case or region.", "link")
        self.zoom_button = button("Zoom in", self._zoom, "Show the selected region, or the whole axis again.", "link")
        help = "Say in which unit the axis is."
        self.unit_button = button("Unit…", lambda: ask(AxisUnitDialog, self, services, editing, ()), help, "link")
        controls = self.selected, self.leave_button, self.zoom_button, self.unit_button
        super().__init__(services, self.plot, "Spectra", _HELP, *controls)
        self._session, self._editing = session, editing
        self.plot.rows_chosen.connect(self._choose)
        self.plot.region_chosen.connect(self._refresh)
        self.plot.zoomed.connect(self._refresh)
        session.highlight_changed.connect(self._follow)

    def show_spectra(self, spectra: Spectra) -> None:
        self.plot.show_spectra(spectra)
        self.set_caption(spectra.caption)
        self._follow()

    @property
    def _highlight(self) -> Highlight | None:
        return self._session.highlight_of(self.plot.spectra.table) if self.plot.spectra else None

    @property
    def _positions(self) -> Floats:
        """Those of the bands in the selected region."""
        if not (self.plot.spectra and self.plot.region):
            return np.zeros(0)
        positions, (low, high) = self.plot.spectra.axis.positions, self.plot.region
        return positions[(positions >= low) & (positions <= high)]

    def _choose(self, rows: Indices) -> None:
        assert self.plot.spectra
        table = self.plot.spectra.table
        self._session.set_highlight(Highlight(table, rows, "Selected among the spectra") if len(rows) else None)

    def showEvent(self, _event: object) -> None:
        self._follow()

    def _follow(self) -> None:
        if self.isVisible():
            if highlight := self._highlight:
                self.plot.select(None)
            self.plot.mark(highlight.rows if highlight else np.zeros(0, np.intp))
            self._refresh()

    def _refresh(self) -> None:
        if not (spectra := self.plot.spectra):
            return
        positions, highlight, text = self._positions, self._highlight, ""
        if len(positions):
            text = spectra.axis.text(positions[0], positions[-1])
        elif highlight and len(rows := highlight.rows):
            text = spectra.name(int(rows[0])) if len(rows) == 1 else counted(len(rows), "cases")
        self.selected.setText(text or _HINT)
        self.plot.setAccessibleDescription(text)
        self.leave_button.setText("Leave out" if text else "Leave out…")
        self.zoom_button.setText("Zoom in" if len(positions) or self.plot.span == self.plot.whole else "Show all")

    def _zoom(self) -> None:
        if region := self.plot.region:
            self.plot.select(None)
            self.plot.zoom_to(region)
        elif self.plot.span == self.plot.whole:
            self.plot.zoom(2)
        else:
            self.plot.zoom_to(self.plot.whole)

    def _leave_out(self) -> None:
        """With nothing selected, it asks for a region."""
        if len(positions := self._positions):
            self._editing.apply(LeaveOutRegion(float(positions[0]), float(positions[-1])))
        elif highlight := self._highlight:
            self._session.leaving_out.emit(highlight)
        else:
            ask(RegionDialog, self, self._services, self._editing, ())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Delete:
            self._leave_out()
        else:
            super().keyPressEvent(event)
