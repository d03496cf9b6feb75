"""Made-up infrared spectra, which can be measured on any grid."""

import numpy as np
import pandas as pd

from tests.tables import table_of

GRID = np.arange(3600, 1599, -10.0)
PEAK = 2920


def measured(grid=GRID, count=60, seed=0, unit=" cm-1", drift=0.02):
    """The class “fat” has an extra peak. The same seed gives the same samples on every grid."""
    rng, y = np.random.default_rng(seed), np.arange(count) % 2

    def peak(at, width):
        return np.exp(-(((np.asarray(grid, float) - at) / width) ** 2))

    heights = 1 + 0.05 * rng.normal(size=(3, count, 1))
    curves = heights[0] * peak(3300, 150) + heights[1] * peak(1750, 60) + 0.3 * heights[2] * y[:, None] * peak(PEAK, 50)
    curves += drift * (rng.normal(size=(count, 1)) + rng.normal(size=(count, 1)) * (np.asarray(grid) - 2600) / 1000)
    curves += 0.002 * rng.normal(size=curves.shape)
    frame = pd.DataFrame(curves, columns=[f"{position:.10g}{unit}" for position in grid])
    return frame.assign(label=np.array(["lean", "fat"])[y])


def as_table(frame):
    return table_of(frame.drop(columns="label"), frame["label"])
