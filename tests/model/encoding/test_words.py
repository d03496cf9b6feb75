import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from lvqstudio import InputError, load_model, save_model
from lvqstudio.analysis.explanation.explanation import explain
from lvqstudio.analysis.prototypes.kinds import summarise_prototypes
from lvqstudio.analysis.prototypes.text_columns import ranked_words
from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.analysis.validation.plans import CrossValidation
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.cli.commands import lvqstudio
from lvqstudio.data.column import Kind, Role
from lvqstudio.data.roles.assignment import without_class
from lvqstudio.model.encoding.words.reading import fit_reading
from lvqstudio.model.encoding.words.vocabulary import proper_names
from lvqstudio.model.task import Task
from lvqstudio.model.training.pipeline import train
from lvqstudio.storage.exports import export_codebook
from tests.tables import read_frame, recipe, run_of

FILLERS = [f"{first}{second}" for first in ("ka", "lo", "mi", "nu", "pe", "ro") for second in "bdfgklmnrs"]
WORDS = {"leak": ["puddle", "drip"], "wear": ["squeal", "grinding"], "fuse": ["spark", "tripped"]}


def faults(count=150, seed=0, tells=True):
    """The number tells a leak from the others, and only the text tells those apart."""
    rng = np.random.default_rng(seed)
    causes = rng.choice(list(WORDS), count)
    said = causes if tells else rng.permutation(causes)
    telling = ["" if cause == "leak" else rng.choice(WORDS[cause]) for cause in said]
    telling = [word or rng.choice(WORDS["wear"] + WORDS["fuse"]) for word in telling]
    notes = [" ".join([*rng.choice(FILLERS, 4), word]) for word in telling]
    pressure = (rng.normal(size=count) - 5 * (causes == "leak")).round(2)
    return pd.DataFrame({"note": notes, "pressure": pressure, "line": rng.choice(["a", "b"], count), "class": causes})


FAULTS, NEW = faults(), faults(90, seed=1)
TABLE = read_frame(FAULTS, feature=["note"])


@pytest.fixture(scope="module")
def model():
    return train(TABLE, recipe("mrslvq"))


def test_free_text_is_offered_and_names_are_not():
    names = [
        f"{first.title()} van {last.title()}" for first, last in zip(FILLERS * 3, np.repeat(FILLERS, 3), strict=True)
    ]
    table = read_frame(FAULTS.assign(**{"full name": names[:150]}), class_name="class")
    assert table.column("note").role is table.column("full name").role is Role.IGNORED
    [note] = [note for note in table.notes if "note" in note.about]
    chosen = note.choices[0].edit(table)
    assert (chosen.column("note").role, chosen.column("note").kind) == (Role.FEATURE, Kind.TEXT)
    assert chosen.column("full name").role is Role.IGNORED


def test_text_and_numbers_together_tell_what_neither_does_alone():
    run = run_of(TABLE, recipe("auto"), CrossValidation(3))
    assert run.evaluation.accuracy > 0.93
    assert set(run.ranked().bars(run.model).names[:2]) == {"note", "pressure"}
    assert set(ranked_words(run.model, run.ranked().shares).names[:4]) == {*WORDS["wear"], *WORDS["fuse"]}


@pytest.mark.parametrize("name", [name for name in VARIANTS if name != "auto"])
def test_every_method_learns_is_saved_and_explains_itself(name, tmp_path):
    model = train(TABLE, recipe(name))
    assert np.mean(model.predict(NEW) == NEW["class"]) > 0.7
    save_model(model, tmp_path / "m.json")
    np.testing.assert_allclose(load_model(tmp_path / "m.json").predict_proba(NEW), model.predict_proba(NEW), atol=1e-6)
    assert explain(model, TABLE, 0).texts[0].text == FAULTS["note"][0]


def test_text_that_tells_nothing_leaves_no_word_and_is_dropped(tmp_path):
    table = read_frame(faults(tells=False), feature=["note"])
    task = Task.of(table)
    assert fit_reading(task, table.column("note"), task.rows).reading.words == ()
    save_model(train(table, recipe("auto")), tmp_path / "m.json")
    model = load_model(tmp_path / "m.json")
    assert "note" in [feature.name for feature in model.unused.features]
    assert len(model.predict(NEW.drop(columns="note"))) == len(NEW)
    card = summarise_prototypes(model, TrainingRows.of(model, table)).card(0)
    assert card.words is None
    assert "free text" in [line.text for line in card.features]
    for suffix in (".xlsx", ".cod", ".h"):
        export_codebook(model, tmp_path / f"m{suffix}")


def test_training_rows_are_no_surer_than_new_ones():
    def weak(count, seed):
        rng = np.random.default_rng(seed)
        y, vocabulary = rng.integers(2, size=count), [a + b for a in FILLERS[:8] for b in FILLERS]
        notes = [" ".join([*rng.choice(vocabulary, 12), ("cold", "warm")[c ^ (rng.random() < 0.3)]]) for c in y]
        return read_frame(pd.DataFrame({"note": notes, "x": rng.normal(size=count), "class": y}), feature=["note"])

    table = weak(300, 0)
    task = Task.of(table)
    fitted = fit_reading(task, table.column("note"), task.rows)
    assert np.mean(fitted.held_out.argmax(axis=1) == task.y) == pytest.approx(0.7, abs=0.07)
    model = train(table, recipe("mrslvq"))
    np.testing.assert_allclose(TrainingRows.of(model, table).values[:, :2], fitted.held_out, atol=1e-6)


def test_nothing_is_learned_from_the_tested_rows():
    other = read_frame(pd.concat([FAULTS[:100], faults(50, seed=2)], ignore_index=True), feature=["note"])
    first, second = (fit_reading(Task.of(t), t.column("note"), np.arange(100)).reading for t in (TABLE, other))
    assert first.words == second.words
    np.testing.assert_allclose(first.weights, second.weights, atol=2e-3)


def test_a_model_holds_no_name_number_or_word_of_one_subject(tmp_path):
    frame = FAULTS.assign(surname=[f"okafor {word}x" for word in (FILLERS * 3)[:150]], patient=np.arange(150))
    frame.loc[frame["class"] == "wear", "note"] += " seen by Lindqvist okafor ref20417"
    own = frame.index[frame["class"] == "fuse"][:8]
    frame.loc[own, "note"] += " harbour"
    frame.loc[own, "patient"] = own[0]
    table = read_frame(frame, class_name="class", feature=["note"], ignore=["surname"], group="patient")
    save_model(train(table, recipe("mrslvq")), tmp_path / "m.json")
    text = (tmp_path / "m.json").read_text("utf-8").lower()
    assert "seen" in text
    assert not any(word in text for word in ("lindqvist", "okafor", "20417", "harbour"))


def test_capitals_mark_names_only_where_they_are_rare():
    assert proper_names("Pain in the left knee, says Dr. Amsel. Pain at night and in the day too") == {"amsel"}
    assert not proper_names("Die Pumpe hat ein Leck am Ventil")


def test_the_card_has_columns_and_words(model):
    for known in (TrainingRows.of(model, TABLE), None):
        card = summarise_prototypes(model, known).card(model.names.index("wear"))
        assert set(card.words.names[:2]) == set(WORDS["wear"])
        assert len(card.features) == 3
        assert "“grinding”" in card.sentence


@settings(max_examples=15, deadline=None)
@given(st.lists(st.sampled_from([*WORDS["wear"], *WORDS["fuse"], "kab", "unheard", "<b>"]), max_size=5))
def test_the_text_is_one_push_among_the_columns(model, words):
    case = TABLE.take(np.array([0]))
    note = case.column("note").take(np.array([0]))
    note.values[0] = " ".join(words) or None
    why = explain(model, case.with_columns([note]), 0)
    pushes = why.waterfall.pushes
    assert len(pushes.values) == 3
    assert pushes.start + pushes.values.sum() == pytest.approx(pushes.end, abs=0.02)
    assert "".join(each.text for each in why.texts) == " ".join(words)


def test_words_are_marked_for_and_against_in_each_text_column():
    frame = FAULTS.assign(remark=faults(seed=3)["note"].where(np.arange(150) % 3 < 2))
    model = train(read_frame(frame, class_name="class", feature=["note", "remark"]), recipe("mrslvq"))
    frame.loc[0, ["note", "pressure"]] = "squeal grinding spark", 0
    why = explain(model, read_frame(frame, class_name="class", feature=["note", "remark"]), 0)
    assert [passage.title for passage in why.texts] == ["note", "remark"]
    marks = {text: np.sign(strength) for text, strength in why.texts[0].pieces if strength}
    assert marks == {"squeal": 1, "grinding": 1, "spark": -1}


def test_the_workbook_has_all_that_it_takes_to_read_a_text(model, tmp_path):
    export_codebook(model, tmp_path / "m.xlsx")
    sheet = pd.read_excel(tmp_path / "m.xlsx", "Words", engine="calamine").fillna({"Word": ""}).set_index("Word")
    weights, values = sheet.drop(columns="Column"), 1 + np.log(pd.Series(FAULTS["note"][0].split()).value_counts())
    odds = np.exp(values / (values**2).sum() ** 0.25 @ weights.reindex(values.index).fillna(0) + weights.loc[""])
    np.testing.assert_allclose(odds / odds.sum(), model.encoding.encode(TABLE, np.array([0]))[0, :3], atol=1e-5)


@pytest.mark.parametrize("suffix", [".h", ".onnx"])
def test_exports_that_calculate_refuse_it(model, suffix, tmp_path):
    with pytest.raises(InputError, match="free text in “note”"):
        export_codebook(model, tmp_path / f"m{suffix}")


def test_a_map_without_classes_refuses_it():
    with pytest.raises(InputError, match="“note” are weighed"):
        train(without_class(TABLE), recipe("som"))


@pytest.mark.parametrize("change", [{"column": 1}, {"column": 9}, {"intercepts": [0]}, {"words": ["a"]}])
def test_a_damaged_entry_is_refused(model, change, tmp_path):
    save_model(model, path := tmp_path / "m.json")
    document = json.loads(path.read_text("utf-8"))
    document["text_columns"][0] |= change
    path.write_text(json.dumps(document))
    with pytest.raises(InputError):
        load_model(path)


def test_the_commands_train_validate_and_compare(tmp_path):
    def printed(*arguments):
        result = CliRunner().invoke(lvqstudio, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    FAULTS.to_csv(old := tmp_path / "old.csv", index=False)
    NEW.rename(columns={"note": "remark"}).to_csv(new := tmp_path / "new.csv", index=False)
    printed("train", old, "--feature", "note", "-o", saved := tmp_path / "m.lvq.json")
    assert json.loads(printed("validate", saved, new, "--match", "remark=note", "--json"))["accuracy"] > 0.9
    compared = printed("compare", old, "--feature", "note", "--folds", "2", "--columns", "numbers=pressure")
    assert "numbers" in compared
