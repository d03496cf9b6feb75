"""The right picture for a codebook: parallel axes, curves or small images."""

from dataclasses import dataclass
from enum import Enum, auto
from math import ceil

import numpy as np

from lvqstudio.analysis.prototypes.relevances import deciding
from lvqstudio.analysis.prototypes.summaries import PrototypeSummaries
from lvqstudio.catalogue.settings import SPECTRA
from lvqstudio.data.summary.axes import Axis
from lvqstudio.engine.arrays import Floats
from lvqstudio.engine.distances import LearnedDistance
from lvqstudio.engine.points import dense
from lvqstudio.model.encoding.series import autocorrelation, image_width, numbered_run, series_positions
from lvqstudio.model.encoding.spectra import SpectrumBlock

_MOST_AXES = 12
_FEWEST_BANDS = 10
_SMOOTH = 0.6  # the correlation between neighbouring columns


class Shape(Enum):
    AXES = auto()
    CURVES = auto()
    DEPARTURES = auto()  # curves less their mean
    IMAGES = auto()


@dataclass(frozen=True, eq=False)
class Profiles:
    shape: Shape
    values: Floats  # one line per prototype; for images, one grid each, from 0 to 1
    places: Floats
    across: Axis
    upright: str = ""
    relevances: Floats | None = None
    caption: str = ""


def natural_shape(summaries: PrototypeSummaries) -> Shape:
    encoding = summaries.model.encoding
    run, numbers = numbered_run(encoding.features if encoding.kind.has_columns else ())
    if len(run) < _FEWEST_BANDS:
        return Shape.AXES
    if image_width(_examples(summaries, run), numbers):
        return Shape.IMAGES
    return Shape.CURVES if autocorrelation(_examples(summaries, run), 1) > _SMOOTH else Shape.AXES


def profiles(summaries: PrototypeSummaries, shape: Shape) -> Profiles:
    model, encoding = summaries.model, summaries.model.encoding
    metric, series = model.codebook.metric, series_positions(encoding.features)
    relevances = metric.relevances().mean(axis=0) if isinstance(metric, LearnedDistance) else None
    if shape is Shape.AXES or len(series) < 2:
        return _axes(summaries, relevances)
    run, numbers = numbered_run(encoding.features)
    if series != run:
        numbers = np.empty((len(series), 0))
    if shape is Shape.IMAGES:
        return _images(summaries, series, numbers)
    ordered = numbers.shape[1] == 1 and abs(np.sign(np.diff(numbers[:, 0])).sum()) == len(series) - 1
    places = numbers[:, 0] if ordered else np.arange(1.0, len(series) + 1)
    dimensions = encoding.starts[series]
    values = model.codebook.prototypes[:, dimensions]
    first, last = encoding.features[series[0]], encoding.features[series[-1]]
    spectrum = encoding.find(SpectrumBlock)
    upright = f"Value after {SPECTRA[spectrum.correction.name]}" if spectrum else first.unit or "Value"
    across = Axis(f"Columns “{first.name}” to “{last.name}”", ())
    if shape is Shape.DEPARTURES:
        values, upright = values - values.mean(axis=0), f"{upright}, less the mean"
    if relevances is None:
        return Profiles(shape, values, places, across, upright)
    matters, caption = relevances[dimensions], "Below: each column's weight in the learned distance."
    if summaries.known:  # over hundreds of bands the weights stay nearly equal, and show no peaks
        bars, caption = deciding(summaries.known), "Below: each column's share in telling the classes apart."
        shares = dict(zip(bars.names, bars.values, strict=True))
        matters = np.array([shares[encoding.features[at].name] for at in series])
    return Profiles(shape, values, places, across, upright, matters, caption)


def _axes(summaries: PrototypeSummaries, relevances: Floats | None) -> Profiles:
    apart = np.ptp(summaries.standardised, axis=0) * (1 if relevances is None else np.sqrt(relevances))
    dimensions, names = np.argsort(-apart, kind="stable")[:_MOST_AXES], summaries.model.encoding.dimension_names
    ticks = tuple((float(at), names[dimension]) for at, dimension in enumerate(dimensions))
    what, upright = "columns and categories", "Standard deviations from the typical row"
    if summaries.model.encoding.kind.is_text:
        what, upright = "terms", "Used less or more than in the typical document"
    caption = f"The {len(dimensions)} most telling of {len(names):,} {what}." if len(dimensions) < len(names) else ""
    places = np.arange(len(dimensions), dtype=float)
    return Profiles(
        Shape.AXES, summaries.standardised[:, dimensions], places, Axis("", ticks, True), upright, caption=caption
    )


def _images(summaries: PrototypeSummaries, series: list[int], numbers: Floats) -> Profiles:
    encoding = summaries.model.encoding
    dimensions = encoding.starts[series]
    width = image_width(_examples(summaries, series), numbers) or ceil(len(series) ** 0.5)
    if numbers.shape[1] == 2:
        dimensions = dimensions[np.lexsort(numbers.T[::-1])]
    low, high = np.fmin.reduce(encoding.scaling.low[dimensions]), np.fmax.reduce(encoding.scaling.high[dimensions])
    shades = np.nan_to_num((summaries.model.codebook.prototypes[:, dimensions] - low) / (high - low or 1)).clip(0, 1)
    grids = np.pad(shades, [(0, 0), (0, -len(dimensions) % width)]).reshape(len(shades), -1, width)
    return Profiles(Shape.IMAGES, grids, np.zeros(0), Axis("", ()), caption=f"Shades run from {low:.4g} to {high:.4g}.")


def _examples(summaries: PrototypeSummaries, run: list[int]) -> Floats:
    model = summaries.model
    x = dense(summaries.known.x[:500]) if summaries.known else model.encoded_codebook.prototypes
    return x[:, model.encoding.starts[run]]
