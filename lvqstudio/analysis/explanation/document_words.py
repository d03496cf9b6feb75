"""One document word by word, and the words without which it would get another class."""

from collections import Counter

import numpy as np

from lvqstudio.analysis.explanation.counterfactuals import Counterfactual
from lvqstudio.engine.arrays import Floats
from lvqstudio.engine.points import Points, sparse
from lvqstudio.model.encoding.text import TextBlock
from lvqstudio.model.model import Model
from lvqstudio.phrases import listed

_MOST_REMOVED = 8


def fewest_words(
    model: Model, case: Points, label: int, words: dict[str, Counter[int]], support: Floats
) -> Counterfactual | None:
    """The strongest of the `words`, each with its terms and its `support`, without which the class is another."""
    left, names, idf = sparse(case).copy(), list(words), model.encoding.block(TextBlock).idf
    strongest = np.argsort(-support, kind="stable")[: min(_MOST_REMOVED, np.sum(support > 0), len(names) - 1)]
    counts = Counter[int]()
    for own in words.values():
        counts.update(own)
    for count, at in enumerate(strongest.tolist(), start=1):
        counts.subtract(words[names[at]])
        times = np.array([counts[term] for term in left.indices.tolist()])
        values = np.where(times > 0, 1 + np.log(times.clip(1)), 0) * idf[left.indices]
        left.data = values / np.linalg.norm(values)
        other = int(model.decide(left, may_reject=False)[0])
        if other != label:
            removed = [names[each] for each in strongest[:count]]
            sentence = f"Without {listed(removed)}, it would lean to “{model.classes[other]}”."
            return Counterfactual(dict.fromkeys(removed, 0.0), other, sentence)
    return None
