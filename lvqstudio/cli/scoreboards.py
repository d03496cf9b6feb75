"""A comparison as text or JSON."""

from typing import Any

import numpy as np

from lvqstudio.analysis.comparison import wording
from lvqstudio.analysis.comparison.criteria import ACCURACY, AUC, BRIER, CRITERIA
from lvqstudio.analysis.comparison.pairwise_tests import PairwiseTests, pairwise_tests
from lvqstudio.analysis.comparison.results import Comparison
from lvqstudio.analysis.comparison.scoreboard import Scoreboard, scoreboard, shown, summary, wins_and_losses
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.cli.console import say, say_columns, say_json
from lvqstudio.data.checksum import checksum
from lvqstudio.data.column import Kind
from lvqstudio.model.json_values import for_json
from lvqstudio.model.task import case_kind

_ENDINGS = "", "_interval", "_difference", "_difference_interval"
_ACCURACY_KEYS = (
    *("accuracy", "accuracy_interval", "difference", "difference_interval"),
    *("p_t_test", "p_mcnemar", "p_t_test_holm", "p_mcnemar_holm"),
)


def print_comparison(comparison: Comparison, chosen: int | None, as_json: bool) -> None:
    tables = pairwise_tests(comparison)
    if as_json:
        documents = [_table_document(pairwise, chosen) for pairwise in tables]
        say_json(
            {
                "seed": comparison.seed,
                "ranked_by": tables[0].criterion.name,
                "tables": documents,
                "summary": _summary_document(tables),
            }
        )
        return
    boards = [(pairwise.contest.table.name, scoreboard(pairwise, chosen)) for pairwise in tables]
    if len(tables) > 1:
        boards.append(("All tables", summary(tables)))
    for at, (name, board) in enumerate(boards):
        if at:
            say()
        _print_board(name, board)


def _print_board(name: str, board: Scoreboard) -> None:
    columns = board.table.columns
    say(f"{name}: {board.headline}")
    say()
    rows = ([shown(column, row) for column in columns] for row in board.ranking.tolist())
    align = "".join(">" if column.kind is Kind.NUMERIC else "<" for column in columns)
    say_columns([[column.name for column in columns], *rows], align)
    say()
    for sentence in (*board.sentences, *board.remarks, *board.cautions, *board.problems):
        say(sentence)


def _table_document(pairwise: PairwiseTests, chosen: int | None) -> dict[str, Any]:
    table, by_criterion = (
        pairwise.contest.table,
        {criterion: pairwise.by(criterion) for criterion in pairwise.possible_criteria},
    )
    rows = []
    for at in range(len(pairwise.candidates)):
        reference = pairwise.reference_of(at, chosen)
        row = _row_document(pairwise, at, reference) | _accuracy_document(by_criterion[ACCURACY], at, reference)
        for criterion in (AUC, BRIER):
            found = _criterion_document(by_criterion.get(criterion), at, reference)
            row |= dict(zip((criterion.name + ending for ending in _ENDINGS), found, strict=True))
        rows.append(row)
    return {
        "name": table.name,
        "class": table.class_column and table.class_column.name,
        "checksum": checksum(table),
        "reference": _title(pairwise, pairwise.reference(chosen)),
        "verdict": [f"{wording.headline(pairwise)}.", *wording.sentences(pairwise, chosen)],
        "cautions": [*wording.remarks(pairwise), *wording.cautions(pairwise)],
        "rows": rows,
    }


def _title(pairwise: PairwiseTests, at: int | None) -> str | None:
    return None if at is None else pairwise.candidates[at].title


def _row_document(pairwise: PairwiseTests, at: int, reference: int | None) -> dict[str, Any]:
    candidate, result = pairwise.candidates[at], pairwise.contest.results[at]
    kind = case_kind(pairwise.contest.table)
    return {
        "algorithm": candidate.name,
        "title": candidate.title,
        "settings": candidate.settings and VARIANTS[candidate.name].values(candidate.settings, kind),
        "set": candidate.columns and candidate.columns.name,
        "columns": candidate.columns and candidate.columns.columns,
        "size": result.size,
        "prototypes": result.prototypes,
        "seconds": result.seconds,
        "reference": _title(pairwise, reference),
        "verdict": pairwise.verdict(at, reference),
        "problem": result.problem or None,
    }


def _criterion_document(tests: PairwiseTests | None, at: int, reference: int | None) -> tuple[Any, ...]:
    """The value and the difference, each followed by its interval."""
    if tests is None:
        return None, [None, None], None, None
    factor = _json_factor(tests)
    value, *interval = for_json(factor * tests.values[:, at])
    if reference is None or not (difference := tests.differences.get((at, reference))):
        return value, interval, None, None
    return value, interval, factor * difference.lead, [factor * end for end in difference.interval]


def _json_factor(tests: PairwiseTests) -> float:
    """In JSON the Brier score is always summed over the classes, as that of evaluate is."""
    return (
        1 / BRIER.share_of_sum(tests.tested[tests.best]) if tests.criterion is BRIER and tests.best is not None else 1
    )


def _accuracy_document(tests: PairwiseTests, at: int, reference: int | None) -> dict[str, Any]:
    p_values: list[Any] = [None] * 4
    if reference is not None and (at, reference) in tests.differences:
        plain, holm = tests.p_values(at, reference)
        p_values = [for_json(p) for p in (plain.t_test, plain.mcnemar, holm.t_test, holm.mcnemar)]
    return dict(zip(_ACCURACY_KEYS, (*_criterion_document(tests, at, reference), *p_values), strict=True))


def _summary_document(tables: list[PairwiseTests]) -> list[dict[str, Any]]:
    rows = [
        {"algorithm": each.name, "title": each.title, "wins": int(wins), "losses": int(losses)}
        for each, wins, losses in zip(tables[0].candidates, *wins_and_losses(tables), strict=True)
    ]
    for criterion in CRITERIA.values():
        means = [None] * len(rows)
        if all(criterion in each.possible_criteria for each in tables):
            tested = [each.by(criterion) for each in tables]
            means = for_json(np.mean([_json_factor(each) * each.values[0] for each in tested], axis=0))
        for row, mean in zip(rows, means, strict=True):
            row[f"mean_{criterion.name}"] = mean
    return rows
