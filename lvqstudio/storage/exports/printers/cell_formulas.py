"""Formulas that read a case's cells for a graph.

Each input gets a cell with its number or code, which is empty if the value is missing and an error if it cannot be
read. Texts are compared by EXACT, since MATCH and COUNTIF know wildcards and no letter case.
"""

from collections import defaultdict
from collections.abc import Sequence

from lvqstudio.data.values.numbers import PLAIN_NUMBER
from lvqstudio.storage.exports.graph.graph import Graph
from lvqstudio.storage.exports.graph.inputs import MISSING_CODE, UNSEEN_CODE, Input, InputKind
from lvqstudio.storage.exports.graph.nodes import Op
from lvqstudio.storage.exports.printers.formulas import Constants, Row, literal

_DECIMAL_MARK = "MID(1/2,2,1)"  # that of the reader's own computer


def read_cells(graph: Graph, row: Row, typed: Sequence[str]) -> tuple[str, dict[Op, list[str]]]:
    """From a reference to each typed cell: the range of the cells that are read from them, and the graph's inputs."""
    tidy = [row.add(f'IF(ISNUMBER({cell}),{cell}+0,TRIM(SUBSTITUTE({cell},"\xa0"," ")))') for cell in typed]
    read = [row.add(_reading(graph, each, cell, row.constants)) for each, cell in zip(graph.inputs, tidy, strict=True)]
    leaves = defaultdict[Op, list[str]](list)
    for each, text, cell in zip(graph.inputs, tidy, read, strict=True):
        if each.kind is InputKind.CATEGORY:
            leaves[Op.CODES].append(f"N({cell})")
        elif each.kind is InputKind.TICKS:
            options = [f",{_fold(option)}," for option in each.choices]
            for at in range(len(options)):
                found = f'FIND({row.constants.cell(options, at)},","&{_folded(text)}&",")'
                leaves[Op.NUMBERS].append(f"N(ISNUMBER({found}))")
        else:
            leaves[Op.NUMBERS].append(f"N({cell})")
        leaves[Op.KNOWN] += [f"COUNT({cell})"] * len(each.slot_names)
    return f"{read[0]}:{read[-1]}", leaves


def _reading(graph: Graph, each: Input, cell: str, constants: Constants) -> str:
    def is_among(words: Sequence[str]) -> str:
        return f"SUMPRODUCT(--EXACT(LOWER({cell}),{constants.span(words)}))"

    if each.kind is InputKind.CATEGORY:
        return f'IF({cell}="","",{_code(each, cell, constants)})'
    if each.kind is InputKind.TICKS:  # as a number, 1,10 cannot be told from 1,1
        return f'IF({cell}="","",IF({is_among(list(each.words))},"",IF(MOD(N({cell}),1),NA(),1)))'
    text = "NA()" if each.kind is InputKind.DATE else _beyond_limit(graph, cell)
    if numbers := {word: value for word, value in each.words.items() if value is not None}:
        value = f"SUMPRODUCT(EXACT(LOWER({cell}),{constants.span(numbers)})*{constants.span(numbers.values())})"
        text = f"IF({is_among(list(numbers))},{value},{text})"
    missing = [word for word in (*graph.missing_words, *each.words) if word and word not in numbers]
    number = f"{cell}-DATE(1970,1,1)" if each.kind is InputKind.DATE else cell
    return f'IF(ISNUMBER({cell}),{number},IF({cell}="","",IF({is_among(missing)},"",{text})))'


def _beyond_limit(graph: Graph, cell: str) -> str:
    """The number for a text such as <0.5. The exponent keeps VALUE from taking it for a date."""
    digits = f'TRIM(SUBSTITUTE(MID({cell},2,99),"=",""))'
    number = f'VALUE(SUBSTITUTE(SUBSTITUTE({digits},".",{_DECIMAL_MARK}),",",{_DECIMAL_MARK})&"E0")'
    # Three digits after the other mark may be thousands.
    is_ambiguous = f'AND(LEFT(RIGHT({cell},4))=IF({_DECIMAL_MARK}=".",",","."),LEFT({digits})<>"0")'
    below, above = graph.limit_factors["<"], graph.limit_factors[">"]
    side = f'FIND(LEFT({cell}),"<≤>≥")'
    if below is None or above is None:
        return f'IF({side},"")'
    return f"IF({is_ambiguous},NA(),IF({side}<3,{literal(below)},{literal(above)})*{number})"


def _code(each: Input, cell: str, constants: Constants) -> str:
    exact = {text: code for text, code in each.spellings().items() if text}
    # A number in a cell is compared as it is shown, which may be with a decimal comma.
    exact = {text.replace(".", ","): code for text, code in exact.items() if PLAIN_NUMBER.fullmatch(text)} | exact
    codes = defaultdict[str, set[int]](set)
    for text, code in each.codes.items():
        if code != MISSING_CODE and any(map(str.isalpha, text)):
            codes[_fold(text)].add(code)
    loose = {text: min(own) for text, own in codes.items() if len(own) == 1}

    def found(value: str, table: dict[str, int]) -> str:
        """0 if it is not there."""
        if not table:
            return "0"
        return f"SUMPRODUCT(EXACT({value},{constants.span(table)})*{constants.span(table.values())})"

    labels = {text: code for text, code in exact.items() if code != MISSING_CODE}
    missing = {text: 1 for text, code in exact.items() if code == MISSING_CODE}
    nearly, unseen = found(_folded(cell), loose), "NA()" if each.is_closed else UNSEEN_CODE
    otherwise = f'IF({found(cell, missing)},"",IF({nearly},{nearly},{unseen}))'
    return f"IF({found(cell, labels)},{found(cell, labels)},{otherwise})"


def _fold(text: str) -> str:
    return text.lower().replace(" ", "").replace("_", "")


def _folded(cell: str) -> str:
    return f'LOWER(SUBSTITUTE(SUBSTITUTE({cell}," ",""),"_",""))'
