"""How to classify a row by hand, in the words and numbers of a workbook's Rule sheet."""

from collections.abc import Iterator
from functools import singledispatch
from itertools import starmap
from typing import NamedTuple

from lvqstudio import __version__
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.data.column import Kind
from lvqstudio.engine.distances import LearnedDistance
from lvqstudio.engine.voting import SPARE_VOTE
from lvqstudio.engine.warping import Warping
from lvqstudio.model.codebook_table import OFFSET_COLUMN, OWNER_COLUMN, PARENT_COLUMN, PLACE_COLUMNS, VOTE_COLUMN
from lvqstudio.model.decision import UNDECIDED_NAME
from lvqstudio.model.encoding.block import Block
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.encoding.sequences import SequenceBlock
from lvqstudio.model.encoding.spectra import SpectrumBlock
from lvqstudio.model.encoding.summaries import SummaryBlock
from lvqstudio.model.encoding.text import TextBlock
from lvqstudio.model.encoding.words.block import WordsBlock
from lvqstudio.model.model import Model
from lvqstudio.phrases import listed
from lvqstudio.storage.exports.privacy import privacy_notes
from lvqstudio.storage.exports.sequence_steps import band_sentence, course_steps, summary_steps
from lvqstudio.storage.exports.splines import has_spline

_MOST_STEPS = 30
DISTANCES = {
    "euclidean": "Square the differences between the scaled values, and add them up.",
    "manhattan": "Add up the differences between the scaled values without their signs, and square the sum.",
    "cosine": "Divide the row's scaled values by the root of their sum of squares, unless all are 0, and the "
    "prototype's likewise. Square the differences, and add them up.",
    "weighted": "Multiply each difference between the scaled values by its weight on the Metric sheet. Square the "
    "results, and add them up.",
    "matrix": "For each direction on the Metric sheet, multiply the differences between the scaled values by its "
    "numbers and add them up. Square these sums, and add them up.",
    "warping": "Pair the first time points of the two, and go on to pair their last ones, moving on at each step by "
    "one in either or in both. A pair costs the sum of the squared differences between its scaled values. Take the "
    "pairing of least total cost (dynamic time warping), and divide that cost by the mean of the two lengths.",
}
_SCORES = {
    "differences": "subtract the distance of its nearest prototype from the least distance of all, multiply by the "
    "inverse temperature, and raise e to that power",
    "ratios": "divide the least distance of all by that of its nearest prototype, and raise the result to the power "
    "of the inverse temperature",
    "votes": f"add {SPARE_VOTE} to its votes, and raise the result to the power of the inverse temperature",
}
_TERMS = {
    "words": "Each word is a term.",
    "pairs": "Each word is a term, and so is each word with the next, with a space between them.",
    "characters": "Put “_” before and after each word. Each run of three or of four characters in that is a term.",
}


class Instruction(NamedTuple):
    """One line of the Rule sheet, perhaps with a value that it needs."""

    title: str
    text: str
    setting: str | None = None
    value: str | float | None = None


def describe_origin(model: Model) -> str:
    variant = VARIANTS.get(model.used_algorithm)
    method = variant.title if variant else model.used_algorithm
    made = f"{len(model.codebook)} prototypes, trained by {method} in LVQ Studio {__version__}."
    return " ".join([made, *privacy_notes(model)])


def preparation_notes(model: Model) -> list[str]:
    steps = [step.title for step in model.schema.input_steps] if model.schema else []
    if not steps:
        return []
    if len(steps) > _MOST_STEPS:
        steps[_MOST_STEPS:] = [f"and {len(steps) - _MOST_STEPS:,} more, which the model file lists"]
    return [
        f"The prototypes have the columns as they were after these steps: {'; '.join(steps)}. Do the same to a new "
        "case before comparing it with them. The model file (.lvq.json) and the exports that calculate do it for you."
    ]


def unused_notes(model: Model) -> list[str]:
    if model.unused is None:
        return []
    used = [feature.name for feature in model.encoding.inputs]
    return [f"The model uses only {len(used):,} of the {len(model.offered):,} columns: {listed(used)}."]


def instructions(model: Model) -> Iterator[Instruction]:
    for note in preparation_notes(model):
        yield Instruction("Prepare", note)
    if model.unused:
        yield Instruction(
            "Leave out",
            "The columns that are marked as unused on the Relevances sheet play no part, and a row need not have them. "
            "On the Prototypes sheet they are grey, and show what is typical of each prototype's training rows.",
        )
    for block in model.encoding.blocks:
        yield from _for_block(block)
    if model.encoding.kind.has_columns:
        yield from _for_scaling(model.encoding, "the row's")
    yield from _for_distance(model)
    if lattice := model.codebook.lattice:
        text = f"The prototypes are the units of a map, at the places under {listed(PLACE_COLUMNS)}."
        if lattice.hexagonal:
            text += " Every second row of it is shifted half a step to the right."
        if not model.has_classes:
            text += " It has no classes: the answer is the nearest unit."
        yield Instruction("Map", text, "grid", "hexagonal" if lattice.hexagonal else "rectangular")
    if model.has_classes:
        yield from _for_decision(model)


@singledispatch
def _for_block(_block: Block) -> Iterator[Instruction]:
    """What a block does before any scaling. Numbers and categories need nothing."""
    yield from ()


def _finding_words(source: str) -> Instruction:
    return Instruction(
        "Find the words",
        f"Take {source}. A word is a run of letters, digits and accents, in "
        "Unicode's form NFKC and with its case folded. Leave out those of one character, of over 40, or of digits "
        "alone. Chinese, Japanese, Korean, Thai, Lao, Burmese and Khmer give no words: in a run of these, each "
        "character is a term, and so is each two in a row.",
    )


@_for_block.register
def _for_words(block: WordsBlock) -> Iterator[Instruction]:
    yield _finding_words(f"the row's text under {listed(each.name for each in block.features)}, each column by itself")
    yield Instruction(
        "Read the text",
        "For each different word, take 1 plus the natural logarithm of its count. Divide these by the fourth root of "
        "their sum of squares. For each class, multiply them by the words' numbers on the Words sheet (0 for a word "
        "that is not there), add them up, add the number on the line without a word, and raise e to that power. Divide "
        "the results by their sum. These shares are the column's values, in the place of a category's 1 and 0s.",
    )


@_for_block.register
def _for_text(block: TextBlock) -> Iterator[Instruction]:
    yield _finding_words(f"the row's text under {listed(block.columns)}")
    yield Instruction("Count the terms", _TERMS[block.terms], "terms", block.terms)
    yield Instruction(
        "Weigh",
        "Keep the terms that are on the Vocabulary sheet. Multiply 1 plus the natural logarithm of each one's count by "
        "its idf, and divide the results by the root of their sum of squares. These are the row's scaled values, and a "
        "prototype's are its term weights. Every other term of the vocabulary has 0.",
    )


@_for_block.register
def _for_sequences(block: SequenceBlock) -> Iterator[Instruction]:
    yield from starmap(Instruction, course_steps(block))
    yield from _for_scaling(block.frame, "each time point's")


@_for_block.register
def _for_summaries(block: SummaryBlock) -> Iterator[Instruction]:
    yield from starmap(Instruction, summary_steps(block))
    yield from _for_scaling(Encoding((block,)), "the sequence's")


@_for_block.register
def _for_spectrum(block: SpectrumBlock) -> Iterator[Instruction]:
    correction = block.correction
    yield Instruction(
        "Interpolate",
        "The bands are the lines of that kind on the Scaling sheet. Take a missing one from the straight line between "
        "the nearest known bands, or at an end the nearest one. The prototypes are corrected already.",
        "correction",
        correction.name,
    )
    if correction.normalises:
        yield Instruction(
            "Normalise", "Subtract the mean of the row's bands, and divide by their standard deviation (n − 1)."
        )
    if correction.derivative:
        yield Instruction(
            "Differentiate",
            "For each band take the window of bands around it, shifted inwards at the ends. Multiply them by the "
            "Filter sheet's line for the band's place in that window, and add them up (Savitzky–Golay).",
            "window",
            correction.window,
        )
    if correction.breaks:
        yield Instruction(
            "Breaks",
            "Regions were left out before these bands, counted from 1. Differentiate each stretch between them as a "
            "spectrum of its own. One that is shorter than the window gives 0.",
            "breaks",
            "; ".join(f"band {at + 1}" for at in correction.breaks),
        )


def _for_scaling(encoding: Encoding, whose: str) -> Iterator[Instruction]:
    text = f"Write down {whose} value for each line of the Scaling sheet."
    if any(feature.kind is Kind.DATE for feature in encoding.features):
        text += " A date counts as its days since 1 January 1970, in a prototype too."
    if encoding.is_share.any():
        text += (
            " A column of categories has 1 on the line that fits and 0 on the others; if none fits, all are missing."
        )
    yield Instruction("List the values", text + " For a missing value, put the line's fill.")
    ways = []
    if has_spline(encoding).any():
        ways.append(
            "For a value that has lines on the Knots sheet, find the two knots between which it lies, and go the same "
            "part of the way from the one's scaled value to the other's. Beyond the first or last knot, or if there "
            "is only one, take that knot's scaled value."
        )
    if needs_gains(encoding):
        ways.append(
            f"From {'any other' if ways else 'each'} value subtract its centre, and multiply by its gain. "
            "Leave out a line whose gain is 0."
        )
    elif encoding.is_share.any():
        ways.append("Categories stay as they are.")
    yield Instruction("Scale", " ".join([*ways, "Do the same for every prototype."]))


def needs_gains(encoding: Encoding) -> bool:
    """Whether the Scaling sheet has centres and gains. Where knots scale all the numbers, it has none."""
    by_knots = has_spline(encoding)
    return not (by_knots.any() and (by_knots | encoding.is_share).all())


def _for_distance(model: Model) -> Iterator[Instruction]:
    metric = model.codebook.metric
    if isinstance(metric, LearnedDistance):
        kind, is_local = "weighted" if metric.diagonal else "matrix", len(metric.omegas) > 1
    else:
        kind, is_local = metric.name, False
    text = f"Find the distance from the row to each prototype. {DISTANCES[kind]}"
    if isinstance(metric, Warping) and metric.band < 1:
        text += f" {band_sentence(metric.band)}"
    if is_local:
        text += f" Use only the lines of the metric that the prototype has under “{OWNER_COLUMN}”."
    yield Instruction("Measure", text, "distance", kind)
    if model.codebook.offsets is not None:
        yield Instruction(
            "Add the offset",
            f"Add each prototype's “{OFFSET_COLUMN}” to its distance. From here on, the distance is this sum, and the "
            "nearest prototype is the one with the least.",
        )
    if model.codebook.parents is not None:
        yield Instruction(
            "Refine",
            f"Find the nearest of the prototypes that have nothing under “{PARENT_COLUMN}”. If others have its number "
            "there (the first prototype is 1), they take its place, and the least of their distances is added to "
            "those of the remaining top prototypes. Leave out all other refining prototypes.",
        )


def _for_decision(model: Model) -> Iterator[Instruction]:
    rule, answer = model.rule, "the class of the nearest prototype; of equally near ones, the first"
    if voting := model.codebook.voting:
        weight = "1" if voting.weights is None else f"its “{VOTE_COLUMN}”"
        yield Instruction(
            "Vote",
            f"Take this many of the nearest prototypes; of equally near ones, the first. Each gives its class a vote "
            f"of {weight}. To break ties, raise the nearest one's vote by 0.01 %, the next one's by half as much, and "
            "so on.",
            "neighbours",
            voting.count,
        )
        answer = "the class with the most votes"
    if not rule.uses_probabilities:
        yield Instruction("Answer", f"The answer is {answer}.")
    yield from _for_probabilities(model)
    if rule.uses_probabilities:
        yield from _for_costs_and_threshold(model)
    elif rule.point.certainty is not None:
        yield _for_doubt(
            "Take the two highest scores as shares of the sum of all scores, and subtract each share from 1. The "
            "certainty is the greater result's share in the sum of the two.",
            rule.point.certainty,
        )


def _for_probabilities(model: Model) -> Iterator[Instruction]:
    softmax = model.calibration.fit()
    source = "votes" if model.codebook.voting else "ratios" if softmax.of_logarithms else "differences"
    text = f"For each class that has a prototype, {_SCORES[source]}. This is its score."
    text += " The inverse temperature is the setting “sharpness”, as in the model file."
    yield Instruction("Score", text, "sharpness", softmax.inverse_temperature)
    text = "A class's probability is its score's share in the sum of the scores."
    if softmax.intercepts is not None:
        text = (
            "Multiply each score by e to the power of its class's number on the Intercepts sheet. A class's "
            "probability is its share in the sum of these products."
        )
        if not model.rule.uses_probabilities:
            text += " So the answer is not always the likeliest class."
    yield Instruction("Probabilities", text, "scores from", source)


def _for_doubt(certainty: str, least: float) -> Instruction:
    text = f"{certainty} If it is under the least certainty, the answer is “{UNDECIDED_NAME}”."
    return Instruction("Doubt", text, "least certainty", least)


def _for_costs_and_threshold(model: Model) -> Iterator[Instruction]:
    rule, point = model.rule, model.rule.point
    answer, costs = "Answer the class with the highest probability.", "the two least values of 1 − probability"
    if rule.costs is not None:
        answer = (
            "The expected cost of answering a class is the sum down its column on the Costs sheet, each cost times the "
            "probability of the true class. Of the classes with a probability, answer the one of least expected cost."
        )
        costs = "the two least expected costs"
    yield Instruction("Answer", answer)
    certainty = f"Of {costs}, the certainty is the greater one's share in their sum (1 if there is only one)."
    if point.positive is not None and point.threshold is not None:
        text = "Leave the positive class out of that choice."
        yield Instruction("Positive class", text, "positive class", model.classes[point.positive])
        text = "But answer the positive class whenever its probability p is at least the threshold t."
        yield Instruction("Threshold", text, "threshold", point.threshold)
        certainty = (
            "Of (1 − t) × p and t × (1 − p), the certainty is the greater one's share in their sum. If p is under t, "
            f"do the same with {costs} of the other classes, if there are two, and keep the lower share."
        )
    if point.certainty is not None:
        yield _for_doubt(certainty, point.certainty)
