import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lvqstudio import load_model, save_model
from lvqstudio.analysis.explanation.explanation import explain
from lvqstudio.analysis.prototypes.kinds import summarise_prototypes
from lvqstudio.analysis.prototypes.profiles import Shape, profiles
from lvqstudio.analysis.prototypes.ranking import Ranking
from lvqstudio.analysis.prototypes.relevances import weights
from lvqstudio.model.encoding.terms import placed_terms
from lvqstudio.model.encoding.whole_words import shared_out, words_of
from lvqstudio.model.training.pipeline import train
from tests.tables import read_frame, recipe

TELLING = {"감기": ["기침이", "콧물이", "가래가"], "피부": ["가려움이", "발진이", "두드러기가"]}
COMMON = ["어제부터", "심합니다", "있어요", "조금", "계속", "밤에", "아침에", "환자는", "오늘도"]
ALL = {*COMMON, *TELLING["감기"], *TELLING["피부"]}


def notes():
    rng = np.random.default_rng(0)
    classes = rng.choice(list(TELLING), 400)
    texts = [" ".join(rng.permutation([*rng.choice(COMMON, 4), rng.choice(TELLING[each])])) for each in classes]
    return pd.DataFrame({"note": texts, "class": classes})


@pytest.mark.parametrize("beside", [False, True])
def test_korean_is_shown_in_whole_words(beside, tmp_path):
    frame = notes()
    table = read_frame(frame)
    if beside:
        table = read_frame(frame.assign(age=np.arange(400) % 37), class_name="class", feature=["note"])
    save_model(train(table, recipe("grlvq", prototypes_per_class=1)), tmp_path / "m.json")
    model = load_model(tmp_path / "m.json")
    card = summarise_prototypes(model, None).card(model.codebook.labels.tolist().index(model.classes.index("감기")))
    assert set(card.words.names[:3]) == set(TELLING["감기"])
    assert set(card.words.names) <= ALL
    why = explain(model, table, 0)
    assert {text for text, strength in (why.passage or why.texts[0]).pieces if strength} <= ALL
    assert any(word in why.waterfall.largest[0].name for word in TELLING[frame["class"][0]])
    if not beside:
        assert set(Ranking.of(model, None).bars(model).names) <= ALL
        summaries = summarise_prototypes(model, None)
        axes = [name for _, name in profiles(summaries, Shape.AXES).across.ticks]
        assert {*weights(model).names, *summaries.difference(0, 1).names, *axes} <= ALL


@given(st.text("기침이가래 ab"))
def test_the_words_of_a_text_add_up_to_its_terms(text):
    places = {term: at for at, term in enumerate({term for term, _, _ in placed_terms(text, "words")})}
    values = np.arange(len(places)) + 1.0
    assert shared_out(words_of(text, "words", places), values).sum() == pytest.approx(values.sum())
