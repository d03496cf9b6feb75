"""The raw weights of a learned distance: by column, by pair of columns and by class."""

from dataclasses import dataclass, replace

import numpy as np

from lvqstudio.analysis.prototypes.bars import Bars
from lvqstudio.analysis.prototypes.ranking import summed
from lvqstudio.analysis.spectra.regions import regions_of
from lvqstudio.engine.arrays import Floats
from lvqstudio.engine.distances import LearnedDistance
from lvqstudio.model.model import Model

_MOST_LINES = 16
_MOST_CLASSES = 30


@dataclass(frozen=True, eq=False)
class LabelledMatrix:
    """Values to be drawn as a heat map."""

    row_names: list[str]
    column_names: list[str]
    values: Floats
    caption: str


def relevance_help(part: str = "column") -> str:
    return (
        f"Each {part}'s share in the learned distance (relevance). Any dashed line is an equal share. A weight is not "
        f"importance: a {part} in which the prototypes do not differ decides nothing, whatever its weight."
    )


def weights(model: Model) -> Bars | None:
    relevances = model.relevances()
    if relevances is None:
        return None
    unused = model.unused.features if model.unused else ()
    names = [feature.name for feature in (*model.encoding.features, *unused)]
    shares = np.pad(relevances, (0, len(unused)))
    sums = summed(model.encoding, regions_of(model), names, shares)
    bars = Bars.of_shares(*(sums or (names, shares)), unused=len(unused))
    return replace(bars, level=None if sums else 1 / len(relevances), measure="Relevance (%)")


def matrix(model: Model) -> LabelledMatrix | None:
    """Λ, scaled to trace 1, among the most relevant columns and categories. Of a spectrum, those are all neighbours."""
    metric, names = model.codebook.metric, model.encoding.dimension_names
    if not isinstance(metric, LearnedDistance) or metric.diagonal or regions_of(model):
        return None
    top = np.sort(np.argsort(-metric.relevances().mean(axis=0), kind="stable")[:_MOST_LINES])
    omegas = metric.expanded[..., top] / np.linalg.norm(metric.expanded, axis=(1, 2), keepdims=True).clip(1e-30)
    caption = _of_how_many(len(top), len(names)) + "Red pairs add up; blue pairs cancel."
    shown = [names[at] for at in top]
    return LabelledMatrix(shown, shown, (omegas.transpose(0, 2, 1) @ omegas).mean(axis=0), caption)


def by_class(model: Model) -> LabelledMatrix | None:
    metric, labels = model.codebook.metric, model.codebook.labels
    if not isinstance(metric, LearnedDistance) or len(metric.omegas) == 1:
        return None
    classes, names = np.unique(labels)[:_MOST_CLASSES], [feature.name for feature in model.encoding.features]
    local = np.column_stack([np.asarray(model.relevances(*np.flatnonzero(labels == label))) for label in classes])
    if regions := regions_of(model):
        names, local = regions.names, regions.sums(local)
    top = np.argsort(-local.max(axis=1), kind="stable")[:_MOST_LINES]
    caption = _of_how_many(len(top), len(names)) + "A stronger colour matters more."
    return LabelledMatrix([names[at] for at in top], [model.classes[at] for at in classes], local[top], caption)


def _of_how_many(shown: int, count: int) -> str:
    return f"The top {shown} of {count:,}. " if shown < count else ""
