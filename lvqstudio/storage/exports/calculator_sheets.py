"""The sheets of a workbook that calculates: one for the cases, and two hidden ones for the working and the constants.

A row of the working belongs to the row of cases with the same number. Each sheet finds the other's cells by that
number within whole columns, and never names a single one, so cutting, sorting and deleting rows cannot cross them.
Every formula gives an empty text for an empty row, and that is what the file holds until it is first calculated.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lvqstudio.analysis.explanation.about_model import purpose, selection_sentences
from lvqstudio.analysis.explanation.file_predictions import OUTSIDE
from lvqstudio.data.matching.units import PERCENT
from lvqstudio.model.encoding.features import OTHER
from lvqstudio.model.model import Model
from lvqstudio.parallel.progress import Progress
from lvqstudio.phrases import joined
from lvqstudio.storage.exports.graph.encoding import check_encoding
from lvqstudio.storage.exports.graph.graph import Graph
from lvqstudio.storage.exports.graph.inputs import Input, InputKind
from lvqstudio.storage.exports.printers.cell_formulas import read_cells
from lvqstudio.storage.exports.printers.formulas import CONSTANTS, ROW, Row, check_width
from lvqstudio.storage.exports.privacy import refuse_training_cases
from lvqstudio.storage.sheet_xml import Rows, cell, column_letters, escaped
from lvqstudio.storage.workbook import GREY, HEADER, Page, Style

CALCULATOR, WORKING = "Calculator", "Working"
HEADER_ROW, MOST_CASES = 5, 300
_FEWEST_CASES, _MOST_FORMULAS = 10, 200_000
_CLASSES_IN_FRONT = 6  # the probabilities of more go after the inputs, which would otherwise be out of sight
_MOST_HINTED = 4
_TRAPS = {PERCENT: ", without the % sign", "s": ", in seconds"}  # a spreadsheet stores 31 % and 5:58 as fractions
_LAYOUT_IS_WHOLE = "$A$1"
_MOVED = "The headings no longer fit the model. Undo the change."
# The column after the inputs. A number there tells of a pasted row that has columns which the model does not use.
_SPARE, _TOO_MANY = "(leave empty)", "No answer: too many values. Paste only the columns named here."
_RED = "#B3261E"
_SHADED = {"bg_color": "#EEF3F8", "valign": "vcenter", "bottom": 1, "bottom_color": "#D0D7DE"}


def calculator_sheets(model: Model) -> list[Page]:
    """The one for cases comes first. Raises InputError, with the reason, for a model that they cannot hold."""
    check_encoding(model.encoding)
    refuse_training_cases(model)
    check_width(3 * model.encoding.width)
    calculator = _Calculator(Graph(model))
    return [calculator, _Working(calculator), _Constants(calculator.row)]


class _Calculator:
    name = CALCULATOR

    def __init__(self, graph: Graph) -> None:
        self.graph, self.row = graph, Row()
        count, classes = len(graph.inputs), len(graph.classes)
        is_in_front = classes <= _CLASSES_IN_FRONT
        self._note_column = 2 + classes * is_in_front
        self._first_input = self._note_column + 1
        self._first_class = 2 if is_in_front else self._first_input + count + 1
        first, last = (column_letters(self._first_input + at) for at in (0, count))
        self._typed = f"{CALCULATOR}!${first}:${last}"
        self._answer, self._note, self._probabilities = self._work_out()
        self.cases = int(np.clip(_MOST_FORMULAS // len(self.row.formulas) // 10 * 10, _FEWEST_CASES, MOST_CASES))
        self.rows = range(HEADER_ROW + 1, HEADER_ROW + 1 + self.cases)
        self.checks = self._checks()

    def _work_out(self) -> tuple[str, str, list[str]]:
        graph, row, constants = self.graph, self.row, self.row.constants
        typed = [f"INDEX({self._typed},ROW(),{at})" for at in range(1, len(graph.inputs) + 1)]
        read, leaves = read_cells(graph, row, typed)
        # 1 for a case that can be answered, 0 if the columns were changed, or minus the last input that is wrong.
        wrong = f"SUMPRODUCT(MAX(ISERROR({read})*(COLUMN({read})-{len(typed)})))"
        state = f'IF({wrong},-{wrong},IF(COUNT({read}),{_LAYOUT_IS_WHOLE},""))'
        spare = len(typed) + 1
        state = row.add(f"IF(ISNUMBER(INDEX({self._typed},ROW(),{spare})),-{spare},{state})")
        row.condition = f"{state}=1"

        flags = {
            "Far outside its range: ": graph.unusual.wild,
            "Unseen category: ": graph.case.unseen,
            "Imputed: ": graph.case.imputed,
        }
        if any(feature.has_other for feature in graph.model.encoding.features):
            flags[f"Counted as {OTHER}: "] = graph.case.pooled
        outputs = [node for each in flags.values() for node in (each.sum(), (0 - each).argmin())]
        outputs += [graph.decision.answer, *([graph.close, graph.decision.probabilities] if graph.classes else [])]
        printed = iter(row.print([*outputs, *([graph.excluded] if graph.excluded else [])], leaves))
        features, notes = constants.span(feature.name for feature in graph.model.encoding.features), []
        for text in flags:
            count, first = row.add(*next(printed)), next(printed)[0]
            more = f'IF({count}>1," and "&({count}-1)&" more","")'
            notes.append(f'IF({count},"{text}"&INDEX({features},1,{first}+1)&{more}&". ","")')
        answer = row.add(f"INDEX({constants.span(graph.answers)},1,{next(printed)[0]}+1)")
        if graph.classes:
            notes.insert(1, f'IF({next(printed)[0]},"Too close to call. ","")')
        probabilities = list(map(row.add, next(printed))) if graph.classes else []
        if graph.excluded:
            notes.insert(0, f'IF({next(printed)[0]},"{OUTSIDE.capitalize()}. ","")')
        remarks = row.add(f"TRIM({'&'.join(notes)})")

        row.condition = ""
        problem = f"INDEX({constants.span([*map(_problem, graph.inputs), _TOO_MANY])},1,-{state})"
        note = f'IF({state}="","",IF({_LAYOUT_IS_WHOLE}=0,"{_MOVED}",IF({state}<0,{problem},{remarks})))'
        self._state = state
        return answer, row.add(note), probabilities

    def _checks(self) -> tuple[str, str]:
        """Whether the headings are in their places, and a warning about the whole sheet."""
        inputs, typed, span, rows = self.graph.inputs, self._typed, self.row.constants.span, self.rows
        headings = f"INDEX({typed},{HEADER_ROW},1):INDEX({typed},{HEADER_ROW},{len(inputs)})"
        names, titles = span(each.name for each in inputs), span(each.title for each in inputs)
        fitting = f"SUMPRODUCT(SIGN(EXACT({headings},{names})+EXACT({headings},{titles})))"
        below = f"COUNTA(INDEX({typed},{rows.stop},1):INDEX({typed},ROWS({typed}),{len(inputs)}))"
        own = f"{_letters(self._state)}{rows[0]}:{_letters(self._state)}{rows[-1]}"
        shown = f"INDEX({CALCULATOR}!$B:$B,{rows[0]}):INDEX({CALCULATOR}!$B:$B,{rows[-1]})"
        warning = (
            f'IF({_LAYOUT_IS_WHOLE}=0,"{_MOVED}",IF({below},"Cases below row {rows[-1]} are not calculated.",'
            f"IF(COUNTIF({own},1)>SUMPRODUCT(--(LEN({shown})>0)),"
            f'"Some rows have lost their formulas. Copy the shaded cells of another row into them.","")))'
        )
        return f"IFERROR(N({fitting}={len(inputs)}),0)", warning

    def lay_out(self, page: Any, style: Style, _progress: Progress) -> None:
        page.activate()
        graph, model, top = self.graph, self.graph.model, HEADER_ROW - 1
        rule = [*selection_sentences(model), *model.rule.sentences(model.classes)]
        how = f"Type or paste up to {self.cases} cases, one in each row. An empty cell is a missing value."
        page.write_string(0, 0, _writable(purpose(model)), style(bold=True, font_size=14))
        page.write_string(1, 0, _writable(" ".join([how, *rule])))
        page.write_formula(2, 0, f"{WORKING}!$B$1", style(bold=True, font_color=_RED), "")
        page.set_row(top - 1, 38)
        page.set_row(top, 32)
        hint = style(font_color=GREY, font_size=9, text_wrap=True, valign="bottom", align="center")

        def head(at: int, text: str, width: float, body: Any = None, side: str = "center") -> None:
            page.set_column(at, at, width, body)
            page.write_string(top, at, _writable(text), style(**HEADER, align=side))

        def answers(at: int, text: str, width: float, source: str, is_number: bool = False, **look: Any) -> None:
            head(at, text, width, side=look["align"])
            value = f"INDEX({WORKING}!${_letters(source)}:${_letters(source)},ROW())"
            formula = f'IF(ISNUMBER({value}),{value},"")' if is_number else f'{value}&""'
            for number in self.rows:
                page.write_formula(number - 1, at, formula, style(**_SHADED, **look), "")

        for number in self.rows:
            page.set_row(number - 1, 25)  # two lines of a note
        head(0, "Case (optional)", 10, style(valign="vcenter"), "left")
        answers(1, "Predicted", _width(graph.answers, 10, 30), self._answer, bold=True, align="left")
        for at, (label, source) in enumerate(zip(graph.classes, self._probabilities, strict=True), self._first_class):
            answers(at, f"p({label})", _width([f"p({label})"], 9, 18), source, True, num_format="0.00%", align="center")
        answers(self._note_column, "Note", 32, self._note, font_color=_RED, font_size=9, align="left", text_wrap=True)
        for at, each in enumerate(graph.inputs, self._first_input):
            body = style(num_format=_NUMBER_FORMATS[each.kind], align="center", valign="vcenter")
            head(at, each.title, _width([*each.title.split(), *each.choices], 13, 24), body)
            page.write_string(top - 1, at, _writable(_hint(each)), hint)
            if each.kind is InputKind.CATEGORY and each.choices:
                page.data_validation(top + 1, at, self.rows[-1] - 1, at, self._drop_down(each))
        head(self._first_input + len(graph.inputs), _SPARE, 8)
        page.freeze_panes(HEADER_ROW, 2)
        page.set_selection(HEADER_ROW, self._first_input, HEADER_ROW, self._first_input)
        page.repeat_rows(top)
        page.set_landscape()
        page.set_margins(0.4, 0.4)
        if len(graph.inputs) + len(graph.classes) <= 20:
            page.fit_to_pages(1, 0)
        page.ignore_errors({"number_stored_as_text": f"A1:XFD{self.rows[-1]}"})

    def _drop_down(self, each: Input) -> dict[str, Any]:
        unseen = "It is not in the list. A category that training never saw counts as unknown."
        return {
            "validate": "list",
            "source": self.row.constants.span(each.choices),
            "error_type": "stop" if each.is_closed else "warning",
            "error_message": "Choose from the list." if each.is_closed else unseen,
        }


# As text, a label such as 1-2 does not turn into a date.
_NUMBER_FORMATS = {
    InputKind.NUMBER: "General",
    InputKind.DATE: "yyyy-mm-dd",
    InputKind.CATEGORY: "@",
    InputKind.TICKS: "@",
}


@dataclass(frozen=True)
class _Working:
    calculator: _Calculator
    name = WORKING

    def lay_out(self, page: Any, _style: Style, _progress: Progress) -> Rows:
        page.hide()
        page.protect()
        return Rows(self.calculator.rows[-1], len(self.calculator.row.formulas), self._xml())

    def _xml(self) -> Iterator[str]:
        layout, warning = map(escaped, self.calculator.checks)
        yield f'<row r="1"><c r="A1"><f>{layout}</f><v>1</v></c><c r="B1" t="str"><f>{warning}</f><v></v></c></row>'
        formulas = enumerate(map(escaped, self.calculator.row.formulas))
        cells = "".join(f'<c r="{column_letters(at)}{ROW}" t="str"><f>{text}</f><v></v></c>' for at, text in formulas)
        for number in self.calculator.rows:
            yield f'<row r="{number}">{cells.replace(ROW, str(number))}</row>'


@dataclass(frozen=True)
class _Constants:
    row: Row
    name = CONSTANTS

    def lay_out(self, page: Any, _style: Style, _progress: Progress) -> Rows:
        page.hide()
        page.protect()
        lines = self.row.constants.rows
        xml = (
            f'<row r="{number}">{"".join(cell(at, number, value) for at, value in enumerate(values))}</row>'
            for values, number in lines.items()
        )
        return Rows(len(lines), max(map(len, lines)), xml)


def _letters(name: str) -> str:
    return name.removesuffix(ROW)


def _writable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def _width(texts: Sequence[str], least: int, most: int) -> int:
    return min(max(least, *(len(text) + 2 for text in texts)), most)


def _hint(each: Input) -> str:
    if each.kind is InputKind.DATE:
        return "a date"
    if each.kind is InputKind.NUMBER:
        return (each.in_training or "a number") + _TRAPS.get(each.unit, "")
    choices = [f"{label}={each.meanings[label]}" if label in each.meanings else label for label in each.choices]
    if each.kind is InputKind.TICKS:
        return f"any of: {', '.join(choices)}"
    if len(choices) > _MOST_HINTED and not each.meanings:
        return "choose from the list"
    return ", ".join(choices) if each.meanings else joined(choices, "or")


def _problem(each: Input) -> str:
    needed = {
        InputKind.NUMBER: "is not a number",
        InputKind.DATE: "is not a date",
        InputKind.CATEGORY: "is not one of the choices",
        InputKind.TICKS: "is not a list such as 1, 3",
    }
    return f"No answer: “{each.name}” {needed[each.kind]}."
