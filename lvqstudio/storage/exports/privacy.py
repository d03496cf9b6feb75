"""Where an export would give training cases away."""

import numpy as np

from lvqstudio.errors import InputError
from lvqstudio.model.codebook_table import codebook_table
from lvqstudio.model.model import Model
from lvqstudio.phrases import listed


def copied_prototypes(model: Model) -> list[int]:
    """Those that were added from a case and pinned, or that the model's hashes show to be training cases."""
    copies, known = set(model.named_after_rows) & set(model.codebook.pinned), model.fingerprints
    if known and known.hashes is not None and model.encoding.kind.has_columns:
        found = known.trained_on(codebook_table(model), np.arange(len(model.codebook)))
        copies.update([] if found is None else np.flatnonzero(found).tolist())
    return sorted(copies)


def privacy_notes(model: Model) -> list[str]:
    kind, names = model.encoding.kind, model.public_names
    if not model.kind.condenses:
        return [f"The prototypes are the training {kind} themselves, so share this only as you would them."]
    notes, copies = [], copied_prototypes(model)
    if copies:
        notes.append(
            f"These prototypes have the values of single training {kind}: {listed(names[at] for at in copies)}."
        )
    if added := [names[at] for at in model.named_after_rows if at not in copies]:
        notes.append(
            f"These prototypes were added from single {kind}, and may still be close to them: {listed(added)}."
        )
    return notes


def refuse_training_cases(model: Model) -> None:
    """A calculator is made to be handed on."""
    kind = model.encoding.kind
    if not model.kind.condenses:
        raise InputError(f"A model of nearest neighbours is the training {kind} themselves, which would go with it.")
    if 2 * len(copied_prototypes(model)) > len(model.codebook):
        raise InputError(f"Most of this model's prototypes are copies of training {kind}, which would go with it.")
