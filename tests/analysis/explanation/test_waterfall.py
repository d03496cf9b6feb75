import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lvqstudio import load_model, read_table, save_model
from lvqstudio.analysis.explanation.explanation import explain
from lvqstudio.analysis.explanation.waterfall import rounded_to_total
from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.data.from_pandas import from_frame
from lvqstudio.data.roles.assignment import without_class
from lvqstudio.model.calibration import Calibration
from lvqstudio.model.decision import DecisionRule, OperatingPoint
from lvqstudio.model.softmax import Softmax
from lvqstudio.model.training.pipeline import train
from tests.analysis.explanation.patients import FRAME, OUTCOMES, TABLE, model_of
from tests.tables import blobs, documents, gestures, read_frame, recipe, sample, table_of

PENGUINS = sample("penguins")
RELEASED = Path(__file__).parents[2] / "storage" / "released"


@cache
def penguin_model(algorithm):
    return train(PENGUINS, recipe(algorithm))


def told(sentence):
    """The start, the signed steps and the end, as a reader would take them from the sentence."""
    shares = re.findall(r"([\d.]+)\N{NO-BREAK SPACE}%", sentence)
    steps = [
        float(size) * (1 if verb == "adds" else -1) for verb, size in re.findall(r"(adds|away) ([\d.]+)", sentence)
    ]
    return float(shares[0]), steps, float(shares[-1])


def assert_adds_up(model, table, row):
    why = explain(model, table, row)
    waterfall, probability = why.waterfall, model.predict_proba(table)[row, why.label]
    assert waterfall.pushes.end == pytest.approx(probability, abs=1e-9)
    for room in (1, 4, 20):
        shown = waterfall.start + sum(step.size for step in waterfall.steps(room))
        assert shown == round(waterfall.whole * probability)
    start, steps, end = told(why.reason.partition(" is likelier")[0])
    assert start + sum(steps) == pytest.approx(end) == pytest.approx(100 * probability, abs=0.5001)
    return why


@pytest.mark.parametrize("algorithm", VARIANTS)
def test_the_steps_lead_from_the_share_to_the_probability_with_every_method(algorithm):
    model = penguin_model(algorithm)
    for row in (0, 3, 160, 300):  # the fourth row is nearly all gaps
        why = assert_adds_up(model, PENGUINS, row)
        assert why.waterfall.pushes.start == pytest.approx(np.mean(PENGUINS.class_column.values == why.label))


@given(
    st.sampled_from([("mrslvq", {}), ("gmlvq", {}), ("grlvq", {}), ("lvq3", {"distance": "manhattan"})]),
    st.integers(0, len(TABLE) - 1),
)
def test_the_columns_alone_account_for_the_probability(method, row):
    why = assert_adds_up(model_of(method[0], **method[1]), TABLE, row)
    assert why.waterfall.pushes.constant == pytest.approx(0, abs=1e-6)


def test_so_they_do_among_many_classes_with_a_distance_for_each():
    table = table_of(*blobs(360, 12, classes=12))
    model = train(table, recipe("lgmlvq", prototypes_per_class=1, epochs=10))
    for row in range(6):
        assert assert_adds_up(model, table, row).waterfall.pushes.constant == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize("name", ["1-automatic", "1-hierarchy", "1-local", "2-map", "2-neighbours", "2-rule"])
def test_an_older_file_starts_all_classes_alike_and_says_so(name):
    model = load_model(RELEASED / f"{name}.lvq.json")
    for row in (0, 200, 300):
        why = assert_adds_up(model, PENGUINS, row)
        assert "does not record how common" in why.reason
        assert why.waterfall.pushes.start == 1 / 3


def test_probabilities_from_ratios_are_shared_out_in_full():
    model = replace(model_of("gmlvq"), calibration=Calibration(Softmax(3.0, of_logarithms=True)), class_shares=None)
    for row in range(10):
        assert assert_adds_up(model, TABLE, row).waterfall.pushes.constant == pytest.approx(0, abs=1e-6)


def test_the_start_follows_row_weights_but_not_class_weights_and_is_saved(tmp_path):
    weighted = replace(TABLE, weights=np.where(OUTCOMES == "dead", 2.0, 1.0))
    save_model(train(weighted, recipe("glvq", class_weights="balanced")), tmp_path / "m.json")
    dead = 2 * np.sum(OUTCOMES == "dead") / weighted.weights.sum()
    np.testing.assert_allclose(load_model(tmp_path / "m.json").class_shares, [1 - dead, dead])


def pushes_toward_death(model, cases):
    explanations = [explain(model, from_frame(cases), row) for row in range(len(cases))]
    signs = [1 if model.classes[why.label] == "dead" else -1 for why in explanations]
    return pd.DataFrame([why.waterfall.pushes.values for why in explanations], columns=list(cases)).mul(signs, axis=0)


def test_telling_values_push_their_way_and_other_columns_hardly_at_all():
    cases = FRAME.head(40)
    pushes = pushes_toward_death(model_of(), cases)
    assert (pushes["bilirubin (mg/dl)"][cases["bilirubin (mg/dl)"] > 5] > 0.1).all()
    assert (pushes["bilirubin (mg/dl)"][cases["bilirubin (mg/dl)"] < 1] < -0.05).all()
    assert (np.sign(pushes["edema"]) == np.sign(cases["edema"] - 0.4))[cases["edema"] != 0.5].all()
    assert pushes["height"].abs().mean() < 0.03


def test_a_column_with_no_weight_has_no_push():
    model = model_of("gmlvq")
    omegas = model.codebook.metric.omegas * (np.array(model.encoding.dimension_names) != "visits")
    model = replace(model, codebook=replace(model.codebook, metric=replace(model.codebook.metric, omegas=omegas)))
    assert not pushes_toward_death(model, FRAME.head(5))["visits"].any()


def test_a_column_that_corrects_another_pushes_as_it_moves_the_probability():
    """The blank says nothing of the class, but a high one makes the reading less telling."""
    rng, y = np.random.default_rng(0), np.arange(400) % 2
    blank = rng.normal(size=400)
    cases = pd.DataFrame({"reading": y + blank + 0.4 * rng.normal(size=400), "blank": blank})
    model = train(table_of(cases, np.array(["alive", "dead"])[y]), recipe("gmlvq", prototypes_per_class=1))
    pushes = pushes_toward_death(model, cases.head(40))
    clear = cases.head(40)["blank"].abs() > 0.4
    assert (np.sign(pushes["blank"]) == -np.sign(blank[:40]))[clear].all()


def test_gaps_are_never_given_as_a_reason():
    case = from_frame(FRAME.head(1).assign(**{"bilirubin (mg/dl)": np.nan, "edema": np.nan}))
    why = assert_adds_up(model_of(), case, 0)
    assert "bilirubin" not in why.reason + why.advice
    assert why.waterfall.steps()[-1].name == "2 unknown values"


def test_a_wild_value_still_adds_up_without_a_spline():
    why = assert_adds_up(model_of("glvq", scaling="standard"), from_frame(FRAME.head(1).assign(visits=1e9)), 0)
    assert why.waterfall.largest[0].name.split()[0] == "visits"


def test_each_vote_is_a_step_toward_its_own_class():
    model = model_of("knn", neighbours=7)
    known = TrainingRows.of(model, TABLE)
    for row in range(15):
        why = explain(model, TABLE, row, known)
        steps = why.waterfall.largest
        assert len(steps) == 7
        assert all(
            (step.size > 0) == step.name.endswith(f"({model.classes[why.label]})") for step in steps if step.size
        )


def test_documents_and_sequences_have_the_same_steps():
    notes, takes = read_frame(documents()), read_frame(gestures(), sequence="take", time="step")
    why = assert_adds_up(train(notes, recipe("grlvq")), notes, 0)
    assert why.waterfall.largest[0].name in ("“wheeze”", "“sputum”", "“chest”")
    model = train(takes, recipe("glvq"))
    why = explain(model, model.encoding.cases(takes), 0)
    assert why.waterfall.pushes.constant == pytest.approx(0, abs=1e-5)
    assert why.waterfall.largest[0].name == "height"
    assert why.reason.startswith("“rise first” is 33\N{NO-BREAK SPACE}% of the training sequences.")


@pytest.mark.parametrize("name", ["documents", "sequences"])
def test_so_do_those_of_an_older_file(name):
    model = load_model(RELEASED / f"2-{name}.lvq.json")
    cases = model.encoding.cases(read_table(RELEASED / f"{name}.csv", model.read_options))
    assert assert_adds_up(model, cases, 0).waterfall.largest[0].size > 0


def test_a_map_with_no_classes_shares_out_its_lead_over_the_next_unit():
    table = without_class(table_of(*blobs()))
    model = train(table, recipe("som"))
    why = explain(model, table, 0)
    least = np.sort(model.encoded_codebook.distances(model.encoding.encode(table, np.array([0]), float)).ravel())
    assert why.waterfall is None
    assert why.bars.values.sum() == pytest.approx(least[1] - least[0])


@given(st.lists(st.floats(-60, 60), min_size=1, max_size=16), st.floats(0, 100))
def test_rounded_steps_add_up_and_stay_near_the_truth(sizes, start):
    sizes = np.array(sizes)
    total = round(start + sizes.sum()) - round(start)
    rounded = rounded_to_total(sizes, total)
    assert rounded.sum() == total
    assert (np.abs(rounded - sizes) <= 1.5).all()
    assert (rounded * sizes >= 0).all()


def first_row(model, condition):
    probabilities = model.predict_proba(TABLE)[:, model.classes.index("dead")]
    return int(np.flatnonzero(condition(probabilities, model.predict(TABLE) == "dead"))[0])


def test_an_answer_that_is_not_the_likeliest_says_why():
    plain = model_of()
    weighted = replace(plain, calibration=Calibration(replace(plain.calibration.fit(), intercepts=np.array([0, -2]))))
    low, high = (replace(plain, rule=DecisionRule(point=OperatingPoint(1, each))) for each in (0.2, 0.8))
    costly = replace(plain, rule=DecisionRule(np.array([[0, 1], [9, 0]])))
    for model, is_dead, likelier, cause in [
        (weighted, True, "alive", "goes by the winning prototype, which here favours the rarer class"),
        (low, True, "alive", "“dead” reaches its threshold of 20\xa0%"),
        (high, False, "dead", "that is under its threshold of 80\xa0%"),
        (costly, True, "alive", "given the costs of mistakes, “dead” is the safer answer"),
    ]:
        row = first_row(model, lambda p, dead, is_dead=is_dead: (dead == is_dead) & ((p > 0.5) != is_dead))
        reason = assert_adds_up(model, TABLE, row).reason
        assert f"“{likelier}” is likelier" in reason
        assert cause in reason
    assert "but" not in explain(weighted, TABLE, first_row(weighted, lambda p, _: p > 0.9)).reason


def test_offsets_choose_the_winning_prototype_but_not_the_similar_cases():
    model = model_of("glvq", prototypes_per_class=2)
    nearest = model.winners(TABLE)[0]
    shifted = replace(model, codebook=replace(model.codebook, offsets=100.0 * (np.arange(4) == nearest)))
    before, after = (explain(each, TABLE, 0, TrainingRows.of(each, TABLE)) for each in (model, shifted))
    assert f"The winning prototype is “{model.names[shifted.winners(TABLE)[0]]}”" in after.context
    assert model.names[nearest] not in after.context
    assert after.similar == before.similar
