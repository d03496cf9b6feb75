"""The plot of each case's distances, linked to the selection of rows."""

from collections.abc import Callable

import numpy as np

from lvqstudio.analysis.spectra.curves import described
from lvqstudio.analysis.spectra.outliers import Distances
from lvqstudio.engine.arrays import Indices
from lvqstudio.errors import InputError
from lvqstudio.gui.services import Services
from lvqstudio.gui.session import Highlight, Session
from lvqstudio.gui.widgets.basics import ElidedLabel, button
from lvqstudio.gui.widgets.plot_card import PlotCard
from lvqstudio.parallel.progress import Progress
from lvqstudio.phrases import counted
from lvqstudio.plots.charts.outlier_plot import OutlierPlot

_HELP = (
    "A case beyond a dashed line is unlike the others. Far to the right it is extreme in an ordinary way; high up, its "
    "values do not go together as theirs do. That alone does not make it wrong. Click a case or drag a box around "
    "several. Down and Up go through those beyond the limits."
)


class OutlierCard(PlotCard):
    def __init__(self, services: Services, session: Session) -> None:
        self.plot, self._selected = OutlierPlot(), ElidedLabel(muted=True)
        self.leave_button = button("Leave out", self._leave_out, "Take the selected cases out of the table.", "link")
        super().__init__(services, self.plot, "Outliers", _HELP, self._selected, self.leave_button)
        self._session, self._key = session, f"outliers {id(self)}"
        self.plot.rows_chosen.connect(self._choose)
        session.highlight_changed.connect(self._follow)
        session.data_changed.connect(self._follow)

    def measure(self, work: Callable[[Progress], Distances]) -> None:
        def attempt(progress: Progress) -> Distances | str:
            try:
                distances = work(progress)
            except InputError as error:
                return str(error)
            _ = distances.drawn  # now, and not on the GUI thread
            return distances

        self.say(" ")
        self._services.jobs.start(self._key, attempt, self._show, "Looking for outliers")

    def say(self, text: str) -> None:
        self._services.jobs.cancel(self._key)
        self.plot.distances = None
        self.show_instead(text)
        self.set_caption("")
        self._follow()

    def _show(self, result: Distances | str) -> None:
        if isinstance(result, str):
            self.say(result)
            return
        self.plot.show_distances(result)
        self.show_instead("")
        self.set_caption(result.caption)
        self._follow()

    @property
    def _highlight(self) -> Highlight | None:
        return self._session.highlight_of(self.plot.distances.table) if self.plot.distances else None

    def _choose(self, rows: Indices) -> None:
        assert self.plot.distances
        table = self.plot.distances.table
        self._session.set_highlight(Highlight(table, rows, "Selected among the outliers") if len(rows) else None)

    def showEvent(self, _event: object) -> None:
        self._follow()

    def _follow(self) -> None:
        if not self.isVisible():
            return
        highlight, text = self._highlight, ""
        rows = highlight.rows if highlight else np.zeros(0, np.intp)
        if highlight:
            text = described(highlight.table, int(rows[0])) if len(rows) == 1 else counted(len(rows), "cases")
        self.plot.mark(rows)
        self._selected.setText(text)
        self.plot.setAccessibleDescription(text)
        self.leave_button.setEnabled(bool(highlight and len(rows) and self._session.is_of_open_file(highlight.table)))

    def _leave_out(self) -> None:
        self.plot.setFocus()  # the button is about to be greyed out
        if highlight := self._highlight:
            self._session.leaving_out.emit(highlight)
