"""The words of a text column that a model may hold. It must not carry a person's name or number out of the table."""

import re
from functools import cache
from weakref import WeakKeyDictionary

import numpy as np

from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.roles.names import is_personal_name
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Indices
from lvqstudio.model.encoding.terms import Counts, placed_terms
from lvqstudio.model.task import Task

TERMS = "words"
FEWEST_CASES, FEWEST_OF_FEW, FEW_ROWS = 5, 3, 1000
MOST_WORDS, _MOST_WEIGHTS = 20_000, 500_000
_IS_CODE = re.compile(r"(\D*\d){4}").match
_WORD = re.compile(r"[^\W\d_]+")
_WITHIN_A_SENTENCE = re.compile(r"(?:[\w,;(]|\b(?:Dr|Mrs?|Ms|Prof|St)\.) +([^\W\d_]+)")
_MOST_CAPITALISED = 0.2  # of the words within sentences; German and titles have more

_proper_names: WeakKeyDictionary[Column, frozenset[str]] = WeakKeyDictionary()
_words: WeakKeyDictionary[Column, frozenset[str]] = WeakKeyDictionary()


def fewest_cases(rows: int) -> int:
    """How many subjects must have used a word."""
    return FEWEST_OF_FEW if rows < FEW_ROWS else FEWEST_CASES


def vocabulary(task: Task, column: Column, rows: Indices) -> Indices:
    """Places among the column's counted terms: those that several subjects share in these rows, the commonest first."""
    counts = Counts.of([column], TERMS)
    own = counts.matrix[rows]
    terms = own.indices
    if task.groups is not None:
        owners = np.repeat(task.groups[rows].astype(np.int64), np.diff(own.indptr))
        terms = np.unique(owners * len(counts.terms) + terms) % max(len(counts.terms), 1)
    cases, private = np.bincount(terms, minlength=len(counts.terms)), _private(task.table, column)
    shared = np.flatnonzero(cases >= fewest_cases(len(rows))).tolist()
    kept = [at for at in shared if counts.terms[at] not in private and not _IS_CODE(counts.terms[at])]
    kept.sort(key=lambda at: (-cases[at], counts.terms[at]))
    return np.array(kept[: min(MOST_WORDS, _MOST_WEIGHTS // len(task.classes))], np.intp)


def _private(table: Table, text: Column) -> frozenset[str]:
    """The proper names in the text, and the words of the columns that identify people."""
    naming = [
        column
        for column in table.columns
        if column.kind in (Kind.TEXT, Kind.NOMINAL)
        and (column.role in (Role.ID, Role.GROUP) or (column.role is Role.IGNORED and is_personal_name(column.name)))
    ]
    for column in naming:
        if column not in _words:
            cells = " ".join(filter(None, column.levels or column.values))
            _words[column] = frozenset(term for term, _, _ in placed_terms(cells, TERMS) if term.isalpha())
    if text not in _proper_names:
        _proper_names[text] = proper_names("\n".join(filter(None, text.values)))
    return _proper_names[text].union(*(_words[column] for column in naming))


def proper_names(text: str) -> frozenset[str]:
    """The words that have a capital within a sentence, and never lack it."""
    inner, is_title = _WITHIN_A_SENTENCE.findall(text), cache(str.istitle)
    capitalised = list(filter(is_title, inner))
    if not capitalised or len(capitalised) > _MOST_CAPITALISED * len(inner):
        return frozenset()
    return frozenset({word.casefold() for word in set(capitalised)} - set(_WORD.findall(text)))
