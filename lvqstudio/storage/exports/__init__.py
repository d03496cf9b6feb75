"""The codebook for other programs, always in the table's own units."""

from lvqstudio.errors import InputError
from lvqstudio.model.model import Model
from lvqstudio.storage import tables
from lvqstudio.storage.exports.instructions import preparation_notes
from lvqstudio.storage.exports.plain import export_plain
from lvqstudio.storage.exports.privacy import privacy_notes
from lvqstudio.storage.exports.workbook import export_workbook
from lvqstudio.storage.files import AnyPath

# The workbook is offered first, since it holds the whole model in one file.
FORMATS = {
    ".xlsx": tables.FORMATS[".xlsx"],
    **tables.FORMATS,
    ".cod": "LVQ_PAK codebook",
    ".onnx": "ONNX model",
    ".h": "C header",
    ".html": "Calculator as a web page",
}


def export_codebook(model: Model, path: AnyPath) -> list[str]:
    """Write the format that the name asks for, and return sentences on what else its user needs."""
    suffix, kind = tables.suffix_among(path, FORMATS), model.encoding.kind
    if suffix not in tables.FORMATS and not kind.has_columns:
        raise InputError(
            f"A {suffix} file takes only rows of a table, and this model is for {kind}. Export an Excel workbook "
            "(.xlsx), which holds the whole model, or save the model (.lvq.json) and use “lvqstudio predict” or Python."
        )
    if suffix == ".onnx":
        from lvqstudio.storage.exports.onnx_model import export_onnx

        return [*privacy_notes(model), *export_onnx(model, path)]
    if suffix == ".h":
        from lvqstudio.storage.exports.c_header import export_header

        return [*privacy_notes(model), *export_header(model, path)]
    if suffix == ".html":
        from lvqstudio.storage.exports.calculator_page import export_calculator

        return [*privacy_notes(model), *export_calculator(model, path)]
    if suffix == ".xlsx":
        return [*privacy_notes(model), *export_workbook(model, path)]
    notes = export_plain(model, path, suffix)
    return [*privacy_notes(model), *preparation_notes(model), *notes]
