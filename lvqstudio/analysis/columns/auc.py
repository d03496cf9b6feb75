"""The AUC of a column alone, with its direction and a 95 % interval."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from lvqstudio.analysis.columns.cases import Cases
from lvqstudio.analysis.columns.ranks import Ranks
from lvqstudio.analysis.scoring import intervals
from lvqstudio.engine.arrays import Floats, Indices

# Where categories tell little, a cross-validated AUC varies more than that of a fixed score: by these factors at
# these AUCs, which simulations gave.
_EXTRA_VARIANCE = (0.6, 0.75), (1.2, 1.0)


@dataclass(frozen=True, eq=False)
class Aucs:
    """For each of some columns, one class against the rest. It is NaN where either side has no value."""

    values: Floats
    ends: Floats  # a line of lower ends and a line of upper ends
    label: Indices  # the class
    sign: Indices  # 1 if it has the higher values or more of the second category, −1 if not, 0 for no direction

    @classmethod
    def unknown(cls, count: int) -> "Aucs":
        return cls(np.full(count, np.nan), np.full((2, count), np.nan), *np.zeros((2, count), np.intp))

    def put(self, places: Indices, some: "Aucs") -> None:
        self.values[places], self.ends[:, places] = some.values, some.ends
        self.label[places], self.sign[places] = some.label, some.sign


def of_numbers(ranks: Ranks) -> Aucs:
    aucs, lines = ranks.aucs(), np.arange(len(ranks.known))
    label = _clearest(aucs, ranks.known)
    auc = aucs[lines, label]
    return _directed(auc, intervals.of_roc_area(auc, *_sizes(ranks.known, label, ranks.cases)), label)


def of_two_categories(counts: Floats, cases: Cases) -> Aucs:
    """The mean of sensitivity and specificity. `counts` is by column, category and class."""
    known, second, lines = counts.sum(axis=1), counts[:, 1], np.arange(len(counts))
    shares = np.stack([second / known, 1 - _rest(second) / _rest(known)]).clip(0, 1)
    label = _clearest(shares.mean(axis=0), known)
    shares = shares[:, lines, label]
    # Zou and Donner's interval for a mean of two shares.
    margins = np.linalg.norm(intervals.wilson(shares, _sizes(known, label, cases)) - shares, axis=1) / 2
    auc = shares.mean(axis=0)
    return _directed(auc, auc + margins * [[-1], [1]], label)


def of_categories(codes: Indices, counts: Floats, cases: Cases) -> Aucs:
    """By leave-pair-out cross-validation: two rows are ranked by the class's share in the rest of their categories.

    The plain AUC would rise with the number of categories, up to 1 for an ID. This one stays about 0.5.
    """
    known, totals, lines = counts.sum(axis=1), counts.sum(axis=2), np.arange(len(counts))
    priors = known / known.sum(axis=1, keepdims=True)
    excess = (counts - totals[:, :, None] * priors[:, None]) ** 2 / totals[:, :, None]
    label = np.nan_to_num(np.nansum(excess, axis=1) / (priors * (1 - priors)), nan=-1, posinf=-1).argmax(axis=1)
    own, unit = counts[lines, :, label], cases.weights.mean()
    # One more row, of the usual mixture, gives a share to a category that has no other.
    hits = own[lines[:, None], codes] - cases.weights * (cases.y == label[:, None]) + unit * priors[lines, label, None]
    scores = (hits / (totals[lines[:, None], codes] - cases.weights + unit)).round(10)
    auc = Ranks.of(np.where(codes < 0, np.nan, scores), cases).aucs()[lines, label]
    # Two rows of one category are tied, but each left out only itself, so they were all counted as wrong.
    auc += (own * (totals - own)).sum(axis=1) / (known * _rest(known))[lines, label] / 2
    auc = auc.clip(0, 1)
    ends = intervals.of_roc_area(auc, *_sizes(known, label, cases) / np.interp(auc, *_EXTRA_VARIANCE))
    ends[1] = np.maximum(ends[1], 0.5)  # less than that is an artefact of leaving out
    return Aucs(auc, ends, label, np.zeros(len(auc), np.intp))


def _rest(by_class: Floats) -> Floats:
    return np.asarray(by_class.sum(axis=1, keepdims=True) - by_class)


def _clearest(aucs: Floats, known: Floats) -> Indices:
    """The class whose AUC is the most standard errors from 0.5. Of two, the one with the higher values."""
    if aucs.shape[1] == 2:
        return np.asarray(aucs[:, 1] >= 0.5, np.intp)
    return np.asarray(np.nan_to_num((aucs - 0.5) ** 2 * known * _rest(known), nan=-1).argmax(axis=1))


def _sizes(known: Floats, label: Indices, cases: Cases) -> Floats:
    """The independent rows of the class and of its rest. Fewer count if it was picked from several (Bonferroni)."""
    choices = len(cases.classes) if len(cases.classes) > 2 else 1
    widening = (NormalDist().inv_cdf(0.025 / choices) / NormalDist().inv_cdf(0.025)) ** 2
    sizes = np.stack([known, _rest(known)])[:, np.arange(len(known)), label]
    return np.asarray(sizes * cases.worth[:, label] / widening)


def _directed(auc: Floats, ends: Floats, label: Indices) -> Aucs:
    is_lower = auc < 0.5
    sign = np.sign(np.nan_to_num(auc - 0.5).round(12)).astype(np.intp)
    return Aucs(np.where(is_lower, 1 - auc, auc), np.where(is_lower, 1 - ends[::-1], ends), label, sign)
