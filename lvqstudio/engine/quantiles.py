"""Quantiles of many lines at once, leaving out NaN. NumPy's nanquantile loops over the lines in Python."""

from collections.abc import Sequence

import numpy as np

from lvqstudio.engine.arrays import Floats, Indices


def quantiles(lines: Floats, levels: Sequence[float], exact: bool = False) -> Floats:
    """One line per level and one column per line of the input; NaN where that is all NaN.

    If `exact`, each is one of the values, and never lies between two.
    """
    ordered = np.sort(lines, axis=1)
    return ordered_quantiles(ordered, lines.shape[1] - np.isnan(ordered).sum(axis=1), levels, exact)


def ordered_quantiles(ordered: Floats, counts: Indices, levels: Sequence[float], exact: bool = False) -> Floats:
    """The same for sorted lines, each of which begins with so many numbers."""
    places = np.array(levels)[:, None] * np.maximum(counts - 1, 0)
    below = ordered[np.arange(len(ordered)), np.floor(places).astype(int)]
    if exact:
        return np.asarray(below)
    above = ordered[np.arange(len(ordered)), np.ceil(places).astype(int)]
    return np.asarray(below + (above - below) * (places % 1))
