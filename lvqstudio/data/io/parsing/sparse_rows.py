"""The fast way through ARFF's sparse rows, such as {0 1.5, 3 yes}: all words of a chunk at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from lvqstudio.data.column import Kind
from lvqstudio.data.io.job import LineError
from lvqstudio.data.io.parsing.arff_header import Attribute
from lvqstudio.data.io.source import Chunk

_LONGEST_WORD, _LONGEST_INDEX = 64, 9
_FRAME = np.frombuffer(b"{}\n", np.uint8)
_NEED_THE_TOKENIZER = (b"%", b"\\", b'"', b"\0")

Codes = NDArray[np.uint8]
Places = NDArray[np.intp]


def read_sparse_rows(chunk: Chunk, attributes: Sequence[Attribute], out: NDArray[Any]) -> bool:
    """Put the values in `out`, which holds zeros and has a line for each attribute.

    In any doubt, write nothing and leave the chunk to the tokenizer, which can also name the fault.
    """
    if not chunk.data.startswith(b"{") or any(sign in chunk.data for sign in _NEED_THE_TOKENIZER):
        return False
    try:
        codes = np.frombuffer(chunk.data + bytes(_LONGEST_WORD), np.uint8)
        starts, lengths, rows = _words(codes, chunk.lines)
        indices = _indices(codes, starts[::2], lengths[::2])
        _require(indices < len(attributes), (np.diff(indices) > 0) | (np.diff(rows) > 0))
        values = _values(_padded(codes, starts[1::2], lengths[1::2]), indices, attributes)
    except (ValueError, LineError):
        return False
    out[indices, rows] = values
    return True


def _words(codes: Codes, lines: int) -> tuple[Places, Places, Places]:
    """The start and the length of each word, and the row of each pair of them."""
    is_frame = (codes == _FRAME[0]) | (codes == _FRAME[1]) | (codes == _FRAME[2])
    is_word, is_quote = ~is_frame & (codes > ord(" ")) & (codes != ord(",")), codes == ord("'")
    if is_quote.any():
        quotes, is_quoted = np.flatnonzero(is_quote), np.logical_xor.accumulate(is_quote)
        _require(~is_word[quotes[::2] - 1], ~is_word[quotes[1::2] + 1], codes[is_quoted] != ord("\n"))
        is_word, is_frame = is_word | is_quoted, is_frame & ~is_quoted
    frames = np.flatnonzero(is_frame).reshape(lines, len(_FRAME))
    edges = np.flatnonzero(is_word[1:] != is_word[:-1]) + 1
    starts, stops = edges[::2], edges[1::2]
    counts = starts.searchsorted(frames[:, 1]) - starts.searchsorted(frames[:, 0])
    _require(codes[frames] == _FRAME, counts % 2 == 0, counts.sum() == len(starts), stops - starts <= _LONGEST_WORD)
    return starts, stops - starts, np.repeat(np.arange(lines), counts // 2)


def _indices(codes: Codes, starts: Places, lengths: Places) -> Places:
    _require(lengths <= _LONGEST_INDEX)
    indices = np.zeros(len(starts), np.intp)
    for place in range(lengths.max(initial=0)):
        digits, has_more = codes[starts + place] - np.uint8(ord("0")), lengths > place
        _require((digits < 10) | ~has_more)
        indices = np.where(has_more, 10 * indices + digits, indices)
    return indices


def _padded(codes: Codes, starts: Places, lengths: Places) -> Codes:
    """A line for each word, filled up with zeros."""
    width = lengths.max(initial=1)
    return np.asarray(sliding_window_view(codes, width)[starts] * (np.arange(width) < lengths[:, None]))


def _values(letters: Codes, indices: Places, attributes: Sequence[Attribute]) -> NDArray[np.float64]:
    """Plain numbers are converted together. Any other word is parsed once for each attribute that has it."""
    words, values = letters.view(f"S{letters.shape[1]}").ravel(), np.empty(len(letters))
    is_numeric = np.array([attribute.kind is Kind.NUMERIC for attribute in attributes])
    is_plain = is_numeric[indices] & (letters[:, 0] != ord("?")) & (letters[:, 0] != ord("'"))
    numbers = words[is_plain]
    _require(numbers.view(np.uint8) != ord("_"))  # Python alone reads 1_0 as 10
    values[is_plain] = numbers.astype(float)
    distinct, which = np.unique(words[~is_plain], return_inverse=True)
    pairs, places = np.unique(which * len(attributes) + indices[~is_plain], return_inverse=True)
    parsed = [
        attributes[index].value(distinct[word].decode())
        for word, index in (divmod(pair, len(attributes)) for pair in pairs.tolist())
    ]
    values[~is_plain] = np.array(parsed, float)[places]
    return values


def _require(*conditions: NDArray[np.bool_]) -> None:
    if not all(condition.all() for condition in conditions):
        raise ValueError("not plain sparse rows")
