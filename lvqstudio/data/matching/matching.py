"""What the user says about a later file, and how that is written as an option."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from lvqstudio.data.values.numbers import number_text, parse_number
from lvqstudio.errors import InputError
from lvqstudio.phrases import shown

_WITH_FACTOR = re.compile(r"(.+?) *([*/]) *([^*/]+)")


@dataclass(frozen=True)
class Matching:
    """Each part is by the name of a column of the training file."""

    columns: Mapping[str, str] = field(default_factory=dict)  # the later file's name for it, or "" for none
    factors: Mapping[str, float] = field(default_factory=dict)  # 1 says that the values are right as they are
    labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # theirs and ours, or "" for missing

    def __bool__(self) -> bool:
        return bool(self.columns or self.factors or self.labels)

    def __or__(self, other: "Matching") -> "Matching":
        labels = {name: {**self.labels.get(name, {}), **own} for name, own in other.labels.items()}
        return Matching({**self.columns, **other.columns}, {**self.factors, **other.factors}, {**self.labels, **labels})

    def about(self, name: str) -> "Matching":
        return self._where(lambda ours: ours == name)

    def without(self, name: str) -> "Matching":
        return self._where(lambda ours: ours != name)

    def _where(self, fits: Callable[[str], bool]) -> "Matching":
        return Matching(
            {ours: theirs for ours, theirs in self.columns.items() if fits(ours)},
            {ours: factor for ours, factor in self.factors.items() if fits(ours)},
            {ours: labels for ours, labels in self.labels.items() if fits(ours)},
        )

    def options(self) -> Iterator[str]:
        """The values of --match that say the same."""
        for ours in dict.fromkeys([*self.columns, *self.factors]):
            factor = "".join(written_factor(self.factors[ours])) if ours in self.factors else ""
            yield f"{self.columns.get(ours, ours)}{factor}={ours}"
        for ours, labels in self.labels.items():
            yield from (f"{ours}:{theirs}={label}" for theirs, label in labels.items())


def written_factor(factor: float) -> tuple[str, str]:
    """“*” or “/” and a number, whichever way is the shorter."""
    forms = ("/", number_text(float(f"{1 / factor:.12g}"))), ("*", number_text(float(f"{factor:.12g}")))
    return min(forms if abs(factor) < 1 else forms[::-1], key=lambda form: len(form[1]))


def typed_factor(sign: str, text: str) -> float:
    number = parse_number(text.strip())
    if number and number.ambiguous and "," in text:
        raise InputError(f"The factor {shown(text)} can be read in two ways. Type it with a decimal point.")
    value = number.value(".") if number and not (number.limit or number.unit) else 0
    if not (value > 0 and math.isfinite(1 / value)):
        raise InputError(f"A factor is a number above 0, such as 17.1, and not {shown(text)}.")
    return value if sign == "*" else 1 / value


def splits(text: str, sign: str) -> Iterable[tuple[str, str]]:
    """Every way to cut the text at the sign, since names and labels may hold it too."""
    return [(text[:at].strip(), text[at + 1 :].strip()) for at, letter in enumerate(text) if letter == sign]


def name_and_factor(text: str) -> tuple[str, str, str] | None:
    match = _WITH_FACTOR.fullmatch(text)
    return (match[1], match[2], match[3]) if match else None
