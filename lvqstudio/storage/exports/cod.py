"""A codebook as LVQ_PAK and SOM_PAK read it."""

import json
import re
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from lvqstudio.catalogue.settings import Settings
from lvqstudio.data.io.read_lvq_pak import COLUMNS_COMMENT, ONE_COLUMN_COMMENT
from lvqstudio.data.values.numbers import number_text
from lvqstudio.engine.arrays import Floats
from lvqstudio.errors import InputError
from lvqstudio.model.codebook_table import offered_features, offered_values
from lvqstudio.model.model import Model
from lvqstudio.storage.files import as_text

# In bytes. LVQ_PAK reads into buffers of 50,000 and 2,000, which also hold a closing zero.
LONGEST_LINE, LONGEST_LABEL = 49_999, 1_999
_LARGEST_NUMBER = float(np.finfo(np.float32).max)


def write_cod(model: Model, stream: BinaryIO, comments: list[str]) -> None:
    if model.codebook.parents is not None:
        raise InputError("A .cod file cannot hold the levels of a hierarchical codebook. Choose another format.")
    prototypes = offered_values(model)
    if (np.abs(prototypes) > _LARGEST_NUMBER).any():
        raise InputError(f"LVQ_PAK cannot read numbers beyond {_LARGEST_NUMBER:.2g}. Export CSV or ARFF.")
    with as_text(stream) as text:
        for line in _lines(model, prototypes, comments):
            if (length := len(line.encode(errors="backslashreplace"))) > LONGEST_LINE:
                raise InputError(
                    f"LVQ_PAK reads lines of up to {LONGEST_LINE:,} characters, and this codebook of "
                    f"{prototypes.shape[1]:,} columns needs one of {length:,}. "
                    "Export CSV or ARFF, or train on fewer columns."
                )
            text.write(f"{line}\n")


def _lines(model: Model, prototypes: Floats, comments: list[str]) -> Iterator[str]:
    labels, topology = _labels(model.classes), "lvq"
    if grid := model.codebook.lattice:  # SOM_PAK numbers and shifts its units as we do
        neighbourhood = model.settings.get("neighbourhood", Settings.neighbourhood)
        topology = f"{'hexa' if grid.hexagonal else 'rect'} {grid.width} {grid.height} {neighbourhood}"
    yield f"{prototypes.shape[1]} {topology}"
    names = [name for feature in offered_features(model) for name in feature.dimension_names]
    yield from _name_comments([*names, model.class_name] if model.has_classes else names)
    yield from (f"# {line}" for comment in comments for line in comment.splitlines())
    for values, label in zip(prototypes.tolist(), model.codebook.labels, strict=True):
        cells = ("x" if np.isnan(value) else number_text(value) for value in values)
        yield " ".join([*cells, labels[label]] if model.has_classes else cells)


def _name_comments(names: list[str]) -> list[str]:
    together = f"{COLUMNS_COMMENT} {json.dumps(names)}"
    if len(together) <= LONGEST_LINE:
        return [together]
    return [f"{ONE_COLUMN_COMMENT} {json.dumps(name)}" for name in names]


def _labels(classes: tuple[str, ...]) -> list[str]:
    """LVQ_PAK ends a label at a space, and takes “weight=” and “fixed=” as options."""
    labels = [re.sub(r"\s|(?<=^weight)=|(?<=^fixed)=", "_", label) or "_" for label in classes]
    if len(set(labels)) < len(labels):
        raise InputError("A .cod label cannot hold spaces, and without them two classes are alike. Export CSV or ARFF.")
    if any(len(label.encode(errors="backslashreplace")) > LONGEST_LABEL for label in labels):
        raise InputError(f"A class's name is longer than the {LONGEST_LABEL:,} bytes of LVQ_PAK. Export CSV or ARFF.")
    return labels
