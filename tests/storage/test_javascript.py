import json
import subprocess

import numpy as np
import pytest

from lvqstudio.analysis.explanation.prediction import Predictions, cell_marks
from lvqstudio.analysis.explanation.pushes import dimension_pushes
from lvqstudio.storage.exports.printers.javascript import javascript, script_json
from tests.storage.trials import NAMES, TRIALS, program, trial


def run(script):
    done = subprocess.run([program("node", "nodejs")], input=script, capture_output=True, encoding="utf-8")
    assert not done.stderr
    return [json.loads(line) for line in done.stdout.split("\n")[:-1]]


@pytest.fixture(scope="module")
def results():
    script = "".join(
        f"{{ const model = {javascript(trial(name).graph)}; const rows = {script_json(trial(name).cells)};\n"
        "console.log(JSON.stringify([model.predict, model.explain].map((f) => rows.map((row) => f(row))))); }\n"
        for name in TRIALS
    )
    return dict(zip(TRIALS, run(script), strict=True))


@pytest.mark.parametrize("name", TRIALS)
def test_javascript_gives_our_answers_and_flags(name, results):
    own, (cases, _) = trial(name), results[name]
    model, table = own.model, own.table
    assert not [case["problems"] for case in cases if case["problems"]]
    own.check([own.graph.answers[case["answer"]] for case in cases], [case.get("probabilities") for case in cases])
    ours = Predictions.of(model, model.encoding.encode(table, np.arange(len(table)), float))
    assert [case["winner"] for case in cases] == ours.nearest.tolist()
    assert not model.has_classes or [case["close"] for case in cases] == ours.close.tolist()
    flags = [[any(case["wild"]), case["far"], case["residual"]] for case in cases]
    assert flags == np.transpose(model.unlike_training(table)).tolist()
    assert [case.get("excluded", 0) for case in cases] == own.excluded
    marks = [[any(case["imputed"]), any(case["unseen"])] for case in cases]
    assert marks == (np.transpose(cell_marks(model, table)) != "").tolist()


def test_the_trials_raise_every_flag(results):
    cases = [case for name in TRIALS for case in results[name][0]]
    for flag in ("wild", "far", "residual", "close", "imputed", "unseen", "pooled", "excluded"):
        assert {bool(np.any(case.get(flag))) for case in cases} == {False, True}


@pytest.mark.parametrize("name", [name for name in TRIALS if name != "a map without classes"])
def test_javascript_gives_our_pushes(name, results):
    model, table = trial(name).model, trial(name).table
    for row, case in enumerate(results[name][1]):
        ours = dimension_pushes(model, model.encoding.encode(table, np.array([row]), float), case["label"])
        expected = [ours.start, ours.constant, *model.encoding.by_part(ours.values), ours.end]
        np.testing.assert_allclose([case["start"], case["constant"], *case["pushes"], case["end"]], expected, atol=1e-5)


def test_names_stay_text():
    script = javascript(trial("awkward names").graph)
    assert script.isascii()
    assert not any(markup in script.lower() for markup in ("</script", "<script", "<!--"))
    [(inputs, classes)] = run(f"const m = {script}; console.log(JSON.stringify([m.inputs, m.classes]))")
    assert ([each["name"] for each in inputs][:-1], sorted(classes)) == (NAMES, sorted(NAMES))


def test_a_cell_is_read_as_it_was_meant_or_gets_a_message():
    own = trial("steps")
    names = [each.name for each in own.graph.inputs]
    same = [("ast", "1,5", "1.5"), ("ast", "1,234.5", "1234.5"), ("ast", "−3e1", "-30"), ("crp", "≤ 2 mg/L", "2")]
    same += [("entry", "31.01.2021", "2021-01-31"), ("entry", "1/31/2021", "2021-01-31"), ("sex", "Male", "1")]
    same += [("alt", "1:05", "65"), ("alt", "1:00:02,5", "3602.5")]
    wrong = [("ast", "abc"), ("ast", "1,234"), ("ast", "1.2.3"), ("ast", "3 kg"), ("ast", "<LOD"), ("ast", "1e999")]
    wrong += [("entry", "2021-02-30"), ("entry", "03/04/2021"), ("entry", "44000"), ("pain", "always")]

    def case(name, text):
        return [text if each == name else cell for each, cell in zip(names, own.cells[5], strict=True)]

    rows = [*(case(name, text) for name, *texts in same for text in texts), *(case(*each) for each in wrong), []]
    [[*cases, empty]] = run(
        f"const m = {javascript(own.graph)}; console.log(JSON.stringify({script_json(rows)}.map((r) => m.explain(r))))"
    )
    for one, other in zip(cases[: 2 * len(same) : 2], cases[1 : 2 * len(same) : 2], strict=True):
        assert one["values"] == other["values"]
    for (name, text), result in zip(wrong, cases[2 * len(same) :], strict=True):
        [problem] = result["problems"]
        assert (names[problem["input"]], text in problem["text"], "answer" in result) == (name, True, False)
    assert empty == {"empty": True, "problems": []}
