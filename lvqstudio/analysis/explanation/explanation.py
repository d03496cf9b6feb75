"""Why a case got its class."""

from dataclasses import dataclass

import numpy as np

from lvqstudio.analysis.explanation.counterfactuals import Counterfactual, smallest_change
from lvqstudio.analysis.explanation.passages import Passage, marked
from lvqstudio.analysis.explanation.prediction import Predictions, cell_marks, pooled_in
from lvqstudio.analysis.prototypes import documents, sequences
from lvqstudio.analysis.prototypes.bars import Bars
from lvqstudio.analysis.prototypes.channels import ChannelCurves
from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.catalogue.kinds import DOCUMENTS, ROWS, SEQUENCES
from lvqstudio.data.summary.columns import cell_text
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats
from lvqstudio.engine.points import Points, dense, sparse
from lvqstudio.model.decision import UNDECIDED
from lvqstudio.model.encoding.features import OTHER, matching_columns
from lvqstudio.model.encoding.text import TextBlock
from lvqstudio.model.model import Model
from lvqstudio.phrases import listed, percent

_SIMILAR_CASES = 3


@dataclass(frozen=True, eq=False)
class Explanation:
    """Why one case got its answer: in sentences, and as each part's share in the decision."""

    label: int
    headline: str
    reason: str
    cautions: tuple[str, ...]
    nearest: int
    rival: int
    distances: tuple[float, float]  # squared, to the nearest prototype and to its rival
    bars: Bars  # they sum to the rival's distance less the nearest's
    similar: tuple[str, ...]
    advice: str = ""
    change: Counterfactual | None = None
    passage: Passage | None = None  # of a document
    alignment: ChannelCurves | None = None  # of a sequence


@dataclass(frozen=True, eq=False)
class _Decision:
    """One case between its nearest prototype and that one's rival."""

    model: Model
    table: Table
    row: int
    x: Points
    label: int
    nearest: int
    rival: int
    lead: Floats  # by dimension: the squared distance to the rival less that to the nearest

    @property
    def is_overruled(self) -> bool:
        """Whether costs or a threshold gave the answer to the rival."""
        return bool(self.label != self.model.codebook.labels[self.nearest])


@dataclass(frozen=True, eq=False)
class _Details:
    """What depends on the kind of case."""

    names: list[str]
    parts: Floats
    change: Counterfactual | None = None
    was_searched: bool = False  # for a change
    passage: Passage | None = None
    alignment: ChannelCurves | None = None


def explain(model: Model, table: Table, row: int, known: TrainingRows | None = None) -> Explanation:
    """`table` has a row for each case, as the model's encoding gathers them."""
    if model.encoding.kind.is_text:  # or the terms of all documents would be counted
        table, row = table.take(np.array([row])), 0
    x = model.encoding.encode(table, np.array([row]), float)
    answer, distances = Predictions.of(model, x), model.encoded_codebook.distances(x).ravel()
    label = int(answer.labels_without_reject[0])
    nearest, rival = _nearest_and_rival(model, distances, label, int(answer.nearest[0]))
    near, far = (model.encoded_codebook.contributions(at, x)[0] for at in (nearest, rival))
    decision = _Decision(model, table, row, x, label, nearest, rival, far - near)
    reason = _votes(model, distances, label) + _reason(model, nearest, rival, near.sum(), far.sum())
    if decision.is_overruled:
        cause = "the costs of mistakes" if model.rule.point.threshold is None else "the threshold"
        reason += f" But given {cause}, “{model.classes[label]}” is the safer answer, and overrules it."
    headline = f"“{model.classes[label]}” is {_likelihood(answer.probabilities[0, label])}"
    if answer.labels[0] == UNDECIDED:
        headline = f"Undecided: {headline}"
    details, labels = _DETAILS[model.encoding.kind](decision), model.codebook.labels
    sides = (f"for {model.names[rival]}", int(labels[rival])), (f"for {model.names[nearest]}", int(labels[nearest]))
    advice = details.change.sentence if details.change else ""
    if not advice and details.was_searched and model.has_classes:
        advice = "No small change would alter the answer."
    return Explanation(
        label,
        headline if model.has_classes else f"It lies at “{model.names[nearest]}”",
        reason,
        _cautions(model, table, row, answer),
        nearest,
        rival,
        (float(near.sum()), float(far.sum())),
        Bars.of_parts(details.names, details.parts, sides, model.classes),
        tuple(known.similar(x, nearest, _SIMILAR_CASES)) if known else (),
        advice,
        details.change,
        details.passage,
        details.alignment,
    )


def _nearest_and_rival(model: Model, distances: Floats, label: int, nearest: int) -> tuple[int, int]:
    """Where the rule overrules the nearest prototype, its rival is one of the class that was answered."""
    labels = model.codebook.labels
    if not model.kind.condenses:
        nearest = int(np.where(labels == label, distances, np.inf).argmin())
    rivals = labels == label if labels[nearest] != label else labels != label
    rivals = rivals if rivals.any() else np.arange(len(labels)) != nearest
    return nearest, int(np.where(rivals, distances, np.inf).argmin())


def _of_row(decision: _Decision) -> _Details:
    model, encoding = decision.model, decision.model.encoding
    columns, parts = matching_columns(encoding.features, decision.table), encoding.by_part(decision.lead)
    names = [f"{column.name} = {cell_text(column, decision.row) or '?'}" for column in columns]
    target, shares = (decision.nearest, np.abs(parts)) if decision.is_overruled else (decision.rival, parts)
    change = smallest_change(model, dense(decision.x)[0], decision.label, target, shares)
    return _Details(names, parts, change, was_searched=encoding.is_raw)


def _of_document(decision: _Decision) -> _Details:
    model, x, block = decision.model, sparse(decision.x), decision.model.encoding.block(TextBlock)
    by_term = documents.word_parts(model, x, decision.nearest, decision.rival)
    words, labels = by_term[x.indices], model.codebook.labels
    pieces = marked(block, block.text_of(decision.table, decision.row), by_term)
    return _Details(
        [*(model.encoding.dimension_names[dimension] for dimension in x.indices), documents.BEFORE_ANY_WORD],
        np.append(words, decision.lead.sum() - words.sum()),
        documents.fewest_words(model, x, decision.label, -by_term if decision.is_overruled else by_term),
        was_searched=True,
        passage=Passage("", pieces, (int(labels[decision.rival]), int(labels[decision.nearest])), model.classes),
    )


def _of_sequence(decision: _Decision) -> _Details:
    encoding = decision.model.encoding
    alignment = sequences.alignment(decision.model, decision.x, decision.nearest, decision.lead)
    return _Details([part.name for part in encoding.parts], encoding.by_part(decision.lead), alignment=alignment)


_DETAILS = {ROWS: _of_row, DOCUMENTS: _of_document, SEQUENCES: _of_sequence}


def _cautions(model: Model, table: Table, row: int, answer: Predictions) -> tuple[str, ...]:
    encoding, rows = model.encoding, np.array([row])
    cautions = []
    if model.unlike_training(table, rows).flagged[0]:
        cautions.append("This case is unlike anything in training, so the answer may mean little.")
        if outside := model.wild_columns(table, row):
            cautions.append(f"Outside the training range: {listed(outside)}.")
    if answer.close[0]:
        cautions.append("It is too close to call.")
    # A look at the row's numbers spares a wide table the search column by column.
    if not encoding.is_raw or np.isnan(next(encoding.dimension_values(table, rows))[1]).any():
        [filled], [unseen] = cell_marks(model, table.take(rows))
        if filled:
            cautions.append(f"Gaps were filled with typical values: {filled}.")
        if unseen:
            cautions.append(f"Training never saw the category in: {unseen}.")
    if any(feature.has_other for feature in encoding.inputs) and (pooled := pooled_in(model, table.take(rows))):
        cautions.append(
            f"The category is not among the commonest of training, and counts as “{OTHER}” in: {', '.join(pooled)}."
        )
    return tuple(cautions)


def _likelihood(probability: float) -> str:
    return "over 99\N{NO-BREAK SPACE}% likely" if probability > 0.99 else f"{percent(probability, 0)} likely"


def _votes(model: Model, distances: Floats, label: int) -> str:
    voting = model.codebook.voting
    if not voting:
        return ""
    votes = model.codebook.labels[voting.voters(distances[:, None])]
    return f"“{model.classes[label]}” has {np.sum(votes == label)} of the {len(votes)} nearest training rows. "


def _reason(model: Model, nearest: int, rival: int, near: float, far: float) -> str:
    subject = "The nearest prototype" if model.kind.condenses else "The nearest of them"
    text = f"{subject} is “{model.names[nearest]}”."
    if rival == nearest:
        return text
    ratio = np.sqrt(max(far, 0) / near) if near > 0 else np.inf
    farther = "far" if ratio > 50 else f"{ratio:.{2 if ratio < 1.2 else 1}f} times as far"
    margin = (far - near) / (far + near) if far + near > 0 else 0
    return f"{text} Its rival, “{model.names[rival]}”, is {farther} away (margin {margin:.2f}, on a scale of 0 to 1)."
