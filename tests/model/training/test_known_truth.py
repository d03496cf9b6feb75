"""Made-up tables whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LassoCV

from lvqstudio import AutoLVQ
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.model.training.pipeline import train
from tests.tables import blobs, recipe, table_of

every_variant = pytest.mark.parametrize("name", VARIANTS)


def two_classes(count, width, telling, gap, seed=0, share=0.5):
    rng = np.random.default_rng(seed)
    y = (rng.random(count) < share).astype(int)
    x = rng.normal(size=(count, width))
    x[:, :telling] += gap * y[:, None]
    return x, y


def held_out_accuracy(name, x, y, count=300):
    model = train(table_of(x[:count], y[:count]), recipe(name))
    return np.mean(model.predict(x[count:]) == y[count:].astype(str))


@every_variant
def test_a_wild_cell_and_an_exponential_cost_next_to_nothing(name):
    x, y = two_classes(3300, 5, 3, 2.2)
    wild = x.copy()
    wild[7, 0] = 9999
    clean = held_out_accuracy(name, x, y)
    assert clean > 0.94
    for spoiled in (wild, np.exp(x), np.exp(2 * x)):
        assert held_out_accuracy(name, spoiled, y) > clean - 0.015


@pytest.mark.parametrize(("count", "width", "telling", "gap"), [(90, 3000, 8, 1.5), (300, 300, 6, 1)])
def test_a_few_telling_columns_are_found_among_many(count, width, telling, gap):
    x, y = two_classes(count + 600, width, telling, gap)
    order = np.random.default_rng(1).permutation(width)
    x, tested, y, truth = x[:count, order], x[count:, order], y[:count], y[count:]
    ours, lasso = AutoLVQ(random_state=0).fit(x, y), LassoCV(cv=3, eps=0.03).fit(x, y)
    assert ours.score(tested, truth) > np.mean((lasso.predict(tested) > 0.5) == truth) - 0.03
    assert ours.relevances_.shape == (width,)
    assert ours.relevances_[order >= telling].sum() < 0.25
    assert np.count_nonzero(ours.relevances_) < 2 * telling
    assert ours.prototypes_.shape == (2, width)


@pytest.mark.parametrize("name", ["auto", "mrslvq"])
@pytest.mark.parametrize("seed", range(4))
def test_a_risk_that_rises_does_not_fall(name, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(400, 5))
    y = rng.random(400) < 1 / (1 + np.exp(0.7 - x[:, :3] @ [1.5, 1, -0.5]))
    x[:, 0] = np.exp(x[:, 0])
    model = train(table_of(x, y), recipe(name, seed))
    cases = np.repeat(x[:20], 50, axis=0)
    cases[:, 0] = np.tile(np.geomspace(0.02, 200, 50), 20)
    risks = model.predict_proba(cases)[:, 1].reshape(20, 50)
    assert (np.maximum.accumulate(risks, axis=1) - risks).max() < 0.02
    assert np.median(risks[:, -1] - risks[:, 0]) > 0.8


@pytest.mark.parametrize(("count", "width"), [(200, 10), (100, 400), (1000, 5)])
def test_pure_noise_gives_chance_and_the_model_says_so(count, width):
    said_so = []
    for seed in range(5):
        x, y = two_classes(count + 1000, width, 0, 0, seed)
        model = train(table_of(x[:count], y[:count]), recipe("auto"))
        assert np.mean(model.predict(x[count:]) == y[count:].astype(str)) == pytest.approx(0.5, abs=0.05)
        said_so.append(model.found_nothing and "found nothing" in model.remark)
    assert sum(said_so) >= 4  # one table in fifty or so looks telling by chance


def test_a_weak_signal_is_not_called_nothing():
    assert not train(table_of(*two_classes(600, 6, 2, 0.5)), recipe("auto")).found_nothing


def test_a_handful_of_clear_rows_is_not_called_nothing():
    assert not train(table_of(*blobs(8, classes=2, gap=12)), recipe("auto")).found_nothing


@every_variant
@pytest.mark.parametrize("weights", [None, "balanced"])
def test_probabilities_describe_the_classes_as_common_as_they_are(name, weights):
    x, y = two_classes(3000, 4, 2, 1.2, share=0.15)
    model = train(table_of(x[:1000], y[:1000]), recipe(name, class_weights=weights))
    probabilities = model.predict_proba(x[1000:])[:, 1]
    assert probabilities.mean() == pytest.approx(y[:1000].mean(), abs=0.035)
    assert np.mean((probabilities - y[1000:]) ** 2) < 0.92 * y.var()


@pytest.mark.parametrize("name", ["auto", "mrslvq"])
@pytest.mark.parametrize("seed", range(3))
def test_a_single_prototype_is_in_the_middle_of_its_class(name, seed):
    x, y = two_classes(500, 4, 3, 0.8, seed, share=0.25)
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(np.exp(x + x[:, [3]])).assign(smoker=np.where(rng.random(500) < 0.1 + 0.4 * y, "yes", "no"))
    model = train(table_of(frame, y), recipe(name, seed, prototypes_per_class=1))
    names = model.encoding.dimension_names
    for values, label in zip(model.codebook.prototypes, model.codebook.labels, strict=True):
        own = frame[y == label]
        for at in range(4):
            if f"x{at}" in names:
                assert own[at].quantile(0.25) <= values[names.index(f"x{at}")] <= own[at].quantile(0.75)
        assert values[names.index("smoker=yes")] == pytest.approx(np.mean(own.smoker == "yes"), abs=0.15)
