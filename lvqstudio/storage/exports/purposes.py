"""What a user may want to do with a model, which files serve that, and why a model may be unfit for it."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import NamedTuple

from lvqstudio.errors import InputError
from lvqstudio.model.model import Model
from lvqstudio.storage.exports.calculator_sheets import calculator_sheets
from lvqstudio.storage.exports.graph.encoding import check_encoding
from lvqstudio.storage.exports.privacy import refuse_training_cases


class Purpose(NamedTuple):
    title: str
    description: str
    noun: str  # for the file's name
    suffixes: tuple[str, ...]
    check: Callable[[Model], object]  # raises InputError

    def obstacle(self, model: Model) -> str:
        try:
            self.check(model)
        except InputError as error:
            return str(error)
        return ""


def _check_calculator(model: Model) -> None:
    check_encoding(model.encoding)
    refuse_training_cases(model)


def _check_onnx(model: Model) -> None:
    check_encoding(model.encoding)
    if not find_spec("onnx"):
        raise InputError("It needs the optional package “onnx”: “python -m pip install onnx”.")


PURPOSES = (
    Purpose(
        "Give someone a calculator",
        "One web page that works offline, on a phone too, and says why.",
        "calculator",
        (".html",),
        _check_calculator,
    ),
    Purpose(
        "Calculate in Excel",
        "A workbook whose formulas give the class and the probabilities, with no macros.",
        "calculator",
        (".xlsx",),
        calculator_sheets,
    ),
    Purpose(
        "Put it in an instrument or controller",
        "One C header that needs nothing but the maths library.",
        "model",
        (".h",),
        _check_calculator,
    ),
    Purpose(
        "Use it from another program",
        "An ONNX file, which Python, C#, Java and others can run.",
        "model",
        (".onnx",),
        _check_onnx,
    ),
    Purpose(
        "Get the prototypes as a table",
        "The codebook in your own units: Excel, CSV, ARFF or LVQ_PAK.",
        "codebook",
        (".xlsx", ".csv", ".arff", ".cod"),
        lambda _model: None,
    ),
)
