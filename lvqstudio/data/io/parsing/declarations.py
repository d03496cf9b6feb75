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
_MOST_TITLES = 6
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
    """The header is among the first rows, below any titles."""
    for start in range(min(_MOST_TITLES, len(rows))):
        below = rows[start:]
        is_wide = 2 * len(below[0].filled) > len(below[-1].filled)
        if is_wide and (found := _orange_rows(below) or _qualtrics_rows(below)):
            return found
    return _orange_prefixes(rows)


def survey_records(header: list[str]) -> list[int]:
    """The columns in which Qualtrics records how a response came in. They are no answers."""
    names = [name.lower() for name in header]
    is_survey = "responseid" in names and "startdate" in names
    return [at for at, name in enumerate(names) if is_survey and name in _QUALTRICS_RECORD]


def _orange_rows(rows: list[Row]) -> Declaration | None:
    """Names, types and flags. The last may be an empty line, and a type may be a list of the labels."""
    if len(rows) < 3:
        return None
    header, types = rows[:2]
    known = [cell for cell in types.filled if cell in _ORANGE_KINDS]
    is_listed = all(cell in _ORANGE_KINDS or " " in cell for cell in types.cells)
    is_spelt_out = 2 * sum(len(cell) > 1 for cell in known) > len(header.cells)
    if not (is_listed or is_spelt_out):
        return None
    flags = [[word for word in _UNESCAPED_SPACE.split(cell) if word and "=" not in word] for cell in rows[2].cells]
    words = {word for cell in flags for word in cell}
    has_flags = words <= _ORANGE_ROLES.keys()
    data = rows[3:] if has_flags else rows[2:]
    # Single letters may be the labels of the first cases, but those would come again.
    recurs = any(a == b != "" for row in data for a, b in zip(types.cells, row.cells, strict=False))
    if recurs and not (has_flags and "class" in words):
        return None
    is_set_off = has_flags or rows[2].line > types.line + 1
    if not data or not (is_spelt_out or (has_flags and "class" in words) or (is_set_off and known == types.cells)):
        return None
    listed = {at: Kind.NOMINAL for at, cell in enumerate(types.cells) if " " in cell and is_listed}
    kinds = {at: kind for at, cell in enumerate(types.cells) if (kind := _ORANGE_KINDS.get(cell))} | listed
    roles = {at: _ORANGE_ROLES[word] for at, cell in enumerate(flags) for word in cell} if has_flags else {}
    sentence = "The lines below the names give the columns' kinds and roles, as Orange writes them."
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
