import runpy
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import lvqstudio

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))


def test_every_package_is_listed_for_the_wheel():
    found = {".".join(path.parent.relative_to(ROOT).parts) for path in ROOT.glob("lvqstudio/**/__init__.py")}
    assert set(PROJECT["tool"]["setuptools"]["packages"]) == found | {"lvqstudio.docs", "lvqstudio.resources"}


@pytest.mark.parametrize("name", ["docs", "resources"])
def test_every_resource_is_listed_for_the_wheel(name):
    folder = ROOT / name
    patterns = PROJECT["tool"]["setuptools"]["package-data"][f"lvqstudio.{name}"]
    listed = {path for pattern in patterns for path in folder.glob(pattern)}
    assert listed == {path for path in folder.rglob("*.*") if path.suffix not in (".py", ".pyc")}


def test_the_pins_cover_the_dependencies_and_agree():
    pins, dev_pins = (
        (ROOT / "packaging" / name).read_text("utf-8").splitlines() for name in ("pins.txt", "pins-dev.txt")
    )
    needed = {entry.split(">")[0].lower() for entry in PROJECT["project"]["dependencies"]}
    assert needed <= {pin.split("==")[0] for pin in pins}
    assert {pin.split()[0] for pin in pins} <= {pin.split()[0] for pin in dev_pins}


@pytest.mark.parametrize(
    ("library", "package"),
    [
        ("libxcb-icccm.so.4", "libxcb-icccm4"),
        ("libxkbcommon-x11.so.0", "libxkbcommon-x11-0"),
        ("libEGL.so.1", "libegl1"),
        ("libdbus-1.so.3", "libdbus-1-3"),
        ("libX11-xcb.so.1", "libx11-xcb1"),
        ("libglib-2.0.so.0", "libglib2.0-0"),
    ],
)
def test_bootstrap_names_the_debian_package_of_a_library(library, package):
    assert runpy.run_path(str(ROOT / "packaging/bootstrap.py"))["debian_package"](library) == package


@pytest.mark.parametrize("module", ["lvqstudio.cli", "lvqstudio.gui.shell.application"])
def test_starting_up_loads_nothing_heavy(module):
    heavy = {"numba", "numpy", "pandas", "pyqtgraph", "sklearn"}
    code = f"import sys, {module}; print(*sorted({heavy} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"


def test_what_loads_on_a_thread_does_not_touch_qt():
    code = (
        "import sys, lvqstudio.gui.shell.main_window, lvqstudio.gui.shell.file_opening as opening; "
        "before = set(sys.modules); opening._load('a,b\\n1,x\\n2,y', None, float); "
        "opening.runtime.warm_up(float, False); "
        "print(*(name for name in set(sys.modules) - before if 'qt' in name.lower() and 'tqdm' not in name))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"


def test_every_public_name_resolves():
    assert all(callable(getattr(lvqstudio, name)) for name in lvqstudio.__all__)
