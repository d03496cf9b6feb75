"""The memory that a training would take beside its rows, so that one that cannot fit is refused before it starts."""

from dataclasses import dataclass, replace

import numpy as np

from lvqstudio.catalogue.kinds import CaseKind
from lvqstudio.catalogue.settings import Settings
from lvqstudio.catalogue.variants import LearnedForm, Variant, usual_variant
from lvqstudio.engine.arrays import Indices
from lvqstudio.engine.batch.glvq import matrix_shape
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.dataset import Dataset
from lvqstudio.engine.distances import MANY_MATRICES
from lvqstudio.engine.online.som import unit_count
from lvqstudio.engine.points import Sequences, is_sparse
from lvqstudio.engine.subspace import most_directions
from lvqstudio.errors import InputError

MOST_BYTES = 8_000_000_000

# Bytes at the peak, as measured.
_PER_DESCENT_VALUE = 120  # L-BFGS keeps 16 earlier steps, and several gradients and trial points
_PER_MODEL_VALUE = 70  # unscaling and saving make copies in float64, as objects and as text
_PER_PROTOTYPE = 6000  # its distances to a few hundred rows at a time
_PER_BASIS_VALUE = 24


@dataclass(frozen=True)
class _Estimate:
    rows: Dataset
    variant: Variant
    settings: Settings
    prototypes: int

    @property
    def bytes(self) -> int:
        rows = self.rows
        values = self.prototypes * rows.width
        total = values * (_PER_MODEL_VALUE if self.variant.is_online else _PER_DESCENT_VALUE)
        total += self.prototypes * _PER_PROTOTYPE
        if self.settings.relabel or self.settings.drop_unused:
            total += 16 * self.prototypes * rows.class_count
        if isinstance(rows.x, Sequences):  # a start stretches them all to the length of a prototype
            total += 8 * len(rows) * rows.width
        return total + (self._bytes_for_matrices() if self.variant.has_matrix else 0)

    def _bytes_for_matrices(self) -> int:
        rows, count = self.rows, 1
        if self.variant.distance is LearnedForm.LOCAL_MATRICES:
            count = self.prototypes if self.settings.local == "prototype" else _classes(rows)
        directions = most_directions(rows.x)
        rank, between = matrix_shape(rows, count, self.settings)
        rank = min(rank, directions)
        matrices = count * rank * max((between or directions) * _PER_DESCENT_VALUE, rows.width * _PER_MODEL_VALUE)
        if count >= MANY_MATRICES and not is_sparse(rows.x):  # each prototype gets a copy of its own matrix
            measuring = 8 * self.prototypes * rank * rows.width
        else:  # the gradient takes every prototype through every matrix, and back
            measuring = 4 * count * self.prototypes * (2 * rank + directions)
        return matrices + measuring + (0 if is_sparse(rows.x) else directions * rows.width * _PER_BASIS_VALUE)

    def remedies(self, kind: CaseKind) -> list[str]:
        """The changes that would save a good part of it."""
        settings = self.settings
        smaller = {"one distance per class (local=class)": replace(self, settings=replace(settings, local="class"))}
        if settings.rank:
            smaller["a lower rank"] = replace(self, settings=replace(settings, rank=2))
        if self.variant.model_kind.has_grid:
            smaller["a smaller map"] = replace(self, prototypes=4)
        else:
            smaller["fewer prototypes per class"] = replace(self, prototypes=_classes(self.rows))
        helpful = [remedy for remedy, estimate in smaller.items() if estimate.bytes < 0.7 * self.bytes]
        if not kind.is_vector:
            return [*helpful, "a shorter prototype length (the setting frames)"]
        return [*helpful, "fewer columns or classes" if kind.has_columns else "fewer classes"]


def require_room(
    rows: Dataset, kind: CaseKind, variant: Variant, settings: Settings, start: Codebook | Indices
) -> None:
    """`start` is a codebook, or the number of prototypes for each class."""
    if not variant.model_kind.condenses:  # it has limits of its own
        return
    if variant.model_kind.has_grid:
        prototypes = unit_count(rows, settings)
    else:
        prototypes = len(start) if isinstance(start, Codebook) else int(np.minimum(start, rows.class_sizes).sum())
    # Automatic begins with its usual method. It tries others on a sample, and asks again for the one that it chooses.
    estimate = _Estimate(rows, usual_variant(kind) if variant.is_automatic else variant, settings, prototypes)
    if estimate.bytes > MOST_BYTES:
        raise InputError(
            f"{variant.title} would need about {estimate.bytes / 1e9:,.1f} GB of memory for {prototypes:,} prototypes "
            f"of {rows.width:,} numbers, and the limit is {MOST_BYTES / 1e9:g} GB. "
            f"Use {', or '.join(estimate.remedies(kind))}."
        )


def _classes(rows: Dataset) -> int:
    return int(np.count_nonzero(rows.class_sizes))
