import pickle

import numpy as np
import pytest

from lvqstudio import LVQ1, InputError
from lvqstudio.model.calibration import Calibration
from tests.tables import blobs


def test_only_fitting_trains():
    runs = []

    def measure():
        runs.append(1)
        yield
        return 3.0

    calibration = Calibration(measure=measure)
    copy = pickle.loads(pickle.dumps(calibration))
    assert (calibration.softmax, runs) == (None, [])
    assert (calibration.fit(), calibration.fit(), runs) == (3, 3, [1])
    with pytest.raises(InputError, match="before its probabilities were calibrated"):
        copy.fit()


def test_a_pickled_estimator_has_its_probabilities_and_no_rows():
    x, y = blobs(3000)
    estimator = LVQ1(prototypes_per_class=1, random_state=0).fit(x, y)
    assert len(saved := pickle.dumps(estimator)) < x.nbytes / 10
    assert np.array_equal(pickle.loads(saved).predict_proba(x), estimator.predict_proba(x))
