"""What a user can settle about how a file is read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from lvqstudio.data.column import Kind

NO_HEADER = 0
FILE_COLUMN = "file"  # names the cases of a folder


class FileKind(StrEnum):
    """What the files are, where each is one case."""

    SPECTRA = "spectra"
    RECORDINGS = "recordings"
    DOCUMENTS = "documents"


class DetectionLimit(StrEnum):
    """How a cell such as <0.5 or <LOD is read."""

    LIMIT = "the limit"
    HALF = "half the limit"
    MISSING = "missing"


@dataclass(frozen=True)
class Conventions:
    """How a file turned out to be written. None where it did not show, or where its format has no such choice."""

    separator: str | None = None
    decimal: str | None = None
    units_row: bool | None = None
    sheet: str | None = None
    day_first: bool | None = None
    lowest: Mapping[str, float] = field(default_factory=dict)  # what a word such as <LOD was read as in each column
    highest: Mapping[str, float] = field(default_factory=dict)  # and one such as OVER
    files: FileKind | None = None  # set if each file was one case
    axis_unit: str = ""  # of spectra that were such files: the unit of the numbers that name their bands
    quantity: str = ""  # and what they measure, such as absorbance, if all that state it agree


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. What is left at None is guessed."""

    separator: str | None = None
    decimal: str | None = None
    header_line: int | None = None  # counted from 1, or NO_HEADER
    units_row: bool | None = None
    keep_footer: bool = False
    encoding: str | None = None
    sheet: str | None = None
    missing: tuple[str, ...] | None = None  # besides the empty cell
    detection_limit: DetectionLimit = DetectionLimit.LIMIT
    day_first: bool | None = None
    earlier: Conventions | None = None  # of the training file. They decide what a later one leaves in doubt.
    kinds: Mapping[str, Kind] = field(default_factory=dict)  # names that the file lacks are passed over
    lowest: Mapping[str, float] = field(default_factory=dict)  # what <LOD was read as in a training table
    highest: Mapping[str, float] = field(default_factory=dict)  # and likewise OVER
    turned: bool | None = None  # whether the cases are in columns
    keep_codes: tuple[str, ...] = ()  # the columns in which a number such as 999 is a value, however far out it lies
    files: FileKind | None = None  # what a folder's files are. Given for a single file, it makes that one case.
    sample_sheet: bool = True  # whether a table in a folder that lists its files is joined

    @property
    def day_first_in_doubt(self) -> bool:
        if self.day_first is not None:
            return self.day_first
        return self.earlier is None or self.earlier.day_first is not False
