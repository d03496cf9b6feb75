"""The numbers of one file, and what its names say about them."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.values.axis import NO_LETTER, unit_named_in
from lvqstudio.phrases import counted, listed

_SPECTRAL_NAME = re.compile(r"(?i)wave|wellen|raman|shift|energy|freq|retention|longueur d|nombre d")
_TIME_NAME = re.compile(
    r"(?i)^(?:t|s|ms|secs?|sample|step|index|n)(?:\W.*|_m?s)?$|time|zeit|temps\b|tiempo|second|elapsed|frame|date"
)
_AXIS_ENTRY = re.compile(r"(?i)x[\s_-]?(?:units?|axis|label)|axis[\s_-]?units?")
_QUANTITIES = {
    "absorbance": re.compile(NO_LETTER.format("abs|absorbance"), re.IGNORECASE),
    "transmittance": re.compile(r"(?i)transmi|%\s?T\b|\bT\s?%"),
    "reflectance": re.compile(r"(?i)reflect|%\s?R\b|\bR\s?%"),
}
_VALUE_ENTRY = re.compile(r"(?i)y[\s_-]?(?:units?|axis|label)")
_MOST_NAMED = 3


@dataclass(frozen=True, eq=False)
class CaseFile:
    name: str  # within its folder
    columns: list[Column]  # labels are text
    named: bool
    metadata: list[str]  # the lines above the numbers
    is_spectrum: bool = False  # its format says so

    def __len__(self) -> int:
        return len(self.columns[0].values)

    @cached_property
    def numbers(self) -> list[Column]:
        return [column for column in self.columns if column.kind is Kind.NUMERIC]

    @cached_property
    def axis(self) -> Column | None:
        """The first column if it runs one way, or the second if its name says so, as after a pixel's number."""
        ordered = list(filter(runs_one_way, self.numbers[:2])) if len(self.numbers) > 1 else []
        first = next((column for column in ordered if column is self.numbers[0]), None)
        return next(filter(names_a_spectral_axis, ordered), first)

    @property
    def measured(self) -> Column:
        """The values of a spectrum: those after its axis, if there are any."""
        after = self.numbers[self.numbers.index(self.axis) + 1 :] if self.axis else []
        return (after or self.numbers)[0]

    @cached_property
    def axis_unit(self) -> str:
        texts = [self.axis.title, *filter(_AXIS_ENTRY.search, self.metadata)] if self.axis else []
        return next(filter(None, map(unit_named_in, texts)), "")

    @property
    def quantity(self) -> str:
        texts = [self.measured.title, *filter(_VALUE_ENTRY.search, self.metadata)]
        return next((name for text in texts for name, pattern in _QUANTITIES.items() if pattern.search(text)), "")


@dataclass
class LeftOut:
    """The files that are not used, by the reason."""

    files: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    faults: dict[str, str] = field(default_factory=dict)

    def add(self, name: str, reason: str) -> None:
        self.files[reason].append(name)

    def add_fault(self, name: str, message: str) -> None:
        self.add(name, "cannot be read")
        self.faults[name] = message

    @property
    def names(self) -> list[str]:
        return [name for names in self.files.values() for name in names]

    def sentences(self, apart_from: str = "") -> list[str]:
        found = []
        for reason, all_names in self.files.items():
            if names := [name for name in all_names if name != apart_from]:
                which = "a file that" if len(names) == 1 else f"{counted(len(names), 'files')}, each of which"
                fault = self.faults.get(names[0], "").replace(names[0], f"“{names[0]}”", 1)  # a report blanks it
                found.append(f"Left out {which} {reason}: {listed(names, _MOST_NAMED)}. {fault}".strip())
        return found


def runs_one_way(column: Column) -> bool:
    """Rounding may repeat a few positions."""
    steps = np.diff(column.values[~column.is_missing()]).astype(float)
    return bool(len(steps) and not steps.min() < 0 < steps.max() and np.count_nonzero(steps) > 0.9 * len(steps))


def names_a_spectral_axis(column: Column) -> bool:
    return bool(_SPECTRAL_NAME.search(column.name) or (unit_named_in(column.title) and not names_time(column)))


def names_time(column: Column) -> bool:
    return column.kind is Kind.DATE or bool(_TIME_NAME.search(column.name))
