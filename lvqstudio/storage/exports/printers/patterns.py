"""Lists of indices that a formula can stand for, which keeps printed programs short."""

from typing import NamedTuple

import numpy as np

from lvqstudio.engine.arrays import Floats, Indices


class Pattern(NamedTuple):
    """Element i is first + step · (⌊i / repeat⌋ mod period)."""

    first: int
    step: int
    repeat: int
    period: int

    @classmethod
    def of(cls, values: Indices | Floats) -> "Pattern | None":
        values = values.ravel()
        if np.abs(values).max() > 2**31 - 1 or (values % 1).any():
            return None
        first, repeat = int(values[0]), int((values != values[0]).argmax())
        if not repeat:
            return cls(first, 0, 1, 1)
        distinct = values[::repeat]
        period = int((distinct[1:] == first).argmax()) + 1 if first in distinct[1:] else len(distinct)
        step = int(distinct[1]) - first
        fits = (first + step * (np.arange(len(values)) // repeat % period) == values).all()
        return cls(first, step, repeat, period) if fits else None
