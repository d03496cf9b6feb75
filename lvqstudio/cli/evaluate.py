"""The commands that test: evaluate for a method, and validate for a saved model."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lvqstudio.cli.console import note, progress_bar, say_json, train_model
from lvqstudio.cli.options import (
    JSON,
    MATCH,
    PATH,
    PREVALENCE,
    SUBGROUP,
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

if TYPE_CHECKING:
    from lvqstudio.analysis.scoring.evaluation import Evaluation
    from lvqstudio.data.table import Table

_PREDICTIONS = click.option(
    "--predictions", type=PATH, metavar="OUT.csv", help="Save each tested row's answer and probabilities."
)


@click.command()
@click.argument("file", type=PATH)
@test_options
@JSON
@_PREDICTIONS
@table_options
@role_options
@method_options
@PREVALENCE
@SUBGROUP
def evaluate(
    file: Path,
    testing: ValidationOptions,
    as_json: bool,
    predictions: Path | None,
    reading: TableOptions,
    roles: RoleOptions,
    method: MethodOptions,
    prevalence: float | None,
    subgroup: str | None,
) -> None:
    """Test a method on rows that it has not seen."""
    from lvqstudio.analysis.validation.validation import Validation
    from lvqstudio.model.encoding.features import Feature, pooling_remark
    from lvqstudio.model.task import Task

    _check_predictions(predictions, file, testing.test, method.start, *reading.files)
    table = read_with_roles(reading, roles, file, *testing.ignored)
    recipe = method.recipe(table)
    task = Task.of(table)
    if subgroup is not None and testing.test is None:
        task.table.column(subgroup)  # a slip should not wait for the folds
    validation = Validation(task, recipe, testing.plan(table, reading, file))
    with progress_bar("Testing") as progress:
        for done in validation:
            progress(done / len(validation.folds))
    evaluation = validation.of_folds()
    if not evaluation:
        evaluation = validation.of_model(train_model(table, recipe))
    elif remark := pooling_remark(Feature.of(column, task.measured_rows) for column in task.features):
        note(remark)  # a model of all rows would say this, but none is trained here
    _save_predictions(evaluation, predictions)
    _print(evaluation, table, prevalence, subgroup, as_json)


@click.command()
@click.argument("model_file", metavar="MODEL", type=PATH)
@click.argument("file", type=PATH)
@MATCH
@JSON
@_PREDICTIONS
@table_options
@click.option("--group", metavar="COL", help="The column of subjects, for the intervals. By default it is guessed.")
@PREVALENCE
@SUBGROUP
def validate(
    model_file: Path,
    file: Path,
    match: tuple[str, ...],
    as_json: bool,
    predictions: Path | None,
    reading: TableOptions,
    group: str | None,
    prevalence: float | None,
    subgroup: str | None,
) -> None:
    """Test a saved model, untouched, on another file."""
    from lvqstudio.analysis.validation.external import validate_file
    from lvqstudio.storage.model_file import load_model

    _check_predictions(predictions, model_file, file, *reading.files)
    model = load_model(model_file)
    with progress_bar("Validating") as progress:
        validation = validate_file(model, file, reading, match, group, progress=progress)
    _save_predictions(validation.evaluation, predictions)
    cases = asdict(validation.flow) | {"analysed": validation.flow.analysed}
    _print(validation.evaluation, validation.table, prevalence, subgroup, as_json, cases=cases)


def _check_predictions(output: Path | None, *inputs: Path | None) -> None:
    from lvqstudio.storage.tables import FORMATS, suffix_among

    if output:
        check_output(output, *inputs)
        suffix_among(output, FORMATS)


def _save_predictions(evaluation: "Evaluation", output: Path | None) -> None:
    from lvqstudio.analysis.scoring.answers import answers_table
    from lvqstudio.storage.tables import save_results

    if output:
        with progress_bar("Writing") as progress:
            save_results(answers_table(evaluation), output, progress)
        note(f"Saved {output}.")


def _print(
    evaluation: "Evaluation", table: "Table", prevalence: float | None, subgroup: str | None, as_json: bool, **more: Any
) -> None:
    from lvqstudio.cli.summaries import evaluation_document, print_evaluation

    for caution in evaluation.all_cautions:
        note(caution.text)
    if as_json:
        say_json(evaluation_document(evaluation, table, prevalence, subgroup) | more)
    else:
        print_evaluation(evaluation, prevalence, subgroup)
