"""What a model file keeps of its training table and of its tests."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from lvqstudio import InputError, export_codebook, load_model, save_model
from lvqstudio.analysis.explanation.about_model import UNTESTED
from lvqstudio.analysis.runs.run import Experiment, Run
from lvqstudio.analysis.validation.external import validate_model
from lvqstudio.analysis.validation.plans import CrossValidation
from lvqstudio.data.column import Role
from lvqstudio.data.io.reading import read_table
from lvqstudio.model import editing
from lvqstudio.model.decision import OperatingPoint
from lvqstudio.report import performance
from lvqstudio.storage.exports.purposes import PURPOSES
from tests.storage.helpers import trained
from tests.tables import blobs, recipe


def write(path, seed):
    x, y = blobs(90, 3)
    frame = pd.DataFrame(x + np.random.default_rng(seed).normal(size=x.shape), columns=list("abc"))
    frame.assign(pen=[f"p{seed}x{at % 30}" for at in range(90)], grade=np.array(["I", "II", "III"])[y]).to_csv(
        path, index=False
    )
    return path


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    table = read_table(write(tmp_path_factory.mktemp("data") / "first.csv", 0))
    roles = table.column("pen").as_role(Role.GROUP), replace(table.column("grade"), is_ordered=True)
    experiment = Experiment(table.with_columns(roles), recipe("glvq", epochs=3), CrossValidation(3))
    list(experiment)
    return experiment.result()


def reopened(run, folder):
    save_model(performance.tested_model(run), folder / "m.lvq.json")
    return load_model(folder / "m.lvq.json")


def test_a_saved_model_tells_of_its_tests_and_is_validated_as_its_run_is(run, tmp_path):
    model = reopened(run, tmp_path)
    [test] = model.tests
    assert (test.title, test.cases) == ("Cross-validation", "90 cases: “I” (30), “II” (30) and “III” (30).")
    assert dict(test.metrics)["Accuracy"].startswith(f"{100 * run.evaluation.accuracy:.1f}")
    assert "a summary of its tests" in Run(model).context

    validation = validate_model(model, write(tmp_path / "second.csv", 1))
    assert validation.group.name == "pen"
    assert validation.evaluation.is_ordered
    again = reopened(Run(model, validations=(validation, validation)), tmp_path)
    assert [test.title for test in again.tests] == ["Cross-validation", "External: second.csv"]
    export_codebook(again, tmp_path / "m.html")
    page = (tmp_path / "m.html").read_text("utf-8")
    assert all(text in page for text in ("90 rows of first.csv", "External: second.csv", test.metrics[0][1]))
    assert not any(text in page for text in (UNTESTED, "p0x1"))


def test_a_changed_model_does_not_inherit_the_tests(run, tmp_path):
    model, point = reopened(run, tmp_path), OperatingPoint(0, 0.01)
    assert editing.renamed(model, 0, "First").tests == model.tests
    assert editing.pinned(model, 0, True).tests == ()
    assert reopened(Run(model).at(point), tmp_path).tests == ()
    [moved] = reopened(run.at(point), tmp_path).tests
    assert moved.metrics != model.tests[0].metrics
    assert any("optimistic" in text for text in moved.cautions)


@pytest.mark.parametrize("key", ["tests", "training_data"])
def test_the_keys_are_optional_but_checked(run, tmp_path, key):
    reopened(run, tmp_path)
    path = tmp_path / "m.lvq.json"
    document = json.loads(path.read_text("utf-8"))
    path.write_text(json.dumps({name: value for name, value in document.items() if name != key}))
    assert not getattr(load_model(path), key)
    path.write_text(json.dumps(document | {key: [3]}))
    with pytest.raises(InputError, match="damaged"):
        load_model(path)


def test_an_export_is_offered_only_if_it_works():
    assert not any(purpose.obstacle(trained("lgmlvq")) for purpose in PURPOSES)
    obstacles = [purpose.obstacle(trained("knn")) for purpose in PURPOSES]
    assert ["nearest neighbours" in text for text in obstacles] == [True, True, True, False, False]
