"""The sub-commands."""

import atexit
import gc
from functools import partial
from pathlib import Path
from typing import Any

import click

from lvqstudio import __version__
from lvqstudio.cli.compare import compare
from lvqstudio.cli.console import note, progress_bar, read, say, say_json, train_and_test, train_model
from lvqstudio.cli.evaluate import evaluate, validate
from lvqstudio.cli.options import (
    JSON,
    MATCH,
    PATH,
    MethodOptions,
    ValidationOptions,
    check_output,
    method_options,
    optional_test_options,
    read_with_roles,
    role_options,
    table_options,
)
from lvqstudio.cli.report import report
from lvqstudio.data.io.extensions import EXTENSIONS, PROJECT_SUFFIX
from lvqstudio.data.io.table_options import TableOptions
from lvqstudio.data.roles.options import RoleOptions
from lvqstudio.errors import NOT_ENOUGH_MEMORY, InputError, MatchError


class _Program(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        is_file = args[0] not in self.commands and (Path(args[0]).suffix or Path(args[0]).exists())
        return ("window", window, args) if is_file else super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            first, *rest = _with_options(error) if isinstance(error, MatchError) else [str(error)]
            for line in (f"Error: {first}", *rest):
                note(line)
            ctx.exit(2)
        except MemoryError:
            note(f"Error: {NOT_ENOUGH_MEMORY}")
            ctx.exit(2)


@click.group(
    cls=_Program,
    invoke_without_command=True,
    subcommand_metavar="[FILE | COMMAND [ARGS]...]",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="LVQ Studio")
@click.pass_context
def lvqstudio(ctx: click.Context) -> None:
    """Learning Vector Quantization. With no command, open the window, with a table, model or project."""
    if ctx.invoked_subcommand is None:
        ctx.invoke(window)
    elif ctx.invoked_subcommand != "window":
        # A command makes little garbage. Searching the libraries' objects for it would take a fifth of a short run.
        ctx.call_on_close(partial(gc.set_threshold, *gc.get_threshold()))
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)


@click.command()
@click.argument("file", type=PATH, required=False)
def window(file: Path | None) -> None:
    from lvqstudio.gui.shell.application import launch

    raise SystemExit(launch(file))


@lvqstudio.command()
@click.argument("file", type=PATH)
@table_options
@JSON
def describe(file: Path, reading: TableOptions, as_json: bool) -> None:
    """Say how a table is read."""
    from lvqstudio.cli.descriptions import print_description
    from lvqstudio.data.summary.describe import describe

    table = read(file, asked=reading)
    with progress_bar("Summarising"):
        description = describe(table)
    if as_json:
        say_json(description)
        return
    print_description(file.name, description)
    for text in description["notes"]:
        note(text)


@lvqstudio.command()
@click.argument("file", type=PATH)
@click.option("-o", "--output", type=PATH, required=True, metavar="MODEL", help="The model file, NAME.lvq.json.")
@table_options
@role_options
@method_options
@optional_test_options
def train(
    file: Path,
    output: Path,
    reading: TableOptions,
    roles: RoleOptions,
    method: MethodOptions,
    testing: ValidationOptions,
) -> None:
    """Train on all rows of a table, and save the model, with the results of any test for a calculator to state."""
    from lvqstudio.storage.model_file import save_model

    check_output(output, file, *testing.later_files, *reading.files)
    if output.name.lower().endswith((*EXTENSIONS, PROJECT_SUFFIX, ".onnx")):
        raise InputError(f"{output.name} is no name for a model. End it in .lvq.json; “export” writes other formats.")
    table = read_with_roles(reading, roles, file, *testing.ignored)
    recipe = method.recipe(table)
    if testing.ways:
        from lvqstudio.report.performance import tested_model

        if not recipe.task(table).has_classes:
            raise InputError("A test needs classes. Leave its option out, or name a --class.")
        run = train_and_test(table, recipe, testing.plan(table, reading, file))
        for text in run.cautions:
            note(text)
        say(f"{run.headline}.")
        model = tested_model(run)
    else:
        model = train_model(table, recipe).with_fingerprints(recipe.task(table)).with_schema(table)
    with progress_bar("Saving"):  # which first calibrates the probabilities
        save_model(model, output)
    classes = f"for {len(model.classes)} classes of “{model.class_name}”" if model.has_classes else "with no classes"
    say(f"Saved {output}: {len(model.codebook)} prototypes {classes}.")


@lvqstudio.command()
@click.argument("model_file", metavar="MODEL", type=PATH)
@click.argument("file", type=PATH)
@click.option("-o", "--output", type=PATH, required=True, metavar="OUT.csv", help="Where to write the predictions.")
@MATCH
@table_options
def predict(model_file: Path, file: Path, output: Path, match: tuple[str, ...], reading: TableOptions) -> None:
    """Classify the rows of a table with a saved model."""
    from lvqstudio.analysis.explanation.file_predictions import FilePredictions
    from lvqstudio.data.matching.later_path import read_later_path
    from lvqstudio.data.matching.problems import match_error
    from lvqstudio.storage.model_file import load_model
    from lvqstudio.storage.tables import FORMATS, save_results, suffix_among

    check_output(output, model_file, file, *reading.files)
    suffix_among(output, FORMATS)
    model = load_model(model_file)
    with progress_bar("Reading") as progress:
        later = read_later_path(model.file_schema, file, reading, match, progress)
    with progress_bar("Predicting") as progress:
        predictions = FilePredictions.of(model, later, progress=progress)
    if later.doubts:
        for line in _with_options(match_error(later.typed, later.doubts, later.schema)):
            note(line)
    for text in predictions.notes:
        note(text)
    with progress_bar("Writing") as progress:
        save_results(predictions.saved, output, progress)
    say(f"Saved {output}: {predictions.summary}")


@lvqstudio.command()
@click.argument("model_file", metavar="MODEL", type=PATH)
@click.option("-o", "--output", type=PATH, required=True, metavar="OUT", help="The file to write.")
def export(model_file: Path, output: Path) -> None:
    """Write a model as a calculator, as code, or as a table of prototypes.

    \b
    The ending of OUT chooses:
      .html            a calculator that works offline in any browser
      .xlsx            a workbook that calculates, and shows the whole model
      .h               a C header, for an instrument or a controller
      .onnx            a model for another program to run
      .csv .arff .cod  the prototypes, in the table's own units
    """
    from lvqstudio.storage.exports import export_codebook
    from lvqstudio.storage.model_file import load_model

    check_output(output, model_file)
    model = load_model(model_file)
    with progress_bar("Exporting"):
        notes = export_codebook(model, output)
    for text in notes:
        note(text)
    say(f"Saved {output}: {len(model.codebook)} prototypes.")


for _command in (evaluate, validate, compare, report):
    lvqstudio.add_command(_command)


def _with_options(error: MatchError) -> list[str]:
    from lvqstudio.analysis.runs.command import quoted

    return error.lines(" ".join(f"--match {quoted(option)}" for option in error.options))
