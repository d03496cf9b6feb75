"""Running a comparison: every candidate on every table, with the folds that a run would get."""

import time
from collections import Counter, defaultdict
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np

from lvqstudio.analysis.comparison.baselines import BASELINES, MAJORITY, BaselineResult
from lvqstudio.analysis.comparison.evaluating import evaluate_candidate, warm_up
from lvqstudio.analysis.comparison.results import Candidate, Comparison, DatasetResults, Result
from lvqstudio.analysis.scoring.caution import Caution
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.analysis.validation import leakage
from lvqstudio.analysis.validation.folds import Fold, FoldResult
from lvqstudio.analysis.validation.plans import Plan, WholeModel
from lvqstudio.analysis.validation.validation import Validation, has_room_for_probabilities
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.data.table import Table
from lvqstudio.errors import InputError
from lvqstudio.model.decision import DecisionRule, Decisions
from lvqstudio.model.task import Task
from lvqstudio.model.training.pipeline import train
from lvqstudio.model.training.training import Recipe
from lvqstudio.parallel.pool import WorkerPool
from lvqstudio.parallel.threads import on_this_thread
from lvqstudio.parallel.time_left import UNKNOWN
from lvqstudio.parallel.workers import Job
from lvqstudio.phrases import row_count

Cell = tuple[int, int]  # the index of a table and that of a candidate
Answer = FoldResult | str

_LEAST_SECONDS = 0.001  # the clock is coarse on Windows
_CLASS_MEANS = {"prototypes_per_class": 1, "start": "class_means", "epochs": 0}
_STRETCHED = Caution(
    "Logistic regression, the forest and boosting cannot warp time, so they see each sequence stretched to one length."
)


class ComparisonRunner:
    """Iterate for the share of the time that is done. `comparison` always holds the rows that have finished.

    Methods differ widely in speed, so the first fold of each runs first, and the share is unknown until those have.
    """

    def __init__(
        self, tests: Sequence[tuple[Table, Plan]], candidates: tuple[Candidate, ...], seed: int, ranked_by: str = ""
    ) -> None:
        contests = tuple(DatasetResults(table, plan, (Result(),) * len(candidates)) for table, plan in tests)
        self.comparison = Comparison(candidates, seed, contests, ranked_by)

    def __iter__(self) -> Generator[float, None, None]:
        candidates, seed = self.comparison.candidates, self.comparison.seed
        datasets = []
        for contest in self.comparison.contests:
            datasets.append(_DatasetFolds(contest.table, contest.plan, seed))
            yield UNKNOWN
        tasks = [dataset.task for dataset in datasets]
        with on_this_thread():
            for _ in warm_up(candidates, tasks, seed):
                yield UNKNOWN

        planned = []
        for table, dataset in enumerate(datasets):
            for row, candidate in enumerate(candidates):
                yield UNKNOWN
                try:
                    folds = dataset.folds_for(candidate)
                except InputError as error:
                    self._set_result(table, row, Result(problem=str(error)))
                    continue
                for at, fold in enumerate(folds):
                    job = partial(evaluate_candidate, candidate, fold, seed, dataset.with_probabilities)
                    planned.append((at > 0, (table, row), partial(_timed, job)))
        if not planned:
            return
        _, cells, jobs = zip(*sorted(planned, key=lambda each: each[0]), strict=True)
        sizes, done, seconds = Counter[Cell](cells), Counter[Cell](), dict[Cell, float]()
        share = UNKNOWN
        pool = WorkerPool(jobs, sum(task.cells for task in tasks), partial(warm_up, candidates, tasks, seed))
        by_cell: dict[Cell, dict[int, Answer]] = defaultdict(dict)
        with closing(iter(pool)) as steps:
            for _ in steps:
                while pool.results:
                    index, (answer, spent) = pool.results.popitem()
                    table, row = cells[index]
                    seconds.setdefault((table, row), max(spent, _LEAST_SECONDS))
                    done[table, row] += 1
                    if len(seconds) == len(sizes):
                        share = _cost(done, seconds) / _cost(sizes, seconds)
                    by_cell[table, row][index] = answer
                    if len(by_cell[table, row]) == len(datasets[table].folds):
                        in_order = [each for _, each in sorted(by_cell.pop((table, row)).items())]
                        self._set_result(table, row, datasets[table].result(candidates[row], in_order))
                yield share

    def _set_result(self, table: int, row: int, result: Result) -> None:
        contests = list(self.comparison.contests)
        results = list(contests[table].results)
        results[row] = result
        contests[table] = replace(contests[table], results=tuple(results))
        self.comparison = replace(self.comparison, contests=tuple(contests))


def _timed(job: Job[Answer]) -> Generator[object, None, tuple[Answer, float]]:
    began = time.thread_time()
    answer = yield from job()
    return answer, time.thread_time() - began


def _cost(folds: Counter[Cell], seconds: dict[Cell, float]) -> float:
    return sum(folds[cell] * each for cell, each in seconds.items())


class _DatasetFolds:
    """The folds that all candidates get on one table, and the making of a candidate's result from its answers."""

    def __init__(self, table: Table, plan: Plan, seed: int) -> None:
        self.task = task = Task.of(table)
        class_means = Recipe(VARIANTS["lvq1"], VARIANTS["lvq1"].settings(_CLASS_MEANS), seed)
        validation = Validation(task, class_means, plan)
        # The evaluations differ only in their answers, so one with any answers serves as the template for all.
        if validation.folds:
            self.folds = validation.folds
            self._template = validation.of_results(
                {at: FoldResult(task.y[fold.tested]) for at, fold in enumerate(self.folds)}
            )
        else:
            self._template = validation.of_model(train(table, class_means))
            self.folds = [Fold(task, WholeModel(), np.empty(0, np.intp), self._template.table, self._template.rows)]
        self._order = np.argsort(np.concatenate([fold.tested for fold in self.folds]), kind="stable")
        self.with_probabilities = has_room_for_probabilities(len(self._order), task)
        self._own_tasks: dict[object, Task] = {}  # by the set of columns

    def folds_for(self, candidate: Candidate) -> list[Fold]:
        """The same rows on both sides for every candidate, even where its columns would make other rows copies."""
        own = self._own_task(candidate)
        if own is self.task:
            return self.folds
        task = replace(own, groups=self.task.groups, originals=self.task.originals)
        return [
            replace(fold, task=task, test_table=own.table if fold.test_table is self.task.table else fold.test_table)
            for fold in self.folds
        ]

    def _own_task(self, candidate: Candidate) -> Task:
        if candidate.columns not in self._own_tasks:
            table = candidate.own_table(self.task.source)
            self._own_tasks[candidate.columns] = self.task if table is self.task.source else Task.of(table)
        return self._own_tasks[candidate.columns]

    def _test_cautions(self, own: Task) -> tuple[Caution, ...]:
        """Other columns may give the class away, or make copies of rows that lie in different folds."""
        if own is self.task:
            return self._template.cautions
        if self._template.folds is not None:
            return tuple(leakage.fold_cautions(own, [fold.tested for fold in self.folds]))
        of_all = set(leakage.giveaway_cautions(self.task))
        return (*(each for each in self._template.cautions if each not in of_all), *leakage.giveaway_cautions(own))

    def result(self, candidate: Candidate, by_fold: list[FoldResult | str]) -> Result:
        answers = []
        for each in by_fold:
            if isinstance(each, str):
                return Result(problem=each)
            answers.append(each)
        return Result(
            self._evaluation(candidate, answers),
            float(np.mean([each.size for each in answers])),
            float(np.mean([each.prototypes for each in answers])) or None,
            float(np.mean([each.seconds for each in answers])),
        )

    def _evaluation(self, candidate: Candidate, answers: list[FoldResult]) -> Evaluation:
        probabilities = [each.probabilities for each in answers if each.probabilities is not None]
        plain = [each.plain for each in answers if each.plain is not None]
        own = self._own_task(candidate)
        cautions, title = self._test_cautions(own), candidate.method_title or candidate.title
        if not self.task.kind.is_vector and not candidate.settings and BASELINES[candidate.name].fit:
            cautions += (_STRETCHED,)
        if sample := max(each.sample_size for each in answers):
            sampled = f"{title} learned from a sample of {row_count(sample)}, and may do better on all."
            cautions += (Caution(sampled),)
        if count := max(each.column_count if isinstance(each, BaselineResult) else 0 for each in answers):
            cautions += (Caution(f"{title} got only the {count} columns that best separate the classes in each fold."),)
        predicted = np.concatenate([each.predicted for each in answers])[self._order]
        pooled = np.concatenate(probabilities)[self._order] if probabilities else None
        if candidate.name == MAJORITY:  # the no-information rate of the Results page, and not each fold's own
            predicted = np.full_like(predicted, self._template.commonest)
            if pooled is not None:
                pooled[:] = pooled.mean(axis=0)
        rule = DecisionRule(self.task.cost_matrix(candidate.settings.costs if candidate.settings else None))
        return replace(
            self._template,
            predicted=predicted,
            table=own.table if self._template.table is self.task.table else self._template.table,
            probabilities=pooled,
            plain=Decisions.joined(plain).take(self._order) if plain else None,
            cautions=cautions,
            rule=candidate.recipe.rule(own) if candidate.recipe else rule,
        )
