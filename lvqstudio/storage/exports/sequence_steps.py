"""In words, what is done to a sequence before it is scaled: a title and a text for each step."""

from collections.abc import Iterator

from lvqstudio.data.sequences import SERIES_CHANNEL
from lvqstudio.data.table import SequenceLayout
from lvqstudio.model.encoding.courses import NORMALISED, SLOPES, VALUES_AND_SLOPES
from lvqstudio.model.encoding.sequences import SequenceBlock
from lvqstudio.model.encoding.summaries import SummaryBlock

_SLOPE = (
    "A numeric channel's slope at a time point is the next value less the one before, divided by 2 (at an end, the "
    "difference of the last two), times a hundredth of the number of time points."
)
_COURSES = {
    NORMALISED: "From each numeric channel subtract its mean over this sequence, and divide by its standard deviation "
    "(n), unless that is 0.",
    SLOPES: f"Replace each numeric channel by its slope. {_SLOPE}",
    VALUES_AND_SLOPES: f"Add the slopes as further channels. {_SLOPE}",
}
_FEATURES = {
    "Measure the whole": "For n time points: the level is the mean, and the spread the standard deviation (n). A "
    "quartile or the median is the nearest of the sorted values. Skewness and kurtosis are the mean third and fourth "
    "powers of the standardised values. The trend is the rise of the least-squares line from the first time point to "
    "the last. A time is in percent of the way from the first to the last. Part i of k is the time points after the "
    "(i − 1) × n / k-th, up to the i × n / k-th, both rounded down. For a category, take its percentage of the time.",
    "Measure each scale": "At a scale of s time points, take the mean of s in a row, starting at every time point, or "
    "from s = 16 on at every (s / 8)-th. A change is such a mean less the one s time points before, and a bend is the "
    "same of the changes. Roughness is the mean size of the changes, and curvature that of the bends. The steepest "
    "rise and fall are the greatest change upward and downward; trough and peak sharpness, likewise of the bends. "
    "Time rising and time curving up are the percentages of them that are above 0. The peak rate is how often the "
    "changes cease to be above 0, and the inflection rate twice how often the bends do. The autocorrelation is the "
    "sum of the products of centred values that are s apart, over the sum of their squares. A sequence that is too "
    "short for two bends lacks all of these.",
    "Measure the spectrum": "Take the periodogram of the centred values, scaled to add up to their variance. Its "
    "highest line gives the dominant frequency or period. Each line covers half the way to its neighbours, and a "
    "band's energy is the sum of the parts that lie in it; the fastest band takes all that is left. A period with no "
    "unit is in time points.",
}


def course_steps(block: SequenceBlock) -> Iterator[tuple[str, str]]:
    yield "List the time points", f"{_gathering(block.layout)} A prototype has a line for each of its time points."
    most = block.course.resolution
    yield (
        "Shorten",
        f"If there are more than {most:,}, divide them into {most:,} equal spans, and take each span's mean, in which "
        "a time point on a border counts in part. Of categories, take that in the middle.",
    )
    if block.course.name in _COURSES:
        yield "Transform", _COURSES[block.course.name]


def summary_steps(block: SummaryBlock) -> Iterator[tuple[str, str]]:
    text, sampling = _gathering(block.layout), block.plan.sampling
    if sampling.step:
        text += f" Resample a sequence whose time step is not {f'{sampling.step:g} {sampling.unit}'.strip()}."
    yield "List the time points", f"{text} The lines of the Scaling sheet are features of its channels."
    yield from _FEATURES.items()


def band_sentence(band: float) -> str:
    return (
        f"With time points counted from 0, to n − 1 in the sequence and m − 1 in the prototype, i may be paired with j "
        f"only if j is within r of i × (m − 1) / (n − 1). r is the greatest of {band:g} × (m − 1), "
        "(m − 1) / (n − 1) / 2 and 0.5."
    )


def _gathering(layout: SequenceLayout) -> str:
    order = f"“{layout.time}”" if layout.time else "the file"
    text = f"Take the rows that share a “{layout.sequence}” as the time points of one case, in the order of {order}."
    if layout.series:
        text = (
            f"Take the row's cells from “{layout.series[0]}” to “{layout.series[-1]}” as time points of one column, "
            f"“{SERIES_CHANNEL}”, without the empty ones at either end."
        )
    text += " Interpolate a missing number between the nearest known ones, or at an end take the nearest."
    if layout.window:
        text += f" Cut them into successive windows of {layout.window:,}, each a case, and leave out any rest."
    return text
