import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from lvqstudio import InputError, load_model, read_table, save_model
from lvqstudio.analysis.explanation.explanation import explain
from lvqstudio.analysis.explanation.prediction import prediction_table
from lvqstudio.analysis.prototypes.kinds import summarise_prototypes
from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.analysis.validation.plans import CrossValidation
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.data.column import Role
from lvqstudio.model.encoding import terms
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.encoding.text import TextBlock
from lvqstudio.model.training.pipeline import train
from tests.tables import documents, read_frame, recipe, run_of

NOTES, NEW = documents(), documents(30, seed=1)
TABLE = read_frame(NOTES)


def test_tf_idf_equals_scikit_learns_and_is_learned_from_the_training_rows_alone():
    rows, peer = np.arange(50), TfidfVectorizer(sublinear_tf=True, min_df=2)
    table = read_frame(NOTES.assign(note=NOTES["note"] + np.where(np.arange(60) < 50, "", " secret")))
    encoding = Encoding((TextBlock.fit(table.with_role(Role.TEXT), rows, "words"),))
    peer.fit(NOTES["note"][:50])
    assert set(encoding.dimension_names) == set(peer.vocabulary_)
    expected = peer.transform(NOTES["note"]).toarray()[:, [peer.vocabulary_[term] for term in encoding.dimension_names]]
    np.testing.assert_allclose(encoding.encode(table, np.arange(60)).toarray(), expected, atol=1e-6)


@given(st.text(st.characters(max_codepoint=127)))
def test_the_quick_way_for_plain_letters_finds_the_same_terms(text):
    assert terms._term_counts(text, "words") == terms._term_counts(text + " é", "words")


@pytest.mark.parametrize(
    ("text", "kind", "expected"),
    [
        ("Größe, CAFE\u0301 2024 b12 a", "words", ["grösse", "café", "b12"]),
        ("기침이 난다", "words", ["기", "침", "이", "기침", "침이", "난", "다", "난다"]),
        ("CT显示", "words", ["显", "示", "显示", "ct"]),
        ("हिन्दी भाषा", "words", ["हिन्दी", "भाषा"]),
        ("no chest pain", "pairs", ["no", "chest", "pain", "no chest", "chest pain"]),
        ("flu", "characters", ["_fl", "flu", "lu_", "_flu", "flu_"]),
    ],
)
def test_terms(text, kind, expected):
    assert [term for term, _, _ in terms.placed_terms(text, kind)] == expected


@pytest.mark.parametrize("name", [name for name, variant in VARIANTS.items() if not variant.needs_columns])
def test_every_method_learns_is_saved_and_explains_itself(name, tmp_path):
    model = train(TABLE, recipe(name))
    assert np.mean(model.predict(NEW) == NEW["complaint"]) > (0.6 if name == "som" else 0.75)
    save_model(model, tmp_path / "m.json")
    np.testing.assert_array_equal(load_model(tmp_path / "m.json").predict_proba(NEW), model.predict_proba(NEW))
    why = explain(model, TABLE, 4, TrainingRows.of(model, TABLE))
    assert why.waterfall.pushes.end == pytest.approx(model.predict_proba(TABLE)[4, why.label])
    assert why.passage.text == NOTES["note"][4]


def test_the_card_and_the_explanation_name_the_words_that_matter():
    model = train(TABLE, recipe("auto"))
    card = summarise_prototypes(model, TrainingRows.of(model, TABLE)).card(model.names.index("rash"))
    assert set(card.words.names[:3]) == {"itch", "skin", "blister"}
    assert all(NOTES["complaint"][int(passage.title.split()[1]) - 1] == "rash" for passage in card.passages)

    case = read_frame(
        pd.DataFrame({"note": ["<b>An ITCH</b> on the Skin, and a limp", "nothing known"], "c": "x"}), text=("note",)
    )
    why = explain(model, case, 0)
    assert [text for text, strength in why.passage.pieces if strength > 0] == ["ITCH", "Skin"]
    assert [text for text, strength in why.passage.pieces if strength < 0] == ["limp"]
    without = " ".join({"itch", "skin", "limp"} - why.change.values.keys())
    assert model.predict([[without]])[0] == model.classes[why.change.label] == "sprain"
    assert prediction_table(model, case).column("unlike training").values.tolist() == [0, 1]


def test_chinese_without_spaces_is_taken_as_documents():
    rng, filler = np.random.default_rng(0), list("的一是在不了有和人这中大为上个")
    texts = ["".join([*rng.choice(filler, 9), ("咳嗽", "皮疹")[at % 2], *rng.choice(filler, 5)]) for at in range(40)]
    table = read_frame(pd.DataFrame({"病历": texts, "类别": ["肺", "皮"] * 20}))
    assert run_of(table, recipe("auto"), CrossValidation(4)).evaluation.accuracy > 0.9


def test_shuffled_labels_give_chance():
    shuffled = (NOTES.assign(complaint=np.random.default_rng(seed).permutation(60) % 2) for seed in range(6))
    runs = [run_of(read_frame(notes), recipe("auto"), CrossValidation(3)) for notes in shuffled]
    assert abs(np.mean([run.evaluation.accuracy for run in runs]) - 0.5) < 0.08


def test_text_beside_other_features_is_offered_and_never_half_used():
    table = read_frame(NOTES.assign(age=np.arange(60) % 17 + 0.5)[["note", "age", "complaint"]])
    assert [column.name for column in table.with_role(Role.FEATURE)] == ["age"]
    [offer] = [choice for note in table.notes for choice in note.choices if "text" in choice.label]
    assert [column.role for column in offer.edit(table).columns] == [Role.TEXT, Role.IGNORED, Role.CLASS]
    with pytest.raises(InputError, match="cannot be learned from together with “age”"):
        train(TABLE.with_columns([table.column("age")]), recipe("glvq"))
    with pytest.raises(InputError, match="no feature to learn from"):
        train(read_frame(NOTES, ignore=("note",)), recipe("glvq"))


def test_a_folder_is_read_as_the_same_documents(tmp_path):
    for at, (note, complaint) in enumerate(NOTES.itertuples(index=False)):
        (tmp_path / complaint).mkdir(exist_ok=True)
        (tmp_path / complaint / f"{at}.txt").write_text(
            f"{note}\r\n", ("utf-8", "utf-8-sig", "utf-16")[at // 20], newline=""
        )
    for name in ("README.txt", "rash/.DS_Store", "rash/Thumbs.db"):
        (tmp_path / name).write_text("clutter")
    table = read_table(tmp_path)
    assert sorted(zip(*(table.to_frame()[name] for name in ("text", "class")), strict=True)) == sorted(
        map(tuple, NOTES.values)
    )
    assert "“README.txt”" in table.notes[0].text
    assert set(train(table, recipe("grlvq")).predict(read_table(tmp_path / "rash"))) == {"rash"}
    (tmp_path / "rash/scan.pdf").write_bytes(b"%PDF")
    with pytest.raises(InputError, match=r"rash/scan\.pdf is not plain text"):
        read_table(tmp_path)
