"""A training that found little or nothing to improve, whose curves would be empty or flat."""

import numpy as np

from lvqstudio.analysis.runs.run import Run

_FLAT_COST = 1e-3  # of the cost
_ALIKE_WEIGHTS = 1.1  # the greatest relevance, against the least


def idle_remark(run: Run) -> str:
    """What to say in place of the curves, or nothing if they have something to show."""
    model, curves = run.model, run.curves
    if not (curves and len(curves.epochs) and run.recipe and model.has_classes) or model.stopped:
        return ""
    steps, costs, cases = int(curves.epochs[-1]), curves.cost[~np.isnan(curves.cost)], model.encoding.kind
    separates = not curves.training_error.any()
    is_flat = len(costs) > 0 and np.ptp(costs) <= _FLAT_COST * np.abs(costs).max()
    if curves.epochs[-1] and (run.recipe.variant.is_online or not (separates and is_flat)):
        return ""
    # The curves are measured on the cases that the map shows, and begin after the first step.
    start = f"The starting prototypes already classified all the training {cases} on the map correctly"
    if not steps:
        said = f"{start}, and training took no step." if separates else "Training took no step from its start."
    else:
        said = f"Training had little to do. {start}, and the cost hardly fell after the first step."
    relevances = model.relevances()
    used = np.zeros(0) if relevances is None else relevances[relevances > 0]
    if len(used) > 1 and used.max() < _ALIKE_WEIGHTS * used.min():
        said += (
            f" The distance weighs all {cases.part}s about alike; those that matter are where the prototypes differ."
        )
    return f"{said} Only a test on held-out {cases} tells how good the model is." if separates else said
