"""The offer to add the Linux bundle to the desktop, and the menu entry that adds or removes it."""

from pathlib import Path

from PySide6.QtWidgets import QMenu

from lvqstudio.errors import InputError
from lvqstudio.gui.background.jobs import ReportProgress
from lvqstudio.gui.desktop import linux
from lvqstudio.gui.services import NAME, Services

_OFFERED = "offered to the desktop"


class Offer:
    def __init__(self, menu: QMenu, services: Services, program: Path) -> None:
        self._services, self._program = services, program
        menu.addSeparator()
        self.action = menu.addAction("&Show in the applications menu")
        self.action.setCheckable(True)
        self.action.setChecked(linux.is_added(program))
        self.action.triggered.connect(lambda wanted: self._change(wanted))

    def make(self) -> None:
        """Once for each place where the program is kept, since the entry points there."""
        preferences = self._services.preferences
        if not self.action.isChecked() and preferences.value(_OFFERED) != str(self._program):
            preferences.setValue(_OFFERED, str(self._program))
            text = f"Add {NAME} to the applications menu, and open its projects with a double click?"
            self._services.banner.say(text, remedies=[("Add", self.action.trigger)])

    def _change(self, wanted: bool) -> None:
        def change(_progress: ReportProgress) -> None:
            try:
                if wanted:
                    linux.add(self._program)
                else:
                    linux.remove()
            except OSError as error:
                raise InputError(f"The applications menu is unchanged: {error}. {NAME} works without.") from error

        def changed(_: None) -> None:
            self.action.setChecked(wanted)
            place = f"{'now' if wanted else 'no longer'} in the applications menu"
            self._services.banner.say(f"{NAME} is {place}. You can change that in the Help menu.")

        self.action.setChecked(not wanted)  # until it has worked
        self._services.jobs.start("desktop", change, changed, "Changing the applications menu")
