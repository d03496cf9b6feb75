"""The endings of the files that can be read. The window needs these before pandas has loaded."""

_FORMATS: tuple[str, ...] = (".csv", ".tsv", ".tab", ".txt", ".arff", ".xlsx", ".xlsm", ".xls", ".ods", ".dat", ".cod")
_FORMATS += (".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt")
_FORMATS += (".dpt", ".xy", ".xye", ".asc", ".prn", ".jdx", ".dx")
EXTENSIONS = (*_FORMATS, *(extension + ".gz" for extension in _FORMATS))
PROJECT_SUFFIX = ".lvqproj"
