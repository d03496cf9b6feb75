"""The files of a folder, their names, and the classes that their sub-folders give them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lvqstudio.data import limits
from lvqstudio.data.column import Column
from lvqstudio.data.io.extensions import is_clutter
from lvqstudio.data.io.job import ReadJob
from lvqstudio.data.io.source import read_faults
from lvqstudio.data.roles.guessing import SPLIT_LABELS
from lvqstudio.data.values.convert import natural_order, nominal_from
from lvqstudio.errors import InputError
from lvqstudio.phrases import legible

_NOT_TEXT = {".pdf", ".doc", ".docx", ".odt", ".rtf", ".msg", ".xls", ".xlsx", ".ods", ".ppt", ".pptx", ".zip", ".gz"}
_NOT_TEXT |= {".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".xlsm", ".lvqproj"}
_NOT_TEXT |= {".spc", ".spa", ".spg", ".sp", ".wdf", ".jws", ".wav", ".mat", ".tdms"}  # instruments' own formats


def list_files(job: ReadJob, folder: Path) -> list[Path]:
    """Relative to the folder, without hidden files and what operating systems leave behind."""
    files, size = [], 0
    with read_faults(job.name):
        for path in job.paced(folder.rglob("*")):
            file = Path(*path.parts[len(folder.parts) :])
            if any(map(is_clutter, file.parts)) or not path.is_file():
                continue
            files.append(file)
            size += path.stat().st_size if may_be_text(file) else 0
            limits.check_size(job.name, size)
            if len(files) > limits.MAX_FILES:
                raise InputError(f"{job.name} holds over {limits.MAX_FILES:,} files, the limit. Open a part of them.")
    return sorted(files, key=lambda file: natural_order(file.as_posix()))


def may_be_text(file: Path) -> bool:
    return file.suffix.lower() not in _NOT_TEXT


def name_of(file: Path) -> str:
    return legible(file.as_posix())


def _tell_classes(labels: list[str | None]) -> bool:
    names = {label.lower() for label in labels if label}
    return len(names) > 1 and not names <= SPLIT_LABELS


def subfolder_column(name: str, files: Sequence[str]) -> Column | None:
    """The sub-folder of each file, at the first level where they differ by more than train and test."""
    paths = [file.split("/")[:-1] for file in files]
    depth = max(map(len, paths))
    if not depth:
        return None
    levels = ([path[level] if level < len(path) else None for path in paths] for level in range(depth))
    labels = next(filter(_tell_classes, levels), None)
    return nominal_from(name, np.arange(len(files)), labels or [path[-1] if path else None for path in paths])
