"""The sentences of the methods on how distances became answers and probabilities."""

from collections.abc import Iterator

import numpy as np

from lvqstudio.engine.voting import SPARE_VOTE
from lvqstudio.model.model import Model


def rule_sentences(model: Model) -> Iterator[str]:
    offsets = model.codebook.offsets
    has_offsets = offsets is not None and bool(np.ptp(offsets))
    if has_offsets:
        yield (
            "An offset, which plays the part of a class's prior, was added to the squared distance of each prototype, "
            "so the prototype that wins a case is not always the nearest."
        )
    if model.has_classes:
        yield from _probabilities(model, has_offsets)
        yield from _answer(model)
    yield from model.rule.sentences(model.classes)
    if model.rule.point.threshold is not None or model.rule.point.certainty is not None:
        yield "This operating point was set by the analyst after training."


def _answer(model: Model) -> Iterator[str]:
    if model.rule.uses_probabilities:
        return
    if not model.kind.condenses:
        yield "A case was assigned to the class that won the vote."
    elif model.calibration.fit().intercepts is not None or model.codebook.parents is not None:
        yield "A case was assigned to the class of the winning prototype."
    else:
        threshold = " (a threshold of 50\N{NO-BREAK SPACE}%)" if len(model.classes) == 2 else ""
        yield f"A case was assigned to the class of the winning prototype, which is the most probable one{threshold}."


def _probabilities(model: Model, has_offsets: bool) -> Iterator[str]:
    softmax, kind = model.calibration.fit(), model.encoding.kind
    squared = "squared " if kind.is_vector else ""
    meaning = f"D the least {squared}distance{', offset included,' if has_offsets else ''} to one of its prototypes"
    if model.codebook.voting:
        exponent, meaning = "β ln V", f"V its votes plus {SPARE_VOTE}"
    else:
        exponent = "−β ln D" if softmax.of_logarithms else "−βD"
    if softmax.intercepts is not None:
        exponent += " + b"
    yield (
        f"The model gives a predicted probability for each class, proportional to exp({exponent}), with {meaning}. "
        f"β = {softmax.inverse_temperature:.3g} was fitted by maximum likelihood to {kind} held out from training."
    )
    if softmax.intercepts is not None:
        sentence = "The intercepts b make the probabilities describe the classes as common as they were in the data"
        if not model.rule.uses_probabilities:
            sentence += "; they do not affect the answer, which is therefore not always the likeliest class"
        yield f"{sentence}."
