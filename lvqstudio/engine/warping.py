"""The distance between sequences: dynamic time warping, normalised for length."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.points import Points, Sequences, dense

if TYPE_CHECKING:
    from lvqstudio.engine.kernels.warping_kernel import Warped


@dataclass(frozen=True, eq=False)
class Warping:
    """D is the sum of the squared distances between the paired frames, over the mean of the two lengths.

    The kernels are imported on first use, so that other models predict without the compiler.
    """

    channels: int
    lengths: Indices | None = None  # by prototype, if they differ; the frames beyond are padding
    band: float = 1.0  # as in `Sequences`
    name: ClassVar[str] = "warping"

    @classmethod
    def of(cls, x: Sequences, lengths: Indices | None = None) -> "Warping":
        return cls(x.frames.shape[1], lengths, x.band)

    def lengths_of(self, prototypes: Floats) -> Indices:
        return np.full(len(prototypes), prototypes.shape[1] // self.channels) if self.lengths is None else self.lengths

    def prepared(self, prototypes: Floats, x: Points, aligning: bool = True) -> tuple["Warped", Floats]:
        """The sequences and the prototypes as the kernels take them."""
        from lvqstudio.engine.kernels.tiles import tiled
        from lvqstudio.engine.kernels.warping_kernel import Warped

        x = replace(self._sequences(x), length=prototypes.shape[1] // self.channels, band=self.band)
        return Warped.of(x, self.lengths_of(prototypes), aligning), tiled(prototypes)

    def distances(self, prototypes: Floats, x: Points) -> Floats:
        from lvqstudio.engine.kernels.warping_kernel import all_distances

        distances = all_distances(*self.prepared(prototypes, x, aligning=False))
        return np.ascontiguousarray(distances[:, : len(prototypes)].T, x.dtype)

    def alignment(self, prototype: Floats, x: Points) -> Indices:
        """For a metric of one prototype: a line of the first sequence's frames, and a line of their partners."""
        from lvqstudio.engine.kernels.warping_kernel import alignment

        warped, tiles = self.prepared(prototype[None], x[:1])
        return alignment(warped, 0, tiles, 0)[:, ::-1].copy()

    def contributions(self, prototype: Floats, x: Points) -> Floats:
        """By frame and channel of the prototype."""
        x, own = self._sequences(x), prototype.reshape(-1, self.channels)
        parts = np.zeros((len(x), *own.shape))
        for i in range(len(x)):
            frames, paired = self.alignment(prototype, x[i : i + 1])
            scale = 2 / (frames[-1] + paired[-1] + 2)
            np.add.at(parts[i], paired, scale * (x.frames[x.starts[i] + frames] - own[paired]) ** 2)
        return parts.reshape(len(x), -1)

    def embed(self, x: Points) -> Floats:
        return dense(x)

    def take(self, prototypes: Indices) -> "Warping":
        return self if self.lengths is None else replace(self, lengths=self.lengths[prototypes])

    def settled(self) -> "Warping":
        return self

    def _sequences(self, x: Points) -> Sequences:
        return x if isinstance(x, Sequences) else Sequences.of_prototypes(x, self.channels)
