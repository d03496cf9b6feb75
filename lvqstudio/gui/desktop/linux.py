"""A desktop entry, an icon and MIME types, in the user's own folders."""

import re
import shutil
import subprocess
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import QStandardPaths

from lvqstudio.gui.desktop.file_types import ALL, OFFERED, OWN, SUMMARY
from lvqstudio.gui.services import NAME
from lvqstudio.storage.files import write_bytes

_ENTRY = "applications/lvqstudio.desktop"
_TYPES = "mime/packages/lvqstudio.xml"
_ICON = "icons/hicolor/scalable/apps/lvqstudio.svg"


def is_added(program: Path) -> bool:
    entry = _shared() / _ENTRY
    return entry.is_file() and _entry(program) == entry.read_bytes()


def add(program: Path) -> None:
    usual = {kind.mime: _run("xdg-mime", "query", "default", kind.mime) for kind in OFFERED}
    icon = (files("lvqstudio.resources") / "icons" / "lvqstudio.svg").read_bytes()
    for name, content in {_ICON: icon, _TYPES: _types(), _ENTRY: _entry(program)}.items():
        (_shared() / name).parent.mkdir(parents=True, exist_ok=True)
        write_bytes(_shared() / name, content)
    _refresh()
    # xdg-mime does not make the folder that it writes in.
    _folder(QStandardPaths.StandardLocation.GenericConfigLocation).mkdir(parents=True, exist_ok=True)
    _run("xdg-mime", "default", Path(_ENTRY).name, *(kind.mime for kind in OWN))
    for mime, entry in usual.items():  # Where nobody has chosen, a user's own entry would win over the system's.
        if entry and entry != _run("xdg-mime", "query", "default", mime):
            _run("xdg-mime", "default", entry, mime)


def remove() -> None:
    for name in (_ENTRY, _TYPES, _ICON):
        (_shared() / name).unlink(missing_ok=True)
    _refresh()


def _entry(program: Path) -> bytes:
    # The specification escapes twice: as an argument in quotes, and then as a value in the file.
    argument = re.sub(r'["`$\\]', r"\\\g<0>", str(program))
    quoted = argument.replace("\\", "\\\\").replace("%", "%%").replace("\n", "\\n")
    lines = (
        "[Desktop Entry]",
        "Type=Application",
        f"Name={NAME}",
        f"Comment={SUMMARY}",
        f'Exec="{quoted}" %f',
        "Icon=lvqstudio",
        "Categories=Science;DataVisualization;",
        f"MimeType={''.join(f'{kind.mime};' for kind in ALL)}",
        f"StartupWMClass={NAME}",
    )
    return "".join(f"{line}\n" for line in lines).encode(errors="surrogateescape")


def _types() -> bytes:
    """Without both its weight and its parent, a model would be taken for any other JSON file."""
    types = "".join(
        f'<mime-type type="{kind.mime}"><comment>{kind.title}</comment><icon name="lvqstudio"/>'
        f'<sub-class-of type="{kind.parent}"/><glob pattern="*{kind.ending}" weight="80"/></mime-type>\n'
        for kind in OWN
    )
    namespace = "http://www.freedesktop.org/standards/shared-mime-info"
    return f'<?xml version="1.0"?>\n<mime-info xmlns="{namespace}">\n{types}</mime-info>\n'.encode()


def _refresh() -> None:
    _run("update-mime-database", str(_shared() / "mime"))
    _run("update-desktop-database", str(_shared() / "applications"))


def _run(tool: str, *arguments: str) -> str:
    """A desktop that lacks one of these tools does not read what the tool writes."""
    if not shutil.which(tool):
        return ""
    return subprocess.run([tool, *arguments], capture_output=True, text=True).stdout.strip()


def _shared() -> Path:
    return _folder(QStandardPaths.StandardLocation.GenericDataLocation)


def _folder(location: QStandardPaths.StandardLocation) -> Path:
    return Path(QStandardPaths.writableLocation(location))
