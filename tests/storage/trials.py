"""Models of every shape, each with raw cells that try it, for the exports that calculate."""

import csv
import io
import os
import shutil
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lvqstudio import ReadOptions, load_model
from lvqstudio.data.column import Kind, Role
from lvqstudio.data.from_pandas import from_frame
from lvqstudio.data.io.reading import read_text
from lvqstudio.data.matching.later_file import read_later
from lvqstudio.data.options import DetectionLimit
from lvqstudio.data.preparation.columns import MarkMissing, RenameColumn, SetUnit
from lvqstudio.data.preparation.derive import Derive, Operation
from lvqstudio.data.preparation.replay import apply_step
from lvqstudio.data.preparation.rows import Comparison, KeepRows
from lvqstudio.data.preparation.spectra import LeaveOutRegion
from lvqstudio.data.preparation.split_ticks import SplitTicks
from lvqstudio.data.preparation.steps import (
    ChooseClass,
    CutIntoClasses,
    MergeLabels,
    ReadAsDates,
    RenameLabels,
    SetKind,
)
from lvqstudio.data.roles.assignment import SetRole
from lvqstudio.model.encoding.features import MOST_LEVELS
from lvqstudio.model.model import Model
from lvqstudio.model.training.pipeline import train
from lvqstudio.storage.exports.graph.graph import Graph
from tests.storage.helpers import RECIPES, every_recipe, narrowed, new_rows, trained, with_rule
from tests.tables import blobs, recipe, sample, spectra, table_of

NAMES = ["</script>", "=1+1", "*/", "??/", 'a"b\\', "two\nlines", "é字", "int", "<!--", "__proto__", "%s{0}", "/*"]
COSTS = np.array([[0, 3, 1], [1, 0, 2], [2.5, 1, 0]])
RULES = [
    {"positive": 1, "threshold": 0.3},
    {"certainty": 0.7},
    {"costs": COSTS, "positive": 2, "threshold": 0.6, "certainty": 0.6},
    {},
    {"costs": COSTS},
]


def program(*names):
    """The first that is installed. Only `.ci/run`, which installs them all, may not go without."""
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    return (pytest.fail if os.environ.get("LVQSTUDIO_NEEDS_TOOLS") else pytest.skip)(f"{names[0]} is not installed")


@dataclass(frozen=True, eq=False)
class Trial:
    model: Model
    frame: pd.DataFrame  # raw values; a missing one is NaN or empty

    @cached_property
    def graph(self):
        return Graph(self.model)

    @cached_property
    def cells(self):
        """A list of texts for each case, in the order of the graph's inputs. An empty case gets no answer."""
        frame = self.frame[[each.name for each in self.graph.inputs]].dropna(how="all")
        return frame.astype(str).where(frame.notna(), "").to_numpy().tolist()

    @cached_property
    def _cases(self):
        """What the product makes of a file of these cells."""
        names = [each.name for each in self.graph.inputs]
        text = as_csv([["row", *names], *([f"case {at}", *row] for at, row in enumerate(self.cells))])
        later = read_later(self.model.file_schema, lambda options: read_text(text, options=options))
        return later.cases()

    @property
    def table(self):
        return self._cases[0]

    @property
    def excluded(self):
        """Whether training would have left each case out."""
        return self._cases[1].tolist()

    @cached_property
    def values(self):
        """The cells as a program has them: numbers, days, a 1 or 0 for each tick, and the categories' texts."""
        values = {}
        for each, cells in zip(self.graph.inputs, map(pd.Series, zip(*self.cells, strict=True)), strict=True):
            if each.kind == "category":
                values[each.name] = cells
            elif each.kind == "ticks":
                for name, option in zip(each.slot_names, each.choices, strict=True):
                    values[name] = cells.str.contains(option).astype(float).where(cells != "")
            elif each.kind == "date":
                dates = pd.to_datetime(cells.where(cells.str.contains("-")), format="ISO8601")
                serials = pd.to_numeric(cells, errors="coerce") - 25569
                values[each.name] = ((dates - pd.Timestamp(0)) / pd.Timedelta(days=1)).fillna(serials)
            else:
                values[each.name] = cells.map(partial(self._number, each)).astype(float)
        return pd.DataFrame(values)

    def _number(self, source, text):
        if text.lower() in (*self.graph.missing_words, *source.words):
            return source.words.get(text.lower())
        factor = self.graph.limit_factors.get(text[0], 1)
        return factor and factor * float(text.lstrip("<>"))

    def check(self, answers, probabilities, atol=1e-9):
        model, table = self.model, self.table
        if not model.has_classes:
            assert list(answers) == [model.names[at] for at in model.winners(table)]
            return
        assert list(answers) == [[*model.classes, "(undecided)"][at] for at in model.classify(table)]
        np.testing.assert_allclose(np.array(probabilities, float), model.class_probabilities(table), atol=atol)


def as_csv(rows):
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows(rows)
    return stream.getvalue()


def patients(count, seed):
    rng, ill = np.random.default_rng(seed), np.arange(count) % 2
    entry = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, count), "D")
    crp = np.exp(rng.normal(ill, 1)).round(2)
    frame = pd.DataFrame(
        {
            "age": np.where(rng.random(count) < 0.15, 999, rng.normal(50 + 6 * ill, 9).round()),
            "sex": rng.choice([1, 2, 9], count, p=[0.45, 0.45, 0.1]),
            "crp": np.where(crp < 0.5, "<0.5", np.where(crp > 9, ">9", crp.astype(str))),
            "lead": np.where(rng.random(count) < 0.2, "<LOD", rng.uniform(1, 5 + ill).round(2).astype(str)),
            "ast": rng.normal(30 + 9 * ill, 6).round(1),
            "alt": rng.integers(0, 12, count) * 5,
            "entry": entry.strftime("%Y-%m-%d"),
            "visit": (entry - pd.Timestamp("1899-12-30")).days + rng.integers(5, 60, count) + 20 * ill,
            "smoker": rng.choice(["Yes", "yes", "no", "ex", "refused"], count),
            "pain": rng.choice(["never", "seldom", "often"], count),
            "mood": rng.integers(1, 5, count) + ill,
            "stage": rng.integers(1, 4, count) + ill,
            "symptoms": rng.choice(["cough", "cough, fever", "fever,rash", "rash, cough, fever", "rash"], count),
        }
    ).astype(str)
    return frame.mask(rng.random(frame.shape) < 0.06, "").assign(status=np.array(["well", "ill"])[ill])


STEPS = (
    MarkMissing(("age",), ("999",)),
    MarkMissing(("sex", "smoker"), ("9", "refused")),
    RenameLabels("sex", {"1": "male", "2": "female"}),
    RenameColumn("crp", "CRP"),
    SetUnit(("CRP",), "mg/L"),
    SetUnit(("alt",), "s"),
    Derive("ln CRP", Operation.LOG, ("CRP",)),
    Derive("log ALT", Operation.LOG10, ("alt",)),
    Derive("AST/ALT", Operation.RATIO, ("ast", "alt")),
    Derive("gap", Operation.DIFFERENCE, ("ast", "age")),
    ReadAsDates(("visit",)),
    Derive("wait", Operation.DAYS, ("entry", "visit")),
    MergeLabels("smoker", ("Yes", "yes", "ex"), "yes"),
    RenameLabels("pain", {"never": "0", "seldom": "1", "often": "3"}),
    SetKind(("pain",), Kind.NUMERIC),
    RenameLabels("mood", {"1": "5", "2": "4", "4": "2", "5": "1"}),
    Derive("score", Operation.SUM, ("pain", "mood", "lead")),
    SetKind(("stage",), Kind.NOMINAL),
    SplitTicks("symptoms", ("cough", "fever", "rash")),
    RenameLabels("symptoms: rash", {"0": "no", "1": "yes"}),
    CutIntoClasses("ast", (30.0, 40.0)),
    ChooseClass("status"),
    SetRole(("ast class", "lead"), Role.FEATURE),
)


CONDITIONS = (
    KeepRows("age", Comparison.AT_LEAST, ("40",)),
    KeepRows("entry", Comparison.BELOW, ("2022-04-01",)),
    KeepRows("ln CRP", Comparison.AT_MOST, ("2",)),
    KeepRows("wait", Comparison.ABOVE, ("7",)),
    KeepRows("alt", Comparison.UNEQUAL, ("55", "")),
    KeepRows("stage", Comparison.UNEQUAL, ("4",)),
    KeepRows("sex", Comparison.EQUAL, ("male", "female", "")),
    KeepRows("status", Comparison.UNEQUAL, ("",)),
)


def _prepared(method, detection_limit, conditions=()):
    frame = patients(200, 0)
    text = as_csv([frame.columns, *frame.to_numpy()])
    table = read_text(text, options=ReadOptions(detection_limit=detection_limit, keep_codes=("age", "sex")))
    for step in (*STEPS, *conditions):
        table = apply_step(table, step)
    model = train(table, recipe(method, epochs=8)).with_schema(table)
    new = patients(30, 1)
    new.loc[0, ["sex", "smoker", "stage", "pain"]] = ["3", "pipe", "7", "OFTEN"]
    new.loc[1, ["sex", "smoker", "age", "ast"]] = ["2.0", " N O ", "NA", "900"]
    new.loc[2, ["smoker", "symptoms", "crp", "alt"]] = ["YES", "fever, itch", "-1", "0"]
    return Trial(with_rule(model, positive=0, threshold=0.4), new)


def _awkward_names():
    x, y = blobs(240, len(NAMES), classes=len(NAMES))
    labels = np.array(["a*", "a?", "A*", "ab", "~", "<5", "=1+1", "1-2", "TRUE", "*/", "Éa", "</script>"])
    frame = pd.DataFrame(x, columns=NAMES).assign(**{"kind */": labels[y]})
    model = train(table_of(frame, np.array(NAMES)[y], features=["kind */"]), recipe("gmlvq", epochs=8))
    new = frame[:18].assign(**{"kind */": [*labels, "*", "a.", "A B", "éA", "??", "true"]})
    return Trial(model, new)


def _of_recipe(at):
    return Trial(with_rule(trained(at), **RULES[at % len(RULES)]), new_rows(at, 12).to_frame())


def _released(name):
    model = load_model(Path(__file__).parent / f"released/{name}.lvq.json")
    return Trial(model, sample("iris" if name == "2-map" else "penguins").to_frame()[::30])


def _without_a_class():
    model = with_rule(trained("lgmlvq"), certainty=0.6)
    kept = np.flatnonzero(model.codebook.labels != 1)
    model = replace(model, codebook=model.codebook.take(kept), names=tuple(model.names[at] for at in kept))
    return Trial(model, new_rows(0, 12).to_frame())


def _map_without_classes():
    frame = pd.DataFrame(blobs()[0]).rename(columns=lambda at: f"x{at}")
    return Trial(train(from_frame(frame), recipe("som")), frame[:12])


def _one_column(values):
    frame = pd.DataFrame({"only": values})
    return Trial(train(table_of(frame, np.arange(len(frame)) % 3 > 0, features=["only"]), recipe("glvq")), frame[:6])


def _related_columns():
    rng, y = np.random.default_rng(0), np.arange(150) % 2
    x = (rng.normal(size=(150, 2)) + y[:, None]) @ rng.normal(size=(2, 8)) + 0.02 * rng.normal(size=(150, 8))
    frame = pd.DataFrame(x, columns=list("abcdefgh"))
    new = frame[:16].assign(a=[*frame["a"][:8], *frame["a"][20:28]]).mask(rng.random((16, 8)) < 0.15)
    return Trial(train(table_of(frame, y), recipe("gmlvq", scaling="standard")), new)


def _long_spectrum():
    table = spectra()
    new = table.to_frame().drop(columns="label")[:6]
    holes = np.random.default_rng(0).random(new.shape) < 0.1
    return Trial(train(table, recipe("gmlvq", spectrum="snv_derivative", epochs=8)), new.mask(holes))


def _spectrum_with_regions_left_out():
    """What is left has a stretch that is shorter than the window."""
    rng, y, bands = np.random.default_rng(0), np.arange(60) % 2, np.arange(400, 520, 2)
    x = np.exp(-(((bands - 450 - 2 * y[:, None]) / 20) ** 2)) + rng.normal(0, 0.05, (60, 60))
    frame = pd.DataFrame(x.round(4), columns=bands.astype(str))
    table = table_of(frame, y)
    for region in ((400, 404), (440, 452), (460, 470)):
        table = apply_step(table, LeaveOutRegion(*region))
    model = train(table, recipe("glvq", spectrum="snv_derivative", epochs=3)).with_schema(table)
    return Trial(model, frame[:6].mask(rng.random((6, 60)) < 0.1))


def _rare_categories():
    frame = pd.DataFrame({"site": [f"Site {at % (MOST_LEVELS + 9)}" for at in range(600)], "x": np.arange(600) % 7.0})
    model = train(table_of(frame, frame["x"] > 3, features=["site"]), recipe("grlvq", epochs=3))
    return Trial(model, frame[:4].assign(site=["Site 1", "SITE 2", f"Site {MOST_LEVELS + 8}", "never seen"]))


_MAKERS = {
    **{name: partial(_of_recipe, at) for at, name in enumerate(every_recipe["ids"]) if RECIPES[at][0] != "knn"},
    "steps": partial(_prepared, "gmlvq", DetectionLimit.LIMIT),
    "steps, half the limit, some rows": partial(_prepared, "glvq", DetectionLimit.HALF, CONDITIONS),
    "steps, limits as missing": partial(_prepared, "grlvq", DetectionLimit.MISSING),
    "awkward names": _awkward_names,
    "unused columns": lambda: Trial(with_rule(narrowed(), certainty=0.55), new_rows(0, 20).to_frame()),
    **{f"released {name}": partial(_released, name) for name in ("1-local", "1-hierarchy", "2-rule")},
    "a class without a prototype": _without_a_class,
    "a map without classes": _map_without_classes,
    "one number": partial(_one_column, np.arange(60) % 3 + np.linspace(0, 1, 60)),
    "one category": partial(_one_column, ["x", "y", "z"] * 20),
    "a long spectrum": _long_spectrum,
    "regions left out": _spectrum_with_regions_left_out,
    "rare categories": _rare_categories,
    "related columns": _related_columns,
}
TRIALS = list(_MAKERS)


@cache
def trial(name):
    return _MAKERS[name]()
