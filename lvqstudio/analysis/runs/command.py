"""The command line that repeats a run or a validation. It is checked against the files that it names."""

import csv
import io
import os
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import numpy as np

from lvqstudio.analysis.runs.run import Run, ValidationView
from lvqstudio.analysis.validation import plans
from lvqstudio.analysis.validation.external import validate_file
from lvqstudio.catalogue.settings import SETTINGS, as_text
from lvqstudio.data.checksum import checksum
from lvqstudio.data.column import Column, Role
from lvqstudio.data.io.prepared import options_for, read_prepared
from lvqstudio.data.io.reading import read_table
from lvqstudio.data.io.table_options import TableOptions
from lvqstudio.data.matching.later_file import LaterFile
from lvqstudio.data.matching.opening import Read
from lvqstudio.data.matching.second_file import joined_files, read_test_file
from lvqstudio.data.roles.options import RoleOptions
from lvqstudio.data.table import USED_ROLES, Step, Table
from lvqstudio.errors import InputError
from lvqstudio.model.model import Model
from lvqstudio.model.training.training import Recipe
from lvqstudio.parallel.progress import Progress

Options = list[tuple[str, object]]


class NeedsCopy(InputError):
    """No file gives this table any more."""

    def __init__(self, table: Table) -> None:
        super().__init__(
            f"A command needs a file that holds {table.name} as this run saw it, with any changes that you made."
        )
        self.table = table


class NeedsModelFile(InputError):
    def __init__(self) -> None:
        super().__init__("A command needs the model in a file, with the operating point that it has now.")


def command(
    run: Run,
    files: Mapping[Table, Path],
    start: Path | None,
    progress: Progress,
    steps: Sequence[Step] = (),
    match: Sequence[str] = (),
) -> str:
    """`files` says where the training table and any test table are thought to be, and `steps` made the first."""
    if not (run.recipe and run.plan and run.table is not None) or run.model.stopped:
        raise InputError("A command can repeat only a run that was trained to its end and not edited. Train again.")
    if run.recipe.start is not None and not start:
        raise InputError("This run went on from another run, which a command cannot do. Save the project instead.")
    if run.model.is_of_earlier_release and (run.recipe.variant.is_automatic or not run.model.rule.is_plain):
        raise InputError(
            "This run is from an earlier LVQ Studio, whose Automatic and probabilities were different, so a command "
            "would not give its answers. Train again."
        )
    asked, roles, table = _table(run.table, steps, files.get(run.table), progress)
    options = _as_options(asked) + _as_options(roles) + _method(run.recipe, run.model.classes)
    read_test = partial(read_test_file, table, matching=match, joined=joined_files(asked, files[run.table]))
    options += [("start", start and start.resolve()), *_test(run.plan, run.table, files, read_test, progress)]
    options += [("match", text) for text in match]
    return _line("evaluate", [files[run.table]], [*options, _prevalence(run)])


def validation_command(view: ValidationView, model_file: Path, saved: Model, progress: Progress) -> str:
    """For the model that was read from that file."""
    validation, shown = view.validation, view.validation.evaluation
    if saved.rule.point != view.model.rule.point or saved.classes != view.model.classes:
        raise NeedsModelFile
    if not validation.files:
        raise InputError(f"A command needs a file that holds {validation.name}.")
    file, *joined = validation.files
    asked, match = TableOptions(join=tuple(str(path.resolve()) for path in joined)), [*validation.matching.options()]
    group = validation.group.name if validation.group else None
    again = validate_file(saved, file, asked, match, group, progress=progress)
    if again.flow.trained_on is None and validation.flow.trained_on:
        raise InputError(
            f"A model file cannot tell which rows of {file.name} were trained on, so a command would not leave them "
            "out. Save the project instead."
        )
    if checksum(again.table) != checksum(validation.table) or not np.array_equal(again.evaluation.rows, shown.rows):
        raise InputError(f"{file.name} has changed since this validation. Validate on it again.")
    if not np.array_equal(again.evaluation.predicted, shown.predicted):
        raise NeedsModelFile
    options = [*_as_options(asked), *(("match", text) for text in match), ("group", group), _prevalence(view)]
    return _line("validate", [model_file, file], options)


def _prevalence(run: Run) -> tuple[str, object]:
    return "prevalence", run.prevalence and f"{100 * run.prevalence:.12g}"


def _line(name: str, files: Sequence[Path], options: Options) -> str:
    # Joined by =, a value that starts with a dash is not taken for an option.
    words = [f"--{key}" if value is True else f"--{key}={value}" for key, value in options if value is not None]
    return " ".join(["lvqstudio", name, *map(quoted, [*(str(path.resolve()) for path in files), *words])])


def quoted(word: str, windows: bool = os.name == "nt") -> str:
    """For a POSIX shell, or for PowerShell, which also takes curly quotes as quotes."""
    if not windows:
        return shlex.quote(word)
    return word if re.fullmatch(r"[\w=-]+", word) else "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"


def _table(
    table: Table, steps: Sequence[Step], path: Path | None, progress: Progress
) -> tuple[TableOptions, RoleOptions, Table]:
    """The options that make the table of the file, and what they make. A saved copy needs no steps."""
    if path:
        for asked in dict.fromkeys([options_for(table, steps, path), TableOptions()]):
            with suppress(InputError):
                read = read_prepared(path, asked, progress=progress)
                roles = _roles(table, read)
                if checksum(made := roles.applied(read)) == checksum(table):
                    return asked, roles, made
    raise NeedsCopy(table)


def _roles(table: Table, read: Table) -> RoleOptions:
    """Those that give the columns that were read the roles that they have in the table."""
    named = {role: tuple(column.name for column in table.with_role(role)) for role in Role}
    first = {role: names[0] if names else None for role, names in named.items()}
    used = {name for role in USED_ROLES for name in named[role]}
    kept = named[Role.FEATURE] + named[Role.SERIES]
    roles = RoleOptions(
        first[Role.CLASS],
        group=first[Role.GROUP],
        text=named[Role.TEXT],
        sequence=first[Role.SEQUENCE],
        time=first[Role.TIME],
        window=next((column.window for column in table.with_role(Role.SEQUENCE) if column.window), None),
    )
    guessed = roles.applied(read)
    return replace(
        roles,
        ignore=tuple(c.name for c in guessed.columns if c.role in USED_ROLES and c.name not in used),
        feature=tuple(name for name in kept if guessed.column(name).role is not Role.FEATURE),
        series=bool(named[Role.SERIES]),
        order=_order(table.class_column, guessed.class_column),
    )


def _order(column: Column | None, as_read: Column | None) -> str | None:
    if not (column and as_read and column.is_ordered) or (as_read.is_ordered and as_read.levels == column.levels):
        return None
    csv.writer(line := io.StringIO(), lineterminator="").writerow(column.levels)
    return line.getvalue()


def _as_options(group: TableOptions | RoleOptions) -> Options:
    options: Options = []
    for name, value in asdict(group).items():
        values = value if isinstance(value, tuple) else [value]
        options += [(name.removesuffix("_name").replace("_", "-"), each) for each in values if each]
    return options


def _method(recipe: Recipe, classes: tuple[str, ...]) -> Options:
    variant, point = recipe.variant, recipe.point
    changed = variant.changes(recipe.settings)
    texts = {name: as_text(SETTINGS[name], value) for name, value in changed.items()}
    if variant.settings(texts) != variant.settings(changed):
        raise InputError("A class's name cannot be written in a setting of a command. Rename the class.")
    return [
        ("algorithm", variant.name),
        *(("set", f"{name}={text}") for name, text in texts.items()),
        ("seed", recipe.seed),
        ("positive", None if point.positive is None else classes[point.positive]),
        ("threshold", point.threshold),
        ("certainty", point.certainty),
    ]


def _test(
    plan: plans.Plan,
    table: Table,
    files: Mapping[Table, Path],
    read_test: Callable[[Read], LaterFile],
    progress: Progress,
) -> Options:
    match plan:
        case plans.CrossValidation(folds, repeats):
            return [("folds", folds), ("repeats", repeats if repeats > 1 else None)]
        case plans.LeaveOneOut():
            return [("leave-one-out", True)]
        case plans.FoldColumn(name):
            return [("fold-column", name)]
        case plans.Split(share):
            return [("split", f"{share:.12g}")]
    if plan.table is None:
        return [("test", files[table].resolve())]
    with suppress(InputError):
        if path := files.get(plan.table):
            later = read_test(partial(read_table, path, progress=progress))
            if _holds(later.test_table(), plan.table):
                return [("test", path.resolve())]
    raise NeedsCopy(plan.table)


def _holds(read: Table, table: Table) -> bool:
    """A test table's own roles do not matter, since the model names the columns that it needs."""
    return checksum(read, by_role=False) == checksum(table, by_role=False)
