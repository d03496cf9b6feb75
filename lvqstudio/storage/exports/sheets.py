"""A whole model as the sheets of a workbook, and the prototypes of such a workbook as a table."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd

from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.from_pandas import from_frame
from lvqstudio.data.io.reading import read_table
from lvqstudio.data.options import ReadOptions
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats
from lvqstudio.engine.distances import LearnedDistance
from lvqstudio.model.codebook_table import exported_table, offered_features
from lvqstudio.model.encoding.block import NAME_COLUMN
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.encoding.sequences import SequenceBlock
from lvqstudio.model.encoding.spectra import SpectrumBlock
from lvqstudio.model.encoding.text import TERM_COLUMN, TextBlock
from lvqstudio.model.model import Model
from lvqstudio.storage.exports.instructions import DISTANCES, Instruction, describe_origin, instructions, needs_gains
from lvqstudio.storage.exports.splines import has_spline, knots_in_own_units
from lvqstudio.storage.files import AnyPath
from lvqstudio.storage.workbook import Field, Sheet, field_of, kept

PROTOTYPES = "Prototypes"
_MOST_DECIMALS = 7
_RAW_WEIGHTS = (
    "That sheet has each column's raw weight in the distance. How much a column decides also depends on how far apart "
    "the prototypes lie in it, so take the ranking of the columns from the Prototypes page or the report."
)
# A last term such as “total” is no footer, and the prototypes “1” and “01” are two.
_AS_WRITTEN = ReadOptions(kinds={NAME_COLUMN: Kind.TEXT, TERM_COLUMN: Kind.TEXT}, keep_footer=True)


def codebook_sheets(model: Model, remark: Instruction | None = None) -> list[Sheet]:
    """A `remark` goes on the Rule sheet."""
    table, encoding = exported_table(replace(model, names=model.public_names), whole=True), model.encoding
    unused = _unused_names(model, table)
    if text := encoding.find(TextBlock):
        dimensions = _texts("Term", encoding.dimension_names)
        encoded = [Sheet("Vocabulary", [dimensions, _numbers("idf", text.idf)])]
    else:
        values = (each for each in table.with_role(Role.FEATURE) if each.kind is not Kind.NOMINAL)
        dimensions = _texts("Value", (each.name for each in values if each.name not in unused))
        sequences = encoding.find(SequenceBlock)
        encoded = [Sheet("Scaling", [dimensions, *_scaling(sequences.frame if sequences else encoding)])]
        if has_spline(encoding).any():
            encoded.append(Sheet("Knots", _knots(encoding, dimensions)))
        if encoding.readings:
            encoded.append(Sheet("Words", _words(encoding)))
    sheets = [
        Sheet(PROTOTYPES, [_prototype_field(each, each.name in unused) for each in table.columns]),
        Sheet("Relevances", _relevances(model)),
        *encoded,
        Sheet("Metric", _metric(model, dimensions)),
        Sheet("Rule", _rule(model, remark)),
    ]
    if model.has_classes and (intercepts := model.calibration.fit().intercepts) is not None:
        sheets.append(Sheet("Intercepts", [_texts("Class", model.classes), Field("Intercept", intercepts, "0.0000")]))
    if model.rule.costs is not None:
        costs = [Field(f"Answer {label}", model.rule.costs[:, at]) for at, label in enumerate(model.classes)]
        sheets.append(Sheet("Costs", [_texts("True class", model.classes), *costs]))
    spectrum = encoding.find(SpectrumBlock)
    if spectrum and spectrum.correction.derivative:
        places = Field("Place in the window", np.arange(spectrum.correction.window) + 1)
        sheets.append(Sheet("Filter", [places, *_numbered("Band", spectrum.correction.filter_weights())]))
    return [part for sheet in sheets for part in sheet.parts()]


def read_prototypes(path: AnyPath) -> Table:
    """A table, or the prototypes of an exported workbook, whose other sheets may be far larger."""
    from python_calamine import CalamineError, CalamineWorkbook

    names = []
    with suppress(CalamineError, OSError), CalamineWorkbook.from_path(path) as book:
        names = [name for name in book.sheet_names if re.fullmatch(rf"{PROTOTYPES}( \d+)?", name)]
    if PROTOTYPES not in names:
        return read_table(path, _AS_WRITTEN)
    parts = [read_table(path, replace(_AS_WRITTEN, sheet=name, header_line=1)) for name in names]
    *earlier, last = parts
    if earlier and earlier[0].by_name.keys() == last.by_name.keys():  # too long for one sheet, rather than too wide
        return replace(from_frame(pd.concat([part.to_frame() for part in parts], ignore_index=True)), name=last.name)
    return last.with_columns(
        column for part in earlier for column in part.columns[1:] if column.name not in last.by_name
    )


def _unused_names(model: Model, table: Table) -> set[str]:
    """Among the exported table's columns, whose names may have been made distinct."""
    if model.unused is None:
        return set()
    flags = model.unused.merge([False] * len(model.encoding.inputs), [True] * len(model.unused.features))
    by_column = np.repeat(flags, [1 + len(feature.categories) for feature in offered_features(model)])
    return {column.name for column in compress(table.with_role(Role.FEATURE), by_column)}


def _words(encoding: Encoding) -> list[Field]:
    """Each text column's first line has no word, and holds its intercepts."""
    readings = encoding.readings
    lines = [(encoding.features[at].name, word) for at, each in readings.items() for word in ("", *each.words)]
    weights = np.vstack([line for each in readings.values() for line in (each.intercepts, each.weights)])
    levels = encoding.features[next(iter(readings))].levels
    named = [_texts(title, cells) for title, cells in zip(("Column", "Word"), zip(*lines, strict=True), strict=True)]
    return [*named, *(Field(level, own, "0.0000") for level, own in zip(levels, weights.T, strict=True))]


def _prototype_field(column: Column, is_unused: bool) -> Field:
    if column.kind is Kind.NUMERIC:
        return _numbers(kept(column.name), column.values, is_unused)
    return replace(field_of(column), unit="", is_grey=is_unused)


def _relevances(model: Model) -> list[Field]:
    """The unused columns come last."""
    unused = [feature.name for feature in model.unused.features] if model.unused else []
    used = [feature.name for feature in model.encoding.features]
    shares: dict[str, Floats] = {}
    if isinstance(metric := model.codebook.metric, LearnedDistance):
        used, shares = _ranked(model, metric)
    elif not unused:
        return [_prose("Relevance", ["This model's distance is fixed, so it learned no relevances."])]
    fields = [_texts("Column", used + unused)]
    fields += [Field(name, np.pad(values, (0, len(unused))), "0.00%") for name, values in shares.items()]
    return [*fields, _texts("Use", ["used"] * len(used) + ["unused"] * len(unused))] if unused else fields


def _ranked(model: Model, metric: LearnedDistance) -> tuple[list[str], dict[str, Floats]]:
    labels = model.codebook.labels
    shares = {"Relevance": np.asarray(model.relevances())}
    if len(metric.omegas) > 1:
        for label in np.unique(labels):
            shares[f"For {model.classes[label]}"] = np.asarray(model.relevances(*np.flatnonzero(labels == label)))
    order = np.argsort(-shares["Relevance"], kind="stable")
    return [model.encoding.features[at].name for at in order], {name: values[order] for name, values in shares.items()}


def _scaling(encoding: Encoding) -> list[Field]:
    columns, kinds, categories, units = zip(*_dimensions(encoding), strict=True)
    texts = {"Column": columns, "Kind": kinds, "Category": categories, "Unit": units}
    scaling, numbers = encoding.scaling, {}
    if needs_gains(encoding):
        centres, gains = np.where(has_spline(encoding), np.nan, [scaling.centre, scaling.gain])
        numbers = {"Centre": centres, "Gain": gains}
    numbers["Fill"] = scaling.fill
    return [
        *(_texts(name, cells) for name, cells in texts.items() if any(cells)),
        *(_numbers_in_mixed_units(name, values) for name, values in numbers.items()),
    ]


def _knots(encoding: Encoding, dimensions: Field) -> list[Field]:
    owners, knots, heights = knots_in_own_units(encoding)
    lines = replace(dimensions, cells=dimensions.cells[owners])
    return [lines, _numbers_in_mixed_units("Knot", knots), Field("Scaled value", heights, "0.0000")]


def _dimensions(encoding: Encoding) -> Iterator[tuple[str, str, str | None, str | None]]:
    """The column, kind, category and unit on each line of the Scaling sheet."""
    spectrum = encoding.find(SpectrumBlock)
    bands = set(spectrum.places.tolist() if spectrum else ())
    for at, feature in enumerate(encoding.features):
        unit = feature.unit or None
        if feature.kind is Kind.NOMINAL:
            yield from ((feature.name, "category", level, None) for level in feature.levels)
            if feature.has_other:
                yield feature.name, "any other category", None, unit
            if feature.has_missing:
                yield feature.name, "missing", None, unit
        elif at in bands:
            yield feature.name, "band", None, unit
        else:
            yield feature.name, "date" if feature.kind is Kind.DATE else "number", None, unit


def _metric(model: Model, dimensions: Field) -> list[Field]:
    metric = model.codebook.metric
    if not isinstance(metric, LearnedDistance):
        return [_texts("Distance", [metric.name]), _prose("How it is measured", [DISTANCES[metric.name]])]
    omegas, count = metric.expanded, len(metric.omegas)
    lines = [replace(dimensions, cells=np.tile(dimensions.cells, count))]
    if count > 1:
        lines.append(Field("Metric", np.repeat(np.arange(count) + 1, len(dimensions.cells))))
    if metric.diagonal:
        return [*lines, _numbers("Weight", omegas.ravel())]
    return [*lines, *_numbered("Direction", np.vstack(list(omegas.transpose(0, 2, 1))))]


def _rule(model: Model, remark: Instruction | None) -> list[Field]:
    lines = [step._replace(title=f"{number}. {step.title}") for number, step in enumerate(instructions(model), 1)]
    if isinstance(model.codebook.metric, LearnedDistance):
        lines.append(Instruction("Relevances", _RAW_WEIGHTS))
    if remark:
        lines.append(remark)
    about = Instruction("Model", f"{describe_origin(model)} Cells hold more digits than they show.")
    if model.has_classes:
        about = about._replace(setting="class column", value=model.class_name)
    titles, texts, settings, values = zip(*lines, about, strict=True)
    return [
        _texts("Step", titles),
        _prose("To classify a row by hand", texts),
        _texts("Setting", settings),
        Field("Value", np.array([kept(value) if isinstance(value, str) else value for value in values], object)),
    ]


def _prose(name: str, sentences: Iterable[str]) -> Field:
    return replace(_texts(name, sentences), prose=True)


def _texts(name: str, cells: Iterable[str | None]) -> Field:
    return field_of(Column(name, Kind.TEXT, np.array(list(cells), object)))


def _numbered(title: str, matrix: Floats) -> list[Field]:
    return [Field(f"{title} {number}", values, "0.0000") for number, values in enumerate(matrix.T, 1)]


def _numbers(name: str, values: Floats, is_grey: bool = False) -> Field:
    """Shown with three digits of the differences between them."""
    known = [value for value in values.tolist() if not math.isnan(value)]  # for a few, quicker than NumPy
    if not any(value % 1 for value in known):
        return Field(name, values, is_grey=is_grey)
    low, high = min(known), max(known)
    spread = high - low or abs(low)
    like_shares = low >= 0 and high <= 1 and spread >= 0.01
    decimals = 3 if like_shares else max(0, 2 - math.floor(math.log10(spread)))
    fits = decimals <= _MOST_DECIMALS and max(-low, high) < 10.0 ** (9 - decimals)
    return Field(name, values, f"{0:.{decimals}f}" if fits else "General", is_grey=is_grey)


def _numbers_in_mixed_units(name: str, values: Floats) -> Field:
    """Numbers in different units, aligned at the point if each can be read that way."""
    sizes = np.abs(values[np.abs(values) > 0])
    return Field(name, values, "0.00000" if ((sizes >= 1e-3) & (sizes < 1e4)).all() else "General")
