"""The compare command."""

import glob
import os
import signal
import threading
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lvqstudio.catalogue.kinds import CaseKind
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.cli.console import note, progress_bar
from lvqstudio.cli.options import (
    JSON,
    PATH,
    SEED,
    ValidationOptions,
    parse_assignments,
    read_with_roles,
    role_options,
    table_options,
    test_options,
)
from lvqstudio.data.io.table_options import TableOptions
from lvqstudio.data.roles.options import RoleOptions
from lvqstudio.errors import InputError
from lvqstudio.phrases import listed

if TYPE_CHECKING:
    from lvqstudio.analysis.comparison.results import Candidate
    from lvqstudio.analysis.comparison.running import ComparisonRunner
    from lvqstudio.data.table import Table

_ALGORITHM = "--algorithm"
_INTERRUPTED = 130


class _Compare(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Click gives an option one value, so `--algorithm a b` becomes `--algorithm a --algorithm b`."""
        spelled: list[str] = []
        in_list, previous = False, ""
        for word in args:
            is_file = Path(word).suffix[1:].isalpha() or (word not in VARIANTS and Path(word).exists())
            if in_list and not word.startswith("-") and not is_file:
                spelled.append(_ALGORITHM)
            else:
                in_list = previous == _ALGORITHM or word.startswith(f"{_ALGORITHM}=")
            spelled.append(word)
            previous = word
        return super().parse_args(ctx, spelled)


def _expand_wildcards(_context: click.Context, _argument: click.Parameter, given: tuple[Path, ...]) -> tuple[Path, ...]:
    """Windows' shells leave this to the program. Brackets are no wildcards there, and may be part of a name."""
    files: list[Path] = []
    for path in given:
        matches = [] if os.path.lexists(path) else glob.glob(str(path).replace("[", "[[]"))  # noqa: PTH207
        files += sorted(map(Path, matches)) or [path]
    return tuple(files)


@click.command(cls=_Compare)
@click.argument("files", metavar="FILE...", type=PATH, nargs=-1, required=True, callback=_expand_wildcards)
@click.option(
    _ALGORITHM,
    "algorithms",
    metavar="NAME...",
    multiple=True,
    help=f"Any of {', '.join(VARIANTS)}, and the baselines majority, logistic, forest and boosting.",
)
@click.option(
    "--columns",
    "column_sets",
    metavar="NAME=COL,COL",
    multiple=True,
    help="A set of columns to train on; * stands for any letters. May be repeated. A single set is compared with all "
    "columns. The method is then auto, unless others are named.",
)
@click.option(
    "--rank-by",
    type=click.Choice(["auc", "brier", "accuracy"], case_sensitive=False),
    help="The metric of the ranking and the verdicts. By default, AUC with --columns or uneven classes, else accuracy.",
)
@click.option("--sweep", metavar="KEY=V1,V2", multiple=True, help="Try each of these values of one setting.")
@click.option("--set", "assignments", metavar="KEY=VALUE", multiple=True, help="A setting for all. May be repeated.")
@click.option("--no-baselines", is_flag=True, help="Leave out the baselines that are not named.")
@click.option(
    "--reference", metavar="NAME", help="The row to test the others against. By default, the best, or the smallest set."
)
@SEED
@test_options
@table_options
@role_options
@JSON
def compare(
    files: tuple[Path, ...],
    algorithms: tuple[str, ...],
    column_sets: tuple[str, ...],
    rank_by: str | None,
    sweep: tuple[str, ...],
    assignments: tuple[str, ...],
    no_baselines: bool,
    reference: str | None,
    seed: int,
    testing: ValidationOptions,
    reading: TableOptions,
    roles: RoleOptions,
    as_json: bool,
) -> None:
    """Test several methods, or sets of columns, on the same folds."""
    from lvqstudio.analysis.comparison.running import ComparisonRunner
    from lvqstudio.cli.scoreboards import print_comparison
    from lvqstudio.model.task import case_kind

    tests = []
    for file in files:
        if len(files) > 1:
            note(f"Reading {file}")
        table = read_with_roles(reading, roles, file, *testing.ignored)
        tests.append((table, testing.plan(table, reading, file)))
    kinds = {case_kind(table) for table, _ in tests}
    if column_sets:
        candidates = _on_sets(
            _candidates(algorithms or ("auto",), sweep, assignments, False, kinds), column_sets, tests[0][0]
        )
    else:
        candidates = _candidates(algorithms, sweep, assignments, not no_baselines, kinds)
    chosen = None if reference is None else _row_named(reference, candidates)
    comparing = ComparisonRunner(tests, candidates, seed, rank_by or "")
    stopped = _run_until_interrupted(comparing)
    if stopped:
        note("Stopped. These are the rows that had finished.")
    print_comparison(comparing.comparison, chosen, as_json)
    if stopped:
        raise SystemExit(_INTERRUPTED)
    if not any(result.evaluation for contest in comparing.comparison.contests for result in contest.results):
        raise InputError("Every method failed. Mend what their messages name, and compare again.")


def _candidates(
    algorithms: tuple[str, ...],
    sweeps: tuple[str, ...],
    assignments: tuple[str, ...],
    baselines: bool,
    kinds: set[CaseKind],
) -> tuple["Candidate", ...]:
    from lvqstudio.analysis.comparison.candidates import (
        USUAL_METHODS,
        Sweep,
        make_candidates,
        used_settings,
        variants_for,
    )

    if len(sweeps) > 1:
        raise click.UsageError("Give --sweep once: it varies one setting.")
    names = [name for word in algorithms for name in word.lower().replace(",", " ").split()]
    values, sweep = parse_assignments(assignments), None
    for name, typed in parse_assignments(sweeps).items():
        sweep = Sweep.of(name, typed)
    if sweep and sweep.name in values:
        raise click.UsageError(f"Give {sweep.name} to either --set or --sweep.")
    candidates = make_candidates(names or variants_for(USUAL_METHODS, kinds), values, sweep, baselines, kinds)
    for name in sorted(values.keys() - used_settings((each.name for each in candidates), kinds)):
        note(f"None of these methods uses the setting {name} here, so it was left out.")
    return candidates


def _on_sets(methods: tuple["Candidate", ...], texts: tuple[str, ...], table: "Table") -> tuple["Candidate", ...]:
    from lvqstudio.analysis.comparison.candidates import on_each_set
    from lvqstudio.analysis.comparison.column_sets import ColumnSet, all_columns

    sets = [ColumnSet.parse(text, table) for text in texts]
    return on_each_set(methods, sets if len(sets) > 1 else [*sets, all_columns(table)])


def _row_named(name: str, candidates: tuple["Candidate", ...]) -> int:
    found = [at for at, each in enumerate(candidates) if name.lower() in (each.name, each.title.lower())]
    if len(found) != 1:
        titles = listed((each.title for each in candidates), len(candidates))
        raise InputError(f"--reference must name one row, and “{name}” names {len(found)}. The rows are {titles}.")
    return found[0]


def _run_until_interrupted(comparing: "ComparisonRunner") -> bool:
    """Say whether it was stopped. The first Ctrl+C stops it between two steps, and a second one at once."""
    stop = threading.Event()

    def interrupt(*_: object) -> None:
        stop.set()
        signal.signal(signal.SIGINT, before)

    before = signal.signal(signal.SIGINT, interrupt)
    try:
        with progress_bar("Comparing") as progress, closing(iter(comparing)) as shares:
            for share in shares:
                progress(share)
                if stop.is_set():
                    return True
    finally:
        signal.signal(signal.SIGINT, before)
    return False
