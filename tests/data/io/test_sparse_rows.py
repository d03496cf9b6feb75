import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lvqstudio.data.column import Kind
from lvqstudio.data.io.parsing.arff_header import Attribute
from lvqstudio.data.io.parsing.arff_syntax import split
from lvqstudio.data.io.parsing.sparse_rows import read_sparse_rows
from lvqstudio.data.io.read_arff import _read_row
from lvqstudio.data.io.source import Chunk

LABELS = {"no": 0, "yes, {sure}": 1, "01": 2, "é": 3}
ATTRIBUTES = [Attribute(f"v{at}", Kind.NUMERIC) for at in range(11)] + [Attribute("class", Kind.NOMINAL, LABELS)]
ROWS = ["{0 1.5, 3 -2e3,11 'yes, {sure}'}", "{}", "{ 10\t?, 11 01 }", "{2 '7',11 é}", "{1 Infinity,11 ?}"]


def in_bulk(lines):
    out = np.zeros((len(ATTRIBUTES), len(lines)))
    is_read = read_sparse_rows(Chunk(1, len(lines), "".join(f"{line}\n" for line in lines).encode()), ATTRIBUTES, out)
    assert is_read or not out.any()
    return out if is_read else None


def word_by_word(lines):
    out = np.zeros((len(ATTRIBUTES), len(lines)))
    assert all(_read_row(split(line), ATTRIBUTES, own) == 1 for line, own in zip(lines, out.T, strict=True))
    return out


@pytest.mark.parametrize("lines", [ROWS, ["{}"], ["{0 1}"], ["{11 no}"]])
def test_rows_are_read_as_by_the_tokenizer(lines):
    np.testing.assert_array_equal(in_bulk(lines), word_by_word(lines))


@pytest.mark.parametrize(
    "line", ["{3 1, 2 1}", "{3 1, 3 1}", "{12 1}", "{0}", "{0 1_0}", "{0 a}", "{11 maybe}", "{0 1}, {2}", "", "{0 '1}"]
)
def test_faults_and_weights_are_left_to_the_tokenizer(line):
    assert in_bulk([ROWS[0], line, ROWS[1]]) is None


@given(st.sampled_from(ROWS), st.integers(0, 35), st.integers(0, 1), st.text("{}', 019._e-?x\t", max_size=2))
def test_a_slip_is_never_read_in_another_way(row, at, dropped, added):
    lines = [ROWS[0], row[:at] + added + row[at + dropped :], ROWS[3]]
    if (values := in_bulk(lines)) is not None:
        np.testing.assert_array_equal(values, word_by_word(lines))
