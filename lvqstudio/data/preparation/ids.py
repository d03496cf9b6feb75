"""Pairing the IDs or labels of two tables, which people seldom type quite alike."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lvqstudio.data.column import Column, Indices, Kind
from lvqstudio.data.options import FILE_COLUMN
from lvqstudio.data.roles.stems import FILE_ENDING, stems
from lvqstudio.data.values.convert import coded, recoded

Coding = tuple[NDArray[Any], Sequence[str]]  # each row's index into the distinct IDs, and those

_SPACES = re.compile(r"[\s\u200b]+")
_LEADING_ZEROS = re.compile(r"(?<![\d.,])0+(?=\d)")


def loose_text(text: str) -> str:
    """The same for texts that differ only in letter case or spacing."""
    return _SPACES.sub("", unicodedata.normalize("NFKC", text).casefold())


def loose_id(text: str) -> str:
    """As `loose_text`, and the same for 007 and 7."""
    return _LEADING_ZEROS.sub("", loose_text(text))


def pair_ids(ours: Column, theirs: Column) -> tuple[Indices, Indices, int]:
    """A code for each row of both columns, equal where the IDs are and -1 where there is none.

    The third value counts the IDs that were paired although they are written differently.
    """
    if ours.kind is theirs.kind and ours.kind in (Kind.NUMERIC, Kind.DATE):
        codes = pd.factorize(np.concatenate([ours.values, theirs.values]))[0]
        return codes[: len(ours.values)], codes[len(ours.values) :], 0
    our_coding, their_coding = coded(ours), coded(theirs)
    if names_files(ours):
        our_coding, their_coding = _as_listed(our_coding, their_coding)
    elif names_files(theirs):
        their_coding, our_coding = _as_listed(their_coding, our_coding)
    (our_codes, our_ids), (their_codes, their_ids) = our_coding, their_coding
    places = _index(our_ids).get_indexer(_index(their_ids))
    loosely = _pair_loosely(our_ids, their_ids, places)
    places = np.where(places >= 0, places, len(our_ids) + np.arange(len(places)))
    return our_codes.astype(np.intp), np.append(places, -1)[their_codes], loosely


def names_files(column: Column) -> bool:
    return column.name == FILE_COLUMN and column.kind in (Kind.TEXT, Kind.NOMINAL)


def _as_listed(files: Coding, listed: Coding) -> tuple[Coding, Coding]:
    """Files' names as a sheet lists them: perhaps without their extension or sub-folder, or by their sample alone."""
    endings = {PurePosixPath(name).suffix.lower() for name in files[1]} - {""}

    def bare(name: str) -> str:
        stem, dot, ending = name.rpartition(".")
        is_ending = dot + ending.lower() in endings and not FILE_ENDING.search(name)
        return stem if is_ending else FILE_ENDING.sub("", name)

    def last_parts(names: Sequence[str], count: int) -> list[str]:
        return ["/".join(bare(name).replace("\\", "/").split("/")[-count:]) for name in names]

    def matches(form: tuple[Sequence[str], Sequence[str]]) -> int:
        known = set(map(loose_id, form[1]))
        return sum(loose_id(name) in known for name in form[0])

    forms: list[tuple[Sequence[str], Sequence[str]]] = [(files[1], listed[1])]
    if matches(forms[0]) == len(files[1]):
        return files, listed
    forms += [(last_parts(files[1], count), last_parts(listed[1], count)) for count in (3, 2, 1)]
    if not any(map(matches, forms)):
        forms.append((stems(forms[-1][0], 1), listed[1]))
    ours, theirs = max(forms, key=matches)
    return _under(files[0], ours), _under(listed[0], theirs)


def _under(codes: NDArray[Any], names: Sequence[str]) -> Coding:
    distinct = list(dict.fromkeys(names))
    return recoded(codes, names, distinct), distinct


def _index(ids: Sequence[str]) -> "pd.Index[Any]":
    index: pd.Index[Any] = pd.Index(np.array(ids, object), dtype="object")  # pandas' own strings would be a copy
    return index


def _pair_loosely(ours: Sequence[str], theirs: Sequence[str], places: NDArray[Any]) -> int:
    """Fill in the places of IDs that are still unpaired. Where a table has both 07 and 7, they are two IDs."""
    unpaired = np.flatnonzero(places < 0).tolist()
    if not unpaired or len(theirs) - len(unpaired) == len(ours):
        return 0
    our_keys, their_keys = list(map(loose_id, ours)), list(map(loose_id, theirs))
    our_counts, their_counts = Counter(our_keys), Counter(their_keys)
    index = {key: at for at, key in enumerate(our_keys) if our_counts[key] == 1 and their_counts[key] == 1}
    places[unpaired] = [index.get(their_keys[at], -1) for at in unpaired]
    return int((places[unpaired] >= 0).sum())
