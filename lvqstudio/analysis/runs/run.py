"""A run: a model trained on all rows while it is watched, then the test of its recipe."""

import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Self

from lvqstudio.analysis.projection.som_quality import SomQuality
from lvqstudio.analysis.prototypes.ranking import Ranking, has_ranking
from lvqstudio.analysis.runs.monitoring import Curves, HeldOut, TrainingMonitor, TrainingView
from lvqstudio.analysis.scoring import verdict
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.analysis.validation.external import ExternalValidation, retest
from lvqstudio.analysis.validation.learning_curve import LearningCurve
from lvqstudio.analysis.validation.plans import Plan, WholeModel
from lvqstudio.analysis.validation.validation import Validation
from lvqstudio.data.table import Table
from lvqstudio.model.decision import OperatingPoint
from lvqstudio.model.model import Model
from lvqstudio.model.task import Task
from lvqstudio.model.training.choice import SizeScore
from lvqstudio.model.training.pipeline import prepare
from lvqstudio.model.training.training import Recipe, Training
from lvqstudio.parallel.cancellation import check
from lvqstudio.parallel.progress import run_to_end

_MAYBE_LUCK = "Automatic's own trials found no clear signal, though, so confirm this on new cases."


@dataclass(frozen=True, eq=False, kw_only=True)
class Outcome:
    """How a method did in a test. A baseline from a comparison has nothing more; a Run has a model too."""

    table: Table | None = None
    plan: Plan | None = None
    evaluation: Evaluation | None = None
    stopped: bool = False
    prevalence: float | None = None  # of the positive class, where the method is to be used

    def __post_init__(self) -> None:
        if self.evaluation:
            _ = self.evaluation.headline, self.evaluation.context  # worked out now, and not later by the window

    def at(self, point: OperatingPoint) -> Self:
        """Under another operating point, which was chosen by looking at this test."""
        assert self.evaluation
        return replace(self, evaluation=self.evaluation.at(point))

    @property
    def headline(self) -> str:
        return self.evaluation.headline if self.evaluation else ""

    @property
    def context(self) -> str:
        return self.evaluation.context if self.evaluation else ""

    @property
    def remark(self) -> str:
        """What was chosen in training."""
        return ""

    @property
    def rule_sentences(self) -> list[str]:
        return self.evaluation.rule.sentences(self.evaluation.classes) if self.evaluation else []

    @property
    def test_cautions(self) -> tuple[str, ...]:
        return tuple(caution.text for caution in self.evaluation.cautions) if self.evaluation else ()

    @property
    def has_warnings(self) -> bool:
        """Whether the test's cautions are more than facts."""
        return self.stopped or bool(self.evaluation and not all(each.is_fact for each in self.evaluation.cautions))

    @property
    def rule_cautions(self) -> tuple[str, ...]:
        return tuple(caution.text for caution in self.evaluation.rule_cautions) if self.evaluation else ()

    @property
    def cautions(self) -> tuple[str, ...]:
        return (*self.test_cautions, *self.rule_cautions)


@dataclass(frozen=True, eq=False)
class Run(Outcome):
    """A model, with how it was trained and how it did in its test.

    One that was opened from a model file has nothing but the model; an edited one has its table too.
    """

    model: Model
    recipe: Recipe | None = None
    curves: Curves | None = None
    som_quality: SomQuality | None = None
    sizes: tuple[SizeScore, ...] = ()
    ranking: Ranking | None = None  # with what its folds said; `ranked` gives one for any run
    learning: LearningCurve | None = None
    selection_curve: tuple[SizeScore, ...] = ()  # the accuracy with fewer columns, once it has been measured
    validations: tuple[ExternalValidation, ...] = ()  # of this very model, under its present rule
    # The last that was shown live. A project does not store it, since `final_picture` can work it out again.
    picture: TrainingView | None = None

    def ranked(self) -> Ranking:
        """The ranking that every page shows. Without folds it is measured now, so this is not for the GUI thread."""
        return self.ranking or Ranking.of(self.model, None if self.table is None else Task.of(self.table))

    def at(self, point: OperatingPoint, seen: ExternalValidation | None = None) -> Self:
        """The model, its recipe and all its tests under another point, chosen on the run's own test or on `seen`."""
        model = replace(self.model, rule=replace(self.model.rule, point=point))
        return replace(
            self,
            model=model,
            recipe=self.recipe and replace(self.recipe, point=point),
            evaluation=self.evaluation and retest(self.evaluation, model),
            validations=tuple(each.under(model, is_tuned=each is seen) for each in self.validations),
        )

    def with_validation(self, new: ExternalValidation) -> Self:
        """It takes the place of an earlier one on the same file, and is as tuned to that file as the earlier was."""
        for earlier in self.validations:
            if new.files and earlier.files[:1] == new.files[:1]:
                new = new.in_place_of(earlier)
                return replace(self, validations=tuple(new if each is earlier else each for each in self.validations))
        return replace(self, validations=(*self.validations, new))

    @property
    def headline(self) -> str:
        if (lattice := self.model.codebook.lattice) and not self.model.has_classes:
            return f"A map of {lattice.width} × {lattice.height} units, with no classes"
        return super().headline or f"{len(self.model.codebook):,} prototypes for {len(self.model.classes):,} classes"

    @property
    def context(self) -> str:
        model = self.model
        if not model.has_classes:
            purpose = "It shows which cases are alike, and has nothing to test."
            return f"{purpose} {self.som_quality.sentences}" if self.som_quality else purpose
        if test := self.evaluation:
            return f"{verdict.context(test, with_advice=False)} {self.doubt}" if self.doubt else test.context
        if self.table is not None:
            return self.remark
        held = "a summary of its tests" if model.tests else "no test results"
        if model.known_tests and model.known_tests.results and not model.tests:
            held = "test results only for the model as it was saved"
        return f"This model was opened from a file, which holds {held}. {self.remark}".strip()

    @property
    def doubt(self) -> str:
        """Where Automatic's own trials speak against a test that beats chance."""
        test = self.evaluation
        if self.model.found_nothing and test and test.folds is not None and verdict.beats_chance(test):
            return _MAYBE_LUCK
        return ""

    @property
    def remark(self) -> str:
        is_weighted = self.model.settings.get("class_weights") not in (None, "equal")
        return f"{'Classes were weighted. ' * is_weighted}{self.model.remark}".strip()

    @property
    def rule_sentences(self) -> list[str]:
        return super().rule_sentences if self.evaluation else self.model.rule.sentences(self.model.classes)

    @property
    def test_cautions(self) -> tuple[str, ...]:
        tested = super().test_cautions
        if self.model.stopped:
            return ("Training was stopped early, and this is the model so far.", *tested)
        return ("The test was stopped early; the model itself is fully trained.", *tested) if self.stopped else tested


@dataclass(frozen=True, eq=False, kw_only=True)
class ValidationView(Run):
    """A run with one of its external validations in place of its own test, for whatever shows a test."""

    whole: Run
    position: int  # among the run's validations

    @classmethod
    def of(cls, run: Run, position: int) -> Self:
        shown = run.validations[position]
        return cls(
            run.model,
            table=run.table,
            plan=WholeModel(shown.table),
            evaluation=shown.evaluation,
            prevalence=run.prevalence,
            whole=run,
            position=position,
        )

    @property
    def validation(self) -> ExternalValidation:
        return self.whole.validations[self.position]

    def to_run(self) -> Run:
        """The whole run, with what was changed through this view."""
        return replace(self.whole, prevalence=self.prevalence)

    def at(self, point: OperatingPoint, seen: ExternalValidation | None = None) -> Self:
        return self.of(self.to_run().at(point, seen or self.validation), self.position)


@dataclass(frozen=True)
class RunProgress:
    activity: str
    share: float  # of the whole run
    pace: float | None = None  # the share of the watched training that this step covered; None in other phases


class Experiment:
    """Iterate to train and test. `result()` keeps whatever has been reached when the iteration ends."""

    def __init__(
        self, table: Table, recipe: Recipe, plan: Plan, progress: Callable[[float], None] = lambda _: None
    ) -> None:
        task = recipe.task(table)
        check()
        self.validation = Validation(task, recipe, plan if task.has_classes else WholeModel())
        check()
        self.training = run_to_end(prepare(task, recipe), lambda snapshot: progress(snapshot.progress))
        self.monitor = TrainingMonitor(self.training)
        self.held_out: HeldOut | None = None
        if second := self.validation.second:
            self.held_out = HeldOut(self.training, second.table, second.rows, second.truth)
        self._model: Model | None = None
        self._beside: Training | None = None  # that of the first fold
        self.finished = False

    def __iter__(self) -> Generator[RunProgress, None, None]:
        folds = len(self.validation.folds)
        with closing(self.validation):
            with closing(self._watched(min(2, folds + 1) / (folds + 1))) as watched:
                for progress in watched:
                    self.validation.get_ahead()
                    yield progress
            self.held_out, self._beside, self._model = None, None, self.training.model()
            del self.training.rows  # the folds need the room
            for done in self.validation:
                activity = f"Testing fold {min(done + 1, folds)} of {folds}" if folds > 1 else "Testing"
                yield RunProgress(activity, (max(done, 1) + 1) / (folds + 1))
        self.finished = True

    def _watched(self, share: float) -> Generator[RunProgress, None, None]:
        before = 0.0
        with closing(iter(self.training)) as snapshots:
            for snapshot in snapshots:
                activity = snapshot.activity or f"Epoch {snapshot.epoch:,.0f}"
                for _ in self._keep_first_fold_in_step():
                    yield RunProgress(activity, share * snapshot.progress)
                self.monitor.record(self.held_out)
                pace = None if snapshot.activity else max(snapshot.progress - before, 0)
                before = snapshot.progress
                yield RunProgress(activity, share * snapshot.progress, pace)

    def _keep_first_fold_in_step(self) -> Generator[None, None, None]:
        """The first fold trains alongside, since the model that is shown has no held-out rows of its own."""
        if not self.validation.folds or (self._beside and self._beside.position >= self.training.position):
            return
        fold, reported = self.validation.folds[0], time.monotonic()
        for training in self.validation.first_fold():
            self._beside = training
            if training and not self.held_out:
                self.held_out = HeldOut(training, fold.task.table, fold.tested, fold.task.y[fold.tested])
            if training and training.position >= self.training.position:
                return
            if time.monotonic() > reported + 0.04:
                yield
                reported = time.monotonic()

    def result(self) -> Run:
        training, validation = self.training, self.validation
        model = (self._model or training.model()).with_fingerprints(training.task).with_schema(training.task.source)
        recipe = training.recipe if training.finished else replace(training.recipe, until=training.latest.progress)
        if not validation.folds:
            evaluation = validation.of_model(model) if model.has_classes else None
        else:
            # Folds that ran to their end say nothing about a model that was stopped before its own.
            evaluation = validation.of_folds() if training.finished else None
        picture, ranking = self.monitor.picture(), None
        if has_ranking(model) and training.finished:
            folds = [fold.importance for fold in validation.results.values() if fold.importance]
            ranking = Ranking.of(model, training.task, folds)
            picture = picture.with_ranking(ranking, model)
        return Run(
            model,
            recipe,
            picture.curves,
            picture.grid,
            training.choice.sizes if training.choice else (),
            ranking,
            table=training.task.source,
            plan=validation.plan if model.has_classes else None,
            evaluation=evaluation,
            stopped=not self.finished,
            picture=picture,
        )
