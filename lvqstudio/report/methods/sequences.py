"""The sentences of the methods on how sequences were prepared and compared."""

from collections.abc import Iterator

from lvqstudio.catalogue.settings import MOST_FRAMES
from lvqstudio.data.table import SequenceLayout
from lvqstudio.model.encoding.courses import NORMALISED, SLOPES, VALUES_AND_SLOPES
from lvqstudio.model.encoding.sequences import SequenceBlock
from lvqstudio.model.encoding.summaries import SummaryBlock
from lvqstudio.model.task import Task
from lvqstudio.phrases import counted, listed
from lvqstudio.report.literature import Citations

_MOST_NAMED = 15
_SLOPE = "its slope (central differences, per 1\N{NO-BREAK SPACE}% of the sequence's length)"
_BASIC_FEATURES = "its level, spread, extremes, trend and roughness; its level over equal parts"
_FEATURES = (
    "its level, spread, quartiles, extremes and their times, skewness, kurtosis and trend; its level, trend, spread "
    "and extremes over equal parts; its first and second differences and its autocorrelation at scales that double "
    "from one time point"
)
_COURSES = {
    NORMALISED: "Each numeric channel was brought to a mean of 0 and a standard deviation of 1 within each sequence.",
    SLOPES: f"Each numeric channel was replaced by {_SLOPE}.",
    VALUES_AND_SLOPES: f"Each numeric channel was joined by {_SLOPE}, as a further channel.",
}


def window_sentences(layout: SequenceLayout, task: Task | None) -> Iterator[str]:
    if not layout.window:
        return
    which = "Recordings"
    if task and layout.sequence:
        which = f"The {counted(task.table.column(layout.sequence).take(task.rows).distinct(), 'recordings')}"
    yield (
        f"{which} were cut into successive windows of {layout.window:,} time points, and each window is a "
        "case. The windows of one recording stayed together in every fold that the program drew."
    )


def course_sentences(block: SequenceBlock, task: Task | None) -> Iterator[str]:
    frames, course = task.table.frames if task else None, block.course
    if (frames.stops - frames.starts).max() > course.resolution if frames else course.resolution < MOST_FRAMES:
        yield f"A sequence of over {course.resolution:,} time points was averaged down to that many."
    if course.name in _COURSES:
        yield _COURSES[course.name]


def warping_sentence(block: SequenceBlock, cite: Citations) -> str:
    limit = "with no limit on the warp"
    if block.band < 1:
        limit = f"within a band of {100 * block.band:g}\N{NO-BREAK SPACE}% of the length on either side of the diagonal"
    return cite(
        f"Sequences were compared by dynamic time warping [sakoe], {limit}: the distance is the least sum of squared "
        "Euclidean distances between paired time points, divided by the mean of the two lengths."
    )


def summary_sentences(block: SummaryBlock, are_basic: bool) -> Iterator[str]:
    yield (
        "Each sequence was described by its duration and by summary features of each numeric channel: "
        f"{_BASIC_FEATURES if are_basic else _FEATURES}; its dominant frequency, and its energy in bands of a third "
        "of an octave."
    )
    if any(each.categories for each in block.channels):
        yield "A categorical channel gave the share of time in each category."
    if block.plan.sampling.step:
        step = f"{block.plan.sampling.step:g} {block.plan.sampling.unit}".strip()
        yield f"The time step was {step}; a sequence with another is resampled to it."
    names = listed((each.name for each in block.features), _MOST_NAMED)
    used = f"The model uses {counted(len(block.features), 'summary features')}"
    yield f"{used}: {names}." if len(block.features) <= _MOST_NAMED else f"{used}."
    yield "One that a sequence is too short or too flat for is imputed from the training data."
