"""Tables of the four shapes. SEED makes other ones, so that nothing can be tuned to these."""

import os
import tempfile
from functools import cache
from pathlib import Path

import pandas as pd
from sklearn.datasets import make_classification

SEED = int(os.environ.get("SEED", "0"))
# rows, columns, classes
SHAPES = {"small": (500, 12, 3), "long": (1_000_000, 20, 3), "wide": (200, 20_000, 2), "many": (30_000, 20, 300)}
FOLDER = tempfile.TemporaryDirectory()


def frame(rows, columns, classes):
    """Overlapping classes of two clusters each, with correlated and useless columns."""
    telling = max(min(columns // 2, 40), 10)
    x, y = make_classification(
        rows,
        columns,
        n_informative=telling,
        n_redundant=min(columns - telling, columns // 10),
        n_classes=classes,
        class_sep=1.5,
        random_state=SEED,
    )
    return pd.DataFrame(x.round(4)).add_prefix("v").join(pd.Series(y, name="class").map("c{}".format))


@cache
def file(rows, columns, classes):
    frame(rows, columns, classes).to_csv(path := Path(FOLDER.name, f"{rows}x{columns}x{classes}.csv"), index=False)
    return path


@cache
def later_file(*shape):
    """The same cases measured a little higher, so that a validation does not leave them out as trained on."""
    later = pd.read_csv(file(*shape), index_col="class")
    (later + 0.01).round(4).to_csv(path := file(*shape).with_suffix(".later.csv"))
    return path


@cache
def files_to_join(*shape):
    """The features, and the classes in another order, each with an ID."""
    whole = pd.read_csv(file(*shape)).rename("P{}".format).rename_axis("id")
    paths = [file(*shape).with_suffix(f".{part}.csv") for part in ("features", "classes")]
    whole.pop("class").sample(frac=1, random_state=SEED).to_csv(paths[1])
    whole.to_csv(paths[0])
    return paths
