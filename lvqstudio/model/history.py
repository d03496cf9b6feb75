"""What a model keeps of its training table and of its tests: counts and sentences, and never a row."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from lvqstudio.data.column import Role
from lvqstudio.engine.codebook import Codebook
from lvqstudio.model.decision import DecisionRule
from lvqstudio.model.json_values import indices, whole
from lvqstudio.model.task import Task

_ANY_COUNT = range(2**62)


class TrainingData(NamedTuple):
    name: str  # of the file
    counts: tuple[int, ...]  # of each class's cases
    is_ordered: bool  # the classes are grades
    group: str  # the column of subjects, if there was one
    suffix_parts: int  # as that column had them

    @classmethod
    def of(cls, task: Task) -> Self:
        counts = np.bincount(task.y[task.rows], minlength=len(task.classes))
        own, group = task.table.class_column, next(iter(task.table.with_role(Role.GROUP)), None)
        subjects = (group.name, group.suffix_parts) if group else ("", 0)
        return cls(task.source.name, tuple(counts.tolist()), bool(own and own.is_ordered), *subjects)

    @classmethod
    def from_entry(cls, entry: dict[str, Any], class_count: int) -> Self:
        counts = tuple(indices(entry["counts"], class_count, _ANY_COUNT).tolist())
        parts = whole(entry["suffix_parts"], _ANY_COUNT)
        return cls(str(entry["name"]), counts, bool(entry["is_ordered"]), str(entry["group"]), parts)


class Performance(NamedTuple):
    """One test, in the words and digits in which it is shown."""

    title: str
    cases: str  # how many, in all and by class
    context: str  # the method, and whether the model beats chance
    metrics: tuple[tuple[str, str], ...]  # each one's name, and its value with its interval
    cautions: tuple[str, ...]

    @classmethod
    def from_entry(cls, entry: dict[str, Any]) -> Self:
        metrics = tuple((str(name), str(text)) for name, text in entry["metrics"])
        cautions = tuple(map(str, entry["cautions"]))
        return cls(str(entry["title"]), str(entry["cases"]), str(entry["context"]), metrics, cautions)


@dataclass(frozen=True, eq=False)
class Tests:
    """They hold only for the codebook and the rule that were tested, so no edit of a model can inherit them."""

    results: tuple[Performance, ...]
    codebook: Codebook
    rule: DecisionRule

    def of(self, codebook: Codebook, rule: DecisionRule) -> tuple[Performance, ...]:
        is_same = codebook is self.codebook and rule.costs is self.rule.costs and rule.point == self.rule.point
        return self.results if is_same else ()
