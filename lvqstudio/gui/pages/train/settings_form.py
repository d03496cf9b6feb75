"""The method and its settings, laid out from the catalogue."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QFormLayout, QWidget

from lvqstudio.catalogue.domains import NumberRange, PerMistake, mistake
from lvqstudio.catalogue.kinds import ROWS, CaseKind
from lvqstudio.catalogue.settings import SETTINGS, Settings
from lvqstudio.catalogue.variants import VARIANTS, Variant
from lvqstudio.gui.pages.train.editors import Editor
from lvqstudio.gui.widgets.basics import STRETCH, button, column, combo, holder, label, row, tip
from lvqstudio.gui.widgets.forms import add_row, form_layout
from lvqstudio.gui.widgets.icons import icon
from lvqstudio.gui.widgets.number_box import NumberBox

SEEDS = NumberRange(0, 2**31 - 1, whole=True)
_NEED_CLASSES = {"class_weights", "costs", "fine_tuning", "fine_learning_rate", "window", "epsilon"}
# Kohonen's rules differ mainly in these, so there they are not under Advanced.
_KOHONEN_SETTINGS = ("start", "learning_rate", "window")
_START_HINT = "Cluster centres leave a rule little to do. To watch it at work, start from random rows."
_SEED_HELP = "The same seed gives the same model and the same folds."


class SettingsForm(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._edits: dict[str, Any] = {}  # kept when the method changes
        self._classes: list[str] = []
        self._kind = ROWS

    def build(self) -> Iterator[None]:
        self.method = combo("Method")
        for variant in VARIANTS.values():
            self.method.addItem(variant.title, variant.name)
        self._summary = label(muted=True, wrap=True)
        self._basic, self.advanced = form_layout(), form_layout()
        self._forms = dict[Editor, QFormLayout]()
        self._usual = dict[str, Editor]()
        for name, setting in SETTINGS.items():
            self._usual[name] = self._add_editor(name, self.advanced if setting.advanced else self._basic)
            yield
        self._in_view = {name: self._add_editor(name, self._basic) for name in _KOHONEN_SETTINGS}
        self._hint = label(_START_HINT, muted=True, wrap=True)
        self.seed = NumberBox(SEEDS)
        add_row(self.advanced, "Seed", self.seed, _SEED_HELP)
        self.advanced_button = button("Advanced", style="link")
        self.advanced_button.setCheckable(True)
        self._reset = button("Reset", self._forget_edits, "Go back to the default settings.", "link")
        self._advanced_box = holder(self.advanced)
        toggles = row(self.advanced_button, STRETCH, self._reset)
        parts = label("Method", bold=True), self.method, self._summary, self._basic, self._hint
        self.setLayout(column(*parts, toggles, self._advanced_box, spacing=6))
        yield
        self.advanced_button.toggled.connect(self._refresh)
        self.method.currentIndexChanged.connect(self._refresh)
        self.seed.valueChanged.connect(self.changed)
        self.set_input(ROWS)

    @property
    def variant(self) -> Variant:
        return VARIANTS[self.method.currentData()]

    @property
    def editors(self) -> dict[str, Editor]:
        """Each setting's editor under the chosen method."""
        return self._usual | self._in_view if self._is_kohonen else self._usual

    @property
    def _is_kohonen(self) -> bool:
        return self.variant.is_online and not self.variant.model_kind.has_grid

    def needed_width(self) -> int:
        """Room for the longest name and a control, whichever settings are shown."""
        advance = self.fontMetrics().horizontalAdvance
        return max(advance(setting.label) for setting in SETTINGS.values()) + advance("Standard deviation") + 40

    def settings(self) -> Settings:
        unused = self.variant.uses - self._in_use()
        return self.variant.settings({name: value for name, value in self._edits.items() if name not in unused})

    def set_settings(self, variant: Variant, settings: Settings, seed: int) -> None:
        self._edits = variant.changes(settings)
        self.seed.set_number(seed)
        self.set_variant(variant)
        self._refresh()

    def set_variant(self, variant: Variant) -> None:
        self.method.setCurrentIndex(self.method.findData(variant.name))

    def forget(self, *names: str) -> None:
        self._edits = {name: value for name, value in self._edits.items() if name not in names}
        self._refresh()

    def set_classes(self, classes: Sequence[str]) -> None:
        """Numbers that were typed for classes stay for those that are still there."""
        if list(classes) != self._classes:
            self._classes = list(classes)
            edits = {}
            for name, value in self._edits.items():
                if not isinstance(value, Mapping):
                    edits[name] = value
                elif kept := _for_classes(name, value, set(classes)):
                    edits[name] = kept
            self._edits = edits
            self._refresh()

    def set_input(self, kind: CaseKind) -> None:
        """Methods that cannot learn from this kind of input are greyed out."""
        self._kind, methods = kind, self.method.model()
        assert isinstance(methods, QStandardItemModel)
        for at, variant in enumerate(VARIANTS.values()):
            methods.item(at).setEnabled(variant.takes(kind))
            methods.item(at).setToolTip(
                tip(variant.summary if variant.takes(kind) else f"It cannot learn from {kind}.")
            )
        if not self.variant.takes(kind):
            self.method.setCurrentIndex(0)
        self._refresh()

    def _in_use(self) -> frozenset[str]:
        classless = len(self._classes) < 2 and not self.variant.needs_classes
        return self.variant.uses_on(self._kind) - (_NEED_CLASSES if classless else set())

    def _add_editor(self, name: str, form: QFormLayout) -> Editor:
        editor = Editor(SETTINGS[name])
        add_row(form, editor.setting.label, editor, editor.setting.help)
        editor.edited.connect(partial(self._edit, name))
        self._forms[editor] = form
        return editor

    def _edit(self, name: str, value: Any) -> None:
        self._edits[name] = value
        self._reset.show()
        self.changed.emit()

    def _forget_edits(self) -> None:
        self._edits.clear()
        self._refresh()

    def _refresh(self) -> None:
        variant, settings, expanded = self.variant, self.settings(), self.advanced_button.isChecked()
        self._summary.setText(variant.summary)
        editors, in_use = self.editors, self._in_use()
        shown = {editors[name] for name in in_use}
        for editor, form in self._forms.items():
            form.setRowVisible(editor, editor in shown)
        self._hint.setVisible(self._is_kohonen)
        for name, editor in editors.items():
            editor.classes = self._classes
            editor.show_value(getattr(settings, name))
        self.advanced_button.setIcon(icon("chevron-down" if expanded else "chevron-right"))
        self._advanced_box.setVisible(expanded)
        self._reset.setVisible(bool(self._edits))
        self.changed.emit()


def _for_classes(setting: str, numbers: Mapping[str, float], classes: set[str]) -> dict[str, float]:
    """The numbers whose key names one of these classes or, for a cost, two."""
    starts = [mistake(truth, "") for truth in classes] if isinstance(SETTINGS[setting].domain, PerMistake) else [""]
    return {
        key: number
        for key, number in numbers.items()
        if any(key.startswith(start) and key.removeprefix(start) in classes for start in starts)
    }
