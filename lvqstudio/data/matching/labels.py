"""A later file's labels, as those of training."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.matching.distributions import FEWEST_VALUES, label_shares
from lvqstudio.data.matching.schema import Source, Use
from lvqstudio.data.values.cell_text import MISSING_WORDS, is_failed_value, is_missing
from lvqstudio.data.values.convert import coded, convert, recoded
from lvqstudio.data.values.labels import loosely, positions
from lvqstudio.data.values.numbers import PLAIN_NUMBER, parse_number

_FEW_LABELS = 3
_CLEARLY_COMMONER = 0.15


def is_word(text: str) -> bool:
    return not (parse_number(text) or is_missing(text) or is_failed_value(text))


def word_share(column: Column) -> float:
    """The share of words among its words and numbers, even if the words were read as missing."""
    numbers = 0
    if column.kind is Kind.NUMERIC:
        if column.typed is None or column.typed.kind is Kind.NUMERIC:
            return 0
        missing = column.is_missing()
        numbers, column = int((~missing).sum()), column.typed.take(missing)
    codes, texts = coded(column)
    counts = np.bincount(codes + 1, minlength=len(texts) + 1)[1:].tolist()
    words = sum(count for text, count in zip(texts, counts, strict=True) if is_word(text))
    numbers += sum(count for text, count in zip(texts, counts, strict=True) if parse_number(text))
    return words / (words + numbers or 1)


def accepted_labels(source: Source) -> list[str]:
    """A file may have a label as the steps name it. A number could mean either, and so must be as training had it."""
    named = (label for label in source.labels.values() if not PLAIN_NUMBER.fullmatch(label))
    return list(dict.fromkeys([*source.labels, *named, *source.missing_codes]))


def relabelled(column: Column, source: Source, given: Mapping[str, str]) -> Column:
    """With the labels that were given, and with the others spelt as in training."""
    column, known = convert(column, Kind.NOMINAL), accepted_labels(source)
    targets = list(given.values())
    found = positions(column.levels, list(given)).tolist()
    labels = [level if at < 0 else targets[at] for level, at in zip(column.levels, found, strict=True)]
    labels = [
        label if at < 0 else known[at] for label, at in zip(labels, positions(labels, known).tolist(), strict=True)
    ]
    if source.labels:  # training has settled whether NA is a label
        labels = ["" if label in MISSING_WORDS and label not in known else label for label in labels]
    return with_labels(column, labels)


def with_labels(column: Column, labels: list[str]) -> Column:
    """A new label for each level. The empty one makes it missing."""
    levels = tuple(dict.fromkeys(filter(None, labels)))
    return (
        column
        if levels == column.levels
        else replace(column, values=recoded(column.values, labels, levels), levels=levels)
    )


def unknown_labels(column: Column, source: Source, given: Iterable[str]) -> list[str]:
    """The column's labels that training did not have. Of a numeric source, these are its codes."""
    labels = list(label_shares(column)) if source.labels else []
    found = positions(labels, [*accepted_labels(source), *given])
    return [label for label, at in zip(labels, found.tolist(), strict=True) if at < 0 and not is_missing(label)]


def is_coded_otherwise(column: Column, source: Source, unknown: list[str]) -> bool:
    """Whether the unknown labels are plainly other names for those of training, and not new or rare values."""
    if not unknown:
        return False
    shares = label_shares(column)
    if source.prepared_kind is Kind.NUMERIC and sum(shares[label] for label in unknown if is_word(label)) > 0.5:
        return True
    if len(shares) < 2 or np.count_nonzero(~column.is_missing()) < FEWEST_VALUES:
        return False
    if all(map(PLAIN_NUMBER.fullmatch, [*shares, *source.labels])) and len(shares) == len(source.labels) == 2:
        return shares[unknown[0]] > 0.1  # 0 and 1 for 1 and 2
    if len(unknown) < len(shares):
        return False
    # Many new labels, such as other hospitals, are new categories, and get their flag.
    are_few = len(shares) == len(source.labels) <= _FEW_LABELS and source.prepared_kind is Kind.NOMINAL
    return source.use is Use.CLASS or are_few or bool(_by_initials(shares, source))


def _by_initials(labels: Iterable[str], source: Source) -> dict[str, str]:
    alike = {
        theirs: [
            ours for ours, last in source.labels.items() if _begin_alike(theirs, ours) or _begin_alike(theirs, last)
        ]
        for theirs in labels
    }
    return {theirs: ours[0] for theirs, ours in alike.items()} if all(len(ours) == 1 for ours in alike.values()) else {}


def suggest_labels(column: Column, source: Source) -> dict[str, str]:
    """Ours for each of their labels: by its first letters, by the order of codes, or by how common it is."""
    shares = {label: share for label, share in label_shares(column).items() if label not in source.missing_codes}
    ours = list(source.labels)
    if pairs := _by_initials(shares, source):
        return pairs
    if len(shares) != len(ours):
        return {}
    if all(map(PLAIN_NUMBER.fullmatch, [*shares, *ours])):
        return dict(zip(sorted(shares, key=float), sorted(ours, key=float), strict=True))
    our_shares = {label: source.shares.get(last, 0) for label, last in source.labels.items()}
    if any(np.diff(sorted(each.values())).min(initial=1) < _CLEARLY_COMMONER for each in (shares, our_shares)):
        return {}
    return dict(zip(sorted(shares, key=shares.__getitem__), sorted(ours, key=our_shares.__getitem__), strict=True))


def _begin_alike(one: str, other: str) -> bool:
    short, long = sorted((loosely(one), loosely(other)), key=len)
    return short.isalpha() and long.startswith(short)
