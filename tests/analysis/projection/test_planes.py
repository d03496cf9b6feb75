from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lvqstudio.analysis.projection.embedding import Projection, embedding
from lvqstudio.analysis.projection.power_diagram import PowerDiagram
from lvqstudio.analysis.projection.projection import flat_map
from lvqstudio.analysis.projection.som_grids import ComponentPlane
from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.analysis.runs.monitoring import TrainingMonitor
from lvqstudio.analysis.runs.replay import replay
from lvqstudio.analysis.validation.plans import Split
from lvqstudio.data.column import Kind
from lvqstudio.engine.codebook import Codebook
from lvqstudio.model.encoding.features import Feature
from lvqstudio.model.training.pipeline import train
from lvqstudio.model.training.training import Training
from tests.tables import blobs, recipe, run_of, table_of


def known(x, y, method="glvq", **values):
    table = table_of(x, y)
    return TrainingRows.of(train(table, recipe(method, **values)), table)


def is_off(view):
    left, bottom, width, height = view.extent
    return ((view.points < (left, bottom)) | (view.points > (left + width, bottom + height))).any(axis=1)


@given(st.integers(0, 1000), st.integers(1, 12), st.booleans())
def test_a_power_diagram_fills_its_rectangle_and_its_borders_are_ties(seed, count, on_a_line):
    rng = np.random.default_rng(seed)
    places, offsets, labels = rng.normal(size=(count, 2)), rng.random(count), rng.integers(3, size=count)
    places[:, 1] *= not on_a_line
    diagram = PowerDiagram.of(places, offsets, np.array([[-3, -2], [3, 2]]))

    def distances(point):
        return ((places - point) ** 2).sum(axis=1) + offsets

    areas = [np.linalg.det(np.stack([c, np.roll(c, 1, axis=0)], axis=1)).sum() / 2 for c in diagram.cells().values()]
    assert np.abs(areas).sum() == pytest.approx(24, rel=1e-4)
    for place, cell in diagram.cells().items():
        assert distances(cell.mean(axis=0))[place] < distances(cell.mean(axis=0)).min() + 1e-4
    for middle in diagram.borders(labels).reshape(-1, 2, 2).mean(axis=1):
        assert len(set(labels[distances(middle) < distances(middle).min() + 1e-4])) > 1


@pytest.mark.parametrize("projection", [Projection.DISCRIMINANT, Projection.PCA, Projection.COLUMNS])
def test_the_regions_follow_the_offsets(projection):
    rows = known(*blobs(400, width=2, classes=2, gap=1.5), "gmlvq" if projection is Projection.DISCRIMINANT else "glvq")
    model = replace(rows.model, codebook=rows.model.codebook.shifted(np.array([0, 2.0])))
    assert np.mean(model.decide(rows.x) != rows.model.decide(rows.x)) > 0.1
    least = 0.999 if projection is Projection.DISCRIMINANT else 0.96
    assert embedding(rows.seen_by(model), projection).map.agreement > least


@pytest.mark.parametrize("projection", list(Projection))
def test_a_spoiled_row_falls_off_the_map_and_neither_turns_nor_squeezes_it(projection):
    x, y = blobs(60, width=8, gap=4)
    rows, spoiled = known(x, y, scaling="standard"), x.copy()
    spoiled[7] = np.random.default_rng(0).normal(0, 1e4, 8)
    clean, view = (embedding(TrainingRows.of(rows.model, table_of(each, y)), projection).map for each in (x, spoiled))
    assert np.flatnonzero(is_off(view)).tolist() == [7]
    assert np.prod(view.extent[2:]) == pytest.approx(np.prod(clean.extent[2:]), rel=0.5)
    assert view.agreement > clean.agreement - 0.1


def test_two_columns_are_drawn_in_their_own_units_under_the_spline():
    x, y = blobs(200, width=2, classes=2)
    x[:, 0], x[:, 1] = 100 + 10 * x[:, 0], np.exp(x[:, 1])
    x[3, 0] = 9999
    rows = known(x, y, "mrslvq")
    drawn, prototypes = embedding(rows, Projection.COLUMNS), rows.model.codebook.prototypes
    assert np.flatnonzero(is_off(drawn.map)).tolist() == [3]
    assert drawn.map.points[4:, 0] == pytest.approx(x[4:, 0])
    assert drawn.map.prototypes[:, 0] == pytest.approx(prototypes[:, 0])
    assert drawn.axes[1].title == "x1, log scale"
    places, values = np.array([(at, float(text)) for at, text in drawn.axes[1].ticks]).T
    line = np.polyfit(places, np.log(values), 1)
    assert np.exp(np.polyval(line, drawn.map.points[:, 1])) == pytest.approx(x[:, 1])
    assert np.exp(np.polyval(line, drawn.map.prototypes[:, 1])) == pytest.approx(prototypes[:, 1])


def test_a_plane_of_a_skewed_column_uses_its_shades_and_names_its_own_values():
    values = np.random.default_rng(0).lognormal(3, 2, 100)
    plane = ComponentPlane.of_feature(feature := Feature("load", Kind.NUMERIC), values)
    assert 0.3 < np.median(plane.shades) < 0.7
    assert (plane.heading, plane.ends) == ("load, log scale", (feature.text(values.min()), feature.text(values.max())))


def test_the_live_map_follows_a_scale_that_is_being_learned():
    x, y = blobs(200, width=3, gap=2)
    asked = recipe("mrslvq", learn_scale=True)
    training = Training(asked.task(table_of(np.exp(x), y)), asked)
    monitor = TrainingMonitor(training)
    views = [monitor.picture().map for _ in training if monitor.record(None)]
    assert training.latest.codebook.metric.spline
    assert min(view.agreement for view in views) > 0.97


def test_the_live_map_and_a_replay_go_on_when_automatic_drops_columns():
    x, y = blobs(150, width=40, classes=2, gap=0)
    x[:, 5] += 12 * y
    table = table_of(x, y)
    training = Training(recipe("auto").task(table), recipe("auto"))
    monitor = TrainingMonitor(training)
    pictures = [monitor.picture() for _ in training if monitor.record(None) or training.latest.activity]
    assert pictures[0].width == 40 > pictures[-1].width
    frames = replay(run_of(table, recipe("auto"), Split()), lambda _: None)
    for picture in (pictures[-1], *frames):
        assert picture.map.agreement == 1
        assert len(picture.importance.names) - picture.importance.unused == picture.width < 40


@pytest.mark.parametrize("projection", list(Projection))
def test_the_rows_of_a_single_column_are_spread_out_without_changing_their_regions(projection):
    x, y = blobs(100, width=1, classes=2)
    drawn = embedding(known(x, y, "mrslvq"), projection, (0, 0))
    assert drawn.axes[1].title == "Jitter"
    assert np.ptp(drawn.map.points[:, 1]) > 0.9
    assert drawn.map.agreement > 0.98


@pytest.mark.parametrize(("label", "is_inside"), [(0, False), (2, True)])
def test_a_far_prototype_stretches_the_map_only_if_it_is_the_only_one_of_its_class(label, is_inside):
    x, y = blobs(60, width=2, classes=2)
    codebook = Codebook(np.array([[3.0, 0], [0, 3], [100, 0]]), np.array([0, 1, label]))
    assert (flat_map(x, y, codebook.prototypes, codebook, y).extent[2] > 100) == is_inside
