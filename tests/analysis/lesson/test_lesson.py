import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lvqstudio.analysis.lesson.plane import DrawingPlane
from lvqstudio.analysis.lesson.scenes import EXAMPLES, MOST_ROWS, sheet, table_scene
from lvqstudio.analysis.lesson.slides import slide_at
from lvqstudio.analysis.lesson.steps import Lesson
from lvqstudio.analysis.lesson.words import least_ratio, theta
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.engine.online.kohonen import RULES
from lvqstudio.errors import InputError
from lvqstudio.model.task import Task
from lvqstudio.model.training.training import Training
from tests.tables import blobs, last, recipe, sample, table_of

SEEDS = st.integers(0, 10_000)


def quiet(_share):
    pass


def lesson_on(scene, rule=None, **values):
    rule = rule or scene.rule or "lvq1"
    return Lesson(scene, rule, VARIANTS[rule].settings({**scene.values, **values}))


def random_lesson(seed, rule):
    """On a coarse grid, so that ties, rows on a prototype and the bounds all come up."""
    rng = np.random.default_rng(seed)
    width = rng.integers(2, 5)
    scene = sheet(rng.integers(0, 5, (12, width)), np.arange(12) % 3, [[0] * width, [4] * width])
    values = {"window": rng.choice([0, 0.3, 0.7, 1]), "epsilon": rng.choice([0, 0.2]), "learning_rate": 0.25}
    return lesson_on(scene, rule, prototypes_per_class=int(rng.integers(1, 4)), **values)


def numbers(text):
    return [float(each) for each in re.findall(r"-?[0-9][0-9.]*(?:e-[0-9]+)?", text.replace("−", "-"))]


def inside(outline, point):
    edges, toward = np.roll(outline, 1, axis=0) - outline, point - outline
    turns = edges[:, 0] * toward[:, 1] - edges[:, 1] * toward[:, 0]
    return (turns > -1e-6).all() or (turns < 1e-6).all()


def test_the_worked_values_of_lvq1():
    slide = slide_at(lesson_on(EXAMPLES["Worked example: LVQ1"]()), 3, quiet)
    expected = [[1.1, 0.89, -0.1, 0], [0, 0, 0.1, 1]]
    np.testing.assert_allclose(slide.step.after.codebook.prototypes, expected, atol=1e-6)
    assert slide.sentence.startswith("Row 5 is of class “B”; its winner, “A”, is wrong")
    assert numbers(slide.formulas[1])[-4:] == expected[0]


def test_the_worked_values_of_the_window():
    lesson = lesson_on(EXAMPLES["Worked example: the window"]())
    outside, within = (slide_at(lesson, at, quiet) for at in (1, 2))
    assert outside.sentence.endswith("outside the window, so nothing moves.")
    assert [numbers(line)[-2:] for line in within.formulas[2:]] == [[0.43, 0], [10.57, 0]]
    assert lesson.next_move(0, quiet) == 2
    assert round(theta(0.3), 2) == 0.27


@settings(max_examples=120, deadline=None)
@given(SEEDS, st.sampled_from(list(RULES)), st.integers(1, 40))
def test_words_and_formulas_agree_with_the_kernel(seed, rule, position):
    lesson = random_lesson(seed, rule)
    slide = slide_at(lesson, position, quiet)
    step, said = slide.step, slide.sentence
    learner = RULES[rule].learner(lesson.scene.rows, step.before.codebook, lesson.settings)
    learner.own_rates[:] = step.before.own_rates
    old, new = step.before.codebook.prototypes, learner.present(np.array([step.row]), np.array([0.25])).prototypes
    assert np.array_equal(new, step.after.codebook.prototypes)
    assert np.array_equal(np.delete(new, step.pair, axis=0), np.delete(old, step.pair, axis=0))
    assert step.winner != step.runner_up
    nearest = np.sort(((old - step.x) ** 2).sum(axis=1))[:2]
    np.testing.assert_allclose(numbers(slide.formulas[0])[-2:], nearest, rtol=1e-3, atol=1e-5)
    if abs(margin := nearest[0] - least_ratio(lesson.settings.window) * nearest[1]) > 1e-4:
        assert ("outside the window" if margin > 0 else "in the window") not in said
    assert ("nothing moves" in said) == (not step.shares.any())
    for role, index, each in zip(("winner", "runner-up"), "₁₂", step.pair, strict=True):
        lines = [line for line in slide.formulas if line.startswith(f"w{index} ←")]
        move = re.search(rf"the {role} (?:is|would be) (pulled|pushed) (\S+)\s%", said)
        assert bool(move) == bool(lines)
        if not move:
            assert np.array_equal(new[each], old[each])
            continue
        assert (move[1] == "pulled") == (slide.codebook.labels[each] == step.label)
        share = float(move[2]) / (100 if move[1] == "pulled" else -100)
        free = old[each] + share * (step.x - old[each])
        np.testing.assert_allclose(free.clip(0, 4), new[each], atol=5e-3)
        assert "bounds" in lines[0] or np.allclose(free, new[each], atol=5e-3)
        difference = [*step.x, *old[each]] if len(step.x) <= 2 else step.x - old[each]
        expected = [*old[each], abs(share), *difference, *new[each]]
        np.testing.assert_allclose(numbers(lines[0]), expected, atol=1e-3)

        if len(learner.own_rates):
            rate = next(part for part in slide.formulas[-1].split(" " * 6) if part.startswith(f"α{index}"))
            assert numbers(rate)[-1] == pytest.approx(learner.own_rates[each], abs=1e-3)


@pytest.mark.parametrize("rule", RULES)
def test_stepping_equals_ordinary_training_and_going_back_restores(rule):
    table = sample("penguins").take(np.arange(0, 344, 9))  # it has categories
    lesson = lesson_on(table_scene(table, quiet), rule, shuffle=False, epochs=2)
    rows = Training(Task.of(table), recipe(rule)).rows
    snapshots = list(RULES[rule](rows, lesson.start, lesson.settings, np.random.default_rng(0)))
    steps = [lesson.step(at + 1, quiet) for at in range(2 * len(rows))]
    assert np.array_equal(steps[len(rows) - 1].after.codebook.prototypes, snapshots[1].codebook.prototypes)
    assert np.array_equal(steps[-1].after.codebook.prototypes, last(snapshots).codebook.prototypes)
    for at in reversed(range(len(steps))):
        state = lesson.state(at, quiet)
        assert np.array_equal(state.codebook.prototypes, steps[at].before.codebook.prototypes)
        assert np.array_equal(state.own_rates, steps[at].before.own_rates)


@settings(max_examples=25, deadline=None)
@given(SEEDS, st.sampled_from(list(RULES)))
def test_the_next_move_skips_only_steps_that_move_nothing(seed, rule):
    lesson = random_lesson(seed, rule)
    moving = [
        at for at in range(1, 25) if (lesson.state(at, quiet).codebook.prototypes != lesson.start.prototypes).any()
    ]
    if moving:
        assert lesson.next_move(0, quiet) == moving[0]
    else:
        with pytest.raises(InputError, match="moves anything"):
            lesson.next_move(0, quiet)


@settings(max_examples=40, deadline=None)
@given(SEEDS, st.integers(3, 6), st.floats(0.01, 0.9))
def test_regions_and_window_are_true_on_the_plane_through_the_row(seed, width, window):
    rng = np.random.default_rng(seed)
    x, prototypes = rng.normal(size=(30, width)), rng.normal(size=(7, width))
    prototypes[-1] = prototypes[0]
    plane = DrawingPlane.widest(x)
    cut = plane.cut(prototypes, x[0])

    def distances(places):
        return (((x[0] + (places - x[0] @ plane.axes) @ plane.axes.T)[:, None] - prototypes) ** 2).sum(axis=2)

    cells, places = cut.cells(), rng.uniform(*plane.corners, (20, 2))
    assert all(inside(cells[at], place) for at, place in zip(distances(places).argmin(axis=1), places, strict=True))
    for circle in cut.circles(0, 1, least_ratio(window)):
        pair = np.sort(distances(circle)[:, :2])
        np.testing.assert_allclose(pair[:, 0] / pair[:, 1], least_ratio(window), rtol=1e-6)


@pytest.mark.parametrize("name", list(EXAMPLES)[:-1])
def test_every_example_has_something_to_show(name):
    lesson = lesson_on(EXAMPLES[name]())
    slide = slide_at(lesson, lesson.next_move(0, quiet), quiet)
    assert slide.step.shares.any()
    assert slide.step.winner in slide.cells


@pytest.mark.parametrize("width", [1, 2, 5])
def test_a_long_table_is_sampled_and_says_so(width):
    x, y = blobs(3000)
    scene = table_scene(table_of(np.tile(x, 2)[:, :width], y), quiet)
    assert MOST_ROWS - 5 < len(scene.rows) <= MOST_ROWS
    assert f"a sample of {len(scene.rows):,} of its 3,000 rows" in scene.note
    assert (np.diff(scene.rows.x[np.argsort(x[scene.numbers - 1, 0]), 0]) >= 0).all()
    slide = slide_at(lesson_on(scene, "lvq3"), 5, quiet)
    assert inside(slide.cells[slide.step.winner], slide.step.x @ scene.plane.axes)


def test_drawing_keeps_prototypes_that_were_placed_and_has_a_limit():
    scene = EXAMPLES["Three classes"]()
    start = lesson_on(scene.with_point(np.array([1.0, 6.0]), 4)).start
    assert np.array_equal(start.prototypes, [*scene.start.prototypes, [1, 6]])
    assert not lesson_on(scene.without_points(np.zeros(2), 100)).ready
    full = replace(scene, rows=scene.rows.take(np.zeros(MOST_ROWS, np.intp)))
    with pytest.raises(InputError, match="Erase some"):
        full.with_point(np.zeros(2), 0)
