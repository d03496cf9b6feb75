"""How often a cross-validation's 95 % intervals hold the truth. Run as `python -m tests.benchmarks.intervals`.

The truth is the performance, on 20,000 new rows, of the model that was trained on all rows.
"""

import numpy as np

from lvqstudio.analysis.comparison.criteria import CRITERIA
from lvqstudio.analysis.comparison.pairwise_tests import pairwise_tests
from lvqstudio.analysis.scoring import metrics
from lvqstudio.analysis.scoring.verdict import beats_chance
from lvqstudio.analysis.validation.plans import CrossValidation, WholeModel
from tests.analysis.comparison.added_columns import cohort, with_and_without
from tests.benchmarks.timing import target

TABLES = 150
METHOD = ["mrslvq"]
DESIGNS = {"markers": {"marker_gap": 0.8}, "noise": {"marker_gap": 0, "clinical_gap": 0}}
METRICS = metrics.ACCURACY, metrics.AUC, metrics.BINARY_BRIER


def estimates(comparison):
    """Of the model on 5 columns, that on 15, and their difference. Each has its value and its ends."""
    [tests], found = pairwise_tests(comparison), {}
    for columns, evaluation in zip((5, 15), tests.tested.values(), strict=True):
        own = {each.name: (each.value(evaluation), *each.ends(evaluation)) for each in METRICS}
        own["Calibration slope"], own["Calibration intercept"] = evaluation.calibration_of(1)
        found |= {f"{name} with {columns} columns": estimate for name, estimate in own.items()}
    for criterion in CRITERIA.values():
        difference = tests.by(criterion).differences[1, 0]
        found[f"Difference in {criterion.title}"] = difference.lead, *difference.interval
    return found


def measure(count, name):
    new, tested, true, verdicts = WholeModel(cohort(TABLES, count=20_000, **DESIGNS[name])), [], [], []
    for seed in range(TABLES):
        table = cohort(seed, count=count, **DESIGNS[name])
        comparison = with_and_without(table, METHOD, CrossValidation())
        tested.append(estimates(comparison))
        true.append(estimates(with_and_without(table, METHOD, new)))
        verdicts += [beats_chance(result.evaluation) for result in comparison.contests[0].results]
    for key in tested[0]:
        (_, low, high), truth = np.transpose([each[key] for each in tested]), np.array([each[key][0] for each in true])
        known = np.isfinite(low + truth)
        held = 100 * np.mean(((low <= truth) & (truth <= high))[known])
        above = 100 * np.mean((low > truth)[known])
        print(f"{key}: the truth averages {truth[known].mean():.3f}, and {above:.1f} % of the CIs lie above it")
        target(f"{count} rows of {name}, {key}: CIs that hold the truth", held, "%", least=90)
    if name == "noise":
        target(f"{count} rows of noise: clearly better than chance", 100 * np.mean(verdicts), "%", most=5)


def main():
    for count, name in ((100, "markers"), (400, "markers"), (100, "noise")):
        measure(count, name)


if __name__ == "__main__":
    main()
