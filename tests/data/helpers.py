import shutil
from pathlib import Path

import pytest

from lvqstudio.data.column import Kind

WEKA_JAR = Path("/usr/share/java/weka.jar")
WEKA_EXAMPLES = Path("/usr/share/doc/weka/examples").absolute()
needs_weka = pytest.mark.skipif(not (WEKA_JAR.exists() and shutil.which("java")), reason="Weka is not installed")


def cells(column):
    """A column as plain values, with None for a gap."""
    values = column.values.tolist()
    if column.kind is Kind.NOMINAL:
        values = [column.levels[code] if code >= 0 else None for code in values]
    return [None if gap else value for value, gap in zip(values, column.is_missing(), strict=True)]


def contents(table):
    return {column.name: cells(column) for column in table.columns}


def roles(table):
    return [column.role.value for column in table.columns]


def said(table):
    return " ".join(note.text for note in table.notes)


def choice(notes, label):
    return next(choice for note in notes for choice in note.choices if choice.label == label)
