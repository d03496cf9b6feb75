"""The right picture for a codebook: parallel axes, curves or small images."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from math import ceil

import numpy as np

from lvqstudio.analysis.prototypes.images import ImageLayout
from lvqstudio.analysis.prototypes.ranking import Ranking, has_ranking
from lvqstudio.analysis.prototypes.summaries import PrototypeSummaries
from lvqstudio.analysis.runs.run import Run
from lvqstudio.analysis.spectra.regions import regions_of
from lvqstudio.catalogue.settings import SPECTRA
from lvqstudio.data.summary.axes import Axis, Scale
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.points import dense
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.encoding.series import autocorrelation, numbered_run, series_positions
from lvqstudio.model.encoding.spectra import SpectrumBlock
from lvqstudio.model.encoding.text import TextBlock
from lvqstudio.phrases import percent

_MOST_AXES = 12
_EXAMPLES = 500
_SHARE_ENDS = percent(0, 0), percent(1, 0)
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
    importances: Floats | None = None
    caption: str = ""
    ends: tuple[tuple[str, str], ...] = ()  # of each axis, if each has its own units; the values then run from 0 to 1
    breaks: tuple[int, ...] = ()  # the places that follow a region that was left out


def natural_shape(summaries: PrototypeSummaries) -> Shape:
    encoding = summaries.model.encoding
    if regions_of(summaries.model):
        return Shape.CURVES
    if _layout(summaries):
        return Shape.IMAGES
    run, _ = numbered_run(encoding.features if encoding.kind.has_columns else ())
    if len(run) < _FEWEST_BANDS:
        return Shape.AXES
    return Shape.CURVES if autocorrelation(_examples(summaries, run), 1) > _SMOOTH else Shape.AXES


def profiles(summaries: PrototypeSummaries, shape: Shape, of_run: Run | None = None) -> Profiles:
    """The run's folds, if it had any, have a say in which columns are the most important."""
    model, encoding = summaries.model, summaries.model.encoding
    series = series_positions(encoding.features)
    if shape is Shape.IMAGES and (layout := _layout(summaries)):
        return _images(summaries, layout)
    if shape is Shape.AXES or len(series) < 2:
        return _axes(summaries, _importances(summaries, of_run))
    run, numbers = numbered_run(encoding.features)
    if series != run:
        numbers = np.empty((len(series), 0))
    if shape is Shape.IMAGES:
        return _images(summaries, _square(summaries, series))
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
    drawn, part = Profiles(shape, values, places, across, upright), "column"
    if regions := regions_of(model):
        drawn, part = replace(drawn, across=Axis(regions.axis.title, ()), breaks=regions.axis.breaks), "band"
    if (importances := _importances(summaries, of_run)) is None:
        return drawn
    return replace(drawn, importances=importances[series], caption=f"Below: each {part}'s importance.")


def _importances(summaries: PrototypeSummaries, run: Run | None) -> Floats | None:
    model, known = summaries.model, summaries.known
    if model.found_nothing or not has_ranking(model):
        return None
    ranking = run.ranked() if run else Ranking.of(model, known.task if known else None)
    return ranking.shares[: len(model.encoding.parts)]


def _axes(summaries: PrototypeSummaries, importances: Floats | None) -> Profiles:
    encoding, values = summaries.model.encoding, summaries.standardised
    names: Sequence[str] = encoding.dimension_names
    if (text := encoding.find(TextBlock)) and text.whole_words.counts:
        lines = [text.whole_words.regrouped(line) for line in values]
        names, values = lines[0][0], np.array([line for _, line in lines])
        telling = np.ptp(values, axis=0) if importances is None else text.whole_words.regrouped(importances)[1]
        dimensions = np.argsort(-telling, kind="stable")[:_MOST_AXES]
    else:
        dimensions = _most_telling(encoding, np.ptp(values, axis=0), importances)
    places = np.arange(len(dimensions), dtype=float)
    what = "terms" if encoding.kind.is_text else "columns and categories"
    caption = f"The {len(dimensions)} most telling of {len(names):,} {what}." if len(dimensions) < len(names) else ""
    if encoding.kind.is_text:
        across = Axis("", tuple((float(at), names[dimension]) for at, dimension in enumerate(dimensions)), True)
        upright = "Used less or more than in the typical document"
        return Profiles(Shape.AXES, values[:, dimensions], places, across, upright, caption=caption)
    titles, positions, ends = zip(*(_axis(summaries, dimension) for dimension in dimensions.tolist()), strict=True)
    across = Axis("", tuple(zip(places.tolist(), titles, strict=True)), True)
    caption = f"Each column has its own axis, in its own units. {caption}".strip()
    return Profiles(Shape.AXES, np.column_stack(positions), places, across, caption=caption, ends=ends)


def _most_telling(encoding: Encoding, apart: Floats, importances: Floats | None) -> Indices:
    """A column's importance is shared among its categories, and the second of two says nothing new."""
    widths, firsts = np.diff(encoding.starts), encoding.starts[:-1]
    telling = apart
    if importances is not None:
        telling = apart**2 * np.repeat(importances / np.add.reduceat(apart**2, firsts).clip(1e-30), widths)
        telling[firsts[widths == 2] + 1] *= 2
    order = np.lexsort((-apart, -telling))
    return order[~np.isin(order, firsts[widths == 2])][:_MOST_AXES]


def _axis(summaries: PrototypeSummaries, dimension: int) -> tuple[str, Floats, tuple[str, str]]:
    """Its title, each prototype's place from 0 to 1, and the values at its ends."""
    encoding = summaries.model.encoding
    feature, values, shares = (
        encoding.feature_at(dimension),
        summaries.real[:, dimension],
        summaries.as_shares(dimension),
    )
    if feature.categories or shares is not None:
        return summaries.dimension_names[dimension], values if shares is None else shares, _SHARE_ENDS
    known, labels = summaries.known, summaries.model.codebook.labels
    if known and not np.ptp(values) and len(np.unique(labels)) == len(labels):  # mostly 0, say, in every class
        cells = known.values[:, dimension]
        others, counts = (np.bincount(known.y, each) for each in (np.abs(cells - values[0]) > 0, ~np.isnan(cells)))
        title = f"{feature.bare_name} other than {feature.text(values[0])}"
        return title, (others / np.maximum(counts, 1))[labels], _SHARE_ENDS
    scale = Scale.of(summaries.range_of(dimension)).including(values)
    first, last = scale.ends
    ends = feature.text(scale.low, with_unit=False), feature.text(scale.high, with_unit=False)
    title = feature.title if scale.is_straight else f"{feature.title}, log scale"
    return title, np.nan_to_num((scale.places(values) - first) / (last - first or 1)), ends


def _layout(summaries: PrototypeSummaries) -> ImageLayout | None:
    return ImageLayout.of_model(summaries.model, summaries.known.task.table if summaries.known else None)


def _square(summaries: PrototypeSummaries, series: list[int]) -> ImageLayout:
    """For columns that are no image, but are asked for as one."""
    encoding, known = summaries.model.encoding, summaries.known
    scale = Scale.of(
        (known.values[:_EXAMPLES] if known else summaries.model.codebook.prototypes)[:, encoding.starts[series]]
    )
    names = tuple(encoding.features[at].name for at in series)
    return ImageLayout(names, ceil(len(series) ** 0.5), scale.low, scale.high)


def _images(summaries: PrototypeSummaries, layout: ImageLayout) -> Profiles:
    grids = layout.of_prototypes(summaries.model)
    unknown = " Sand: not used." if np.isnan(grids).any() else ""
    return Profiles(Shape.IMAGES, grids, np.zeros(0), Axis("", ()), caption=layout.key + unknown)


def _examples(summaries: PrototypeSummaries, run: list[int]) -> Floats:
    model = summaries.model
    x = dense(summaries.known.x[:_EXAMPLES]) if summaries.known else model.encoded_codebook.prototypes
    return x[:, model.encoding.starts[run]]
