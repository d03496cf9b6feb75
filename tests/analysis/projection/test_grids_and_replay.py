from dataclasses import replace

import numpy as np
import pytest

from lvqstudio.analysis.projection.embedding import Projection, embedding
from lvqstudio.analysis.projection.som_grids import SomGrids
from lvqstudio.analysis.projection.som_quality import SomQuality
from lvqstudio.analysis.prototypes.kinds import summarise_prototypes
from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.analysis.runs.replay import can_replay, replay
from lvqstudio.analysis.runs.run import Experiment
from lvqstudio.analysis.validation.plans import Split
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.lattice import Lattice
from lvqstudio.errors import InputError
from lvqstudio.model.training.pipeline import train
from tests.storage.studies import other_kinds, quietly
from tests.tables import recipe, run_of, sample


def grids_of(run):
    return SomGrids.of(run, summarise_prototypes(run.model, TrainingRows.of(run.model, run.table)))


def test_the_errors_and_the_u_matrix_of_a_folded_chain():
    chain = Codebook(np.array([[0.0], [10], [1]]), np.zeros(3, np.intp), lattice=Lattice(3, 1, False))
    quality = SomQuality.of(chain, np.array([[-1.0], [8]]), np.array([1.0, 3]), 2)
    assert (quality.gaps.tolist(), quality.hits.tolist()) == ([10, 9.5, 9], [1, 3, 0])
    assert (quality.quantisation, quality.topographic) == (1.75, 0.25)


def test_planes_are_in_the_tables_own_units_and_hits_cover_every_row():
    grids = grids_of(run := run_of(sample("penguins"), recipe("som"), Split()))
    planes = {plane.title: plane for plane in grids.planes}
    assert planes["body mass"].text(4000) == "4,000\N{NO-BREAK SPACE}g"
    assert 2700 < planes["body mass"].values.min() < planes["body mass"].values.max() < 6300
    assert planes["island=Dream"].text(0.5).startswith("50")
    assert run.som_quality.hits.sum() == 344
    np.testing.assert_array_equal(grids.hits().sizes[:, 0] > 0, run.som_quality.hits > 0)
    alone = grids.hits(only=2)
    assert set(alone.marked[alone.sizes > 0]) == {2}


@pytest.mark.parametrize(("at", "titles"), [(0, {"x", "y"}), (3, {"wine", "tea"})])
def test_planes_show_channels_and_terms(at, titles):
    run = run_of(other_kinds()[at].run.table, recipe("som", map_width=3, map_height=2), Split(50))
    assert titles <= {plane.title for plane in grids_of(run).planes}
    assert len(replay(run, quietly)) == len(run.curves.epochs)


@pytest.mark.parametrize("projection", Projection)
def test_the_map_of_nearest_neighbours_draws_each_row_once(projection):
    run = run_of(sample("iris"), recipe("knn"), Split())
    view = embedding(TrainingRows.of(run.model, run.table), projection).map
    assert (len(view.points), len(view.prototypes), view.regions) == (150, 0, {})
    assert not can_replay(run)


@pytest.mark.parametrize("algorithm", sorted(VARIANTS.keys() - {"knn"}))
def test_a_replay_shows_what_was_seen_live(algorithm):
    experiment, seen = Experiment(sample("iris"), recipe(algorithm, epochs=6), Split()), {}
    for _ in experiment:
        seen.setdefault(len(experiment.monitor.points) - 1, experiment.monitor.picture())
    frames = replay(run := experiment.result(), quietly)
    assert len(frames) == len(run.curves.epochs) > 1
    for at, frame in enumerate(frames[:-1]):
        # The plane of a learned distance may be turned, which keeps all lengths.
        ours, live = (np.hypot(*each.map.prototypes.T) for each in (frame, seen[at]))
        np.testing.assert_allclose(ours, live, atol=1e-3)
        if not frame.grid:
            np.testing.assert_array_equal(frame.importance.values, seen[at].importance.values)


def test_a_stopped_or_continued_run_is_replayed_as_far_as_it_went():
    table = sample("iris")
    experiment = Experiment(table, recipe("lvq3", start=train(table, recipe("lvq1")), epochs=20), Split())
    for _ in experiment:
        if experiment.training.latest.epoch == 7:
            break
    assert len(replay(experiment.result(), quietly)) == 8


def test_a_replay_that_ends_elsewhere_is_refused():
    run = run_of(sample("iris"), recipe("lvq1", epochs=3), Split())
    with pytest.raises(InputError, match="gave another model"):
        replay(replace(run, recipe=replace(run.recipe, seed=1)), quietly)
