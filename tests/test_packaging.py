import ast
import os
import plistlib
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QMenu

from lvqstudio.data.io.extensions import EXTENSIONS
from lvqstudio.gui.background.jobs import Jobs
from lvqstudio.gui.desktop import file_types, linux, offer
from lvqstudio.gui.services import Services
from lvqstudio.gui.widgets.banner import Banner

ROOT = Path(__file__).parent.parent
PRUNING = runpy.run_path(str(ROOT / "packaging/pruning.py"))
SETUP = runpy.run_path(str(ROOT / "packaging/setup_program.py"))
TOOLS = ("desktop-file-validate", "gio", "update-desktop-database", "update-mime-database", "xdg-mime")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
with_desktop_tools = pytest.mark.skipif(not all(map(shutil.which, TOOLS)), reason=f"needs {', '.join(TOOLS)}")


def pins(name):
    return {line.split()[0] for line in (ROOT / "packaging" / name).read_text().splitlines()}


def output(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=True).stdout.strip()


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in ("DATA_HOME", "CONFIG_HOME", "DATA_DIRS", "CONFIG_DIRS", "CACHE_HOME"):
        monkeypatch.setenv(f"XDG_{name}", str(tmp_path / name.lower()))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CURRENT_DESKTOP", "X-Generic")
    return tmp_path


def test_the_bundle_has_the_versions_that_are_tested():
    assert pins("pins.txt") <= pins("pins-bundle.txt")
    tested = {pin.split("==")[0] for pin in pins("pins-dev.txt")}
    assert {pin for pin in pins("pins-bundle.txt") if pin.split("==")[0] in tested} <= pins("pins-dev.txt")


def test_the_notices_name_every_library():
    notices = (ROOT / "docs/third-party.md").read_text("utf-8").lower()
    assert [pin for pin in pins("pins.txt") if pin.split("==")[0] not in notices] == []


def test_nothing_in_use_is_pruned():
    imported = set()
    for path in ROOT.glob("lvqstudio/**/*.py"):
        source = path.read_text("utf-8")
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                imported.update(f"{getattr(node, 'module', '')}.{each.name}.".lstrip(".") for each in node.names)
    unused = tuple(f"{name}." for name in PRUNING["UNUSED_MODULES"])
    assert [name for name in imported if name.startswith(unused)] == []
    for part in {name.split(".")[1].removeprefix("Qt") for name in imported if name.startswith("PySide6.Qt")}:
        assert PRUNING["is_needed"]((f"PySide6/Qt6{part}.dll", "", "BINARY")), part


def test_no_resource_is_pruned():
    names = [f"lvqstudio/{path.relative_to(ROOT).as_posix()}" for path in ROOT.glob("resources/**/*.*")]
    assert [name for name in names if not PRUNING["is_needed"]((name, name, "DATA"))] == []


@pytest.mark.parametrize(
    ("name", "needed"),
    [
        ("PySide6/Qt/lib/libQt6Gui.so.6", True),
        ("PySide6/Qt/lib/libQt6VirtualKeyboard.so.6", False),
        ("PySide6/Qt/lib/QtGui.framework/Versions/A/QtGui", True),
        ("PySide6/Qt/lib/QtQuick.framework/Versions/A/QtQuick", False),
        ("PySide6/Qt/plugins/platforms/libqcocoa.dylib", True),
        ("PySide6/plugins/platforms/qwindows.dll", True),
        ("PySide6/plugins/platforminputcontexts/qtvirtualkeyboardplugin.dll", False),
        ("PySide6/QtGui.pyd", True),
        ("ucrtbase.dll", False),
    ],
)
def test_qt_is_pruned_alike_on_each_system(name, needed):
    assert PRUNING["is_needed"]((name, f"/site-packages/{name}", "BINARY")) == needed


def test_changed_kernels_and_other_programs_get_their_own_cache(home):
    cache = runpy.run_path(str(ROOT / "packaging/launcher.py"))["kernel_cache"]
    (home / "tiles.py").write_text("one")
    first = cache(Path("lvqstudio"), home)
    assert first == cache(Path("moved/lvqstudio"), home) != cache(Path("LVQ Studio.exe"), home)
    (home / "tiles.py").write_text("two")
    assert cache(Path("lvqstudio"), home) != first


def test_only_files_that_open_are_offered():
    assert {kind.ending for kind in file_types.OFFERED} <= set(EXTENSIONS)


@with_desktop_tools
def test_a_double_click_on_linux_opens_our_files_and_leaves_spreadsheets_alone(home, qtbot):
    system = home / "data_dirs/applications"
    system.mkdir(parents=True)
    (system / "sheets.desktop").write_text("[Desktop Entry]\nType=Application\nName=S\nExec=true\nMimeType=text/csv;\n")
    output("update-desktop-database", system)
    (home / "data_dirs/mime").symlink_to("/usr/share/mime")
    program = home / 'my "own" $tools\\' / "lvqstudio"
    program.parent.mkdir()
    program.write_text('#!/bin/sh\nprintf %s "$1" > "$HOME/opened"\n')
    program.chmod(0o755)

    linux.add(program)
    entry = home / "data_home/applications/lvqstudio.desktop"
    assert output("desktop-file-validate", entry) == ""
    assert linux.is_added(program)
    assert not linux.is_added(home / "moved")
    for kind in file_types.OWN:
        (path := home / f"a study{kind.ending}").write_text("{}")
        assert kind.mime in output("gio", "info", "--attributes=standard::content-type", path)
        assert output("gio", "mime", kind.mime).splitlines()[0].endswith("lvqstudio.desktop")
    (home / "other.json").write_text("{}")
    assert "application/json" in output("gio", "info", "--attributes=standard::content-type", home / "other.json")
    usual, *others = output("gio", "mime", "text/csv").splitlines()
    assert usual.endswith("sheets.desktop")
    assert "\tlvqstudio.desktop" in others
    output("gio", "launch", entry, path)
    qtbot.waitUntil(lambda: (home / "opened").exists() and (home / "opened").read_text() == str(path))

    linux.remove()
    assert "lvqstudio" not in output("gio", "mime", "text/csv") + output("gio", "mime", kind.mime).partition(":")[2]


@on_linux
def test_the_offer_is_made_once_for_each_place_and_can_be_undone(home, qtbot):
    menu, banner = QMenu(), Banner()
    qtbot.addWidget(menu)
    qtbot.addWidget(banner)
    services = Services(Jobs(menu), None, QSettings(str(home / "own.ini"), QSettings.Format.IniFormat), banner)
    for place, shown in (("here", True), ("here", False), ("there", True)):
        banner.hide()
        (made := offer.Offer(menu, services, home / place)).make()
        assert banner.isVisible() == shown
    for wanted in (True, False):
        made.action.trigger()
        qtbot.waitUntil(lambda wanted=wanted: made.action.isChecked() == wanted, timeout=30_000)
        assert linux.is_added(home / "there") == wanted
    services.jobs.shut_down(finishing="desktop")


@pytest.fixture
def bundle(tmp_path):
    for name in ("LVQ Studio.exe", "_internal/a b/$HOME.txt", "_internal/a/ü.dll"):
        (path := tmp_path / "bundle" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(name, "utf-8")
    return tmp_path / "bundle"


def test_the_uninstaller_names_each_file_and_then_its_folder(bundle):
    assert [line for line in SETUP["contents"](bundle) if "INSTDIR" in line and "_internal" in line] == [
        r'Delete "$INSTDIR\_internal\a b\$$HOME.txt"',
        r'RMDir "$INSTDIR\_internal\a b"',
        r'Delete "$INSTDIR\_internal\a\ü.dll"',
        r'RMDir "$INSTDIR\_internal\a"',
        r'RMDir "$INSTDIR\_internal"',
    ]
    assert "RMDir /r" not in (ROOT / "packaging/setup.nsi").read_text("utf-8")


def test_the_setup_program_claims_only_projects_and_arff(bundle):
    types = [line.split() for line in SETUP["contents"](bundle) if line.startswith("!insertmacro")]
    assert [words[2] for words in types if words[-1] == "1"] == [".lvqproj", ".arff"]


@pytest.mark.skipif(not SETUP["find_makensis"](), reason="needs NSIS")
def test_the_setup_program_compiles_and_asks_for_no_administrator(bundle, tmp_path):
    SETUP["make_setup"](bundle, tmp_path / "out.exe")
    assert b'level="asInvoker"' in (tmp_path / "out.exe").read_bytes()


@pytest.mark.parametrize(("release", "processor"), [("13.7", "arm64"), ("15.1", "x86_64")])
def test_a_mac_without_the_pinned_wheels_is_told_so(release, processor, monkeypatch):
    check = runpy.run_path(str(ROOT / "packaging/bootstrap.py"))["check_mac"]
    monkeypatch.setattr("platform.mac_ver", lambda: ("14.0", (), "arm64"))
    check()
    monkeypatch.setattr("platform.mac_ver", lambda: (release, (), processor))
    with pytest.raises(SystemExit, match="macOS 14 or newer"):
        check()


def test_macos_owns_only_projects_and_arff(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "packaging")
    plist = plistlib.loads(plistlib.dumps(runpy.run_path(str(ROOT / "packaging/info_plist.py"))["INFO_PLIST"]))
    owned = [
        each["LSItemContentTypes"][0] for each in plist["CFBundleDocumentTypes"] if each["LSHandlerRank"] == "Owner"
    ]
    endings = {each["UTTypeIdentifier"]: each["UTTypeTagSpecification"] for each in plist["UTExportedTypeDeclarations"]}
    assert [endings[name]["public.filename-extension"] for name in owned] == [["lvqproj"], ["arff"]]
    oldest = plist["LSMinimumSystemVersion"].removesuffix(".0")
    assert f"macOS {oldest} or newer" in (ROOT / "docs/installing.md").read_text("utf-8")


@on_linux
def test_a_file_sent_by_the_finder_opens(home):
    code = """
import sys
from PySide6.QtGui import QFileOpenEvent
from lvqstudio.gui.shell import application as start

def send():
    start.Application.sendEvent(start.Application.instance(), QFileOpenEvent(sys.argv[1]))
    start.Application.instance().aboutToQuit.emit()

start.MainWindow.open_path = lambda _window, path: print(path.name)
start.Application.exec = staticmethod(send)
start.launch(None)
"""
    command = [sys.executable, "-c", code, home / "a study.lvqproj"]
    done = subprocess.run(command, env=os.environ | {"QT_QPA_PLATFORM": "offscreen"}, capture_output=True, text=True)
    assert (done.stdout, done.returncode) == ("a study.lvqproj\n", 0), done.stderr
