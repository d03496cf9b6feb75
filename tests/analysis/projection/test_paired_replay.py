from dataclasses import replace

import numpy as np
import pytest

from lvqstudio.analysis.runs.paired_replay import can_pair, paired_replay
from lvqstudio.analysis.validation.plans import Split
from lvqstudio.errors import InputError
from tests.storage.studies import quietly
from tests.tables import blobs, documents, gestures, read_frame, recipe, run_of, table_of


def paired(table, *recipes):
    runs = [run_of(table, each, Split()) for each in recipes]
    assert can_pair(*runs)
    return runs, paired_replay(*runs, quietly)


def test_two_rules_start_at_the_same_places_on_one_plane_whatever_their_scaling():
    recipes = recipe("lvq1", epochs=3), recipe("lvq3", epochs=6, scaling="range")
    recipes = [replace(each, settings=replace(each.settings, start="first_rows")) for each in recipes]
    runs, replay = paired(table_of(*blobs(gap=1)), *recipes)
    left, right = replay.tracks
    np.testing.assert_allclose(left.maps[0].prototypes, right.maps[0].prototypes, atol=1e-3)
    assert not np.allclose(left.maps[-1].prototypes, right.maps[-1].prototypes, atol=0.01)
    for view in (*left.maps, *right.maps):
        np.testing.assert_array_equal(view.points, left.maps[0].points)
        assert view.extent == left.maps[0].extent
    assert replay.epochs.tolist() == list(range(7))
    assert [left.position(epoch) for epoch in replay.epochs] == [0, 1, 2, 3, 3, 3, 3]
    np.testing.assert_array_equal(right.errors, runs[1].curves.training_error)


@pytest.mark.parametrize("names", [("auto", "lvq1"), ("lvq1", "auto"), ("som", "lgmlvq")])
def test_learned_distances_and_dropped_columns_share_a_plane_too(names):
    x, y = blobs(150, 3)
    table = table_of(np.hstack([x, np.random.default_rng(0).normal(size=(150, 12))]), y)
    left, right = paired(table, *map(recipe, names))[1].tracks
    np.testing.assert_array_equal(left.maps[-1].points, right.maps[0].points)
    assert right.maps[-1].agreement > 0.8


def test_documents_and_sequences_pair_unless_they_are_prepared_differently():
    for table in (read_frame(documents()), read_frame(gestures())):
        assert len(paired(table, recipe("lvq1", epochs=2), recipe("glvq", epochs=2))[1].epochs) == 3
    with pytest.raises(InputError, match="in different ways"):
        paired(read_frame(documents()), recipe("lvq1", epochs=2), recipe("lvq1", epochs=2, terms="pairs"))


def test_runs_on_other_tables_do_not_pair():
    first, second = (run_of(table_of(*blobs(seed=seed)), recipe("lvq1"), Split()) for seed in (0, 1))
    assert not can_pair(first, second)
    assert not can_pair(first, first)
