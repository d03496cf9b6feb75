import json
from dataclasses import replace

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
from lvqstudio.catalogue.settings import REPRESENTATIONS, SUMMARISED
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.cli.commands import lvqstudio
from lvqstudio.data.column import Role
from lvqstudio.data.from_pandas import from_frame
from lvqstudio.data.sequences import gathered
from lvqstudio.data.table import SequenceLayout
from lvqstudio.model.encoding.courses import Course
from lvqstudio.model.task import Task
from lvqstudio.model.training.pipeline import train
from lvqstudio.storage.exports import export_codebook
from lvqstudio.storage.model_file import load_codebook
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
    assert ("t4 (dip first)" if model.codebook.voting else "height") in why.waterfall.largest[0].name
    assert (model.used_settings["representation"] in SUMMARISED) == (why.alignment.pairs is None)
    if why.alignment.pairs is not None:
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


def test_a_method_that_learns_a_distance_cannot_warp():
    with pytest.raises(InputError, match="GMLVQ learns from the summary features of sequences"):
        train(TABLE, recipe("gmlvq", representation="slopes"))


@pytest.mark.parametrize("representation", REPRESENTATIONS)
def test_each_representation_is_saved_continued_and_started_from(representation, tmp_path):
    settings = {"representation": representation, "band": 0.3, "resolution": 16}
    model = train(TABLE, recipe("auto", **settings))
    assert np.mean(model.predict(NEW) == TRUTH) > 0.85
    save_model(model, tmp_path / "m.json")
    loaded = load_model(tmp_path / "m.json")
    np.testing.assert_array_equal(loaded.predict_proba(NEW), model.predict_proba(NEW))
    assert summarise_prototypes(loaded, None).card(0).sentence.startswith("Compared with")
    continued = train(TABLE, replace(recipe("auto", epochs=0), start=loaded))
    assert continued.encoding.dimension_names == model.encoding.dimension_names
    np.testing.assert_array_equal(continued.predict(NEW), model.predict(NEW))
    export_codebook(model, tmp_path / "m.xlsx")
    started = train(TABLE, replace(recipe("glvq", epochs=0, **settings), start=load_codebook(tmp_path / "m.xlsx")))
    np.testing.assert_allclose(started.codebook.prototypes, model.codebook.prototypes, rtol=1e-3, atol=1e-3)


def test_a_start_keeps_its_representation():
    start = train(TABLE, recipe("glvq", representation="slopes"))
    assert train(TABLE, replace(recipe("lvq1"), start=start)).encoding.parts[0].name == "slope of height"
    with pytest.raises(InputError, match="learned from slopes, and this training is to learn from summary features"):
        train(TABLE, replace(recipe("gmlvq"), start=start))


@given(st.lists(st.integers(1, 60), min_size=1, max_size=4), st.integers(2, 20))
def test_a_course_is_made_of_each_sequence_alone(lengths, resolution):
    rng = np.random.default_rng(0)
    each = [1e6 * at + rng.normal(size=length) for at, length in enumerate(lengths)]
    frame = pd.DataFrame({"take": np.repeat(np.arange(len(lengths)), lengths), "x": np.concatenate(each)})
    frames = gathered(from_frame(frame), SequenceLayout("take")).frames

    def course(name):
        table, counts = Course(name, resolution).apply([frames.table.column("x")], frames, np.arange(len(lengths)))
        return np.split(table.columns[0].values, np.cumsum(counts)[:-1])

    for x, values, normalised, slopes in zip(each, *map(course, ("values", "normalised", "slopes")), strict=True):
        count = min(len(x), resolution)
        np.testing.assert_allclose(values, np.repeat(x, count).reshape(count, -1).mean(axis=1), atol=1e-6, rtol=0)
        if count > 1:
            np.testing.assert_allclose(normalised, (values - values.mean()) / values.std(), atol=1e-5)
            np.testing.assert_allclose(slopes, np.gradient(values) * count / 100, atol=1e-6)


def test_only_the_window_draws_real_sequences():
    for name in ("glvq", "gmlvq"):
        model = train(TABLE, recipe(name, prototypes_per_class=1))
        summaries = summarise_prototypes(model, TrainingRows.of(model, TABLE))
        card = summaries.card(0)
        for_report = card.curves or summaries.class_curves()
        assert all((curve.band[0] <= curve.band[1]).all() for curve in for_report.curves)
        assert len(card.cases.curves) > 1
        assert set(for_report.table().column("Curve").values) >= {"1", "1, lower quartile", "1, upper quartile"}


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
    assert by_rows.encoding.cases(read_frame(wide(longer))).column("time points").values[0] > 24


def test_the_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FRAMES.to_csv("a.csv", index=False)
    NEW.to_csv("b.csv", index=False)

    def run(line):
        result = CliRunner().invoke(lvqstudio, line.split(), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    assert np.sum(json.loads(run("evaluate a.csv --sequence take --time step --test b.csv --json"))["confusion"]) == 30
    cut = json.loads(run("evaluate a.csv --sequence take --time step --window 6 --test b.csv --algorithm gmlvq --json"))
    assert np.sum(cut["confusion"]) == (NEW.groupby("take").size() // 6).sum()
    run("train a.csv --sequence take --time step -o m.json --algorithm lvq3")
    run("train a.csv --sequence take --time step -o n.json --start m.json")
    assert "30 sequences classified" in run("predict n.json b.csv -o out.csv")
    out = pd.read_csv("out.csv")
    pd.testing.assert_frame_equal(out[list(NEW)], NEW)
    assert (out["predicted"] == out["gesture"]).mean() > 0.9
