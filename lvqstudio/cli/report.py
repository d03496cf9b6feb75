"""The report command."""

import os
import sys
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from lvqstudio.cli.console import note, progress_bar, say, train_and_test
from lvqstudio.cli.options import (
    PATH,
    PREVALENCE,
    SUBGROUP,
    MethodOptions,
    ReportTests,
    check_output,
    method_options,
    read_with_roles,
    report_test_options,
    role_options,
    table_options,
)
from lvqstudio.data.io.table_options import TableOptions
from lvqstudio.data.roles.options import RoleOptions
from lvqstudio.errors import InputError
from lvqstudio.parallel.progress import run_to_end
from lvqstudio.parallel.time_left import untimed
from lvqstudio.phrases import listed

if TYPE_CHECKING:
    from lvqstudio.analysis.runs.run import Run
    from lvqstudio.report.document import Report

_FILES = {"file", "output"}
_FOR_A_TEST_FILE = {"test", "validate", "match", "group", "prevalence", "subgroup"}
_FOR_A_TEST_FILE |= {each.name for each in fields(TableOptions)}


@click.command()
@click.argument("file", type=PATH)
@click.option("-o", "--output", type=PATH, required=True, metavar="OUT", help="A .pdf, .docx or .html file.")
@report_test_options
@table_options
@role_options
@method_options
@PREVALENCE
@SUBGROUP
@click.option("--learning-curve", is_flag=True, help="Also train on shares of the rows, to see if more would help.")
def report(
    file: Path,
    output: Path,
    testing: ReportTests,
    reading: TableOptions,
    roles: RoleOptions,
    method: MethodOptions,
    prevalence: float | None,
    subgroup: str | None,
    learning_curve: bool,
) -> None:
    """Train and test on a table, and write a report. Given a model file, describe it, and validate it on --test."""
    from lvqstudio.model.encoding.features import pooling_remark
    from lvqstudio.report.content import build_report
    from lvqstudio.report.formats import FORMATS
    from lvqstudio.storage.files import is_model_file, write_bytes
    from lvqstudio.storage.tables import suffix_among

    check_output(output, file, *testing.later_files, method.start, *reading.files)
    suffix = suffix_among(output, FORMATS)
    if is_model_file(file):
        run = _open_model(file, has_tests=bool(testing.later_files))
        run = _validated(run, testing.later_files, reading, testing.match, roles.group)
    else:
        run = _train_and_test(file, testing, reading, roles, method, learning_curve)
        run = _validated(run, testing.validate, TableOptions(), testing.match, None)
    if subgroup is not None:
        _check_subgroup(run, subgroup)
    of_validations = [caution.text for each in run.validations for caution in each.evaluation.all_cautions]
    for text in filter(None, [*run.cautions, *of_validations, pooling_remark(run.model.encoding.inputs)]):
        note(text)
    with progress_bar("Preparing") as progress:
        content = build_report(replace(run, prevalence=prevalence), untimed(progress), subgroup=subgroup)
    write_bytes(output, _draw(content, suffix))
    say(f"Saved {output}: {run.headline}.")
    for validation in run.validations:
        say(f"On {validation.name}: {validation.evaluation.headline}.")


def _open_model(file: Path, has_tests: bool) -> "Run":
    from lvqstudio.analysis.runs.run import Run
    from lvqstudio.storage.model_file import load_model

    context = click.get_current_context()
    allowed = _FILES | _FOR_A_TEST_FILE if has_tests else _FILES
    given = [each for each in context.command.params if each.name not in allowed and _was_given(context, each)]
    if given:
        name = given[0].opts[0]
        if given[0].name in _FOR_A_TEST_FILE:
            raise InputError(f"With a model file, {name} needs --test, the file that it is for.")
        raise InputError(f"A model file is taken as it is, so {name} does not apply. To train and test, give a table.")
    return Run(load_model(file))


def _was_given(context: click.Context, option: click.Parameter) -> bool:
    return context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE


def _validated(
    run: "Run", files: Sequence[Path], reading: TableOptions, match: Sequence[str], group: str | None
) -> "Run":
    from lvqstudio.analysis.validation.external import validate_file

    for path in files:
        with progress_bar("Validating") as progress:
            run = run.with_validation(validate_file(run.model, path, reading, match, group, run.table, progress))
    return run


def _check_subgroup(run: "Run", name: str) -> None:
    """The report itself would pass over such a column in silence."""
    from lvqstudio.analysis.scoring.subgroups import subgroup_columns

    tests = filter(None, [run.evaluation, *(each.evaluation for each in run.validations)])
    names = list(dict.fromkeys(each for test in tests for each in subgroup_columns(test)))
    if name not in names:
        others = f" These can: {listed(names)}." if names else ""
        raise InputError(f"“{name}” cannot divide a report's cases into a few subgroups.{others}")


def _train_and_test(
    file: Path,
    testing: ReportTests,
    reading: TableOptions,
    roles: RoleOptions,
    method: MethodOptions,
    with_curve: bool,
) -> "Run":
    from lvqstudio.analysis.validation.learning_curve import learning_curve

    table = read_with_roles(reading, roles, file, *testing.ignored)
    recipe, plan = method.recipe(table), testing.plan(table, reading, file)
    if with_curve and not recipe.task(table).class_name:
        raise InputError("A learning curve needs classes. Leave --learning-curve out, or name a --class.")
    run = train_and_test(table, recipe, plan)
    with progress_bar("Learning curve") as progress:
        curve = learning_curve(recipe.task(table), recipe, progress) if with_curve else None
    return replace(run, learning=curve)


def _draw(content: "Report", suffix: str) -> bytes:
    from PySide6.QtWidgets import QApplication

    from lvqstudio.report.formats import render_report

    # Elsewhere there is always a display, and the offscreen platform may find no fonts.
    if sys.platform == "linux":
        os.environ.update(QT_QPA_PLATFORM="offscreen", QT_QPA_PLATFORMTHEME="")
    _application = QApplication.instance() or QApplication(["lvqstudio", "-style", "Fusion"])
    with progress_bar("Drawing") as progress:
        return run_to_end(render_report(content, suffix), progress)
