"""A folder of text files as a table of documents. Each sub-folder is a class."""

from dataclasses import replace
from functools import partial
from io import FileIO
from pathlib import Path

import numpy as np

from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.io.folders.listing import may_be_text, name_of
from lvqstudio.data.io.job import ReadJob
from lvqstudio.data.io.source import TextSource
from lvqstudio.data.options import FILE_COLUMN
from lvqstudio.data.table import Table
from lvqstudio.data.values.convert import nominal_from
from lvqstudio.errors import InputError
from lvqstudio.phrases import legible, listed


def read_documents(job: ReadJob, folder: Path, files: list[Path]) -> Table:
    """Without sub-folders, the files are documents that have no class yet."""
    if other := next((file for file in files if not may_be_text(file)), None):
        raise InputError(f"{job.name}/{name_of(other)} is not plain text. Save or export it as .txt, or move it away.")
    in_subfolders = [file for file in files if len(file.parts) > 1]
    loose = [name_of(file) for file in files if len(file.parts) == 1]
    if in_subfolders and loose:
        job.note(f"These files are in no class's folder, and were left out: {listed(loose)}.")
    files = in_subfolders or files
    texts, recoded = [], []
    for done, file in enumerate(files):
        own = ReadJob(f"{job.name}/{name_of(file)}", job.options)
        source = TextSource(own, partial(FileIO, folder / file))
        texts.append("\n".join(line for _, line in source.lines()).strip() or None)
        if own.notes:
            recoded.append(name_of(file))
        job.report(0.9 * done / len(files))
    if recoded:
        job.note(f"These files are not UTF-8, so their encoding was guessed: {listed(recoded)}.")
    columns = [
        Column(FILE_COLUMN, Kind.TEXT, np.array([name_of(file) for file in files], object), role=Role.ID),
        Column("text", Kind.TEXT, np.array(texts, object), role=Role.TEXT),
    ]
    if in_subfolders:
        classes = nominal_from("class", np.arange(len(files)), [legible(file.parts[0]) for file in files])
        columns.append(replace(classes, role=Role.CLASS))
    return job.table(columns)
