"""The encodings of the cases among which Automatic chooses, each given as the settings that lead to it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from lvqstudio.catalogue.settings import Settings
from lvqstudio.engine.arrays import Indices
from lvqstudio.model.task import Task


@dataclass(frozen=True, eq=False)
class Alternative:
    """One way to encode the cases."""

    title: str = ""  # it completes “Trying …” and “Automatic took …”
    settings: Mapping[str, Any] = field(default_factory=dict)
    family: str = ""  # all get one trial, and the best of each family a whole search


# Each gives the alternatives for some training rows, the simplest first, or none if it does not apply to them.
# It leaves alone any setting that the user has fixed.
_SOURCES: list[Callable[[Task, Indices, Settings], list[Alternative]]] = []


def alternatives_for(task: Task, rows: Indices, settings: Settings) -> list[Alternative]:
    """Those of the first source that has any, or else the encoding as it is set."""
    return next(filter(None, (source(task, rows, settings) for source in _SOURCES)), [Alternative()])
