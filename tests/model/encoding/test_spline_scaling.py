import numpy as np
import pandas as pd
import pytest

from lvqstudio.catalogue.settings import Settings
from lvqstudio.model.codebook_table import typical_case
from lvqstudio.model.encoding.columns import NumberBlock, SharedUnitBlock
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.task import Task
from lvqstudio.model.training.pipeline import train
from tests.tables import recipe, spectra, table_of


def fitted(x):
    task = Task.of(table_of(x, np.arange(len(x)) % 2))
    return Encoding.fit(task.features, task.rows, Settings())


def awkward(seed):
    rng = np.random.default_rng(seed)
    count = int(rng.choice([4, 9, 40, 500]))
    z = rng.normal(size=(count, 8))
    return np.column_stack(
        [
            z[:, 0],
            np.exp(4 * z[:, 1]),
            -np.exp(z[:, 2]) * 1e-12,
            1.7e9 + z[:, 3],
            rng.poisson(1, count),
            np.arange(count) == 1,
            np.where(z[:, 6] > 1, np.exp(z[:, 6]), 0),
            np.append(z[1:, 7], 1e9),
        ]
    )


@pytest.mark.parametrize("seed", range(12))
def test_it_rises_is_bounded_and_gives_the_values_back(seed):
    x = np.sort(awkward(seed), axis=0)
    block = NumberBlock.fit(table_of(x, np.arange(len(x)) % 2).columns[:-1], np.arange(8), slice(None), Settings())
    encoded = block.scale(x)
    assert (np.sign(np.diff(encoded, axis=0)) == np.sign(np.diff(x, axis=0))).all()
    assert np.abs(block.scale(np.full((2, 8), [[-1e200], [1e200]]))).max() < 40
    np.testing.assert_allclose(block.scale(block.unscale(encoded)), encoded, atol=1e-4)
    x[::3, ::2], x[1] = np.nan, 1e30
    np.testing.assert_allclose(block.compiled().scale(x), block.scale(x), atol=1e-9)


def test_a_normal_column_stays_straight_and_a_log_normal_one_becomes_so():
    z = np.random.default_rng(0).normal(size=2000)
    x = np.column_stack([5 + 3 * z, np.exp(z), -np.exp(-2 * z)])
    encoded = fitted(x).scale(x)
    assert encoded.mean(axis=0) == pytest.approx(0, abs=0.05)
    assert encoded.std(axis=0) == pytest.approx(1, abs=0.05)
    assert (np.corrcoef(encoded.T, z)[3, :3] > [0.9999, 0.995, 0.99]).all()


@pytest.mark.parametrize("wild", [9999, -1e30])
def test_a_wild_cell_moves_no_other(wild):
    x = np.random.default_rng(0).normal(size=(300, 1))
    spoiled = x.copy()
    spoiled[0] = wild
    assert np.quantile(np.abs(fitted(spoiled).scale(x) - fitted(x).scale(x)), 0.98) < 0.08


def test_a_wild_cell_takes_no_digits_from_a_prototype():
    x = np.random.default_rng(0).normal(0.05, 0.01, (200, 1)) + 0.05 * (np.arange(200) % 2)[:, None]
    x[0] = 1e9
    model = train(table_of(x, np.arange(200) % 2), recipe("mrslvq"))
    assert model.codebook.prototypes.ravel() == pytest.approx([0.05, 0.1], abs=0.008)


def test_a_rare_yes_still_counts():
    x = np.column_stack([np.arange(2000) < 3, np.random.default_rng(0).normal(size=2000)])
    assert np.ptp(fitted(x).scale(x)[:, 0]) > 3


def test_spectra_and_images_keep_their_common_unit_and_other_numbered_columns_do_not():
    rng = np.random.default_rng(0)
    curves = spectra().to_frame().iloc[:, :-1]
    pixels = np.kron(rng.random((80, 3, 3)), np.ones((2, 2))).reshape(80, 36) * np.linspace(1, 4, 36)
    for x in (curves, pd.DataFrame(pixels, columns=[f"pixel_{at // 6}_{at % 6}" for at in range(36)])):
        encoding, values = fitted(x), x.to_numpy()
        assert encoding.find(SharedUnitBlock)
        assert encoding.scales() is None
        np.testing.assert_allclose(encoding.suited_to(10**9).scale(values * 9), encoding.scale(values * 9), atol=1e-9)
        slopes = np.diff(encoding.scale(values), axis=0) / np.diff(values, axis=0)
        np.testing.assert_allclose(slopes, slopes[0, 0], rtol=1e-6)
    assert not fitted(rng.normal(size=(80, 36))).find(SharedUnitBlock)


def test_a_missing_yes_or_no_counts_as_neither():
    x = np.array([1, 1, 1, 2, np.nan] * 20)[:, None]
    encoding = fitted(x)
    assert encoding.scaling.fill == pytest.approx([1.25])
    assert typical_case(encoding).columns[0].values.tolist() == [1]
