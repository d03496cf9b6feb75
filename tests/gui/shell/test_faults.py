import faulthandler
import logging
import sys
import threading

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from lvqstudio.gui import faults


def fail(*_):
    raise ZeroDivisionError("<b>on purpose</b>")


@pytest.mark.parametrize("place", ["slot", "thread", "job"])
def test_a_fault_is_shown_and_logged_and_loses_no_work(user, tmp_path, monkeypatch, place):
    user.open("iris")
    user.train("GLVQ")
    run, banner = user.run, user.window.services.banner
    with monkeypatch.context() as patch:
        for owner, name in ((sys, "excepthook"), (threading, "excepthook")):
            patch.setattr(owner, name, getattr(owner, name))
        patch.setattr(faulthandler, "enable", lambda file: file.close())
        patch.setattr(logging.getLogger("lvqstudio"), "handlers", [])
        faults.start_log(tmp_path / "own")
        faults.Catcher(user.window).install(banner)
        if place == "job":
            user.window.services.jobs.start("failing", fail, print)
        else:
            QTimer.singleShot(0, fail if place == "slot" else threading.Thread(target=fail).start)
        user.wait(banner.isVisible)
    assert "still here" in banner.message.text()
    user.press("Copy the details")
    details = QApplication.clipboard().text()
    assert "ZeroDivisionError: <b>on purpose</b>" in details
    assert details in (tmp_path / "own" / "lvqstudio.log").read_text("utf-8")
    assert user.run is run
    banner.say("")
    user.train("LVQ1")
    assert len(user.workspace.session.entries) == 2


def test_a_folder_that_cannot_be_written_does_not_stop_the_start(tmp_path):
    (tmp_path / "file").touch()
    faults.start_log(tmp_path / "file" / "own")
    assert not logging.getLogger("lvqstudio").handlers
