"""The encoding for each kind of case: fitting a new one, and reading one from a model file."""

from typing import Any

from lvqstudio.catalogue.kinds import ModelKind
from lvqstudio.catalogue.settings import SUMMARISED, Settings
from lvqstudio.engine.arrays import Indices
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.encoding.sequences import SequenceBlock
from lvqstudio.model.encoding.summaries import SummaryBlock
from lvqstudio.model.encoding.text import TextBlock
from lvqstudio.model.encoding.words.block import WordsBlock
from lvqstudio.model.task import Task


def fit_encoding(task: Task, rows: Indices, settings: Settings, model_kind: ModelKind) -> Encoding:
    if task.kind.is_text:
        return Encoding((TextBlock.fit(task.features, rows, settings.terms),))
    if frames := task.table.frames:
        if settings.representation in SUMMARISED:
            return Encoding((SummaryBlock.fit_to(task.features, frames, rows, settings),))
        holds_longest = not model_kind.condenses  # its prototypes are the sequences themselves
        return Encoding((SequenceBlock.fit(task.features, frames, rows, settings, holds_longest),))
    return Encoding.fit(task.features, rows, settings, WordsBlock.fit_to(task, rows))


def read_encoding(document: dict[str, Any]) -> Encoding:
    if "text" in document:
        return Encoding((TextBlock.from_entry(document["text"]),))
    columns = Encoding.from_entry(document)
    if "summaries" in document:
        return Encoding((SummaryBlock.read(document["summaries"], columns),))
    return Encoding((SequenceBlock.from_entry(document["sequences"], columns),)) if "sequences" in document else columns
