"""What `describe` prints."""

from typing import Any

from lvqstudio.cli.console import say, say_columns
from lvqstudio.phrases import listed


def print_description(name: str, description: dict[str, Any]) -> None:
    columns = description["columns"]
    say(f"{name}: {description['rows']:,} rows, {len(columns):,} columns")
    say()
    rows = [
        [column["name"], column["kind"], column["role"], f"{column['missing']:,}", _values(column)]
        for column in columns
    ]
    say_columns([["Column", "Kind", "Role", "Missing", "Values"], *rows], "<<<><")


def _values(column: dict[str, Any]) -> str:
    if "counts" in column:
        return listed(column["counts"], most=4)
    if column.get("mean") is not None:
        return f"mean {column['mean']:.6g} {column['unit']}"
    return f"{column['min']} to {column['max']}" if column.get("min") else ""
