"""IDs that name a subject and then a replicate, such as S1_1 and S1_2. The stem is the part that they share."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lvqstudio.data.column import Column
from lvqstudio.data.values.convert import coded, recoded
from lvqstudio.phrases import shown

_FEW_SUFFIXES, _MOST_SUFFIXES = 4, 12
FILE_ENDING = re.compile(
    r"\.(txt|csv|tsv|dat|dpt|xye?|asc|prn|spc|spa|jdx|dx|raw|cel|mzml|wav|png|jpe?g|tiff?)(\.gz)?$", re.IGNORECASE
)
# After a separator, in brackets, or as letters after a number: S1_2, S1 rep 2, S1 (2), S1b, S1r2.
_LAST_PART = re.compile(
    r"([\s_.#/-]+(rep(licate)?|run|visit|day)[\s_.#-]+\d+|[\s_.#/-]+[^\W_]+|\s*\(\w+\)|(?<=\d)[^\W\d_]+\d*)$",
    re.IGNORECASE,
)


def stems(ids: Sequence[str], parts: int) -> list[str]:
    """Each ID without its last parts. One that has no more stays whole, as S1 does beside S1_2."""
    shortened = [FILE_ENDING.sub("", text[-200:]) for text in ids]
    for _ in range(parts):
        shortened = [_LAST_PART.sub("", text) or text for text in shortened]
    return shortened


def subjects_of(column: Column) -> tuple[NDArray[Any], Sequence[str]]:
    """Each row's subject as an index into their names, or -1."""
    codes, labels = coded(column)
    if not column.suffix_parts:
        return codes, labels
    shortened = stems(labels, column.suffix_parts)
    names = list(dict.fromkeys(shortened))
    return recoded(codes, shortened, names), names


def suffixes_recur(column: Column) -> bool:
    """Whether the same few endings serve many stems, as they do for replicates and not for the records of a site."""
    ids = coded(column)[1]
    shortened = stems(ids, column.suffix_parts)
    suffixes = {text[len(stem) :] for text, stem in zip(stems(ids, column.suffix_parts - 1), shortened, strict=True)}
    return len(suffixes) <= min(max(len(set(shortened)), _FEW_SUFFIXES), _MOST_SUFFIXES)


def subjects_note(group: Column) -> str:
    codes, subjects = subjects_of(group)
    count = len(np.unique(codes[codes >= 0]))
    kept = "a subject's rows are never split between training and testing."
    if group.suffix_parts:
        return (
            f"The IDs in “{group.name}” share {count:,} stems, such as {shown(subjects[0])}, which seem to name "
            f"subjects. These were taken as the groups, so {kept}"
        )
    return (
        f"“{group.name}” seems to name {count:,} subjects, some with several rows, so it was taken as the group. "
        f"It is not used for training, and {kept}"
    )
