"""Where an export would give training cases away."""

from weakref import WeakKeyDictionary

import numpy as np

from lvqstudio.errors import InputError
from lvqstudio.model.codebook_table import codebook_table
from lvqstudio.model.model import Model
from lvqstudio.phrases import listed

_COPIES: WeakKeyDictionary[Model, list[int]] = (
    WeakKeyDictionary()
)  # one export asks several times, which is slow if wide


def copied_prototypes(model: Model) -> list[int]:
    """Those that were added from a single case, that stand for a class of one, or that are known to equal one."""
    counts = model.training_data.counts if model.training_data and model.has_classes else ()
    alone = np.isin(model.codebook.labels, np.flatnonzero(np.equal(counts, 1)))
    return sorted({*model.named_after_rows, *np.flatnonzero(alone).tolist(), *_equal_to_training_cases(model)})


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
    if model not in _COPIES:
        found = known.trained_on(codebook_table(model), np.arange(len(model.codebook)))
        _COPIES[model] = [] if found is None else np.flatnonzero(found).tolist()
    return _COPIES[model]
