"""A whole model as one web page, which works offline. The graph does its arithmetic; its scripts only read and show."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from hashlib import sha256
from importlib.resources import files
from itertools import pairwise
from math import isfinite
from typing import Any

from jinja2 import Environment, StrictUndefined

from lvqstudio import __version__
from lvqstudio.analysis.explanation import about_model
from lvqstudio.analysis.explanation.cautions import CAUTIONS
from lvqstudio.analysis.explanation.file_predictions import OUTSIDE
from lvqstudio.analysis.explanation.prediction import CLOSE, FILLED, PREDICTED, UNSEEN, UNUSUAL
from lvqstudio.analysis.explanation.waterfall import PUSHES_HELP
from lvqstudio.analysis.prototypes.real_values import real_prototypes, share_of_second
from lvqstudio.analysis.spectra.regions import part_noun, regions_of
from lvqstudio.data.column import Kind
from lvqstudio.data.matching.schema import Use
from lvqstudio.data.matching.units import name_and_unit
from lvqstudio.engine.arrays import Floats
from lvqstudio.model.encoding.columns import SharedUnitBlock
from lvqstudio.model.encoding.features import Feature
from lvqstudio.model.model import Model
from lvqstudio.phrases import exact_percent, percent
from lvqstudio.storage.exports.graph.graph import Graph
from lvqstudio.storage.exports.graph.inputs import InputKind
from lvqstudio.storage.exports.printers.javascript import javascript, script_json
from lvqstudio.storage.exports.privacy import copied_prototypes, refuse_training_cases
from lvqstudio.storage.files import AnyPath, write_bytes

_SCRIPTS = ("phrases", "reasons", "pasting", "elements", "answer", "form", "rows")
_LONGEST_TYPED_RUN, _MOST_BOXES = 50, 300


def export_calculator(model: Model, path: AnyPath) -> list[str]:
    refuse_training_cases(model)
    graph = Graph(model)
    parts = [f'"use strict";\nconst model = {javascript(graph)};', f"const facts = {script_json(_facts(graph))};"]
    script = "\n".join([*parts, *(_resource(f"calculator-{name}.js") for name in _SCRIPTS)])
    style = _resource("calculator.css")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    page = environment.from_string(_resource("calculator.html")).render(
        title=about_model.purpose(model),
        selection=about_model.selection_sentences(model),
        training=about_model.training_sentences(model),
        untested=about_model.untested_warnings(model),
        limits=about_model.LIMITS,
        tests=model.tests,
        rule=model.rule.sentences(model.classes),
        has_classes=model.has_classes,
        has_dates=any(each.kind is InputKind.DATE for each in graph.inputs),
        noun=part_noun(model),
        pushes_help=f"{PUSHES_HELP} {regions.key if (regions := regions_of(model)) else ''}",
        version=__version__,
        script=script,
        style=style,
        digest=lambda text: b64encode(sha256(text.encode()).digest()).decode(),
    )
    write_bytes(path, page.encode(errors="backslashreplace"))
    untested = ["The page says that the model was not tested."] if about_model.untested_warnings(model) else []
    return ["Open it in a browser, or pass it on: it needs nothing else.", *untested]


def _resource(name: str) -> str:
    return (files("lvqstudio.resources") / "exports" / name).read_text("utf-8")


def _facts(graph: Graph) -> dict[str, Any]:
    """What the scripts show, besides the graph's own description."""
    model, schema = graph.model, graph.model.file_schema
    names, pasted = [each.name for each in graph.inputs], _pasted(graph)
    prepared = {source.name: source.prepared_name for source in schema.sources}
    inputs = {prepared.get(name, name): at for at, name in enumerate(names)}
    raw, threshold = model.encoding.raw_features.tolist(), model.rule.point.threshold
    return {
        "features": [
            _feature(feature, inputs.get(feature.name), is_raw)
            for feature, is_raw in zip(model.encoding.features, raw, strict=True)
        ],
        "parts": _parts(model),
        "noun": part_noun(model),
        "titles": [_title(graph, at, prepared.get(name, name)) for at, name in enumerate(names)],
        "aliases": [_aliases(graph, at, prepared.get(name, name)) for at, name in enumerate(names)],
        "pasted": pasted,
        "layouts": _layouts(model, names),
        "pastedLayouts": _layouts(model, [names[at] for at in pasted]),
        "decimal": schema.conventions.decimal,
        "prototypes": prototype_values(model, range(len(model.codebook))),
        "labels": model.codebook.labels.tolist(),
        "shares": None if model.class_shares is None else model.class_shares.tolist(),
        "positive": model.rule.point.positive,
        "threshold": threshold,
        "thresholdText": None if threshold is None else exact_percent(threshold),
        "hasCosts": model.rule.costs is not None,
        "foundNothing": model.found_nothing,
        "cautions": CAUTIONS,
        "headings": [PREDICTED, CLOSE, UNUSUAL, FILLED, UNSEEN],
        "outside": OUTSIDE if graph.excluded else None,
    }


def _feature(feature: Feature, source: int | None, is_raw: bool) -> dict[str, Any]:
    return {
        "name": feature.bare_name,
        "unit": feature.own_unit,
        "isDate": feature.kind is Kind.DATE,
        "categories": feature.categories,
        "levels": len(feature.levels),
        "input": source,
        "isRaw": is_raw,
    }


def _parts(model: Model) -> list[dict[str, Any]]:
    """What has a push of its own: a column, or a region of a spectrum with the words for how a case differs there."""
    encoding, regions = model.encoding, regions_of(model)
    parts: list[dict[str, Any]] = []
    if regions:
        for at, (start, stop) in enumerate(pairwise(regions.starts)):
            medians = encoding.scaling.fill[regions.dimensions[start:stop]].tolist()
            total = sum(medians)
            examples = {"lower": -abs(total) - 1, "higher": abs(total) + 1, "smaller": total / 2}
            words = {key: regions.comparative(own, total) for key, own in examples.items()}
            bands = regions.axis.places[start:stop].tolist()
            parts.append({"name": regions.names[at], "features": bands, "medians": medians, **words})
    others = regions.others.tolist() if regions else range(len(encoding.features))
    return [*parts, *({"features": [at]} for at in others)]


def _title(graph: Graph, at: int, prepared: str) -> str:
    """With the name that the user gave the column, as the explanation has it."""
    each = graph.inputs[at]
    if prepared == each.name:
        return each.title
    unit = each.unit or name_and_unit(each.name)[1]
    return f"{prepared} ({unit})" if unit and unit not in prepared else prepared


def _aliases(graph: Graph, at: int, prepared: str) -> list[str]:
    """The headings that a pasted column may have, the surest first."""
    each = graph.inputs[at]
    return list(dict.fromkeys([each.name, each.title, prepared, _title(graph, at, prepared)]))


def _pasted(graph: Graph) -> list[int]:
    """The inputs that nobody would type: a spectrum, an image, or hundreds of numbers."""
    model, bands = graph.model, graph.model.file_schema.bands
    numbers = [at for at, each in enumerate(graph.inputs) if each.kind is InputKind.NUMBER]
    series = {
        each.name for block in model.encoding.blocks if isinstance(block, SharedUnitBlock) for each in block.features
    }
    if regions := regions_of(model):
        series |= {model.encoding.features[at].name for at in regions.axis.places}
    series |= bands.keys() if len(bands) > _LONGEST_TYPED_RUN else set()
    found = [at for at in numbers if graph.inputs[at].name in series]
    return numbers if len(numbers) - len(found) > _MOST_BOXES else found


def _layouts(model: Model, wanted: Sequence[str]) -> list[tuple[int, list[int]]]:
    """For rows without a header: each width that tells the order, and the place of each wanted column in it."""
    schema = model.file_schema
    classes = {source.name for source in schema.sources if source.use is Use.CLASS}
    orders = [schema.names, [name for name in schema.names if name not in classes], list(schema.bands)]
    orders.append([feature.name for feature in model.offered])
    found: dict[int, set[tuple[int, ...]]] = {}
    for order in orders:
        places = {name: at for at, name in enumerate(order)}
        if places.keys() >= set(wanted):
            found.setdefault(len(order), set()).add(tuple(places[name] for name in wanted))
    found[len(wanted)] = {tuple(range(len(wanted)))}
    return [(width, list(*places)) for width, places in sorted(found.items()) if len(places) == 1]


def prototype_values(model: Model, prototypes: Iterable[int]) -> list[list[float | str] | None]:
    """A value for each feature. A prototype that may be a real case has none."""
    encoding, hidden, real = model.encoding, copied_prototypes(model), real_prototypes(model, None)
    means = model.codebook.prototypes
    spans = list(zip(encoding.features, encoding.starts.tolist(), encoding.starts[1:].tolist(), strict=False))
    return [
        None if at in hidden else [_value(each, means[at, first:end], real[at, first]) for each, first, end in spans]
        for at in prototypes
    ]


def _value(feature: Feature, means: Floats, real: float) -> float | str:
    """A category, or one of two codes, comes with its share."""
    if feature.categories:
        return f"{feature.categories[means.argmax()]} ({percent(min(means.max(), 1), 0)})"
    if len(feature.codes) == 2:
        [share] = share_of_second(feature, means)
        return f"{feature.text(real, exact=True)} ({percent(max(share, 1 - share), 0)})"
    return float(f"{real:.7g}") if isfinite(real) else "unknown"
