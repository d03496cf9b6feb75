"""Pairing the IDs or labels of two tables, which people seldom type quite alike."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lvqstudio.data.column import Column, Indices, Kind
from lvqstudio.data.values.convert import coded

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
    (our_codes, our_ids), (their_codes, their_ids) = coded(ours), coded(theirs)
    places = _index(our_ids).get_indexer(_index(their_ids))
    loosely = _pair_loosely(our_ids, their_ids, places)
    places = np.where(places >= 0, places, len(our_ids) + np.arange(len(places)))
    return our_codes.astype(np.intp), np.append(places, -1)[their_codes], loosely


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
