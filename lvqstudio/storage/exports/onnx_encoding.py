"""`Encoding` as ONNX operators: from a table's raw values to encoded rows."""

from collections.abc import Sequence

import numpy as np

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.table import distinct_names
from lvqstudio.data.values.cell_text import MISSING_WORDS
from lvqstudio.data.values.labels import positions
from lvqstudio.engine.spline import Spline
from lvqstudio.errors import InputError
from lvqstudio.model.encoding.columns import CategoryBlock, NumberBlock, SharedUnitBlock
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.encoding.features import Feature
from lvqstudio.model.encoding.scaling import LIMIT
from lvqstudio.model.encoding.spectra import SpectrumBlock
from lvqstudio.storage.exports.onnx_graph import DOUBLE, INTEGER, STRING, Graph
from lvqstudio.storage.exports.splines import has_spline, splines_of

NUMBERS = "numbers"
_KNOWN_BLOCKS = {NumberBlock, SharedUnitBlock, SpectrumBlock, CategoryBlock}


def input_columns(encoding: Encoding, taken: Sequence[str]) -> dict[str, list[int]]:
    """The features in each input: all numeric ones in one, and every other under its own name."""
    features = encoding.features
    numeric = [at for at, feature in enumerate(features) if feature.kind is Kind.NUMERIC]
    others = [at for at, feature in enumerate(features) if feature.kind is not Kind.NUMERIC]
    names = distinct_names([*taken, NUMBERS, *(features[at].name for at in others)])[len(taken) :]
    return {name: indices for name, indices in zip(names, [numeric, *([at] for at in others)], strict=True) if indices}


def encode(graph: Graph, encoding: Encoding, inputs: dict[str, list[int]]) -> str:
    if not all(block.is_affine or type(block) in _KNOWN_BLOCKS for block in encoding.blocks):
        raise InputError("This model's encoding cannot be written as ONNX. Choose another format.")
    spectrum = encoding.find(SpectrumBlock)
    matrices, places, codes = [], [], []
    for name, indices in inputs.items():
        feature = encoding.features[indices[0]]
        if feature.kind is Kind.NOMINAL:
            texts = graph.input(name, STRING, [], "A category, or empty for a gap")
            codes.append(graph("Unsqueeze", _category_codes(graph, feature, texts), [1]))
            continue
        if feature.kind is Kind.DATE:
            matrices.append(graph("Unsqueeze", graph.input(name, DOUBLE, [], "Days since 1970, or NaN"), [1]))
        else:
            numbers = graph.input(name, DOUBLE, [len(indices)], "The columns that the metadata lists; NaN for a gap")
            matrices.append(_correct_spectra(graph, spectrum, numbers, indices) if spectrum else numbers)
        places += encoding.starts[indices].tolist()
    if codes:
        matrices.append(_one_hot(graph, encoding, graph("Concat", *codes, axis=1)))
    values = graph.joined(matrices, [*places, *np.flatnonzero(encoding.is_share)])
    scaled = graph("Mul", graph("Sub", values, np.nan_to_num(encoding.scaling.centre)), encoding.scaling.gain)
    fill = encoding.scaling.scale(np.full(encoding.width, np.nan))
    scaled = graph("Clip", graph("Where", graph.is_finite(values), scaled, fill), -LIMIT, LIMIT)
    return _through_splines(graph, encoding, scaled)


def _through_splines(graph: Graph, encoding: Encoding, scaled: str) -> str:
    splines, others = splines_of(encoding), np.flatnonzero(~has_spline(encoding))
    if not splines:
        return scaled
    parts = [_heights(graph, each.spline, graph.columns(scaled, each.dimensions)) for each in splines]
    if len(others):
        parts.append(graph.columns(scaled, others))
    return graph.joined(parts, np.concatenate([*(each.dimensions for each in splines), others]))


def _heights(graph: Graph, spline: Spline, x: str) -> str:
    """The first height, plus the rise over as much of each piece as lies below the value."""
    total = graph("Identity", spline.heights[0])
    for start, stop, slope in zip(spline.knots[:-1], spline.knots[1:], spline.slopes, strict=True):
        covered = graph("Sub", graph("Min", graph("Max", x, start), stop), start)
        total = graph("Add", total, graph("Mul", covered, slope))
    return total


def _category_codes(graph: Graph, feature: Feature, texts: str) -> str:
    """ONNX can only match text exactly, so it is given the usual spellings of what our own matching accepts."""
    guesses = [text for level in feature.levels for text in (level.lower(), level.upper(), level.title(), f"{level}.0")]
    guesses += ["True", "False", "TRUE", "FALSE", "true", "false", "0", "1"]
    spellings = [*guesses, *feature.levels]
    gap = int(feature.dimensions_of(Column("", Kind.NOMINAL, np.empty(0)))[-1])  # the last entry is for a missing value
    codes = dict.fromkeys(["", *sorted(MISSING_WORDS)], gap)
    codes |= {
        text: at for text, at in zip(spellings, positions(spellings, feature.levels).tolist(), strict=True) if at >= 0
    }
    return graph.lookup(texts, codes, len(feature.levels) if feature.has_other else -1)


def _one_hot(graph: Graph, encoding: Encoding, codes: str) -> str:
    counts = [len(feature.categories) for feature in encoding.features if feature.kind is Kind.NOMINAL]
    by_dimension = graph.columns(codes, np.repeat(np.arange(len(counts)), counts))
    chosen = graph("Equal", by_dimension, np.concatenate([np.arange(count) for count in counts]))
    return graph("Where", graph("Less", by_dimension, 0), np.nan, graph("Cast", chosen, to=DOUBLE))


def _correct_spectra(graph: Graph, spectrum: SpectrumBlock, numbers: str, indices: list[int]) -> str:
    correction, bands, count = spectrum.correction, np.searchsorted(indices, spectrum.places), len(spectrum.places)
    spectra = _interpolate_missing(graph, graph.columns(numbers, bands), count)
    if correction.normalises:
        spectra = graph("Sub", spectra, graph.columns(spectra, [0]))  # so that a flat spectrum is exactly 0
        spectra = graph("Sub", spectra, graph("Div", graph.row_sums(spectra), float(count)))
        deviation = graph("Sqrt", graph("Div", graph.squared_norms(spectra), count - 1.0))
        spectra = graph("Div", spectra, graph("Max", deviation, np.finfo(float).tiny))
    if correction.derivative:
        firsts = np.clip(np.arange(count) - correction.window // 2, 0, count - correction.window)
        weights = correction.filter_weights()[np.arange(count) - firsts]
        terms = (graph("Mul", graph.columns(spectra, firsts + at), line) for at, line in enumerate(weights.T))
        spectra = graph("Sum", *terms)
    sources = np.arange(len(indices))
    sources[bands] = len(indices) + np.arange(count)
    return graph.columns(graph("Concat", numbers, spectra, axis=1), sources)


def _interpolate_missing(graph: Graph, spectra: str, count: int) -> str:
    """Interpolate linearly between the nearest known bands before and after each band."""
    places, known = np.arange(count, dtype=float), graph.is_finite(spectra)
    before, after = graph("Where", known, places, -1.0), graph("Where", known, places, float(count))
    for shift in 2 ** np.arange((count - 1).bit_length()):  # ONNX has no running maximum
        before = graph("Max", before, graph.columns(before, np.maximum(places - shift, 0)))
        after = graph("Min", after, graph.columns(after, np.minimum(places + shift, count - 1)))
    left = graph("Where", graph("Less", before, 0.0), graph("Min", after, count - 1.0), before)
    right = graph("Where", graph("Less", after, float(count)), after, left)
    low, high = (graph("GatherElements", spectra, graph("Cast", side, to=INTEGER), axis=1) for side in (left, right))
    slope = graph("Div", graph("Sub", high, low), graph("Max", graph("Sub", right, left), 1.0))
    return graph("Add", graph("Mul", slope, graph("Sub", places, left)), low)
