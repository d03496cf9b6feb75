"""From each class's distance to its probability, and fitting that rule to held-out rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lvqstudio.engine.arrays import Floats, Indices

LEAST_PROBABILITY = 1e-300  # so that exactly 0 always means a class with no prototype
LEAST_DISTANCE = 1e-30  # added before a logarithm is taken

_MOST_STEPS, _TOLERANCE = 30, 0.01
_NEGLIGIBLE_LOGIT = 40
_MATCHING_STEPS = 8
_WILD_MARGIN = 3  # times the one that a tenth of the rows exceed
_FARTHEST = 1e12  # in units of that margin, so that its square fits in float32
_TYPICAL = 4  # inverse temperature, in units of that margin
_BARRIER = 0.02  # the weight of a prior that keeps it above 0, and there if no row says otherwise
_INTERCEPT_PENALTY = 0.02
_CLEARLY = 3  # standard deviations
_MANY_CLASSES = 40  # their fit is in float32, which is three times as fast


@dataclass(frozen=True, eq=False)
class Softmax:
    """p(class) ∝ exp(intercept − inverse temperature · D), with D the distance to the class's nearest prototype."""

    inverse_temperature: float
    intercepts: Floats | None = None  # by class; None stands for zeros
    of_logarithms: bool = False  # ln D takes the place of D: for votes, and in the models of 0.2.0 and before

    def __call__(self, class_distances: Floats) -> Floats:
        probabilities = _normalised(self.logits(class_distances).T)[0].T
        return np.maximum(probabilities, LEAST_PROBABILITY * np.isfinite(class_distances))

    def logits(self, class_distances: Floats) -> Floats:
        """The logarithms of the probabilities, up to a constant in each row."""
        logits = -self.inverse_temperature * _margins(np.ascontiguousarray(class_distances.T), self.of_logarithms).T
        return logits if self.intercepts is None else logits + self.intercepts

    def matched(self, class_distances: Floats, truth: Indices, weights: Floats) -> "Softmax":
        """With intercepts by which the mean probabilities of these rows are the classes' shares.

        They may be the training rows, since only the shares are taken from them. A rule without intercepts gets
        none unless it is clearly off.
        """
        count, weights = class_distances.shape[1], weights / weights.sum()
        shares, means = np.bincount(truth, weights, count), weights @ self(class_distances)
        errors = np.sqrt(shares * (1 - shares) * (weights @ weights))
        if self.intercepts is None and (np.abs(means - shares) <= _CLEARLY * errors).all():
            return self
        intercepts = np.zeros(count) if self.intercepts is None else self.intercepts
        for _ in range(_MATCHING_STEPS):
            intercepts = intercepts + np.log((shares + 1e-6) / (means + 1e-6)).clip(-1, 1)
            means = weights @ replace(self, intercepts=intercepts)(class_distances)
        return replace(self, intercepts=(intercepts - intercepts.max()).round(4))


class HeldOutDistances:
    """The class distances of rows that the codebook has not seen, to which a `Softmax` is fitted by Newton's method.

    Its arrays have a line for each class, since NumPy is slow to sum along a short axis.
    """

    def __init__(self, class_distances: Floats, truth: Indices, weights: Floats, of_logarithms: bool = False) -> None:
        self._of_logarithms = of_logarithms
        is_possible = np.isfinite(class_distances[np.arange(len(truth)), truth])  # a class may have no prototype
        truth, weights, rows = truth[is_possible], weights[is_possible], np.arange(is_possible.sum())
        margins = _margins(np.array(class_distances[is_possible].T, float, order="C"), of_logarithms)
        self._type: type[np.floating[Any]] = np.float32 if len(margins) >= _MANY_CLASSES else np.float64
        is_barred = ~np.isfinite(margins)
        self._barred = np.nonzero(is_barred)
        self._weights = weights * (weights.sum() / (weights @ weights or 1))  # as many as really count
        others = margins.copy()
        others[truth, rows] = np.inf
        rivals = others.argmin(axis=0)
        margins[is_barred] = 0
        sizes = np.abs(margins[truth, rows] - margins[rivals, rows])
        self._unit = float(np.sort(sizes)[int(0.9 * len(sizes))] or sizes.max() or 1) if len(sizes) else 1.0
        # One row that lies far out on the wrong side would otherwise flatten all probabilities.
        margins /= np.maximum(self._unit, sizes / _WILD_MARGIN)
        self._margins: Floats = margins.clip(max=_FARTHEST).astype(self._type, copy=False)
        # As in Platt scaling, one row's worth of doubt keeps a perfect score from claiming certainty.
        doubt = 1 / (len(truth) + 2)
        labels, targets = np.append(rivals, truth), np.append(doubt * self._weights, (1 - doubt) * self._weights)
        observed_margin = targets @ self._margins[labels, np.append(rows, rows)]
        self._observed = np.append(-observed_margin, np.bincount(labels, targets, len(margins)))

    def with_intercepts(self) -> Softmax:
        return self._softmax(self._fit(with_intercepts=True)[0])

    def simplest(self) -> Softmax:
        """With intercepts only if they clearly fit better. Without them, the nearest class is always the likeliest."""
        (plain, plain_loss), (full, full_loss) = self._fit(with_intercepts=False), self._fit(with_intercepts=True)
        freedom = len(full) - 2
        is_better = 2 * (plain_loss - full_loss) > freedom + _CLEARLY * np.sqrt(2 * freedom)
        return self._softmax(full if is_better else plain)

    def _softmax(self, point: Floats) -> Softmax:
        intercepts = (point[1:] - point[1:].max()).round(4) if point[1:].any() else None
        return Softmax(float(f"{point[0] / self._unit:.4g}"), intercepts, self._of_logarithms)

    def _fit(self, with_intercepts: bool) -> tuple[Floats, float]:
        """The inverse temperature and then the intercepts, with their loss."""
        point = np.zeros(len(self._observed))
        point[0] = _TYPICAL
        free = slice(None) if with_intercepts else slice(1)
        loss, probabilities = self._loss(point)
        for _ in range(_MOST_STEPS):
            gradient, hessian = self._derivatives(point, probabilities)
            step = np.zeros_like(point)
            step[free] = np.linalg.solve(hessian[free, free], gradient[free])
            if step @ gradient < _TOLERANCE:
                break
            step *= min(1, 0.9 * point[0] / step[0]) if step[0] > 0 else 1
            while (trial := self._loss(point - step))[0] > loss:
                step /= 3
            point, (loss, probabilities) = point - step, trial
        return point, loss

    def _loss(self, point: Floats) -> tuple[float, Floats]:
        inverse_temperature, intercepts = point[0], point[1:]
        logits = intercepts[:, None].astype(self._type) - self._type(inverse_temperature) * self._margins
        logits[self._barred] = -np.inf
        np.maximum(logits, logits.max(axis=0) - _NEGLIGIBLE_LOGIT, out=logits)  # tiny numbers are slow to work with
        probabilities, log_totals = _normalised(logits)
        penalty = _INTERCEPT_PENALTY * intercepts @ intercepts
        penalty += _BARRIER * (inverse_temperature / _TYPICAL - np.log(inverse_temperature))
        return float(self._weights @ log_totals - point @ self._observed + penalty), probabilities

    def _derivatives(self, point: Floats, probabilities: Floats) -> tuple[Floats, Floats]:
        inverse_temperature, intercepts = point[0], point[1:]
        weighted = probabilities * self._weights.astype(self._type)
        expected, means = weighted.sum(axis=1), np.einsum("ci,ci->i", probabilities, self._margins)
        by_temperature = _BARRIER * (1 / _TYPICAL - 1 / inverse_temperature) - self._weights @ means
        gradient = np.append(by_temperature, expected + 2 * _INTERCEPT_PENALTY * intercepts) - self._observed
        hessian = np.diag(np.append(_BARRIER / inverse_temperature**2, expected + 2 * _INTERCEPT_PENALTY))
        hessian[1:, 1:] -= weighted @ probabilities.T
        centred = self._margins - means
        weighted *= centred
        hessian[0, 0] += np.vdot(weighted, centred)
        hessian[0, 1:] = hessian[1:, 0] = -weighted.sum(axis=1)
        return gradient, hessian


def _margins(lines: Floats, of_logarithms: bool) -> Floats:
    """How much farther each class is than the nearest, with a line for each class."""
    values = np.log(lines + LEAST_DISTANCE) if of_logarithms else lines
    return np.asarray(values - values.min(axis=0))


def _normalised(logits: Floats) -> tuple[Floats, Floats]:
    """The probabilities, and the logarithm of what each column was divided by."""
    top = logits.max(axis=0)
    odds = logits - top
    totals = np.exp(odds, out=odds).sum(axis=0)
    odds /= totals
    return odds, top + np.log(totals)
