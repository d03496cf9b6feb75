"""CSV, ARFF and LVQ_PAK's .cod hold only prototypes. Where those are not enough, a workbook goes beside them."""

import json
import re
import zipfile
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from lvqstudio.engine.distances import EUCLIDEAN, LearnedDistance
from lvqstudio.errors import InputError
from lvqstudio.model.codebook_table import exported_table
from lvqstudio.model.encoding.spectra import SpectrumBlock
from lvqstudio.model.encoding.summaries import SummaryBlock
from lvqstudio.model.model import Model
from lvqstudio.phrases import joined
from lvqstudio.storage.exports.cod import write_cod
from lvqstudio.storage.exports.instructions import describe_origin, unused_notes
from lvqstudio.storage.exports.sheets import codebook_sheets
from lvqstudio.storage.files import AnyPath, replacing, write_pair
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
        write_companion = partial(write_workbook, codebook_sheets(model), author=_COMPANION_AUTHOR)
        write_pair(path, partial(_write, model, suffix, [note]), companion, write_companion)
        return [note, *unused_notes(model)]
    write = partial(_write, model, suffix, [])
    if replaceable:
        write_pair(path, write, companion, None)
        return [f"{companion.name} belonged to the export that this one replaces, and was removed."]
    with replacing(path) as stream:
        write(stream)
    note = f"{companion.name} does not belong to this export, which needs no other file."
    return [note] if companion.exists() else []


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
    """What the model does that its prototypes alone do not tell, to follow “The model”. It may be nothing."""
    gains, metric, point = model.encoding.scaling.gain, model.codebook.metric, model.rule.point
    distance = "a learned" if isinstance(metric, LearnedDistance) else f"the {metric.name}"
    kind, voting, offsets = model.encoding.kind, model.codebook.voting, model.codebook.offsets
    scaled = len(np.unique(gains[gains > 0])) > 1 or model.settings.get("scaling") != "none"
    parts = {
        "turns a document into weights of terms": kind.is_text,
        "turns a text into a share for each class": bool(model.encoding.readings),
        "measures summary features of a sequence": model.encoding.find(SummaryBlock) is not None,
        "scales the columns": scaled and not kind.is_text,
        "leaves some columns out": model.unused is not None,
        f"uses {distance} distance": metric != EUCLIDEAN,
        "adds an offset to each prototype's distance": offsets is not None and bool(np.ptp(offsets)),
        "corrects each spectrum first": model.encoding.find(SpectrumBlock) is not None,
        "has two levels of prototypes": model.codebook.parents is not None,
        "lets several neighbours vote": voting is not None and voting.count > 1,
        "weighs the costs of mistakes": model.rule.costs is not None,
        "has a threshold": point.threshold is not None,
        "leaves doubtful rows undecided": point.certainty is not None,
    }
    lost = [part for part, applies in parts.items() if applies]
    if not lost and model.encoding.is_share.any():
        return "turns categories into shares"
    return joined(lost)


def _write(model: Model, suffix: str, notes: list[str], stream: BinaryIO) -> None:
    comments = [describe_origin(model), *notes]
    if model.unused:  # each on a line of its own, since LVQ_PAK's lines are limited
        comments += [f"unused column: {json.dumps(feature.name)}" for feature in model.unused.features]
    if suffix == ".cod":
        write_cod(model, stream, comments)
    else:
        write_table(as_results(exported_table(model), suffix), suffix, stream, comments=comments)
