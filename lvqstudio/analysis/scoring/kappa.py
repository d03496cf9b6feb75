"""Cohen's weighted kappa, for classes that are in order."""

import numpy as np

from lvqstudio.analysis.scoring.sampling import Estimate, Sampling
from lvqstudio.engine.arrays import Indices


def quadratic_kappa(truth: Indices, predicted: Indices, sampling: Sampling) -> Estimate:
    """A mistake counts as the square of its distance in grades.

    The standard error is the delta method's, as in Fleiss, Cohen and Everitt. The interval is found for the logarithm
    of 1 - kappa, so that it leans away from 1.
    """
    if not len(truth):
        return Estimate()
    true, answered, mean = truth.astype(float), predicted.astype(float), sampling.mean
    misses = (true - answered) ** 2
    # What each true class would miss by against an answer drawn by chance, and each answer against such a class.
    of_true = true**2 - 2 * true * mean(answered) + mean(answered**2)
    of_answered = answered**2 - 2 * answered * mean(true) + mean(true**2)
    observed, expected = mean(misses), mean(of_true)
    if expected < 1e-9:
        return Estimate()
    if not observed:
        return Estimate(1.0)
    error = sampling.variance(misses / observed - (of_true + of_answered) / expected + 1) ** 0.5
    if error < 1e-9:  # as when every answer is the same
        return Estimate(1 - observed / expected)
    value, low, high = 1 - observed / expected * np.exp(np.array([0, 1, -1]) * sampling.critical * error)
    return Estimate(float(value), float(np.maximum(low, -1)), float(high))
