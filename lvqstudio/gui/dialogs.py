"""Asking for a file, for an OK, and whether work is to be saved."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QMessageBox, QWidget

from lvqstudio.data import samples
from lvqstudio.gui.widgets.basics import tip

_Button = QMessageBox.StandardButton
Answer = Literal["save", "discard"] | None


def ok_and_cancel(dialog: QDialog) -> QDialogButtonBox:
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    return buttons


class Dialogs:
    def __init__(self, parent: QWidget, preferences: QSettings) -> None:
        self._parent, self._preferences = parent, preferences

    def open(self, title: str, kind: str, suffixes: Iterable[str], suggested: Path | None = None) -> Path | None:
        dialog = self._dialog(title, [f"{kind} ({' '.join(f'*{suffix}' for suffix in suffixes)})", "All files (*)"])
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        if suggested:
            dialog.setDirectory(str(suggested.parent))
            dialog.selectFile(suggested.name)
        return self._ask(dialog)

    def folder(self, title: str) -> Path | None:
        dialog = self._dialog(title, [])
        dialog.setFileMode(QFileDialog.FileMode.Directory)
        return self._ask(dialog)

    def save(self, title: str, stem: str, formats: Mapping[str, str]) -> Path | None:
        """A path that ends as one of the formats does. Nothing is replaced unless the dialog has asked about it."""
        name = re.sub(r"[^\w-]+", "-", stem).strip("-") + next(iter(formats))
        endings = {Path(f"name{suffix}").suffix for suffix in formats}
        while True:
            dialog = self._save_dialog(title, name, formats)
            path = self._ask(dialog)
            if path is None or path.suffix.lower() in endings:
                return path
            # Qt takes what follows any dot for an ending, even in “study 1.2”.
            name = f"{path.name}.{dialog.defaultSuffix()}"
            if not path.with_name(name).exists():
                return path.with_name(name)

    def _save_dialog(self, title: str, name: str, formats: Mapping[str, str]) -> QFileDialog:
        suffixes = {f"{kind} (*{suffix})": suffix for suffix, kind in formats.items()}
        dialog = self._dialog(title, list(suffixes))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        usual = next(iter(formats))
        dialog.setDefaultSuffix(usual)
        dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes.get(chosen, usual)))
        dialog.selectFile(name)
        return dialog

    def ask_to_save(self, name: str, training: bool) -> Answer:
        question = f"Save your work on “{name}” first?" if name else "Save your work first?"
        if training:
            question += "\n\nTraining is still going. Saving stops it, and keeps what it has reached."
        return self._save_or_discard(
            "Unsaved work", question, "&Save", "Keep the table, its changes and the runs in a project file."
        )

    def ask_to_save_table(self, loss: str) -> Answer:
        question = f"{loss}\n\nAnother table is about to take its place. Save it first, as a project of its own?"
        return self._save_or_discard(
            "Replace the table", question, "&Save…", "Keep the table and its changes in a new project file."
        )

    def _save_or_discard(self, title: str, question: str, save_text: str, save_help: str) -> Answer:
        box = QMessageBox(QMessageBox.Icon.Question, title, question, parent=self._parent)
        box.setTextFormat(Qt.TextFormat.PlainText)
        for button, text, help in (
            (_Button.Save, save_text, save_help),
            (_Button.Discard, "&Discard", "Go on, and lose what has not been saved."),
            (_Button.Cancel, "Cancel", "Stay with this work."),
        ):
            box.addButton(button).setText(text)
            box.button(button).setToolTip(tip(help))
        box.setDefaultButton(_Button.Save)
        answer = box.exec()
        box.deleteLater()
        if answer == _Button.Save:
            return "save"
        return "discard" if answer == _Button.Discard else None

    def _dialog(self, title: str, filters: list[str]) -> QFileDialog:
        dialog = QFileDialog(self._parent, title, str(self._preferences.value("folder", str(Path.home()))))
        dialog.setNameFilters(filters)
        return dialog

    def _ask(self, dialog: QFileDialog) -> Path | None:
        path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
        dialog.deleteLater()
        if path and path.parent != samples.FOLDER:  # nothing should be saved among the program's files
            self._preferences.setValue("folder", str(path.parent))
        return path
