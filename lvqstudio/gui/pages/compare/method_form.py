"""What to compare: the methods, a sweep of one setting, the baselines and the Train page's settings."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from lvqstudio.analysis.comparison.baselines import BASELINES
from lvqstudio.analysis.comparison.candidates import (
    BASELINE_VARIANT,
    USUAL_METHODS,
    Sweep,
    in_words,
    make_candidates,
    used_settings,
    variants_for,
)
from lvqstudio.analysis.comparison.results import Candidate, Comparison
from lvqstudio.catalogue.domains import Flag, NumberRange, OneOf, PerClass
from lvqstudio.catalogue.kinds import ROWS, CaseKind
from lvqstudio.catalogue.settings import SETTINGS, Setting, as_text
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.gui.widgets.basics import STRETCH, column, combo, label, row, tip
from lvqstudio.gui.widgets.forms import add_row, form_layout
from lvqstudio.study.request import Request

_VARY_HELP = "Try several values of one setting. Each method that uses it gets a row for each value."


def tick_box(text: str, help: str, ticked: bool = True) -> QCheckBox:
    box = QCheckBox(text)
    box.setToolTip(tip(help))
    box.setChecked(ticked)
    return box


class MethodForm(QWidget):
    invitation = "Press Compare to test these methods on the same folds, and see which suits your table."
    submitted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._changes: dict[str, Any] = {}
        self._trained, self._kinds = "", {ROWS}
        self.methods = {
            name: tick_box(variant.title, variant.summary, name in USUAL_METHODS) for name, variant in VARIANTS.items()
        }
        # Kohonen's rules go on the right. The long titles then share a column, which leaves room for the results.
        right = [box for name, box in self.methods.items() if {"learning_rate", "start"} <= VARIANTS[name].uses]
        left = [box for box in self.methods.values() if box not in right]
        grid = row(column(*left, STRETCH, spacing=2), column(*right, STRETCH, spacing=2), spacing=2)
        for box in self.methods.values():
            box.toggled.connect(self._offer_settings)
        titles = ", ".join(
            [VARIANTS[BASELINE_VARIANT].title, *(baseline.title.lower() for baseline in BASELINES.values())]
        )
        self.baselines = tick_box("Baselines beside them", f"Well-known methods to measure LVQ against: {titles}.")
        self.inherit = tick_box("Use the Train page's settings", "Each method takes the changed settings that it uses.")
        self.inherited = label(muted=True, wrap=True)
        self.varied, self.values, self._form = combo("Vary"), QLineEdit(), form_layout()
        self.varied.view().setMinimumWidth(200)
        add_row(self._form, "Vary", self.varied, _VARY_HELP)
        add_row(self._form, "Values", self.values, "The values to try, with commas between them.")
        parts = grid, self.baselines, self.inherit, self.inherited, self._form
        self.setLayout(column(*parts, spacing=6))
        self.varied.activated.connect(self._suggest_values)
        self.values.returnPressed.connect(self.submitted)
        self._offer_settings()

    def candidates(self) -> tuple[Candidate, ...]:
        sweep = Sweep.of(name, self.values.text()) if (name := self.varied.currentData()) else None
        values = self._changes if self.inherit.isChecked() else {}
        return make_candidates(self._ticked(), values, sweep, self.baselines.isChecked(), self._kinds)

    def set_kinds(self, kinds: set[CaseKind]) -> None:
        """Offer only the methods and settings that suit the tables."""
        self._kinds = kinds or {ROWS}
        for name, box in self.methods.items():
            box.setVisible(bool(variants_for([name], self._kinds)))
        self._offer_settings()

    def follow(self, request: Request) -> None:
        """Take in what was chosen on the Train page."""
        if request.variant.name != self._trained:
            self._trained = request.variant.name
            self.methods[self._trained].setChecked(True)
        self._changes = request.variant.changes(request.settings)
        self.inherited.setText(f"Changed there: {in_words(self._changes)}.")
        for widget in (self.inherit, self.inherited):
            widget.setVisible(bool(self._changes))

    def tick_as(self, comparison: Comparison) -> None:
        names = {each.name for each in comparison.candidates}
        has_baselines = not names.isdisjoint(BASELINES)
        self.baselines.setChecked(has_baselines)
        for name, box in self.methods.items():
            box.setChecked(name in names and not (has_baselines and name == BASELINE_VARIANT))

    def _ticked(self) -> list[str]:
        return variants_for((name for name, box in self.methods.items() if box.isChecked()), self._kinds)

    def _offer_settings(self) -> None:
        before, used = self.varied.currentData(), used_settings(self._ticked(), self._kinds)
        self.varied.clear()
        self.varied.addItem("Nothing", None)
        for name, setting in SETTINGS.items():
            if name in used:
                self.varied.addItem(setting.label, name)
        self.varied.setCurrentIndex(max(self.varied.findData(before), 0))
        self._form.setRowVisible(self.values, bool(self.varied.currentData()))

    def _suggest_values(self) -> None:
        name = self.varied.currentData()
        self._form.setRowVisible(self.values, bool(name))
        if name:
            setting = SETTINGS[name]
            own = next(VARIANTS[each] for each in self._ticked() if name in VARIANTS[each].uses)
            self.values.setText(_some_values(setting, getattr(own.settings({}), name)))
            self.values.setToolTip(tip(f"{setting.help} Each value must be {setting.domain.expected}."))


def _some_values(setting: Setting, default: Any) -> str:
    domain = setting.domain.for_all if isinstance(setting.domain, PerClass) else setting.domain
    if isinstance(domain, OneOf | Flag):
        return ", ".join(domain.labels if isinstance(domain, OneOf) else ("true", "false"))
    if isinstance(domain, NumberRange) and (domain.whole or (default is None and domain.high >= 10)):
        return ", ".join(str(value) for value in (1, 2, 5, 10) if value >= domain.low)
    if default and isinstance(domain, NumberRange):
        return ", ".join(f"{min(default * factor, domain.high):g}" for factor in (0.5, 1, 2))
    return as_text(setting, default)
