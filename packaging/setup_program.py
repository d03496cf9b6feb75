"""Makes the setup program of the Windows application with NSIS, which also runs on Linux.

python packaging/setup_program.py dist/lvqstudio dist/lvqstudio-setup.exe [ICON.ico]
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from lvqstudio import __version__
from lvqstudio.gui.desktop.file_types import ALL, OWN_BY_LAST_ENDING, SUMMARY
from lvqstudio.gui.services import NAME

_SCRIPT = Path(__file__).resolve().with_name("setup.nsi")


def find_makensis() -> str | None:
    """On Windows, NSIS does not add itself to the PATH."""
    usual = Path(os.environ.get("PROGRAMFILES(X86)", os.devnull), "NSIS")
    return shutil.which("makensis") or shutil.which("makensis", path=usual)


def make_setup(folder: Path, output: Path, icon: Path | None = None) -> None:
    if not (makensis := find_makensis()):
        sys.exit("The setup program needs NSIS. Install it, and try again.")
    values = {"NAME": NAME, "VERSION": __version__, "SUMMARY": SUMMARY, "OUTPUT": output.resolve()}
    if icon:
        values["ICON"] = icon.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        header = Path(scratch, "contents.nsh")
        lines = [*(f'!define {name} "{value}"' for name, value in values.items()), *contents(folder.resolve())]
        header.write_text("\n".join([*lines, ""]), "utf-8-sig")
        subprocess.run([makensis, "-V2", "-WX", f"-DCONTENTS={header}", _SCRIPT], check=True)


def contents(folder: Path) -> Iterator[str]:
    """What setup.nsi installs and removes."""
    paths = sorted(folder.rglob("*"), reverse=True)  # so that a folder comes after all that it holds
    yield f'!define FILES "{folder / "*"}"'
    yield f"!define KILOBYTES {sum(path.stat().st_size for path in paths) // 1024}"
    yield "!macro ForEachType action"
    for kind in ALL:
        yield f'!insertmacro ${{action}} {kind.last_ending} "{kind.title}" {int(kind in OWN_BY_LAST_ENDING)}'
    yield "!macroend"
    yield "!macro DeleteFiles"
    for path in paths:
        name = str(PureWindowsPath(path.relative_to(folder))).replace("$", "$$")
        yield f'{"RMDir" if path.is_dir() else "Delete"} "$INSTDIR\\{name}"'
    yield "!macroend"


if __name__ == "__main__":
    make_setup(*map(Path, sys.argv[1:]))
