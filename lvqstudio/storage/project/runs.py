"""How a project stores models, runs and their tests."""

from contextlib import suppress
from functools import reduce
from operator import getitem
from typing import Any

import numpy as np

from lvqstudio.analysis.projection.som_quality import SomQuality
from lvqstudio.analysis.prototypes.ranking import Ranking
from lvqstudio.analysis.runs.monitoring import Curves
from lvqstudio.analysis.runs.run import Outcome, Run
from lvqstudio.analysis.scoring.caution import Caution
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.analysis.validation import plans
from lvqstudio.analysis.validation.external import CaseFlow, ExternalValidation
from lvqstudio.analysis.validation.learning_curve import LearningCurve
from lvqstudio.engine.lattice import Lattice
from lvqstudio.model.decision import UNDECIDED, DecisionRule, Decisions, OperatingPoint
from lvqstudio.model.model import Model
from lvqstudio.model.training.choice import SizeScore
from lvqstudio.model.training.training import Recipe
from lvqstudio.storage import model_file
from lvqstudio.storage.project.archive import Codec, Reader, Writer, require
from lvqstudio.storage.project.codecs import (
    FLAG,
    NUMBER,
    TEXT,
    WHOLE,
    array,
    many,
    maybe,
    one,
    record,
    stored_as,
    whole,
)
from lvqstudio.storage.project.methods import PLANS, SETTINGS_BY_NAME, VARIANT
from lvqstudio.storage.project.tables import TABLE_RECORDS, TEXTS, within

FLOATS, MATRIX, INDICES = array("f"), array("f", 2), array("i")
_CAUTION = record(Caution, text=TEXT, is_optimistic=FLAG, is_fact=FLAG).body
_DECISIONS = record(Decisions, labels=INDICES, certainties=FLOATS).body
# Gathered sequences are a table too, but are stored as the frames that they came from.
_CASES = Codec(
    lambda table, writer: writer.number(table, ("sequences" if TABLE_RECORDS["sequences"].holds(table) else "table",)),
    one("sequences", "table").get,
)


def _put_model(model: Model, writer: Writer) -> dict[str, Any]:
    for _ in model.calibration.steps():
        writer.progress(0)
    arrays: list[Any] = []
    return {"document": _move_floats(model_file.model_to_document(model), [], arrays, writer), "arrays": arrays}


def _move_floats(value: Any, place: list[str], arrays: list[Any], writer: Writer) -> Any:
    """The value with its lists of floats moved to arrays, which are much quicker to write and to read."""
    if isinstance(value, dict):
        return {key: _move_floats(each, [*place, key], arrays, writer) for key, each in value.items()}
    first = value
    while isinstance(first, list) and first:
        first = first[0]
    if isinstance(value, list) and isinstance(first, float):
        with suppress(ValueError):  # rows of unequal length stay as they are
            arrays.append([place, writer.number(np.array(value, np.float64), ("array",))])
            return None
    return value


def _get_model(body: dict[str, Any], reader: Reader) -> Model:
    document = body["document"]
    require(document["version"] <= model_file.VERSION)
    for (*place, key), number in body["arrays"]:
        reduce(getitem, place, document)[key] = reader.find(number, ("array",)).tolist()
    return model_file.model_from_document(document)


def _evaluation_fits(tested: Evaluation) -> bool:
    by_answer = (tested.rows, tested.truth, tested.predicted, tested.probabilities, tested.folds, tested.groups)
    return (
        len({len(each) for each in (*by_answer, *(tested.plain or ())) if each is not None}) == 1
        and within(tested.rows, 0, len(tested.table))
        and within(tested.truth, 0, len(tested.classes))
        and within(tested.predicted, UNDECIDED, len(tested.classes))
        and (tested.plain is None or within(tested.plain.labels, 0, len(tested.classes)))
    )


_OUTCOME = {
    "table": maybe(one("table")),
    "plan": maybe(one(*PLANS)),
    "evaluation": maybe(one("evaluation")),
    "stopped": FLAG,
    "prevalence": maybe(NUMBER),
}

RUN_RECORDS = {
    "model": whole(Model, Codec(_put_model, _get_model)),
    "cross-validation": record(plans.CrossValidation, folds=WHOLE, repeats=WHOLE),
    "leave-one-out": record(plans.LeaveOneOut),
    "fold column": record(plans.FoldColumn, name=TEXT),
    "split": record(plans.Split, training_percent=NUMBER),
    "whole model": record(plans.WholeModel, table=maybe(one("table"))),
    "operating point": record(OperatingPoint, positive=maybe(WHOLE), threshold=maybe(NUMBER), certainty=maybe(NUMBER)),
    "rule": record(DecisionRule, costs=maybe(MATRIX), point=one("operating point")),
    "recipe": record(
        Recipe,
        variant=VARIANT,
        settings=SETTINGS_BY_NAME,
        seed=WHOLE,
        start=maybe(one("model", "table")),
        earlier=maybe(one("recipe")),
        until=NUMBER,
        point=one("operating point"),
    ),
    "evaluation": record(
        Evaluation,
        _evaluation_fits,
        table=_CASES,
        classes=TEXTS,
        rows=INDICES,
        truth=INDICES,
        predicted=INDICES,
        method=TEXT,
        cautions=many(_CAUTION),
        probabilities=maybe(MATRIX),
        folds=maybe(INDICES),
        groups=maybe(INDICES),
        rule=one("rule"),
        copies=WHOLE,
        left_out=WHOLE,
        is_held_out=FLAG,
        fixed_point=maybe(one("operating point")),
        training_shares=maybe(FLOATS),
        plain=maybe(_DECISIONS),
    ),
    "lattice": record(
        Lattice, lambda grid: grid.width > 1 and grid.height > 0, width=WHOLE, height=WHOLE, hexagonal=FLAG
    ),
    "survey": record(
        SomQuality,
        lambda survey: survey.lattice.width * survey.lattice.height == len(survey.gaps) == len(survey.hits),
        lattice=one("lattice"),
        gaps=FLOATS,
        hits=FLOATS,
        quantisation=NUMBER,
        spread=NUMBER,
        topographic=NUMBER,
        sample=WHOLE,
    ),
    "curves": record(
        Curves, epochs=FLOATS, training_error=FLOATS, held_out_error=FLOATS, cost=FLOATS, learning_rate=FLOATS
    ),
    "size": record(SizeScore, size=WHOLE, method=TEXT, accuracy=NUMBER, error=NUMBER, chosen=FLAG),
    "ranking": record(Ranking, shares=FLOATS, intervals=maybe(MATRIX), kept=maybe(INDICES), folds=WHOLE),
    "learning curve": record(LearningCurve, rows=FLOATS, trained=FLOATS, tested=FLOATS, ends=MATRIX),
    "validation": record(
        ExternalValidation,
        lambda validation: validation.flow.analysed == len(validation.evaluation.rows),
        table=one("table"),
        evaluation=one("evaluation"),
        flow=record(CaseFlow, in_file=WHOLE, outside=WHOLE, unlabelled=WHOLE, trained_on=maybe(WHOLE)).body,
        matching=one("matching"),
        files=many(one("file")),
    ),
    "outcome": record(Outcome, **_OUTCOME),
    "run": record(
        Run,
        lambda run: run.ranking is None or run.ranking.fits(run.model),
        **_OUTCOME,
        model=one("model"),
        recipe=maybe(one("recipe")),
        curves=maybe(one("curves")),
        som_quality=stored_as("survey", maybe(one("survey"))),
        sizes=many(one("size")),
        ranking=maybe(one("ranking")),
        learning=maybe(one("learning curve")),
        selection_curve=stored_as("panels", many(one("size"))),
        validations=many(one("validation")),
    ),
}
