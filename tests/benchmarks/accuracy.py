"""Automatic beside CatBoost's recorded figures, a random forest and an SVM, and GMLVQ beside sklvq.

Run as `python -m tests.benchmarks.accuracy [field|suite|sklvq|others|phonemes]...`. LVQSTUDIO_SHARED names the
folder of the tables, and SKLVQ_PYTHON a Python that has sklvq 0.1.2.
"""

import os
import subprocess
import sys
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from lvqstudio import GMLVQ, AutoLVQ, read_table
from tests.benchmarks import other_tables
from tests.benchmarks.timing import target, timed

SHARED = Path(os.environ.get("LVQSTUDIO_SHARED", "."))
SEED = int(os.environ.get("SEED", "0"))
SKLVQ_PROGRAM = """
import sys, time, numpy as np, sklvq
data = np.load(sys.argv[1])
model = sklvq.GMLVQ(activation_type="swish", activation_params={"beta": 2}, solver_type="waypoint-gradient-descent",
    solver_params={"max_runs": 50, "k": 3, "step_size": np.array([0.1, 0.05])}, random_state=0)
began = time.perf_counter(); model.fit(data["x"], data["y"]); spent = time.perf_counter() - began
print(spent, (model.predict(data["test_x"]) == data["test_y"]).sum())
"""


def suite(folder="suite"):
    for path in sorted(set((SHARED / "data" / folder).glob("*.csv*")) - {SHARED / "data" / folder / "peers.csv"}):
        frame = pd.read_csv(path)
        y, folds = frame.pop("class").astype(str).to_numpy(), frame.pop("fold").to_numpy()
        yield (
            path.name.split(".")[0],
            frame,
            y,
            [(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in range(5)],
        )


def with_folds(tables):
    for name, frame, y in tables:
        yield name, frame, y, list(StratifiedKFold(5, shuffle=True, random_state=0).split(frame, y))


def for_peers(frame, training, tested):
    """Standardised numbers and one-hot categories. The peers are not charged for this."""
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    categories = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    encoder = make_column_transformer((numbers, make_column_selector(dtype_include="number")), remainder=categories)
    return encoder.fit_transform(frame.iloc[training]), encoder.transform(frame.iloc[tested])


def compare(tables):
    rows = {}
    for name, frame, y, folds in tables:
        totals, sizes = np.zeros(5), []
        for training, tested in folds:
            x, test_x = for_peers(frame, training, tested)
            spent, ours = timed(partial(AutoLVQ(random_state=SEED).fit, frame.iloc[training], y[training]))
            forest_spent, forest = timed(partial(RandomForestClassifier(random_state=SEED).fit, x, y[training]))
            answers = (
                ours.predict(frame.iloc[tested]),
                forest.predict(test_x),
                SVC().fit(x, y[training]).predict(test_x),
            )
            totals += [*(100 * np.sum(each == y[tested]) / len(y) for each in answers), spent, forest_spent]
            sizes.append(len(ours.prototypes_) / len(ours.classes_))
        rows[name] = [len(y), np.median(sizes), *totals]
    names = ["rows", "per class", "Automatic", "forest", "SVM", "our seconds", "forest's seconds"]
    return pd.DataFrame.from_dict(rows, "index", columns=names)


def report(title, results):
    means = results[["Automatic", "forest", "SVM"]].mean().round(2).to_dict()
    ratio = results["our seconds"].sum() / results["forest's seconds"].sum()
    print(f"{title}\n{results.round(2).to_string()}\nMeans: {means}")
    print(f"Median prototypes per class: {results['per class'].median():g}. Time: {ratio:.2f} times the forest's.\n")


def outside_the_middle(ours, frame, y):
    """For the three most relevant numeric columns of each class's only prototype: is it outside the middle half?"""
    labels = list(ours.prototype_labels_)
    for at in np.argsort(-ours.relevances_)[:3]:
        column = frame.iloc[:, at]
        for values, label in zip(ours.prototypes_, labels, strict=True):
            if labels.count(label) == 1 and pd.api.types.is_numeric_dtype(column):
                low, high = column[y == label].quantile([0.25, 0.75])
                yield not low <= values[at] <= high


def measure(frame, y, folds):
    classes = np.unique(y)
    probabilities, answers, models = np.zeros((len(y), len(classes))), np.empty(len(y), object), []
    spent, forest_spent, outside = 0, 0, []
    for training, tested in folds:
        x, began = for_peers(frame, training, tested)[0], time.process_time()
        RandomForestClassifier(random_state=SEED).fit(x, y[training])
        between = time.process_time()
        models.append(ours := AutoLVQ(random_state=SEED).fit(frame.iloc[training], y[training]))
        spent, forest_spent = spent + time.process_time() - between, forest_spent + between - began
        probabilities[np.ix_(tested, classes.searchsorted(ours.classes_))] = ours.predict_proba(frame.iloc[tested])
        answers[tested] = ours.predict(frame.iloc[tested])
        outside += outside_the_middle(ours, frame.iloc[training], y[training])
    truth = y[:, None] == classes
    return {
        "accuracy": 100 * np.mean(answers == y),
        "auc": roc_auc_score(truth, probabilities),
        "brier": ((probabilities - truth) ** 2).sum(axis=1).mean(),
        "per class": np.median([len(each.prototypes_) / len(each.classes_) for each in models]),
        "columns": frame.shape[1],
        "kept": np.mean([np.count_nonzero(each.relevances_) for each in models]),
        "outside": sum(outside),
        "of": len(outside),
        "seconds": spent,
        "forest's": forest_spent,
    }


def run_field():
    for folder in ("wide", "field"):
        results = pd.DataFrame.from_dict({name: measure(*rest) for name, *rest in suite(folder)}, "index")
        peers = pd.read_csv(SHARED / "data" / folder / "peers.csv").groupby("tool")[["accuracy", "auc", "brier"]].mean()
        peers.loc["Automatic"] = means = results.mean()
        print(f"{results.round(3).to_string()}\n{peers.round(4)}\n")
    target("Accuracy on the real tables", means["accuracy"], "%", least=80)
    target("AUC on them", 100 * means["auc"], "%", least=85.2)
    target("Brier score on them", 100 * means["brier"], "hundredths", most=27.3)
    target("Prototypes per class", results["per class"].median(), "(median)", most=1)
    target("Top values outside their class's middle half", 100 * means["outside"] / means["of"], "%", most=3)
    target("Processor time", means["seconds"] / means["forest's"], "times the forest's", most=1)


def run_suite():
    results = compare(suite())
    results["sklvq"] = pd.read_csv(SHARED / "data/peers.csv", index_col=0)["sklvq_waypoint"]
    error = np.sqrt(results["sklvq"] * (100 - results["sklvq"]) / results["rows"])
    results["lead in SE"] = (results["Automatic"] - results["sklvq"]) / error
    report("The suite", results)


def run_others():
    report("Tables that guided the defaults", compare(with_folds(other_tables.tuned_on())))
    report("Tables that did not", compare(with_folds(other_tables.unseen())))


def run_sklvq():
    totals, environment = [], os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONWARNINGS": "ignore"}
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        for _, frame, y, folds in suite():
            total = np.zeros(4)
            for training, tested in folds:
                (x, test_x), codes = for_peers(frame, training, tested), pd.factorize(y)[0]
                np.savez(path := Path(folder, "fold.npz"), x=x, y=codes[training], test_x=test_x, test_y=codes[tested])
                command = [os.environ["SKLVQ_PYTHON"], "-c", SKLVQ_PROGRAM, path]
                peer_spent, peer_right = map(float, subprocess.check_output(command, env=environment).split())
                estimator = GMLVQ(prototypes_per_class=1, random_state=SEED)
                spent, ours = timed(partial(estimator.fit, frame.iloc[training], y[training]))
                right = np.sum(ours.predict(frame.iloc[tested]) == y[tested])
                total += [spent, peer_spent, 100 * right / len(y), 100 * peer_right / len(y)]
            totals.append(total)
    (spent, peer_spent), (accuracy, peer_accuracy) = np.sum(totals, axis=0)[:2], np.mean(totals, axis=0)[2:]
    print(f"GMLVQ, one prototype per class: {spent:.2f} s and {accuracy:.2f} %")
    print(f"sklvq's waypoint descent: {peer_spent:.2f} s and {peer_accuracy:.2f} %")
    target("GMLVQ over the suite", peer_spent / spent, "times sklvq", least=15)
    target("Its accuracy", accuracy - peer_accuracy, "points above sklvq's", least=-0.3)


def run_phonemes():
    training, tested = (read_table(SHARED / "reference" / name).to_frame() for name in ("ex1.dat", "ex2.dat"))
    y, test_y = training.pop("class"), tested.pop("class")
    ours = AutoLVQ(random_state=SEED).fit(training, y)
    print(f"ex1.dat to ex2.dat: {100 * ours.score(tested, test_y):.2f} % with {len(ours.prototypes_)} prototypes\n")


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "The least populated class")
    AutoLVQ().fit(np.random.default_rng(0).normal(size=(60, 3)), np.arange(60) % 2)  # loads the kernels
    parts = {"field": run_field, "suite": run_suite, "phonemes": run_phonemes, "others": run_others, "sklvq": run_sklvq}
    for part in sys.argv[1:] or parts:
        parts[part]()
