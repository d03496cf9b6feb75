import json
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from lvqstudio import InputError, load_model, save_model
from lvqstudio.model.training.pipeline import train
from lvqstudio.storage.model_file import model_from_document, model_to_document
from tests.tables import blobs, gestures, read_frame, recipe, table_of

BANDS = np.arange(400, 1000, 3)


def peak(at, width):
    return np.exp(-(((BANDS - at) / width) ** 2))


def spectra(count, seed, unknown=False):
    """Mixtures of three substances on a drifting baseline. The unknown kind has a trace of a fourth."""
    rng, y = np.random.default_rng(seed), np.arange(count) % 2
    amounts = rng.normal([3, 2, 1, 0], 0.4, (count, 4)) + np.outer(y, [0, 0, 1.5, 0])
    curves = amounts @ [peak(500, 60), peak(650, 40), peak(850, 50), BANDS / 1000] + unknown * 0.08 * peak(730, 25)
    return pd.DataFrame(curves + 0.01 * rng.normal(size=curves.shape), columns=[f"{band} nm" for band in BANDS]), y


def flags(model, x):
    return model.unlike_training(table_of(x, np.arange(len(x)) % 2))


@pytest.mark.parametrize("spoil", [None, "noise", "spike", "the unknown substance"])
@pytest.mark.parametrize(("method", "spectrum"), [("glvq", "none"), ("glvq", "snv"), ("knn", "none"), ("auto", "snv")])
def test_an_unknown_kind_of_spectrum_is_flagged_and_known_ones_are_not(method, spectrum, spoil):
    x, y = spectra(80, seed=0)
    faults = {"noise": np.random.default_rng(0).normal(0, 5, len(BANDS)), "spike": 2 * peak(700, 3)}
    x.iloc[5] += faults.get(spoil, 1.5 * peak(730, 25)) if spoil else 0
    model = train(table_of(x, y), recipe(method, spectrum=spectrum))
    assert flags(model, spectra(200, seed=1, unknown=True)[0]).residual.mean() > 0.9
    assert flags(model, spectra(200, seed=2)[0]).flagged.mean() < 0.05
    assert flags(model, x).flagged[5] == bool(spoil)


def test_a_gap_in_a_spectrum_does_not_make_it_unlike_training():
    model = train(table_of(*spectra(80, seed=0)), recipe("glvq"))
    known, unknown = spectra(100, seed=1)[0], spectra(100, seed=1, unknown=True)[0]
    known.iloc[:, 30:36] = unknown.iloc[:, 30:36] = np.nan
    assert flags(model, known).flagged.mean() < 0.05
    assert flags(model, unknown).flagged.mean() > 0.9


@pytest.mark.parametrize("method", ["glvq", "mrslvq", "som", "knn"])
@pytest.mark.parametrize("wild_in_training", [False, True])
def test_a_wild_value_is_flagged_and_named_though_the_spline_hides_it(method, wild_in_training):
    x, y = blobs(200, width=30, classes=2)
    if wild_in_training:
        x[0, 7] = 1e6
    model, new = train(table_of(x, y), recipe(method)), blobs(300, width=30, classes=2, seed=1)[0]
    new[0, 7], new[1, 9] = 50, -9999
    reasons, table = flags(model, new), table_of(new, np.arange(300) % 2)
    assert np.flatnonzero(reasons.value).tolist() == [0, 1]
    assert [model.wild_columns(table, row) for row in range(3)] == [["x7"], ["x9"], []]
    assert reasons.flagged.mean() < 0.03


def test_the_records_of_many_skewed_columns_are_ordinary():
    x, y = blobs(90, width=1000, classes=2)
    model, new = train(table_of(np.exp(x), y), recipe("glvq")), np.exp(blobs(200, 1000, 2, seed=1)[0])
    assert flags(model, new).flagged.mean() < 0.05
    new[0, 5] = 9999
    assert flags(model, new).value[0]


def test_a_column_that_the_model_does_not_use_does_not_count():
    model = train(table_of(*blobs(200, width=40, classes=2)), recipe("grlvq", top_columns=2))
    new = blobs(50, width=40, classes=2, seed=1)[0]
    new[:, 30] = 9999
    assert flags(model, new).flagged.mean() < 0.05


def test_a_wild_frame_is_named_by_its_channel():
    frame, roles = gestures(), {"class_name": "gesture", "sequence": "take", "time": "step"}
    model = train(read_frame(frame, **roles), recipe("glvq"))
    frame.loc[3, "speed"] = 99
    cases = model.encoding.cases(read_frame(frame, **roles))
    assert np.flatnonzero(model.unlike_training(cases).value).tolist() == [0]
    assert model.wild_columns(cases, 0) == ["speed"]


def test_a_saved_or_pickled_model_keeps_its_flags_and_no_training_row(tmp_path):
    x, y = spectra(80, seed=0)
    model = train(table_of(x, y), recipe("glvq"))
    assert len(pickle.dumps(model.novelty)) < x.to_numpy().nbytes / 8
    save_model(model, tmp_path / "m.lvq.json")
    new = pd.concat([spectra(20, seed=1, unknown=True)[0], spectra(20, seed=2)[0], 5 * x[:4]])
    for copy in (load_model(tmp_path / "m.lvq.json"), pickle.loads(pickle.dumps(model))):
        assert np.array_equal(flags(copy, new), flags(model, new))
    assert np.any(flags(model, new), axis=1).all()


def test_the_components_hold_no_spoiled_row_and_none_is_kept_for_unrelated_columns():
    x, y = spectra(80, seed=0)
    x.iloc[5] += peak(730, 25)
    components = train(table_of(x, y), recipe("glvq")).novelty.limits.subspace.components
    assert len(components) == 4
    assert np.linalg.norm(components @ peak(730, 25)) < 0.5 * np.linalg.norm(peak(730, 25))
    assert train(table_of(*blobs(300, width=6, gap=0)), recipe("glvq")).novelty.limits.subspace is None


def test_a_file_without_the_limits_keeps_the_old_rule():
    x, y = blobs(200, width=2, classes=2)
    document = model_to_document(train(table_of(x, y), recipe("glvq", scaling="standard")))
    del document["novelty"]
    document["decision"]["reach"] = 1e9
    model = model_from_document(model_to_document(model_from_document(document)))
    new = x[:2].copy()
    new[:, 1] = x[:, 1].max() + np.array([0.49, 0.51]) * np.ptp(x[:, 1])
    assert flags(model, new).flagged.tolist() == [False, True]
    assert model.wild_columns(table_of(new, y[:2]), 1) == ["x1"]


@pytest.mark.parametrize("damage", [{"low": [1]}, {"subspace": {"centre": [], "components": [], "limit": 1}}])
def test_damaged_limits_are_refused(tmp_path, damage):
    document = model_to_document(train(table_of(*blobs()), recipe("glvq")))
    document["novelty"] |= damage
    (tmp_path / "m.lvq.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match="damaged"):
        load_model(tmp_path / "m.lvq.json")


@settings(max_examples=40, deadline=None)
@given(
    arrays(
        float, st.tuples(st.integers(2, 40), st.integers(1, 4)), elements=st.sampled_from([0, 1, 2.5, 1e200, np.nan])
    ),
    st.sampled_from(["glvq", "knn"]),
)
def test_any_table_has_limits_that_can_be_saved(x, method):
    x[:2, 0] = 0, 1
    model = train(table_of(x, np.arange(len(x)) % 2), recipe(method))
    copy = model_from_document(json.loads(json.dumps(model_to_document(model), allow_nan=False)))
    assert np.array_equal(flags(copy, x), flags(model, x))
