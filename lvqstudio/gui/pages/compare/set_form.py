"""What to compare: sets of columns, with one method."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from lvqstudio.analysis.comparison.baselines import BASELINES
from lvqstudio.analysis.comparison.candidates import in_words, make_candidates, on_each_set, variants_for
from lvqstudio.analysis.comparison.column_sets import ALL_COLUMNS, ColumnSet, all_columns, feature_names
from lvqstudio.analysis.comparison.results import Candidate, Comparison
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.data.table import Table, distinct_names
from lvqstudio.gui.pages.compare.method_form import tick_box
from lvqstudio.gui.pages.compare.set_dialog import SetDialog
from lvqstudio.gui.session import Session
from lvqstudio.gui.widgets.basics import STRETCH, ElidedLabel, button, column, combo, empty, holder, label, row, tip
from lvqstudio.gui.widgets.forms import add_row, form_layout
from lvqstudio.model.task import case_kind
from lvqstudio.phrases import counted, listed
from lvqstudio.study.request import Request

_PURPOSE = "Do some columns add anything? Make a set without them, and compare it with all columns."


class SetForm(QWidget):
    invitation = "Add a set of columns, and press Compare to see whether the other columns add anything to it."

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.sets: list[ColumnSet] = []
        self._trained = ""
        self._changes: dict[str, Any] = {}
        self._lines, form = column(spacing=4), form_layout()
        self.add_button = button("Add a set…", self._add, "Choose some columns, and give them a name.")
        self.everything = tick_box(ALL_COLUMNS, "Test all the features of the open table too.")
        self.method = combo("Method")
        self.method.view().setMinimumWidth(200)
        add_row(form, "Method", self.method, "It is trained on each set, with the Train page's settings.")
        self.inherited = label(muted=True, wrap=True)
        self.baselines = tick_box("Baselines too", "See whether the answer holds with other methods.", False)
        parts = self._lines, self.everything, row(self.add_button, STRETCH), form, self.inherited, self.baselines
        self.setLayout(column(label(_PURPOSE, muted=True, wrap=True), *parts, spacing=6))
        session.data_changed.connect(self._suit_table)
        self._suit_table()

    def candidates(self, table: Table) -> tuple[Candidate, ...]:
        for each in self.sets:
            each.require_in(table)
        names, kinds = [self.method.currentData()], [case_kind(table)]
        methods = make_candidates(names, self._changes, None, self.baselines.isChecked(), kinds)
        chosen_first = sorted(methods, key=lambda each: each.name not in names)  # the headline speaks of the first
        return on_each_set(chosen_first, [*self.sets, all_columns(table)] if self.everything.isChecked() else self.sets)

    def follow(self, request: Request) -> None:
        """Take in what was chosen on the Train page."""
        if request.variant.name != self._trained:
            self._trained = request.variant.name
            self._choose(self._trained)
        self._changes = request.variant.changes(request.settings)
        self.inherited.setText(f"From the Train page: {in_words(self._changes)}.")
        self.inherited.setVisible(bool(self._changes))

    def tick_as(self, comparison: Comparison) -> None:
        sets = dict.fromkeys(each.columns for each in comparison.candidates if each.columns)
        whole = all_columns(comparison.contests[0].table)
        self.everything.setChecked(whole in sets)
        self.baselines.setChecked(len({each.name for each in comparison.candidates}) > 1)
        self._choose(comparison.candidates[0].name)
        self.set_sets([each for each in sets if each != whole])

    def set_sets(self, sets: list[ColumnSet]) -> None:
        self.sets = sets
        empty(self._lines)
        for each in sets:
            count = ElidedLabel(counted(len(each.columns), "columns"), muted=True, scale=0.9)
            edit = button("Edit…", partial(self._edit, each), "Change its name or its columns.", "link")
            remove = button("Remove", partial(self._remove, each), "Leave this set out.", "link")
            for link in (edit, remove):
                link.setAccessibleName(f"{link.text()} {each.name}")
            box = row(column(ElidedLabel(each.name), count, spacing=0), edit, remove, spacing=2)
            box.setStretch(0, 1)
            line = holder(box)
            line.setToolTip(tip(f"{each.name}: {listed(each.columns, 12)}."))
            self._lines.addWidget(line)

    def _choose(self, name: str) -> None:
        self.method.setCurrentIndex(max(self.method.findData(name), 0))

    def _suit_table(self) -> None:
        data, before = self._session.data, self.method.currentData()
        names = feature_names(data.table) if data else ()
        self.add_button.setEnabled(len(names) > 1)
        self.everything.setText(f"{ALL_COLUMNS} ({len(names):,})")
        self.method.clear()
        for name in variants_for(VARIANTS, [case_kind(data.table)] if data else []):
            self.method.addItem(VARIANTS[name].title, name)
        for name, baseline in BASELINES.items():
            if baseline.fit:
                self.method.addItem(baseline.title, name)
        self._choose(before)
        if data:  # the sets of another file go; one that lacks only some columns is refused with their names
            self.set_sets([each for each in self.sets if not data.table.by_name.keys().isdisjoint(each.columns)])

    def _add(self) -> None:
        if made := self._ask(ColumnSet(f"Set {len(self.sets) + 1}", ()), self.sets):
            self.set_sets([*self.sets, made])

    def _edit(self, old: ColumnSet) -> None:
        if made := self._ask(old, [each for each in self.sets if each is not old]):
            self.set_sets([made if each is old else each for each in self.sets])
            self.add_button.setFocus()

    def _remove(self, old: ColumnSet) -> None:
        self.set_sets([each for each in self.sets if each is not old])
        self.add_button.setFocus()

    def _ask(self, first: ColumnSet, others: list[ColumnSet]) -> ColumnSet | None:
        if not (data := self._session.data):
            return None
        dialog = SetDialog(self, feature_names(data.table), first)
        made = dialog.chosen() if dialog.exec() else None
        dialog.deleteLater()
        taken = [ALL_COLUMNS, *(each.name for each in others)]
        return made and replace(made, name=distinct_names([*taken, made.name])[-1])
