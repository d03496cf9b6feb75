"""Decision curve analysis (Vickers and Elkin): the net benefit of acting on the model, at every threshold."""

import numpy as np

from lvqstudio.analysis.scoring.charts import NO_CURVE, Chart, Curve
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.engine.arrays import Floats
from lvqstudio.phrases import percent

_THRESHOLDS = np.arange(1, 200) / 200
_BELOW_ZERO = 0.25  # of the prevalence: harm has no limit, so the axis ends here


def net_benefit(sensitivity: Floats, false_positive_rate: Floats, prevalence: float, thresholds: Floats) -> Floats:
    """True positives per case, less the false positives, each of which counts as the odds of the threshold."""
    return prevalence * sensitivity - (1 - prevalence) * false_positive_rate * thresholds / (1 - thresholds)


def decision_chart(evaluation: Evaluation, label: int, prevalence: float | None = None) -> Chart:
    """For one class against the rest, over all rows, decided or not. Without a `prevalence`, at the test's own."""
    roc_curve, name, x = evaluation.roc_curve(label), evaluation.classes[label], 100 * _THRESHOLDS
    share = prevalence or float(evaluation.sizes[label] / evaluation.sizes.sum())
    lines: tuple[Curve, ...] = ()
    caption = NO_CURVE
    if roc_curve.possible:
        model = net_benefit(*roc_curve.rates_at(_THRESHOLDS), share, _THRESHOLDS)
        everyone = net_benefit(np.ones(1), np.ones(1), share, _THRESHOLDS)
        lines = Curve(x, model, "Model", label), Curve(x, everyone, "Treat all", dashed=True)
        caption = f"For “{name}”, at a prevalence of {percent(share)}. Line at 0: treat none."
    return Chart(
        "Decision curve",
        "The net benefit of acting on every case whose predicted probability reaches the threshold: true positives "
        "per case, less the false positives weighted by the odds of the threshold. The model is worth using at the "
        "thresholds where it lies above both treating all and treating none.",
        "Threshold probability (%)",
        "Net benefit",
        lines,
        evaluation.classes,
        Curve(x, np.zeros_like(x), "Treat none"),
        caption,
        (0, 100, -_BELOW_ZERO * share, share) if lines else (0, 100, 0, 1),
    )
