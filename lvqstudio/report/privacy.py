"""A report is made to be handed on, so it names no real case."""

import re
from dataclasses import replace

from lvqstudio.analysis.runs.run import Run
from lvqstudio.data.column import Kind, Role
from lvqstudio.data.table import Table
from lvqstudio.data.values.convert import coded

_QUOTED = re.compile("“([^“”]*)”")


def redact_cases(texts: list[str], table: Table) -> list[str]:
    """Blank each quoted cell of an ID, a group, an ignored column or free text, and any that was cut short."""
    quoted = {cell for text in texts for cell in _QUOTED.findall(text)} - table.by_name.keys()
    # A folder's files are named after their cases, and so are those that were left out of the table.
    hidden = {cell for cell in quoted if cell.endswith("…") or table.conventions.files}
    for column in table.columns if quoted else ():
        if column.kind is Kind.TEXT or (column.levels and column.role not in (Role.FEATURE, Role.CLASS)):
            hidden |= quoted.intersection(coded(column)[1])
    hidden -= set(table.class_column.levels if table.class_column else ())
    return [_QUOTED.sub(lambda match: "“…”" if match[1] in hidden else match[0], text) for text in texts]


def redact_prototype_names(run: Run) -> Run:
    return replace(run, model=replace(run.model, names=run.model.public_names))
