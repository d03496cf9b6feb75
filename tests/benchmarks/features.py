"""Every feature through Python and the command line, beside the nearest thing in pandas or scikit-learn."""

import pickle
import sys
import warnings
from functools import cached_property, partial
from pathlib import Path

import pandas as pd
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lvqstudio import InputError, export_codebook, load_model, read_table, save_model, validate_model
from lvqstudio.analysis.explanation.explanation import explain
from lvqstudio.analysis.projection.embedding import Projection, embedding
from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.analysis.scoring import metrics
from lvqstudio.analysis.validation.plans import CrossValidation
from lvqstudio.analysis.validation.validation import Validation
from lvqstudio.catalogue.settings import Settings
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.model.codebook_table import codebook_table
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.task import Task
from lvqstudio.model.training.pipeline import train
from tests.benchmarks import shapes
from tests.benchmarks.timing import python, seconds, target
from tests.tables import recipe

PEER_SCRIPT = """
import sys, pandas as pd
frame = pd.read_csv(sys.argv[1]); y = frame.pop("class")
if sys.argv[2] == "write":
    frame.assign(predicted=y).to_csv(sys.argv[1] + ".out", index=False)
elif sys.argv[2] != "read":
    from sklearn import linear_model, model_selection, pipeline, preprocessing
    peer = pipeline.make_pipeline(preprocessing.StandardScaler(), linear_model.LogisticRegression())
    peer.fit(frame, y) if sys.argv[2] == "fit" else model_selection.cross_val_predict(peer, frame, y, cv=10)
"""


class Study:
    def __init__(self, shape):
        self.path, self.later, self.parts = shapes.file(*shape), shapes.later_file(*shape), shapes.files_to_join(*shape)
        self.out = partial(Path, shapes.FOLDER.name)
        self.table = read_table(self.path)
        self.task, self.frame = Task.of(self.table), self.table.to_frame()
        self.x, self.y = self.frame.drop(columns="class").to_numpy(), self.task.y
        self.logistic = make_pipeline(StandardScaler(), LogisticRegression())

    @cached_property
    def model(self):
        return train(self.table, recipe("auto"))

    def validate(self):
        list(validation := Validation(self.task, recipe("gmlvq"), CrossValidation()))
        metrics.class_table(validation.of_folds())

    def in_python(self):
        """Each feature's name, how we do it, and the peer's name and way."""
        table, rows, model, out = self.table, self.task.rows, self.model, self.out
        codebook, known = model.codebook, TrainingRows.of(model, table)
        # The peers get every column of the prototypes, as our exports do.
        prototypes = codebook_table(model).to_frame().drop(columns="class").to_numpy()
        nearest = KNeighborsClassifier(1, algorithm="brute").fit(prototypes, codebook.labels)
        logistic = "logistic regression", partial(self.logistic.fit, self.x, self.y)
        save_model(model, out("m.json"))
        model.calibration.fit()
        out("m.pickle").write_bytes(pickle.dumps(model))

        def encode():
            return Encoding.fit(self.task.features, rows, Settings()).encode(table, rows)

        reading = "pandas", partial(pd.read_csv, self.path)
        yield "load", partial(read_table, self.path), *reading
        yield (
            "load and join",
            partial(read_table, self.parts[0], join=str(self.parts[1])),
            "pandas' merge",
            lambda: pd.merge(*map(pd.read_csv, self.parts)),
        )
        yield "encode", encode, "StandardScaler", partial(StandardScaler().fit_transform, self.x)
        for name in VARIANTS:
            yield name, partial(train, table, recipe(name)), *logistic
        ten_folds = partial(cross_val_predict, self.logistic, self.x, self.y, cv=10)
        yield "ten folds of gmlvq", self.validate, "of logistic regression", ten_folds
        yield "predict", partial(model.predict, table), "nearest neighbour", partial(nearest.predict, self.x)
        yield "validate a file", partial(validate_model, model, self.later), *reading
        yield (
            "explain",
            partial(explain, model, table, 7, known),
            "one neighbour",
            partial(nearest.predict, self.x[7:8]),
        )
        yield (
            "map",
            lambda: embedding(TrainingRows.of(model, table), Projection.DISCRIMINANT),
            "PCA",
            partial(PCA(2).fit, self.x),
        )
        as_csv = "pandas to CSV", partial(pd.DataFrame(prototypes).to_csv, out("peer.csv"))
        for suffix in ("csv", "xlsx", "onnx", "h", "html"):
            yield f"export {suffix}", partial(export_codebook, model, out(f"codebook.{suffix}")), *as_csv
        yield "save model", partial(save_model, model, out("m.json")), "pickle", partial(pickle.dumps, model)
        yield (
            "open model",
            partial(load_model, out("m.json")),
            "pickle",
            partial(pickle.loads, out("m.pickle").read_bytes()),
        )

    def by_command(self):
        path, model, out = self.path, self.out("m.json"), self.out
        for words, peer in (
            (["describe", path], "read"),
            (["train", path, "-o", model], "fit"),
            (["evaluate", path, "--algorithm", "gmlvq"], "validate"),
            (["predict", model, path, "-o", out("predicted.csv")], "write"),
            (["validate", model, self.later], "read"),
            (["export", model, "-o", out("codebook.csv")], "read"),
            (["report", path, "--algorithm", "gmlvq", "-o", out("report.pdf")], "validate"),
        ):
            ours = partial(python, "-m", "lvqstudio", *words)
            yield f"lvqstudio {words[0]}", ours, f"a script to {peer}", partial(python, "-c", PEER_SCRIPT, path, peer)


def measure(features, with_peers=True):
    """Print each line as it comes, and return our times."""
    times, peers = {}, {}
    for name, ours, peer_name, peer in features:
        try:
            times[name] = seconds(ours)
        except InputError:
            print(f"  {name:22} refused as beyond its limit")
            continue
        if with_peers:
            spent = peers[peer_name] = peers.get(peer_name) or seconds(peer)
            print(f"  {name:22}{times[name]:9.3f} s {times[name] / spent:8.2f} × {peer_name}", flush=True)
    return times


def main(names=tuple(shapes.SHAPES)):
    warnings.simplefilter("ignore")
    for name in names:
        rows, columns, classes = shapes.SHAPES[name]
        print(f"{name}: {rows:,} × {columns:,}, {classes} classes")
        study = Study(shapes.SHAPES[name])
        times = measure([*study.in_python(), *study.by_command()])
        if name == "long":
            tenth = Study((rows // 10, columns, classes))
            shorter = measure([*tenth.in_python(), *tenth.by_command()], with_peers=False)
            growth = {each: times[each] / shorter[each] for each in times if each != "knn"}
            print("  Ten times the rows:", ", ".join(f"{each} {ratio:.1f}" for each, ratio in growth.items()))
            worst = max(growth, key=growth.get)
            target(f"Ten times the rows, at worst ({worst})", growth[worst], "times the time", most=12)


if __name__ == "__main__":
    main(sys.argv[1:] or tuple(shapes.SHAPES))
