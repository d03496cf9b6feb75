"""The report command."""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from lvqstudio.cli.console import note, progress_bar, say
from lvqstudio.cli.options import (
    PATH,
    PREVALENCE,
    MethodOptions,
    ValidationOptions,
    check_output,
    method_options,
    read_with_roles,
    role_options,
    table_options,
    test_options,
)
from lvqstudio.data.io.table_options import TableOptions
from lvqstudio.data.roles.options import RoleOptions
from lvqstudio.errors import InputError
from lvqstudio.parallel.progress import run_to_end

if TYPE_CHECKING:
    from lvqstudio.analysis.runs.run import Run
    from lvqstudio.report.document import Report

_FILES = {"file", "output"}


@click.command()
@click.argument("file", type=PATH)
@click.option("-o", "--output", type=PATH, required=True, metavar="OUT", help="A .pdf or .html file.")
@test_options
@table_options
@role_options
@method_options
@PREVALENCE
@click.option("--learning-curve", is_flag=True, help="Also train on shares of the rows, to see if more would help.")
def report(
    file: Path,
    output: Path,
    testing: ValidationOptions,
    reading: TableOptions,
    roles: RoleOptions,
    method: MethodOptions,
    prevalence: float | None,
    learning_curve: bool,
) -> None:
    """Train and test on a table, and write a report. Given a model file, describe that model."""
    from lvqstudio.model.encoding.features import pooling_remark
    from lvqstudio.report.content import build_report
    from lvqstudio.report.formats import FORMATS
    from lvqstudio.storage.files import is_model_file, write_bytes
    from lvqstudio.storage.tables import suffix_among

    check_output(output, file, testing.test, method.start, *reading.files)
    suffix = suffix_among(output, FORMATS)
    run = (
        _open_model(file)
        if is_model_file(file)
        else _train_and_test(file, testing, reading, roles, method, learning_curve)
    )
    for text in filter(None, [*run.cautions, pooling_remark(run.model.encoding.inputs)]):
        note(text)
    with progress_bar("Preparing") as progress:
        content = build_report(replace(run, prevalence=prevalence), progress)
    write_bytes(output, _draw(content, suffix))
    say(f"Saved {output}: {run.headline}.")


def _open_model(file: Path) -> "Run":
    from lvqstudio.analysis.runs.run import Run
    from lvqstudio.storage.model_file import load_model

    context = click.get_current_context()
    if any(context.get_parameter_source(n) is ParameterSource.COMMANDLINE for n in context.params.keys() - _FILES):
        raise InputError("A model file is described as it is, so it takes no options. To train and test, give a table.")
    return Run(load_model(file))


def _train_and_test(
    file: Path,
    testing: ValidationOptions,
    reading: TableOptions,
    roles: RoleOptions,
    method: MethodOptions,
    with_curve: bool,
) -> "Run":
    from lvqstudio.analysis.runs.run import Experiment
    from lvqstudio.analysis.validation.learning_curve import learning_curve

    table = read_with_roles(reading, roles, file, *testing.ignored)
    recipe, plan = method.recipe(table), testing.plan(table, reading, file)
    if with_curve and not recipe.task(table).class_name:
        raise InputError("A learning curve needs classes. Leave --learning-curve out, or name a --class.")
    with progress_bar("Training and testing") as progress:
        experiment = Experiment(table, recipe, plan)
        for step in experiment:
            progress(step.share)
    with progress_bar("Learning curve") as progress:
        curve = learning_curve(recipe.task(table), recipe, progress) if with_curve else None
    return replace(experiment.result(), learning=curve)


def _draw(content: "Report", suffix: str) -> bytes:
    from PySide6.QtWidgets import QApplication

    from lvqstudio.report.formats import render_report

    # Elsewhere there is always a display, and the offscreen platform may find no fonts.
    if sys.platform == "linux":
        os.environ.update(QT_QPA_PLATFORM="offscreen", QT_QPA_PLATFORMTHEME="")
    _application = QApplication.instance() or QApplication(["lvqstudio", "-style", "Fusion"])
    with progress_bar("Drawing") as progress:
        return run_to_end(render_report(content, suffix), progress)
