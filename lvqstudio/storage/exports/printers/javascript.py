"""A graph as one JavaScript expression, which is safe inside a page's script element."""

import json
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

import orjson

from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.storage.exports.graph.graph import Graph
from lvqstudio.storage.exports.graph.inputs import MISSING_CODE, UNSEEN_CODE
from lvqstudio.storage.exports.graph.nodes import BY_ROWS, LEAVES, REDUCTIONS, Node, Op, in_order
from lvqstudio.storage.exports.printers.patterns import Pattern

_MARKUP = {ord(letter): f"\\u{ord(letter):04x}" for letter in "<>&"}


def javascript(graph: Graph) -> str:
    """Its value has `inputs`, `features`, `classes`, `answers`, `prototypes`, `predict(cells)` and `explain(cells)`."""
    model, decision, tables = graph.model, graph.decision, _Tables()
    description = {
        "inputs": [_filled(vars(each)) for each in graph.inputs],
        "features": [feature.name for feature in model.encoding.features],
        "starts": model.encoding.starts.tolist(),
        "classes": graph.classes,
        "answers": graph.answers,
        "prototypes": model.public_names,
        "limitFactors": graph.limit_factors,
        "missingWords": graph.missing_words,
        "missingCode": MISSING_CODE,
        "unseenCode": UNSEEN_CODE,
        "dayFirst": model.file_schema.conventions.day_first,
    }
    numbers = {"answer": decision.answer, "winner": decision.winner, "unusual": graph.unusual.flagged}
    numbers |= {"far": graph.unusual.far, "residual": graph.unusual.residual}
    numbers |= {"excluded": graph.excluded} if graph.excluded else {}
    vectors = {name: getattr(graph.case, name) for name in ("imputed", "unseen", "pooled")}
    vectors["wild"] = graph.unusual.wild
    if graph.classes:
        numbers |= {"label": decision.label, "certainty": decision.certainty, "close": graph.close}
        vectors["probabilities"] = decision.probabilities
    predict = _function(numbers, vectors, tables)
    vectors |= {"values": graph.case.values, "known": graph.case.known, "distances": decision.distances}
    if graph.classes:
        numbers |= {"start": graph.pushes.start, "constant": graph.pushes.constant, "end": graph.pushes.end}
        vectors["pushes"] = graph.pushes.values
    explain = _function(numbers, vectors, tables)
    folder = files("lvqstudio.resources") / "exports"
    parts = [
        '(() => {\n"use strict";',
        *((folder / name).read_text("utf-8") for name in ("operations.js", "cells.js")),
        *(f"const {name} = {text};" for text, name in tables.names.items()),
        f"return withCells({script_json(description)}, {predict}, {explain});\n}})()",
    ]
    return "\n".join(parts)


def script_json(value: Any) -> str:
    """JSON in ASCII, with nothing that HTML would take for markup."""
    return json.dumps(value, separators=(",", ":"), allow_nan=False).translate(_MARKUP)


def _filled(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Mappings become lists of pairs, since a label such as __proto__ is no safe key of an object."""
    kept = {name: value for name, value in fields.items() if value or name == "slot"}
    return {name: list(value.items()) if isinstance(value, Mapping) else value for name, value in kept.items()}


class _Tables:
    """Each array of constants, once."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}

    def __call__(self, values: Floats | Indices) -> str:
        if values.size > 3 and (pattern := Pattern.of(values)):
            return f"pattern({values.size}, {', '.join(map(str, pattern))})"
        text = orjson.dumps(values.ravel().tolist()).decode()
        return text if values.size == 1 else self.names.setdefault(text, f"t{len(self.names)}")


def _function(numbers: Mapping[str, Node], vectors: Mapping[str, Node], tables: _Tables) -> str:
    names: dict[Node, str] = {}
    lines: list[str] = []
    for node in in_order([*numbers.values(), *vectors.values()]):
        if node.op in LEAVES:
            names[node] = tables(node.values) if node.op is Op.CONSTANT else node.op
            continue
        args = [names[arg] for arg in node.args]
        if node.op is Op.TAKE or node.op in REDUCTIONS | BY_ROWS:
            args.append(tables(node.index))
        elif node.op is Op.RELEVANCES:
            args.append(str(node.args[2].values.shape[1]))
        names[node] = f"v{len(lines)}"
        lines.append(f"  const {names[node]} = op.{node.op}({', '.join(args)});\n")
    results = [f"{name}: {names[node]}[0]" for name, node in numbers.items()]
    results += [f"{name}: Array.from({names[node]})" for name, node in vectors.items()]
    return f"(numbers, known, codes) => {{\n{''.join(lines)}  return {{ {', '.join(results)} }};\n}}"
