"""The menu of all that was settled in reading a table, with the other ways to read it."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QMenu, QPushButton

from lvqstudio.data.table import ReadChoice, Remedy
from lvqstudio.gui.widgets.banner import Action, add_entries, menu_button
from lvqstudio.gui.widgets.basics import literal


def reading_button() -> QPushButton:
    return menu_button("How it was read", [], "The separator, the header row and so on.")


def show_reading(button: QPushButton, settings: Sequence[ReadChoice], remedy: Callable[[Remedy], Action]) -> None:
    menu = QMenu(button)
    button.menu().deleteLater()
    button.setMenu(menu)
    button.setVisible(bool(settings))
    for setting in settings:
        others = menu.addMenu(literal(f"{setting.title}: {setting.value}"))
        others.setEnabled(bool(setting.choices))
        add_entries(others, list(map(remedy, setting.choices)))
