"""What the bundle leaves out."""

import re
import subprocess
from pathlib import Path, PurePath

_UNUSED = {
    "": "PIL PyInstaller _distutils_hack _ssl distutils pydoc_data readline setuptools sqlite3 ssl tkinter",
    "PySide6.": "QtDBus QtNetwork QtSvgWidgets QtTest QtUiTools",
    "numba.": "np.ufunc.omppool np.ufunc.tbbpool pycc testing tests",
    "onnx.": "backend reference",
    "pandas.": "io.clipboard io.formats.style plotting._matplotlib",
    "pyqtgraph.": "console dockarea examples flowchart jupyter opengl",
    "scipy.": "cluster datasets fftpack io odr",
    "sklearn.": "cluster datasets feature_extraction gaussian_process manifold",
}
UNUSED_MODULES = [package + name for package, names in _UNUSED.items() for name in names.split()]

# Qt's parts are named one by one, since some of the others are under the GPL alone.
_QT_LIBRARIES = "Core|DBus|Gui|OpenGL|OpenGLWidgets|PrintSupport|Svg|WaylandClient|Widgets|XcbQpa"
_QT_PLUGINS = (
    "qcocoa|qoffscreen|qwayland|qwindows|qxcb|qsvg|qsvgicon|qxdgdesktopportal|xdg-shell|adwaita|bradient|"
    "cupsprintersupport|"
    "composeplatforminputcontextplugin|ibusplatforminputcontextplugin|qmacstyle|qmodernwindowsstyle"
)
# Of Linux's own libraries, those that a desktop may lack. Copies of the others would clash with its drivers and fonts.
_SYSTEM_LIBRARIES = (
    r"bz2|crypto|ffi|lzma|python3[\d.]+|"
    "xcb-(cursor|icccm|image|keysyms|render-util|shape|util|xkb)|xkbcommon|xkbcommon-x11"
)
_UNUSED_FILES = (
    r"PySide6/(Qt/)?translations/.*",
    r"PySide6/opengl32sw\.dll",
    r"(?i)(ucrtbase|api-ms-win-.*)\.dll",  # Windows 10 and later use their own
    rf"PySide6/(Qt/)?plugins/[^/]+/(?!(lib)?({_QT_PLUGINS})\.).*",
    rf"(PySide6/(Qt/lib/)?)?(lib)?Qt6(?!({_QT_LIBRARIES})\.).*",
    rf"PySide6/Qt/lib/Qt(?!({_QT_LIBRARIES})\.).*",
    r"pyqtgraph/(colors/maps|icons/peegee)/.*",
    r"(scipy|sklearn)/(.*/)?(datasets|tests)/.*",
    r"(?!lvqstudio/).*\.(c|cpp|h|hpp|lib|pxd|pxi|pyi|pyx|tp)",
)

Entry = tuple[str, str, str]  # PyInstaller's: the name in the bundle, the source, and the kind


def is_system_library(entry: Entry) -> bool:
    name, source, kind = entry
    return kind == "BINARY" and ".so" in name and "site-packages" not in PurePath(source).parts


def is_needed(entry: Entry) -> bool:
    name, source, kind = entry
    if is_system_library(entry):
        return bool(re.match(rf"lib({_SYSTEM_LIBRARIES})\.so", name))
    path = PurePath(source if kind == "SYMLINK" and PurePath(name).name == name else name).as_posix()
    return not any(re.fullmatch(pattern, path) for pattern in _UNUSED_FILES)


def strip_symbols(folder: Path) -> None:
    """For Linux. Qt stays as it was published, and strip breaks the libraries that wheels patch and keep in .libs."""
    spared = re.compile(r"PySide6|shiboken6|[^/]*\.libs")
    libraries = [path.relative_to(folder) for path in folder.rglob("*.so*") if not path.is_symlink()]
    stripped = [path for path in libraries if not spared.match(str(path))]
    subprocess.run(["strip", "--strip-unneeded", *stripped], cwd=folder, check=True)
