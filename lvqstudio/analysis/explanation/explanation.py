"""Why a case got its class."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lvqstudio.analysis.explanation.case import Case
from lvqstudio.analysis.explanation.cautions import cautions_for
from lvqstudio.analysis.explanation.counterfactuals import Counterfactual, smallest_change
from lvqstudio.analysis.explanation.document_words import fewest_words
from lvqstudio.analysis.explanation.passages import Passage, marked
from lvqstudio.analysis.explanation.pictures import case_pictures
from lvqstudio.analysis.explanation.prediction import Predictions
from lvqstudio.analysis.explanation.pushes import Pushes, dimension_pushes, lead, vote_pushes
from lvqstudio.analysis.explanation.text_cells import TextCell
from lvqstudio.analysis.explanation.waterfall import Waterfall, probability_text
from lvqstudio.analysis.prototypes import sequences, summarised
from lvqstudio.analysis.prototypes.bars import Bars
from lvqstudio.analysis.prototypes.channels import ChannelCurves
from lvqstudio.analysis.prototypes.images import Pictures
from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.analysis.spectra.regions import Regions, part_noun, regions_of
from lvqstudio.catalogue.kinds import DOCUMENTS, ROWS, SEQUENCES, SUMMARIES
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.points import Points
from lvqstudio.model.decision import UNDECIDED
from lvqstudio.model.encoding.text import TextBlock
from lvqstudio.model.encoding.whole_words import shared_out, words_of
from lvqstudio.model.model import Model
from lvqstudio.phrases import exact_percent

_SIMILAR_CASES = 3


@dataclass(frozen=True, eq=False)
class Explanation:
    """Why one case got its answer: in sentences, and as the steps from how common the class is to its probability."""

    label: int
    headline: str
    reason: str
    cautions: tuple[str, ...]
    context: str  # the winning prototype and the similar cases
    similar: tuple[str, ...]
    waterfall: Waterfall | None
    bars: Bars | None  # instead, on a map with no classes: each part's share in the lead over the next unit
    advice: str = ""
    change: Counterfactual | None = None
    case: Case | None = None  # of a row
    columns: tuple[int, ...] = ()  # those of the case for which a curve can be drawn
    passage: Passage | None = None  # of a document
    alignment: ChannelCurves | None = None  # of a sequence
    texts: tuple[Passage, ...] = ()  # of a row's text columns
    pictures: Pictures | None = None  # of an image


@dataclass(frozen=True, eq=False)
class _Decision:
    """One case with its answer."""

    model: Model
    table: Table
    row: int
    known: TrainingRows | None
    x: Points
    label: int
    distances: Floats  # by prototype, with any offsets

    @cached_property
    def own(self) -> int:
        """The foremost prototype of the answer's class."""
        return int(np.where(self.model.codebook.labels == self.label, self.distances, np.inf).argmin())

    @cached_property
    def rival(self) -> int:
        """The foremost of another class, or where there is none, the next."""
        others = self.model.codebook.labels != self.label
        others = others if others.any() else np.arange(len(others)) != self.own
        return int(np.where(others, self.distances, np.inf).argmin())

    @cached_property
    def voters(self) -> Indices | None:
        voting = self.model.codebook.voting
        return voting.voters(self.distances[:, None])[:, 0] if voting else None

    @cached_property
    def pushes(self) -> Pushes | None:
        """By dimension. Votes have none, and a map with no classes has no probabilities."""
        has_pushes = self.model.has_classes and self.voters is None
        return dimension_pushes(self.model, self.x, self.label) if has_pushes else None

    @cached_property
    def support(self) -> Floats:
        """How much each dimension speaks for the answer."""
        return self.pushes.values if self.pushes else lead(self.model, self.x, self.own, self.rival)


@dataclass(frozen=True, eq=False)
class _Details:
    """What depends on the kind of case."""

    name: Callable[[int], str]  # of a part
    support: Floats  # by part
    gaps: tuple[int, ...] = ()
    change: Counterfactual | None = None
    was_searched: bool = False  # for a change
    case: Case | None = None
    passage: Passage | None = None
    alignment: ChannelCurves | None = None
    regions: Regions | None = None  # if the parts are theirs
    texts: tuple[Passage, ...] = ()


def explain(model: Model, table: Table, row: int, known: TrainingRows | None = None) -> Explanation:
    """`table` has a row for each case, as the model's encoding gathers them."""
    if model.encoding.kind.is_text:  # or the terms of all documents would be counted
        table, row = table.take(np.array([row])), 0
    x = model.encoding.encode(table, np.array([row]), float)
    answer = Predictions.of(model, x)
    label, winner = int(answer.labels_without_reject[0]), int(answer.nearest[0])
    decision = _Decision(model, table, row, known, x, label, model.encoded_codebook.distances(x).ravel())
    details = _DETAILS[model.encoding.kind](decision)
    waterfall = _waterfall(decision, details) if model.has_classes else None
    headline, reason = f"It lies at “{model.names[winner]}”", f"The next nearest is “{model.names[decision.rival]}”."
    if waterfall:
        undecided = "Undecided: " if answer.labels[0] == UNDECIDED else ""
        headline = f"{undecided}“{model.classes[label]}” is {probability_text(answer.probabilities[0, label])} likely"
        reason = f"{_steps_told(decision, waterfall)} {_verdict(decision, answer.probabilities[0])}".strip()
    advice = details.change.sentence if details.change else ""
    if not advice and details.was_searched and model.has_classes:
        advice = "No small change was found that would alter the answer."
    nearest = known.nearest(x, winner, _SIMILAR_CASES) if known else np.zeros(0, np.intp)
    similar = tuple(map(known.described, nearest.tolist())) if known else ()
    pushes = details.support if decision.pushes else None
    pictures = (
        case_pictures(model, table, row, [decision.own, decision.rival], pushes, known, nearest)
        if details.case
        else None
    )
    return Explanation(
        label,
        headline,
        reason,
        cautions_for(model, table, row, answer),
        f"{details.regions.key if details.regions else ''} {_context(model, winner, similar)}".strip(),
        similar,
        waterfall,
        None if waterfall else _bars(decision, details),
        advice,
        details.change,
        details.case,
        tuple(np.flatnonzero(details.case.can_vary).tolist()) if waterfall and details.case else (),
        details.passage,
        details.alignment,
        details.texts,
        pictures,
    )


def _of_row(decision: _Decision) -> _Details:
    model, encoding = decision.model, decision.model.encoding
    case, support = Case.of(model, decision.table, decision.row, decision.known), encoding.by_part(decision.support)
    cells = {at: TextCell.of(case, at, decision.own, decision.rival, support[at]) for at in encoding.readings}
    texts = tuple(cell.passage for cell in cells.values() if cell.passage.pieces)
    if regions := regions_of(model):
        return replace(_of_spectrum(case, regions, support), texts=texts)
    change = smallest_change(case, decision.label, decision.rival, support) if model.has_classes else None
    gaps = tuple(np.flatnonzero(case.is_filled).tolist())

    def name(at: int) -> str:
        return cells[at].name if at in cells else case.described(at)

    return _Details(name, support, gaps, change, encoding.is_raw, case, texts=texts)


def _of_spectrum(case: Case, regions: Regions, support: Floats) -> _Details:
    """No band can change by itself, so there is no suggestion and no curve."""

    def name(at: int) -> str:
        return regions.described(at, case.x) if at < len(regions) else case.described(regions.others[at - len(regions)])

    is_filled = regions.sums((~case.is_filled).astype(float)) == 0
    return _Details(name, regions.sums(support), tuple(np.flatnonzero(is_filled).tolist()), regions=regions)


def _of_document(decision: _Decision) -> _Details:
    model, block = decision.model, decision.model.encoding.block(TextBlock)
    text = block.text_of(decision.table, decision.row)
    words, pieces = (
        words_of(text, block.terms, block.dimensions),
        marked(text, block.terms, block.dimensions, decision.support),
    )
    names, support = list(words), shared_out(words, decision.support)
    return _Details(
        lambda at: f"“{names[at]}”",
        support,
        change=fewest_words(model, decision.x, decision.label, words, support),
        was_searched=True,
        passage=Passage("", pieces, (int(model.codebook.labels[decision.rival]), decision.label), model.classes),
    )


def _of_sequence(decision: _Decision) -> _Details:
    encoding = decision.model.encoding
    alignment = sequences.alignment(decision.model, decision.x, decision.own, decision.support)
    return _Details(lambda at: encoding.parts[at].name, encoding.by_part(decision.support), alignment=alignment)


def _of_summaries(decision: _Decision) -> _Details:
    model, table, row, support = decision.model, decision.table, decision.row, decision.support
    [(_, [values])] = model.encoding.dimension_values(table, np.array([row]))
    features = model.encoding.features
    return _Details(
        lambda at: f"{features[at].name}\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}{features[at].text(values[at])}",
        support,
        tuple(np.flatnonzero(np.isnan(values)).tolist()),
        alignment=summarised.beside_nearest(model, table, row, decision.x, decision.own, decision.known, support),
    )


_DETAILS = {ROWS: _of_row, DOCUMENTS: _of_document, SEQUENCES: _of_sequence, SUMMARIES: _of_summaries}


def _waterfall(decision: _Decision, details: _Details) -> Waterfall:
    model, label, known, voters = decision.model, decision.label, decision.known, decision.voters
    if voters is None:
        assert decision.pushes
        pushes = replace(decision.pushes, values=details.support)
        return Waterfall.of(model, label, pushes, part_noun(model), details.name, details.gaps)

    def name(at: int) -> str:
        return known.described(int(known.task.rows[voters[at]])) if known else model.names[voters[at]]

    return Waterfall.of(model, label, vote_pushes(model, decision.x, voters, label), "vote", name, are_parts=False)


def _bars(decision: _Decision, details: _Details) -> Bars:
    model, names = decision.model, [details.name(at) for at in range(len(details.support))]
    rival, own = ((f"for {model.names[at]}", decision.label) for at in (decision.rival, decision.own))
    return Bars.of_parts(names, details.support, (rival, own), model.classes)


def _steps_told(decision: _Decision, waterfall: Waterfall) -> str:
    model, voters = decision.model, decision.voters
    if voters is None:
        return waterfall.sentence
    count = np.sum(model.codebook.labels[voters] == decision.label)
    return waterfall.in_one_step(f"having {count} of the {len(voters)} nearest {model.encoding.kind} on its side")


def _verdict(decision: _Decision, probabilities: Floats) -> str:
    """Why the answer is what it is, where the probabilities and the prototypes do not both point to it."""
    model, label, point = decision.model, decision.label, decision.model.rule.point
    plain, likeliest = int(model.encoded_codebook.classify(decision.x)[0]), int(probabilities.argmax())
    answer, basis = f"“{model.classes[label]}”", "the winning prototype" if decision.voters is None else "the vote"
    if probabilities[likeliest] > probabilities[label]:
        opening = f"“{model.classes[likeliest]}” is likelier, at {probability_text(probabilities[likeliest])}, but"
    elif plain != label:
        opening = f"By {basis} alone it would be “{model.classes[plain]}”, but"
    else:
        return ""
    if not model.rule.uses_probabilities:
        is_rarer = model.class_shares is not None and model.class_shares[label] < model.class_shares[likeliest]
        return f"{opening} the answer goes by {basis}{', which here favours the rarer class' if is_rarer else ''}."
    if point.threshold is not None and point.positive == label:
        return f"{opening} {answer} reaches its threshold of {exact_percent(point.threshold)}."
    if point.threshold is not None and point.positive == (plain if likeliest == label else likeliest):
        return f"{opening} that is under its threshold of {exact_percent(point.threshold)}."
    if model.rule.costs is None:
        return f"{opening} with a threshold set, the probabilities decide."
    return f"{opening} given the costs of mistakes, {answer} is the safer answer."


def _context(model: Model, winner: int, similar: tuple[str, ...]) -> str:
    """A prototype that just bears its class's name goes unsaid."""
    is_named = model.has_classes and model.kind.condenses and model.names[winner] not in model.classes
    prototype = f"The winning prototype is “{model.names[winner]}”." if is_named else ""
    return f"{prototype} Similar known cases: {', '.join(similar)}.".strip() if similar else prototype
