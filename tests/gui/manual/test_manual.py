import re
import subprocess
import sys

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QTextDocument
from PySide6.QtWidgets import QApplication

from lvqstudio.gui.manual.topics import anchor, contents, source, topic_in_view
from lvqstudio.gui.manual.window import Manual
from lvqstudio.gui.shell.theme import apply_theme

Key, Held = Qt.Key, Qt.KeyboardModifier


def press_f1(user, window=None):
    window = window or user.window
    window.activateWindow()
    user.wait(window.isActiveWindow)
    user.qtbot.keyClick(window, Key.Key_F1)
    [manual] = user.window.findChildren(Manual)
    user.wait(manual.isActiveWindow)
    return manual


def place(manual):
    """The page, and the section that the reader was brought to."""
    block = manual.text.textCursor().block()
    assert manual.text.viewport().rect().contains(manual.text.cursorRect())
    return manual.text.page + f"#{anchor(block.text())}" * (block.blockFormat().headingLevel() > 1)


def type_keys(user, *keys):
    for key in keys:
        user.qtbot.keyClick(QApplication.focusWidget(), *(key if isinstance(key, tuple) else [key]))


def test_f1_opens_the_manual_at_the_page_and_tab_in_view(user):
    assert place(press_f1(user)) == "first-analysis.md"
    workspace = user.open("iris")
    assert place(press_f1(user)) == "window.md#data"
    user.train("Self-organising map")
    reached = set()
    for page in map(workspace.tabs.widget, range(workspace.tabs.count())):
        workspace.show_page(page)
        user.settle()
        tabs = getattr(page, "tabs", None)
        for at in range(tabs.count() if tabs else 1):
            if tabs:
                tabs.setCurrentIndex(at)
            reached.add(topic_in_view(user.window))
    assert len(reached) == 17
    for page, _, section in (topic.partition("#") for topic in reached):
        headings = re.findall(r"^#+ (.+)", source(page), re.MULTILINE)
        assert not section or section in map(anchor, headings)
    workspace.show_page(workspace.results)
    workspace.results.tabs.setCurrentWidget(workspace.results.operating)
    assert place(manual := press_f1(user)) == "results.md#the-operating-point"
    assert manual.text.cursorRect().top() == 0
    user.settle()


def test_the_help_menu_leads_to_the_contents_the_notices_and_the_lesson(user):
    user.from_menu(user.window.menuBar(), "Help", "Contents")
    assert place(manual := user.window.findChild(Manual)) == "README.md"
    user.from_menu(user.window.menuBar(), "Help", "Third-party")
    assert place(manual) == "third-party.md"
    user.from_menu(user.window.menuBar(), "Help", "How it works")
    user.settle()
    assert place(press_f1(user, user.window.lessons.window)) == "how-it-works.md"


def test_links_going_back_and_closing_by_keyboard(user):
    manual = press_f1(user)
    assert not manual.back.isEnabled()
    type_keys(user, Key.Key_Tab)
    left_at = manual.text.position
    type_keys(user, Key.Key_Return)
    assert place(manual) == "results.md#what-keeps-the-result-honest"
    assert manual.pages.currentItem().text().strip() == "Testing and results"
    type_keys(user, (Key.Key_Left, Held.AltModifier))
    assert (manual.text.page, manual.back.isEnabled()) == ("first-analysis.md", False)
    assert manual.text.position == left_at > 0
    type_keys(user, (Key.Key_F, Held.ControlModifier), (Key.Key_Backtab, Held.ShiftModifier), Key.Key_Down)
    assert manual.text.page == "worked-study.md"
    type_keys(user, Key.Key_Escape)
    assert user.window.isVisible()
    assert not manual.isVisible()


def test_a_link_to_the_web_goes_to_the_browser(user, monkeypatch):
    monkeypatch.setattr(QDesktopServices, "openUrl", (opened := []).append)
    manual = press_f1(user)
    manual.text.anchorClicked.emit(link := QUrl("https://example.org/"))
    assert (opened, manual.text.page) == ([link], "first-analysis.md")


def test_finding_goes_through_all_pages_and_comes_round(user):
    manual = press_f1(user)
    type_keys(user, (Key.Key_F, Held.ControlModifier))
    user.type(manual.sought, "MCNEMAR")
    pages = []
    for _ in range(12):
        assert manual.text.textCursor().selectedText().lower() == "mcnemar"
        pages.append(manual.text.page)
        type_keys(user, Key.Key_F3)
    assert pages[0] == "weka-and-lvq-pak.md" in pages[2:]
    assert "algorithms.md" in pages
    assert not manual.missing.text()
    user.type(manual.sought, "<b>zebra</b>")
    assert "does not have" in manual.missing.text()


@pytest.mark.parametrize("width", [900, 1270])
def test_every_page_fits_the_width(user, width):
    manual = press_f1(user)
    manual.resize(width, 600)
    for page in filter(None, (page for _, page in contents())):
        manual.open(page)
        QApplication.processEvents()
        assert not manual.text.horizontalScrollBar().maximum(), page
        assert "](" not in manual.text.toPlainText(), page


def test_the_place_and_the_pictures_follow_the_size_and_the_theme(user):
    manual, widths = press_f1(user), []
    manual.open("first-analysis.md#2-train")
    for width, theme in ((700, "dark"), (1000, "light")):
        manual.resize(width, 500)
        apply_theme(theme)
        QApplication.processEvents()
        document = manual.text.document()
        assert document.findBlock(manual.text.position).text() == "2. Train"
        assert document.find("a worked study").charFormat().foreground() == QApplication.palette().link()
        widths.append(document.resource(QTextDocument.ResourceType.ImageResource, QUrl("images/data.png")).width())
    assert widths[1] - widths[0] == 300


def test_the_viewer_is_not_imported_at_start_up():
    code = "import sys, lvqstudio.gui.shell.application; print('lvqstudio.gui.manual.window' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "False\n"
