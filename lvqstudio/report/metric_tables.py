"""The metrics as tables, with the tests side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from lvqstudio.analysis.scoring import metrics
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.analysis.scoring.metrics import Metric
from lvqstudio.phrases import CI, amount, joined
from lvqstudio.report.assessments import Assessment
from lvqstudio.report.document import Listing, in_batches

_TESTS_ACROSS, _MOST_CLASSES = 3, 30
_BRACKETS = f"Brackets hold {CI}s."
_LEFT_OUT = {"mean_absolute_error", "root_mean_squared_error"}  # the Brier score says the same


def brief_results(tests: Sequence[Assessment], count: int) -> Listing:
    """For the first page. `count` is that of all tests."""
    lead = tests[0].evaluation
    own = [metrics.SENSITIVITY, metrics.SPECIFICITY] if lead.is_binary else [metrics.BALANCED_ACCURACY]
    shown = [metrics.auc_metric(lead), metrics.ACCURACY, *own]
    rows = tuple(
        (title, amount(evaluation.sizes.sum()), *(_cell(metric, evaluation) for metric in shown))
        for title, evaluation in tests
    )
    header = "Test", "n", *(metric.name for metric in shown)
    more = f" These are the first {len(tests)} of {count} tests." if len(tests) < count else ""
    return Listing("Each test in brief", header, rows, f"{_key(tests)}{more}", tuple(range(1, len(header))))


def metric_tables(tests: Sequence[Assessment]) -> Iterator[Listing]:
    lead = tests[0].evaluation
    shown = _metrics(lead, any(each.evaluation.undecided.any() for each in tests))
    for batch in in_batches(tests, _TESTS_ACROSS):
        evaluations = [each.evaluation for each in batch]
        rows = [("Cases", *(amount(each.sizes.sum()) for each in evaluations))]
        if lead.is_binary:
            rows.append(("Of the positive class", *(amount(each.sizes[lead.positive]) for each in evaluations)))
        rows += [(metric.name, *(_cell(metric, each) for each in evaluations)) for metric in shown]
        header = "Metric", *(each.title for each in batch)
        if len(tests) == 1:  # there is room to explain
            meanings = [""] * (len(rows) - len(shown)) + [metric.help for metric in shown]
            header, rows = (*header, "Meaning"), [(*row, text) for row, text in zip(rows, meanings, strict=True)]
        yield Listing("Performance", header, tuple(rows), _key(tests), tuple(range(1, len(batch) + 1)))


def _metrics(lead: Evaluation, has_undecided: bool) -> list[Metric]:
    """Those of the probabilities first, since they do not depend on a threshold."""
    first = [metrics.auc_metric(lead), metrics.brier_metric(lead)]
    if lead.is_binary:
        first += [metrics.CALIBRATION_SLOPE, metrics.CALIBRATION_INTERCEPT, metrics.AVERAGE_PRECISION]
        first += [*metrics.OF_ANSWERS, metrics.F1]
    rest = (each for each in metrics.overall(lead) if each not in first and each.key not in _LEFT_OUT)
    return [*first, *(each for each in rest if has_undecided or each is not metrics.COVERAGE)]


def _cell(metric: Metric, evaluation: Evaluation) -> str:
    return metric.texts(evaluation)[evaluation.positive if metric in metrics.BY_CLASS else 0]


def miscalibrations(tests: Sequence[Assessment]) -> Iterator[str]:
    """A good AUC does not show it, so the first page says where a CI excludes the ideal value."""
    checks = (
        (metrics.CALIBRATION_INTERCEPT, 0, "too high on the whole", "too low on the whole"),
        (metrics.CALIBRATION_SLOPE, 1, "too extreme", "too cautious"),
    )
    for _, evaluation in tests:
        faults, at = [], evaluation.positive
        for metric, ideal, below, above in checks if evaluation.is_binary and evaluation.is_held_out else ():
            assert metric.ends
            low, high = metric.ends(evaluation)[:, at]
            if high < ideal or low > ideal:
                value = metric.number(np.asarray(metric.value(evaluation))[at])
                faults.append(f"{below if high < ideal else above} ({metric.name.lower()} {value})")
        if faults:
            name = evaluation.classes[at]
            yield f"With {evaluation.method}, the predicted probabilities of “{name}” were {joined(faults)}."


def _key(tests: Sequence[Assessment]) -> str:
    lead, key = tests[0].evaluation, _BRACKETS
    if lead.is_binary:
        key += f" The positive class is “{lead.classes[lead.positive]}”."
    if any(each.evaluation.undecided.any() for each in tests):
        key += " Undecided cases count only in the metrics of the probabilities, such as the AUC."
    return key


def class_tables(evaluation: Evaluation) -> Iterator[Listing]:
    count, caption = len(evaluation.classes), f"Each class against all the others. {_BRACKETS}"
    kept = np.sort(np.argsort(-evaluation.sizes, kind="stable")[:_MOST_CLASSES]).tolist()
    if len(kept) < count:
        caption += f" Only the {len(kept)} largest of the {count:,} classes are listed; the mean is of all."
    groups = {"Classification": metrics.OF_ANSWERS}
    if evaluation.probabilities is not None:
        groups["Predicted probabilities"] = metrics.OF_PROBABILITIES
    for title, shown in groups.items():
        table = metrics.class_table(evaluation, shown)
        listing = Listing.of(f"{title}, by class", table, caption, range(1, len(table.columns)))
        yield replace(listing, rows=tuple(listing.rows[at] for at in (*kept, count)))
