"""The table of the columns in words: a line for each column on the Data page, or for each category in a report."""

import math
from dataclasses import dataclass

import numpy as np

from lvqstudio.analysis.columns.statistics import ColumnStatistics, Counts
from lvqstudio.analysis.prototypes.ranking import importance_help
from lvqstudio.data.column import Column, Kind
from lvqstudio.data.summary.columns import dates_of
from lvqstudio.data.table import Table, distinct_names
from lvqstudio.data.values.dates import date_texts
from lvqstudio.engine.arrays import Floats
from lvqstudio.phrases import amount, between

SUMMARY_HELP = "Median (first to third quartile), or count (percentage of the rows that have a value)."
_LEVELS_IN_A_CELL = 4
_MOST_CELLS = 150_000  # of summaries; beyond this only the largest classes get a column


def auc_help(classes: int) -> str:
    several = (
        " With more than two classes, it is that of the class which the column sets apart most clearly, against all "
        "the others. Picking that class flatters the AUC, so its interval is widened (Bonferroni)."
    )
    return (
        "How well the column alone tells the classes apart, in the rows that have a value: 0.5 is chance and 1 is "
        "perfect. For three or more categories it is cross-validated (leave-pair-out), so that many categories gain "
        f"nothing by their number, and it can fall below 0.5.{several if classes > 2 else ''} The interval does not "
        "allow for the number of columns: of many that tell nothing, one in twenty will seem to."
    )


def headings(statistics: ColumnStatistics) -> list[str]:
    """For all rows, and then for each class."""
    names = ["All", *statistics.classes]
    return [f"{name} (n = {amount(size)})" for name, size in zip(names, statistics.sizes.tolist(), strict=False)]


def characteristics(statistics: ColumnStatistics, at: int, most_levels: int = 12) -> list[tuple[str, list[str]]]:
    """A column's lines in a paper's table, each a label and a cell under each of `headings`.

    Numbers have one line, with no label. Categories have one each, and the rarest share the last.
    """
    summary, parts = statistics.summaries[at], range(len(statistics.classes) + 1)
    if summary is None:
        return []
    if not isinstance(summary, Counts):
        return [("", [_quartiles_text(summary[part], statistics.columns[at].kind) for part in parts])]
    summary = _commonest(summary, most_levels)
    totals = summary.counts.sum(axis=1)
    return [
        (level, [_count_text(counts[part], totals[part]) for part in parts])
        for level, counts in zip(summary.levels, summary.counts.T, strict=True)
    ]


def auc_text(statistics: ColumnStatistics, at: int) -> str:
    """0.81 (0.74–0.87)"""
    value = statistics.aucs.values[at]
    return "" if np.isnan(value) else f"{value:.2f} ({_interval_text(statistics, at)})"


def direction(statistics: ColumnStatistics, at: int) -> str:
    """Such as “higher in sick”, or “male: more in sick”."""
    aucs, summary = statistics.aucs, statistics.summaries[at]
    if np.isnan(aucs.values[at]):
        return ""
    name, sign = statistics.classes[aucs.label[at]], aucs.sign[at]
    name = f"class {name}" if name.isdecimal() else name
    if not isinstance(summary, Counts):
        return f"{'higher' if sign > 0 else 'lower'} in {name}" if sign else ""
    if sign:
        return f"{summary.levels[1]}: {'more' if sign > 0 else 'less'} often in {name}"
    return f"{name} against the rest" if len(statistics.classes) > 2 and len(summary.levels) > 2 else ""


@dataclass(frozen=True, eq=False)
class ColumnTable:
    """A line for each column. Cells that are text but stand for numbers have keys to be sorted by."""

    table: Table
    sort_keys: dict[str, Floats]
    help: dict[int, str]  # by position
    caption: str
    has_importance: bool

    @classmethod
    def of(cls, statistics: ColumnStatistics) -> "ColumnTable":
        lines, aucs = range(len(statistics.columns)), statistics.aucs
        parts: list[tuple[str, list[str] | None, Floats | None, str]] = []  # title, texts, numbers, help
        parts.append(("Column", [column.title for column in statistics.columns], None, ""))
        if statistics.classes:
            help = auc_help(len(statistics.classes))
            parts.append(("AUC", None, aucs.values, help))
            parts.append(("95 % CI", [_interval_text(statistics, at) for at in lines], aucs.ends[0], help))
        if statistics.importance is not None:
            parts.append(("Importance (%)", None, 100 * statistics.importance, importance_help()))
        if statistics.kept is not None:
            help = "In how many folds of the selected run's test the model kept the column."
            parts.append((f"Folds kept (of {statistics.folds})", None, statistics.kept, help))
        if statistics.classes:
            parts.append(("Direction", [direction(statistics, at) for at in lines], None, "What the AUC is of."))
        titles = headings(statistics)
        largest = np.argsort(-statistics.sizes[: len(titles)], kind="stable")[: max(_MOST_CELLS // len(lines), 4)]
        for part in sorted(largest.tolist(), key=lambda part: part or len(titles)):
            texts, keys = zip(*(_cell(statistics, at, part) for at in lines), strict=True)
            parts.append((titles[part], list(texts), np.array(keys), SUMMARY_HELP))
        parts.append(("Missing", None, statistics.missing[:, 0], "Missing values, in the rows that are summarised."))
        columns, sort_keys, helps = [], {}, dict[int, str]()
        for name, (_, cells, numbers, help) in zip(distinct_names(part[0] for part in parts), parts, strict=True):
            if cells is None:
                columns.append(Column(name, Kind.NUMERIC, np.asarray(numbers)))
            else:
                columns.append(Column(name, Kind.TEXT, np.array([cell or None for cell in cells], object)))
                if numbers is not None:
                    sort_keys[name] = numbers
            helps[len(helps)] = help or name
        caption = "Median (quartiles), or count (%)."
        if len(statistics.classes) > 2:
            caption += " AUC: of the class that stands out most, against the rest."
        if len(largest) < len(titles):
            caption += f" Only the {len(largest) - 1} largest classes are listed."
        return cls(Table("columns", tuple(columns)), sort_keys, helps, caption, statistics.importance is not None)


def _cell(statistics: ColumnStatistics, at: int, part: int) -> tuple[str, float]:
    """The text, and the median or the first share that it shows."""
    summary = statistics.summaries[at]
    if summary is None:
        return "", np.nan
    if not isinstance(summary, Counts):
        return _quartiles_text(summary[part], statistics.columns[at].kind), summary[part, 1]
    summary = _commonest(summary, _LEVELS_IN_A_CELL)
    counts = summary.counts[part].tolist()
    if not (total := sum(counts)):
        return "", np.nan
    shown = list(zip(summary.levels, counts, strict=True))[len(counts) == 2 :]  # of two, one implies the other
    return "; ".join(f"{level}: {_count_text(count, total)}" for level, count in shown), shown[0][1] / total


def _commonest(summary: Counts, most: int) -> Counts:
    if len(summary.levels) <= most:
        return summary
    order = np.argsort(-summary.counts[0], kind="stable")
    kept, others = np.sort(order[: most - 1]), order[most - 1 :]
    levels = (*(summary.levels[at] for at in kept.tolist()), f"{len(others):,} others")
    return Counts(levels, np.column_stack([summary.counts[:, kept], summary.counts[:, others].sum(axis=1)]))


def _count_text(count: float, total: float) -> str:
    return f"{amount(count)} ({100 * count / total:.1f}\N{NO-BREAK SPACE}%)" if total else ""


def _interval_text(statistics: ColumnStatistics, at: int) -> str:
    low, high = statistics.aucs.ends[:, at].tolist()
    return "" if np.isnan(statistics.aucs.values[at]) else between(f"{low:.2f}", f"{high:.2f}")


def _quartiles_text(quartiles: Floats, kind: Kind) -> str:
    low, median, high = numbers = quartiles.tolist()
    if math.isnan(median):
        return ""
    texts = date_texts(dates_of(quartiles), "D") if kind is Kind.DATE else _number_texts(numbers, high - low)
    return f"{texts[1]} ({texts[0]} to {texts[2]})"


def _number_texts(numbers: list[float], spread: float) -> list[str]:
    """With the same decimals: three digits of the median, or as many more as tell the quartiles apart."""
    size = max(abs(numbers[1]), spread / 10)
    if size and not 1e-4 < size < 1e12:
        return [f"{each:.4g}" for each in numbers]
    decimals = max(2 - math.floor(math.log10(min(size, 10 * spread or size) or 100)), 0)
    texts = [f"{each:z.{decimals}f}" for each in numbers]
    while decimals and all(text.endswith("0") for text in texts):
        decimals -= 1
        texts = [text[:-1].removesuffix(".") for text in texts]
    return texts
