"""Decide what kind of column some cells are, and make it."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.io.inference.draft import PROBED_TEXTS, Guess
from lvqstudio.data.io.inference.number_draft import NumberDraft
from lvqstudio.data.roles.names import is_date_name
from lvqstudio.data.values.cell_text import MISSING_WORDS, is_one_of_the_codes, is_prose, unguard
from lvqstudio.data.values.convert import nominal_from
from lvqstudio.data.values.dates import are_serial_days, dates_from, is_date, parse_date, parse_serial_day
from lvqstudio.data.values.numbers import is_code, number_text
from lvqstudio.data.values.ticks import are_ticks

MOST_GUESSED_LABELS = 1000
_MOST_WORDY_LABELS = 20


class ColumnDraft(NumberDraft):
    """A column's cells on their way to a Column of any kind."""

    @cached_property
    def kind(self) -> Kind:
        if self.name in self.context.job.kinds:
            return self.context.job.kinds[self.name]
        if self._has_serial_days():
            return Kind.DATE
        if self._has_ticks:
            return Kind.NOMINAL
        if self.is_numeric():
            return Kind.NUMERIC
        if self._is_date():
            return Kind.DATE
        labels, rows = len(self.filled), self.filled_rows
        mostly_distinct = labels > (0.5 if labels > 50 else 0.8) * rows and rows > 5
        too_long = any(len(text) > 15 and is_code(text) for text in self.filled[:PROBED_TEXTS])
        documents = labels > _MOST_WORDY_LABELS and is_prose(self.filled[:PROBED_TEXTS])  # even if they repeat
        return Kind.TEXT if mostly_distinct or too_long or documents or labels > MOST_GUESSED_LABELS else Kind.NOMINAL

    def _has_serial_days(self) -> bool:
        """Whether some or all of its dates have lost their format, and are a spreadsheet's count of days."""
        is_named = is_date_name(self.name)
        if not (is_named or (self.filled and self.any_parse(is_date))):
            return False
        days = [float(text.replace(",", ".")) for text in self.paced(self.filled) if parse_serial_day(text)]
        numbers = np.append(self._plain, days)
        if not len(numbers) or not are_serial_days(numbers.min(), numbers.max()):
            return False
        others = [text for text in self.paced(self.filled) if not (parse_serial_day(text) or is_date(text))]
        return self.rows_with(others) <= 0.2 * (self.filled_rows + len(self._plain))

    @cached_property
    def _has_ticks(self) -> bool:
        if self.name in self.context.ticked:
            return True
        if not self.filled:
            return False
        return are_ticks(self.filled, ",") and are_ticks(
            list(map(number_text, np.unique(self._plain).tolist())) + self.filled, ","
        )

    @property
    def needs_text(self) -> bool:
        """Whether cells were taken as numbers that must be read again as they were typed."""
        return self.cells.numbers is not None and (self.cells.inexact or self.kind is not Kind.NUMERIC)

    def column(self) -> Column:
        if self.kind is Kind.NUMERIC:
            return self.numeric_column()
        return self._date_column() if self.kind is Kind.DATE else self._label_column()

    @cached_property
    def _dates(self) -> tuple[NDArray[Any], list[str]]:
        """The date of each text, in the order of day and month that fits best, and the texts in doubt."""
        asked, usual = self.options.day_first, self.options.day_first_in_doubt
        readings = {}
        for day_first in (usual, not usual) if asked is None else (asked,):
            texts = self.paced(self.cells.texts)
            readings[day_first] = dates_from(parse_date(text, day_first) or parse_serial_day(text) for text in texts)
            if all(text[:4].isdigit() for text in self.filled):
                break  # the year comes first
        unread = {order: np.isnat(dates).sum() for order, dates in readings.items()}
        best = min(unread, key=unread.__getitem__)
        if unread.get(not best) != unread[best]:
            if len(readings) > 1:
                self.context.job.conventions = replace(self.context.job.conventions, day_first=best)
            return readings[best], []
        rival = readings[not best]
        differ = readings[best].view(np.int64) != rival.view(np.int64)
        return readings[best], [t for t, other in zip(self.cells.texts, differ, strict=True) if other]

    def _not_dates(self) -> list[str]:
        unread = np.isnat(self._dates[0]).tolist()
        return [text for text in self.filled if unread[self.cells.texts[text]]]

    def _is_date(self) -> bool:
        if not self.any_parse(is_date):
            return False
        return self.rows_with(self._not_dates()) <= 0.2 * self.filled_rows

    def _date_column(self) -> Column:
        dates, ambiguous = self._dates
        self.record(Guess.STRAY, self._not_dates(), "a date")
        self.record(Guess.SERIAL_DAY, [text for text in self.paced(self.filled) if parse_serial_day(text)])
        self.record(Guess.AMBIGUOUS_DATE, [t for t in ambiguous if t in self.counts])
        return Column(self.name, Kind.DATE, self.spread(dates, "NaT"))

    def _missing_words(self) -> set[str]:
        """The texts that mean a missing value in a column of labels, where NA may be North America."""
        if self.options.missing is not None:
            return {"", *self.options.missing}
        seen = self.context.missing_words
        missing = {"", "?"}
        for word in sorted((MISSING_WORDS - missing) & self.counts.keys()):
            spelled_otherwise = "" in seen and word not in ("#N/A", "#NULL!", "<NA>")
            is_label = word not in seen and (spelled_otherwise or is_one_of_the_codes(word, self.counts))
            self.record(Guess.WORD_AS_LABEL if is_label else Guess.WORD_AS_MISSING, [word])
            if not is_label:
                missing.add(word)
        return missing

    def _label_column(self) -> Column:
        missing = self._missing_words()
        labels: list[str | None] = list(map(unguard, self.paced(self.cells.texts)))
        unused = self.cells.texts.keys() - self.counts.keys() if len(labels) > len(self.counts) else ()
        for text in (self.counts.keys() & missing).union(unused):
            labels[self.cells.texts[text]] = None
        if self.name not in self.context.job.kinds and self._has_ticks:
            self.record(Guess.TICKS, [text for text in self.filled if "," in text])
        elif self.name not in self.context.job.kinds:
            self._record_numbers_among_labels()
        if self.kind is Kind.TEXT:
            return Column(self.name, Kind.TEXT, self.spread(np.array(labels, object), None))
        assert self.cells.codes is not None
        return nominal_from(self.name, self.cells.codes, labels)

    def _record_numbers_among_labels(self) -> None:
        exact = {text for text, number in self.parsed.items() if not number.limit}
        if exact and 5 * self.rows_with(exact) >= self.filled_rows:
            causes = [text for text in self.paced(self.filled) if text not in exact or is_code(text)]
            self.record(Guess.NUMBERS_AS_LABELS, causes)
