from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lvqstudio.analysis.prototypes.ranking import FOUND_NOTHING, FoldImportance, Ranking
from lvqstudio.analysis.runs.replay import final_picture
from lvqstudio.analysis.runs.run import Experiment, Run
from lvqstudio.analysis.validation.plans import CrossValidation, LeaveOneOut, Split, WholeModel
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.distances import LearnedDistance
from lvqstudio.model.importance import as_shares, separation
from lvqstudio.model.training.pipeline import train
from tests.tables import blobs, documents, gestures, read_frame, recipe, run_of, sample, table_of, with_unused

SHIFTS = np.array([1.5, 1, 0.6, 0, 0])


def patients(seed=0, count=200, shifts=SHIFTS):
    rng = np.random.default_rng(seed)
    y = (rng.random(count) < 0.3).astype(int)
    return rng.normal(size=(count, len(shifts))) + y[:, None] * shifts, y


@pytest.fixture(scope="module")
def encoding():
    return train(table_of(*patients()), recipe("lvq1", epochs=0)).encoding


def measured(codebook, encoding, x, y):
    return separation(codebook, encoding, x, y, np.ones((1, len(y))))[0]


@settings(max_examples=25, deadline=None)
@given(st.integers(0, 1000), st.floats(1e-3, 1e3), st.floats(0, 5))
def test_for_two_prototypes_it_is_pratts_measure_whatever_the_unit_and_the_offset(encoding, seed, unit, offset):
    x, y = patients(seed)
    means, weights = np.array([x[y == label].mean(axis=0) for label in (0, 1)]), np.array([1, 2, 0.5, 1, 1.5])
    metric = LearnedDistance(np.sqrt(unit * weights)[None], np.zeros(2, np.intp))
    codebook = Codebook(means, np.arange(2), metric, offsets=np.array([0, unit * offset]))
    gaps = means[1] - means[0]
    np.testing.assert_allclose(as_shares(measured(codebook, encoding, x, y)), as_shares(weights * gaps**2), atol=1e-6)


def test_offsets_decide_who_the_rivals_are(encoding):
    y, places = np.arange(900) % 3, np.pad([[0.0, 0], [4, 0], [0, 5]], [(0, 0), (0, 3)])
    x = places[y] + 0.1 * np.random.default_rng(0).normal(size=(900, 5))
    plain, shifted = (
        as_shares(measured(Codebook(places, np.arange(3), offsets=offsets), encoding, x, y))
        for offsets in (None, np.array([0, 15.0, 0]))
    )
    assert plain[:2] == pytest.approx([2 / 3, 1 / 3], abs=0.02)
    assert shifted[:2] == pytest.approx([1 / 3, 2 / 3], abs=0.02)


def test_a_wild_cell_does_not_take_over(encoding):
    x, y = patients()
    codebook = Codebook(np.array([x[y == label].mean(axis=0) for label in (0, 1)]), np.arange(2))
    clean = as_shares(measured(codebook, encoding, x, y))
    x[0, 2] = 1e6
    np.testing.assert_allclose(as_shares(measured(codebook, encoding, x, y)), clean, atol=0.02)


@pytest.mark.parametrize("name", ["lvq3", "glvq", "lgmlvq", "mrslvq", "hierarchical", "som"])
def test_noise_has_next_to_none_with_any_method(name):
    run = run_of(table_of(*patients(count=400)), recipe(name), CrossValidation(5))
    assert run.ranking.shares[:3].tolist() == sorted(run.ranking.shares[:3], reverse=True)
    assert run.ranking.shares[3:].max() < 0.05
    assert run.ranking.shares.sum() == pytest.approx(1)


@pytest.mark.parametrize("plan", [CrossValidation(10), LeaveOneOut(), Split()])
def test_held_out_rows_take_away_what_many_prototypes_make_of_noise(plan):
    table = table_of(*patients(count=90, shifts=np.array([2.0, 0, 0, 0])))
    run = run_of(table, recipe("lvq1", prototypes_per_class=8, epochs=5), plan)
    assert Run(run.model, table=table).ranked().shares[0] + 0.15 < run.ranking.shares[0]
    assert (run.ranking.intervals is not None) == isinstance(plan, CrossValidation)


def test_columns_that_tell_only_together_are_found():
    x = np.random.default_rng(0).uniform(-1, 1, (400, 4))
    run = run_of(table_of(x, x[:, 1] * x[:, 2] > 0), recipe("glvq", prototypes_per_class=6), CrossValidation(3))
    assert run.ranking.shares[1:3].min() > 0.35


def test_the_intervals_cover_the_mean_share_over_tables_and_are_not_much_too_wide():
    how = recipe("grlvq", prototypes_per_class=1)
    rankings = [run_of(table_of(*patients(seed)), how, CrossValidation(5)).ranking for seed in range(30)]
    shares, (low, high) = np.array([each.shares for each in rankings]), np.stack([r.intervals for r in rankings], 1)
    assert np.mean((low <= shares.mean(axis=0)) & (shares.mean(axis=0) <= high)) > 0.9
    assert (high - low)[:, :3].mean() < 2 * 3.92 * shares[:, :3].std(axis=0).mean()


def test_folds_that_chose_another_method_are_not_pooled_with_the_rest():
    table, rng = table_of(*patients()), np.random.default_rng(0)
    model, names = train(table, recipe("glvq", epochs=0)), tuple(f"x{at}" for at in range(5))
    parts = 0.5 * SHIFTS + 0.003 * rng.normal(size=(10, 5)) + 0.1 * np.outer(np.arange(10) < 4, [1, -1, 0, 0, 0])

    def width(choices):
        folds = [FoldImportance(names, own, 0 * own, 0.1, choice) for own, choice in zip(parts, choices, strict=True)]
        return np.ptp(Ranking.of(model, None, folds).intervals[:, 0])

    assert 0.05 < width([{"algorithm": "gmlvq"}] * 4 + [{"algorithm": "mrslvq"}] * 6) < width([None] * 10) / 2


def test_unused_columns_have_none_and_come_last_with_their_folds():
    x, y = patients()
    start = with_unused(train(table_of(pd.DataFrame(x)[[0, 3]], y), recipe("mrslvq")), table := table_of(x, y))
    run = run_of(table, recipe("mrslvq", start=start), CrossValidation(3))
    bars = run.ranking.bars(run.model)
    assert bars.names == ["x0", "x3", "x1", "x2", "x4"]
    assert [bars.note(at) for at in range(5)] == ["3/3"] * 2 + ["0/3"] * 3
    assert (bars.unused, bars.text(2), bars.values[2:].any()) == (3, "not used", False)
    assert run.ranking.table(run.model).column("Column").values.tolist() == bars.names
    for picture in (run.picture, final_picture(replace(run, picture=None))):
        assert (picture.importance.names, picture.importance.values.tolist()) == (bars.names, bars.values.tolist())


def test_the_live_bars_end_at_the_finished_models_own():
    experiment = Experiment(sample("penguins"), recipe("mrslvq"), WholeModel())
    list(experiment)
    live = experiment.monitor.picture().importance.values
    np.testing.assert_allclose(live, experiment.result().ranking.shares, atol=1e-3)


def test_costly_live_bars_are_measured_only_a_few_times():
    how = recipe("lvq1", prototypes_per_class=20, epochs=30)
    experiment = Experiment(table_of(*blobs(200, 3000, classes=2)), how, WholeModel())
    bars = [experiment.monitor.picture().importance for _ in experiment]
    assert 3 <= len(set(bars)) <= 6 < len(bars) / 4


def test_a_nearly_constant_pixel_is_not_first():
    digits = sample("digits")
    model = train(digits, recipe("gmlvq", prototypes_per_class=1, epochs=15))
    for run in (Run(model, table=digits), Run(model)):
        assert min(digits.column(name).values.std() for name in run.ranked().bars(model).names[:10]) > 3


def test_noise_is_not_ranked_when_automatic_found_nothing():
    run = run_of(table_of(*blobs(120, 5, classes=2, gap=0)), recipe("auto"), WholeModel())
    assert run.model.found_nothing
    assert (run.picture.importance, run.picture.importance_key) == (None, FOUND_NOTHING)


def test_terms_and_channels_are_ranked_too():
    notes = run_of(read_frame(documents(), text=("note",)), recipe("grlvq"), CrossValidation(3))
    assert notes.ranking.kept is None
    assert "wheeze" in notes.ranking.bars(notes.model).names[:9]
    takes = read_frame(gestures(), sequence="take", time="step")
    moves = run_of(takes, recipe("glvq", prototypes_per_class=2, epochs=5), CrossValidation(3))
    assert moves.picture.importance.names == moves.ranking.bars(moves.model).names
    assert moves.ranking.shares.sum() == pytest.approx(Ranking.of(moves.model, None).shares.sum()) == 1
