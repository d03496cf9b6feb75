"""Models of every shape, and rows that try them."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.data.from_pandas import from_frame
from lvqstudio.model.decision import DecisionRule, OperatingPoint
from lvqstudio.model.training.pipeline import train
from tests.tables import recipe, table_of, with_unused

CLASSES = ("=1+1", 'a,"b', "<b>x</b>")
RECIPES = [
    *((name, {"prototypes_per_class": 1} if name == "hierarchical" else {}) for name in VARIANTS),
    *(("lvq1", {"distance": name}) for name in ("manhattan", "cosine")),
    *(("glvq", {"scaling": name}) for name in ("none", "range", "robust")),
    *(("grlvq", {"spectrum": name}) for name in ("snv", "derivative", "second_derivative", "snv_derivative")),
    ("lgmlvq", {"local": "prototype", "rank": 2, "prototypes_per_class": 2}),
    ("glvq", {"scaling": "standard", "class_weights": {CLASSES[0]: 5}}),
    ("mrslvq", {"class_departure": 1, "class_weights": {CLASSES[0]: 5}, "prototypes_per_class": 2}),
    ("knn", {"distance": "manhattan", "neighbours": 4}),
    ("hierarchical", {"prototypes_per_class": 1, "distance": "manhattan"}),
]
every_recipe = {"argvalues": range(len(RECIPES)), "ids": [" ".join([n, *map(str, s.values())]) for n, s in RECIPES]}


def mixed(count, seed, sites=("north", "South", "007")):
    """Broken bands, numbers, dates and categories, with gaps. Each class has two clusters, to suit a hierarchy."""
    rng, y = np.random.default_rng(seed), np.arange(count) % 3
    side = rng.choice([-1, 1], (count, 1))
    bands = rng.normal(size=(count, 9)) + 3 * side * np.cos(np.outer(y + 1, np.arange(9)))
    frame = pd.DataFrame(bands, columns=[f"{900 + 5 * at + 40 * (at > 6)} nm" for at in range(9)])
    frame.insert(2, "site", rng.choice(sites, count))
    frame.insert(5, "=mass", -5000 + 300 * (rng.normal(size=count) + y))
    frame["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 400, count) + 50 * y, "D")
    frame["constant"] = 4.0
    frame = frame.mask(rng.random(frame.shape) < 0.08)
    return frame.assign(empty=np.nan, numbers=rng.choice(["yes", "no"], count)), np.array(CLASSES)[y]


@cache
def trained(at):
    """By a position in RECIPES, or by a method's name."""
    name, settings = (at, {}) if isinstance(at, str) else RECIPES[at]
    return train(table_of(*mixed(240, 0)), recipe(name, epochs=8, **settings))


UNUSED = ["site", "910 nm", "day", "empty"]


@cache
def narrowed(name="mrslvq"):
    """As Automatic makes one, whatever it would choose: with unused columns, offsets, learned scales and intercepts."""
    frame, y = mixed(240, 0)
    method = recipe(name, class_weights={CLASSES[1]: 5}, prototypes_per_class=2)
    return with_unused(train(table_of(frame.drop(columns=UNUSED), y), method), table_of(frame, y))


def new_rows(seed, count=40):
    """With an unseen category, gaps where training had none, a spectrum that is all gaps, and values far out."""
    frame = mixed(count, seed + 1, ("north", "South", "007", "elsewhere"))[0]
    frame.loc[0, frame.columns.str.endswith("nm")] = np.nan
    frame.loc[1, "numbers"] = None
    frame.loc[2, ["=mass", "constant", "empty"]] = 1e5
    frame.loc[3, ["900 nm", "905 nm", "980 nm"]] = np.nan
    return from_frame(frame)


@st.composite
def rules(draw):
    costs = np.random.default_rng(draw(st.integers(0, 99))).uniform(0.5, 4, (3, 3)) * (1 - np.eye(3))
    positive = draw(st.none() | st.integers(0, 2))
    threshold = None if positive is None else draw(st.sampled_from([None, 0.0, 0.1, 0.35, 0.8]))
    point = OperatingPoint(positive, threshold, draw(st.sampled_from([None, 0.55, 0.7, 0.95])))
    return DecisionRule(draw(st.sampled_from([None, costs])), point)


def with_rule(model, costs=None, **point):
    return replace(model, rule=DecisionRule(costs, OperatingPoint(**point)))
