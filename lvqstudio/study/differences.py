"""What tells the runs of a study apart, in a few words each."""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from lvqstudio.analysis.comparison.candidates import in_words
from lvqstudio.analysis.runs.run import Outcome, Run
from lvqstudio.analysis.scoring.metrics import auc_metric
from lvqstudio.analysis.validation.plans import WholeModel
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.data.column import Role
from lvqstudio.data.preparation.conditions import keep_text
from lvqstudio.data.preparation.rows import KeepRows
from lvqstudio.data.preparation.steps import ChooseClass
from lvqstudio.data.roles.assignment import SetRole
from lvqstudio.data.table import RowFilter, Table
from lvqstudio.model.task import case_kind
from lvqstudio.phrases import counted, exact_percent, joined, percent, row_count
from lvqstudio.study.project import Entry

_MOST_NAMED = 3
_LEARNED_FROM = (Role.FEATURE, Role.TEXT, Role.SERIES)
_COLUMNS: WeakKeyDictionary[Table, frozenset[str]] = WeakKeyDictionary()  # the list is refreshed at every click

Facts = dict[tuple[str, str], str]  # by a kind of fact and which of that kind, such as a setting; "" is not shown


@dataclass(frozen=True)
class RunSummary:
    results: list[str]
    differences: list[str]  # from the other runs, the weightiest first
    facts: list[str]  # all, whether they differ or not


def summarise_runs(entries: Sequence[Entry]) -> list[RunSummary]:
    tables = [entry.outcome.table for entry in entries if entry.outcome.table is not None]
    columns = _ColumnTexts(tables)
    facts = [_facts(entry, columns) for entry in entries]
    return [
        RunSummary(_results(entry.outcome), _differences(own, facts), [text for text in own.values() if text])
        for entry, own in zip(entries, facts, strict=True)
    ]


def _differences(own: Facts, everyone: list[Facts]) -> list[str]:
    """A run that knows nothing of a kind of fact, as an opened model of its test, does not make it differ."""
    return [
        text
        for (kind, which), text in own.items()
        if text and any((kind, "") in other and other.get((kind, which)) != text for other in everyone)
    ]


def _results(outcome: Outcome) -> list[str]:
    evaluation, lines = outcome.evaluation, []
    if not evaluation and isinstance(outcome, Run) and outcome.validations:
        evaluation, lines = outcome.validations[0].evaluation, ["External validation"]
    if not evaluation and isinstance(outcome, Run) and outcome.model.tests:
        return ["tested earlier"]
    if not evaluation:
        has_classes = not isinstance(outcome, Run) or outcome.model.has_classes
        return ["stopped" if outcome.stopped else "not tested" if has_classes else "no classes"]
    lines.append(f"Accuracy {percent(evaluation.accuracy)}")
    if not np.isnan(evaluation.auc):
        lines.append(f"{auc_metric(evaluation).name} {evaluation.auc:.3f}")
    if outcome.plan == WholeModel() or not evaluation.is_held_out:
        lines.append("optimistic")
    return [*lines, "stopped"] if outcome.stopped else lines


def _facts(entry: Entry, columns: "_ColumnTexts") -> Facts:
    outcome, run, facts = entry.outcome, entry.run, Facts()

    def add(kind: str, text: str = "", several: Sequence[str] = ()) -> None:
        facts[kind, ""] = text
        facts.update({(kind, each): each for each in several})

    if (table := outcome.table) is not None:
        add("table", table.name)
        add("class", f"class “{table.class_column.name}”" if table.class_column else "")
        add("columns", columns.text(table))
        steps = entry.data.steps if entry.data else ()
        add("filters", several=[_filter_text(step) for step in steps if isinstance(step, RowFilter)])
        add("rows", row_count(len(table)))
        add("group", "".join(f"grouped by “{each.name}”" for each in table.with_role(Role.GROUP)))
        add("steps", several=[step.title for step in steps if not isinstance(step, RowFilter | SetRole | ChooseClass)])
    if run:
        model, recipe = run.model, run.recipe
        title = VARIANTS[model.algorithm].title if model.algorithm in VARIANTS else model.algorithm
        add("method", "" if title in entry.name else title)  # unless it was renamed, the name says it
        if recipe:
            changes = recipe.variant.changes(recipe.settings)
            add("settings", several=[in_words({name: value}) for name, value in changes.items()])
            add("start", "" if recipe.start is None else "continued")
            add("seed", f"seed {recipe.seed}")
        add("edits", "edited" if entry.earlier else "")
        point = model.rule.point
        add("threshold", "" if point.threshold is None else f"threshold {exact_percent(point.threshold)}")
        add("certainty", "" if point.certainty is None else f"least certainty {exact_percent(point.certainty)}")
        add("validations", counted(len(run.validations), "validations") if run.validations else "")
    if outcome.evaluation:
        add("test", outcome.evaluation.method)
    add("size", _size(run) if run else "a baseline")
    return facts


def _filter_text(step: RowFilter) -> str:
    return keep_text(step) if isinstance(step, KeepRows) else step.title


def _size(run: Run) -> str:
    codebook = run.model.codebook
    if lattice := codebook.lattice:
        return f"{lattice.width} × {lattice.height} {codebook.kind.counted_as}"
    return f"{len(codebook):,} {codebook.kind.counted_as}"


class _ColumnTexts:
    """A run's columns by their number, or by name where few differ among the runs on its file."""

    def __init__(self, tables: Sequence[Table]) -> None:
        self._sets: dict[str, set[frozenset[str]]] = {}
        for table in tables:
            self._sets.setdefault(table.name, set()).add(_columns(table))
        self._varying = {name: _varying(*sets) for name, sets in self._sets.items()}

    def text(self, table: Table) -> str:
        own, varying = _columns(table), self._varying[table.name]
        kind = case_kind(table)
        count = counted(len(own), "columns") + ("" if kind.has_columns else f" as {kind}")
        if 0 < len(varying) <= _MOST_NAMED:
            lacking = varying - own
            return f"without {joined(sorted(lacking))}" if lacking else f"with {joined(sorted(varying))}"
        rivals = [other for other in self._sets[table.name] if len(other) == len(own) and other != own]
        if not rivals:
            return count
        telling = sorted({min(own - other) for other in rivals})
        return f"{count} with {joined(telling[:_MOST_NAMED])}"


def _varying(first: frozenset[str], *others: frozenset[str]) -> frozenset[str]:
    return first.union(*others) - first.intersection(*others) if others else frozenset()


def _columns(table: Table) -> frozenset[str]:
    if table not in _COLUMNS:
        _COLUMNS[table] = frozenset(each.name for role in _LEARNED_FROM for each in table.with_role(role))
    return _COLUMNS[table]
