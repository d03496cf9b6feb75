"""Durations, such as 4:35 and 1:02:10."""

import re

_DURATION = re.compile(
    r"(?:(?P<days>\d{1,6}) days?,? )?(?:(?P<hours>\d{1,6}):(?=\d\d:))?"
    r"(?P<minutes>\d{1,6}):(?P<seconds>[0-5]\d(?:[.,]\d+)?)",
    re.ASCII,
)


def parse_duration(text: str) -> float | None:
    """In seconds. Two parts are taken as minutes and seconds; if they are hours and minutes, the result is minutes."""
    if not (match := _DURATION.fullmatch(text)):
        return None
    days, hours, minutes, seconds = (float(part.replace(",", ".")) for part in match.groups("0"))
    return ((days * 24 + hours) * 60 + minutes) * 60 + seconds
