"""PyInstaller's recipe for Linux, Windows and macOS. bundle.py runs it."""

import sys
from pathlib import Path

from icon import make_icon
from info_plist import INFO_PLIST
from notices import gather
from pruning import UNUSED_MODULES, is_needed
from PyInstaller.utils.hooks import collect_data_files, collect_submodules

from lvqstudio import __version__
from lvqstudio.gui.services import NAME

work = Path(workpath)
of_compiled_trees = ["scipy.special.cython_special", "sklearn.neighbors._quad_tree"]  # imports that cannot be seen
found = Analysis(
    ["launcher.py"],
    hiddenimports=[*collect_submodules("lvqstudio"), *of_compiled_trees],
    datas=[*collect_data_files("lvqstudio"), *collect_data_files("docx")],
    excludes=UNUSED_MODULES,
    # Numba caches only what has a source file, and python-docx finds its templates by way of “parts/..”.
    module_collection_mode={"lvqstudio.engine": "py", "docx": "py"},
)
files = [entry for entry in (*found.binaries, *found.datas) if is_needed(entry)]
gather([*found.scripts, *found.pure, *files], work / "licences")

modules = PYZ(found.pure)
icon = make_icon(work / ("icon.icns" if sys.platform == "darwin" else "icon.ico"))
# Whether each program has a console. Only on Windows can one program not be both the window and the commands.
consoles = {NAME: False, "lvqstudio": True} if sys.platform == "win32" else {"lvqstudio": False}
version = None
if sys.platform == "win32":  # “Open with” and the Task Manager name a program by this description
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, __version__.split(".")), 0)
    texts = {"FileDescription": NAME, "ProductName": NAME, "ProductVersion": __version__}
    in_english = info.StringTable("040904B0", [info.StringStruct(*text) for text in texts.items()])
    language = info.VarFileInfo([info.VarStruct("Translation", [0x0409, 0x04B0])])
    version = info.VSVersionInfo(info.FixedFileInfo(numbers, numbers), [info.StringFileInfo([in_english]), language])
programs = [
    EXE(modules, found.scripts, exclude_binaries=True, name=name, console=console, icon=icon, version=version)
    for name, console in consoles.items()
]
folder = COLLECT(*programs, files, name="lvqstudio")
if sys.platform == "darwin":
    BUNDLE(
        folder,
        Tree(work / "licences", prefix="licences"),
        name=f"{NAME}.app",
        icon=icon,
        bundle_identifier="lvqstudio.application",
        version=__version__,
        info_plist=INFO_PLIST,
    )
