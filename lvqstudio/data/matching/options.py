"""Reading the values of --match, which make sense only beside the file that they are about."""

from collections.abc import Iterable, Mapping, Sequence

from lvqstudio.data.matching.distributions import label_shares
from lvqstudio.data.matching.labels import accepted_labels
from lvqstudio.data.matching.matching import Matching, name_and_factor, splits, typed_factor
from lvqstudio.data.matching.pairing import pair_columns
from lvqstudio.data.matching.schema import Schema, Source
from lvqstudio.data.table import Table
from lvqstudio.data.values.labels import positions
from lvqstudio.errors import InputError
from lvqstudio.phrases import listed, shown

_FORMS = "THEIRS=OURS for a column, THEIRS*10=OURS or THEIRS/10=OURS with a factor, or COLUMN:THEIRS=OURS for a label"


def parse_matching(texts: Sequence[str], schema: Schema, table: Table, only_columns: bool = False) -> Matching:
    if not texts:
        return Matching()
    ours = {source.prepared_name: source for source in schema.sources} | {s.name: s for s in schema.sources}
    matching, about_labels = Matching(), []
    for text in texts:
        if found := _column(text, ours, table):
            matching |= found
        else:
            about_labels.append(text)
    if only_columns:
        return matching
    pairs = pair_columns(schema, table, matching.columns)
    by_name = {pairs[source.name]: source for source in schema.sources if source.name in pairs} | ours
    for text in about_labels:
        if not (found := _label(text, by_name) or _bare_label(text, schema.sources, pairs, table)):
            raise InputError(
                f"The match {shown(text)} fits no column or label. Write {_FORMS}. {table.name} has "
                f"{listed(table.by_name)}, and the model takes {listed(source.name for source in schema.sources)}."
            )
        matching |= found
    return matching


def _find(name: str, among: Iterable[str]) -> str | None:
    names = list(among)
    [at] = positions([name], names)
    return None if at < 0 else names[at]


def _column(text: str, ours: Mapping[str, Source], table: Table) -> Matching | None:
    for left, right in splits(text, "="):
        if (found := _find(right, ours)) is None:
            continue
        name = ours[found].name
        if theirs := _find(left, table.by_name):
            return Matching({name: theirs})
        if not left:
            return Matching({name: ""})
        if parts := name_and_factor(left):
            theirs = _find(parts[0], table.by_name)
            if theirs or _find(parts[0], [name, found]):
                return Matching({name: theirs} if theirs else {}, {name: typed_factor(*parts[1:])})
    return None


def _label(text: str, by_name: Mapping[str, Source]) -> Matching | None:
    for column, rest in splits(text, ":"):
        if (found := _find(column, by_name)) is None or not (ways := list(splits(rest, "="))):
            continue
        source = by_name[found]
        for theirs, label in ways:
            if theirs and (known := _find(label, accepted_labels(source)) if label else "") is not None:
                return Matching(labels={source.name: {theirs: known}})
        if source.labels:
            raise InputError(
                f"In training, “{source.name}” has no label {shown(ways[-1][1])}. It has {listed(source.labels)}."
            )
        return Matching(labels={source.name: dict(ways[:1])})
    return None


def _bare_label(text: str, sources: Sequence[Source], pairs: Mapping[str, str], table: Table) -> Matching:
    """THEIRS=OURS with no column, for each column in which the one is unknown and the other is known."""
    labels = {}
    for source in (source for source in sources if source.labels and source.name in pairs):
        column, known = table.column(pairs[source.name]), accepted_labels(source)
        for left, right in splits(text, "="):
            theirs, label = _find(left, label_shares(column)), _find(right, known)
            if theirs and label and not _find(theirs, known):
                labels[source.name] = {theirs: label}
    return Matching(labels=labels)
