"""A whole model as one C99 header."""

import re
import unicodedata
import zlib
from collections.abc import Iterable, Sequence
from importlib.resources import files
from pathlib import Path
from textwrap import fill

from jinja2 import Environment, StrictUndefined

from lvqstudio.analysis.explanation.about_model import purpose, selection_sentences
from lvqstudio.data.table import distinct_names
from lvqstudio.errors import InputError
from lvqstudio.model.model import Model
from lvqstudio.phrases import shown
from lvqstudio.storage.exports.graph.graph import Graph
from lvqstudio.storage.exports.graph.inputs import MISSING_CODE, UNSEEN_CODE, Input, InputKind
from lvqstudio.storage.exports.graph.nodes import Node, Op, equal
from lvqstudio.storage.exports.instructions import describe_origin, unused_notes
from lvqstudio.storage.exports.printers.c import Body, Tables
from lvqstudio.storage.exports.privacy import refuse_training_cases
from lvqstudio.storage.files import AnyPath, write_bytes

_LONGEST_STRING = 4095  # in bytes, by the standard
_LONGEST_IDENTIFIER = 32  # of our part in it
_POINTER = 8  # bytes, at most
_PADDING = 32  # that a compiler may put before a table
_FRAMES = 512  # bytes of stack for counters and calls
_MOST_IN_EXAMPLE = 12


def export_header(model: Model, path: AnyPath) -> list[str]:
    refuse_training_cases(model)
    graph, tables = Graph(model), Tables()
    body = Body(_results(graph), tables)
    prefix = _identifier(Path(path).stem).lower()
    prefix = prefix if prefix[:1].isalpha() else f"lvq_{prefix}".rstrip("_")
    numbers = [(name, each) for each in graph.inputs for name in each.slot_names]
    categories = [each for each in graph.inputs if each.kind is InputKind.CATEGORY]
    spellings = [each.spellings() for each in categories]
    texts = [*graph.answers, *(text for own in spellings for text in own)]
    constants = tables.size + sum(len(_encoded(text)) + 1 + 2 * _POINTER for text in texts)
    constants += _PADDING * (len(tables.declarations) + len(categories) + 4) + 8 * len(body.lines)
    stack = 8 * body.work_size + 4 * len(categories) + _FRAMES

    environment = Environment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"string": _string, "comment": _comment, "paragraph": _paragraph, "values": _values}
    template = environment.from_string((files("lvqstudio.resources") / "exports" / "model.h").read_text("utf-8"))
    text = template.render(
        name=prefix,
        NAME=prefix.upper(),
        file=re.sub(r"[^\w. -]", "_", Path(path).name),
        checksum=zlib.crc32(repr((tables.declarations, body.lines, texts)).encode()),
        about=[
            f"{purpose(model)}.",
            describe_origin(model),
            *selection_sentences(model),
            *model.rule.sentences(model.classes),
        ],
        has_conditions=graph.excluded is not None,
        numbers=_members([name for name, _ in numbers], [_described(*each) for each in numbers]),
        typical=[each.typical or "NAN" for _, each in numbers],
        categories=_members([each.name for each in categories], [_described(each.name, each) for each in categories]),
        commonest=[each.typical for each in categories],
        classes=_members(graph.classes, graph.classes),
        answers=graph.answers,
        spellings=spellings,
        missing_code=MISSING_CODE,
        unseen_code=UNSEEN_CODE,
        most_in_example=_MOST_IN_EXAMPLE,
        limit_factors=graph.limit_factors,
        tables=tables.declarations,
        body=body,
        constants=f"{constants:,}",
        stack=f"{stack:,}",
    )
    write_bytes(path, _encoded(text + "\n"))
    memory = f"It needs at most {constants:,} bytes of constants and {stack:,} of stack."
    return [f"Call {prefix}_predict(), as the example at the top of the file does. {memory}", *unused_notes(model)]


def _results(graph: Graph) -> dict[str, Node]:
    unseen = graph.case.unseen.sum()
    if closed := [each.slot for each in graph.inputs if each.is_closed]:
        codes = Node(Op.CODES, sum(each.kind is InputKind.CATEGORY for each in graph.inputs))
        unseen += equal(codes[closed], UNSEEN_CODE).sum()
    counts = {"answer": graph.decision.answer, "prototype": graph.decision.winner, "unseen": unseen}
    counts |= {"imputed": graph.case.imputed.sum(), "outside": graph.unusual.wild.sum()}
    counts |= {"excluded": graph.excluded} if graph.excluded else {}
    results = {f"result->{name} = (int){{}};": node for name, node in counts.items()}
    if graph.classes:
        results["result->close = (int){};"] = graph.close
        results["result->probabilities[i] = {};"] = graph.decision.probabilities
    return results


def _described(name: str, each: Input) -> str:
    if each.kind is InputKind.TICKS:
        return f"{name}; 1 if ticked, or else 0"
    if each.kind is InputKind.DATE:
        return f"{name}; days since 1970-01-01"
    if each.kind is InputKind.CATEGORY:
        return f"{name}: " + ", ".join(f'"{choice}"' for choice in each.choices)
    return "; ".join(filter(None, [each.title, each.in_training]))


def _members(names: Sequence[str], comments: Sequence[str]) -> list[tuple[str, str]]:
    """Of an enum: an identifier's last part, and its comment."""
    bare = (_identifier(name) or str(at + 1) for at, name in enumerate(names))
    # The small letter keeps a repeat apart from any name that ends in a number.
    distinct = (re.sub(r" \((\d+)\)", r"_n\1", name) for name in distinct_names(bare))
    return list(zip(distinct, comments, strict=True))


def _identifier(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return "_".join(re.findall(r"[A-Z0-9]+", letters.upper()))[:_LONGEST_IDENTIFIER].rstrip("_")


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def _string(text: str) -> str:
    """A literal in ASCII that is safe in a comment too: it has no trigraph, and no star beside a slash."""
    if len(data := _encoded(text)) > _LONGEST_STRING:
        raise InputError(f"The label {shown(text)} is longer than the {_LONGEST_STRING:,} bytes of a string in C.")
    return '"' + re.sub(rb'[^ -~]|["\\?*]', lambda match: b"\\%03o" % match[0][0], data).decode() + '"'


def _comment(text: str) -> str:
    """On one line, with a space in whatever would end the comment or start a trigraph."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", text)


def _paragraph(sentences: Iterable[str]) -> str:
    return fill(_comment(" ".join(sentences)), 116, initial_indent=" * ", subsequent_indent=" * ")


def _values(texts: Sequence[str]) -> str:
    per_line = max(110 // (max(map(len, texts)) + 2), 1)
    return ",\n".join("        " + ", ".join(texts[at : at + per_line]) for at in range(0, len(texts), per_line))
