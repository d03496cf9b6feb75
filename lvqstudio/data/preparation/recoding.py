"""From a list of values, with new names and in a new order, to the steps that bring it about."""

from collections import Counter
from collections.abc import Mapping, Sequence

from lvqstudio.data import limits
from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.preparation.columns import OrderLabels
from lvqstudio.data.preparation.steps import RenameLabels, SetKind
from lvqstudio.data.table import Step
from lvqstudio.data.values.convert import convert, natural_order
from lvqstudio.data.values.numbers import PLAIN_NUMBER
from lvqstudio.errors import InputError


def value_counts(columns: Sequence[Column]) -> dict[str, int]:
    """The cells with each value. One column's are in its own order."""
    counts: Counter[str] = Counter()
    for column in columns:
        if max(len(counts), column.distinct()) > limits.MAX_CLASSES:
            raise InputError(f"There are over {limits.MAX_CLASSES:,} different values, too many to name one by one.")
        labels = convert(column, Kind.NOMINAL)
        counts.update(dict(zip(labels.levels, labels.counts().tolist(), strict=True)))
    is_own_order = len(counts) == len(columns[0].levels)
    return {value: counts[value] for value in (counts if is_own_order else sorted(counts, key=natural_order))}


def recoding_steps(columns: Sequence[Column], new_names: Mapping[str, str], is_reordered: bool) -> list[Step]:
    """`new_names` has every value, in the order that is wanted."""
    changed = {old: new for old, new in new_names.items() if old != new}
    steps: list[Step] = [RenameLabels(column.name, changed) for column in columns if changed]
    are_numbers = all(map(PLAIN_NUMBER.fullmatch, new_names.values()))
    # Answers such as “agree” that are given scores become a scale.
    is_scored = are_numbers and not all(map(PLAIN_NUMBER.fullmatch, new_names))
    scales = tuple(c.name for c in columns if is_scored and c.role is Role.FEATURE)
    if scales:
        steps.append(SetKind(scales, Kind.NUMERIC))
    order = tuple(dict.fromkeys(new_names.values()))
    for column in columns if is_reordered else ():
        if column.name not in scales and not (are_numbers and column.kind is Kind.NUMERIC):
            steps.append(OrderLabels(column.name, order))
    return steps
