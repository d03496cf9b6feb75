"""The exports, by what the user wants to do with the model."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QWidget

from lvqstudio.gui.widgets.basics import button, column, label
from lvqstudio.storage.exports.purposes import Purpose


class ExportDialog(QDialog):
    def __init__(self, parent: QWidget, obstacles: Mapping[Purpose, str]) -> None:
        """Each purpose has the reason why this model cannot serve it, or else an empty text."""
        super().__init__(parent)
        self.setWindowTitle("Export")
        self.setMinimumWidth(50 * self.fontMetrics().height())
        self._chosen: Purpose | None = None
        grid = QGridLayout()
        grid.setSpacing(12)
        grid.setColumnStretch(1, 1)
        for at, (purpose, obstacle) in enumerate(obstacles.items()):
            choice = button(f"{purpose.title}…", partial(self._choose, purpose))
            text = f"Not possible: {obstacle}" if obstacle else purpose.description
            choice.setEnabled(not obstacle)
            choice.setAutoDefault(True)
            choice.setAccessibleDescription(text)
            grid.addWidget(choice, at, 0)
            grid.addWidget(label(text, muted=bool(obstacle), wrap=True), at, 1)
        cancel = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        cancel.rejected.connect(self.reject)
        question = label("What do you want to do with the model?", bold=True, scale=1.15)
        self.setLayout(column(question, grid, cancel, margin=16, spacing=14))
        self.resize(self.minimumWidth(), self.heightForWidth(self.minimumWidth()))

    def _choose(self, purpose: Purpose) -> None:
        self._chosen = purpose
        self.accept()

    def ask(self) -> Purpose | None:
        self.exec()
        self.deleteLater()
        return self._chosen
