"""Which column of a later file is which column of the training file."""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher

import numpy as np

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.matching.distributions import distance, label_shares, quantiles
from lvqstudio.data.matching.schema import Schema, Source, Use
from lvqstudio.data.matching.units import name_and_unit
from lvqstudio.data.table import Table
from lvqstudio.data.values.labels import loosely, positions

_MOST_COMPARISONS = 2000
_FEWEST_ROWS = 10
_LIKELY = 0.6


def pair_columns(schema: Schema, table: Table, given: Mapping[str, str]) -> dict[str, str]:
    """The table's name for each source that it has. No two share a column, as “pH” and “PH” might."""
    pairs = {ours: theirs for ours, theirs in given.items() if theirs in table.by_name}
    left = [source for source in schema.sources if source.name not in pairs and given.get(source.name) != ""]
    if not table.named and (ordered := _in_order(schema, table)):
        return {source.name: ordered[source.name] for source in left if source.name in ordered} | pairs
    taken = set(pairs.values())
    pairs |= {source.name: source.name for source in left if source.name in table.by_name and source.name not in taken}
    known = set(schema.names) - {source.name for source in schema.sources}  # these are other columns of training
    for as_prepared, is_bare in ((False, False), (True, False), (False, True), (True, True)):
        if not (left := [source for source in left if source.name not in pairs]):
            break
        taken = set(pairs.values()) | known
        free = [name for name in table.by_name if name not in taken]
        ours = [source.prepared_name if as_prepared else source.name for source in left]
        theirs = free
        if is_bare:
            ours, theirs = ([name_and_unit(name)[0] for name in names] for names in (ours, free))
        found = positions(ours, theirs)
        claims = np.bincount(found + 1)
        for source, at in zip(left, found.tolist(), strict=True):
            if at >= 0 and claims[at + 1] == 1 and (not is_bare or theirs.count(theirs[at]) == 1):
                pairs[source.name] = free[at]
    return pairs


def _in_order(schema: Schema, table: Table) -> dict[str, str]:
    """A file without names has the columns of training in their order, perhaps without the class or all unused."""
    classes = {source.name for source in schema.sources if source.use is Use.CLASS}
    needed = [source.name for source in schema.sources if source.use is Use.INPUT]
    with_class = [source.name for source in schema.sources if source.use in (Use.INPUT, Use.CLASS)]
    for names in (schema.names, [name for name in schema.names if name not in classes], needed, with_class):
        if len(names) == len(table.columns):
            return dict(zip(names, table.by_name, strict=True))
    return {}


def suggest_columns(lacking: Sequence[Source], free: Sequence[Column]) -> dict[str, str]:
    """The likeliest free column for each source, by its name and its distribution."""
    if len(lacking) * len(free) > _MOST_COMPARISONS:
        return {}
    scores = []
    for column in free:
        points = quantiles(column.values) if column.kind is Kind.NUMERIC else np.empty(0)
        is_long = np.count_nonzero(~column.is_missing()) >= _FEWEST_ROWS
        for source in lacking:
            by_name = max(_name_likeness(name, column.name) for name in (source.name, source.prepared_name))
            by_values = 0.0
            if source.labels and (labels := list(label_shares(column))):
                # Many columns are coded 0 and 1, so only words say which one this is.
                by_values = float(np.mean(positions(labels, list(source.labels)) >= 0)) / (3 if len(points) else 1)
            elif source.quantiles and len(points) and is_long:
                by_values = max(0, 1 - 1.6 * distance(source.quantiles, points))
            if max(by_name, by_values) >= _LIKELY:
                scores.append((by_name + by_values, source.name, column.name))
    pairs: dict[str, str] = {}
    for _, ours, theirs in sorted(scores, reverse=True):
        if ours not in pairs and theirs not in pairs.values():
            pairs[ours] = theirs
    return pairs


def _name_likeness(one: str, other: str) -> float:
    short, long = sorted((loosely(name_and_unit(name)[0]) for name in (one, other)), key=len)
    if [c for c in short if c.isdigit()] != [c for c in long if c.isdigit()]:
        return 0  # x1 is not x2
    letters = iter(long)
    is_abbreviation = len(short) > 1 and short[0] == long[0] and all(letter in letters for letter in short)
    ratio = SequenceMatcher(None, short, long).ratio()
    return max(ratio if ratio > 0.75 else 0, 0.8 if is_abbreviation or (len(short) > 2 and short in long) else 0)
