import json
import os
from functools import cache, reduce
from operator import getitem
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lvqstudio import InputError, load_model, save_model
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.data.io.reading import read_table
from lvqstudio.model.codebook_table import exported_table
from lvqstudio.model.task import Task
from lvqstudio.model.training.pipeline import train
from lvqstudio.storage.model_file import model_to_document
from tests.storage.helpers import UNUSED, every_recipe, mixed, narrowed, new_rows, trained
from tests.tables import blobs, recipe, sample, table_of

RELEASED = Path(__file__).parent / "released"
PENGUINS = sample("penguins")


@pytest.mark.parametrize("name", VARIANTS)
def test_a_reloaded_model_gives_identical_answers(name, tmp_path):
    x, y = blobs(300, gap=1)
    table = table_of(np.column_stack([x, np.full(300, np.nan)]), y)
    model = train(table, recipe(name, costs="0>1:3"))
    save_model(model, tmp_path / "a.lvq.json")
    loaded = load_model(tmp_path / "a.lvq.json")
    np.testing.assert_array_equal(loaded.predict_proba(table), model.predict_proba(table))
    np.testing.assert_array_equal(loaded.predict(table), model.predict(table))
    save_model(loaded, tmp_path / "b.lvq.json")
    assert (tmp_path / "a.lvq.json").read_bytes() == (tmp_path / "b.lvq.json").read_bytes()


@pytest.mark.parametrize("at", **every_recipe)
def test_so_does_one_of_mixed_columns(at, tmp_path):
    save_model(trained(at), tmp_path / "m.json")
    loaded, rows = load_model(tmp_path / "m.json"), new_rows(0)
    np.testing.assert_array_equal(loaded.predict_proba(rows), trained(at).predict_proba(rows))


@given(st.integers(0, 999), st.sampled_from([1e-200, 1e-9, 1, 1e12, 1e200]), st.sampled_from([0, 1.7e9]))
@settings(max_examples=15)
def test_any_learned_spline_can_be_opened_again(tmp_path_factory, seed, unit, origin):
    x, y = blobs(40, 5, seed=seed)
    x = np.column_stack([np.exp(8 * x[:, 0]), x[:, 1].round(), x[:, 2] > 4, x[:, 3].clip(0), x[:, 4]])
    x[seed % 40, seed % 5] = 1e40
    model, path = train(table_of(x * unit + origin, y), recipe("mrslvq")), tmp_path_factory.mktemp("spline") / "m.json"
    save_model(model, path)
    np.testing.assert_array_equal(
        load_model(path).predict_proba(x * unit + origin), model.predict_proba(x * unit + origin)
    )


def test_only_the_used_columns_are_asked_for(tmp_path):
    save_model(narrowed(), tmp_path / "a.json")
    loaded, frame = load_model(tmp_path / "a.json"), new_rows(0).to_frame()
    expected = narrowed().predict_proba(frame)
    np.testing.assert_array_equal(loaded.predict_proba(frame.drop(columns=UNUSED)), expected)
    np.testing.assert_array_equal(loaded.predict_proba(frame.assign(**dict.fromkeys(UNUSED, "not measured"))), expected)
    np.testing.assert_array_equal(loaded.predict_proba(frame.to_numpy()), expected)
    with pytest.raises(InputError, match="needs rows of 15 values"):
        loaded.predict(frame.drop(columns=UNUSED).to_numpy())
    save_model(loaded, tmp_path / "b.json")
    assert (tmp_path / "a.json").read_bytes() == (tmp_path / "b.json").read_bytes()


@cache
def current_text():
    """A file with every key of the current version."""
    return json.dumps(model_to_document(narrowed().with_fingerprints(Task.of(table_of(*mixed(240, 0))))))


@pytest.mark.parametrize(
    ("place", "value"),
    [
        (("prototypes", "offsets", 0), -1),
        (("prototypes", "offsets"), [0]),
        (("decision", "intercepts"), [0, 0]),
        (("decision", "intercepts", 1), None),
        (("decision", "logarithms"), "no"),
        (("spline", "knots", 0, 3), 1e9),
        (("spline", "knots", 0), [0] * 15),
        (("spline", "heights", 0, 3), -1e9),
        (("spline", "heights"), [[0, 1]]),
        (("spline",), {}),
        (("shared_unit",), {"columns": [0, 0]}),
        (("unused", "places"), [0, 0, 1, 2]),
        (("unused", "places", 3), 15),
        (("unused", "values"), [[0]]),
        (("unused", "columns", 1, "name"), "900 nm"),
        (("unused", "columns"), []),
    ],
    ids=str,
)
def test_a_damaged_key_of_the_current_version_is_refused(place, value, tmp_path):
    document = json.loads(current_text())
    reduce(getitem, place[:-1], document)[place[-1]] = value
    (tmp_path / "m.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match="is damaged"):
        load_model(tmp_path / "m.json")


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.lvq.json")), ids=lambda path: path.name)
def test_files_of_every_released_version_open_and_answer_as_they_did(path):
    model, answers = load_model(path), json.loads((RELEASED / "answers.json").read_text("utf-8"))[path.name]
    rows = read_table(RELEASED / answers["cases"]) if "cases" in answers else PENGUINS.take(slice(0, None, 30))
    assert model.predict(rows).tolist() == answers["predicted"]
    np.testing.assert_allclose(model.predict_proba(rows)[:, 0], answers["first class"], atol=1e-6)


def test_newer_foreign_and_cut_files_get_a_message(tmp_path):
    text, path = (RELEASED / "1-local.lvq.json").read_text("utf-8"), tmp_path / "m.json"
    for content, message in (
        (text.replace('"version": 1', '"version": 99'), "newer LVQ Studio"),
        (text[:500], "or is damaged"),
        ("[1]", "not an LVQ Studio model"),
    ):
        path.write_text(content, "utf-8")
        with pytest.raises(InputError, match=message):
            load_model(path)


def damaged(text, data, folder):
    document = node = json.loads(text)
    while True:
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (isinstance(node[key], dict | list) and node[key] and data.draw(st.integers(0, 3))):
            break
        node = node[key]
    node[key] = data.draw(st.sampled_from([None, -7, 1e9, "x", [], {}, [[1]]]))
    (folder / "m.json").write_text(json.dumps(document))
    return folder / "m.json"


@given(st.data())
def test_a_damaged_file_of_the_current_version_works_and_exports_or_is_refused(tmp_path_factory, data):
    path = damaged(current_text(), data, tmp_path_factory.mktemp("damaged"))
    try:
        model = load_model(path)
        probabilities = model.predict_proba(new_rows(0))
    except InputError:
        return
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert len(exported_table(model, whole=True)) == len(model.codebook)


@given(st.data())
def test_a_damaged_file_gives_a_working_model_or_our_own_error(tmp_path_factory, data):
    name = data.draw(st.sampled_from(sorted(RELEASED.glob("*.lvq.json"))))
    path = damaged(name.read_text("utf-8"), data, tmp_path_factory.mktemp("damaged"))
    try:
        cases = json.loads((RELEASED / "answers.json").read_text("utf-8"))[name.name].get("cases")
        probabilities = load_model(path).predict_proba(read_table(RELEASED / cases) if cases else PENGUINS)
    except InputError:
        return
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


def test_a_failed_save_leaves_the_earlier_file_whole(tmp_path, monkeypatch):
    path = tmp_path / "m.lvq.json"
    path.write_text("earlier")

    def full_disk(_descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(InputError, match="No space left"):
        save_model(load_model(RELEASED / "1-local.lvq.json"), path)
    assert [(file.name, file.read_text("utf-8")) for file in tmp_path.iterdir()] == [("m.lvq.json", "earlier")]


@pytest.mark.parametrize("chosen", [False, True])
@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("scaling", ["range"], "m.json: The setting scaling must be one of"),
        ("epochs", -1, "m.json: The setting epochs must be a whole number from 0"),
        ("epochs", 10**400, "m.json: The setting epochs must be a whole number from 0"),
        ("scalling", "range", "does not know: “scalling”"),
    ],
)
def test_a_setting_that_was_edited_wrongly_is_named(tmp_path, chosen, name, value, message):
    document = json.loads((RELEASED / "1-automatic.lvq.json").read_text("utf-8"))
    (document["training"]["chosen"] if chosen else document["training"])["settings"][name] = value
    (tmp_path / "m.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match=message):
        load_model(tmp_path / "m.json")
