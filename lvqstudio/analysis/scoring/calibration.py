"""The calibration slope and intercept of one class: logistic regressions of the truth on its predicted log-odds."""

import numpy as np
from numpy.typing import NDArray

from lvqstudio.analysis.scoring.sampling import Estimate, Sampling
from lvqstudio.engine.arrays import Floats
from lvqstudio.parallel.cancellation import check

_MOST_STEPS = 60
_MOST_ERROR = 5  # an estimate with a larger standard error says nothing, however wild it looks
_NEARLY_SURE = 0.999


def log_odds(probabilities: Floats, label: int) -> Floats:
    own = probabilities[:, label].astype(np.float64)
    rest, sure = 1 - own, own > _NEARLY_SURE
    rest[sure] = np.delete(probabilities[sure], label, axis=1).sum(axis=1)  # 1 - p has lost its digits there
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(own) - np.log(rest))


def slope_and_intercept(scores: Floats, own: NDArray[np.bool_], sampling: Sampling) -> tuple[Estimate, Estimate]:
    """From log-odds. The intercept is that with the slope fixed at 1: calibration-in-the-large."""
    certain = np.isinf(scores)
    if certain.any():
        # A probability of 0 or 1 adds nothing to the likelihood if it came true, and leaves no maximum if not.
        if ((scores[certain] > 0) != own[certain]).any():
            return Estimate(), Estimate()
        kept = np.flatnonzero(~certain)
        scores, own, sampling = scores[kept], own[kept], sampling.among(kept)
    if own.all() or not own.any():
        return Estimate(), Estimate()
    ones = np.ones_like(scores)
    intercept = _last_coefficient(ones[None], scores, own, sampling)
    if scores[own].min() >= scores[~own].max() or scores[own].max() <= scores[~own].min():
        return Estimate(), intercept  # the classes are separated, so the likelihood grows with the slope for ever
    return _last_coefficient(np.stack([ones, scores - sampling.mean(scores)]), 0, own, sampling), intercept


def _last_coefficient(terms: Floats, offset: Floats | float, own: NDArray[np.bool_], sampling: Sampling) -> Estimate:
    """Of a logistic regression on these terms, one in each line, by Newton's method with step halving."""
    shares, signs = sampling.weights / sampling.total, np.where(own, 1.0, -1.0)

    def fit(coefficients: Floats) -> tuple[float, Floats]:
        """The mean loss, and the fitted probability of the side that each answer is not on."""
        losses = np.logaddexp(0, -signs * (coefficients @ terms + offset))
        return float(shares @ losses), -np.expm1(-losses)

    coefficients = np.zeros(len(terms))
    loss, misses = fit(coefficients)
    for _ in range(_MOST_STEPS):
        check()
        information = (terms * (shares * misses * (1 - misses))) @ terms.T
        if np.linalg.det(information) <= 1e-30:
            break
        inverse = np.linalg.inv(information)
        step = inverse @ (terms @ (shares * signs * misses))
        if np.abs(step).max() < 1e-6:
            # The model's own variance is too small if it is wrong, and the sandwich's if mistakes are few.
            variance = sampling.variance(inverse[-1] @ terms * signs * misses)
            error = max(variance, inverse[-1, -1] / sampling.row_count) ** 0.5
            value, reach = float(coefficients[-1] + step[-1]), sampling.critical * error
            return Estimate(value, value - reach, value + reach) if error <= _MOST_ERROR else Estimate()
        while (tried := fit(coefficients + step))[0] > loss + 1e-12:
            step /= 2
        coefficients, (loss, misses) = coefficients + step, tried
    return Estimate()
