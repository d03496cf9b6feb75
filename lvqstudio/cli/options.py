"""The options that several commands share, in groups: how the table is read, its roles, the method, and the test."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lvqstudio.catalogue.variants import AUTOMATIC, VARIANTS
from lvqstudio.cli.console import note, read
from lvqstudio.data.io.table_options import TableOptions
from lvqstudio.data.roles.options import RoleOptions
from lvqstudio.errors import InputError

if TYPE_CHECKING:
    from lvqstudio.analysis.validation.plans import Plan
    from lvqstudio.data.table import Table
    from lvqstudio.model.decision import OperatingPoint
    from lvqstudio.model.training.training import Recipe

Command = Callable[..., Any]
PATH = click.Path(path_type=Path)
JSON = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
SEED = click.option(
    "--seed", type=click.IntRange(min=0), default=0, metavar="N", help="The same seed gives the same model and folds."
)
PREVALENCE = click.option(
    "--prevalence",
    type=click.FloatRange(0, 100, min_open=True, max_open=True),
    callback=lambda _context, _option, given: given and given / 100,
    metavar="PERCENT",
    help="Give the PPV and NPV where this percentage of the cases is positive.",
)
SUBGROUP = click.option("--subgroup", metavar="COL", help="Give the metrics for each value of this column too.")
MATCH = click.option(
    "--match",
    metavar="THEIRS=OURS",
    multiple=True,
    help="Match the new file to training: PLT=Platelets for a column, Mass/1000=Mass with a factor, Sex:M=1 for a "
    "label. May be repeated.",
)


def _option_group(name: str, kind: type, *options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """A decorator that adds the options to a command, and hands them to it as one object."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def grouped(**given: Any) -> Any:
            own = kind(**{field.name: given.pop(field.name) for field in fields(kind)})
            return command(**given, **{name: own})

        decorated: Command = grouped
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


def check_output(output: Path, *inputs: Path | None) -> None:
    """Before the work, so that a slip costs no time."""
    from lvqstudio.storage.files import refuse_overwriting

    refuse_overwriting(output, *inputs)
    if not output.parent.is_dir():
        raise InputError(f"There is no folder “{output.parent}”. Make it, or choose another.")


def read_with_roles(reading: TableOptions, roles: RoleOptions, path: Path, *also_ignored: str) -> "Table":
    from lvqstudio.data.summary.checks import warnings

    table = replace(roles, ignore=(*roles.ignore, *also_ignored)).applied(read(path, asked=reading))
    for entry in (*table.notes, *warnings(table)):
        note(entry.text)
    return table


table_options = _option_group(
    "reading",
    TableOptions,
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook. By default it is guessed."),
    click.option("--transpose", is_flag=True, help="The cases are in columns."),
    click.option(
        "--files-as",
        type=click.Choice(["spectra", "recordings", "documents"]),
        help="What the files of a folder are. By default it is guessed.",
    ),
    click.option(
        "--join", metavar="FILE[#SHEET]", multiple=True, help="Add the columns of another table. May be repeated."
    ),
    click.option(
        "--on",
        metavar="COL",
        multiple=True,
        help="The ID to join by, or OURS=THEIRS. By default, the one that both have.",
    ),
    click.option("--repeat-rows", is_flag=True, help="Let a join repeat a row for each of its matches."),
    click.option("--missing", metavar="COL=CODE", multiple=True, help="A code for a missing value. May be repeated."),
    click.option(
        "--keep", metavar='"COL=VALUE"', multiple=True, help="Keep only such rows; also != < <= > >=. May be repeated."
    ),
)

role_options = _option_group(
    "roles",
    RoleOptions,
    click.option("--class", "class_name", metavar="COL", help="The column to predict. By default it is guessed."),
    click.option("--no-class", is_flag=True, help="Take no column as the class, for a map."),
    click.option("--order", metavar="LOW,...,HIGH", help="The classes are grades, in this order. Adds weighted kappa."),
    click.option("--ignore", metavar="COL", multiple=True, help="A column to leave out. May be repeated."),
    click.option("--feature", metavar="COL", multiple=True, help="A column to use too; of free text, its words."),
    click.option("--group", metavar="COL", help="Keep rows with the same value here on one side of every split."),
    click.option("--text", metavar="COL", multiple=True, help="Learn from the words in this column alone."),
    click.option("--sequence", metavar="COL", help="The rows are time points, and this names the sequence of each."),
    click.option("--time", metavar="COL", help="The order of a sequence's time points. By default, that of the rows."),
    click.option("--window", metavar="N", type=int, help="Cut each sequence into windows of N time points."),
    click.option("--series", is_flag=True, help="Read the numeric features of each row as one series."),
)


def parse_assignments(assignments: tuple[str, ...]) -> dict[str, str]:
    values = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"A setting is given as KEY=VALUE, such as epochs=20, not as “{assignment}”.")
        values[name.strip()] = value.strip()
    return values


@dataclass(frozen=True)
class MethodOptions:
    """The options that say what to train."""

    algorithm: str
    seed: int
    assignments: tuple[str, ...]
    start: Path | None
    positive: str | None
    threshold: float | None
    certainty: float | None

    def __post_init__(self) -> None:
        """A slip in a setting should not wait for a long table to be read."""
        VARIANTS[self.algorithm].settings(parse_assignments(self.assignments))
        if self.threshold is not None and self.positive is None:
            raise click.UsageError("--threshold needs --positive, the class that it is for.")

    def recipe(self, table: "Table") -> "Recipe":
        from lvqstudio.model.task import case_kind
        from lvqstudio.model.training.training import Recipe
        from lvqstudio.storage.model_file import load_codebook

        variant, values = VARIANTS[self.algorithm], parse_assignments(self.assignments)
        kind = case_kind(table)
        for name in sorted(values.keys() - variant.uses_on(kind)):
            where = f" on {kind}" if name in variant.uses else ""
            note(f"{variant.title} does not use the setting {name}{where}, so it was left out.")
        start = load_codebook(self.start) if self.start else None
        return Recipe(variant, variant.settings(values), self.seed, start, point=self._point(table))

    def _point(self, table: "Table") -> "OperatingPoint":
        from lvqstudio.model.decision import OperatingPoint
        from lvqstudio.model.task import Task

        positive = None if self.positive is None else Task.of(table).label(self.positive, "positive")
        return OperatingPoint(positive, self.threshold, self.certainty)


method_options = _option_group(
    "method",
    MethodOptions,
    click.option(
        "--algorithm",
        type=click.Choice(list(VARIANTS), case_sensitive=False),
        default=AUTOMATIC.name,
        show_default=True,
        metavar="NAME",
        help=f"One of {', '.join(VARIANTS)}.",
    ),
    SEED,
    click.option("--set", "assignments", metavar="KEY=VALUE", multiple=True, help="A setting. May be repeated."),
    click.option("--start", type=PATH, metavar="CODEBOOK", help="Go on from a model or an exported codebook."),
    click.option("--positive", metavar="CLASS", help="The class to detect."),
    click.option(
        "--threshold", type=click.FloatRange(0, 1), metavar="P", help="Call a row positive from this probability on."
    ),
    click.option(
        "--certainty", type=click.FloatRange(0.5, 1), metavar="P", help="Leave less certain rows than this undecided."
    ),
)


@dataclass(frozen=True)
class ValidationOptions:
    """The options that say how to test."""

    folds: int | None
    repeats: int | None
    leave_one_out: bool
    fold_column: str | None
    test: Path | None
    split: float | None
    match: tuple[str, ...]

    def __post_init__(self) -> None:
        if self.ways > 1:
            raise click.UsageError(
                "Give only one of --folds (with --repeats), --leave-one-out, --fold-column, --test and --split."
            )
        if self.match and not self.later_files:
            raise click.UsageError("--match needs --test, the file that it is for.")

    @property
    def ways(self) -> int:
        """How many ways to test were asked for."""
        ways = self.folds or self.repeats, self.leave_one_out or None, self.fold_column, self.test, self.split
        return sum(way is not None for way in ways)

    @property
    def later_files(self) -> list[Path]:
        return [] if self.test is None else [self.test]

    @property
    def ignored(self) -> list[str]:
        return [] if self.fold_column is None else [self.fold_column]

    def plan(self, table: "Table", reading: TableOptions, file: Path) -> "Plan":
        """For the table that `reading` made of that file."""
        from lvqstudio.analysis.validation import plans
        from lvqstudio.data.matching.second_file import joined_files, read_test_file

        if self.fold_column is not None:
            return plans.FoldColumn(self.fold_column)
        if self.split is not None:
            return plans.Split(self.split)
        if self.test is not None:
            later = read_test_file(table, partial(read, self.test), self.match, joined_files(reading, file))
            return plans.WholeModel(later.test_table())
        if self.leave_one_out:
            return plans.LeaveOneOut()
        return plans.CrossValidation(self.folds or plans.CrossValidation.folds, self.repeats or 1)


@dataclass(frozen=True)
class ReportTests(ValidationOptions):
    """A report has room for external validations beside its own test."""

    validate: tuple[Path, ...]

    @property
    def later_files(self) -> list[Path]:
        return [*super().later_files, *self.validate]


_FOLDS = partial(click.option, "--folds", type=click.IntRange(min=2), metavar="N")
_TESTS = (
    _FOLDS(help="Cross-validate. The default, with 10."),
    click.option("--repeats", type=click.IntRange(min=1), metavar="N", help="Cross-validate this often, on new folds."),
    click.option("--leave-one-out", is_flag=True, help="Hold out each row alone, or each group."),
    click.option("--fold-column", metavar="COL", help="Cross-validate on the folds that this column gives."),
    click.option("--test", type=PATH, metavar="FILE", help="Test on a second file, after training on all rows."),
    MATCH,
    click.option(
        "--split",
        type=click.FloatRange(1, 99),
        metavar="PERCENT",
        help="Train on this percentage of the rows, and test on the rest.",
    ),
)
test_options = _option_group("testing", ValidationOptions, *_TESTS)
optional_test_options = _option_group(
    "testing",
    ValidationOptions,
    _FOLDS(help="Cross-validate too. Without this or another test, none is made."),
    *_TESTS[1:],
)
report_test_options = _option_group(
    "testing",
    ReportTests,
    *_TESTS,
    click.option(
        "--validate", type=PATH, metavar="FILE", multiple=True, help="Add an external validation. May be repeated."
    ),
)
