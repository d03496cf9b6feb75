"""How a project stores tables, their steps and the files that they came from."""

import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.options import Conventions, DetectionLimit, FileKind, ReadOptions
from lvqstudio.data.preparation.join import Join
from lvqstudio.data.sequences import gathered
from lvqstudio.data.table import Note, ReadChoice, Remedy, SequenceLayout, Table
from lvqstudio.storage.project.archive import Codec, Reader, Record, Writer, require
from lvqstudio.storage.project.codecs import (
    FLAG,
    NUMBER,
    TEXT,
    WHOLE,
    array,
    keyed,
    keys,
    many,
    maybe,
    one,
    record,
    whole,
    word,
)
from lvqstudio.storage.steps import STEPS, step_document, step_from

TEXTS = many(TEXT)
_FILES = maybe(word({"spectra": FileKind.SPECTRA, "recordings": FileKind.RECORDINGS, "documents": FileKind.DOCUMENTS}))
_KIND, _ROLE = word({kind.value: kind for kind in Kind}), word({role.value: role for role in Role})
_ARRAY_KINDS = {Kind.NUMERIC: "f", Kind.NOMINAL: "i", Kind.TEXT: "O", Kind.DATE: "M"}
_BYTES, _LENGTHS = array("u"), array("i")
_JOINED, _FILE = maybe(one("table")), maybe(one("file"))


def within(indices: NDArray[Any], low: int, stop: int) -> bool:
    return not indices.size or bool(low <= indices.min() and indices.max() < stop)


def _put_texts(values: NDArray[Any], writer: Writer) -> dict[str, int]:
    cells = [(cell or "").encode(errors="surrogatepass") for cell in values]
    lengths = np.fromiter((-1 if cell is None else len(raw) for cell, raw in zip(values, cells, strict=True)), np.int32)
    joined = np.frombuffer(b"".join(cells), np.uint8)
    return {"utf8": _BYTES.put(joined, writer), "lengths": _LENGTHS.put(lengths, writer)}


def _get_texts(body: dict[str, Any], reader: Reader) -> NDArray[Any]:
    joined, lengths = _BYTES.get(body["utf8"], reader).tobytes(), _LENGTHS.get(body["lengths"], reader)
    ends = [0, *lengths.clip(0).cumsum().tolist()]
    require(ends[-1] == len(joined))
    values = np.fromiter((joined[start:stop].decode(errors="surrogatepass") for start, stop in pairwise(ends)), object)
    values[lengths < 0] = None
    return values


def _put_file(path: Path, writer: Writer) -> dict[str, str]:
    """Folders outside the project's own would tell of the user's machine, and be of no use on another."""
    full = path.resolve()
    if writer.folder is None:
        return {"path": str(full)}
    if full.is_relative_to(writer.folder) and full.exists():
        return {"path": full.relative_to(writer.folder).as_posix()}
    return {"name": path.name}


def _get_file(body: dict[str, Any], reader: Reader) -> Path:
    text = TEXT.get(body.get("path") or body["name"], reader)
    if reader.path is None:
        return Path(text)
    require("\0" not in text)
    if "path" in body and not PureWindowsPath(text).anchor and ".." not in PureWindowsPath(text).parts:
        return Path(reader.path.parent, text)
    name = re.sub(r"\\|(?<=^.):", "_", PurePosixPath(text).name)  # Windows would see a folder or a drive in these
    # A path below the project file cannot exist, so no other file of the same name is mistaken for this one.
    return Path(reader.path, str(len(reader.found)), name)


def _step_record(name: str) -> Record:
    body = Codec(lambda step, _: step_document(step), lambda document, _: step_from(name, document))
    return whole(STEPS[name], body)


def _put_join(step: Join, writer: Writer) -> dict[str, Any]:
    return step_document(step) | {"table": _JOINED.put(step.rows, writer), "file": _FILE.put(step.path, writer)}


def _get_join(body: dict[str, Any], reader: Reader) -> Join:
    step = step_from("join", body)
    assert isinstance(step, Join)
    return replace(step, rows=_JOINED.get(body["table"], reader), path=_FILE.get(body["file"], reader))


def _column_fits(column: Column) -> bool:
    values = column.values
    if values.ndim != 1 or values.dtype.kind != _ARRAY_KINDS[column.kind]:
        return False
    return column.kind is not Kind.NOMINAL or within(values, -1, len(column.levels))


def _sequences(source: Table, layout: SequenceLayout, columns: tuple[Column, ...] | None = None) -> Table:
    """`columns` replace the gathered ones, as for a test file, whose columns get other roles."""
    table = gathered(source, layout)
    if columns is None:
        return table
    tested = replace(table, columns=columns)
    require(_table_fits(tested) and len(tested) == len(table))
    return tested


def _part_of_sequences(table: Table, name: str) -> object:
    assert table.frames
    if name != "columns":
        return getattr(table.frames, name)
    return None if gathered(table.frames.source, table.frames.layout) is table else table.columns


def _table_fits(table: Table) -> bool:
    rows = len(table) if table.weights is None else len(table.weights)
    return {len(column.values) for column in table.columns} == {rows} and len(table.by_name) == len(table.columns)


STEP = one(*STEPS)

TABLE_RECORDS = {name: _step_record(name) for name in STEPS} | {
    "join": whole(Join, Codec(_put_join, _get_join)),
    "file": whole(Path, Codec(_put_file, _get_file)),
    "pasted": whole(str, TEXT),
    "texts": Record(lambda values: values.dtype == object, Codec(_put_texts, _get_texts)),
    "column": record(
        Column,
        _column_fits,
        name=TEXT,
        kind=_KIND,
        values=one("array", "texts"),
        levels=TEXTS,
        unit=TEXT,
        role=_ROLE,
        natural_kind=maybe(_KIND),
        suffix_parts=WHOLE,
        window=WHOLE,
        is_guessed=FLAG,
        is_ordered=FLAG,
        typed=maybe(one("column")),
    ),
    "table": record(
        Table,
        _table_fits,
        name=TEXT,
        columns=many(one("column")),
        weights=maybe(array("f")),
        notes=many(one("note")),
        named=FLAG,
        options=maybe(one("reading")),
        settings=many(one("settled")),
        changes=TEXTS,
        row_counts=many(WHOLE),
        hand_picked=WHOLE,
        conventions=one("conventions"),
        steps=many(STEP),
        first_columns=many(one("column")),
    ),
    "layout": record(
        SequenceLayout,
        lambda layout: layout.sequence or layout.series,
        sequence=maybe(TEXT),
        time=maybe(TEXT),
        series=TEXTS,
        window=WHOLE,
    ),
    "sequences": Record(
        lambda table: table.frames and gathered(table.frames.source, table.frames.layout).frames is table.frames,
        keys(
            _sequences,
            _part_of_sequences,
            {"source": one("table"), "layout": one("layout"), "columns": maybe(many(one("column")))},
        ),
    ),
    "note": record(Note, text=TEXT, choices=many(one("choice")), about=TEXTS, about_values=FLAG, is_question=FLAG),
    "settled": record(ReadChoice, title=TEXT, value=TEXT, choices=many(one("choice"))),
    "choice": record(Remedy, label=TEXT, options=maybe(one("reading")), edit=maybe(STEP)),
    "reading": record(
        ReadOptions,
        separator=maybe(TEXT),
        decimal=maybe(TEXT),
        header_line=maybe(WHOLE),
        units_row=maybe(FLAG),
        keep_footer=FLAG,
        encoding=maybe(TEXT),
        sheet=maybe(TEXT),
        missing=maybe(TEXTS),
        detection_limit=word(
            {"limit": DetectionLimit.LIMIT, "half": DetectionLimit.HALF, "missing": DetectionLimit.MISSING}
        ),
        day_first=maybe(FLAG),
        earlier=maybe(one("conventions")),
        kinds=one("kinds"),
        lowest=one("lowest"),
        highest=one("lowest"),
        turned=maybe(FLAG),
        keep_codes=TEXTS,
        files=_FILES,
        sample_sheet=FLAG,
    ),
    "conventions": record(
        Conventions,
        separator=maybe(TEXT),
        decimal=maybe(TEXT),
        units_row=maybe(FLAG),
        sheet=maybe(TEXT),
        day_first=maybe(FLAG),
        lowest=keyed(NUMBER),
        highest=keyed(NUMBER),
        files=_FILES,
        axis_unit=TEXT,
        quantity=TEXT,
    ),
    "kinds": whole(dict, keyed(_KIND)),
    "lowest": whole(dict, keyed(NUMBER)),
}
