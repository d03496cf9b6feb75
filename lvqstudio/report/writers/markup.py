"""The elements as HTML, for a browser and for Qt's text layout alike. The template escapes every text."""

from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, StrictUndefined

from lvqstudio.report.document import printable


@cache
def resource(name: str) -> str:
    return (files("lvqstudio.resources") / "report" / name).read_text("utf-8")


@cache
def _macros() -> Any:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    return environment.from_string(resource("blocks.html")).module


def markup(macro: str, *arguments: object) -> str:
    return printable(str(getattr(_macros(), macro)(*arguments)))
