"""Labels that are grades: they have an order, so that a mistake can be near or far."""

from collections.abc import Sequence
from dataclasses import replace

from lvqstudio.data.column import Kind, Role
from lvqstudio.data.table import Table
from lvqstudio.data.values.convert import recoded
from lvqstudio.phrases import listed


def order_labels(table: Table, name: str, labels: Sequence[str]) -> Table:
    """Make a column's labels grades, in this order. Any others follow them."""
    column = table.column(name)
    known = set(column.levels)
    levels = tuple(dict.fromkeys([*(label for label in labels if label in known), *column.levels]))
    if column.kind is not Kind.NOMINAL or (levels == column.levels and column.is_ordered):
        return table
    ordered = replace(column, values=recoded(column.values, column.levels, levels), levels=levels, is_ordered=True)
    table = replace(table.with_columns([ordered]), notes=table.notes)
    return table.having(f"the classes were put in the order {listed(levels)}") if column.role is Role.CLASS else table
