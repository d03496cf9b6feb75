"""The endings of the files that can be read. The window needs these before pandas has loaded."""

_FORMATS: tuple[str, ...] = (".csv", ".tsv", ".tab", ".txt", ".arff", ".xlsx", ".xlsm", ".xls", ".ods", ".dat", ".cod")
_FORMATS += (".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt")
_FORMATS += (".dpt", ".xy", ".xye", ".asc", ".prn", ".jdx", ".dx")
EXTENSIONS = (*_FORMATS, *(extension + ".gz" for extension in _FORMATS))
PROJECT_SUFFIX = ".lvqproj"


def is_clutter(name: str) -> bool:
    """Whether a file or a folder is hidden, or was left behind by the system or by Office."""
    return name.startswith((".", "~$")) or name.lower() in ("thumbs.db", "desktop.ini", "__macosx")
