"""A whole model as a workbook, which calculates if it can."""

from lvqstudio.errors import InputError
from lvqstudio.model.model import Model
from lvqstudio.storage.exports.calculator_sheets import calculator_sheets
from lvqstudio.storage.exports.instructions import Instruction, preparation_notes
from lvqstudio.storage.exports.sheets import codebook_sheets
from lvqstudio.storage.files import AnyPath, replacing
from lvqstudio.storage.workbook import Page, write_workbook


def export_workbook(model: Model, path: AnyPath) -> list[str]:
    sheets: list[Page]
    try:
        calculator, *working = calculator_sheets(model)
    except InputError as error:
        reason = f"This workbook shows the model, but cannot calculate. {error}"
        sheets = [*codebook_sheets(model, Instruction("Calculator", reason))]
        notes = [reason, *preparation_notes(model)]
    else:
        # The workbook opens on the calculator, but programs take the first sheet for the codebook.
        prototypes, *others = codebook_sheets(model)
        sheets, notes = [prototypes, calculator, *others, *working], []
    with replacing(path) as stream:
        write_workbook(sheets, stream)
    return notes
