"""A whole model as an ONNX file."""

from lvqstudio.model.model import Model
from lvqstudio.phrases import listed
from lvqstudio.storage.exports.graph.graph import Graph
from lvqstudio.storage.exports.instructions import describe_origin, unused_notes
from lvqstudio.storage.exports.printers.onnx import LABEL, NUMBERS, PROBABILITIES, input_columns, onnx_bytes
from lvqstudio.storage.files import AnyPath, write_bytes


def export_onnx(model: Model, path: AnyPath) -> list[str]:
    graph = Graph(model)
    write_bytes(path, onnx_bytes(graph, describe_origin(model)))
    columns, outputs = input_columns(graph), [LABEL, PROBABILITIES] if model.has_classes else [LABEL]
    note = f"It takes values as the training file had them, as {listed(columns)}, and gives {listed(outputs)}."
    if NUMBERS in columns:
        note += f" The columns of “{NUMBERS}” are {listed(columns[NUMBERS])}."
    return [note, *unused_notes(model)]
