"""What the commands print. Results go to standard output; notes and progress go to standard error."""

import codecs
import io
import json
import math
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lvqstudio.data.io.table_options import TableOptions

if TYPE_CHECKING:
    from lvqstudio.analysis.runs.run import Run
    from lvqstudio.analysis.validation.plans import Plan
    from lvqstudio.data.options import ReadOptions
    from lvqstudio.data.table import Table
    from lvqstudio.model.model import Model
    from lvqstudio.model.training.training import Recipe

_REDRAW_SECONDS = 0.2
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_IN_ASCII = str.maketrans(
    {"\N{NO-BREAK SPACE}": " ", "“": '"', "”": '"', "‘": "'", "’": "'", "…": "...", "–": "-", "—": "-", "−": "-"}
    | {"×": "x", "≤": "<=", "≥": ">=", "√": "sqrt ", "β": "beta", "θ": "theta"}
)


def allow_any_encoding() -> None:
    """On Windows, output that goes to a file or a pipe is in a code page that lacks most characters."""
    codecs.register_error("lvqstudio.ascii", _in_ascii)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="lvqstudio.ascii")


def _in_ascii(error: UnicodeError) -> tuple[str, int]:
    """Our own signs get plain stand-ins. A table's letters get escapes, which keep its names apart."""
    assert isinstance(error, UnicodeEncodeError)
    lacking = error.object[error.start : error.end].translate(_IN_ASCII)
    return lacking.encode("ascii", "backslashreplace").decode(), error.end


def plain(text: str) -> str:
    """Text from a file must not steer the terminal, and a file's name may hold bytes that are no characters."""
    return _CONTROL_CHARACTERS.sub(lambda match: repr(match[0])[1:-1], text)


def say(text: str = "") -> None:
    click.echo(plain(text))


def note(text: str) -> None:
    click.echo(plain(text), err=True)


def say_json(document: dict[str, Any]) -> None:
    click.echo(json.dumps(document, indent=1, allow_nan=False))


def say_columns(rows: Sequence[Sequence[str]], align: str) -> None:
    """Print rows in columns. `align` holds < or > for each; its last sign serves the rest."""
    cells = [[plain(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    signs = align.ljust(len(widths), align[-1])
    for row in cells:
        say("  ".join(f"{cell:{sign}{width}}" for cell, sign, width in zip(row, signs, widths, strict=True)).rstrip())


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """A function that takes the share done. The bar shows only on a terminal, and only for long work."""
    if not sys.stderr.isatty():
        yield lambda _share: None
        return
    from tqdm import tqdm

    from lvqstudio.parallel.time_left import UNKNOWN, TimeLeft

    share, time_left, ended = UNKNOWN, TimeLeft(time.monotonic()), threading.Event()

    def report(done: float) -> None:
        nonlocal share
        share = done

    def draw() -> None:  # on a thread, since some steps are long and some work reports nothing
        while not ended.wait(_REDRAW_SECONDS):
            time_left.observe(share, now := time.monotonic())
            bar.bar_format = "{desc} {unit}" if math.isnan(share) else "{desc} {percentage:3.0f}% {bar} {unit}"
            bar.unit = time_left.words(now)
            bar.update(0 if math.isnan(share) else min(share, 1) - bar.n)

    with tqdm(total=1.0, desc=label, delay=0.5, miniters=0, leave=False) as bar:
        drawing = threading.Thread(target=draw, daemon=True)
        drawing.start()
        try:
            yield report
        finally:
            ended.set()
            drawing.join()


def read(path: Path, options: "ReadOptions | None" = None, asked: TableOptions | None = None) -> "Table":
    from lvqstudio.data.io.prepared import read_prepared

    with progress_bar("Reading") as progress:
        return read_prepared(path, asked or TableOptions(), options, progress)


def train_and_test(table: "Table", recipe: "Recipe", plan: "Plan") -> "Run":
    from lvqstudio.analysis.runs.run import Experiment
    from lvqstudio.parallel.time_left import UNKNOWN

    with progress_bar("Training and testing") as progress:
        experiment = Experiment(table, recipe, plan)
        for step in experiment:
            progress(step.share if experiment.training.finished else UNKNOWN)
    return experiment.result()


def train_model(table: "Table", recipe: "Recipe") -> "Model":
    from lvqstudio.model.training.pipeline import train

    with progress_bar("Training") as progress:
        model = train(table, recipe, progress)
    if model.remark:
        note(model.remark)
    return model
