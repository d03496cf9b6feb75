import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lvqstudio import export_codebook, load_model
from lvqstudio.data.column import Kind
from lvqstudio.data.from_pandas import from_frame
from lvqstudio.data.values.convert import days
from lvqstudio.model.encoding.features import MOST_LEVELS
from lvqstudio.model.training.pipeline import train
from tests.storage.helpers import UNUSED, every_recipe, narrowed, new_rows, rules, trained, with_rule
from tests.storage.trials import TRIALS, trial
from tests.tables import blobs, recipe, sample, spectra, table_of


def run(path, table):
    """As a user would, from the file's own list of inputs."""
    session, feed = onnxruntime.InferenceSession(path), {}
    for name, names in json.loads(session.get_modelmeta().custom_metadata_map["inputs"]).items():
        first = table.column(names[0])
        if name == "numbers":
            feed[name] = np.column_stack([table.column(each).values for each in names])
        else:
            feed[name] = days(first.values) if first.kind is Kind.DATE else np.array([*first.levels, ""])[first.values]
    return session.run(["label", "probabilities"], feed)


def assert_same(model, path, table):
    export_codebook(model, path)
    onnx.checker.check_model(path, full_check=True)
    labels, probabilities = run(path, table)
    assert labels.tolist() == model.predict(table).tolist()
    np.testing.assert_allclose(probabilities, model.predict_proba(table), rtol=1e-9)
    return labels


@pytest.mark.parametrize("at", **every_recipe)
@settings(max_examples=6)
@given(rule=rules(), seed=st.integers(0, 999))
def test_onnxruntime_gives_our_predictions(at, tmp_path_factory, rule, seed):
    assert_same(replace(trained(at), rule=rule), tmp_path_factory.mktemp("onnx") / "m.onnx", new_rows(seed))


@settings(max_examples=10)
@given(rule=rules())
def test_unused_columns_are_no_inputs_and_a_weighted_answer_survives_any_rule(tmp_path_factory, rule):
    rows = from_frame(new_rows(0, 200).to_frame().drop(columns=UNUSED))
    assert_same(replace(narrowed(), rule=rule), tmp_path_factory.mktemp("onnx") / "m.onnx", rows)


@pytest.mark.parametrize("name", [name for name in TRIALS if name not in every_recipe["ids"]])
def test_raw_values_go_through_the_steps(name, tmp_path):
    own = trial(name)
    export_codebook(own.model, tmp_path / "m.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "m.onnx")
    columns = json.loads(session.get_modelmeta().custom_metadata_map["inputs"])
    values = own.values.replace({" N O ": "NO", "éA": "ÉA", "A B": "AB"})  # only the usual spellings are matched
    feed = {
        key: values[names].to_numpy() if key == "numbers" else values[names[0]].to_numpy()
        for key, names in columns.items()
    }
    labels, *probabilities = session.run(None, feed)
    own.check(labels, probabilities and probabilities[0])


def test_a_spectrum_in_one_unit_beside_a_skewed_column_with_a_wild_value(tmp_path):
    frame = spectra().to_frame().assign(dose=np.append(np.exp(np.linspace(-9, 9, 119)), 1e30))
    model = train(table_of(frame.drop(columns="label"), frame["label"]), recipe("mrslvq"))
    assert len(model.encoding.blocks) == 2
    assert_same(model, tmp_path / "m.onnx", from_frame(frame.drop(columns="label") * np.linspace(-3, 30, 120)[:, None]))


@pytest.mark.parametrize("name", ["1-local", "2-rule", "2-neighbours"])
def test_a_released_model_keeps_its_rule(name, tmp_path):
    model = load_model(Path(__file__).parent / f"released/{name}.lvq.json")
    assert_same(model, tmp_path / "m.onnx", sample("penguins"))


def test_two_classes_a_threshold_and_doubt(tmp_path):
    table = table_of(*blobs(width=1, classes=2, gap=1.5))
    model = with_rule(train(table, recipe("gmlvq")), positive=1, threshold=0.3, certainty=0.7)
    assert set(assert_same(model, tmp_path / "m.onnx", table)) == {"0", "1", "(undecided)"}
    assert_same(model, tmp_path / "m.onnx", table.take(slice(1)))


def test_a_class_without_a_prototype_is_never_the_answer(tmp_path):
    model = with_rule(trained("lgmlvq"), certainty=0.6)
    model = replace(model, codebook=model.codebook.take(np.flatnonzero(model.codebook.labels != 1)))
    assert model.classes[1] not in assert_same(model, tmp_path / "m.onnx", new_rows(0))


def test_neighbours_vote_by_weight_and_equally_near_ones_in_order(tmp_path):
    x, y = blobs(60, gap=1)
    table = replace(table_of(np.vstack([x, x]), [*y, *np.roll(y, 1)]), weights=np.arange(120) % 4 + 1.0)
    for count in (1, 3, 100):
        model = train(table.take(slice(90)), recipe("knn", neighbours=count))
        assert_same(model, tmp_path / "m.onnx", table_of(*blobs(gap=1, seed=1)))


def test_a_map_with_no_classes_answers_with_its_unit(tmp_path):
    model = train(from_frame(pd.DataFrame(x := blobs()[0])), recipe("som"))
    export_codebook(model, tmp_path / "m.onnx")
    [units] = onnxruntime.InferenceSession(tmp_path / "m.onnx").run(None, {"numbers": x})
    assert units.tolist() == [model.names[at] for at in model.winners(from_frame(pd.DataFrame(x)))]


def test_rare_categories_other_spellings_and_names_that_clash(tmp_path):
    rng, y = np.random.default_rng(0), np.arange(900) % 2
    frame = pd.DataFrame(
        {
            "_0": [f"Site {code}" for code in 2 * rng.integers(0, MOST_LEVELS, 900) + y],
            "probabilities": pd.Categorical(rng.integers(0, 3, 900) + y),
        }
    )
    model = train(table_of(frame, y, features=["_0"]), recipe("grlvq", epochs=5))
    assert model.encoding.features[0].has_other
    new = pd.DataFrame(
        {
            "_0": [*frame["_0"][:50], "never seen", None, frame["_0"].mode()[0].upper()],
            "probabilities": pd.Categorical(rng.integers(0, 5, 53).astype(float)),
        }
    )
    assert_same(model, tmp_path / "m.onnx", from_frame(new))


def test_the_inputs_and_versions_are_as_documented(tmp_path):
    [note] = export_codebook(trained("gmlvq"), tmp_path / "m.onnx")
    model = onnx.load(tmp_path / "m.onnx")
    assert [each.name for each in model.graph.input] == ["numbers", "site", "day", "numbers (2)"]
    assert (model.ir_version, [each.version for each in model.opset_import]) == (7, [13, 2])
    assert "“site”" in note


def test_nothing_heavy_loads_early_and_a_missing_package_is_named(tmp_path):
    program = """
import sys
import lvqstudio.storage.exports
assert not {"onnx", "xlsxwriter", "numba"} & set(sys.modules)
sys.modules["onnx"] = None
from lvqstudio.cli import main
main()
"""
    arguments = ["export", Path(__file__).parent / "released/1-local.lvq.json", "-o", tmp_path / "m.onnx"]
    result = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)
    assert (result.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "pip install onnx" in result.stderr
