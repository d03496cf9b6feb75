"""Whether files of numbers are spectra or recordings."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from lvqstudio.data.io.folders.case_file import CaseFile, names_a_spectral_axis, names_time
from lvqstudio.data.options import FileKind

_PROBED_FILES = 50
_SPECTRUM_SUFFIXES = (".dpt", ".xy", ".xye")
_SHARED_VARIANCE = 0.2


def guess_kind(files: Sequence[CaseFile]) -> tuple[FileKind, str]:
    """With the reason, which goes on from “since”."""
    probed = files[:: max(1, len(files) // _PROBED_FILES)]
    if verdict := Counter(map(_by_itself, probed)).most_common(1)[0][0]:
        return verdict
    length, count = Counter(map(len, probed)).most_common(1)[0]
    if 2 * sum(file.axis is not None for file in probed) > len(probed):
        if 2 * count > len(probed) or np.subtract(*np.percentile([len(f) for f in probed], [90, 10])) < 0.05 * length:
            return FileKind.SPECTRA, "they have values along much the same axis"
    elif count >= 0.8 * len(probed):
        if _share_a_shape([file for file in probed if len(file) == length]):
            return FileKind.SPECTRA, "they are equally long and alike in shape"
        return FileKind.RECORDINGS, "they have no axis and no common shape"
    return FileKind.RECORDINGS, "they differ in length"


def _by_itself(file: CaseFile) -> tuple[FileKind, str] | None:
    axis = file.axis
    if file.is_spectrum or file.name.lower().endswith(_SPECTRUM_SUFFIXES):
        return FileKind.SPECTRA, "their format is one for spectra"
    if axis and (names_a_spectral_axis(axis) or file.axis_unit):
        return FileKind.SPECTRA, f"their axis is in {file.axis_unit}" if file.axis_unit else f"they have “{axis.name}”"
    if time := next(filter(names_time, file.columns[:-1]), None):
        return FileKind.RECORDINGS, f"they have “{time.name}”" if file.named else "they have times"
    if len(file.numbers) > (2 if axis else 1):
        return FileKind.RECORDINGS, "they have several channels"
    if axis and axis.values[0] > axis.values[-1]:
        return FileKind.SPECTRA, "their first column falls, as wavenumbers do"
    if axis and 0 <= axis.values[0] <= axis.values[1] - axis.values[0]:
        return FileKind.RECORDINGS, "their first column counts up from the start, as time does"
    return None


def _share_a_shape(files: Sequence[CaseFile]) -> bool:
    """Whether their mean explains more of them than it would of unrelated curves."""
    lines = np.array([file.measured.values for file in files])
    lines = np.nan_to_num(lines - np.nanmean(lines, axis=1, keepdims=True))
    peaks = np.abs(lines).max(axis=1, keepdims=True)
    lines /= np.where(peaks > 0, peaks, 1)
    return bool(lines.mean(axis=0).var() >= min(_SHARED_VARIANCE + 1 / len(files), 0.8) * lines.var())
