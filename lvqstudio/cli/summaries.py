"""An evaluation as text or JSON."""

from typing import TYPE_CHECKING, Any

import numpy as np

from lvqstudio import __version__
from lvqstudio.analysis.scoring import metrics
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.analysis.scoring.subgroups import SUBGROUPS_HELP, subgroup_table, subgroups
from lvqstudio.cli.console import say, say_columns
from lvqstudio.data.checksum import checksum
from lvqstudio.data.summary.columns import cell_text
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats
from lvqstudio.model.json_values import for_json
from lvqstudio.phrases import amount

if TYPE_CHECKING:
    from lvqstudio.analysis.scoring.operating_point import OperatingCharacteristics


def print_evaluation(evaluation: Evaluation, prevalence: float | None, subgroup: str | None = None) -> None:
    by_subgroup = None if subgroup is None else subgroup_table(evaluation, subgroup)  # it may be refused
    say(evaluation.headline)
    say(" ".join([evaluation.context, *evaluation.rule.sentences(evaluation.classes)]))
    if operating := _operating(evaluation, prevalence):
        say(" ".join(operating.sentences(prevalence)))
    say()
    counts = ([name, *map(amount, line)] for name, line in zip(evaluation.classes, evaluation.confusion, strict=True))
    say_columns([["True \\ predicted", *evaluation.classes], *counts], "<>")
    say()
    say_columns([[measure.name, *measure.texts(evaluation)] for measure in metrics.overall(evaluation)], "<")
    for measures in (metrics.OF_ANSWERS, metrics.OF_PROBABILITIES, metrics.FURTHER):  # as one they are too wide
        _print_table(metrics.class_table(evaluation, measures))
    say()
    say(metrics.intervals_help(evaluation))
    if by_subgroup is not None:
        _print_table(by_subgroup)
        say()
        say(SUBGROUPS_HELP)


def _print_table(table: Table) -> None:
    say()
    rows = ([cell_text(column, row) for column in table.columns] for row in range(len(table)))
    say_columns([[column.name for column in table.columns], *rows], "<>")


def evaluation_document(
    evaluation: Evaluation, table: Table, prevalence: float | None, subgroup: str | None = None
) -> dict[str, Any]:
    operating = _operating(evaluation, prevalence)
    document = {
        **_metrics(evaluation),
        "weighted_mean": {
            each.key: for_json(metrics.weighted_mean(evaluation, each)) for each in metrics.BY_CLASS if each.has_mean
        },
        "classes": evaluation.classes,
        "confusion": _counts(evaluation.confusion),
        "undecided": _counts(evaluation.undecided),
        "class": table.class_column and table.class_column.name,
        **_over_majority(evaluation),
        "left_out": evaluation.left_out,
        "tested_with": evaluation.method,
        "cautions": [caution.text for caution in evaluation.all_cautions],
        "checksum": checksum(table),
        "version": __version__,
    }
    if operating:
        positive, negative = for_json(np.array(operating.predictive_values(prevalence)))
        document["positive"] = {"class": evaluation.classes[operating.positive], "ppv": positive, "npv": negative}
    if subgroup is not None:
        document["subgroups"] = {
            part.name: {"n": sum(part.counts), "counts": part.counts, **_metrics(part.evaluation)}
            for part in subgroups(evaluation, subgroup)
        }
    return document


def _metrics(evaluation: Evaluation) -> dict[str, Any]:
    measures = (*metrics.overall(evaluation), metrics.SUMMED_BRIER, *metrics.BY_CLASS)
    values = {each.key: for_json(each.value(evaluation)) for each in measures}
    return values | {f"{each.key}_interval": for_json(each.ends(evaluation).T) for each in measures if each.ends}


def _over_majority(evaluation: Evaluation) -> dict[str, Any]:
    difference = evaluation.lead_over_majority if evaluation.totals.any() else None
    return {"difference": difference and difference.lead, "difference_interval": difference and difference.interval}


def _counts(weights: Floats) -> Any:
    return (weights if (weights % 1).any() else weights.astype(int)).tolist()


def _operating(evaluation: Evaluation, prevalence: float | None) -> "OperatingCharacteristics | None":
    if prevalence is None and evaluation.rule.point.positive is None:
        return None
    # Imported late, since it brings in much of SciPy.
    from lvqstudio.analysis.scoring.operating_point import OperatingCharacteristics

    return OperatingCharacteristics(evaluation)
