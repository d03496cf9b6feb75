"""A test in words: its headline, and the sentences that say whether the model beats chance."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from lvqstudio.model.task import case_kind
from lvqstudio.phrases import CI, amount, percent, points

if TYPE_CHECKING:
    from lvqstudio.analysis.scoring.evaluation import Evaluation

_UNEVEN = 1.5  # the largest class over the smallest, from which accuracy is no fair judge


def score(evaluation: "Evaluation") -> str:
    """The accuracy with its counts, as part of a sentence."""
    right = amount(evaluation.confusion.trace())
    return f"accuracy {percent(evaluation.accuracy)}{_target(evaluation)}: {right} of {_cases(evaluation)}"


def headline(evaluation: "Evaluation") -> str:
    left, at = evaluation.undecided.sum(), evaluation.positive
    text = f"Accuracy {percent(evaluation.accuracy)}" + (f" ({amount(left)} undecided)" if left else "")
    if not np.isnan(evaluation.auc):
        text += f", {_auc_name(evaluation)} {evaluation.auc:.3f}"
    if evaluation.is_binary:
        shares = {"sensitivity": evaluation.recall[at], "specificity": evaluation.specificity[at]}
        if known := [f", {name} {percent(share)}" for name, share in shares.items() if not np.isnan(share)]:
            text += f"{''.join(known)} for “{evaluation.classes[at]}”"
    return text


def context(evaluation: "Evaluation", with_advice: bool = True) -> str:
    """The advice is for a reader who can still change the model."""
    copies = ", with copies kept in one fold" if evaluation.copies else ""
    tested = f"Tested with {evaluation.method}{copies}"
    if not evaluation.totals.any():
        return f"{tested}. Every row was left undecided."
    counts = f"{amount(evaluation.confusion.trace())} of {_cases(evaluation)} correct{_target(evaluation)}"
    return " ".join([f"{tested}: {counts}.", *_verdict(evaluation, with_advice)])


def goes_by_auc(evaluation: "Evaluation") -> bool:
    """Whether accuracy would be an unfair judge: the classes are uneven, or a threshold or costs trade it away."""
    sizes = evaluation.sizes[evaluation.sizes > 0]
    is_unfair = sizes.max() >= _UNEVEN * sizes.min() or evaluation.rule.uses_probabilities
    return bool(is_unfair and np.isfinite(evaluation.auc_interval).all())


def beats_chance(evaluation: "Evaluation") -> bool:
    """The verdict on rows that were held out."""
    if goes_by_auc(evaluation):
        return bool(evaluation.auc_interval[0] > 0.5)
    return evaluation.lead_over_majority.interval[0] > 0


def _verdict(evaluation: "Evaluation", with_advice: bool) -> Iterator[str]:
    majority = f"the no-information rate of {percent(evaluation.baseline)}"
    if not evaluation.is_held_out:
        yield f"Only new rows can show whether the model beats {majority}."
        return
    least, most = evaluation.interval
    accuracy = f"accuracy ({CI} {100 * least:.1f}–{percent(most)})"
    if np.count_nonzero(evaluation.sizes) < 2:
        yield f"All are of one class, so the {accuracy} says nothing of how well classes are told apart."
        return
    lead, is_better = evaluation.lead_over_majority, beats_chance(evaluation)
    low, high = lead.interval
    if not goes_by_auc(evaluation):
        difference = f"{points(lead.lead)} points ({points(low)} to {points(high)})"
        verdict = "clearly better than" if is_better else "no better than" if high < 0 else "not shown to beat"
        yield f"The {accuracy} differs from {majority} by {difference}, so the model is {verdict} chance."
        return
    yield _discrimination(evaluation)
    standing = f"{accuracy} is {'above' if low > 0 else 'below' if high < 0 else 'not clearly above'} {majority}"
    if low > 0 or not is_better or not (evaluation.is_binary or evaluation.rule.uses_probabilities):
        yield f"The {standing}."
    elif evaluation.rule.uses_probabilities or evaluation.fixed_point or not with_advice:  # chosen, or frozen
        yield f"At this operating point the {standing}."
    else:
        yield f"At the present threshold the {standing}: choose the operating point that suits your use."


def _discrimination(evaluation: "Evaluation") -> str:
    low, high = evaluation.auc_interval
    auc = f"The {_auc_name(evaluation)} ({CI} {low:.3f}–{high:.3f})"
    if low > 0.5:
        return f"{auc} is clearly better than chance."
    if high >= 0.5:
        return f"{auc} may be no better than chance."
    if evaluation.folds is not None:
        # What leans one way in the training rows leans the other in those that were held out from them.
        return f"{auc} is no better than chance; with nothing to learn, such a test often falls below 0.5."
    return f"{auc} is worse than chance: check that the classes mean the same as in training."


def _auc_name(evaluation: "Evaluation") -> str:
    return "AUC" if len(evaluation.classes) == 2 else "mean AUC"


def _cases(evaluation: "Evaluation") -> str:
    weighted = "weighted " if evaluation.table.weights is not None else ""
    decided = "decided " if evaluation.undecided.any() else ""
    return f"{amount(evaluation.totals.sum())} {weighted}{decided}{case_kind(evaluation.table)}"


def _target(evaluation: "Evaluation") -> str:
    return f" on “{column.name}”" if (column := evaluation.table.class_column) else ""
