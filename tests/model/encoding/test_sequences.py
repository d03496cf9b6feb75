import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from lvqstudio import InputError, load_model, save_model
from lvqstudio.analysis.explanation.explanation import explain
from lvqstudio.analysis.prototypes.kinds import summarise_prototypes
from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.analysis.validation.plans import CrossValidation
from lvqstudio.catalogue.kinds import SEQUENCES
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.cli.commands import lvqstudio
from lvqstudio.data.column import Role
from lvqstudio.model.task import Task
from lvqstudio.model.training.pipeline import train
from tests.tables import gestures, read_frame, recipe, run_of

FRAMES, NEW = gestures(), gestures(30, seed=1)
TRUTH = NEW.groupby("take", sort=False)["gesture"].first()
ROLES = {"sequence": "take", "time": "step"}
TABLE = read_frame(FRAMES, **ROLES)


def heights(frame, **roles):
    cases = Task.of(read_frame(frame, **roles)).table
    values, names = cases.frames.table.column("height").values, cases.to_frame()["take"]
    return {
        name: values[a:b].tolist() for name, a, b in zip(names, cases.frames.starts, cases.frames.stops, strict=True)
    }


@pytest.mark.parametrize("name", [name for name, variant in VARIANTS.items() if variant.takes(SEQUENCES)])
def test_every_method_learns_is_saved_and_explains_itself(name, tmp_path):
    model = train(TABLE, recipe(name))
    assert np.mean(model.predict(NEW) == TRUTH) > 0.9
    save_model(model, tmp_path / "m.json")
    np.testing.assert_array_equal(load_model(tmp_path / "m.json").predict_proba(NEW), model.predict_proba(NEW))
    known = TrainingRows.of(model, TABLE)
    why = explain(model, known.task.table, 4, known)
    assert why.waterfall.largest[0].name == ("t4 (dip first)" if model.codebook.voting else "height")
    assert why.alignment.pairs[:, -1].tolist() == [len(curve.frames) - 1 for curve in why.alignment.curves]
    assert why.similar[0] == "t4 (dip first)"


def test_the_card_describes_the_course_in_the_tables_own_units():
    model = train(TABLE, recipe("glvq", prototypes_per_class=1))
    card = summarise_prototypes(model, TrainingRows.of(model, TABLE)).card(model.names.index("rise first"))
    assert "height" in card.sentence
    assert card.curves.names == ["height", "speed"]
    course = card.curves.curves[-1].frames[:, 0]
    assert course.argmax() < course.argmin()
    assert np.ptp(course) == pytest.approx(2, abs=0.4)


@given(st.integers(0, 1000))
def test_the_order_of_the_files_rows_does_not_matter(seed):
    few = FRAMES[FRAMES["take"].str.len() == 2]
    assert heights(few.sample(frac=1, random_state=seed), **ROLES) == heights(few, sequence="take", ignore=("step",))


def test_a_gap_is_bridged_within_its_own_sequence():
    values = [np.nan, 1, np.nan, np.nan, 4, np.nan, np.nan, 9, np.nan, np.nan]
    frame = pd.DataFrame({"take": list("aaaaaabbcc"), "height": values, "class": list("xxxxxxyyyy")})
    found = heights(frame, sequence="take")
    assert (found["a"], found["b"]) == ([1, 1, 2, 3, 4, 4], [9, 9])
    assert np.isnan(found["c"]).all()


def test_a_class_that_is_typed_once_per_sequence_serves_all_its_frames():
    typed = FRAMES.assign(gesture=FRAMES["gesture"].where(FRAMES["step"] == 0))
    np.testing.assert_array_equal(Task.of(read_frame(typed, class_name="gesture", **ROLES)).y, Task.of(TABLE).y)


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("gesture", "flat", "“gesture” changes within the sequence “t0”"),
        ("step", 2, "rows 3 and 4 are both in the sequence “t0” at the same “step”"),
        ("take", None, "Row 4 of made up.csv has no “take”"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_cause(column, value, message):
    frame = FRAMES.copy()
    frame.loc[3, column] = value
    with pytest.raises(InputError, match=message):
        Task.of(read_frame(frame, **ROLES))


def test_limits_and_methods_that_cannot_apply():
    with pytest.raises(InputError, match="GMLVQ cannot learn from sequences"):
        train(TABLE, recipe("gmlvq"))
    long = pd.DataFrame({"take": ["a"] * 2001 + ["b"], "x": np.arange(2002) / 7, "class": ["p"] * 2001 + ["q"]})
    with pytest.raises(InputError, match="2,001 frames, and the limit is 2,000"):
        Task.of(read_frame(long, sequence="take"))


def test_sequences_are_offered_and_never_split_between_folds():
    plain = read_frame(FRAMES)
    [offer] = [choice for note in plain.notes for choice in note.choices if choice.label == "Read as sequences"]
    assert [column.role for column in offer.edit(plain).columns][:2] == [Role.SEQUENCE, Role.TIME]
    takes, accuracies = pd.factorize(FRAMES["take"])[0], []
    for seed in range(8):
        noise = read_frame(FRAMES.assign(gesture=np.random.default_rng(seed).permutation(45)[takes] % 2), **ROLES)
        accuracies.append(run_of(noise, recipe("knn", neighbours=1), CrossValidation(5)).evaluation.accuracy)
    assert abs(np.mean(accuracies) - 0.5) < 0.08


def test_wide_rows_of_unequal_length_give_the_same_model_as_frames():
    def wide(frames):
        table = frames.pivot(index=["take", "gesture"], columns="step", values="height").add_prefix("h")
        return table.reindex(frames["take"].unique(), level=0).reset_index()

    by_rows = train(read_frame(wide(FRAMES), class_name="gesture", ignore=("take",), series=True), recipe("glvq"))
    by_frames = train(read_frame(FRAMES, ignore=("speed",), **ROLES), recipe("glvq"))
    longer = pd.concat([NEW, NEW[NEW["take"] == "t0"].assign(step=lambda frame: frame["step"] + 24)])
    np.testing.assert_array_equal(by_rows.codebook.prototypes, by_frames.codebook.prototypes)
    np.testing.assert_array_equal(by_rows.predict_proba(wide(longer))[1:], by_frames.predict_proba(longer)[1:])
    assert by_rows.encoding.cases(read_frame(wide(longer))).column("frames").values[0] > 24


def test_the_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FRAMES.to_csv("a.csv", index=False)
    NEW.to_csv("b.csv", index=False)

    def run(line):
        result = CliRunner().invoke(lvqstudio, line.split(), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    assert np.sum(json.loads(run("evaluate a.csv --sequence take --time step --test b.csv --json"))["confusion"]) == 30
    run("train a.csv --sequence take --time step -o m.json --algorithm lvq3")
    run("train a.csv --sequence take --time step -o n.json --start m.json")
    assert "30 sequences classified" in run("predict n.json b.csv -o out.csv")
    out = pd.read_csv("out.csv")
    pd.testing.assert_frame_equal(out[list(NEW)], NEW)
    assert (out["predicted"] == out["gesture"]).mean() > 0.9
