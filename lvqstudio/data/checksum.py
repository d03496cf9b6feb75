"""A fingerprint of what a model learns from, whatever file it came in."""

import hashlib
import json

import numpy as np

from lvqstudio.data.column import Kind
from lvqstudio.data.table import USED_ROLES, Table
from lvqstudio.data.values.convert import as_numbers, coded


def checksum(table: Table, by_role: bool = True) -> str:
    """The SHA-256 of the weights and the columns. With `by_role`, IDs and ignored columns do not count."""
    digest = hashlib.sha256()
    parts = [table.with_role(role) for role in USED_ROLES] if by_role else [table.columns]
    for part, columns in enumerate(parts):
        for column in columns:
            if column.kind in (Kind.NUMERIC, Kind.DATE):
                numbers = as_numbers(column)
                # One bit pattern for every NaN, and for 0 and -0.
                labels, values = [], np.where(np.isnan(numbers), np.nan, numbers + 0.0).astype("<f8")
            else:
                codes, distinct = coded(column)
                labels, values = list(distinct), codes.astype("<i8")
            digest.update(json.dumps([column.name, part, labels]).encode())
            digest.update(values.data)
            if column.window:
                digest.update(f"windows of {column.window}".encode())
    if table.weights is not None:
        digest.update(table.weights.astype("<f8").data)
    return digest.hexdigest()
