"""Made-up data for the tests."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lvqstudio.analysis.runs.run import Experiment
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.data.from_pandas import from_frame
from lvqstudio.data.io.reading import read_table, read_text
from lvqstudio.data.roles.assignment import assign_roles
from lvqstudio.data.roles.options import RoleOptions
from lvqstudio.data.samples import SAMPLES
from lvqstudio.engine.dataset import Bounds, Dataset
from lvqstudio.model.encoding.features import Feature
from lvqstudio.model.task import Task
from lvqstudio.model.training.training import Recipe
from lvqstudio.model.unused import UnusedColumns

SAMPLE_PATHS = {sample.path.stem: sample.path for sample in SAMPLES}


def last(snapshots):
    return list(snapshots)[-1]


def sample(name):
    return read_table(SAMPLE_PATHS[name])


def blobs(count=90, width=4, classes=3, gap=3.0, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(count) % classes
    return rng.normal(size=(count, width)) + gap * np.eye(classes, width)[y], y


def engine_rows(x, y, weights=None, dtype=np.float32, blocks=(), bounded=True):
    x = np.array(x, dtype)
    low, high = (x.min(axis=0), x.max(axis=0)) if bounded else np.full((2, x.shape[1]), [[-1e9], [1e9]], dtype)
    bounds = Bounds(low, high, np.array(blocks, np.intp).reshape(-1, 2))
    return Dataset(x, np.asarray(y, np.intp), np.ones(len(y)) if weights is None else weights, max(y) + 1, bounds)


def table_of(x, y, **roles):
    frame = pd.DataFrame(x).rename(columns=lambda name: f"x{name}" if isinstance(name, int) else name)
    return assign_roles(from_frame(frame.assign(label=[str(value) for value in y])), "label", **roles)


def recipe(algorithm, seed=0, start=None, **values):
    variant = VARIANTS[algorithm]
    return Recipe(variant, variant.settings(values), seed, start)


def with_unused(model, table):
    """The model as if it had been offered all the table's features, and had kept its own."""
    task, used = Task.of(table), {feature.name for feature in model.encoding.inputs}
    places = np.flatnonzero([column.name not in used for column in task.features])
    columns = [task.features[at] for at in places]
    features = tuple(Feature.of(column, task.rows) for column in columns)
    members = [np.flatnonzero(task.y == label) for label in model.codebook.labels]
    return replace(model, unused=UnusedColumns.typical(columns, features, places, members))


def spectra(count=120, seed=0):
    """Two classes of curves on drifting baselines. One has an extra peak at 950 nm."""
    rng, bands, y = np.random.default_rng(seed), np.arange(850, 1050, 5), np.arange(count) % 2
    curves = 3 * np.exp(-(((bands - 900) / 40) ** 2)) + 0.5 * y[:, None] * np.exp(-(((bands - 950) / 15) ** 2))
    curves += rng.normal(size=(count, 1)) + 0.02 * rng.normal(size=curves.shape)
    return table_of(pd.DataFrame(curves, columns=[f"{band} nm" for band in bands]), y)


def run_of(table, recipe, plan):
    experiment = Experiment(table, recipe, plan)
    list(experiment)
    return experiment.result()


def documents(count=60, seed=0):
    """Notes of three kinds, each with a few words of its own among common ones."""
    rng, common = np.random.default_rng(seed), [f"word{at}" for at in range(40)]
    own = {
        "cough": ["wheeze", "sputum", "chest"],
        "rash": ["itch", "skin", "blister"],
        "sprain": ["ankle", "twist", "limp"],
    }
    labels = [list(own)[at % 3] for at in range(count)]
    texts = [" ".join(rng.permutation([*rng.choice(common, 12), *rng.choice(own[label], 2)])) for label in labels]
    return pd.DataFrame({"note": texts, "complaint": labels})


def gestures(count=45, seed=0):
    """A row for each frame. The classes differ in the order of a rise and a dip, whose timing varies."""
    rng, parts = np.random.default_rng(seed), []
    for at in range(count):
        time = np.linspace(0, 1, rng.integers(12, 25)) ** rng.uniform(0.6, 1.6)
        height = np.sin(2 * np.pi * time) * (1, -1, 0)[at % 3]
        values = {"height": height, "speed": np.cos(np.pi * time)}
        noisy = {name: (each + 0.15 * rng.normal(size=len(time))).round(3) for name, each in values.items()}
        label = ("rise first", "dip first", "flat")[at % 3]
        parts.append(pd.DataFrame({"take": f"t{at}", "step": np.arange(len(time)), **noisy, "gesture": label}))
    return pd.concat(parts, ignore_index=True)


def read_frame(frame, **roles):
    return RoleOptions(**roles).applied(read_text(frame.to_csv(index=False), "made up.csv"))


def towns():
    """Of its 230 towns, the last 30 have one row each and are too rare for a dimension of their own."""
    codes = np.concatenate([np.tile(np.arange(200), 4), np.arange(200, 230)])
    x, y = blobs(len(codes), width=2, classes=2)
    return pd.DataFrame({"town": [f"town {code}" for code in codes], "size": x[:, 0], "kind": np.array(["a", "b"])[y]})


def hospital_workbook(path, count=80, seed=0):
    """Measurements, a list of codes and outcomes on three sheets. The last patient has no outcome."""
    rng = np.random.default_rng(seed)
    status = np.resize([0, 1, 2, 2], count)
    baseline = {
        "PatientID": [f"P{at:03}" for at in range(count)],
        "Age": np.where(np.arange(count) % 40 < 3, 16, rng.uniform(18, 80, count).round(1)),
        "Sex": rng.integers(1, 3, count),
        "Bilirubin": (1 + 4 * (status == 2) + rng.random(count)).round(2),
        "Platelets": np.where(np.arange(count) % 20 == 7, 0, rng.integers(20, 400, count)),
        "Albumin": rng.uniform(2, 5, count).round(2),
    }
    outcomes = pd.DataFrame({"Patient ID": [f"p{at}" for at in range(count)], "Status": status})
    with pd.ExcelWriter(path, engine="xlsxwriter") as book:
        pd.DataFrame(baseline).to_excel(book, sheet_name="Baseline", index=False)
        codes = {"Variable": ["Status", "Platelets"], "Codes": ["0=alive 1=transplant 2=dead", "0=missing"]}
        pd.DataFrame(codes).to_excel(book, sheet_name="Codes", index=False)
        outcomes[:-1].sample(frac=1, random_state=seed).to_excel(book, sheet_name="Outcomes", index=False)
    return path
