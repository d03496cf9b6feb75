"""A run's own test and its external validations, as one list."""

from dataclasses import replace
from typing import NamedTuple

from lvqstudio.analysis.runs.run import Run
from lvqstudio.analysis.scoring import verdict
from lvqstudio.analysis.scoring.caution import Caution
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.analysis.validation import plans
from lvqstudio.report.privacy import redact_cases

_LEADING_CAUTIONS = 3


class Assessment(NamedTuple):
    title: str
    evaluation: Evaluation

    @property
    def cautions(self) -> list[Caution]:
        cautions = self.evaluation.all_cautions
        texts = redact_cases([caution.text for caution in cautions], self.evaluation.table)
        return [replace(caution, text=text) for caution, text in zip(cautions, texts, strict=True)]

    @property
    def context(self) -> str:
        return verdict.context(self.evaluation, with_advice=False)

    @property
    def warnings(self) -> list[Caution]:
        return [caution for caution in self.cautions if not caution.is_fact]


def assessments(run: Run) -> list[Assessment]:
    tests = [Assessment(_title(run, run.evaluation), run.evaluation)] if run.evaluation else []
    for each in run.validations:
        title = f"{'External' if each.evaluation.is_held_out else 'Training data'}: {each.name}"
        tests.append(Assessment(title, _like(tests[0].evaluation, each.evaluation) if tests else each.evaluation))
    return tests


def _like(first: Evaluation, evaluation: Evaluation) -> Evaluation:
    """With the first test's positive class, since another file may have the classes in other proportions."""
    if not first.is_binary or evaluation.positive == first.positive:
        return evaluation
    rule = evaluation.rule
    return replace(evaluation, rule=replace(rule, point=replace(rule.point, positive=first.positive)))


def leading_cautions(tests: list[Assessment]) -> list[tuple[str, str]]:
    """For the first page, each with its test's title: first any that a result is optimistic."""
    found = [(test.title, caution) for test in tests for caution in test.warnings]
    found.sort(key=lambda each: not each[1].is_optimistic)
    return [(title, caution.text) for title, caution in found[:_LEADING_CAUTIONS]]


def _title(run: Run, evaluation: Evaluation) -> str:
    if not evaluation.is_held_out:
        return "Training data"
    if isinstance(run.plan, plans.WholeModel):
        return f"Test file: {evaluation.table.name}"
    return "Held-out split" if isinstance(run.plan, plans.Split) else "Cross-validation"
