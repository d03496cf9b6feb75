"""All that is shown of one position in a lesson."""

from dataclasses import dataclass, field, replace

import numpy as np

from lvqstudio.analysis.lesson.scenes import Scene
from lvqstudio.analysis.lesson.steps import Lesson, LessonStep
from lvqstudio.analysis.lesson.words import formulas, least_ratio, sentence
from lvqstudio.engine.arrays import Floats
from lvqstudio.engine.codebook import Codebook
from lvqstudio.parallel.progress import Progress
from lvqstudio.parallel.threads import single_threaded_blas

_OPENING = (
    "Each large marker is a prototype, and a row gets the class of the nearest one. Press → to show them the first row."
)
_NOT_READY = "Draw points of at least two classes: choose a class, then click or drag on the sheet."
_LEGEND = [
    "x is the row, and α the learning rate.",
    "w₁ is the nearest prototype (the winner), and w₂ the next (the runner-up).",
    "A pull is w ← w + α(x − w), and a push is w ← w − α(x − w).",
]


@dataclass(frozen=True, eq=False)
class Slide:
    """The picture and the words for one position. It has no `step` before the first."""

    scene: Scene
    codebook: Codebook  # as the step finds it
    sentence: str
    formulas: list[str] = field(default_factory=list)
    position: int = 0
    status: str = ""  # the epoch, the step and the rows that are right
    cells: dict[int, Floats] = field(default_factory=dict)
    step: LessonStep | None = None
    circles: list[Floats] | None = None  # the edges of the window, if there is one

    @property
    def ready(self) -> bool:
        return bool(self.status)


@single_threaded_blas()
def slide_at(lesson: Lesson, position: int, progress: Progress) -> Slide:
    scene = replace(lesson.scene, start=lesson.start)
    if not lesson.ready:
        return Slide(scene, lesson.start, _NOT_READY)
    if not position:
        cells = scene.plane.cut(lesson.start.prototypes, scene.x.mean(axis=0)).cells()
        return Slide(scene, lesson.start, _OPENING, _LEGEND, 0, _status(scene, 0, lesson.start), cells)
    step = lesson.step(position, progress)
    cut = scene.plane.cut(step.before.codebook.prototypes, step.x)
    window = lesson.settings.window
    circles = cut.circles(*step.pair, least_ratio(window)) if lesson.has_window and window else None
    words, status = sentence(lesson, step), _status(scene, position, step.after.codebook)
    return Slide(
        scene, step.before.codebook, words, formulas(lesson, step), position, status, cut.cells(), step, circles
    )


def _status(scene: Scene, position: int, codebook: Codebook) -> str:
    count, right = len(scene.rows), np.count_nonzero(codebook.classify(scene.x) == scene.rows.y)
    epoch, done = divmod(position - 1, count)
    where = f"Epoch {epoch + 1:,}, step {done + 1:,} of {count:,}" if position else "Start"
    return f"{where}  ·  {right:,} of {count:,} correct"
