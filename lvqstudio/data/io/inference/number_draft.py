"""Whether a column's cells are numbers, and their values with limits, units and flags."""

import re
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.io.inference.draft import Draft, Guess
from lvqstudio.data.options import DetectionLimit
from lvqstudio.data.roles.names import is_cycles_name
from lvqstudio.data.values.cell_text import censored_side, is_failed_value, is_undetermined
from lvqstudio.data.values.durations import parse_duration
from lvqstudio.data.values.numbers import (
    FLAG_LETTERS,
    ParsedNumber,
    evident_decimal,
    is_code,
    parse_marked_number,
    parse_number,
)

FEW_CODES = 12
MOST_STRAY_WORDS = 20
_PCR_CYCLES = (5, 50)
_RATIO = re.compile(r"\d+:\d+")
_CLOCK_TIME = re.compile(r"([01]\d|2[0-3]):\d\d")
MISSING_NUMBERS = (-999, -9999)


class NumberDraft(Draft):
    """The part of a ColumnDraft that deals with numbers."""

    @cached_property
    def parsed(self) -> dict[str, ParsedNumber]:
        """The texts that are numbers. A unit is accepted if it is the column's only one, and most cells have it."""
        if self._durations:
            return self._durations
        expected = self.cells.numbers is not None or self.name in self.context.job.kinds
        if not (expected or self.any_parse(parse_number)):
            return {}
        numbers = {text: number for text in self.paced(self.filled) if (number := parse_number(text))}
        if numbers or len(self._plain) or self.name in self.context.job.kinds:
            for text in self.paced(self.filled):
                if text not in numbers and (marked := parse_marked_number(text)):
                    numbers[text] = marked
        if decimal := self.options.decimal:
            numbers = {text: number for text, number in numbers.items() if number.fits(decimal)}
        plain = {text: number for text, number in numbers.items() if not number.unit}
        units = {number.unit for number in numbers.values()} - {""}
        has_one_unit = len(units) == 1 and self.rows_with(numbers) > 2 * self.rows_with(plain) + len(self._plain)
        are_litres = has_one_unit and units == {"L"}
        if units and units <= FLAG_LETTERS and not are_litres:
            return {text: n._replace(unit="", flagged=True) if n.unit else n for text, n in numbers.items()}
        return numbers if has_one_unit else plain

    @cached_property
    def _durations(self) -> dict[str, ParsedNumber]:
        """The seconds, if the cells are durations. A few that repeat, such as the titres 1:10 and 1:20, are labels."""
        if not self.any_parse(lambda text: parse_duration(text) is not None):
            return {}
        seconds = {text: value for text in self.paced(self.filled) if (value := parse_duration(text)) is not None}
        rows = self.rows_with(seconds)
        if self.name not in self.context.job.kinds:
            are_labels = len(seconds) <= min(FEW_CODES if self.may_be_class else 4, rows / 2)
            are_ratios = any(_RATIO.fullmatch(text) for text in self.paced(self.filled) if text not in seconds)
            if are_labels or are_ratios or rows < 0.5 * (self.filled_rows + len(self._plain)):
                return {}
        return {text: ParsedNumber(value, value) for text, value in seconds.items()}

    @cached_property
    def _plain(self) -> NDArray[np.float64]:
        numbers = self.cells.numbers
        return np.empty(0) if numbers is None else numbers[~np.isnan(numbers)]

    def is_numeric(self) -> bool:
        if not self.filled:
            return True
        numbers = self.parsed
        if not numbers and not len(self._plain):
            return all(map(is_failed_value, self.filled))
        if self._has_leading_zeros():
            return False
        words = [text for text in self.paced(self.filled) if text not in numbers and not is_failed_value(text)]
        exact = [text for text, number in numbers.items() if not number.limit]
        exact_rows = self.rows_with(exact) + len(self._plain)
        if not exact_rows:  # bands such as <5 and >5 are labels; a column wholly below its limits is not
            all_below = not self.may_be_class and all(number.limit == "<" for number in numbers.values())
            return not words and (len(numbers) <= 1 or all_below)
        values = np.unique(np.append(self._plain[:10_000], [numbers[t].value(".") for t in exact[:10_000]]))
        if self._are_codes(values, exact_rows, words):
            return False
        words = [word for word in words if not self._censored_side(word, values)]
        if len(words) > MOST_STRAY_WORDS:
            return self.rows_with(words) < 0.05 * exact_rows
        number_rows = self.rows_with(numbers) + len(self._plain)
        return self.rows_with(words) < number_rows or len(values) > 4 * len(words)

    def _censored_side(self, word: str, values: NDArray[Any]) -> str:
        """“Undetermined” is the high end only of a PCR's cycles, which are known by the name or by their range."""
        in_cycles = is_cycles_name(self.name)
        if is_undetermined(word) and not in_cycles:
            known = values[~np.isnan(values)]
            known = np.append(known, [self.options.highest[self.name]] if self.name in self.options.highest else [])
            first, last = _PCR_CYCLES
            in_cycles = bool((known % 1).any() and first <= known.min() and last / 3 <= known.max() <= last)
        return censored_side(word, in_cycles)

    def _has_leading_zeros(self) -> bool:
        """Whether whole numbers must stay as typed. A lone 05 among many different ones is just a number."""
        numbers = self.parsed
        codes = list(filter(is_code, numbers))
        if not codes or not all(map(str.isdecimal, numbers)):
            return False
        is_slip = self.rows_with(codes) == 1 and len(codes[0]) < 4 and len(numbers) > FEW_CODES
        return self.may_be_class or not is_slip

    def _are_codes(self, values: NDArray[Any], rows: int, words: list[str]) -> bool:
        """Whether the distinct values are labels, as in 1, 2-, 3+ or in 0, 1, >1."""
        if len(values) > min(FEW_CODES, rows / 2) or (values % 1).any():
            return False
        words = words + [text for text, number in self.parsed.items() if number.flagged or text.endswith("-")]
        if self.may_be_class:
            words = words + [text for text in self.counts if text.lower() == "none"]
            return bool(words) or any(number.limit or number.unit for number in self.parsed.values())
        words = words + [text for text, number in self.parsed.items() if number.limit == ">"]
        return any(self.counts[word] > max(1, 0.02 * rows) for word in words)

    def numeric_column(self) -> Column:
        cells, context = self.cells, self.context
        values = np.full(len(context.lines), np.nan) if cells.numbers is None else cells.numbers
        if cells.codes is None:
            return Column(self.name, Kind.NUMERIC, self._without_missing_code(values))
        numbers = self.parsed
        decimal = self.options.decimal or evident_decimal(numbers.values())
        if not decimal:
            decimal = context.decimal
            if ambiguous := [text for text, number in numbers.items() if number.ambiguous]:
                decimal = context.decimal_in_doubt if "," in ambiguous[0] else decimal
                self.record(Guess.AMBIGUOUS_NUMBER, ambiguous, f"{numbers[ambiguous[0]].value(decimal):.15g}")
        other = [text for text, number in numbers.items() if not number.fits(context.decimal)]
        self.record(Guess.OTHER_DECIMAL, other)
        words = [text for text in self.filled if text not in numbers]
        self.record(Guess.FLAG, [text for text, number in numbers.items() if number.flagged])
        self.record(Guess.NEGATED, [text for text, number in numbers.items() if number.negated])
        self.record(Guess.LIMIT, [text for text, number in numbers.items() if number.limit])
        with_unit = [text for text, number in numbers.items() if number.unit]
        unit = numbers[with_unit[0]].unit if with_unit else ""
        self.record(Guess.UNIT, with_unit, unit)
        if self._durations:
            self.record(Guess.DURATION, numbers, f"{next(iter(numbers.values())).by_point:.15g}")
            unit = "" if all(map(_CLOCK_TIME.fullmatch, self.paced(numbers))) else "s"
        by_text = np.fromiter((self._value(numbers.get(text), decimal) for text in self.paced(cells.texts)), float)
        values = self._without_missing_code(np.where(cells.codes < 0, values, self.spread(by_text, np.nan)))
        sides = {word: self._censored_side(word, values) for word in self.paced(words)}
        self.record(Guess.STRAY, [word for word in words if not sides[word]], "a number")
        for side, find_limit in (("<", self._unstated_limit), (">", self._unstated_upper_limit)):
            if beyond := [word for word in words if sides[word] == side]:
                limit, origin = find_limit(values, decimal)
                self.record(
                    Guess.UNSTATED_LIMIT, beyond, f"{'unknown' if np.isnan(limit) else format(limit, '.6g')}, {origin}"
                )
                rows = np.isin(cells.codes, [cells.texts[text] for text in beyond])
                values[rows] = value = self._value(ParsedNumber(limit, limit, side), decimal)
                if not np.isnan(value):
                    context.job.limits[side][self.name] = value
        return Column(self.name, Kind.NUMERIC, values, unit=unit)

    def _unstated_upper_limit(self, values: NDArray[np.float64], decimal: str) -> tuple[float, str]:
        """The limit that a word such as OVER stands for, and where it comes from."""
        if stated := [number.value(decimal) for number in self.parsed.values() if number.limit == ">"]:
            return max(stated), "its highest stated limit"
        if (highest := self.options.highest.get(self.name)) is not None:
            return highest, "going by the training rows"
        if np.isnan(values).all():
            return np.nan, "as it holds no number"
        return float(np.nanmax(values)), "its highest number"

    def _unstated_limit(self, values: NDArray[np.float64], decimal: str) -> tuple[float, str]:
        """The limit that a word such as <LOD stands for, and where it comes from."""
        if stated := [number.value(decimal) for number in self.parsed.values() if number.limit == "<"]:
            return min(stated), "its lowest stated limit"
        if (lowest := self.options.lowest.get(self.name)) is not None:
            halved = self.options.detection_limit is DetectionLimit.HALF
            return lowest * (2 if halved else 1), "going by the training rows"
        if np.isnan(values).all():
            return 0.0, "as it holds no number"  # NaN would later be filled with an ordinary value
        return float(np.nanmin(values)), "its lowest number"

    def _without_missing_code(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """Instruments and statistics packages write -999 for missing, far below any real value."""
        lowest = np.fmin.reduce(values, initial=0)
        if lowest not in MISSING_NUMBERS or self.options.missing is not None:
            return values
        if np.fmin.reduce(values[values != lowest], initial=0) < -100:
            return values
        self.context.missing_words.add(f"{lowest:.0f}")
        self.context.job.marked.setdefault(f"{lowest:.0f}", []).append(self.name)
        return np.where(values == lowest, np.nan, values)

    def _value(self, number: ParsedNumber | None, decimal: str) -> float:
        rule = self.options.detection_limit
        if number is None or (number.limit and rule is DetectionLimit.MISSING):
            return np.nan
        return number.value(decimal) / (2 if number.limit == "<" and rule is DetectionLimit.HALF else 1)
