"""The quick ways through many rows give the answers of the plain one."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lvqstudio.analysis.explanation.prediction import prediction_table
from lvqstudio.data.from_pandas import from_frame
from lvqstudio.engine import codebook as codebooks
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.distances import EUCLIDEAN, LearnedDistance
from lvqstudio.engine.kernels.screening import clear_winners
from lvqstudio.engine.spline import PartialSpline, Spline
from lvqstudio.model import batch_prediction
from lvqstudio.model.encoding.columns import _shared_matrix as shared_matrix
from lvqstudio.model.training.pipeline import train
from lvqstudio.parallel import threads
from tests.tables import blobs, recipe, sample, spectra, table_of


@given(
    st.integers(0, 999), st.sampled_from(["plain", "diagonal", "matrix", "local"]), st.booleans(), st.integers(-6, 6)
)
def test_screening_names_the_true_winner_or_none(seed, kind, ties, exponent):
    rng = np.random.default_rng(seed)
    count, width, rank = rng.integers(1, 23, 3)
    prototypes, x = (rng.normal(size=(rows, width)).round(0 if ties else 9) * 10.0**exponent for rows in (count, 70))
    owners = np.unique(rng.integers(0, 3 if kind == "local" else 1, count), return_inverse=True)[1]
    shape = (1, width) if kind == "diagonal" else (owners.max() + 1, rank, width)
    metric = None if kind == "plain" else LearnedDistance(rng.normal(size=shape), owners)
    offsets = rng.integers(0, 5, count) * 100.0**exponent if seed % 2 else None
    truth = Codebook(prototypes, np.arange(count), metric or EUCLIDEAN, offsets=offsets).distances(x).argmin(axis=0)
    found = clear_winners(
        prototypes, metric, offsets, x / 4 + 3 * 10.0**exponent, np.full(width, 3 * 10.0**exponent), np.full(width, 4.0)
    )
    assert (found == truth)[found >= 0].all()
    assert ties or np.mean(found >= 0) > 0.5


@given(st.integers(0, 999), st.integers(0, 7))
def test_screening_through_a_steep_spline_names_the_true_winner_or_none(seed, steepness):
    rng = np.random.default_rng(seed)
    knots = 5 + np.cumsum(rng.random((7, 3)) * 10.0 ** -rng.integers(0, steepness + 1, (7, 3)), axis=0)
    spline = PartialSpline(np.array([0, 1, 3]), Spline(knots, np.sort(rng.normal(size=(7, 3)), axis=0)))
    x = rng.normal(size=(500, 4))
    x[:, spline.dimensions] = spline.spline.inverse(rng.normal(size=(500, 3))) + (rng.random((500, 3)) < 0.05)
    x[0, 1] = np.nan
    codebook = Codebook(rng.normal(size=(9, 4)), np.arange(9))
    found = clear_winners(codebook.prototypes, None, None, x, np.zeros(4), np.ones(4), spline)
    assert (found == codebook.exact_winners(spline(x)))[found >= 0].all()
    assert found[0] == -1
    assert steepness or np.mean(found >= 0) > 0.5


@pytest.mark.parametrize("kind", ["categories", "spectra"])
def test_the_kernel_scales_other_blocks_as_the_encoding_does(kind, monkeypatch):
    table = sample("penguins") if kind == "categories" else spectra()
    model = train(table, recipe("gmlvq", spectrum="snv" if kind == "spectra" else "none"))
    assert batch_prediction.scaler_for(model.encoding).spline
    exact = model.winners(table)
    monkeypatch.setattr(codebooks, "_SCREENED_ROWS", 1)
    monkeypatch.setattr("lvqstudio.model.model._WORK_WORTH_COMPILING", 0)
    np.testing.assert_array_equal(model.winners(table), exact)


@pytest.mark.parametrize("name", ["lvq1", "grlvq", "gmlvq", "lgmlvq", "hierarchical"])
@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray, np.float32])
def test_gaps_wild_values_and_threads_change_no_answer(name, layout, monkeypatch):
    x, y = blobs(3000, 6, gap=1)
    model = train(table_of(x[:200].round(), y[:200]), recipe(name, prototypes_per_class=3))
    x = x.round()
    x[::7, 1], x[::11, 2], x[::13, 3] = np.nan, 1e30, -1e20
    table = from_frame(pd.DataFrame(layout(x), columns=[each.name for each in model.encoding.features], copy=False))
    apart = replace(table, columns=tuple(replace(each, values=each.values.copy()) for each in table.columns))
    assert shared_matrix(table.columns) is not None
    assert shared_matrix(apart.columns) is None
    with monkeypatch.context() as patch:
        patch.setattr(codebooks, "_SCREENED_ROWS", 10**9)
        plain = prediction_table(model, apart).to_frame()
    monkeypatch.setattr("lvqstudio.model.model._WORK_WORTH_COMPILING", 0)
    monkeypatch.setattr(batch_prediction, "_BATCH_ROWS", 700)
    monkeypatch.setattr(threads, "THREADED_CELLS", range(10**9))
    monkeypatch.setattr(threads, "_cores", lambda: 3)
    for cases in (table, apart):
        assert model.predict(cases).tolist() == plain["predicted"].tolist()
        pd.testing.assert_frame_equal(prediction_table(model, cases).to_frame(), plain, atol=1e-6)


def test_only_evenly_spaced_columns_are_one_matrix():
    x = np.arange(40.0).reshape(8, 5)
    columns = from_frame(pd.DataFrame(x, copy=False)).columns
    np.testing.assert_array_equal(shared_matrix(columns[::-2]), x[:, ::-2])
    assert shared_matrix([columns[0], columns[1], columns[3]]) is None
