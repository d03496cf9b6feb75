"""Encoded cases come as an array, as a sparse matrix, or as sequences. All are sliced alike."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias, Union

import numpy as np

from lvqstudio.engine.arrays import Floats, Indices, chunks

if TYPE_CHECKING:  # SciPy is slow to import, and most tables never need it
    from typing_extensions import TypeIs

    from lvqstudio.engine.sparse import SparseRows

Vectors: TypeAlias = Union[Floats, "SparseRows"]
Points: TypeAlias = Union[Floats, "SparseRows", "Sequences"]


@dataclass(frozen=True, eq=False)
class Sequences:
    """Runs of frames, of any lengths. A prototype is `length` frames, one after another."""

    frames: Floats
    starts: Indices
    stops: Indices
    length: int
    band: float = 1.0  # how far warping may move a frame, as a share of the length

    @classmethod
    def of_lengths(cls, frames: Floats, lengths: Indices, length: int, band: float = 1.0) -> "Sequences":
        """From frames that lie one sequence after another."""
        stops = np.cumsum(lengths)
        return cls(frames, stops - lengths, stops, length, band)

    @classmethod
    def of_prototypes(cls, prototypes: Floats, channels: int) -> "Sequences":
        length = prototypes.shape[1] // channels
        return cls.of_lengths(prototypes.reshape(-1, channels), np.full(len(prototypes), length), length)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, index: Any) -> "Sequences":
        return replace(self, starts=self.starts[index], stops=self.stops[index])

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.length * self.frames.shape[1]

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.frames.dtype

    @cached_property
    def lengths(self) -> Indices:
        return self.stops - self.starts

    def astype(self, dtype: Any) -> "Sequences":
        return replace(self, frames=self.frames.astype(dtype, copy=False))

    def toarray(self) -> Floats:
        """Each sequence stretched evenly to the length of a prototype."""
        stretched = np.empty(self.shape, self.dtype)
        for part in chunks(*self.shape):
            places = (self.lengths[part, None] - 1) * np.linspace(0, 1, self.length)
            before = self.frames[self.starts[part, None] + np.floor(places).astype(np.intp)]
            after = self.frames[self.starts[part, None] + np.ceil(places).astype(np.intp)]
            stretched[part] = (before + (after - before) * (places % 1)[..., None]).reshape(len(places), -1)
        return stretched

    def padded(self) -> Floats:
        """Each sequence as it is, with its last frame repeated up to the length of a prototype."""
        places = np.minimum(self.starts[:, None] + np.arange(self.length), self.stops[:, None] - 1)
        return np.asarray(self.frames[places].reshape(self.shape))


def dense(x: Points) -> Floats:
    return x if isinstance(x, np.ndarray) else np.asarray(x.toarray())


def is_sparse(x: Points) -> "TypeIs[SparseRows]":
    return not isinstance(x, np.ndarray | Sequences)


def sparse(x: Points) -> "SparseRows":
    """For code that is reached only with sparse rows."""
    assert is_sparse(x)
    return x


def as_vectors(x: Points) -> Vectors:
    """For what needs rows of one length, and can multiply a sparse matrix."""
    return x.toarray() if isinstance(x, Sequences) else x


def cells_per_row(x: Points) -> int:
    return max(math.ceil(x.nnz / max(len(x), 1)), 1) if is_sparse(x) else int(x.shape[1])
