"""Dates as people write them, and as we write them."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

DATE_TYPE = np.dtype("datetime64[ms]")
MILLISECONDS_A_DAY = 86_400_000
SERIAL_DAY_OF_1970 = 25_569  # as spreadsheets count
_SERIAL_DAYS_1910_TO_2100 = (3_654, 73_051)
_SERIAL_DAY = re.compile(r"\d{4,5}(?:[.,]\d+)?", re.ASCII)

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    name[:end]: number for number, name in enumerate(_MONTHS.split(), 1) for end in (3, 4, None)
}  # Sep, Sept
_TIME = (
    r"(?:(?:T|,? +)(?P<hour>\d\d?)(?P<minutes>:\d\d(?::\d\d(?:[.,]\d+)?)?)"
    r" ?(?P<half>[AaPp][Mm])? ?(?P<zone>Z|UTC|[-+]\d\d(?::?\d\d)?)?)?"
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
_FORMS = [
    re.compile(form + _TIME, re.ASCII)
    for form in (
        r"(?P<year>\d{4})[-/.年년] ?(?P<month>\d\d?)[-/.月월] ?(?P<day>\d\d?)[.日일]?",
        r"(?P<day>\d\d?)(?P<either>[-/])(?P<month>\d\d?)(?P=either)" + _YEAR,
        # 1.2.10 is a version or a section, not a date.
        r"(?=\d\d\.\d\d|.*\d{4})(?P<day>\d\d?)(?P<either>\.) ?(?P<month>\d\d?)\. ?" + _YEAR,
        r"(?P<day>\d\d?)\.?[- ]?(?P<month>[A-Za-z]{3,9})\.?[- ]?" + _YEAR,
        r"(?P<month>[A-Za-z]{3,9})\.? (?P<day>\d\d?),? (?P<year>\d{4})",
    )
]


def parse_date(text: str, day_first: bool = True) -> datetime | None:
    for form in _FORMS:
        if match := form.fullmatch(text):
            break
    else:
        return None
    parts = match.groupdict("")
    day, year, hour = int(parts["day"]), int(parts["year"]), int(parts["hour"] or 0)
    month = int(parts["month"]) if parts["month"].isdigit() else _MONTH_NUMBERS.get(parts["month"].lower(), 0)
    if "either" in parts and not day_first:
        day, month = month, day
    if len(parts["year"]) == 2:
        year += 2000 if year < 69 else 1900
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"].lower() == "pm" else 0)
    zone = parts["zone"].replace("UTC", "Z")
    try:
        return without_zone(datetime.fromisoformat(f"{year:04}-{month:02}-{day:02}T{hour:02}{parts['minutes']}{zone}"))
    except (ValueError, OverflowError):
        return None


def are_serial_days(lowest: float, highest: float) -> bool:
    """Whether numbers in this range could be a spreadsheet's dates that have lost their format."""
    first, last = _SERIAL_DAYS_1910_TO_2100
    return first < lowest <= highest < last and highest > SERIAL_DAY_OF_1970 / 2


def parse_serial_day(text: str) -> datetime | None:
    day = float(text.replace(",", ".")) if _SERIAL_DAY.fullmatch(text) else 0
    first, last = _SERIAL_DAYS_1910_TO_2100
    if not first < day < last:
        return None
    return datetime(1970, 1, 1) + timedelta(seconds=round((day - SERIAL_DAY_OF_1970) * 86_400))


def is_date(text: str) -> bool:
    return bool(parse_date(text) or parse_date(text, day_first=False))


def without_zone(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


def milliseconds(moment: datetime) -> float:
    return round((moment - datetime(1970, 1, 1)).total_seconds() * 1000)


def dates_from(values: Iterable[datetime | None]) -> NDArray[Any]:
    counts = (np.nan if moment is None else milliseconds(moment) for moment in values)
    return np.fromiter(counts, float).astype(DATE_TYPE)


def finest_unit(values: NDArray[Any]) -> Any:
    """The coarsest of days, seconds and milliseconds in which these dates can be written in full."""
    known = values[~np.isnat(values)].astype(DATE_TYPE).view(np.int64)
    if (known % 1000).any():
        return "ms"
    return "s" if (known % MILLISECONDS_A_DAY).any() else "D"


def date_texts(values: NDArray[Any], unit: Any) -> list[str]:
    return [text.replace("T", " ") for text in np.datetime_as_string(values, unit).tolist()]
