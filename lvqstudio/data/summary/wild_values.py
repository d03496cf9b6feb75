"""Values that lie so far from the rest of their column that they may be typing slips, or codes for a gap."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lvqstudio.data.column import Column, Indices, Kind, Role
from lvqstudio.data.preparation.columns import MarkMissing
from lvqstudio.data.summary.axes import HUGE, Numbers, tame_part
from lvqstudio.data.summary.checks import in_steps
from lvqstudio.data.table import Note, Remedy, Table
from lvqstudio.data.values.numbers import number_text
from lvqstudio.phrases import counted, joined

_GAP = 3  # times the range of the other values; an axis already sets a value aside at 1
_FEWEST_ROWS = 16
_FEW = 40  # values, whose tail says little
_MOST_COLUMNS, _MOST_ROWS = 3, 3  # that the note names


@dataclass(frozen=True, eq=False)
class WildValues:
    column: Column
    rows: Indices
    low: float  # the range of the others
    high: float

    @property
    def values(self) -> list[float]:
        return list(np.unique(self.column.values[self.rows]).tolist())


def wild_values(table: Table) -> list[WildValues]:
    """In the columns that are learned from."""
    measured = [column for column in table.columns if column.role in (Role.FEATURE, Role.SERIES)]
    found = []
    for column, ordered in _with_a_gap([column for column in measured if column.kind is Kind.NUMERIC], len(table)):
        start, stop = tame_part(ordered)
        tame = ordered[start:stop]
        low = tame[0] if start and _is_far(-ordered[start - 1], -tame[::-1]) else ordered[0]
        high = tame[-1] if stop < len(ordered) and _is_far(ordered[stop], tame) else ordered[-1]
        if low > ordered[0] or high < ordered[-1]:
            values = column.values.astype(float, copy=False).clip(-HUGE, HUGE)
            found.append(WildValues(column, np.flatnonzero((values < low) | (values > high)), float(low), float(high)))
    return found


def _is_far(value: float, others: Numbers) -> bool:
    """Above them by several times their range, and by a larger factor than a log-normal tail would give."""
    if value - others[-1] <= _GAP * (others[-1] - others[0]):
        return False
    if -others[0] > others[-1] / 10:  # they are no amounts
        return True
    positive = others[others > 0]
    middle, top, logarithm = np.log([positive[len(positive) // 2], positive[-1], value])
    return bool(logarithm - top > (top - middle) * (1 + _FEW / len(positive)))


def _with_a_gap(columns: Sequence[Column], count: int) -> Iterator[tuple[Column, Numbers]]:
    """A quick look at many columns at once, for those that may have wild values. Each comes with its sorted values."""
    for some in in_steps(columns, count) if count >= _FEWEST_ROWS else ():
        lines = np.sort(np.array([column.values for column in some], float), axis=1).clip(-HUGE, HUGE)
        known, own = np.count_nonzero(~np.isnan(lines), axis=1), np.arange(len(some))
        ranks = np.arange(count // 20 + 3)[:, None].clip(max=known // 20 + 2)
        tails = np.stack([-lines[own, ranks], lines[own, known - 1 - ranks]])  # each from its end inwards
        spans = tails[:, 1:] + tails[::-1, -1:]
        has_gap = ((-np.diff(tails, axis=1) > _GAP * spans) & (spans > 0)).any(axis=(0, 1))
        for at in np.flatnonzero(has_gap & (known >= _FEWEST_ROWS)).tolist():
            yield some[at], lines[at, : known[at]]


def wild_value_notes(table: Table) -> tuple[Note, ...]:
    """One note for all of them, if there are any."""
    found = wild_values(table)
    if not found:
        return ()
    rows = np.unique(np.concatenate([each.rows for each in found]))
    is_one = sum(len(each.rows) for each in found) == 1
    it = "it" if is_one else "them"
    places = "; ".join(map(_described, found[:_MOST_COLUMNS]))
    if len(found) > _MOST_COLUMNS:
        places += f"; and so on, in {len(found):,} columns of {_rows(rows)}"
    effect = f"The default scaling keeps {it} from upsetting the model."
    if table.with_role(Role.SEQUENCE) or table.with_role(Role.SERIES):
        effect = "In sequences, such a value can upset the model."
    text = (
        f"{'A value lies' if is_one else 'Some values lie'} far from the rest: {places}. {effect} "
        f"If {'it is a slip' if is_one else 'they are slips'}, correct {it} in the file and open that again."
    )
    return (Note(text, _as_missing(table, found), tuple(each.column.name for each in found), about_values=True),)


def _described(wild: WildValues) -> str:
    texts = [number_text(value) for value in wild.values]
    values = joined(texts) if len(texts) <= _MOST_ROWS else f"{texts[0]} to {texts[-1]}"
    return f"“{wild.column.name}” is {values} in {_rows(wild.rows)}, and otherwise {wild.low:.6g} to {wild.high:.6g}"


def _rows(rows: Indices) -> str:
    if len(rows) > _MOST_ROWS:
        return f"{counted(len(rows), 'rows')} (the first is row {rows[0] + 1:,})"
    return f"{'row' if len(rows) == 1 else 'rows'} {joined(str(row + 1) for row in rows.tolist())}"


def _as_missing(table: Table, found: list[WildValues]) -> tuple[Remedy, ...]:
    """For the usual codes, which the reader offers, and only in the columns where they are wild."""
    choices = (choice.options for setting in table.settings for choice in setting.choices)
    remedies = []
    for code in dict.fromkeys(options.missing[-1] for options in choices if options and options.missing):
        if names := tuple(each.column.name for each in found if code in map(number_text, each.values)):
            remedies.append(Remedy(f"Read {code} as missing", edit=MarkMissing(names, (code,))))
    return tuple(remedies)
