from dataclasses import replace

import numpy as np
import pytest

from lvqstudio import InputError, load_model, save_model
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.model import editing
from lvqstudio.model.codebook_table import codebook_table
from lvqstudio.model.task import Task
from lvqstudio.model.training.pipeline import train
from lvqstudio.model.training.training import Training, method_of
from tests.storage.helpers import UNUSED, mixed, narrowed, new_rows
from tests.tables import recipe, sample, spectra, table_of

PENGUINS = sample("penguins")


@pytest.fixture(scope="module")
def model():
    return train(PENGUINS, recipe("lgmlvq", prototypes_per_class=2))


def test_edits_give_a_new_model_and_leave_the_old(model):
    before = model.codebook.prototypes.copy()
    edited = editing.with_value(editing.with_value(model, 0, 1, 55.5), 0, 0, 2)
    assert edited.codebook.prototypes[0, :4].tolist() == [0, 0, 1, 55.5]
    assert edited.remark == editing.EDITED
    np.testing.assert_array_equal(model.codebook.prototypes, before)


def test_a_real_case_becomes_a_prototype_with_its_classs_distance(model):
    grown = editing.with_case(model, PENGUINS, 343, 1, "Last")
    assert (grown.names[-1], grown.winners(PENGUINS)[343]) == ("Last", 6)
    assert grown.codebook.metric.owners[-1] == model.codebook.metric.owners[2]
    assert (editing.without(grown, 6).predict(PENGUINS) == model.predict(PENGUINS)).all()


def test_pins_and_names_follow_their_prototypes(model, tmp_path):
    edited = editing.without(editing.pinned(editing.renamed(model, 3, "Small"), 3, True), 0)
    save_model(editing.relabelled(edited, 4, 0), tmp_path / "m.json")
    loaded = load_model(tmp_path / "m.json")
    assert (loaded.codebook.pinned, loaded.names[2], loaded.codebook.labels[4]) == ((2,), "Small", 0)
    assert loaded.names[4].startswith("Adelie")


def test_offsets_and_unused_values_follow_their_prototypes(tmp_path):
    model, table = narrowed(), table_of(*mixed(240, 0))
    frame = table.to_frame()
    row = int(frame.index[frame["910 nm"].notna() & frame["day"].isna() & (frame["site"] == "007")][0])
    grown = editing.with_case(model, table, row, 1, "Mine")
    [like] = np.flatnonzero(model.codebook.labels == 1)[:1]
    assert grown.codebook.offsets[-1] == model.codebook.offsets[like]
    added = codebook_table(grown).to_frame().iloc[-1]
    assert (added["910 nm"], added["site"]) == (frame["910 nm"][row], "007")
    assert added["day"] == codebook_table(model).to_frame()["day"][like]

    save_model(editing.without(editing.pinned(grown, 3, True), 0), tmp_path / "m.json")
    loaded = load_model(tmp_path / "m.json")
    np.testing.assert_array_equal(loaded.codebook.offsets, grown.codebook.offsets[1:])
    np.testing.assert_array_equal(loaded.unused.values, grown.unused.values[1:])
    np.testing.assert_array_equal(editing.without(grown, 6).predict_proba(table), model.predict_proba(table))
    np.testing.assert_array_equal(editing.relabelled(model, 0, 2).winners(table), model.winners(table))


def test_a_case_without_the_unused_columns_can_be_added():
    frame, y = mixed(240, 0)
    grown = editing.with_case(narrowed(), table_of(frame.drop(columns=UNUSED), y), 0, 0, "Mine")
    np.testing.assert_array_equal(grown.unused.values[-1], grown.unused.values[0])


def test_an_unused_column_cannot_be_changed():
    with pytest.raises(InputError, match="does not use this column"):
        editing.with_value(narrowed(), 0, None, 0.5)


@pytest.mark.parametrize("name", ["mrslvq", "gmlvq", "lgmlvq", "grlvq", "glvq", "lvq1"])
@pytest.mark.parametrize("method", ["auto", "own"])
def test_with_no_epochs_a_model_gives_its_own_answers(name, method):
    model, rows = narrowed(name), new_rows(0, 300)
    if name in ("gmlvq", "lgmlvq", "grlvq"):  # as after Automatic
        model = replace(model, codebook=model.codebook.shifted(np.array([0, 9.0, 2])))
    method = recipe(name if method == "own" else method, start=model, epochs=0)
    again = train(table_of(*mixed(240, 0)), method)
    assert [feature.name for feature in again.unused.features] == UNUSED
    assert again.predict(rows).tolist() == model.predict(rows).tolist()
    whole = mixed(400, 1)[0].drop(columns=UNUSED).dropna()  # another table fills gaps in its own way
    assert train(table_of(*mixed(200, 5)), method).predict(whole).tolist() == model.predict(whole).tolist()


def test_edits_that_make_no_sense_are_refused(model):
    with pytest.raises(InputError, match=r"runs from 32\.1"):
        editing.with_value(model, 0, 1, 500)
    with pytest.raises(InputError, match="only prototype of “Adelie”"):
        editing.without(editing.without(model, 0), 0)
    with pytest.raises(InputError, match="no other has"):
        editing.renamed(model, 0, model.names[1])


@pytest.mark.parametrize("name", [name for name in VARIANTS if name not in ("som", "knn")])
def test_retraining_moves_all_but_the_pinned(name):
    first = train(PENGUINS, recipe("multipass" if name == "hierarchical" else name, prototypes_per_class=2))
    bill = [feature.name for feature in first.encoding.features].index("bill length (mm)")
    edited = editing.pinned(editing.with_value(editing.renamed(first, 1, "Mine"), 1, bill, 47.123456789), 1, True)
    edited = editing.with_value(edited, 0, bill, 45)  # LVQ2 moves nothing that makes no mistake
    method = method_of(edited)
    again = train(PENGUINS, replace(method, start=edited))
    np.testing.assert_array_equal(again.codebook.prototypes[1], edited.codebook.prototypes[1])
    assert (again.codebook.prototypes != edited.codebook.prototypes).any()
    assert (again.names[1], again.codebook.pinned) == ("Mine", (1,))
    # The engine itself must hold it still, or the others would settle around a prototype that is not there.
    training = Training(Task.of(PENGUINS), replace(method, start=edited))
    positions = np.array([snapshot.codebook.prototypes[1] for snapshot in training])
    assert np.ptp(positions, axis=0).max() < 1e-6


@pytest.mark.parametrize("correction", ["snv", "derivative", "second_derivative", "snv_derivative"])
def test_a_correction_is_stored_and_removes_a_new_baseline(correction, tmp_path):
    save_model(train(spectra(), recipe("glvq", spectrum=correction)), tmp_path / "m.json")
    model, new = load_model(tmp_path / "m.json"), spectra(seed=1).to_frame()
    shifted = new.iloc[:, :-1] + 40
    shifted.iloc[:, 3] = np.nan
    assert np.mean(model.predict(shifted) == new["label"]) > 0.95
    assert np.mean(train(spectra(), recipe("glvq")).predict(shifted) == new["label"]) < 0.7
