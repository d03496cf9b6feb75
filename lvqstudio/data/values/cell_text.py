"""The text of a cell: the words that mean a missing value, and the apostrophe that keeps text as text."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence

from lvqstudio.data.values.numbers import PLAIN_NUMBER

_LONGEST_LABEL, _MOST_WORDS = 80, 8
# These can mean a missing value in any column.
MISSING_WORDS = frozenset({"?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "<NA>", "#NULL!"})
# These, in any letter case, do so among numbers and dates; elsewhere they are labels.
MISSING_AMONG_NUMBERS = frozenset(
    {word.lower() for word in MISSING_WORDS} | {"", "-", "--", "–", "—", ".", "none", "missing", "n.a.", "nat"}
)
_FAILED_VALUE = re.compile(
    r"#[\w/]+[!?]|#+|#NV|Err:\d+|[-+]?(?i:inf|infinity|∞|[\d.]+e\+?\d{3,})"
    r"|ND|(?i:n\.[dn]\.?|n/d)"
)
_BELOW_LIMIT = re.compile(
    r"(?:<|below|under) ?(?:the )?(?:l?lo[dq]|m?dl|[qr]l|(?:limit of )?(?:detection|quanti\w+)(?: limit)?|limit)"
    r"|b[dq]l|blo?[dq]|b\.d\.(?:l\.?)?|(?:not |un|non[- ]?)detect(?:ed|able)?",
    re.IGNORECASE,
)
_ABOVE_LIMIT = re.compile(
    r"(?:>|above|over) ?(?:the )?(?:u?lo[ql]|max(?:imum)?|range|(?:limit of )?(?:detection|quanti\w+)(?: limit)?|limit)"
    r"|alo?q|ove?rflo?w|tntc|no (?:c[tqp]|amp(?:lification)?)",
    re.IGNORECASE,
)
# These may be labels too, so they mark an end of the range only among measurements.
_BEYOND_RANGE = dict.fromkeys(("over", "saturated", "too high"), ">") | dict.fromkeys(("under", "too low"), "<")
_UNDETERMINED = re.compile(r"undet(?:\.|ermined)?", re.IGNORECASE)


def is_missing(text: str) -> bool:
    return text.lower() in MISSING_AMONG_NUMBERS


def is_failed_value(text: str) -> bool:
    """A spreadsheet's error, an infinity or a non-detect: no number, but no sign of labels either."""
    return bool(_FAILED_VALUE.fullmatch(text) or _BELOW_LIMIT.fullmatch(text) or _ABOVE_LIMIT.fullmatch(text))


def censored_side(text: str, in_cycles: bool = False) -> str:
    """“<” for a word such as <LOD, “>” for one such as OVER, or nothing. ND can also mean “not determined”.

    In a PCR's cycles, what was never detected lies above every number.
    """
    if _BELOW_LIMIT.fullmatch(text):
        return ">" if in_cycles and "detect" in text.lower() else "<"
    if _ABOVE_LIMIT.fullmatch(text) or (in_cycles and is_undetermined(text)):
        return ">"
    return _BEYOND_RANGE.get(text.lower(), "")


def is_undetermined(text: str) -> bool:
    return bool(_UNDETERMINED.fullmatch(text))


def is_one_of_the_codes(word: str, labels: Collection[str]) -> bool:
    """Whether NA stands among labels such as EU and AS."""
    return word == "NA" and all(len(label) == 2 and label.isupper() for label in labels if label not in ("", "?"))


def tidy(text: str) -> str:
    """A cell without its padding and with its accents in one form."""
    if not (text[:1] == "'" and needs_guard(text)):  # padding after a guard is meant
        text = text.strip()
    return text if text.isascii() else unicodedata.normalize("NFC", text).replace("\xa0", " ")


def needs_guard(text: str) -> bool:
    """Whether a spreadsheet would run the text as a formula, or our reader would trim it or take it for missing."""
    text = text.lstrip("'")
    if text.startswith(("=", "+", "-", "@")):
        return not PLAIN_NUMBER.fullmatch(text)
    return not text or text != text.strip() or text in MISSING_WORDS


def guard(text: str) -> str:
    """Put an apostrophe before text that needs one."""
    return "'" + text if needs_guard(text) else text


def guard_labels(labels: Sequence[str], protect: Callable[[str], str] = guard) -> list[str]:
    """A column's labels as they are written. NA stays bare if the others, as written, show it to be a code."""
    written = [label if label == "NA" else protect(label) for label in labels]
    return written if is_one_of_the_codes("NA", written) else list(map(protect, labels))


def unguard(text: str) -> str:
    return text[1:] if text[:1] == "'" and needs_guard(text) else text


def is_prose(texts: Sequence[str]) -> bool:
    """Whether most of these cells are too long to be labels or IDs."""
    return 2 * sum(len(text) > _LONGEST_LABEL or text.count(" ") >= _MOST_WORDS for text in texts) > len(texts)
