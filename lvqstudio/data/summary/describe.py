"""What was read, as plain values for JSON."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.summary.wild_values import wild_value_notes
from lvqstudio.data.table import Table


def describe(table: Table) -> dict[str, Any]:
    weights = {} if table.weights is None else {"weight_sum": float(table.weights.sum())}
    columns = [_describe_column(column) for column in table.columns]
    notes = [note.text for note in (*table.notes, *wild_value_notes(table))]
    return {"rows": len(table), **weights, "columns": columns, "notes": notes}


def _describe_column(column: Column) -> dict[str, Any]:
    known = column.values[~column.is_missing()]
    entry: dict[str, Any] = {
        "name": column.name,
        "kind": column.kind.value,
        "missing": len(column.values) - len(known),
    }
    if column.kind is Kind.NUMERIC:
        entry["mean"] = _mean(known) if len(known) else None
    elif column.kind is Kind.NOMINAL:
        entry["counts"] = dict(zip(column.levels, column.counts().tolist(), strict=True))
    elif column.kind is Kind.TEXT:
        entry["values"] = column.values.tolist()
    else:
        for key, extreme in (("min", np.min), ("max", np.max)):
            entry[key] = str(np.datetime_as_string(extreme(known), "s")) if len(known) else None
    return entry | {"role": column.role.value, "unit": column.unit}


def _mean(values: NDArray[Any]) -> float:
    with np.errstate(over="ignore", invalid="ignore"):
        result = values.mean(dtype=float)
    return float(result if np.isfinite(result) else (values / len(values)).sum())
