"""Made-up cohorts in which five routine columns tell something, and ten markers may or may not."""

import numpy as np

from lvqstudio.analysis.comparison.candidates import make_candidates, on_each_set
from lvqstudio.analysis.comparison.column_sets import ColumnSet, all_columns
from lvqstudio.analysis.comparison.running import ComparisonRunner
from lvqstudio.analysis.validation.plans import CrossValidation
from tests.tables import table_of

CLINICAL = ColumnSet("Clinical", tuple(f"x{at}" for at in range(5)))


def cohort(seed, marker_gap, count=300, clinical_gap=0.4):
    """30 % are cases. Two of the markers differ by `marker_gap` standard deviations."""
    y = np.arange(count) % 10 < 3
    gaps = np.array([clinical_gap] * 5 + [marker_gap] * 2 + [0] * 8)
    return table_of(np.random.default_rng(seed).normal(size=(count, 15)) + gaps * y[:, None], y.astype(int))


def run_all(table, candidates, plan=None, seed=0):
    comparing = ComparisonRunner([(table, plan or CrossValidation(5))], tuple(candidates), seed)
    list(comparing)
    return comparing.comparison


def with_and_without(table, methods=("logistic",), plan=None, first=CLINICAL):
    candidates = on_each_set(make_candidates(methods, {}, baselines=False), [first, all_columns(table)])
    return run_all(table, candidates, plan)
