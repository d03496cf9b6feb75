"""Named values, to be drawn as bars with the largest first."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lvqstudio.engine.arrays import Floats
from lvqstudio.phrases import percent

NOT_USED = "not used"

Side = tuple[str, int]  # a heading, and the class whose colour it takes


@dataclass(frozen=True, eq=False)
class Bars:
    """The content of a bar chart. `text` gives the label of the bar at an index."""

    names: Sequence[str]
    values: Floats
    text: Callable[[int], str]
    ranges: Floats | None = None  # a line of lower ends and a line of upper ends
    sides: tuple[Side, Side] | None = None  # what negative and positive values speak for
    classes: tuple[str, ...] = ()
    sum_layout: str = ""  # if the values add up to something, the format for the sum of those that have no room
    level: float | None = None  # a value to compare the bars with
    unused: int = 0  # so many, at the end, are of columns that the model does not use
    note: Callable[[int], str] | None = None  # a second label
    measure: str = "Value"  # the title of their axis
    factor: float = 1  # from the values to the numbers on that axis

    @classmethod
    def of_parts(
        cls, names: Sequence[str], parts: Floats, sides: tuple[Side, Side], classes: tuple[str, ...]
    ) -> "Bars":
        largest = float(np.abs(parts).max()) or 1
        layout = f"+,.{max(2 - math.floor(math.log10(largest)), 0)}f" if 1e-3 < largest < 1e9 else "+.3g"
        bars = cls(names, parts, lambda at: format(parts[at], layout), sides=sides, classes=classes, sum_layout=layout)
        return replace(bars, measure="Part of the difference in distance")

    @classmethod
    def of_shares(
        cls,
        names: Sequence[str],
        shares: Floats,
        ranges: Floats | None = None,
        unused: int = 0,
        note: Callable[[int], str] | None = None,
    ) -> "Bars":
        decimals = 0 if shares.max() > 0.1 else 1 if shares.max() > 0.01 else 2

        def text(at: int) -> str:
            return percent(shares[at], decimals) if at < len(shares) - unused else NOT_USED

        return cls(names, shares, text, ranges, unused=unused, note=note, measure="Importance (%)", factor=100)
