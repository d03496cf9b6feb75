"""Finding names and labels that are not typed quite alike."""

import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np

from lvqstudio.data.column import Indices
from lvqstudio.data.values.numbers import PLAIN_NUMBER, number_text


def positions(names: Iterable[str], among: Sequence[str]) -> Indices:
    """Where each name is, or -1. It may be written `loosely` if only one fits."""
    exact = {name: position for position, name in enumerate(among)}
    names = list(names)
    loose: dict[str, int] = {}
    if not exact.keys() >= set(names):
        for name, position in exact.items():
            key = loosely(name)
            loose[key] = -1 if key in loose else position
    return np.array([exact[name] if name in exact else loose.get(loosely(name), -1) for name in names], np.intp)


def loosely(name: str) -> str:
    """The same for names that differ only in case, width, spacing, a final full stop or a number's spelling."""
    if PLAIN_NUMBER.fullmatch(name):
        return number_text(float(name))
    letters = "".join(unicodedata.normalize("NFKC", name).replace("_", " ").casefold().split())
    if PLAIN_NUMBER.fullmatch(letters):  # 1_2 is not 12
        return " ".join(unicodedata.normalize("NFKC", name).replace("_", " ").split())
    letters = letters.removesuffix(".")
    return {"true": "1", "false": "0"}.get(letters, letters)
