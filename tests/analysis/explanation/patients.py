"""Made-up patients whose risk rises with bilirubin, edema and visits, and has nothing to do with the other columns."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from lvqstudio.model.encoding.features import Feature
from lvqstudio.model.training.pipeline import train
from lvqstudio.model.unused import UnusedColumns
from tests.tables import recipe, table_of


def patients(count=400, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "bilirubin (mg/dl)": np.exp(rng.normal(0.6, 1, count)).round(1) + 0.1,
            "edema": rng.choice([0, 0.5, 1], count, p=[0.6, 0.2, 0.2]),
            "visits": rng.poisson(9, count),
            "height": rng.normal(170, 9, count).round(1),
            "ward": rng.choice(["north", "south", "east"], count),
        }
    )
    logits = 1.8 * np.log(frame["bilirubin (mg/dl)"]) + 3 * frame["edema"] + 0.4 * (frame["visits"] - 9) - 3.4
    return frame, np.where(rng.logistic(size=count) < logits, "dead", "alive")


FRAME, OUTCOMES = patients()
TABLE = table_of(FRAME, OUTCOMES)


@cache
def model_of(algorithm="mrslvq", **settings):
    return train(TABLE, recipe(algorithm, **settings))


@cache
def with_a_wild_cell():
    """The table in which one bilirubin is 9999, and its model."""
    frame = FRAME.copy()
    frame.loc[0, "bilirubin (mg/dl)"] = 9999
    table = table_of(frame, OUTCOMES)
    return table, train(table, recipe("mrslvq"))


@cache
def with_unused_columns():
    """As if Automatic had dropped the two columns that tell nothing."""
    start = train(table_of(FRAME.drop(columns=["height", "ward"]), OUTCOMES), recipe("mrslvq"))
    columns = [TABLE.column("height"), TABLE.column("ward")]
    features = tuple(Feature.of(column, slice(None)) for column in columns)
    members = [np.flatnonzero(start.winners(TABLE) == at) for at in range(len(start.codebook))]
    return replace(start, unused=UnusedColumns.typical(columns, features, np.array([3, 4]), members))
