"""What holds for every variant."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.engine.batch import lbfgs
from lvqstudio.errors import InputError
from lvqstudio.model.codebook_table import codebook_table
from lvqstudio.model.task import Task
from lvqstudio.model.training.pipeline import train
from lvqstudio.model.training.training import Training
from tests.tables import blobs, recipe, sample, table_of

every_variant = pytest.mark.parametrize("name", VARIANTS)
every_learner = pytest.mark.parametrize("name", [name for name in VARIANTS if name != "knn"])
PENGUINS = sample("penguins")


def accuracy(model, table):
    return np.mean(model.predict(table) == table.to_frame()[model.class_name])


@every_variant
def test_it_learns_believable_prototypes_from_gaps_and_categories(name):
    tested = np.arange(len(PENGUINS)) % 3 == 0
    model = train(PENGUINS.take(~tested), recipe(name))
    assert accuracy(model, PENGUINS.take(tested)) > 0.94
    frame, codebook = PENGUINS.to_frame(), codebook_table(model).to_frame()
    for column in frame.select_dtypes("number"):
        assert codebook[column].between(frame[column].min(), frame[column].max()).all()
    shares = codebook.filter(like="island=")
    assert (shares >= 0).all(axis=None)
    np.testing.assert_allclose(shares.sum(axis=1), 1)


@every_variant
@pytest.mark.parametrize("scale", [1e12, 1e-12])
@pytest.mark.parametrize("scaling", ["standard", "none"])
def test_it_survives_extreme_values_copies_constants_and_a_class_of_one_row(name, scale, scaling):
    x, y = blobs(40, classes=2, gap=6)
    x, y = np.vstack([x, x, [[0, 0, 9, 0]]]), [*y, *y, 2]
    table = table_of(np.column_stack([x * scale, np.full(len(x), scale)]), y)
    model = train(table, recipe(name, scaling=scaling))
    assert np.isfinite(model.codebook.prototypes).all()
    assert accuracy(model, table) > 0.95
    np.testing.assert_allclose(model.predict_proba(table).sum(axis=1), 1)


@every_variant
@pytest.mark.parametrize("x", [[[0.0], [1.0]], [[1.0, 2.0]] * 6], ids=["two rows", "equal rows"])
def test_it_survives_a_degenerate_table(name, x):
    table = table_of(np.array(x), np.arange(len(x)) % 2)
    model = train(table, recipe(name))
    assert accuracy(model, table) == (1 if len(x) == 2 else 0.5)
    assert np.isfinite(model.predict_proba(table)).all()


@pytest.mark.parametrize("name", [name for name, each in VARIANTS.items() if "prototypes_per_class" in each.uses])
def test_classes_can_have_unequal_numbers_of_prototypes(name):
    model = train(table_of(*blobs(gap=9)), recipe(name, prototypes_per_class={"0": 1, "1": 4, "2": 2}))
    assert np.bincount(model.codebook.labels).tolist() == [1, 4, 2]


@every_variant
def test_row_weights_decide_between_conflicting_rows(name):
    x, y = blobs(120, classes=2, gap=6)
    weights = np.repeat([1.0, 0.02], 120)
    table = replace(table_of(np.vstack([x, x[::-1] + 0.01]), [*y, *y]), weights=weights)
    assert accuracy(train(table, recipe(name, prototypes_per_class=1)), table_of(x, y)) > 0.95


@every_learner
def test_the_seed_decides_the_codebook(name):
    table = table_of(*blobs(gap=1))
    first, again, other = (train(table, recipe(name, seed, prototypes_per_class=4)) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first.codebook.prototypes, again.codebook.prototypes)
    assert not np.array_equal(first.codebook.prototypes, other.codebook.prototypes)


@every_variant
def test_it_can_be_stopped_at_its_first_snapshot(name):
    training = Training(Task.of(PENGUINS), recipe(name))
    snapshots = iter(training)
    next(snapshots)
    snapshots.close()
    model = training.model()
    assert model.stopped
    assert accuracy(model, PENGUINS) > 0.8
    assert model.calibration.fit().inverse_temperature > 0


@every_learner
def test_a_rare_class_does_not_vanish(name):
    def draw(seed):
        y = (np.arange(1500) < 45).astype(int)
        return np.random.default_rng(seed).normal(size=(1500, 3)) + 0.9 * y[:, None], y

    model, (x, y) = train(table_of(*draw(0)), recipe(name)), draw(1)
    named = model.predict(x) == "1"
    assert named[y == 1].mean() > max(0.04, 2 * named[y == 0].mean())


@pytest.mark.parametrize("name", ["grlvq", "gmlvq", "lgmlvq"])
def test_relevances_find_the_planted_features(name):
    rng = np.random.default_rng(0)
    y = np.arange(600) % 3
    informative = rng.normal(size=(600, 2)) + 2.5 * np.eye(3, 2)[y]
    noise = rng.normal(size=(600, 6))
    redundant = np.column_stack([informative[:, 0], noise[:, 0], noise[:, 0]]) + 0.1 * rng.normal(size=(600, 3))
    relevances = train(table_of(np.hstack([informative, noise, redundant]), y), recipe(name)).relevances()
    assert set(np.argsort(-relevances)[:3]) == {0, 1, 8}
    assert relevances[[0, 1, 8]].sum() > 0.5


@pytest.mark.parametrize("name", ["grlvq", "gmlvq", "lgmlvq"])
def test_a_random_category_does_not_look_relevant(name):
    x, y = blobs(400, 3, classes=2, gap=0)
    x[:, 0] += 1.5 * y
    frame = pd.DataFrame(x).assign(sex=np.random.default_rng(1).choice(["f", "m", "x"], 400, p=[0.49, 0.49, 0.02]))
    relevances = train(table_of(frame, y), recipe(name, prototypes_per_class=1)).relevances()
    assert relevances[0] > 1.2 * relevances[3]


def test_a_matrix_has_its_rank_and_nothing_in_the_null_space():
    x, y = blobs(12, 30)
    model = train(table_of(x, y), recipe("gmlvq", rank=2, scaling="standard"))
    [omega] = model.codebook.metric.omegas
    null_space = np.linalg.svd((x - x.mean(axis=0)) / x.std(axis=0))[2][11:]
    assert omega.shape == (2, 30)
    assert np.abs(omega @ null_space.T).max() < 1e-5


@pytest.mark.parametrize(("local", "count"), [("class", 3), ("prototype", 6)])
def test_local_matrices(local, count):
    model = train(table_of(*blobs()), recipe("lgmlvq", local=local, prototypes_per_class=2))
    assert len(model.codebook.metric.omegas) == count


@pytest.mark.parametrize("name", ["gmlvq", "lgmlvq", "auto"])
def test_a_wide_table_needs_no_square_matrix(name):
    x, y = blobs(40, 6000, classes=2, gap=0)
    x[:, :300] += y[:, None]
    table = table_of(x, y)
    train(table.take(slice(10)), recipe(name))  # compiling is not what is measured
    tracemalloc.start()
    model = train(table.take(slice(30)), recipe(name))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6000**2 * 4 / 3
    assert accuracy(model, table.take(slice(30, None))) >= 0.9


@pytest.mark.parametrize("name", ["gmlvq", "mrslvq"])
def test_a_long_table_is_trained_in_growing_batches(name, monkeypatch):
    table = table_of(*blobs(3000, gap=2))
    whole = accuracy(train(table, recipe(name)), table)
    monkeypatch.setattr(lbfgs, "BATCH_ROWS", 200)
    assert [size for _, size, _ in lbfgs.stages(1, 3000, 50)] == [200, 750, 3000]
    assert accuracy(train(table, recipe(name)), table) == pytest.approx(whole, abs=0.01)


def test_divergence_is_an_error_that_the_default_prevents():
    table, settings = table_of(*blobs(300, gap=0)), {"learning_rate": 0.9, "prototypes_per_class": 1, "epochs": 50}
    with pytest.raises(InputError, match="diverged"):
        train(table, recipe("lvq1", keep_in_range=False, **settings))
    assert np.abs(train(table, recipe("lvq1", **settings)).codebook.prototypes).max() < 5


@pytest.mark.parametrize(
    ("first", "before", "second", "after"),
    [
        ("gmlvq", "standard", "gmlvq", "range"),
        ("grlvq", "standard", "gmlvq", "range"),
        ("gmlvq", "spline", "lgmlvq", "spline"),
        ("gmlvq", "range", "gmlvq", "spline"),
        ("mrslvq", "spline", "mrslvq", "spline"),
        ("lvq1", "spline", "lvq3", "spline"),
    ],
)
def test_continuing_begins_where_the_earlier_model_ended(first, before, second, after):
    table = table_of(*blobs(300, gap=1))
    earlier = train(table, recipe(first, scaling=before))
    continued = train(table, recipe(second, start=earlier, epochs=0, scaling=after))
    np.testing.assert_allclose(continued.codebook.prototypes, earlier.codebook.prototypes, atol=1e-5)
    assert (continued.predict(table) == earlier.predict(table)).all()


def test_a_start_gains_the_classes_that_it_lacks_and_is_refused_for_strange_ones():
    x, y = blobs(gap=9)
    two = train(table_of(x[y < 2], y[y < 2]), recipe("gmlvq", prototypes_per_class=1))
    three = train(table_of(x, y), recipe("gmlvq", start=two))
    assert three.codebook.labels.tolist() == [0, 1, 2]
    with pytest.raises(InputError, match="prototypes of “2”"):
        train(table_of(x[y < 2], y[y < 2]), recipe("gmlvq", start=three))
