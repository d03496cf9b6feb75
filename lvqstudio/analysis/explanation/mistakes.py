"""Explaining an answer of a test by the very model that gave it."""

from dataclasses import replace

from lvqstudio.analysis.explanation.explanation import Explanation, explain
from lvqstudio.analysis.prototypes.images import ImageLayout
from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.analysis.runs.run import Run
from lvqstudio.analysis.validation.plans import WholeModel, training_rows
from lvqstudio.model.model import Model
from lvqstudio.model.task import Task
from lvqstudio.model.training.pipeline import fit
from lvqstudio.parallel.progress import Progress, run_to_end

_MOST_KEPT = 20


class Explainer:
    """A run does not keep its folds' models. The same seed makes one again when it is asked about."""

    def __init__(self) -> None:
        self._models: dict[int, Model] = {}

    def explain(self, run: Run, position: int, progress: Progress) -> Explanation:
        evaluation = run.evaluation
        assert evaluation
        model, source = run.model, ""
        if evaluation.folds is not None:
            fold = int(evaluation.folds[position])
            model = replace(self._model_of(run, fold, progress), rule=model.rule)
            source = f" This is the model of fold {fold + 1}, which was trained without the row."
            if run.model.is_of_earlier_release:
                source += " The run is from an earlier LVQ Studio, so the answer and its probability may differ now."
        second = run.plan.table if isinstance(run.plan, WholeModel) else None
        table = model.encoding.cases(evaluation.table if run.table is None else second or run.table)
        explanation = explain(model, table, int(evaluation.rows[position]), _known_images(run, model, position))
        truth = f"Its true class is “{evaluation.classes[evaluation.truth[position]]}”."
        return replace(explanation, reason=f"{truth} {explanation.reason}{source}")

    def _model_of(self, run: Run, fold: int, progress: Progress) -> Model:
        if fold not in self._models:
            assert run.table is not None and run.recipe and run.plan and run.evaluation
            task, tested = Task.of(run.table), run.evaluation.rows[run.evaluation.folds == fold]
            steps = fit(task, run.recipe, training_rows(run.plan, task, tested))
            self._models[fold] = run_to_end(steps, lambda snapshot: progress(snapshot.share))
        model = self._models[fold]
        if len(self._models) > _MOST_KEPT:
            del self._models[next(iter(self._models))]  # the oldest
        return model


def _known_images(run: Run, model: Model, position: int) -> TrainingRows | None:
    """Similar cases are worth finding where they can be shown as pictures."""
    assert run.evaluation
    if run.table is None or not model.kind.condenses or not ImageLayout.of_model(model, run.table):
        return None
    known, folds = TrainingRows.of(model, run.table), run.evaluation.folds
    return known if folds is None else known.without(run.evaluation.rows[folds == folds[position]])
