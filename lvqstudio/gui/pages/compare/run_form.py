"""What to compare: earlier runs, perhaps beside the baselines."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QSizePolicy, QWidget

from lvqstudio.analysis.comparison.candidates import make_candidates, within_limit
from lvqstudio.analysis.comparison.earlier_runs import run_candidates, why_not_comparable
from lvqstudio.analysis.comparison.results import Candidate
from lvqstudio.data.table import Table
from lvqstudio.errors import InputError
from lvqstudio.gui.pages.compare.method_form import tick_box
from lvqstudio.gui.session import Session
from lvqstudio.gui.widgets.basics import ElidedLabel, column, empty, holder, label, literal
from lvqstudio.model.task import case_kind
from lvqstudio.study.differences import summarise_runs
from lvqstudio.study.project import Entry

_PURPOSE = "Each run is trained again on the same folds, with its own method, settings, columns and threshold."
_INDENT = 22


class RunForm(QWidget):
    invitation = "Tick some runs, and press Compare to test them again on the same folds."

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._ticked: dict[Entry, bool] = {}  # where the user has said; the two latest are ticked otherwise
        self.boxes: dict[Entry, QCheckBox] = {}
        self._lines = column(spacing=2)
        self.baselines = tick_box("Baselines beside them", "They learn from all features of the open table.", False)
        self.setLayout(column(label(_PURPOSE, muted=True, wrap=True), self._lines, self.baselines, spacing=6))
        for changed in (session.runs_changed, session.data_changed):
            changed.connect(self._list_if_shown)

    def candidates(self, table: Table) -> tuple[Candidate, ...]:
        runs = [(entry.name, entry.outcome) for entry, box in reversed(self.boxes.items()) if box.isChecked()]
        baselines = make_candidates([], {}, kinds=[case_kind(table)]) if self.baselines.isChecked() else ()
        if len(runs) + bool(baselines) < 2:
            raise InputError("Tick two runs, or a run and the baselines.")
        return within_limit([*run_candidates(runs, table), *baselines])

    def showEvent(self, _event: object) -> None:
        self._list()

    def _list_if_shown(self) -> None:
        self.boxes = {}  # they would keep a removed run alive
        self._ticked = {entry: on for entry, on in self._ticked.items() if entry in self._session.entries}
        if self.isVisible():
            self._list()
        else:
            empty(self._lines)

    def _list(self) -> None:
        empty(self._lines)
        entries, data, usable = self._session.entries, self._session.data, 0
        self.boxes = {}
        for entry, summary in zip(entries, summarise_runs(entries), strict=True):
            reason = why_not_comparable(entry.outcome, data.table) if data else "No table is open."
            usable += not reason
            ticked = not reason and self._ticked.get(entry, usable <= 2)
            box = self.boxes[entry] = tick_box(literal(entry.name), reason or "; ".join(summary.facts), ticked)
            box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)  # a long name widens nothing
            box.setEnabled(not reason)
            box.toggled.connect(partial(self._remember, entry))
            self._lines.addWidget(box)
            if reason or summary.differences:
                note = (
                    label(reason, muted=True, wrap=True, scale=0.9)
                    if reason
                    else ElidedLabel(", ".join(summary.differences), muted=True, scale=0.9)
                )
                indented = holder(column(note))
                indented.setContentsMargins(_INDENT, 0, 0, 4)
                self._lines.addWidget(indented)
        if not entries:
            self._lines.addWidget(label("There is no run yet. Train one on the Train page.", wrap=True))

    def _remember(self, entry: Entry, ticked: bool) -> None:
        self._ticked[entry] = ticked
