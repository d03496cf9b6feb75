"""How a run is tested, and what it starts from."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from lvqstudio.analysis.runs.run import Run
from lvqstudio.analysis.validation.plans import CrossValidation, LeaveOneOut, Plan, Split, WholeModel
from lvqstudio.catalogue.domains import NumberRange
from lvqstudio.data.column import Role
from lvqstudio.data.io.extensions import EXTENSIONS
from lvqstudio.data.matching.matching import Matching
from lvqstudio.data.roles.assignment import group_candidates
from lvqstudio.data.table import Table
from lvqstudio.gui.dialogs import Dialogs
from lvqstudio.gui.session import Session
from lvqstudio.gui.widgets.basics import button, column, combo, label, literal, row
from lvqstudio.gui.widgets.forms import add_row, form_layout
from lvqstudio.gui.widgets.number_box import NumberBox

FOLDS, REPEATS = NumberRange(2, 1000, whole=True), NumberRange(1, 100, whole=True)
_FOLDS, _ONE_OUT, _SPLIT, _FILE, _TRAINING = range(5)
_WAYS = {
    "Cross-validation": "Each row is tested once, by a model that was trained without it.",
    "Leave one out": "One training for each row. It suits small tables.",
    "A split": "One model is trained on part of the rows, and tested on the rest.",
    "A second file": "The model is tested on another table, which is prepared as this one was.",
    "The training rows (optimistic)": "The model is tested on the rows it learned from, which flatters it.",
}
_GROUP_HELP = (
    "If a patient or a sample has several rows, choose the column that names it. Its rows then never fall on both "
    "sides of a test, where they would flatter the result."
)


class PlanChooser(QWidget):
    changed = Signal()
    match_requested = Signal()
    group_chosen = Signal(object)  # a column's name, or None

    def __init__(self, dialogs: Dialogs) -> None:
        super().__init__()
        self._dialogs = dialogs
        self._file: Path | None = None
        self.matching = Matching()  # of that file
        self.way = combo("Test with")
        for title, hint in _WAYS.items():
            self.way.addItem(title, hint)
        self.folds, self.share = NumberBox(FOLDS), NumberBox(NumberRange(1, 99, whole=True))
        self.folds.set_number(CrossValidation.folds)
        self.share.set_number(Split.training_percent)
        self.repeats = NumberBox(REPEATS)
        self.group = combo("Keep together")
        self.group.addItem("Nothing", None)
        self.group.view().setMinimumWidth(200)
        self.share.setSuffix(" %")
        self._file_button = button("", self._choose_file)
        self.match_button = button("Match…", self.match_requested.emit, style="link")
        self._hint, self._form = label(muted=True, wrap=True), form_layout()
        add_row(self._form, "Folds", self.folds, "How many parts the rows are split into.")
        add_row(self._form, "Repeats", self.repeats, "Split the rows anew this often, so that luck counts for less.")
        add_row(self._form, "Train on", self.share, "The share of the rows that the tested model learns from.")
        add_row(self._form, "File", self._file_button, "Choose another file.")
        add_row(self._form, "Columns", self.match_button, "Compare and match its columns to those of this table.")
        add_row(self._form, "Keep together", self.group, _GROUP_HELP)
        self.setLayout(column(label("Test with", bold=True), self.way, self._hint, self._form, spacing=6))
        self.way.currentIndexChanged.connect(self._refresh)
        self.way.activated.connect(lambda at: self._choose_file() if at == _FILE and not self._file else None)
        for box in (self.folds, self.repeats, self.share):
            box.valueChanged.connect(self.changed)
        self.group.activated.connect(lambda: self.group_chosen.emit(self.group.currentData()))
        self._refresh()

    def test(self) -> Plan | Path:
        way = self.way.currentIndex()
        if way == _FILE and self._file:
            return self._file
        if way == _SPLIT:
            return Split(self.share.value())
        if way == _ONE_OUT:
            return LeaveOneOut()
        return WholeModel() if way == _TRAINING else self._cross_validation()

    def show_groups(self, table: Table) -> None:
        self.group.clear()
        has_windows = any(each.window for each in table.with_role(Role.SEQUENCE))
        self.group.addItem("Each recording" if has_windows else "Nothing", None)
        for each in group_candidates(table):
            self.group.addItem(each.name, each.name)
            if each.role is Role.GROUP:
                self.group.setCurrentIndex(self.group.count() - 1)

    def _cross_validation(self) -> CrossValidation:
        return CrossValidation(int(self.folds.value()), int(self.repeats.value()))

    def set_test(self, test: Plan | Path, matching: Matching | None = None) -> None:
        if matching is not None or (isinstance(test, Path) and test != self._file):
            self.matching = matching or Matching()
        way = _ONE_OUT if isinstance(test, LeaveOneOut) else _TRAINING
        if isinstance(test, Path):
            self._file, way = test, _FILE
        elif isinstance(test, Split):
            self.share.set_number(test.training_percent)
            way = _SPLIT
        elif isinstance(test, CrossValidation):
            self.folds.set_number(test.folds)
            self.repeats.set_number(test.repeats)
            way = _FOLDS
        self.way.setCurrentIndex(way)
        self._refresh()

    def forget_file(self) -> None:
        self._file = None
        self.set_test(self.test())

    def _choose_file(self) -> None:
        path = self._dialogs.open("Choose the test file", "Tables", EXTENSIONS) or self._file
        self.set_test(path or self._cross_validation())

    def _refresh(self) -> None:
        for way, control in (
            (_FOLDS, self.folds),
            (_FOLDS, self.repeats),
            (_SPLIT, self.share),
            (_FILE, self._file_button),
            (_FILE, self.match_button),
        ):
            self._form.setRowVisible(control, way == self.way.currentIndex())
        name = self._file.name if self._file else "Choose…"
        self._file_button.setText(literal(self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, 170)))
        self._hint.setText(self.way.currentData())
        self.changed.emit()


class StartChooser(QWidget):
    changed = Signal()
    HELP = "Go on from the prototypes of an earlier run, a saved model or an exported codebook."

    def __init__(self, dialogs: Dialogs, session: Session) -> None:
        super().__init__()
        self._dialogs, self._session = dialogs, session
        self._options: list[Run | Path | None] = []
        self.start: Run | Path | None = None
        self.choices = combo("Continue from", self.HELP)
        self.choices.view().setMinimumWidth(200)
        self.setLayout(row(self.choices))
        self.setFocusProxy(self.choices)
        self.choices.activated.connect(self._choose)
        session.runs_changed.connect(lambda: self.set_start(self.start))
        self.set_start(None)

    def set_start(self, start: Run | Path | None) -> None:
        options: dict[Run | Path | None, str] = {None: "Nothing"}
        options |= {entry.run: entry.name for entry in self._session.entries if entry.run}
        if isinstance(start, Path):
            options[start] = start.name
        elif start and start not in options:
            # Measuring a curve puts a new run in the list, with the same model.
            options = {
                start if isinstance(run, Run) and run.model is start.model else run: name
                for run, name in options.items()
            }
        self._options, self.start = list(options), start if start in options else None
        self.choices.clear()
        self.choices.addItems([*options.values(), "A file…"])
        self.choices.setCurrentIndex(self._options.index(self.start))
        self.changed.emit()

    def _choose(self, at: int) -> None:
        if at < len(self._options):
            self.set_start(self._options[at])
        else:
            self.set_start(
                self._dialogs.open("Choose a codebook", "Models and codebooks", (".json", *EXTENSIONS)) or self.start
            )
