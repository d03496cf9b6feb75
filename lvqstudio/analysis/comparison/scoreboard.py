"""A comparison as it is shown: one table's rows against a reference, or the summary over all tables."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lvqstudio.analysis.comparison import wording
from lvqstudio.analysis.comparison.criteria import CRITERIA, AnyDifference, Criterion
from lvqstudio.analysis.comparison.pairwise_tests import PairwiseTests
from lvqstudio.analysis.comparison.results import Candidate, Result
from lvqstudio.data.column import Column, Kind
from lvqstudio.data.summary.columns import cell_text
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.phrases import between

CI, DIFFERENCE, _TIME = "95 % CI", "Difference (95 % CI)", "Time (s)"


def _mean_heading(criterion: Criterion) -> str:
    return f"Mean {criterion.heading.replace(criterion.title.capitalize(), criterion.title)}"


# Each column's heading, the layout of its numbers, and its help.
COLUMNS = {
    "Model": ("", "The method with the value that was tried, the set of columns, or the run."),
    **{criterion.heading: (criterion.layout, criterion.help) for criterion in CRITERIA.values()},
    CI: ("", "Where the value on new rows is likely to lie."),
    DIFFERENCE: (
        "",
        "This row's value less the reference's; for accuracy, in percentage points. Where several pairs are "
        "compared, the intervals are widened so that all of them hold at once.",
    ),
    "Columns": (",.0f", "How many columns the method was offered. It may have kept fewer."),
    "Verdict": ("", "A difference is clear if its interval leaves out 0. If not, the two may still differ."),
    "Prototypes": (",.0f", "How many prototypes the model has, on average over the folds."),
    "Size (numbers)": (",.0f", "How many numbers the model keeps, on average over the folds."),
    _TIME: (".3f", "The processor time to train once and calibrate, on average over the folds."),
    **{
        _mean_heading(criterion): (
            criterion.layout,
            "Each table counts alike. It is empty if a result is missing on one.",
        )
        for criterion in CRITERIA.values()
    },
    "Wins": (",.0f", "How often it was clearly better than another method, over all tables."),
    "Losses": (",.0f", "How often it was clearly worse than another method, over all tables."),
}


@dataclass(frozen=True, eq=False)
class Scoreboard:
    """The arrays have an entry for each candidate, and NaN where there is no value."""

    candidates: tuple[Candidate, ...]
    criterion: Criterion
    values: Floats  # a line of them, then lines of lower and upper ends
    sizes: Floats
    seconds: Floats
    reference: int | None
    table: Table
    headline: str
    sentences: Sequence[str]
    remarks: Sequence[str] = ()
    cautions: Sequence[str] = ()
    problems: Sequence[str] = ()

    @property
    def ranking(self) -> Indices:
        return np.argsort(-self.criterion.sign * self.values[0].round(9), kind="stable")

    def numbers(self) -> Table:
        """What the plot shows, unrounded."""
        names = self.criterion.heading, f"{CI}, lower", f"{CI}, upper", "Size (numbers)", _TIME
        lines = *(self.criterion.scale * self.values), self.sizes, self.seconds
        columns = (Column(name, Kind.NUMERIC, line) for name, line in zip(names, lines, strict=True))
        return Table(self.table.name, (self.table.columns[0], *columns)).take(self.ranking)


def scoreboard(pairwise: PairwiseTests, chosen: int | None = None) -> Scoreboard:
    results, criterion, candidates = pairwise.contest.results, pairwise.criterion, pairwise.candidates
    pairs = [(at, pairwise.reference_of(at, chosen)) for at in range(len(results))]
    differences = [None if other is None else pairwise.differences.get((at, other)) for at, other in pairs]
    sizes, seconds = _costs(results)
    cells: dict[str, ArrayLike] = {
        criterion.heading: criterion.scale * pairwise.values[0],
        CI: [interval_text(criterion, *ends) for ends in pairwise.values[1:].T],
        DIFFERENCE: [_difference_text(criterion, each) if each else "" for each in differences],
        "Verdict": [pairwise.verdict(*pair) for pair in pairs],
    }
    if any(each.columns for each in candidates):
        cells["Columns"] = [len(each.columns.columns) if each.columns else np.nan for each in candidates]
    else:
        cells["Prototypes"] = [result.prototypes or np.nan for result in results]
    return Scoreboard(
        candidates,
        criterion,
        pairwise.values,
        sizes,
        seconds,
        pairwise.reference(chosen),
        _table(candidates, cells | {"Size (numbers)": sizes, _TIME: seconds}),
        wording.headline(pairwise),
        wording.sentences(pairwise, chosen),
        wording.remarks(pairwise),
        wording.cautions(pairwise),
        wording.problems(pairwise),
    )


def summary(tables: Sequence[PairwiseTests]) -> Scoreboard:
    candidates, criterion = tables[0].candidates, tables[0].criterion
    values = np.full((3, len(candidates)), np.nan)
    values[0] = means = np.mean([each.values[0] for each in tables], axis=0)
    sizes, seconds = np.mean([_costs(each.contest.results) for each in tables], axis=0)
    wins, losses = wins_and_losses(tables)
    cells = {_mean_heading(criterion): criterion.scale * means, "Wins": wins, "Losses": losses}
    table = _table(candidates, cells | {"Size (numbers)": sizes, _TIME: seconds})
    headline, sentences = f"No method has a result on all {len(tables)} tables", []
    if not np.isnan(means).all():
        best = int(np.nanargmax(criterion.sign * means))
        headline = (
            f"{candidates[best].title} has the {criterion.best} mean {criterion.title} on {len(tables)} tables: "
            f"{criterion.text(means[best])}"
        )
        sentences = [
            "Wins and losses count the clear differences from each other method on each table. "
            "The means are not tested: another choice of tables could give another order."
        ]
    problems = [f"On {each.contest.table.name}, {problem}" for each in tables for problem in wording.problems(each)]
    cautions = [f"{each.contest.table.name}: {caution}" for each in tables for caution in wording.cautions(each)]
    return Scoreboard(
        candidates, criterion, values, sizes, seconds, None, table, headline, sentences, (), cautions, problems
    )


def wins_and_losses(tables: Sequence[PairwiseTests]) -> tuple[Floats, Floats]:
    wins, losses = np.zeros((2, len(tables[0].candidates)))
    for pairwise in tables:
        for at, other in pairwise.differences:
            if pairwise.beats(at, other):
                wins[at] += 1
                losses[other] += 1
    return wins, losses


def shown(column: Column, row: int) -> str:
    """A cell of a scoreboard's table, in the digits that a reader needs."""
    layout, _help = COLUMNS[column.name]
    value = column.values[row]
    if not layout or np.isnan(value):
        return cell_text(column, row)
    return "<0.001" if column.name == _TIME and value < 0.001 else format(value, layout)


def interval_text(criterion: Criterion, low: float, high: float) -> str:
    return "" if np.isnan(low) else between(*(format(criterion.scale * end, criterion.layout) for end in (low, high)))


def _difference_text(criterion: Criterion, difference: AnyDifference) -> str:
    lead, low, high = criterion.difference_texts(difference)
    return f"{lead} ({between(low, high)})"


def _costs(results: Sequence[Result]) -> Floats:
    return np.array([[result.size for result in results], [result.seconds for result in results]], float)


def _table(candidates: Sequence[Candidate], cells: dict[str, ArrayLike]) -> Table:
    columns = (
        Column(name, Kind.NUMERIC, np.array(values, float))
        if COLUMNS[name][0]
        else Column(name, Kind.TEXT, np.array(values, object))
        for name, values in {"Model": [each.title for each in candidates], **cells}.items()
    )
    return Table("comparison", tuple(columns))
