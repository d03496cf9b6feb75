"""What became of the cases, from each file to the analysis."""

from collections.abc import Iterator, Sequence

import numpy as np

from lvqstudio.analysis.runs.run import Run
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.analysis.validation.external import ExternalValidation
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Indices
from lvqstudio.model.task import Task
from lvqstudio.phrases import joined
from lvqstudio.report.document import Element, Heading, Listing
from lvqstudio.report.methods.data import range_text
from lvqstudio.report.parts import Part

_MOST_CLASSES = 6

Line = tuple[str, str, str]  # what happened, the cases that it left out, and those that remained


def flow_section(run: Run, task: Task | None) -> Iterator[Element]:
    lines = [] if task is None else [*_development(task), *_test(run)]
    for validation in run.validations:
        lines += _validation(validation)
    if lines:
        yield Heading(Part.FLOW, 3)
        caption = "" if any(left_out for _, left_out, _ in lines) else "No case was left out."
        header = "Step", "Left out", "Remaining"
        rows = tuple((step, left_out or "–", remaining) for step, left_out, remaining in lines)
        yield Listing("From each file to the analysis", header, rows, caption, (1, 2))


def class_counts(classes: Sequence[str], y: Indices) -> str:
    """91 “sick” and 242 “well”."""
    counts = np.bincount(y, minlength=len(classes))
    if len(classes) > _MOST_CLASSES:
        return f"{np.count_nonzero(counts):,} classes of {range_text(counts[counts > 0])} each"
    return joined(f"{count:,} of class “{name}”" for name, count in zip(classes, counts.tolist(), strict=True))


def _line(text: str, remaining: int, before: int = 0) -> Line:
    return text, f"{before - remaining:,}" if before > remaining else "", f"{remaining:,}"


def _development(task: Task) -> Iterator[Line]:
    yield from _steps(task.source)
    if task.table.frames:
        yield _line(f"{task.kind.name.capitalize()} that those rows make", len(task.table))
    if len(task.rows) < len(task.table):
        yield _line("Without a class, or without a weight", len(task.rows), len(task.table))
    classes = f": {class_counts(task.classes, task.y[task.rows])}" if task.has_classes else ""
    yield _line(f"Used to develop the model{classes}", len(task.rows))


def _steps(table: Table) -> Iterator[Line]:
    """Only those that changed the number of rows. The methods tell them all."""
    counts = (*table.row_counts, len(table))
    uncounted = len(table.changes) - len(table.row_counts)  # as before transposing, or in an older project
    yield _line(f"Rows {'after the first steps of preparing' if uncounted else 'read from'} {table.name}", counts[0])
    for change, before, after in zip(table.changes[uncounted:], counts, counts[1:], strict=False):
        if after != before:
            yield _line(change[0].upper() + change[1:], after, before)


def _test(run: Run) -> Iterator[Line]:
    """A test of other cases than all those of development."""
    if (evaluation := run.evaluation) and evaluation.folds is None and evaluation.is_held_out:
        count, name = len(evaluation.table), evaluation.table.name
        reasons = (("Also in the training data", evaluation.left_out),)
        unlabelled = count - evaluation.left_out - len(evaluation.rows)
        yield from _tested(f"In the test file {name}", count, (("Without a class", unlabelled), *reasons), evaluation)


def _validation(validation: ExternalValidation) -> Iterator[Line]:
    flow = validation.flow
    reasons = (
        ("Excluded by the same conditions as in development", flow.outside),
        ("Without a class", flow.unlabelled),
        ("Also in the training data", flow.trained_on or 0),
    )
    return _tested(f"In the validation file {validation.name}", flow.in_file, reasons, validation.evaluation)


def _tested(start: str, count: int, reasons: Sequence[tuple[str, int]], evaluation: Evaluation) -> Iterator[Line]:
    yield _line(start, count)
    for reason, left_out in reasons:
        if left_out:
            yield _line(reason, count - left_out, count)
            count -= left_out
    yield _line(f"Used to test the model: {class_counts(evaluation.classes, evaluation.truth)}", count)
