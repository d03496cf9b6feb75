"""The steps of a preparation as plain JSON: a name, and a value for each field. Any of our files can hold them."""

from collections.abc import Mapping
from dataclasses import fields
from enum import StrEnum
from functools import cache
from types import UnionType
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

from lvqstudio.data.preparation import columns, derive, join, recoding, rows, spectra, steps, turn
from lvqstudio.data.preparation.split_ticks import SplitTicks
from lvqstudio.data.roles import case_kinds
from lvqstudio.data.roles.assignment import SetRole
from lvqstudio.data.roles.windows import CutIntoWindows
from lvqstudio.data.summary.checks import LeaveOutDuplicates
from lvqstudio.data.table import Step
from lvqstudio.errors import InputError

Plain = TypeVar("Plain")

# These names, and those of the steps' fields, are keys in files.
STEPS: dict[str, type[Step]] = {
    "choose class": steps.ChooseClass,
    "take no class": steps.TakeNoClass,
    "set role": SetRole,
    "set kind": steps.SetKind,
    "merge labels": steps.MergeLabels,
    "rename labels": steps.RenameLabels,
    "cut into classes": steps.CutIntoClasses,
    "read as dates": steps.ReadAsDates,
    "read as rows": case_kinds.ReadAsRows,
    "read as documents": case_kinds.ReadAsDocuments,
    "read as series": case_kinds.ReadAsSeries,
    "read as sequences": case_kinds.ReadAsSequences,
    "cut into windows": CutIntoWindows,
    "keep sequences apart": case_kinds.KeepSequencesApart,
    "leave out classes": steps.LeaveOutClasses,
    "leave out duplicates": LeaveOutDuplicates,
    "leave out unlabelled": steps.LeaveOutUnlabelled,
    "join": join.Join,
    "turn": turn.Turn,
    "keep rows": rows.KeepRows,
    "leave out rows": rows.LeaveOutRows,
    "leave out region": spectra.LeaveOutRegion,
    "set axis unit": spectra.SetAxisUnit,
    "mark missing": columns.MarkMissing,
    "rename column": columns.RenameColumn,
    "set unit": columns.SetUnit,
    "order labels": columns.OrderLabels,
    "recode columns": recoding.RecodeColumns,
    "derive": derive.Derive,
    "split ticks": SplitTicks,
}


def step_document(step: Any) -> dict[str, Any]:
    """The rows of a join are not in it."""
    return {field.name: getattr(step, field.name) for field in fields(step) if field.compare}


def step_from(name: str, document: Mapping[str, Any]) -> Step:
    try:
        return from_plain(STEPS[name], document)
    except InputError as error:  # its callers say which file is damaged
        raise ValueError(str(error)) from None


def from_plain(cls: type[Plain], document: Mapping[str, Any]) -> Plain:
    """A dataclass of plain values, each checked against its field's annotation. An unknown key is passed over."""
    hints = _annotations(cast(type, cls))
    return cls(**{key: _parse(value, hints[key]) for key, value in document.items() if key in hints})


@cache
def _annotations(cls: type) -> dict[str, Any]:
    return get_type_hints(cls)


def _parse(value: Any, hint: Any) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is UnionType:  # X | None
        return None if value is None else _parse(value, arguments[0])
    if origin is tuple and type(value) is list:
        return tuple(_parse(each, arguments[0]) for each in value)
    if origin is Mapping and type(value) is dict:
        return {key: _parse(each, arguments[1]) for key, each in value.items()}
    if type(value) is hint or (hint is float and type(value) is int) or (origin is None and issubclass(hint, StrEnum)):
        return hint(value)
    raise ValueError("a value is of the wrong kind")
