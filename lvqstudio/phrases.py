"""Names, cells and numbers as they stand in a sentence."""

import math
import os
import sys
from collections.abc import Iterable

CI = "95\N{NO-BREAK SPACE}% CI"


def joined(parts: Iterable[str], word: str = "and") -> str:
    """a, b and c."""
    parts = list(parts)
    first, last = ", ".join(parts[:-1]), parts[-1] if parts else ""
    return f"{first} {word} {last}" if first and last else first or last


def listed(names: Iterable[str], most: int = 8) -> str:
    """“a”, “b” and 3 more."""
    quoted = [f"“{name}”" for name in names]
    return joined(quoted if len(quoted) <= most else [*quoted[:most], f"{len(quoted) - most:,} more"])


def shown(text: str) -> str:
    """A cell: quoted, on one line and not too long."""
    text = " ".join(text[:200].split())
    return f"“{text if len(text) <= 40 else text[:39] + '…'}”"


def legible(file_name: str) -> str:
    """A file's name as text that can be saved. A byte that is no character, as in an old name, becomes \\xe9."""
    return os.fsencode(file_name).decode(sys.getfilesystemencoding(), "backslashreplace")


def row_count(count: int) -> str:
    return counted(count, "rows")


def counted(count: int, plural: str) -> str:
    """1 row, 2 rows."""
    return f"{count:,} {plural.removesuffix('s') if count == 1 else plural}"


def trimmed(number: float, layout: str) -> str:
    """Formatted by a spec with fixed decimals, such as ".2f", without trailing zeros."""
    return format(number, layout).rstrip("0").rstrip(".")


def amount(rows: float) -> str:
    """A number of rows, which has decimals only if the rows have weights or the test was repeated."""
    return f"{rows:.2g}" if 0 < rows < 0.01 else trimmed(rows, ",.2f")


def percent(share: float, decimals: int = 1) -> str:
    return "–" if math.isnan(share) else f"{100 * share:.{decimals}f}\N{NO-BREAK SPACE}%"


def exact_percent(share: float) -> str:
    """For one that was set, such as a threshold, and so must not be rounded."""
    return f"{100 * share:.10g}\N{NO-BREAK SPACE}%"


def between(low: str, high: str) -> str:
    """The ends of an interval. A dash between signs would read as a minus."""
    return f"{low} to {high}" if {low[:1], high[:1]} & {"−", "+"} else f"{low}–{high}"


def points(difference: float) -> str:
    """A difference between two shares in percentage points, with its sign."""
    return f"{100 * difference:+.1f}".replace("-", "−") if difference else "0.0"
