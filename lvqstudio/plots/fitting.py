"""Text and lists that may lack room. On screen they are cut short; in a figure they get more room, or it says so."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics

NAMES_CUT = "Some names have no room."
NUMBERS_LEFT_OUT = "The numbers in the cells have no room."
TOO_SMALL = "Too little room is left for the plot."
_NAMES_IN_A_FIGURE = 0.55  # of its width

_shortfalls: ContextVar[set[str] | None] = ContextVar("shortfalls", default=None)


@contextmanager
def as_figure() -> Iterator[set[str]]:
    """Within this, views lay themselves out for a figure, and add a sentence for whatever has no room."""
    shortfalls: set[str] = set()
    before = _shortfalls.set(shortfalls)
    try:
        yield shortfalls
    finally:
        _shortfalls.reset(before)


def is_figure() -> bool:
    return _shortfalls.get() is not None


def fall_short(sentence: str) -> None:
    if (shortfalls := _shortfalls.get()) is not None:
        shortfalls.add(sentence)


def left_out(shown: int, count: int, what: str = "lines") -> str:
    return f"Only {shown:,} of the {count:,} {what} have room."


def name_room(longest: float, width: float, share: float) -> int:
    """The width for a list of names, which on screen take at most this share."""
    return int(min(longest, width * (max(share, _NAMES_IN_A_FIGURE) if is_figure() else share)))


def fitted(font: QFontMetrics, text: str, width: float, where: Qt.TextElideMode = Qt.TextElideMode.ElideMiddle) -> str:
    short = font.elidedText(text, where, int(width))
    if short != text:
        fall_short(NAMES_CUT)
    return short


def wrapped(font: QFontMetrics, text: str, width: float) -> list[str]:
    """In lines that are broken after a space or an underscore, or else wherever they must be."""
    lines = []
    while len(text) > 1 and font.horizontalAdvance(text) > width:
        end = next(at for at in range(2, len(text) + 1) if font.horizontalAdvance(text[:at]) > width) - 1
        gap = max(text.rfind(mark, 0, end) for mark in " _-/") + 1
        end = gap if gap > end / 3 else end
        lines.append(text[:end].rstrip())
        text = text[end:].lstrip()
    return [*lines, text]


def lines_for(font: QFontMetrics, names: list[str], width: float) -> int:
    """How many lines of text each of these names gets."""
    return max(len(wrapped(font, name, width)) for name in names) if is_figure() else 1
