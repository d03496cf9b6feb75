"""Builds the double-click application in dist/, tests it, and packs it. `bootstrap.py bundle` runs this."""

import platform
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import PyInstaller.__main__
from notices import ROOT
from pruning import strip_symbols
from setup_program import find_makensis, make_setup
from smoke_test import check

from lvqstudio import __version__
from lvqstudio.gui.services import NAME

BUILD, DIST = ROOT / "build", ROOT / "dist"


def build() -> tuple[Path, Path]:
    """The folder to hand out, and the program in it that takes commands."""
    places = ["--workpath", str(BUILD), "--distpath", str(DIST)]
    PyInstaller.__main__.run([str(ROOT / "packaging/lvqstudio.spec"), *places, "--clean", "-y", "--log-level=WARN"])
    if sys.platform == "darwin":
        return DIST / f"{NAME}.app", DIST / f"{NAME}.app/Contents/MacOS/lvqstudio"
    folder = DIST / "lvqstudio"
    shutil.copytree(BUILD / "lvqstudio" / "licences", folder / "licences")
    if sys.platform == "linux":
        strip_symbols(folder / "_internal")
    return folder, folder / ("lvqstudio.exe" if sys.platform == "win32" else "lvqstudio")


def pack(folder: Path) -> Path:
    """In the form that each system unpacks with a double click, keeping links and permissions."""
    stem = DIST / f"lvqstudio-{__version__}-{platform.system().replace('Darwin', 'macOS')}-{platform.machine()}".lower()
    archive = Path(f"{stem}.tar.xz" if sys.platform == "linux" else f"{stem}.zip")
    if sys.platform == "linux":
        with tarfile.open(archive, "w:xz", preset=2) as packed:
            packed.add(folder, folder.name)
    elif sys.platform == "darwin":
        subprocess.run(["ditto", "-c", "-k", "--keepParent", folder, archive], check=True)
    else:
        shutil.make_archive(str(stem), "zip", DIST, folder.name)
    return archive


def main() -> None:
    print("Building. This takes a few minutes.", flush=True)
    folder, program = build()
    check(program)
    archive = pack(folder)
    size = sum(path.lstat().st_size for path in folder.rglob("*") if not path.is_dir())
    print(f"{folder}: {size / 1e6:.0f} MB\n{archive}: {archive.stat().st_size / 1e6:.0f} MB", flush=True)
    if sys.platform == "win32":
        if find_makensis():
            setup = archive.with_name(f"{archive.stem}-setup.exe")
            make_setup(folder, setup, BUILD / "lvqstudio" / "icon.ico")
            print(f"{setup}: {setup.stat().st_size / 1e6:.0f} MB")
        else:
            print("NSIS is not installed, so no setup program was made.")


if __name__ == "__main__":
    main()
