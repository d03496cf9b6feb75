"""Testing a recipe on rows that its models have not seen."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from lvqstudio.analysis.explanation.prediction import input_cautions
from lvqstudio.analysis.scoring.caution import Caution, optimistic
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.analysis.validation import leakage
from lvqstudio.analysis.validation.folds import Fold, FoldResult, fit_and_predict
from lvqstudio.analysis.validation.plans import Plan, WholeModel
from lvqstudio.analysis.validation.test_set import LabelledCases
from lvqstudio.data.column import Column, Role
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Indices
from lvqstudio.model.decision import DecisionRule, Decisions
from lvqstudio.model.encoding.features import Feature, matching_columns
from lvqstudio.model.fingerprints import Fingerprints
from lvqstudio.model.groups import Groups
from lvqstudio.model.history import TrainingData
from lvqstudio.model.model import Model
from lvqstudio.model.task import Task
from lvqstudio.model.training.training import Recipe, Training
from lvqstudio.parallel.pool import WorkerPool
from lvqstudio.parallel.threads import side_by_side
from lvqstudio.phrases import listed

OPTIMISTIC = optimistic("This result is optimistic: the model was tested on the rows that it learned from.")
_MOST_PROBABILITIES = 25_000_000
_MAYBE_SEEN = optimistic("If the starting codebook was trained on these rows, this result is optimistic.")
_MOST_CELLS_FOR_PROCESSES = 1_000_000  # threads serve a larger table as well, and need no copy of it


class Validation:
    """The test of a recipe by a plan. Iterate to run its folds; a plan without folds tests a finished model."""

    def __init__(self, task: Task, recipe: Recipe, plan: Plan) -> None:
        self.task, self.recipe, self.plan = task, recipe, plan
        tests = plan.tests(task, np.random.default_rng(recipe.seed))
        if tests:
            leakage.require_testable(task)
        self.folds = [Fold(task, plan, tested, task.table, tested) for tested in tests]
        with_probabilities = has_room_for_probabilities(sum(map(len, tests)), task)
        jobs = [partial(fit_and_predict, fold, recipe, with_probabilities, with_importance=True) for fold in self.folds]
        self._pool = WorkerPool(jobs, task.cells)
        self._uses_processes = len(jobs) > 1 and task.cells <= _MOST_CELLS_FOR_PROCESSES
        self.second: LabelledCases | None = None  # the test file, without the cases that are trained on
        if isinstance(plan, WholeModel) and plan.table is not None:
            whole = LabelledCases.of(task.cases(plan.table), task.class_name, task.classes)
            whole = replace(whole, table=ordered_like(whole.table, TrainingData.of(task)))
            self.second = whole.unseen(Fingerprints.of(task, self._inputs, self._offered))

    @cached_property
    def _offered(self) -> list[Feature]:
        return [Feature(column.name, column.kind, column.unit) for column in self.task.features]

    @cached_property
    def _inputs(self) -> list[Feature]:
        """Those that training may use. It leaves out the unused columns of a model that it goes on from."""
        start = self.recipe.start
        unused = {each.name for each in start.unused.features} if isinstance(start, Model) and start.unused else set()
        return [feature for feature in self._offered if feature.name not in unused] or self._offered

    def __iter__(self) -> Iterator[int]:
        """Train and test the folds, yielding how many are done."""
        if self._uses_processes:
            return iter(self._pool)
        return side_by_side(self._pool.local_steps, self.task.cells)

    def first_fold(self) -> Iterator[Training | None]:
        """Take steps of the first fold ahead of the others. While it trains, each gives its `Training`."""
        for step in self._pool.local_steps[0]:
            yield step if isinstance(step, Training) else None

    def get_ahead(self) -> None:
        """Let workers start on the later folds, while this thread is busy with something else."""
        if self._uses_processes:
            self._pool.acquire_workers()

    def close(self) -> None:
        self._pool.close()

    @property
    def results(self) -> dict[int, FoldResult]:
        """Of the folds that are done, in their order."""
        return dict(sorted(self._pool.results.items()))

    def of_folds(self) -> Evaluation | None:
        """The pooled result of the folds that are done."""
        results = self.results
        return self.of_results(results) if results else None

    def of_results(self, results: Mapping[int, FoldResult]) -> Evaluation:
        cautions = self._fold_cautions
        if len(results) < len(self.folds):
            cautions += (Caution(f"Only {len(results)} of the {len(self.folds)} folds were tested."),)
        answers = {at: (self.folds[at].tested, each) for at, each in results.items()}
        return pooled(self.task, answers, self.plan.title(self.task, len(self.folds)), cautions, self.recipe)

    def of_model(self, model: Model) -> Evaluation:
        """The result of a plan that tests the whole model."""
        task, test, method = self.task, self.second, self.plan.title(self.task, 0)
        if test is None:
            test = LabelledCases(task.table, task.classes, task.rows, task.y[task.rows], is_training_data=True)
            return score_model(model, test, method, file_cautions(test, model, task), task.groups)
        if test.is_training_data:
            method = f"{WholeModel().title(task, 0)} in {test.table.name}"
        cautions = [*file_cautions(test, model, task), *input_cautions(model, test.table)]
        group = next((leakage.matching_column(own, test.table) for own in task.table.with_role(Role.GROUP)), None)
        return score_model(model, test, method, cautions, subject_groups(test, self._inputs, group))

    @cached_property
    def _fold_cautions(self) -> tuple[Caution, ...]:
        first = self.recipe
        while first.earlier:
            first = first.earlier
        cautions = tuple(leakage.fold_cautions(self.task, [fold.tested for fold in self.folds]))
        return cautions if first.start is None else (_MAYBE_SEEN, *cautions)


def score_model(
    model: Model, test: LabelledCases, method: str, cautions: Iterable[Caution], groups: Indices | None
) -> Evaluation:
    """A finished model's answers, under its own rule. `groups` has an entry for each row of the table."""
    probabilities = plain = None
    if len(test.rows) * len(model.classes) <= _MOST_PROBABILITIES:
        _, probabilities, plain = model.assess_rows(test.table, test.rows)
    return Evaluation(
        test.table,
        test.classes,
        test.rows,
        test.truth,
        model.classify(test.table, test.rows) if probabilities is None else model.rule.answers(probabilities, plain),
        method,
        tuple(cautions),
        probabilities,
        groups=None if groups is None else groups[test.rows],
        rule=model.rule,
        left_out=test.left_out,
        is_held_out=not test.is_training_data,
        plain=plain,
        training_shares=model.class_shares,
    )


def file_cautions(test: LabelledCases, model: Model, task: Task | None) -> Iterator[Caution]:
    """On the test of a finished model. Some need the `task` that it was trained on."""
    name, kind, known = test.table.name, model.encoding.kind, len(model.classes)
    if test.is_training_data:
        yield OPTIMISTIC
    if test.left_out:
        yield Caution(
            f"The model was trained on {kind.count(test.left_out)} of {name}, so the results are those of the other "
            f"{len(test.rows):,}."
        )
    if task:
        yield from leakage.giveaway_cautions(task)
    if task and not test.is_training_data:
        yield from leakage.shared_subject_cautions(task, test.table, test.rows)
    present = np.bincount(test.truth, minlength=known) > 0
    if present.sum() == 1:
        yield Caution(
            f"All tested {kind} of {name} are “{test.classes[present.argmax()]}”, so only the sensitivity for that "
            "class means anything. There is no AUC."
        )
    elif absent := [model.classes[label] for label in np.flatnonzero(~present[:known])]:
        yield Caution(f"There is no sensitivity or AUC for {listed(absent, 4)}: {name} has no such {kind} to test.")
    if unseen := test.classes[known:]:
        yield Caution(f"Training had no rows of {listed(unseen)}, so those can only be wrong.")


def ordered_like(test: Table, training: TrainingData | None) -> Table:
    """If training's classes are grades, so are the test's. A test takes their order from the model."""
    is_ordered, theirs = training and training.is_ordered, test.class_column
    return test.with_columns([replace(theirs, is_ordered=True)]) if is_ordered and theirs else test


def subject_groups(test: LabelledCases, inputs: Sequence[Feature], group: Column | None) -> Indices | None:
    """Each row's subject, with copies as one, since they do not add to the precision of a test."""
    labels = np.full(len(test.table), -1)
    labels[test.rows] = test.truth
    return Groups.of(test.table, matching_columns(inputs, test.table.measured), labels, group).codes


def pooled(
    task: Task,
    by_fold: dict[int, tuple[Indices, FoldResult]],
    method: str,
    cautions: tuple[Caution, ...] = (),
    recipe: Recipe | None = None,
) -> Evaluation:
    """One evaluation from each fold's tested rows and its answers, in the order of the rows."""
    tests, results = zip(*by_fold.values(), strict=True)
    probabilities, plain = [each.probabilities for each in results], [each.plain for each in results]
    rows = np.concatenate(tests)
    order = np.argsort(rows, kind="stable")
    rows = rows[order]
    return Evaluation(
        task.table,
        task.classes,
        rows,
        task.y[rows],
        np.concatenate([each.predicted for each in results])[order],
        method,
        cautions,
        None if probabilities[0] is None else np.concatenate(probabilities)[order],
        np.repeat(list(by_fold), list(map(len, tests)))[order],
        None if task.groups is None else task.groups[rows],
        recipe.rule(task) if recipe else DecisionRule(),
        copies=_copies_kept_together(task, tests),
        plain=None if plain[0] is None else Decisions.joined(plain).take(order),
    )


def has_room_for_probabilities(answers: int, task: Task) -> bool:
    return answers * len(task.classes) <= _MOST_PROBABILITIES


def _copies_kept_together(task: Task, tests: tuple[Indices, ...]) -> int:
    if task.originals is None or len(leakage.split_groups(task, tests, task.originals)):
        return 0
    return len(task.rows) - len(np.unique(task.originals[task.rows]))
