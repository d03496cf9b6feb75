import pickle

import numpy as np
import pytest

from lvqstudio.errors import InputError
from lvqstudio.model.training.pipeline import train
from tests.tables import blobs, recipe, table_of

TRAINING, (X, Y) = table_of(*blobs(600, classes=2, gap=1.2)), blobs(6000, classes=2, gap=1.2, seed=1)


@pytest.mark.parametrize("name", ["auto", "gmlvq", "lvq3", "rslvq"])
def test_probabilities_are_calibrated_and_rank_the_answer_first_unless_there_are_intercepts(name):
    model = train(TRAINING, recipe(name))
    probabilities = model.predict_proba(X)
    agreement = np.mean(probabilities.argmax(axis=1).astype(str) == model.predict(X))
    assert agreement == 1 if model.calibration.fit().intercepts is None else agreement > 0.85
    confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == Y
    for third in np.array_split(np.argsort(confidence), 3):
        assert confidence[third].mean() == pytest.approx(right[third].mean(), abs=0.07)


def test_a_model_that_memorises_noise_claims_no_confidence():
    x, y = blobs(80, 200, classes=2, gap=0)
    model = train(table_of(x, y), recipe("gmlvq"))
    assert np.mean(model.predict(x) == y.astype(str)) > 0.95
    assert model.predict_proba(blobs(80, 200, gap=0, seed=1)[0]).max(axis=1).mean() < 0.65


def test_costs_choose_the_class_of_least_expected_cost():
    model = train(TRAINING, recipe("gmlvq", costs="1>0:4"))
    assert ((model.predict(X) == "1") == (model.predict_proba(X)[:, 1] > 0.2)).all()
    plain = train(TRAINING, recipe("gmlvq"))
    assert (model.predict(X)[Y == 1] == "1").mean() > (plain.predict(X)[Y == 1] == "1").mean() + 0.1


@pytest.mark.parametrize("name", ["gmlvq", "lvq1", "auto"])
def test_class_weights_favour_a_class(name):
    x, y = blobs(900, classes=2, gap=1.2)
    kept = (y == 0) | (np.arange(900) < 150)
    recipes = [recipe(name, class_weights=each, prototypes_per_class=1) for each in ("equal", "balanced", {"1": 40})]
    found = [(train(table_of(x[kept], y[kept]), each).predict(X)[Y == 1] == "1").mean() for each in recipes]
    assert found[0] + 0.1 < found[1] < found[2]


@pytest.mark.parametrize("setting", [{"costs": "1>7:2"}, {"class_weights": "7:2"}, {"prototypes_per_class": "7:2"}])
def test_an_unknown_class_in_a_setting_is_named(setting):
    with pytest.raises(InputError, match="7”, but the classes are"):
        train(TRAINING, recipe("gmlvq", **setting))


def test_a_pickle_holds_the_calibration_and_not_the_rows():
    model = train(table_of(X, Y), recipe("glvq"))
    model.calibration.fit()
    packed = pickle.dumps(model)
    assert len(packed) < X.nbytes / 20
    np.testing.assert_array_equal(pickle.loads(packed).predict_proba(X), model.predict_proba(X))
