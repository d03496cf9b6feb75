import numpy as np
import pytest

from lvqstudio.model.task import Task
from lvqstudio.model.training import choice
from lvqstudio.model.training.automatic import Search
from lvqstudio.model.training.pipeline import train
from lvqstudio.model.training.training import Training
from lvqstudio.parallel import threads
from lvqstudio.parallel.cancellation import cancellable
from tests.tables import blobs, last, recipe, spectra, table_of


def finished(table, **settings):
    training = Training(Task.of(table), recipe("auto", **settings))
    last(iter(training))
    return training


def checkerboard(count, seed):
    x = np.random.default_rng(seed).uniform(0, 5, (count, 2))
    return x, x.astype(int).sum(axis=1) % 2


def accuracy(model, x, y):
    return np.mean(model.predict(x) == y.astype(str))


def test_plain_classes_get_one_prototype_each_a_shared_distance_and_a_sentence():
    training = finished(table_of(*blobs(300)))
    model = training.model()
    assert len(model.codebook) == 3
    assert "Matrix RSLVQ (one learned distance) with 1 prototype per class" in model.remark
    assert [size.size for size in training.choice.sizes if size.chosen] == [1]
    assert len(training.choice.sizes) > 1


def test_a_given_size_is_kept():
    training = finished(table_of(*checkerboard(400, 0)), prototypes_per_class=2)
    assert len(training.model().codebook) == 4
    assert [size.size for size in training.choice.sizes] == [2]


def test_a_rare_class_of_pure_noise_is_not_forced():
    x, _ = blobs(600, gap=0)
    model = train(table_of(x, np.arange(600) < 30), recipe("auto"))
    assert "more weight" not in model.remark
    assert np.mean(model.predict(blobs(600, gap=0, seed=1)[0]) == "True") < 0.03


def test_threads_change_nothing(monkeypatch):
    table = table_of(*checkerboard(300, 0))
    alone = train(table, recipe("auto"))
    monkeypatch.setattr(threads, "THREADED_CELLS", range(10**9))
    monkeypatch.setattr(threads, "_cores", lambda: 3)
    np.testing.assert_array_equal(train(table, recipe("auto")).codebook.prototypes, alone.codebook.prototypes)


def test_the_bands_of_a_spectrum_are_kept_together():
    assert train(spectra(), recipe("auto")).unused is None


def test_a_given_number_of_top_columns_is_not_cut_further():
    x, y = blobs(300, 12, classes=2)
    assert len(train(table_of(x, y), recipe("auto", top_columns=7)).encoding.features) == 7


def test_stopped_while_it_tries_fewer_columns_it_gives_a_whole_model():
    x, y = blobs(200, 60, classes=2)
    training = Training(Task.of(table_of(x, y)), recipe("auto"))
    snapshots = iter(training)
    next(snapshot for snapshot in snapshots if "GMLVQ" in snapshot.activity)
    snapshots.close()
    model = training.model()
    assert model.unused is None
    assert accuracy(model, x, y) > 0.9
    assert model.predict_proba(x).shape == (200, 2)


def test_stopped_between_its_search_and_its_last_training_it_gives_a_whole_model(monkeypatch):
    x, y = blobs(200, 4, classes=2)
    x = np.hstack([x, np.random.default_rng(0).normal(size=(200, 30))])
    assert finished(table_of(x, y)).model().unused

    choices, choose = [], Search.choice
    monkeypatch.setattr(Search, "choice", lambda *given: choices.append(choose(*given)) or choices[-1])
    training = Training(Task.of(table_of(x, y)), recipe("auto"))
    with cancellable(lambda: bool(choices)):
        last(iter(training))
    model = training.model()
    assert model.stopped
    assert accuracy(model, x, y) > 0.9


# Each of these makes a table that needs one stage of the search, and says how to see that it ran.


def spread_among_noise(rng):
    y = np.arange(500) % 2
    x = rng.normal(size=(500, 1500))
    x[y == 1, :3] = 4 * x[y == 1, :3] + 4
    return x, y, 120, lambda model: accuracy(model, x[120:], y[120:]) > 0.8


def noisy_spread(rng):
    y = np.arange(1000) % 2
    x = rng.normal(size=(1000, 4)) * (1 + 0.7 * y[:, None])
    return x, y ^ (rng.random(1000) < 0.1), 800, lambda model: model.used_settings.get("class_departure") == 1


def steep_border(rng):
    x = rng.integers(5, size=(600, 4)).astype(float)
    y = (x[:, 0] + x[:, 1] ** 2 > 2 * x[:, 2] + np.sqrt(x[:, 3])).astype(int)
    return x, y, 600, lambda model: model.used_algorithm == "mrslvq" and model.used_settings["regularization"] < 1


def many_weak_columns(rng):
    y = np.arange(400) % 4
    x = rng.normal(size=(400, 40)) + 0.25 * rng.normal(size=(4, 40))[y]
    return x, y, 300, lambda model: model.used_algorithm == "mrslvq" and model.used_settings["regularization"] > 1


def planes(rng, noise_columns=0):
    """Each class lies near a plane of its own."""
    y = np.arange(1400) % 8
    x = np.einsum("ifk,ik->if", rng.normal(size=(8, 12, 2))[y], rng.normal(size=(1400, 2)))
    x += 0.4 * rng.normal(size=x.shape) + 0.4 * rng.normal(size=(8, 12))[y]
    x = np.hstack([x, 0.4 * rng.normal(size=(1400, noise_columns))])
    return x, y, 200, lambda model: model.used_algorithm == "lgmlvq"


def planes_in_one_unit(rng):
    x, y, count, _ = planes(rng, noise_columns=4)
    return x, y, count, lambda model: model.used_settings.get("same_unit")


def many_clusters(_rng):
    x, y = checkerboard(3000, 0)
    return x, y, 1500, lambda model: accuracy(model, x[1500:], y[1500:]) > 0.88


def five_clusters(rng):
    y = np.arange(400) % 2
    angles = (2 * rng.integers(5, size=400) + y) * np.pi / 5
    x = np.column_stack([np.cos(angles), np.sin(angles)]) + 0.08 * rng.normal(size=(400, 2))
    return x, y, 400, lambda model: len(model.codebook) == 10


def some_noise(_rng):
    x, y = blobs(600, 12, classes=2, gap=1.5)
    return x, y, 600, lambda model: [feature.name for feature in model.encoding.features] == ["x0", "x1"]


STAGES = [
    ("_screen_columns", spread_among_noise),
    ("_try_class_distances", noisy_spread),
    ("_regularise", steep_border),
    ("_regularise", many_weak_columns),
    ("_try_other_costs", planes),
    ("_grow", many_clusters),
    ("_shrink", five_clusters),
    ("_try_one_unit", planes_in_one_unit),
    ("_drop_columns", some_noise),
]


@pytest.mark.parametrize(("stage", "make"), STAGES)
def test_each_stage_is_needed(stage, make, monkeypatch):
    x, y, count, has_worked = make(np.random.default_rng(0))
    table = table_of(x[:count], y[:count])
    assert has_worked(train(table, recipe("auto")))
    monkeypatch.setattr(Search, stage, lambda _: iter(()))
    assert not has_worked(train(table, recipe("auto")))


def test_a_winner_of_the_glvq_family_is_regularised_too():
    def is_loosened(seed):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=(900, 1)) + 0.02 * rng.normal(size=(900, 3))
        model = train(table_of(x, x[:, 0] > x[:, 1]), recipe("auto", scaling="standard"))
        return model.used_algorithm in ("gmlvq", "lgmlvq") and model.used_settings["regularization"] < 1.5

    # On any one table, a processor's rounding can send the search down another path.
    assert sum(map(is_loosened, range(5))) >= 3


def test_a_rare_class_is_found_at_little_cost_and_keeps_its_true_probability(monkeypatch):
    def draw(seed):
        y = (np.arange(3000) < 150).astype(int)
        return np.random.default_rng(seed).normal(size=(3000, 3)) + 0.75 * y[:, None], y

    table, (x, y) = table_of(*draw(0)), draw(1)
    model = train(table, recipe("auto"))
    monkeypatch.setattr(choice, "affordable_boosts", lambda *_: None)
    plain = train(table, recipe("auto"))
    assert np.mean(model.predict(x[y == 1]) == "1") > 0.15 > np.mean(plain.predict(x[y == 1]) == "1")
    assert accuracy(model, x, y) > accuracy(plain, x, y) - 0.025
    np.testing.assert_allclose(model.predict_proba(x), plain.predict_proba(x), atol=1e-3)
    assert "more weight" in model.remark
