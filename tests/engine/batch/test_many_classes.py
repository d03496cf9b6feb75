import numpy as np
import pytest

from lvqstudio import GMLVQ, LGMLVQ


@pytest.fixture(scope="module")
def split():
    """A hundred classes that differ in 16 directions of 300 columns."""
    rng, y = np.random.default_rng(0), np.arange(3000) % 100
    x = (rng.normal(size=(100, 16))[y] + rng.normal(size=(3000, 16))) @ rng.normal(size=(16, 300))
    x += 3 * rng.normal(size=x.shape)
    return (x[:2000], y[:2000]), (x[2000:], y[2000:])


def test_local_matrices_tell_many_classes_apart_in_a_wide_table(split):
    training, test = split
    assert LGMLVQ().fit(*training).score(*test) > GMLVQ().fit(*training).score(*test) - 0.05


def test_a_rank_that_is_asked_for_is_kept(split):
    assert LGMLVQ(rank=3, epochs=2).fit(*split[0]).model_.codebook.metric.omegas.shape == (100, 3, 300)


def test_such_a_model_can_be_trained_further(split):
    training, test = split
    first = LGMLVQ().fit(*training)
    assert LGMLVQ(start=first.model_, epochs=2).fit(*training).score(*test) > first.score(*test) - 0.05
