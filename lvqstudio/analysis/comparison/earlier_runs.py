"""Earlier runs as the rows of a comparison: their recipes and their columns, tested again on its folds."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lvqstudio.analysis.comparison.column_sets import ColumnSet, feature_names
from lvqstudio.analysis.comparison.results import Candidate
from lvqstudio.analysis.runs.run import Outcome, Run
from lvqstudio.data.column import Column, Kind
from lvqstudio.data.table import SequenceLayout, Table, distinct_names
from lvqstudio.errors import InputError
from lvqstudio.phrases import row_count

_PROBED_COLUMNS, _PROBED_ROWS = 25, 2000


def run_candidates(runs: Sequence[tuple[str, Outcome]], table: Table) -> list[Candidate]:
    """From each run's name and outcome. A reject option is left off, since all must answer the same rows."""
    candidates = []
    titles = distinct_names(" ".join(name.split()) for name, _ in runs)
    for title, (_, run) in zip(titles, runs, strict=True):
        if reason := why_not_comparable(run, table):
            raise InputError(f"The run “{title}” cannot be compared on {table.name}. {reason}")
        assert isinstance(run, Run) and run.recipe and run.table is not None
        recipe = replace(run.recipe, point=replace(run.recipe.point, certainty=None))
        variant, columns = recipe.variant, ColumnSet(title, feature_names(run.table))
        candidates.append(Candidate(variant.name, title, recipe.settings, columns, variant.title, recipe, run.table))
    return candidates


def why_not_comparable(run: Outcome, table: Table) -> str:
    if not isinstance(run, Run):
        return "It is a baseline. Tick the baselines instead."
    if run.recipe is None or run.table is None:
        return "It was opened from a file or edited, so its training cannot be repeated in the folds."
    first = run.recipe
    while first.earlier:
        first = first.earlier
    if first.start is not None:
        return "It began from a codebook that may have seen the held-out rows."
    return why_other_cases(run.table, table)


def why_other_cases(own: Table, table: Table) -> str:
    """Empty if both have the same rows in the same order, with the same classes. Their columns may differ."""
    ours, theirs = own.class_column, table.class_column
    if ours is None or theirs is None:
        return "It has no class." if ours is None else "The open table has no class."
    if ours.name != theirs.name:
        return f"It predicts “{ours.name}”, and not “{theirs.name}”."
    if len(own) != len(table):
        return f"It was trained on {row_count(len(own))} of {own.name}, and not on these {len(table):,}."
    shared = [each for each in own.columns if each is not ours and each.name in table.by_name][:_PROBED_COLUMNS]
    probed = slice(None, None, len(own) // _PROBED_ROWS + 1)
    # A few columns may have been corrected or recoded since. Other rows would differ in most.
    if 2 * sum(_are_equal(each, table.column(each.name), probed) for each in shared) < max(len(shared), 1):
        return f"It was trained on other rows, of {own.name}."
    if not _are_equal(ours, theirs, slice(None)):
        return f"The classes of “{ours.name}” have changed since."
    if SequenceLayout.of(own) != SequenceLayout.of(table):
        return "Its rows were gathered into other cases."
    then, now = (np.ones(1) if each.weights is None else each.weights for each in (own, table))
    return "" if np.array_equal(then, now) else "Its rows had other weights."


def _are_equal(one: Column, other: Column, rows: slice) -> bool:
    if (one.kind, one.levels) != (other.kind, other.levels):
        return False
    has_nan = one.kind in (Kind.NUMERIC, Kind.DATE)
    return one.values is other.values or np.array_equal(one.values[rows], other.values[rows], equal_nan=has_nan)
