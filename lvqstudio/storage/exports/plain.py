"""CSV, ARFF and LVQ_PAK's .cod hold only prototypes. Where those are not enough, a workbook goes beside them."""

import json
import re
import zipfile
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from lvqstudio.catalogue.variants import Input
from lvqstudio.data.numbers import number_text
from lvqstudio.data.read_lvq_pak import COLUMNS_COMMENT
from lvqstudio.engine.metrics import EUCLIDEAN, LearnedMetric
from lvqstudio.errors import InputError
from lvqstudio.model.codebook_table import exported_table
from lvqstudio.model.model import Model
from lvqstudio.phrases import joined
from lvqstudio.storage.exports.sheets import codebook_sheets
from lvqstudio.storage.exports.steps import origin
from lvqstudio.storage.files import AnyPath, as_text, replacing, write_pair
from lvqstudio.storage.tables import as_results, write_table
from lvqstudio.storage.workbook import write_workbook

COMPANION_SUFFIX = ".rule.xlsx"
_COMPANION_AUTHOR = "LVQ Studio export"


def export_plain(model: Model, path: AnyPath, suffix: str) -> list[str]:
    companion = Path(f"{Path(path)}{COMPANION_SUFFIX}")
    replaceable = _is_untouched_companion(companion)
    if lost := _what_is_lost(model):
        if companion.exists() and not replaceable:
            raise InputError(
                f"This export needs the name {companion.name} for the model's scaling, distance and rule, but a file "
                "of yours has it. Rename that file, or choose another name for the export."
            )
        note = (
            f"The model {lost}, so the plain nearest prototype in this file is not always its answer. "
            f"What else it takes to classify is in {companion.name}; keep the two files together."
        )
        beside = partial(write_workbook, codebook_sheets(model), author=_COMPANION_AUTHOR)
        write_pair(path, partial(_write, model, suffix, [note]), companion, beside)
        return [note]
    write = partial(_write, model, suffix, [])
    if replaceable:
        write_pair(path, write, companion, None)
        return [f"{companion.name} belonged to the export that this one replaces, and was removed."]
    with replacing(path) as stream:
        write(stream)
    stranger = f"{companion.name} does not belong to this export, which needs no other file."
    return [stranger] if companion.exists() else []


def _is_untouched_companion(path: Path) -> bool:
    """Whether we wrote it, and nobody has saved it since."""
    try:
        with zipfile.ZipFile(path) as archive:
            properties = archive.read("docProps/core.xml").decode(errors="replace")
    except (OSError, KeyError, zipfile.BadZipFile):
        return False
    times = set(re.findall(r">([^<]+)</dcterms:(?:created|modified)>", properties))
    return f"<cp:lastModifiedBy>{_COMPANION_AUTHOR}<" in properties and len(times) == 1


def _what_is_lost(model: Model) -> str:
    gains, metric, point = model.encoding.gain, model.codebook.metric, model.rule.point
    distance = "a learned" if isinstance(metric, LearnedMetric) else f"the {metric.name}"
    kind, voting = model.encoding.kind, model.codebook.voting
    scaled = len(np.unique(gains[gains > 0])) > 1 or model.settings.get("scaling") != "none"
    parts = {
        "turns a document into weights of terms": kind is Input.DOCUMENTS,
        "scales the columns": scaled and kind is not Input.DOCUMENTS,
        f"uses {distance} distance": metric != EUCLIDEAN,
        "corrects each spectrum first": model.encoding.correction is not None,
        "has two levels of prototypes": model.codebook.parents is not None,
        "lets several neighbours vote": voting is not None and voting.count > 1,
        "weighs the costs of mistakes": model.rule.costs is not None,
        "has a threshold": point.threshold is not None,
        "leaves doubtful rows undecided": point.certainty is not None,
    }
    if not (lost := [part for part, applies in parts.items() if applies]):
        return "turns categories into shares" if model.encoding.is_share.any() else ""
    return joined(lost)


def _write(model: Model, suffix: str, notes: list[str], stream: BinaryIO) -> None:
    comments = [origin(model), *notes]
    if suffix == ".cod":
        _write_cod(model, stream, comments)
    else:
        write_table(as_results(exported_table(model), suffix), suffix, stream, comments=comments)


def _write_cod(model: Model, stream: BinaryIO, comments: list[str]) -> None:
    if model.codebook.parents is not None:
        raise InputError("A .cod file cannot hold the levels of a hierarchical codebook. Choose another format.")
    labels = [re.sub(r"\s|(?<=^weight)=|(?<=^fixed)=", "_", label) or "_" for label in model.classes]
    if len(set(labels)) < len(labels):
        raise InputError("A .cod label cannot hold spaces, and without them two classes are alike. Export CSV or ARFF.")
    names = json.dumps([*model.encoding.slot_names, *filter(None, [model.class_name])])
    topology = "lvq"
    if grid := model.codebook.lattice:  # SOM_PAK numbers and shifts its units as we do
        neighbourhood = model.settings.get("neighbourhood", "gaussian")
        topology = f"{'hexa' if grid.hexagonal else 'rect'} {grid.width} {grid.height} {neighbourhood}"
    with as_text(stream) as text:
        text.write(f"{model.codebook.prototypes.shape[1]} {topology}\n{COLUMNS_COMMENT} {names}\n")
        text.writelines(f"# {line}\n" for comment in comments for line in comment.splitlines())
        for values, label in zip(model.codebook.prototypes.tolist(), model.codebook.labels, strict=True):
            cells = ("x" if np.isnan(value) else number_text(value) for value in values)
            text.write(" ".join([*cells, labels[label]] if model.class_name else cells) + "\n")
