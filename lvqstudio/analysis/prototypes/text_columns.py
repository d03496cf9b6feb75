"""The words of the text columns that stand beside others: on a card, and one level below the ranking."""

import numpy as np

from lvqstudio.analysis.prototypes.bars import Bars
from lvqstudio.engine.arrays import Floats
from lvqstudio.model.model import Model
from lvqstudio.phrases import listed

_TELLING, _IN_A_SENTENCE, _RANKED = 40, 3, 200
_PLAIN_LENGTH = 6  # shorter words, such as “up”, tell a reader less
_FAINTEST = 0.02  # of the strongest word
WORDS_HELP = (
    "Each word's part of its column's importance: its weight, times how much more often it goes with one class. "
    "Words that occur together share it."
)


def card_words(model: Model, gaps: Floats, telling: Floats) -> Bars | None:
    """The words that speak for a prototype. `gaps` are from its rivals, by dimension, and `telling` is by column."""
    names, weights = _joined(model, {at: _speaking_for(model, at, gaps) for at in model.encoding.readings}, telling)
    top = _strongest(weights, _TELLING)
    shares = weights[top] / weights.max(initial=0) if len(top) else weights
    words = [names[at] for at in top]
    return Bars(words, shares, lambda at: f"{shares[at]:.2f}", measure="Relative weight") if words else None


def words_phrase(model: Model, column: int, gaps: Floats) -> str:
    names, weights = model.encoding.readings[column].whole_words.regrouped(_speaking_for(model, column, gaps))
    weights = weights * np.minimum([len(word) for word in names], _PLAIN_LENGTH)
    words, name = [names[at] for at in _strongest(weights, _IN_A_SENTENCE)], model.encoding.features[column].name
    return f"words such as {listed(words)} in {name}" if words else f"few of the telling words in {name}"


def ranked_words(model: Model, importances: Floats) -> Bars | None:
    """With the columns' `importances` shared out among their words."""
    own = {at: reading.importances for at, reading in model.encoding.readings.items()}
    names, shares = _joined(model, own, importances)
    top = np.argsort(-shares, kind="stable")[: min(_RANKED, np.count_nonzero(shares > 0))]
    return Bars.of_shares([names[at] for at in top], shares[top]) if len(top) else None


def _speaking_for(model: Model, column: int, gaps: Floats) -> Floats:
    """Each word's importance, as far as it moves a text's shares the way that the gaps go."""
    reading, (start, stop) = model.encoding.readings[column], model.encoding.starts[column : column + 2]
    lengths = np.linalg.norm(reading.weights, axis=1) * np.linalg.norm(gaps[start:stop])
    cosines = reading.weights @ gaps[start:stop] / np.maximum(lengths, 1e-30)
    return np.asarray(reading.importances * cosines.clip(0) ** 2)


def _joined(model: Model, by_column: dict[int, Floats], factors: Floats) -> tuple[list[str], Floats]:
    names, values = [], [np.zeros(0)]
    for at, by_term in by_column.items():
        words, own = model.encoding.readings[at].whole_words.regrouped(by_term)
        column = f" ({model.encoding.features[at].name})" if len(by_column) > 1 else ""
        names += [f"{word}{column}" for word in words]
        values.append(own * factors[at])
    return names, np.concatenate(values)


def _strongest(weights: Floats, most: int) -> list[int]:
    count = min(most, np.count_nonzero(weights > _FAINTEST * weights.max(initial=0)))
    return [int(at) for at in np.argsort(-weights, kind="stable")[:count]]
