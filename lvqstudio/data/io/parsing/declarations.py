"""The header rows in which Orange and Qualtrics declare their columns."""

import re
from dataclasses import dataclass, field

from lvqstudio.data.column import Kind, Role
from lvqstudio.data.io.parsing.cells import Row

_ORANGE_KINDS = {
    **dict.fromkeys(("c", "continuous", "n", "numeric"), Kind.NUMERIC),
    **dict.fromkeys(("d", "discrete", "categorical"), Kind.NOMINAL),
    **dict.fromkeys(("s", "string", "text"), Kind.TEXT),
    **dict.fromkeys(("", "t", "time"), None),  # a time may be a date or a number
}
_ORANGE_ROLES = {
    **dict.fromkeys(("c", "class"), Role.CLASS),
    **dict.fromkeys(("m", "meta", "i", "ignore", "w", "weight"), Role.IGNORED),
}
_ORANGE_PREFIX = re.compile(r"(?=\w)([cmiw]?)([CDST]?)([cmiw]?)#(\S.*)")
_UNESCAPED_SPACE = re.compile(r"(?<!\\) +")
_QUALTRICS_IDS = re.compile(r"""\{\s*["']ImportId["']""")
_QUALTRICS_RECORD = frozenset(
    {"startdate", "enddate", "recordeddate", "status", "ipaddress", "progress", "duration (in seconds)", "finished"}
    | {"recipientlastname", "recipientfirstname", "recipientemail", "externalreference", "externaldatareference"}
    | {"locationlatitude", "locationlongitude", "distributionchannel", "userlanguage", "responseset"}
)


@dataclass(frozen=True)
class Declaration:
    """A header that is known for sure, and what it says about the columns, by their positions."""

    rows: list[Row]  # the header, and the rows after those that declare
    sentence: str
    kinds: dict[int, Kind] = field(default_factory=dict)
    roles: dict[int, Role] = field(default_factory=dict)


def find_declaration(rows: list[Row]) -> Declaration | None:
    return _orange_rows(rows) or _orange_prefixes(rows) or _qualtrics_rows(rows)


def survey_records(header: list[str]) -> list[int]:
    """The columns in which Qualtrics records how a response came in. They are no answers."""
    names = [name.lower() for name in header]
    is_survey = "responseid" in names and "startdate" in names
    return [at for at, name in enumerate(names) if is_survey and name in _QUALTRICS_RECORD]


def _orange_rows(rows: list[Row]) -> Declaration | None:
    """Names, types and flags. The last may be an empty line, and a type may be a list of the labels."""
    if len(rows) < 3 or rows[1].line != rows[0].line + 1:
        return None
    header, types = rows[:2]
    has_flags = rows[2].line == types.line + 1
    flags = [_UNESCAPED_SPACE.split(cell) for cell in rows[2].cells] if has_flags else []
    words = {word for cell in flags for word in cell if "=" not in word} - {""}
    lists = [cell for cell in types.cells if cell not in _ORANGE_KINDS]
    if not words <= _ORANGE_ROLES.keys() or not all(" " in cell for cell in lists):
        return None
    data = rows[3:] if has_flags else rows[2:]
    # Single letters may be the labels of the first cases, but those would come again.
    is_spelt_out = any(len(word) > 1 for word in {*words, *types.cells}.difference(lists))
    recurs = any(a == b != "" for row in data for a, b in zip(types.cells, row.cells, strict=False))
    if (
        not data
        or (not is_spelt_out and (lists or recurs))
        or (lists and not words and len(lists) == len(types.filled))
    ):
        return None
    kinds = {at: kind for at, cell in enumerate(types.cells) if (kind := _ORANGE_KINDS.get(cell, Kind.NOMINAL))}
    roles = {at: _ORANGE_ROLES[word] for at, cell in enumerate(flags) for word in cell if word in _ORANGE_ROLES}
    sentence = f"Lines {types.line} and {types.line + 1} give the columns' kinds and roles, as Orange writes them."
    return Declaration([header, *data], sentence, kinds, roles)


def _orange_prefixes(rows: list[Row]) -> Declaration | None:
    """Names such as cD#species and C#length."""
    header = rows[0]
    marked = {at: match for at, cell in enumerate(header.cells) if (match := _ORANGE_PREFIX.fullmatch(cell))}
    if len({match[4] for match in marked.values() if not match[4].isdigit()}) < max(1, len(marked)):
        return None  # C#4 and S#1 are a note and a sample
    names = [marked[at][4] if at in marked else cell for at, cell in enumerate(header.cells)]
    kinds = {at: kind for at, match in marked.items() if (kind := _ORANGE_KINDS[match[2].lower()])}
    roles = {at: _ORANGE_ROLES[flag] for at, match in marked.items() if (flag := match[1] or match[3])}
    sentence = "The letters before # in the names give the columns' kinds and roles, as Orange writes them."
    return Declaration([Row(header.line, names), *rows[1:]], sentence, kinds, roles)


def _qualtrics_rows(rows: list[Row]) -> Declaration | None:
    """Names, the questions, and import IDs. People often delete one of the last two."""
    for at, row in enumerate(rows[1:3], 1):
        if 2 * sum(bool(_QUALTRICS_IDS.match(cell)) for cell in row.cells) > len(row.filled):
            held = "The questions and the import IDs" if at == 2 else "The import IDs"
            return Declaration(
                [rows[0], *rows[at + 1 :]], f"{held} that Qualtrics writes below the names were left out."
            )
    return None
