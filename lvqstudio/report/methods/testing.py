"""The sentences of the methods on the tests and their metrics."""

from collections.abc import Iterator

import numpy as np

from lvqstudio.analysis.runs.run import Run
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.analysis.scoring.metrics import CALIBRATION_LIMIT
from lvqstudio.analysis.validation import plans
from lvqstudio.analysis.validation.external import ExternalValidation
from lvqstudio.catalogue.kinds import CaseKind
from lvqstudio.data.column import Role
from lvqstudio.data.matching.matching import written_factor
from lvqstudio.model.model import Model
from lvqstudio.model.task import Task
from lvqstudio.phrases import joined
from lvqstudio.report.literature import Citations
from lvqstudio.report.methods.data import has_feature_selection
from lvqstudio.report.methods.training import eliminates_columns
from lvqstudio.report.privacy import redact_cases

_MOST_MATCHES = 12


def is_repeated(evaluation: Evaluation) -> bool:
    return bool(np.bincount(evaluation.rows).max() > 1)


def internal_sentences(run: Run, evaluation: Evaluation, task: Task | None) -> Iterator[str]:
    plan, kind = run.plan, run.model.encoding.kind
    if isinstance(plan, plans.WholeModel):
        yield f"The model was tested on {evaluation.method} ({kind.count(len(evaluation.rows))})."
    elif isinstance(plan, plans.Split):
        yield (
            f"Performance was estimated on {kind.count(len(evaluation.rows))} held out at random (a split of "
            f"{plan.training_percent:g} to {100 - plan.training_percent:g}), stratified by class."
        )
    else:
        stratified = ", stratified by class" if isinstance(plan, plans.CrossValidation) else ""
        averaged = " and averaged over the repeats" if is_repeated(evaluation) else ""
        yield (
            f"Performance was estimated by {evaluation.method}{stratified}, with the held-out predictions "
            f"pooled over the folds{averaged}."
        )
    if evaluation.left_out:
        yield f"It held {kind.count(evaluation.left_out)} more, left out for having been in the training data."
    if evaluation.folds is not None:
        yield from _kept_together(evaluation, isinstance(plan, plans.FoldColumn), kind)
        if isinstance(plan, plans.CrossValidation | plans.LeaveOneOut):
            unit = kind.name.removesuffix("s") if evaluation.groups is None else "group"
            yield f"To keep class sizes equal across folds, up to one training {unit} per class was left out at random."
        candidates = {
            "The vocabulary with its weights" if kind.is_text else "The encoding of the predictors": True,
            "their selection": _selects_in_folds(run, task),
            "Automatic's choices": bool(run.model.chosen),
            "the prototypes": run.model.kind.condenses,
            "the distance": run.model.relevances() is not None,
            "the calibration of the probabilities": evaluation.probabilities is not None,
        }
        learned = [part for part, applies in candidates.items() if applies]
        scope = "without the held-out" if isinstance(plan, plans.Split) else "in each fold from its training"
        verb = "were" if len(learned) > 1 else "was"
        yield f"{joined(learned)} {verb} learned {scope} {kind}; the model described here was trained on all {kind}."
        if eliminates_columns(run.model):
            who = "The tested model" if isinstance(plan, plans.Split) else "Each fold"
            yield f"{who} thus chose its own method and predictors, which need not be those described here."
        if run.stopped:
            yield f"The test was stopped early, with {len(np.unique(evaluation.folds)):,} of its folds done."
    yield from redact_cases([each.text for each in evaluation.all_cautions if each.is_optimistic], evaluation.table)


def _selects_in_folds(run: Run, task: Task | None) -> bool:
    """A start from a file brings its own features."""
    is_given = run.recipe is not None and isinstance(run.recipe.start, Model) and run.recipe.earlier is None
    return eliminates_columns(run.model) or (has_feature_selection(run.model, task) and not is_given)


def _kept_together(evaluation: Evaluation, folds_were_given: bool, kind: CaseKind) -> Iterator[str]:
    groups = () if folds_were_given else evaluation.table.with_role(Role.GROUP)
    for group in groups:
        name = f"stem of “{group.name}”" if group.suffix_parts else f"“{group.name}”"
        yield f"{kind.name.capitalize()} with the same {name} were never split between training and testing."
    if evaluation.copies:
        yield f"Identical {kind} were kept in one fold ({evaluation.copies:,} repeated an earlier one)."
    if evaluation.groups is not None:
        yield f"The tested {kind} came from {len(np.unique(evaluation.groups)):,} groups."


def external_sentences(run: Run) -> Iterator[str]:
    if not run.validations:
        return
    count = run.model.encoding.kind.count
    files = joined(f"{each.name} ({count(each.flow.analysed)})" for each in run.validations)
    yield (
        f"The finished model was applied to {files}, with the preparation, encoding and decision rule of development. "
        "It was neither trained again nor recalibrated."
    )
    for validation in run.validations:
        if matches := list(_matches(validation)):
            more = [f"{len(matches) - _MOST_MATCHES:,} more columns were matched"] * (len(matches) > _MOST_MATCHES)
            yield f"In {validation.name}, {'; '.join([*matches[:_MOST_MATCHES], *more])}."
        if validation.evaluation.rule_cautions:
            yield f"The operating point was chosen after the results on {validation.name} had been seen."


def _matches(validation: ExternalValidation) -> Iterator[str]:
    matching = validation.matching
    for ours in dict.fromkeys([*matching.columns, *matching.factors, *matching.labels]):
        theirs, done = matching.columns.get(ours, ours), []
        if not theirs:
            yield f"“{ours}” was absent"
            continue
        if matching.factors.get(ours, 1) != 1:
            sign, number = written_factor(matching.factors[ours])
            done.append(f"{'multiplied' if sign == '*' else 'divided'} by {number}")
        if labels := matching.labels.get(ours):
            pairs = [f"{old} as {new or 'missing'}" for old, new in labels.items()]
            done.append(f"recoded ({', '.join(pairs)})" if len(pairs) <= _MOST_MATCHES else "recoded")
        if theirs != ours:
            done.append(f"taken as “{ours}”")
        if done:
            yield f"“{theirs}” was {joined(done)}"


def metric_sentences(run: Run, evaluations: list[Evaluation], cite: Citations) -> Iterator[str]:
    lead = evaluations[0]
    if lead.is_binary:
        yield f"The positive class was “{lead.classes[lead.positive]}”."
    else:
        yield "Each class was scored against all the others."
    if any(each.probabilities is not None for each in evaluations):
        mean = "" if lead.is_binary else ", averaged over the classes"
        yield cite(
            f"Discrimination was measured by the area under the ROC curve (AUC){mean}; calibration by a plot and by "
            "the slope and intercept of a logistic regression on the predicted log-odds, the intercept with the slope "
            "fixed at 1 [van_calster]; and overall performance by the Brier score [brier]."
        )
        if lead.is_binary:
            yield cite("Net benefit was assessed by a decision curve [vickers].")
    if lead.is_ordered:
        yield cite(
            "Since the classes are ordered, agreement was also measured by quadratically weighted kappa [cohen]."
        )
    if run.prevalence is not None:
        yield f"Predictive values at a prevalence of {100 * run.prevalence:.4g} % follow from Bayes's rule."


def interval_sentences(evaluations: list[Evaluation], cite: Citations) -> Iterator[str]:
    lead = evaluations[0]
    has_probabilities = any(each.probabilities is not None for each in evaluations)
    kinds = ["Wilson's [wilson] for proportions", "Zou and Donner's [zou] for the balanced accuracy"]
    kinds.append("Tango's [tango], with a continuity correction, for the difference from the no-information rate")
    if has_probabilities:
        kinds.append("Newcombe's [newcombe], with Hanley and McNeil's variance [hanley], for a class's AUC")
        kinds.append("Wald's for the calibration slope and intercept")
        mean = "" if lead.is_binary else " and, with DeLong's variance [delong], for the mean AUC"
        kinds.append(f"a score interval for the Brier score{mean}")
    if lead.is_ordered:
        kinds.append("by the delta method for weighted kappa")
    yield cite(f"The 95\N{NO-BREAK SPACE}% confidence intervals (CI) are {'; '.join(kinds[:-1])}; and {kinds[-1]}.")
    if has_probabilities and lead.is_binary:
        yield cite("The band of the ROC curve is pointwise, with Hsieh and Turnbull's variance [hsieh].")
    if lead.is_cross_validated:
        yield from _shared_rows(lead)
    if any(each.groups is not None for each in evaluations):
        yield "Where cases came in groups, the intervals were widened by the design effect."
    if is_repeated(lead):
        yield "Repeats were not counted as further rows."


def _shared_rows(evaluation: Evaluation) -> Iterator[str]:
    if evaluation.probabilities is None:
        yield "The intervals do not allow for the training rows that folds share, so they may be a little narrow."
        return
    yield (
        "Since folds share training rows, the variance of a cross-validated AUC was multiplied by 1 + 2(1 − AUC), and "
        "by at most 2; that rule is the program's own, and rests on simulations. The other intervals make no such "
        "allowance."
    )
    yield CALIBRATION_LIMIT
