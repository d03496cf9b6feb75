"""The printable page for one case. It has the parts of the calculator's, and names no training case."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

import numpy as np

from lvqstudio import __version__
from lvqstudio.analysis.explanation import about_model
from lvqstudio.analysis.explanation.explanation import Explanation, explain
from lvqstudio.analysis.explanation.waterfall import PUSHES_HELP, UNIT_HELP, probability_text
from lvqstudio.analysis.spectra.regions import regions_of
from lvqstudio.data.column import Column, Kind
from lvqstudio.data.matching.one_case import case_sources
from lvqstudio.data.summary.columns import cell_text
from lvqstudio.data.table import Table
from lvqstudio.data.values.numbers import number_text
from lvqstudio.model.decision import UNDECIDED
from lvqstudio.model.model import Model
from lvqstudio.phrases import counted, listed
from lvqstudio.plots.charts.bars_plot import BarsPlot
from lvqstudio.plots.charts.waterfall_plot import WaterfallPlot
from lvqstudio.report.document import (
    Element,
    Figure,
    Heading,
    Listing,
    PageBreak,
    Paragraph,
    Report,
    number_captions,
    single_figure,
)
from lvqstudio.report.performance import performance_paragraphs
from lvqstudio.report.views import view_factory
from lvqstudio.storage.exports.calculator_page import prototype_values

TYPICAL, CHANGED = "typical, not entered", "changed"
_VALUES_ON_ONE_PAGE = 20
_MOST_CLASSES, _MOST_VALUES, _LEADING_VALUES, _LONGEST_TEXT = 10, 60, 14, 1500


@dataclass(frozen=True)
class PrintedCase:
    table: Table  # prepared, with a row for each case
    row: int
    origin: str
    marks: Mapping[str, str] = field(default_factory=dict)  # TYPICAL or CHANGED, by the prepared column's name
    cautions: tuple[str, ...] = ()


def case_page(model: Model, case: PrintedCase, label: str) -> Report:
    """This is not for the GUI thread."""
    model = replace(model, names=model.public_names)
    explanation, title = explain(model, case.table, case.row), about_model.purpose(model)
    now = datetime.now().astimezone()
    stamp = f"{case.origin} · {now.day} {now:%B %Y at %H:%M}"
    elements: list[Element] = [Heading(title, 1), Paragraph(stamp, label=f"Case: {label}" if label else "")]
    elements += map(Paragraph, about_model.selection_sentences(model))
    elements += [
        Paragraph(text, "caution") for text in (*_not_entered(model, case), *about_model.untested_warnings(model))
    ]
    elements += _answer(model, case, explanation)
    elements += _values(model, case, explanation)
    elements += _reasons(explanation)
    elements += [Heading("About the model", 3), Paragraph(" ".join(about_model.training_sentences(model)), "small")]
    elements += performance_paragraphs(model)
    limits = about_model.LIMITS if model.has_classes else ""
    elements.append(Paragraph(f"{limits} Made with LVQ Studio {__version__}.".strip(), "small"))
    if sum(len(each.rows) for each in elements if isinstance(each, Listing)) <= _VALUES_ON_ONE_PAGE:
        elements.append(PageBreak())  # what comes before one is scaled to a single page
    return Report(title, tuple(number_captions(elements)))


def _not_entered(model: Model, case: PrintedCase) -> Iterator[str]:
    typical = [name for name, mark in case.marks.items() if mark == TYPICAL]
    count = len(case_sources(model.file_schema))
    if changed := [name for name, mark in case.marks.items() if mark == CHANGED]:
        yield f"This is not the row as the file has it. Changed by hand: {listed(changed)}."
    if len(typical) >= max(count, 1):
        yield "This is not a real case. No value was entered: all are typical values of training."
    elif typical:
        were = "was" if len(typical) == 1 else "were"
        yield (
            f"{len(typical):,} of the {counted(count, 'values')} {were} not entered. The answer takes typical values "
            f"of training for {listed(typical)}."
        )


def _answer(model: Model, case: PrintedCase, explanation: Explanation) -> Iterator[Element]:
    [answer] = model.classify(case.table, np.array([case.row]))
    name = "undecided" if answer == UNDECIDED else model.classes[answer]
    yield Heading(f"The model’s answer: {name}" if model.has_classes else "The model’s answer", 2)
    yield Paragraph(explanation.headline, "headline")
    if cautions := (*case.cautions, *explanation.cautions):
        yield Paragraph(" ".join(cautions), "caution")
    if model.has_classes:
        [probabilities] = model.class_probabilities(case.table, np.array([case.row]))
        shown = np.argsort(-probabilities, kind="stable")[:_MOST_CLASSES].tolist()
        parts = [f"“{model.classes[at]}” {probability_text(probabilities[at])}" for at in shown]
        parts += ["the others are less likely"] if len(shown) < len(probabilities) else []
        text = " ".join([f"{'; '.join(parts)}.", *model.rule.sentences(model.classes)])
        yield Paragraph(text, label="Predicted probabilities")


def _values(model: Model, case: PrintedCase, explanation: Explanation) -> Iterator[Element]:
    regions = regions_of(model)
    bands = {model.encoding.features[at].name for at in regions.axis.places} if regions else set()
    if regions:
        yield Paragraph(f"{counted(len(bands), 'bands')}, {regions.axis.extent}. {regions.key}", label="Spectrum")
    if explanation.case and (listing := _beside_prototypes(model, case, explanation, bands)).rows:
        yield listing
    if passage := explanation.passage:
        yield Paragraph(_shortened(passage.text), "small", label="Text")


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]} …"


def _beside_prototypes(model: Model, case: PrintedCase, explanation: Explanation, bands: set[str]) -> Listing:
    """The columns that were given, and then those that are derived from them."""
    features = {feature.name: (at, feature) for at, feature in enumerate(model.encoding.features)}
    given = dict.fromkeys(source.prepared_name for source in case_sources(model.file_schema))
    names = [*given, *(name for name in features if name not in given)]
    columns = [case.table.column(name) for name in names if name in case.table.by_name and name not in bands]
    columns = [column for column in columns if column.kind is not Kind.TEXT or not explanation.passage]
    caption = ""
    if len(columns) > _MOST_VALUES:
        count, columns = len(columns), _leading(columns, model, explanation)
        caption = f"These are {len(columns)} of the {count:,} columns{': those that push most' * model.has_classes}. "
    nearest = _nearest_prototypes(model, explanation) if model.kind.condenses and model.encoding.is_raw else {}
    rows = []
    for column in columns:
        at, feature = features.get(column.name, (0, None))
        values = [each[at] if feature else "" for each in nearest.values()]
        texts = [
            feature.text(value, with_unit=False) if feature and not isinstance(value, str) else str(value)
            for value in values
        ]
        own, mark = _cell(column, case.row, 10 if column.name in given else 5), case.marks.get(column.name)
        rows.append((column.title, f"{own} ({mark})" if mark else own, *texts))
    if nearest:
        caption += "Beside them are the nearest prototypes"
        caption += (
            " of the answer's class and of another: typical cases of their classes." if model.has_classes else "."
        )
    return Listing("Values", ("Column", "This case", *nearest), tuple(rows), caption.strip())


def _cell(column: Column, row: int, digits: int) -> str:
    text = cell_text(column, row)
    if text and column.kind is Kind.NUMERIC:
        return number_text(float(f"{column.values[row]:.{digits}g}"))
    return _shortened(text) or "missing"


def _leading(columns: Sequence[Column], model: Model, explanation: Explanation) -> list[Column]:
    sizes: dict[str, float] = {}
    if (waterfall := explanation.waterfall) and model.kind.condenses and not regions_of(model):
        sizes = dict(
            zip((each.name for each in model.encoding.features), np.abs(waterfall.pushes.values), strict=False)
        )
    return sorted(columns, key=lambda column: -sizes.get(column.name, 0))[:_LEADING_VALUES]


def _nearest_prototypes(model: Model, explanation: Explanation) -> dict[str, list[float | str]]:
    assert explanation.case
    order = model.encoded_codebook.distances(explanation.case.x[None]).ravel().argsort(kind="stable")
    is_own = model.codebook.labels[order] == explanation.label
    nearest = [*order[is_own][:1], *order[~is_own][:1]] if model.has_classes else [*order[:2]]
    values = prototype_values(model, nearest)
    return {model.names[at]: own for at, own in zip(nearest, values, strict=True) if own}


def _reasons(explanation: Explanation) -> Iterator[Element]:
    yield Heading("Why this class?" if explanation.waterfall else "Why this unit?", 3)
    yield Paragraph(explanation.reason)
    if waterfall := explanation.waterfall:
        caption = f"Each {waterfall.noun}’s push, in percentage points. {PUSHES_HELP}"
        view = view_factory(WaterfallPlot, WaterfallPlot.show_waterfall, waterfall)
        yield single_figure(Figure("Pushes", caption, view, 16 * (len(waterfall.steps()) + 4)))
    elif bars := explanation.bars:
        height = 19 * (min(len(bars.values), _LEADING_VALUES) + 2)
        yield single_figure(Figure("Distances", UNIT_HELP, view_factory(BarsPlot, BarsPlot.show_bars, bars), height))
