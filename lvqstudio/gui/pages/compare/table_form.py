"""What to compare on: the open table, files that are added, and the folds."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from lvqstudio.analysis.validation.plans import CrossValidation
from lvqstudio.data.column import Role
from lvqstudio.data.io.extensions import EXTENSIONS
from lvqstudio.data.summary.checks import warnings
from lvqstudio.gui.faults import show_error
from lvqstudio.gui.pages.train.choosers import FOLDS, REPEATS
from lvqstudio.gui.pages.train.settings_form import SEEDS
from lvqstudio.gui.services import Services
from lvqstudio.gui.session import Session
from lvqstudio.gui.widgets.banner import Banner
from lvqstudio.gui.widgets.basics import STRETCH, ElidedLabel, button, column, empty, holder, label, row, tip
from lvqstudio.gui.widgets.forms import add_row, form_layout
from lvqstudio.gui.widgets.number_box import NumberBox
from lvqstudio.model.task import Task
from lvqstudio.parallel.progress import Progress
from lvqstudio.study.data import Data, read_source
from lvqstudio.study.request import Request


class TableForm(QWidget):
    changed = Signal()

    def __init__(self, services: Services, session: Session, problem: Banner) -> None:
        super().__init__()
        self._services, self._session, self._problem = services, session, problem
        self._added: list[Data] = []
        self._followed: object = None
        self._takes_several = True
        self._lines, form = column(spacing=2), form_layout()
        self.add_button = button("Add a file…", self._add, "Compare on another table as well.", "link")
        self.folds, self.repeats, self.seed = NumberBox(FOLDS), NumberBox(REPEATS), NumberBox(SEEDS)
        add_row(
            form,
            "Folds",
            self.folds,
            "How many parts the rows are split into. All rows of the comparison get the same ones.",
        )
        add_row(form, "Repeats", self.repeats, "Split the rows anew this often. Small differences then show sooner.")
        add_row(form, "Seed", self.seed, "With the same seed, a run on the Train page gets the same folds.")
        heading = row(label("Tables", bold=True), STRETCH, self.add_button)
        self.setLayout(column(heading, self._lines, form, spacing=6))
        self.set_plan(CrossValidation(), 0)
        session.data_changed.connect(self._list)

    @property
    def data(self) -> tuple[Data, ...]:
        """The open table comes first, and stands in for an added file that it was read from."""
        opened = self._session.data
        added = self._added if self._takes_several else []
        if not opened:
            return tuple(added)
        return (opened, *(each for each in added if each.source != opened.source))

    def plan(self) -> CrossValidation:
        return CrossValidation(int(self.folds.value()), int(self.repeats.value()))

    def set_plan(self, plan: object, seed: int) -> None:
        self.seed.set_number(seed)
        if isinstance(plan, CrossValidation):
            self.folds.set_number(plan.folds)
            self.repeats.set_number(plan.repeats)

    def follow(self, request: Request) -> None:
        """Take the Train page's folds and seed, whenever they have changed there."""
        if (request.test, request.seed) != self._followed:
            self._followed = request.test, request.seed
            self.set_plan(request.test, request.seed)

    def allow_several(self, allowed: bool) -> None:
        """Sets of columns and runs belong to the open table."""
        self._takes_several = allowed
        self.add_button.setVisible(allowed)
        self._list()

    def set_added(self, added: list[Data]) -> None:
        self._added = added
        self._list()

    def _add(self) -> None:
        if path := self._services.dialogs.open("Add a table", "Tables", EXTENSIONS):
            failed = partial(show_error, self._problem)
            self._services.jobs.start(f"add {path}", partial(_read, path), self._take, f"Reading {path.name}", failed)

    def _take(self, read: tuple[Data, list[str]]) -> None:
        data, notes = read
        self._problem.say_several([f"{data.table.name}: {note}" for note in notes], "warning")
        self.set_added([*(each for each in self._added if each.source != data.source), data])

    def _remove(self, data: Data) -> None:
        self.set_added([each for each in self._added if each is not data])
        self.add_button.setFocus()

    def _list(self) -> None:
        empty(self._lines)
        before: QWidget = self.add_button
        for data in self.data:
            table = data.table
            roles = [f"Class “{each.name}”" for each in table.with_role(Role.CLASS)] or ["No class"]
            roles += [f"by “{each.name}”" for each in table.with_role(Role.GROUP)]
            box = row(column(ElidedLabel(table.name), ElidedLabel(", ".join(roles), muted=True, scale=0.9), spacing=0))
            box.setStretch(0, 1)
            line = holder(box)
            self._lines.addWidget(line)
            line.setToolTip(tip(" ".join([f"{table.name}: {', '.join(roles)}.", *(n.text for n in table.notes)])))
            if data is not self._session.data:
                remove = button("Remove", partial(self._remove, data), "Leave this table out.", "link")
                box.addWidget(remove)
                remove.setAccessibleName(f"Remove {table.name}")
                self.setTabOrder(before, remove)
                before = remove
        self.changed.emit()


def _read(path: Path, progress: Progress) -> tuple[Data, list[str]]:
    table = read_source(path, progress)
    Task.of(table)  # refuses a table that nothing can be learned from
    return Data(table, path), [note.text for note in warnings(table)]
