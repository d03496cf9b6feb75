"""How often Compare is wrong, on made-up tables whose truth is known. Run as `python -m tests.benchmarks.verdicts`."""

from itertools import product

import numpy as np

from lvqstudio.analysis.comparison.criteria import AUC, CRITERIA
from lvqstudio.analysis.comparison.pairwise_tests import BETTER, WORSE, pairwise_tests
from lvqstudio.analysis.validation.plans import CrossValidation
from tests.analysis.comparison.added_columns import cohort, with_and_without
from tests.analysis.comparison.test_comparison import compared
from tests.analysis.scoring.test_difference import simulated
from tests.benchmarks.timing import target
from tests.tables import blobs, table_of

TABLES = 2000
NOISE_TABLES = 200
COHORTS = {"logistic": 300, "auto": 100}


def any_verdict_on_noise(seed):
    """Whether any two methods differ clearly, and whether GMLVQ clearly beats the majority class."""
    table = table_of(*blobs(300, 10, classes=2, gap=0, seed=seed))
    [pairwise] = pairwise_tests(compared(table, ["gmlvq", "glvq", "lvq1", "knn", "majority"], CrossValidation(5), seed))
    return any(pairwise.beats(at, other) for at in range(4) for other in range(4)), pairwise.beats(0, 4)


def added_columns():
    """Noise truly lowers a model's performance, so “clearly worse” is no false verdict, but “clearly better” is."""
    for (method, count), gap in product(COHORTS.items(), (0, 0.8)):
        found = [pairwise_tests(with_and_without(cohort(seed, gap), [method]))[0] for seed in range(count)]
        for criterion in CRITERIA.values():
            tests = [each.by(criterion) for each in found]
            better, worse = (100 * np.mean([each.verdict(1, 0) == said for each in tests]) for said in (BETTER, WORSE))
            lead = np.mean([each.differences[1, 0].lead for each in tests])
            low, high = np.transpose([each.differences[1, 0].interval for each in tests])
            name = f"{method}, {'markers' if gap else 'noise'} added, {criterion.title}"
            print(f"{name}: {lead:+.3f}, clearly better {better:.1f} %, clearly worse {worse:.1f} %")
            target(f"{name}: CIs that hold the mean", 100 * np.mean((low <= lead) & (lead <= high)), "%", least=90)
            if not gap:
                target(f"{name}: clearly better", better, "%", most=5)
            elif criterion is AUC:
                target(f"{name}: clearly better", better, "%", least=80)


def main():
    added_columns()
    for gap in (0, 0.2, 0.4, 0.6):
        share = simulated(gap, [slice(10), slice(10, 20)], 10, TABLES)[0]
        target(f"False verdicts between equal learners, classes {gap} apart in each column", 100 * share, "%", most=5)
    between, over_guessing = np.mean([any_verdict_on_noise(seed) for seed in range(NOISE_TABLES)], axis=0)
    target("Tables of noise with any verdict among four of our methods", 100 * between, "%", most=5)
    target("Tables of noise on which GMLVQ beats the majority class", 100 * over_guessing, "%", most=5)
    for gap, fewer in ((0.39, 8), (0.58, 9)):
        share, lead = simulated(gap, [slice(20), slice(fewer)], 10, TABLES)
        target(f"A true lead of {100 * lead:.1f} points is found", 100 * share, "%", least=80)


if __name__ == "__main__":
    main()
