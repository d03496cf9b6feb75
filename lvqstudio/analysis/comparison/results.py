"""What was compared, and how each candidate did on each table."""

from dataclasses import dataclass

from lvqstudio.analysis.comparison.column_sets import ColumnSet
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.analysis.validation.plans import Plan
from lvqstudio.catalogue.settings import Settings
from lvqstudio.data.table import Table
from lvqstudio.model.training.training import Recipe


@dataclass(frozen=True)
class Candidate:
    """One row of a comparison: a variant with its settings, a baseline, or an earlier run."""

    name: str  # of a variant, or of a baseline
    title: str  # distinct within a comparison
    settings: Settings | None = None  # None for a baseline
    columns: ColumnSet | None = None  # None for all that the table offers
    method_title: str = ""  # where the title names a set of columns or a run
    recipe: Recipe | None = None  # of an earlier run, with its seed and its threshold
    table: Table | None = None  # of an earlier run: the comparison's rows, as that run saw them

    def has_method_of(self, other: "Candidate") -> bool:
        points = [each.recipe.point if each.recipe else None for each in (self, other)]
        return (self.name, self.settings, points[0]) == (other.name, other.settings, points[1])

    def own_table(self, common: Table) -> Table:
        """What it learns from, in a comparison on this table."""
        if self.table is not None:
            return self.table
        return self.columns.narrowed(common) if self.columns else common


@dataclass(frozen=True, eq=False)
class Result:
    """One candidate on one table. The numbers are means over the folds."""

    evaluation: Evaluation | None = None  # None if it failed, or has not finished
    size: float | None = None  # how many numbers the model keeps
    prototypes: float | None = None
    seconds: float | None = None  # of processor time, to train once
    problem: str = ""  # why it failed

    @property
    def finished(self) -> bool:
        return bool(self.evaluation or self.problem)


@dataclass(frozen=True, eq=False)
class DatasetResults:
    """All candidates on one table, with the same folds."""

    table: Table
    plan: Plan
    results: tuple[Result, ...]  # in the order of the candidates


@dataclass(frozen=True, eq=False)
class Comparison:
    """The candidates, and their results on each table."""

    candidates: tuple[Candidate, ...]
    seed: int
    contests: tuple[DatasetResults, ...]
    ranked_by: str = ""  # the name of a metric; empty for the one that suits
    reference: int | None = None  # the candidate that the user set the others against
