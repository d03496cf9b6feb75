"""The key "preparation" of a model file: what it takes to read a later file as the training file was read."""

import math
from dataclasses import fields, replace
from typing import Any

from lvqstudio.data.matching.distributions import SHARES
from lvqstudio.data.matching.schema import Schema, Source
from lvqstudio.data.options import Conventions, DetectionLimit
from lvqstudio.storage.steps import STEPS, from_plain, step_document, step_from

_STEP_NAMES = {cls: name for name, cls in STEPS.items()}
_PLAIN_KEYS = ("inputs", "class_name", "sequence", "names", "missing", "keep_footer")


def schema_entry(schema: Schema) -> dict[str, Any]:
    return {
        **{key: _listed(getattr(schema, key)) for key in _PLAIN_KEYS},
        "conventions": _entry(schema.conventions),
        "sources": [_entry(source) | {"kind": source.kind} for source in schema.sources],
        "steps": [{"step": _STEP_NAMES[type(step)], **step_document(step)} for step in schema.steps],
    }


def schema_from(entry: dict[str, Any], detection_limit: DetectionLimit) -> Schema:
    if unknown := [step["step"] for step in entry["steps"] if step["step"] not in STEPS]:
        raise ValueError(f"this version does not know the step “{unknown[0]}”")
    sources = tuple(from_plain(Source, source) for source in entry["sources"])
    for source in sources:
        numbers = [*source.quantiles, *source.shares.values(), source.lowest or 0, source.highest or 0]
        is_whole = len(source.quantiles) in (0, len(SHARES)) and (source.lowest is None) == (source.highest is None)
        if not (is_whole and all(map(math.isfinite, numbers))):
            raise ValueError(f"the summary of column {source.name} is incomplete")
    return replace(
        from_plain(Schema, {"sources": [], **{key: entry[key] for key in _PLAIN_KEYS}}),
        sources=sources,
        steps=tuple(step_from(step["step"], step) for step in entry["steps"]),
        conventions=from_plain(Conventions, entry["conventions"]),
        detection_limit=detection_limit,
    )


def _entry(record: Source | Conventions) -> dict[str, Any]:
    """Without the fields that are empty."""
    values = {field.name: _listed(getattr(record, field.name)) for field in fields(record)}
    return {key: value for key, value in values.items() if value not in (None, "", [], {})}


def _listed(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value
