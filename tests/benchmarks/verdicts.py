"""How often Compare is wrong, on made-up tables whose truth is known. Run as `python -m tests.benchmarks.verdicts`."""

import numpy as np

from lvqstudio.analysis.comparison.criteria import CRITERIA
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
    for method, count in COHORTS.items():
        for gap, truth, bound in ((0, "are noise", {"most": 5}), (0.8, "tell something", {"least": 80})):
            found = [pairwise_tests(with_and_without(cohort(seed, gap), [method]))[0] for seed in range(count)]
            for criterion in CRITERIA.values():
                tests = [each.by(criterion) for each in found]
                verdicts, lead = (
                    [each.verdict(1, 0) for each in tests],
                    np.mean([t.differences[1, 0].lead for t in tests]),
                )
                name = f"{method}, markers that {truth}, {criterion.title} {lead:+.3f}"
                print(f"{name}: clearly worse in {100 * verdicts.count(WORSE) / count:.1f} %")
                if gap == 0 or criterion.name != "accuracy":
                    target(f"{name}: clearly better", 100 * verdicts.count(BETTER) / count, "%", **bound)
                else:
                    print(f"{name}: clearly better in {100 * verdicts.count(BETTER) / count:.1f} %")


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
