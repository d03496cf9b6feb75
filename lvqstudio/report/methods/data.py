"""The sentences of the methods on the predictors, and on how they became numbers."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import reduce, singledispatch
from itertools import compress

import numpy as np

from lvqstudio.catalogue.kinds import SEQUENCES, CaseKind
from lvqstudio.catalogue.settings import BASIC_FEATURES
from lvqstudio.data.column import Kind, Role
from lvqstudio.data.values.bands import BandAxis
from lvqstudio.engine.arrays import Indices
from lvqstudio.model.encoding.block import Block
from lvqstudio.model.encoding.columns import NumberBlock
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.encoding.features import MOST_LEVELS, Feature
from lvqstudio.model.encoding.sequences import SequenceBlock
from lvqstudio.model.encoding.series import numeric_names
from lvqstudio.model.encoding.spectra import SpectrumBlock
from lvqstudio.model.encoding.summaries import SummaryBlock
from lvqstudio.model.encoding.terms import IS_UNSPACED
from lvqstudio.model.encoding.text import FEW_DOCUMENTS, MOST_TERMS, TextBlock
from lvqstudio.model.encoding.words.block import WordsBlock
from lvqstudio.model.encoding.words.vocabulary import FEW_ROWS, FEWEST_CASES, FEWEST_OF_FEW
from lvqstudio.model.model import Model
from lvqstudio.model.task import Task
from lvqstudio.phrases import counted, joined, listed, percent
from lvqstudio.report.literature import Citations
from lvqstudio.report.methods import sequences

MOST_NAMED = 30
_KINDS = {
    Kind.NUMERIC: "numeric",
    Kind.NOMINAL: "categorical",
    Kind.DATE: "of dates, counted in days",
    Kind.TEXT: "of free text",
}
_SCALINGS = {
    "standard": "were standardised to a mean of 0 and a standard deviation of 1",
    "range": "were divided by their range",
    "robust": "were centred on their median and scaled by their interquartile range",
    "none": "were not scaled",
}
_SPLINE = (
    "were each brought to a mean of about 0 and a variance of about 1 by a monotone linear spline with knots at their "
    "quantiles, which reduces skew, limits the influence of outliers and is flat beyond its outer knots"
)
_ONE_UNIT = "were centred on their medians and divided by one common factor, with extreme values compressed"
_TERMS = {
    "words": "words",
    "pairs": "words and pairs of successive words",
    "characters": "runs of three and four characters within words",
}


def has_feature_selection(model: Model, task: Task | None) -> bool:
    return task is not None and len(model.encoding.inputs) < len(task.features)


def range_text(counts: Indices) -> str:
    least, most = counts.min(), counts.max()
    return f"{least:,} to {most:,}" if most > least else f"{least:,}"


def predictor_sentences(model: Model, task: Task | None, cite: Citations) -> Iterator[str]:
    yield from _candidates(model, task)
    for block in model.encoding.blocks:
        yield from _block_sentences(block, model, task, cite)
    if model.encoding.kind.has_columns:
        yield from _columns(model, model.encoding, task)


def _candidates(model: Model, task: Task | None) -> Iterator[str]:
    kind, inputs = model.encoding.kind, task.features if task else model.offered
    names = [each.name for each in inputs]
    if kind.is_text:
        yield f"The model learned from the text in {listed(names)}."
    else:
        kinds = Counter(each.kind for each in inputs).most_common()
        counts = [f"{count:,} {_KINDS[each]}" if len(kinds) > 1 else f"all {_KINDS[each]}" for each, count in kinds]
        noun = "candidate predictors" if kind.has_columns else _input_noun(kind)
        named = f": {listed(names, MOST_NAMED)}" if len(names) <= MOST_NAMED else ""
        yield f"There {'was' if len(names) == 1 else 'were'} {counted(len(names), noun)} ({joined(counts)}){named}."
    if task and (ignored := task.source.with_role(Role.IGNORED)):
        yield f"The model was not given {listed(each.name for each in ignored)}."


def missing_sentences(model: Model, task: Task | None) -> Iterator[str]:
    kind, encoding = model.encoding.kind, model.encoding
    if task and task.table.frames and _has_missing_frames(task):
        yield "Missing numbers within a sequence were interpolated linearly."
    if block := encoding.find(SequenceBlock):
        encoding = block.frame
    elif not kind.has_columns:
        return
    if task and kind.has_columns:
        incomplete = np.count_nonzero(reduce(np.logical_or, (each.is_missing() for each in task.features))[task.rows])
        share = percent(incomplete / len(task.rows))
        if incomplete:
            yield f"A predictor was missing in {kind.count(int(incomplete))} ({share}); none was left out for that."
        else:
            yield "No value of a candidate predictor was missing in the development data."
    raw = [each for each in compress(encoding.features, encoding.raw_features) if each.kind is not Kind.NOMINAL]
    if raw and (kind.has_columns or _has_missing(raw, task)):
        of_two_values = "" if model.encoding.is_affine else ", or with the mean in a column of two values"
        yield f"A missing number, also in a new case, is imputed with the median of the training data{of_two_values}."
    if any(each.has_missing for each in (model.offered if model.unused else encoding.features)):
        yield "A missing category was treated as a category of its own."


def _input_noun(kind: CaseKind) -> str:
    return "predictors" if kind.has_columns else f"{(SEQUENCES if kind.has_features else kind).part}s"


@singledispatch
def _block_sentences(_block: Block, _model: Model, _task: Task | None, _cite: Citations) -> Iterator[str]:
    """What a block does before any scaling. Numbers and categories need nothing."""
    yield from ()


@_block_sentences.register
def _text(block: TextBlock, _model: Model, _task: Task | None, cite: Citations) -> Iterator[str]:
    yield (
        f"Each text was case-folded and split into {_TERMS[block.terms]}, with no stemming or stop list; words of "
        "one character, of over 40 or of digits alone were left out."
    )
    if any(map(IS_UNSPACED, block.dimensions)):
        yield "Scripts such as Chinese and Korean were split into runs of one and two characters instead."
    yield cite(
        "Terms were weighted by TF-IDF [salton], as (1 + ln tf) × (1 + ln((1 + n) / (1 + df))), with tf a term's count "
        "in the document and df the number of the n training documents that hold it, and each document was scaled to "
        "length 1."
    )
    if len(block.idf) == MOST_TERMS:
        yield f"The vocabulary was the {MOST_TERMS:,} terms of highest df."
    else:
        yield (
            f"The vocabulary had {len(block.idf):,} terms: those in at least two training documents, or in one "
            f"where there were fewer than {FEW_DOCUMENTS}."
        )


@_block_sentences.register
def _words(block: WordsBlock, _model: Model, _task: Task | None, _cite: Citations) -> Iterator[str]:
    sizes = joined(f"{len(reading.words):,}" for reading in block.readings)
    yield (
        f"The free text in {listed(each.name for each in block.features)} entered the distance as a probability for "
        "each class, from a calibrated ridge regression of the classes on its case-folded words. Words were kept if "
        f"at least {FEWEST_CASES} subjects had used them ({FEWEST_OF_FEW} with fewer than {FEW_ROWS:,} training rows) "
        f"and they showed some association with a class, which left {sizes}. The prototypes were trained on "
        "cross-fitted probabilities, so that no row's own class had shaped the weights of its words."
    )


@_block_sentences.register
def _sequences(block: SequenceBlock, model: Model, task: Task | None, cite: Citations) -> Iterator[str]:
    yield from sequences.window_sentences(block.layout, task)
    yield from sequences.course_sentences(block, task)
    yield from _columns(model, block.frame, task)
    yield sequences.warping_sentence(block, cite)


@_block_sentences.register
def _summaries(block: SummaryBlock, model: Model, task: Task | None, _cite: Citations) -> Iterator[str]:
    yield from sequences.window_sentences(block.layout, task)
    yield from sequences.summary_sentences(block, model.used_settings.get("representation") == BASIC_FEATURES)
    yield from _scaling(model, model.encoding, "summary features")


@_block_sentences.register
def _spectrum(block: SpectrumBlock, _model: Model, task: Task | None, cite: Citations) -> Iterator[str]:
    correction, steps = block.correction, []
    if correction.normalises:
        steps.append("the standard normal variate transformation [barnes]")
    if correction.derivative:
        which = "first" if correction.derivative == 1 else "second"
        steps.append(f"a {which} Savitzky–Golay derivative [savitzky] (quadratic, {correction.window} points)")
        if correction.breaks:
            steps[-1] += f", taken separately in each of its {len(correction.breaks) + 1} unbroken stretches"
    filled = ", after any missing values in it were interpolated linearly" if _has_missing(block.features, task) else ""
    axis, count = BandAxis.of(numeric_names(block.features)), len(block.features)
    case = f"curve of {count:,} points" if axis and axis.is_counted else f"spectrum of {count:,} bands"
    yield cite(f"Each {case} was corrected by {' and then '.join(steps)}{filled}.")


def _has_missing(features: Iterable[Feature], task: Task | None) -> bool:
    if task is None:
        return False
    names, rows = {feature.name for feature in features}, task.measured_rows
    return any(column.is_missing()[rows].any() for column in task.features if column.name in names)


def _has_missing_frames(task: Task) -> bool:
    frames = task.table.frames
    assert frames
    if frames.layout.series:  # empty cells at either end of a row are not frames, so only those within count
        return sum(int((~task.source.column(name).is_missing()).sum()) for name in frames.layout.series) < len(
            frames.table
        )
    return any(each.kind is Kind.NUMERIC and task.source.column(each.name).is_missing().any() for each in task.features)


def _columns(model: Model, encoding: Encoding, task: Task | None) -> Iterator[str]:
    features, noun = encoding.features, _input_noun(model.encoding.kind)
    if any(each.kind is not Kind.NOMINAL for each in features):
        yield from _scaling(model, encoding, noun)
    offered = model.offered if model.unused else encoding.inputs  # the search saw them all
    if any(each.kind is Kind.NOMINAL for each in offered):
        sentence = f"Categorical {noun} were one-hot encoded"
        if any(each.has_other for each in offered):
            sentence += f"; all but the {MOST_LEVELS} commonest categories were pooled"
        yield f"{sentence}."
    if has_feature_selection(model, task) and not model.unused:
        names = listed((each.name for each in features), MOST_NAMED)
        yield f"Only the {len(features):,} most important {noun} in a first training were kept: {names}."


def _scaling(model: Model, encoding: Encoding, noun: str) -> Iterator[str]:
    with_splines = [block for block in encoding.blocks if isinstance(block, NumberBlock) and block.spline]
    for block in with_splines:
        if block.shares_a_unit:
            yield f"The {len(block.features):,} predictors that form a spectrum or an image {_ONE_UNIT}."
        else:
            yield f"{'The other numeric' if len(with_splines) > 1 else 'Numeric'} {noun} {_SPLINE}."
    name = model.settings.get("scaling", "")
    # The channels of sequences have no splines.
    if not with_splines and (scaling := _SCALINGS.get("standard" if name == "spline" else name)):
        yield f"Numeric {noun} {scaling}."
