"""A prototype's numbers are means. A reader is shown shares, or values that a real case could have."""

import numpy as np

from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.engine.arrays import Floats
from lvqstudio.engine.quantiles import quantiles
from lvqstudio.model.encoding.features import Feature
from lvqstudio.model.model import Model

_FEWEST_ROWS = 5


def code_names(feature: Feature) -> tuple[str, ...]:
    return tuple(feature.text(code, exact=True, with_unit=False) for code in feature.codes)


def share_of_second(feature: Feature, means: Floats) -> Floats:
    """In a column of two values, a mean is a share."""
    first, second = feature.codes
    return np.asarray(((means - first) / (second - first)).clip(0, 1))


def real_prototypes(model: Model, known: TrainingRows | None) -> Floats:
    """With a code for a coded column, a whole number for a count, and the value that most of a class has, if any."""
    encoding, labels = model.encoding, model.codebook.labels
    if not (encoding.kind.has_columns and model.kind.condenses):
        return model.codebook.prototypes
    values = model.codebook.prototypes.copy()
    if known:
        stays = encoding.is_share | known.is_edited()
        for label in np.intersect1d(labels, known.y).tolist():
            own = labels == label
            values[own] = np.where(stays[own], values[own], _commonest(values[own], known.values[known.y == label]))
    for feature, start in zip(encoding.features, encoding.starts.tolist(), strict=False):
        if feature.codes or feature.is_whole:
            values[:, start] = feature.real_values(values[:, start])
    return values


def _commonest(prototypes: Floats, rows: Floats) -> Floats:
    """Where most rows have one value, that value; but not for a prototype that stands for the other rows."""
    [median], counts = quantiles(rows.T, [0.5], exact=True), (~np.isnan(rows)).sum(axis=0)
    gaps = np.nan_to_num(np.abs(rows - median))
    others = np.count_nonzero(gaps, axis=0)
    is_near = 2 * np.abs(prototypes - median) <= gaps.sum(axis=0) / np.maximum(others, 1)
    return np.where((counts >= _FEWEST_ROWS) & (2 * others < counts) & is_near, median, prototypes)
