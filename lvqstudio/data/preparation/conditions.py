"""Steps as they are written in a command, such as age>=18, and back. The text is only ever split, never run."""

import re
from collections.abc import Iterable

from lvqstudio.data.preparation.columns import MarkMissing
from lvqstudio.data.preparation.rows import Comparison, KeepRows
from lvqstudio.data.preparation.typed_values import split_values
from lvqstudio.data.table import Table
from lvqstudio.data.values.convert import coded
from lvqstudio.errors import InputError
from lvqstudio.phrases import shown

_SIGNS = {comparison.value: comparison for comparison in Comparison} | {
    "==": Comparison.EQUAL,
    "<>": Comparison.UNEQUAL,
    "≠": Comparison.UNEQUAL,
    "≤": Comparison.AT_MOST,
    "≥": Comparison.AT_LEAST,
}
_OR = "|"


def parse_keep(text: str, table: Table) -> KeepRows:
    name, sign, value = _split(text, _SIGNS, table, "A condition is given as COL=VALUE, or with != < <= > or >=")
    is_one_label = _OR in value and value in coded(table.column(name))[1]
    return KeepRows(name, _SIGNS[sign], (value,) if is_one_label else tuple(map(str.strip, value.split(_OR))))


def keep_text(step: KeepRows) -> str:
    return f"{step.name}{' ' * step.name.endswith(tuple('<>!='))}{step.comparison}{_OR.join(step.values)}"


def parse_missing(text: str, table: Table) -> MarkMissing:
    form = "A missing code is given as COL=CODE"
    name, _, code = _split(text, ["="], table, form)
    if not code:
        raise InputError(f"{form}, not as {shown(text)}.")
    return MarkMissing((name,), (code,) if code in table.column(name).levels else split_values(code))


def missing_texts(step: MarkMissing) -> list[str]:
    return [f"{name}={code}" for name in step.columns for code in step.codes]


def _split(text: str, signs: Iterable[str], table: Table, form: str) -> tuple[str, str, str]:
    """At the last sign that follows a column's name, since a name such as “age>65” may hold a sign too."""
    pattern = "|".join(map(re.escape, sorted(signs, key=len, reverse=True)))
    splits = [(text[: m.start()].strip(), m[0], text[m.end() :].strip()) for m in re.finditer(pattern, text)]
    if not splits:
        raise InputError(f"{form}, not as {shown(text)}. Put it in quotes, or the shell takes < and > for its own.")
    name, sign, value = next((split for split in reversed(splits) if split[0] in table.by_name), splits[0])
    return table.column(name).name, sign, value
