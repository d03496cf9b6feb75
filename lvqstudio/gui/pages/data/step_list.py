"""The steps that were applied to the table, in order. Any of them can be removed."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem

from lvqstudio.data.table import Step
from lvqstudio.gui.pages.data.editing import Editing
from lvqstudio.gui.widgets.basics import STRETCH, ElidedLabel, button, column, row, tip


class StepList(QFrame):
    def __init__(self, editing: Editing) -> None:
        super().__init__()
        self.setObjectName("card")
        self._editing = editing
        self._steps: Sequence[Step] = ()
        self.view = QListWidget()
        self.view.setWordWrap(True)
        self.view.setSpacing(2)
        self.view.setAccessibleName("Steps")
        self.view.setFrameShape(QFrame.Shape.NoFrame)
        self.view.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        help = "Take the selected steps out, and repeat the others on the table as it was read."
        self.remove_button = button("Remove", self._remove, help, "link")
        delete = self.view.addAction("Remove")
        delete.setShortcut(QKeySequence.StandardKey.Delete)
        delete.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        delete.triggered.connect(self._remove)
        heading = row(ElidedLabel("Steps", bold=True), STRETCH, self.remove_button)
        self.setLayout(column(heading, self.view, margin=8, spacing=2))
        self.view.itemSelectionChanged.connect(lambda: self.remove_button.setEnabled(bool(self.view.selectedItems())))
        self.hide()

    def show_steps(self, steps: Sequence[Step]) -> None:
        self._steps = steps
        self.view.clear()
        for number, step in enumerate(steps, 1):
            QListWidgetItem(f"{number}. {step.title}", self.view).setToolTip(tip(step.title))
        self.remove_button.setEnabled(False)
        self.setVisible(bool(steps))
        self.view.scrollToBottom()

    def _remove(self) -> None:
        self.view.setFocus()  # the button is about to be greyed out
        if steps := [self._steps[index.row()] for index in self.view.selectedIndexes()]:
            self._editing.remove(steps)
