"""Starting the window."""

import os
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QEvent, QSettings, QStandardPaths, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication, QMenu

from lvqstudio.errors import InputError
from lvqstudio.gui.faults import Catcher, start_log
from lvqstudio.gui.services import NAME
from lvqstudio.gui.shell.main_window import MainWindow
from lvqstudio.gui.shell.start_page import program_icon
from lvqstudio.parallel import workers


class Application(QApplication):
    file_opened = Signal(object)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():  # macOS sends this in place of an argument
            self.file_opened.emit(Path(event.file()))
            return True
        return super().event(event)


def launch(path: Path | None) -> int:
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise InputError("There is no display to open the window on. See lvqstudio --help for the commands.")
    application = Application([NAME])
    application.setApplicationName(NAME)
    application.setOrganizationName("lvqstudio")
    application.setDesktopFileName("lvqstudio")
    application.setWindowIcon(program_icon())
    own_folder = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation))
    start_log(own_folder)
    window = MainWindow(QSettings(), own_folder / "recovery", with_processes=True)
    Catcher(window).install(window.services.banner)

    def interrupt(*_: object) -> None:
        window.close()
        application.quit()

    signal.signal(signal.SIGINT, interrupt)
    application.aboutToQuit.connect(window.close)
    application.file_opened.connect(window.open_path)
    if getattr(sys, "frozen", False) and sys.platform == "linux":  # elsewhere, the setup program or the Finder does it
        _offer_to_desktop(window, with_banner=not path)
    window.show()
    if path:
        window.open_path(path)
    status = application.exec()
    workers.shut_down()  # or the program would wait for any that are still warming up
    return status


def _offer_to_desktop(window: MainWindow, with_banner: bool) -> None:
    from lvqstudio.gui.desktop.offer import Offer

    menu = window.menuBar().findChild(QMenu, "help")
    assert menu
    offer = Offer(menu, window.services, Path(sys.executable))
    if with_banner:
        offer.make()
