"""The encodings of the cases among which Automatic chooses, each given as the settings that lead to it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from lvqstudio.catalogue.settings import REPRESENTATIONS, SUMMARISED, Settings
from lvqstudio.engine.arrays import Indices
from lvqstudio.model.encoding.series import spectral_axis
from lvqstudio.model.task import Task
from lvqstudio.model.training.automatic import BETTER


@dataclass(frozen=True, eq=False)
class Alternative:
    """One way to encode the cases."""

    title: str = ""  # it completes “Trying …” and “Automatic took …”
    settings: Mapping[str, Any] = field(default_factory=dict)
    family: str = ""  # all get one trial, and the best of each family a whole search
    # In standard errors, what it needs over the earlier ones of its family; the first, over earlier families.
    lead: float = BETTER


_RESOLUTION, _LEAST_RESOLUTION, _FEW_CHANNELS = 128, 32, 6
_COURSES = (  # each with its band
    ("values", 0.2),
    ("values_and_slopes", 0.2),
    ("slopes", 0.2),
    ("normalised", 0.2),
    ("values", 1.0),
    ("values_and_slopes", 0.03),
)


def _of_sequences(task: Task, _rows: Indices, settings: Settings) -> list[Alternative]:
    """Summary features are quick, and so come first. A prototype that is a curve is easier to read, and wins a tie."""
    if not task.kind.summarised:
        return []
    # The work of warping grows with the channels and with the square of the length.
    affordable = round(_RESOLUTION * min(_FEW_CHANNELS / len(task.features), 1) ** 0.5)
    asked, resolution = settings.representation, settings.resolution or max(affordable, _LEAST_RESOLUTION)
    is_about_warping = any(each is not None for each in (settings.band, settings.frames))
    features = [Alternative(REPRESENTATIONS[name].lower(), {"representation": name}, name) for name in SUMMARISED]
    if asked in SUMMARISED:
        return [features[SUMMARISED.index(asked)]]
    courses = dict.fromkeys(
        (asked or name, band if settings.band is None else settings.band) for name, band in _COURSES
    )
    warped = [
        Alternative(
            f"the {REPRESENTATIONS[name].lower()}, with time warped {_within(band)}",
            {"representation": name, "band": band, "resolution": resolution},
            lead=0 if at else -BETTER,
        )
        for at, (name, band) in enumerate(courses)
    ]
    return warped if asked or is_about_warping else [*features, *warped]


def _within(band: float) -> str:
    return f"by up to {100 * band:g}\N{NO-BREAK SPACE}% of the length" if band < 1 else "freely"


_CORRECTIONS = {
    "none": "the spectra as they are",
    "snv": "SNV",
    "derivative": "the 1st derivative",
    "snv_derivative": "SNV and the 1st derivative",
    "second_derivative": "the 2nd derivative",
}


def _of_spectra(task: Task, rows: Indices, settings: Settings) -> list[Alternative]:
    """A corrected spectrum needs all its columns, so none is tried beside `top_columns`."""
    if settings.spectrum != "auto" or settings.top_columns or not task.kind.has_columns:
        return []
    if spectral_axis(task.features, rows, task.table.conventions.axis_unit) is None:
        return []
    return [Alternative(title, {"spectrum": name}) for name, title in _CORRECTIONS.items()]


# Each gives the alternatives for some training rows, the simplest first, or none if it does not apply to them.
# It leaves alone any setting that the user has fixed.
_SOURCES: list[Callable[[Task, Indices, Settings], list[Alternative]]] = [
    _of_sequences,
    _of_spectra,
]


def alternatives_for(task: Task, rows: Indices, settings: Settings) -> list[Alternative]:
    """Those of the first source that has any, or else the encoding as it is set."""
    return next(filter(None, (source(task, rows, settings) for source in _SOURCES)), [Alternative()])
