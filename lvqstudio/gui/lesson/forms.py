"""Choosing the rows of a lesson, and its rule."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from lvqstudio.analysis.lesson.scenes import EXAMPLES, Scene
from lvqstudio.analysis.lesson.words import theta
from lvqstudio.catalogue.settings import SETTINGS, Settings
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.engine.online.kohonen import RULES
from lvqstudio.gui.pages.train.editors import Editor
from lvqstudio.gui.widgets.basics import button, column, combo, holder, label, row
from lvqstudio.gui.widgets.forms import add_row, form_layout
from lvqstudio.gui.widgets.icons import icon, mark_icon
from lvqstudio.plots.marks import marks

OPEN_TABLE = "The open table"
_OFFERED = ("prototypes_per_class", "learning_rate", "window", "epsilon", "shuffle")


class RowsForm(QWidget):
    viewed = Signal(object)  # the two inputs to draw, or None

    def __init__(self, clear: Callable[[], object]) -> None:
        super().__init__()
        self.source = combo("Rows", "An example to start from, or the table that is open in the main window.")
        self.source.addItems([*EXAMPLES, OPEN_TABLE])
        self.pen = combo("Class to draw", "A click or a drag on the sheet draws points of this class.")
        self.eraser = button("Erase", help="A click or a drag on the sheet removes points, until you press this again.")
        self.eraser.setCheckable(True)
        self.eraser.setIcon(icon("eraser"))
        self.pen.activated.connect(lambda: self.eraser.setChecked(False))
        self._tools = holder(column(self.pen, row(self.eraser, button("Clear", clear, "Remove all points."))))
        self.view = combo("Drawn on", "Only the picture is flat. The rule always uses every input.")
        self.view.addItems(["Principal components", "Two inputs"])
        self.across, self.up = combo("X axis"), combo("Y axis")
        inputs = form_layout()
        add_row(inputs, "X axis", self.across, "The input that runs from left to right.")
        add_row(inputs, "Y axis", self.up, "The input that runs upward.")
        for each, other in ((self.view, self.up), (self.across, self.up), (self.up, self.across)):
            each.activated.connect(partial(self._choose_view, other))
        self._inputs, self.note = holder(inputs), label(muted=True, wrap=True)
        parts = self.source, self.note, self._tools, self.view, self._inputs
        self.setLayout(column(label("Rows", bold=True), *parts, spacing=6))

    def show_scene(self, scene: Scene) -> None:
        self.note.setText(scene.note)
        self.note.setVisible(bool(scene.note))
        self._tools.setVisible(scene.drawable)

    def start_afresh(self, scene: Scene) -> None:
        self.eraser.setChecked(False)
        self.pen.clear()
        if scene.drawable:
            for name, mark in zip(scene.classes, marks(scene.classes), strict=True):
                self.pen.addItem(mark_icon(mark), f"Draw class {name}")
        self.view.setVisible(len(scene.inputs) > 2)
        self.view.setCurrentIndex(0)
        self._inputs.hide()
        for at, each in enumerate((self.across, self.up)):
            each.clear()
            each.addItems(scene.inputs)
            each.setCurrentIndex(at)

    def _choose_view(self, other: QComboBox, _at: int) -> None:
        if self.across.currentIndex() == self.up.currentIndex():
            other.setCurrentIndex(1 if other.currentIndex() == 0 else 0)
        by_inputs = self.view.currentIndex() == 1
        self._inputs.setVisible(by_inputs)
        self.viewed.emit((self.across.currentIndex(), self.up.currentIndex()) if by_inputs else None)


class RuleForm(QWidget):
    changed = Signal(bool)  # whether the prototypes change in number

    def __init__(self) -> None:
        super().__init__()
        self._values: dict[str, Any] = {}
        self.rules = combo("Rule", "Another rule or setting takes the same steps again, so that you can compare.")
        for name in RULES:
            self.rules.addItem(VARIANTS[name].title, name)
        self.rules.activated.connect(lambda: self._announce(restart=False))
        self._summary, self.theta = label(muted=True, wrap=True), label(muted=True, wrap=True)
        self._form = form_layout()
        self.editors = {name: Editor(SETTINGS[name]) for name in _OFFERED}
        for name, editor in self.editors.items():
            add_row(self._form, editor.setting.label, editor, editor.setting.help)
            editor.edited.connect(partial(self._edit, name))
        self.setLayout(column(label("Rule", bold=True), self.rules, self._summary, self._form, self.theta, spacing=6))

    @property
    def rule(self) -> str:
        return str(self.rules.currentData())

    def settings(self) -> Settings:
        return VARIANTS[self.rule].settings(self._values)

    def start_afresh(self, scene: Scene) -> None:
        self._values = dict(scene.values)
        self.rules.setCurrentIndex(self.rules.findData(scene.rule or self.rule))
        self.editors["prototypes_per_class"].classes = list(scene.classes)
        self._refresh()

    def _edit(self, name: str, value: Any) -> None:
        self._values[name] = value
        self._announce(restart=name == "prototypes_per_class")

    def _announce(self, restart: bool) -> None:
        self._refresh()
        self.changed.emit(restart)

    def _refresh(self) -> None:
        variant, settings = VARIANTS[self.rule], self.settings()
        self._summary.setText(variant.summary)
        for name, editor in self.editors.items():
            self._form.setRowVisible(editor, name in variant.uses)
            editor.show_value(getattr(settings, name))
        self.theta.setText(
            f"On plain distances, this window is θ\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}{theta(settings.window):.3g}."
        )
        self.theta.setVisible("window" in variant.uses)
