"""A spectrum in JCAMP-DX. nmrglue unpacks its values, and they are checked here against what the file declares."""

import re
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lvqstudio.data import limits
from lvqstudio.data.column import Column, Kind
from lvqstudio.data.io.folders.case_file import CaseFile
from lvqstudio.data.values.numbers import PLAIN_NUMBER
from lvqstudio.errors import InputError

_START = re.compile(rb"(?i)\s*(?:\$\$.*\s+)*##\s*TITLE\s*=(?s:.{0,2000}?)##\s*JCAMP")
_LONG_REPEAT = re.compile(rb"(?m)^[^#$\n]*[S-Zs]\d{6}")
_TABLES = ("XYDATA", "XYPOINTS", "DATATABLE")
_REMEDY = "Export it again, or as two columns of text."

Block = dict[str, list[str]]


def is_jcamp(data: bytes) -> bool:
    return bool(_START.match(data))


def read_jcamp(name: str, data: bytes) -> CaseFile:
    try:
        with warnings.catch_warnings(action="ignore"):  # nmrglue warns of every spectrum that is not NMR
            block, axis, values = _spectrum(name, data)
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError):  # as nmrglue fails on a damaged line
        raise InputError(f"{name} is a damaged or incomplete JCAMP-DX file. {_REMEDY}") from None
    columns = [
        Column(block.get("XUNITS", ["x"])[0].lower(), Kind.NUMERIC, axis),
        Column(block.get("YUNITS", ["y"])[0].lower(), Kind.NUMERIC, values),
    ]
    return CaseFile(name, columns, True, [], is_spectrum=True)


def _spectrum(name: str, data: bytes) -> tuple[Block, NDArray[Any], NDArray[Any]]:
    from nmrglue.fileio import jcampdx

    if _LONG_REPEAT.search(data):  # it would fill the memory
        raise ValueError
    with tempfile.TemporaryDirectory() as folder:  # nmrglue takes only a path, and guesses no encoding
        path = Path(folder, "spectrum.jdx")
        path.write_bytes(data)
        top, values = jcampdx.read(str(path))
    others = [block for key, blocks in top.items() if key.startswith("_datatype_") for block in blocks]
    blocks = [block for block in others if any(key in block for key in _TABLES)] + [top] * (values is not None)
    if len(blocks) != 1 or "NTUPLES" in blocks[0]:
        content = "several spectra or a complex one" if blocks else "no spectrum, or only a list of peaks"
        raise InputError(f"{name} holds {content}. Export each spectrum by itself, as two columns of text.")
    [block] = blocks
    if "XYPOINTS" in block or block.get("XYDATA", [""])[0].replace(" ", "").startswith("(XY"):
        pairs = PLAIN_NUMBER.findall((block.get("XYPOINTS") or block["XYDATA"])[0])
        axis, values = np.array(pairs, float).reshape(-1, 2).T
        axis, values = axis * _number(block, "XFACTOR", 1), values * _number(block, "YFACTOR", 1)
    else:
        if values is None:
            values = jcampdx.getdataarray(block | {"YFACTOR": [str(_number(block, "YFACTOR", 1))]})
        axis = np.linspace(_number(block, "FIRSTX"), _number(block, "LASTX"), len(values))
        step = np.ptp(axis) / len(axis) or 1
        axis = axis.round(max(0, 3 - int(np.log10(step))))
    _check(name, block, values)
    return block, axis, values


def _check(name: str, block: Block, values: NDArray[Any]) -> None:
    limits.check_shape(name, 1, len(values))
    if (count := _number(block, "NPOINTS", len(values))) != len(values):
        raise InputError(f"{name} declares {count:,.0f} points, but {len(values):,} were found. {_REMEDY}")
    first = _number(block, "FIRSTY", values[0])
    if not np.isfinite(values).all() or abs(first - values[0]) > 0.01 * np.abs(values).max():
        raise InputError(f"{name} declares {first:g} as its first value, but {values[0]:g} was found. {_REMEDY}")


def _number(block: Block, key: str, default: float | None = None) -> float:
    return default if key not in block and default is not None else float(block[key][0].replace(",", "."))
