from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from lvqstudio.analysis.prototypes.kinds import summarise_prototypes
from lvqstudio.analysis.prototypes.profiles import Shape, profiles
from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.model import editing
from lvqstudio.model.training.pipeline import train
from tests.tables import blobs, recipe, table_of, with_unused


def summaries_of(table, model, with_rows=True):
    return summarise_prototypes(model, TrainingRows.of(model, table) if with_rows else None)


def lines_of(card):
    return {line.feature.name: line for line in card.features}


@pytest.fixture(scope="module")
def clinic():
    rng, y = np.random.default_rng(0), np.arange(400) % 2
    columns = {
        "sex": 1.0 + (rng.random(400) < 0.3 + 0.35 * y),
        "edema": rng.choice([0.5, 1], 400) * (rng.random(400) < 0.03 + 0.25 * y),
        "children": rng.poisson(2.4 + y).astype(float),
        "debt": rng.lognormal(5, 1, 400) * (rng.random(400) < 0.05 + 0.35 * y),
        "bilirubin": rng.lognormal(0.2 * y, 1.2),
        "weight": np.append(9999, rng.normal(70, 8, 399)),
    }
    table = table_of(pd.DataFrame(columns), y)
    return table, train(table, recipe("mrslvq", prototypes_per_class=1))


@pytest.mark.parametrize("with_rows", [True, False])
def test_codes_and_counts_are_never_shown_as_means(clinic, with_rows):
    summaries = summaries_of(*clinic, with_rows)
    codebook = summaries.table()[0]
    assert set(codebook.column("sex").values) == {1, 2}
    assert codebook.column("sex=2").values == pytest.approx(summaries.model.codebook.prototypes[:, 0] - 1)
    assert codebook.column("edema").values.tolist() == [0, 0]
    for prototype in (0, 1):
        lines = lines_of(summaries.card(prototype))
        assert lines["sex"].levels == ("1", "2")
        assert lines["sex"].text in {"1", "2", "mixed"}
        assert (lines["edema"].text, lines["children"].text.isdigit()) == ("0", True)
    bars = summaries.difference(0, 1)
    assert "%" in bars.text(bars.names.index("sex=2"))
    assert "sex=2" in dict(profiles(summaries, Shape.AXES).across.ticks).values()


def test_a_value_that_most_of_a_class_has_is_shown_unless_the_prototype_was_moved(clinic):
    table, model = clinic
    card, frame = summaries_of(table, model).card(1), table.to_frame()
    assert lines_of(card)["debt"].text == "mostly 0"
    sick, well = (100 * (frame["debt"][frame["label"] == label] > 0).mean() for label in "10")
    assert f"more often debt above 0 ({sick:.0f} % against {well:.0f} %)" in card.sentence.replace("\xa0", " ")
    drawn = profiles(summaries_of(table, model), Shape.AXES)
    at = [name for _, name in drawn.across.ticks].index("debt other than 0")
    assert 100 * drawn.values[:, at] == pytest.approx([well, sick])
    assert lines_of(summaries_of(table, editing.with_value(model, 1, 3, 500)).card(1))["debt"].text == "500"
    known, typed = TrainingRows.of(model, table), editing.with_value(model, 1, 3, 5)
    for edited in (typed, editing.with_case(typed, table, 0, 0, "a case")):
        summaries = summarise_prototypes(edited, known.seen_by(edited))
        assert [lines_of(summaries.card(at))["debt"].text for at in (0, 1)] == ["mostly 0", "5"]


@pytest.mark.parametrize("with_rows", [True, False])
def test_axes_suit_skewed_columns_and_ignore_a_wild_cell(clinic, with_rows):
    summaries = summaries_of(*clinic, with_rows)
    lines = lines_of(summaries.card(0))
    assert lines["weight"].scale.high < 110
    assert not (with_rows and lines["bilirubin"].scale.is_straight)
    drawn = profiles(summaries, Shape.AXES)
    assert float(drawn.ends[[name for _, name in drawn.across.ticks].index("weight")][1]) < 110


def test_a_class_in_the_middle_is_told_from_both_its_rivals():
    x, y = blobs(300, 3, gap=0)
    x[:, 1] += 3 * y
    card = summaries_of(table := table_of(x, y), train(table, recipe("glvq", prototypes_per_class=1))).card(1)
    assert "Compared with “0”: higher x1" in card.sentence
    assert "Compared with “2”: lower x1" in card.sentence
    assert (sorted(card.rivals), card.features[0].feature.name) == (["0", "2"], "x1")


def test_a_far_class_is_no_rival():
    x, y = blobs(300, 3, gap=0)
    x[:, 0] += 30 * (y == 2)
    x[:, 1] += 2 * (y == 1)
    model = train(table := table_of(x, y), recipe("glvq", prototypes_per_class=1, scaling="none"))
    card = summaries_of(table, model).card(0)
    assert (card.rivals, card.features[0].feature.name) == (("1",), "x1")


def test_the_nearest_real_cases_are_of_its_own_class():
    x, y = blobs(200, 2, classes=2, gap=0.5)
    y[:3] = 2
    summaries = summaries_of(table := table_of(x, y), train(table, recipe("mrslvq", prototypes_per_class=1)))
    for prototype, count in enumerate([4, 4, 3]):
        [fact] = [fact for fact in summaries.card(prototype).facts if fact.startswith("Nearest real")]
        rows = [int(each.strip(", .")) - 1 for each in fact.split("row")[1:]]
        assert y[rows].tolist() == [prototype] * count


@pytest.mark.parametrize("with_rows", [True, False])
def test_unused_columns_come_last(with_rows):
    x, y = blobs(100, 300, classes=2, gap=0)
    x[:, 30] += 3 * y
    frame = pd.DataFrame(x).assign(town=np.array(["a", "b", "c"])[np.arange(100) % 3], smokes=np.arange(100) // 50)
    model = with_unused(train(table_of(frame[[5, 30]], y), recipe("mrslvq")), table := table_of(frame, y))
    summaries, used = summaries_of(table, model, with_rows), len(model.encoding.features)
    lines = summaries.card(0).features
    assert (lines[0].feature.name, lines[-2].levels, lines[-1].feature.name) == ("x30", ("a", "b", "c"), "smokes")
    assert [line.position is None for line in lines] == [False] * used + [True] * (302 - used)
    assert summaries.table()[0].columns[-1].name == "smokes (not used)"


def test_a_row_of_nearest_neighbours_has_categories_and_no_shares():
    frame = pd.DataFrame({"town": ["a", "b"] * 10, "age": np.arange(20.0)})
    summaries = summaries_of(table := table_of(frame, np.arange(20) % 2), train(table, recipe("knn")))
    assert "town “a” against “b”" in summaries.card(0).sentence


def test_a_model_that_found_nothing_names_no_column(clinic):
    table, model = clinic
    assert "only by chance" in summaries_of(table, replace(model, found_nothing=True)).card(0).sentence
