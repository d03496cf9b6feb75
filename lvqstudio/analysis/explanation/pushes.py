"""How a case's probability of a class comes about: a start, and a push from each column, term, channel or vote.

Against each other class, the log odds are shared out among the parts, from a neutral case: the one between the two
classes' prototypes at which the odds are those of the start. The probability is then followed along the straight
line from the starting log odds to the final ones, which turns log odds into points.
"""

from dataclasses import dataclass

import numpy as np

from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.distances import LearnedDistance
from lvqstudio.engine.points import Points, dense
from lvqstudio.engine.voting import SPARE_VOTE
from lvqstudio.model.model import Model
from lvqstudio.model.softmax import LEAST_DISTANCE, Softmax

LEAST_SHARE = 1e-9
_NEGLIGIBLE = 1e-7  # of the probability, for all that one rival accounts for
PATH_STEPS = 200


@dataclass(frozen=True, eq=False)
class Pushes:
    """`start`, `constant` and the `values` add up to `end`. All are probabilities, from 0 to 1."""

    start: float
    values: Floats  # by dimension of the encoded case, or by vote
    end: float

    @property
    def constant(self) -> float:
        """What no part of the case accounts for."""
        return self.end - self.start - float(self.values.sum())


def starting_shares(model: Model) -> Floats:
    """Older files do not say how common the classes are, and there all start alike."""
    count = len(model.classes)
    return np.full(count, 1 / count) if model.class_shares is None else model.class_shares


def dimension_pushes(model: Model, x: Points, label: int) -> Pushes:
    """For one case, and a model in which each class's nearest prototype gives its probability."""
    codebook, softmax, shares = model.encoded_codebook, model.calibration.fit(), starting_shares(model)
    by_prototype = codebook.distances(x).ravel()
    order = np.lexsort((by_prototype, codebook.labels))
    present, firsts = np.unique(codebook.labels[order], return_index=True)
    winners, distances = np.zeros(len(shares), np.intp), np.full(len(shares), np.inf)
    winners[present], distances[present] = order[firsts], by_prototype[order[firsts]]

    rivals = np.flatnonzero(np.isfinite(distances) & (np.arange(len(shares)) != label))
    first, last = (
        each[rivals] - each[label] for each in (np.log(shares.clip(LEAST_SHARE)), softmax.logits(distances[None])[0])
    )
    values, changes = np.zeros(model.encoding.width), first - last
    for rival, change, rate in zip(rivals.tolist(), changes.tolist(), _rates(first, last).tolist(), strict=True):
        slope = _slope(softmax, distances[label], distances[rival])
        if rate * max(abs(change), 1) > _NEGLIGIBLE:
            values += rate * slope * _lead(model, x, winners[label], winners[rival], change / slope)
    return Pushes(float(shares[label]), values, float(softmax(distances[None])[0, label]))


def vote_pushes(model: Model, x: Points, voters: Indices, label: int) -> Pushes:
    """The votes are counted one by one. Those that are still to come are split as the classes are."""
    codebook, shares = model.codebook, starting_shares(model)
    assert codebook.voting
    weights = codebook.voting.weights
    own = np.ones(len(voters)) if weights is None else weights[voters] / weights.mean()
    surprises = own[:, None] * ((codebook.labels[voters, None] == np.arange(len(shares))) - shares)
    votes = own.sum() * shares + np.cumsum([np.zeros(len(shares)), *surprises], axis=0)
    has_rows = np.bincount(codebook.labels, minlength=len(shares)) > 0
    running = model.calibration.fit()(np.where(has_rows, 1 / (votes + SPARE_VOTE), np.inf))[:, label]
    running[-1] = model.probabilities(x)[0, label]  # with the trace by which a nearer voter breaks a tie
    return Pushes(float(shares[label]), np.diff(running), float(running[-1]))


def lead(model: Model, x: Points, own: int, rival: int) -> Floats:
    """Each dimension's part in how much nearer the case is to `own` than to `rival`."""
    if model.encoding.kind.is_text:
        return _lead_of_terms(model.encoded_codebook, dense(x)[0], own, rival)
    near, far = (model.encoded_codebook.contributions(at, x)[0] for at in (own, rival))
    return np.asarray(far - near)


def _rates(first: Floats, last: Floats) -> Floats:
    """The probability that is gained for each unit by which a rival's log odds fall, on the way from first to last.

    With S the sum of the rivals' odds, p = 1 / (1 + S). So a step changes p by −p₀ · p₁ · ΔS, and each rival's part
    in ΔS is known exactly, however long the step is.
    """
    change = last - first
    times = np.append(0, np.geomspace(0.01 / np.abs(change).max(initial=1), 1, PATH_STEPS))[:, None]
    logits = np.pad(first + times * change, [(0, 0), (1, 0)])
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    own, others = np.split(odds / odds.sum(axis=1, keepdims=True), [1], axis=1)
    lengths = np.diff(times, axis=0)
    sizes = np.maximum(lengths * np.abs(change), 1e-300)
    products = np.where(change > 0, own[:-1] * others[1:], own[1:] * others[:-1])
    return np.asarray((lengths * products * (-np.expm1(-sizes) / sizes)).sum(axis=0))


def _slope(softmax: Softmax, own: float, rival: float) -> float:
    """The log odds for each unit by which the rival is farther away."""
    if not softmax.of_logarithms:
        return softmax.inverse_temperature
    own, rival = own + LEAST_DISTANCE, rival + LEAST_DISTANCE
    is_tie = abs(rival - own) < 1e-9 * own
    return softmax.inverse_temperature * float(1 / own if is_tie else np.log(rival / own) / (rival - own))


def _lead(model: Model, x: Points, own: int, rival: int, total: float) -> Floats:
    """As `lead`, but from the neutral case, for which the parts add up to `total` if there is one.

    A document is measured from the empty one instead, so that only the words that it holds have a part.
    """
    codebook, parts = model.encoded_codebook, lead(model, x, own, rival)
    if model.encoding.kind.is_text:
        return parts
    ends = codebook.prototypes[[own, rival]]
    from_own, from_rival = codebook.contributions(own, ends[1:])[0], codebook.contributions(rival, ends[:1])[0]
    way = _way_to_rival(from_own.sum(), from_rival.sum(), parts.sum() - total)
    if not isinstance(codebook.metric, LearnedDistance):
        return np.asarray(parts - (1 - way) ** 2 * from_rival + way**2 * from_own)
    # Shapley values. A matrix's `contributions` would credit a column with what the columns beside it do.
    case, neutral = dense(x)[0], ends[0] + way * (ends[1] - ends[0])
    near, far = (codebook.apply_relevances(at, case + neutral - 2 * codebook.prototypes[at]) for at in (own, rival))
    return np.asarray((case - neutral) * (far - near))


def _way_to_rival(from_own: float, from_rival: float, wanted: float) -> float:
    """The t from 0 to 1 at which the lead, (1 − t)² · from_rival − t² · from_own, is nearest to the wanted one."""
    rest = from_rival - min(max(wanted, -from_own), from_rival)
    divisor = from_rival + np.sqrt(max(from_rival**2 - (from_rival - from_own) * rest, 0))
    return float(rest / divisor) if divisor > 0 else 0.5


def _lead_of_terms(codebook: Codebook, row: Floats, own: int, rival: int) -> Floats:
    near, far = (
        codebook.apply_relevances(at, row) - 2 * codebook.apply_relevances(at, codebook.prototypes[at], embed=True)
        for at in (own, rival)
    )
    return np.asarray(row * (far - near))
