"""External validation: a finished model, with its decision rule, is tested on another file without any training."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lvqstudio.analysis.explanation.prediction import input_cautions
from lvqstudio.analysis.scoring.caution import Caution, fact
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.analysis.validation import leakage
from lvqstudio.analysis.validation.test_set import LabelledCases
from lvqstudio.analysis.validation.validation import file_cautions, ordered_like, score_model, subject_groups
from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.io.table_options import TableOptions
from lvqstudio.data.matching.later_file import LaterFile
from lvqstudio.data.matching.later_path import read_later_path
from lvqstudio.data.matching.matching import Matching
from lvqstudio.data.matching.problems import ColumnMatch, match_error
from lvqstudio.data.matching.schema import Schema, Use
from lvqstudio.data.preparation.rows import KeepRows
from lvqstudio.data.roles.subjects import with_stems
from lvqstudio.data.table import Table
from lvqstudio.errors import InputError
from lvqstudio.model.decision import OperatingPoint
from lvqstudio.model.fingerprints import Fingerprints
from lvqstudio.model.history import TrainingData
from lvqstudio.model.model import Model
from lvqstudio.model.task import Task
from lvqstudio.parallel.progress import Progress, no_progress
from lvqstudio.phrases import joined, listed


@dataclass(frozen=True)
class CaseFlow:
    """What became of a file's cases. Each is counted once, under the first reason that applies."""

    in_file: int
    outside: int  # a row filter of training would have left them out
    unlabelled: int  # they have no class, or no weight
    trained_on: int | None  # left out for that reason; None if the model cannot tell

    @property
    def analysed(self) -> int:
        return self.in_file - self.outside - self.unlabelled - (self.trained_on or 0)


@dataclass(frozen=True, eq=False)
class ExternalValidation:
    """How a model did on another file, and how that file was matched to it."""

    table: Table  # the whole file, after the model's preparation
    evaluation: Evaluation
    flow: CaseFlow
    matching: Matching = field(default_factory=Matching)
    files: tuple[Path, ...] = ()  # the file, then any that were joined to it; none for pasted rows

    def __post_init__(self) -> None:
        _ = self.evaluation.headline, self.evaluation.context  # worked out now, and not later by the window

    @property
    def name(self) -> str:
        return self.table.name

    @property
    def group(self) -> Column | None:
        """The column of subjects, for which the confidence intervals allow."""
        return next(iter(self.evaluation.table.with_role(Role.GROUP)), None)

    def under(self, model: Model, is_tuned: bool) -> "ExternalValidation":
        """At the model's new operating point. What changed is fixed for this file, unless it `is_tuned` to it."""
        before, point, fixed = self.evaluation.rule.point, model.rule.point, self.evaluation.fixed_point
        if fixed and not is_tuned:
            if (point.positive, point.threshold) != (before.positive, before.threshold):
                fixed = replace(fixed, positive=point.positive, threshold=point.threshold)
            if point.certainty != before.certainty:
                fixed = replace(fixed, certainty=point.certainty)
        return replace(self, evaluation=retest(self.evaluation, model, fixed))

    def in_place_of(self, earlier: "ExternalValidation") -> "ExternalValidation":
        """Reading a file again does not undo having tuned the operating point to it."""
        return replace(self, evaluation=replace(self.evaluation, fixed_point=earlier.evaluation.fixed_point))


def retest(evaluation: Evaluation, model: Model, fixed: OperatingPoint | None = None) -> Evaluation:
    """A test under the model's new operating point."""
    if evaluation.probabilities is not None:
        return evaluation.at(model.rule.point, fixed)
    if evaluation.folds is not None:
        raise InputError(
            "The run's own test has too many rows and classes to keep their probabilities, so it cannot follow another "
            "operating point. Save the model, open it, and validate that."
        )
    predicted = model.classify(evaluation.table, evaluation.rows)
    return replace(evaluation, predicted=predicted, rule=model.rule, fixed_point=fixed)


def require_classes(model: Model) -> None:
    if not model.has_classes:
        raise InputError("This map was trained without classes, so it cannot be validated. Predict with it instead.")


def schema_for(model: Model, training: Table | None) -> Schema:
    """What a later file is matched to. A run of an older project has no schema, but has its training table."""
    return (model.with_schema(training) if training is not None and not model.schema else model).file_schema


def validate_model(
    model: Model, path: str | PathLike[str], match: str | Sequence[str] = (), group: str | None = None
) -> ExternalValidation:
    """Test a model, untouched, on a file whose classes are known. `match` and `group` are as --match and --group."""
    return validate_file(model, Path(path), TableOptions(), [match] if isinstance(match, str) else match, group)


def validate_file(
    model: Model,
    path: Path,
    asked: TableOptions,
    match: Sequence[str],
    group: str | None = None,
    training: Table | None = None,
    progress: Progress = no_progress,
) -> ExternalValidation:
    require_classes(model)
    later = read_later_path(schema_for(model, training), path, asked, match, progress, needs_class=True)
    return replace(validate(model, later, training, group), files=(path, *asked.files))


def validate(
    model: Model, later: LaterFile, training: Table | None = None, group: str | None = None
) -> ExternalValidation:
    """Test the model as it is, on a file that was read with `needs_class`.

    The `training` table, if it is at hand, tells better than the model which rows and subjects were trained on. The
    subjects are those of the column `group`, or else of training's group, or else of the one that reading found.
    """
    require_classes(model)
    if unmatched := [match for match in later.doubts if match.source.use is Use.SELECTION and match.theirs]:
        raise match_error(later.typed, [*later.problems, *unmatched], later.schema)
    task = None if training is None else Task.of(training)
    prepared, outside, _ = later.cases()
    data = TrainingData.of(task) if task else model.training_data
    table = ordered_like(_with_roles(prepared, model, _subjects(prepared, model, data, group)), data)
    cases = model.encoding.cases(table)
    if cases.frames:
        outside = np.bincount(cases.frames.owners, outside) > 0
    labelled = _labelled(cases, model, outside)
    inputs = model.encoding.inputs
    test = labelled.unseen(Fingerprints.of(task, inputs, model.offered) if task else model.fingerprints)
    subjects = next(iter(cases.with_role(Role.GROUP)), None)
    left_out = int(outside.sum())
    unlabelled = len(cases) - left_out - len(labelled.rows)
    flow = CaseFlow(len(cases), left_out, unlabelled, None if test.is_training_data is None else test.left_out)
    method = f"the training rows in {table.name}" if test.is_training_data else f"the external file {table.name}"
    method += f", grouped by “{subjects.name}”" if subjects else ""
    cautions = [*file_cautions(test, model, task), *_flow_cautions(flow, test, model), *_filter_cautions(later)]
    cautions += input_cautions(model, cases if cases.frames else _analysed(cases, test))
    evaluation = score_model(model, test, method, cautions, subject_groups(test, inputs, subjects))
    if evaluation.is_held_out:
        evaluation = replace(evaluation, fixed_point=model.rule.point)
    return ExternalValidation(table, evaluation, flow, later.matching)


def _subjects(table: Table, model: Model, training: TrainingData | None, name: str | None) -> Column | None:
    if name is not None:
        if table.column(name).name == model.class_name:
            raise InputError(f"“{name}” is the class, so it cannot be the group too. Name the column of subjects.")
        return with_stems(table, table.column(name))
    if training and training.group:
        own = Column(training.group, Kind.TEXT, np.empty(0, object), suffix_parts=training.suffix_parts)
        if theirs := leakage.matching_column(own, table):
            return theirs
    offered = {feature.name for feature in model.offered}
    return next((column for column in table.with_role(Role.GROUP) if column.name not in offered), None)


def _with_roles(table: Table, model: Model, group: Column | None) -> Table:
    """The roles that the model gives the columns, in place of those that reading guessed."""
    roles = {each.name: Role.TEXT if model.encoding.kind.is_text else Role.FEATURE for each in model.offered}
    roles[model.class_name] = Role.CLASS

    def with_role(column: Column) -> Column:
        if group and column.name == group.name:
            return replace(group, role=Role.GROUP)
        is_id = column.role in (Role.ID, Role.GROUP, Role.SEQUENCE)
        return replace(column, role=roles.get(column.name, Role.ID if is_id else Role.IGNORED))

    return replace(table, columns=tuple(map(with_role, table.columns)))


def _labelled(cases: Table, model: Model, outside: NDArray[np.bool_]) -> LabelledCases:
    if outside.all():
        raise InputError(f"All rows of {cases.name} are of a kind that training left out. Choose another file.")
    inside = cases
    if outside.any() and (column := cases.class_column):
        inside = cases.with_columns([column.with_missing(outside)])
    return replace(LabelledCases.of(inside, model.class_name, model.classes), table=cases)


def _analysed(cases: Table, test: LabelledCases) -> Table:
    return cases if len(test.rows) == len(cases) else cases.take(test.rows)


def _flow_cautions(flow: CaseFlow, test: LabelledCases, model: Model) -> Iterator[Caution]:
    reasons = (flow.outside, "of a kind that training left out too"), (flow.unlabelled, "without a class")
    if parts := [f"{count:,} {reason}" for count, reason in reasons if count]:
        yield fact(f"Of {model.encoding.kind.count(flow.in_file)}, the results leave out {joined(parts)}.")
    if flow.trained_on is None:
        yield Caution(
            f"This model's file cannot tell which {model.encoding.kind} it was trained on. If {test.table.name} holds "
            "some of them, the result is optimistic."
        )


def _filter_cautions(later: LaterFile) -> Iterator[Caution]:
    name = later.typed.name
    for step in later.schema.steps:
        if isinstance(step, KeepRows) and (lacking := [m.source.name for m in later.columns if _is_lacking(m, step)]):
            yield Caution(
                f"Training kept only rows where {step.condition}. {name} lacks {listed(lacking)}, so that could not "
                "be checked."
            )


def _is_lacking(match: ColumnMatch, step: KeepRows) -> bool:
    return match.theirs is None and not {match.source.name, match.source.prepared_name}.isdisjoint(step.reads)
