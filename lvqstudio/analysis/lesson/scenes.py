"""What a lesson learns from: points on a sheet, a worked example, or a table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lvqstudio.analysis.lesson.plane import DrawingPlane
from lvqstudio.catalogue.kinds import DOCUMENTS, SEQUENCES
from lvqstudio.catalogue.settings import Settings
from lvqstudio.data.matching.units import name_and_unit
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.dataset import Bounds, Dataset, stratified_sample
from lvqstudio.engine.points import dense
from lvqstudio.errors import InputError
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.encoding.words.block import WordsBlock
from lvqstudio.model.task import Task, case_kind
from lvqstudio.parallel.progress import Progress
from lvqstudio.parallel.threads import single_threaded_blas
from lvqstudio.phrases import row_count

MOST_ROWS = 1000
_PENS = tuple("ABCDEF")
_SHEET = ((0, 0), (12, 7))
_NOT_FOR = {
    DOCUMENTS: "a document is thousands of word counts, which no plane can show",
    SEQUENCES: "time warping aligns each sequence in its own way, so that it is no point on a plane",
}
# The rate is high, so that each move is easy to see.
_USUAL = {"learning_rate": 0.3, "prototypes_per_class": 2}
_WORKED = {"learning_rate": 0.1, "prototypes_per_class": 1, "shuffle": False}


@dataclass(frozen=True, eq=False)
class Scene:
    """The rows of a lesson and the plane that they are drawn on, with the rule and settings to begin with."""

    rows: Dataset
    numbers: Indices  # the row numbers that are shown
    classes: tuple[str, ...]
    inputs: tuple[str, ...]
    plane: DrawingPlane
    note: str = ""
    drawable: bool = False
    start: Codebook | None = None
    first_plane: DrawingPlane | None = None
    rule: str = ""  # the rule that it is meant for, if any
    values: Mapping[str, Any] = field(default_factory=_USUAL.copy)

    @property
    def x(self) -> Floats:
        return dense(self.rows.x)

    def with_point(self, place: Floats, label: int) -> "Scene":
        if len(self.rows) >= MOST_ROWS:
            raise InputError(f"There is room for {MOST_ROWS:,} points. Erase some first.")
        place = np.clip(place.round(1), self.rows.bounds.low, self.rows.bounds.high)
        return self._with_rows(np.vstack([self.x, place]), np.append(self.rows.y, label))

    def without_points(self, place: Floats, reach: float) -> "Scene":
        """A class that loses its last point loses its prototypes too."""
        gone = np.linalg.norm(self.x - place, axis=1) <= reach
        if not gone.any():
            return self
        start = self.start
        if start:
            emptied = np.setdiff1d(self.rows.y[gone], self.rows.y[~gone])
            start = start.take(np.flatnonzero(~np.isin(start.labels, emptied)))
        return replace(self._with_rows(self.x[~gone], self.rows.y[~gone]), start=start)

    def cleared(self) -> "Scene":
        return replace(self._with_rows(self.x[:0], self.rows.y[:0]), start=None)

    def with_prototype(self, codebook: Codebook, prototype: int, place: Floats) -> "Scene":
        """To start from this codebook, with one prototype slid along the plane."""
        prototypes, axes, bounds = codebook.prototypes.copy(), self.plane.axes, self.rows.bounds
        prototypes[prototype] += axes @ (place.round(1) - prototypes[prototype] @ axes)
        return replace(self, start=Codebook(prototypes.clip(bounds.low, bounds.high), codebook.labels))

    def along(self, inputs: tuple[int, int] | None) -> "Scene":
        """Drawn on two of its inputs, or else as it was at first."""
        first = self.first_plane or self.plane
        plane = DrawingPlane.of_inputs(self.x, self.inputs, *inputs) if inputs else first
        return replace(self, plane=plane, first_plane=first)

    def _with_rows(self, x: Floats, y: Indices) -> "Scene":
        rows = replace(self.rows, x=x.astype(np.float32), y=y, weights=np.ones(len(y)))
        return replace(self, rows=rows, numbers=np.arange(1, len(y) + 1), note="")


def sheet(x: ArrayLike, y: ArrayLike, corners: ArrayLike = _SHEET, start: ArrayLike | None = None) -> Scene:
    """Points between two corners, which hold the prototypes in too. A `start` has one prototype for each class."""
    (low, high), labels = np.array(corners, np.float32), np.array(y, np.intp)
    points = np.array(x, np.float32).reshape(-1, len(low))
    rows = Dataset(points, labels, np.ones(len(labels)), len(_PENS), Bounds(low, high, np.zeros((0, 2), np.intp)))
    inputs, drawable = tuple(f"Input {at + 1}" for at in range(len(low))), len(low) == 2
    plane = (
        DrawingPlane(np.eye(2), (inputs[0], inputs[1]), np.array(corners, float))
        if drawable
        else DrawingPlane.widest(points)
    )
    first = None if start is None else Codebook(np.array(start, np.float32), np.arange(np.shape(start)[0]))
    return Scene(rows, np.arange(1, len(labels) + 1), _PENS, inputs, plane, drawable=drawable, start=first)


@single_threaded_blas()
def table_scene(table: Table, progress: Progress) -> Scene:
    if why := _NOT_FOR.get(kind := case_kind(table)):
        raise InputError(f"{table.name} holds {kind}, which cannot be drawn here: {why}. Choose an example instead.")
    task = Task.of(table)
    progress(0.2)
    encoding = Encoding.fit(task.features, task.rows, Settings(), WordsBlock.fit_to(task, task.rows)).cross_fitted(task)
    progress(0.8)
    drawn = task.rows
    if len(drawn) > MOST_ROWS:
        by_class = [np.flatnonzero(task.y == label) for label in range(len(task.classes))]
        drawn = stratified_sample(by_class, MOST_ROWS, np.random.default_rng(0))
    x = dense(encoding.encode(task.table, drawn))
    rows = Dataset(x, task.y[drawn], task.weights[drawn], len(task.classes), encoding.bounds(keep_in_range=True))
    bare = [name_and_unit(name)[0] for name in encoding.dimension_names]  # the numbers are not in those units
    inputs = tuple(bare if len(set(bare)) == len(bare) else encoding.dimension_names)
    plane = DrawingPlane.widest(x) if len(inputs) > 2 else DrawingPlane.of_inputs(x, inputs)
    sampled = f"a sample of {len(rows):,} of its " if len(rows) < len(task.rows) else ""
    note = (
        f"{table.name}: {sampled}{row_count(len(task.rows))}, encoded as in training. "
        "Numbers are on the default scale, not in their own units, and each category is an input."
    )
    return Scene(rows, drawn + 1, task.classes, inputs, plane, note)


def _clouds(spread: float, count: int, *centres: tuple[float, float, int]) -> Scene:
    at = np.repeat(centres, count, axis=0)
    low, high = np.array(_SHEET)
    x = np.random.default_rng(4).normal(at[:, :2], spread).clip(low + 0.3, high - 0.3)
    return sheet(x.round(1), at[:, 2])


def _three_classes() -> Scene:
    scene = _clouds(0.95, 14, (2.6, 2.3, 0), (6, 5, 1), (9.4, 2.3, 2))
    start = Codebook(np.array([[4.5, 1], [3.5, 5.5], [8.5, 4.5]], np.float32), np.arange(3))
    return replace(scene, start=start, rule="lvq1", values=_USUAL | {"prototypes_per_class": 1})


def _overlap() -> Scene:
    scene = _clouds(1.3, 25, (4.6, 3.5, 0), (7.4, 3.5, 1))
    start = Codebook(np.array([[3.5, 2.5], [7, 4.5]], np.float32), np.arange(2))
    return replace(scene, start=start, rule="lvq3", values={"learning_rate": 0.2, "prototypes_per_class": 1})


def _ring() -> Scene:
    turns = np.linspace(0, 2 * np.pi, 36, endpoint=False)
    circle = np.column_stack([np.cos(turns), np.sin(turns)])
    x = np.random.default_rng(0).normal(np.vstack([0.6 * circle[::2], 2.6 * circle]) + np.mean(_SHEET, axis=0), 0.28)
    scene = sheet(x.round(1), np.repeat([0, 1], [18, 36]))
    return replace(scene, rule="olvq1", values=_USUAL | {"prototypes_per_class": {"A": 1, "B": 6}})


def _worked_lvq1() -> Scene:
    x = np.array([[1, 1, 0, 0], [0, 0, 0, 1], [0, 0, 1, 1], [1, 0, 0, 0], [0, 1, 1, 0]])
    scene = sheet(x[2:], [1, 0, 1], [[-5] * 4, [5] * 4], start=x[:2])
    note = "Five rows of four inputs. The first two became the prototypes."
    plane = DrawingPlane.widest(x.astype(np.float32))
    return replace(scene, numbers=scene.numbers + 2, plane=plane, note=note, rule="lvq1", values=_WORKED)


def _worked_window() -> Scene:
    scene = sheet([[4.2, 0], [4.3, 0]], [0, 0], [[-1, -4], [12, 4]], start=[[0, 0], [10, 0]])
    note = "Two rows of class A: the one at 4.2 is just outside the window, and the one at 4.3 just inside."
    return replace(scene, note=note, rule="lvq2.1", values=_WORKED)


EXAMPLES: dict[str, Callable[[], Scene]] = {
    "Three classes": _three_classes,
    "Two that overlap": _overlap,
    "Four corners": lambda: _clouds(0.7, 12, (3.5, 1.8, 0), (8.5, 5.2, 0), (3.5, 5.2, 1), (8.5, 1.8, 1)),
    "A ring": _ring,
    "Worked example: LVQ1": _worked_lvq1,
    "Worked example: the window": _worked_window,
    "An empty sheet": lambda: sheet([], []),
}
