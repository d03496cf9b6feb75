"""Where an export would give training cases away."""

import numpy as np

from lvqstudio.errors import InputError
from lvqstudio.model.codebook_table import codebook_table
from lvqstudio.model.model import Model
from lvqstudio.phrases import listed


def copied_prototypes(model: Model) -> list[int]:
    """Those that were added from a single case, or that are known to equal one."""
    return sorted({*model.named_after_rows, *_equal_to_training_cases(model)})


def privacy_notes(model: Model) -> list[str]:
    kind, names = model.encoding.kind, model.public_names
    if not model.kind.condenses:
        return [f"The prototypes are the training {kind} themselves, so share this only as you would them."]
    copies = [names[at] for at in copied_prototypes(model)]
    return [f"These prototypes may have the values of single training {kind}: {listed(copies)}."] if copies else []


def refuse_training_cases(model: Model) -> None:
    """A calculator is made to be handed on."""
    kind = model.encoding.kind
    if not model.kind.condenses:
        raise InputError(f"A model of nearest neighbours is the training {kind} themselves, which would go with it.")
    if 2 * len(_equal_to_training_cases(model)) > len(model.codebook):
        raise InputError(f"Most of this model's prototypes are copies of training {kind}, which would go with it.")


def _equal_to_training_cases(model: Model) -> list[int]:
    """As far as the model's hashes of those cases tell."""
    known = model.fingerprints
    if not (known and known.hashes is not None and model.encoding.kind.has_columns):
        return []
    found = known.trained_on(codebook_table(model), np.arange(len(model.codebook)))
    return [] if found is None else np.flatnonzero(found).tolist()
