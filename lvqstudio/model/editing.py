"""An expert's changes to a codebook. Each gives a new model."""

import re
from dataclasses import replace

import numpy as np

from lvqstudio.data.column import Kind
from lvqstudio.data.table import Table, distinct_names
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.points import dense
from lvqstudio.errors import InputError
from lvqstudio.model.encoding.features import pooling_remark
from lvqstudio.model.model import Model

EDITED = "The prototypes were edited by hand, so this model has not been tested."
NOT_EDITABLE = "Not editable: the model does not use this column."


def renamed(model: Model, prototype: int, name: str) -> Model:
    """A name changes no answer, so the model does not count as edited."""
    name = " ".join(name.split())
    if not name or name in model.names[:prototype] + model.names[prototype + 1 :]:
        raise InputError("A prototype needs a name that no other has. Type another.")
    if not _words(name) & _words(model.names[prototype]):  # any word that is kept may be the row's name
        model = replace(model, named_after_rows=tuple(at for at in model.named_after_rows if at != prototype))
    return replace(model, names=(*model.names[:prototype], name, *model.names[prototype + 1 :]))


def _words(name: str) -> set[str]:
    return set(re.findall(r"\w+(?:-\w+)*", name.casefold()))


def with_value(model: Model, prototype: int, feature: int | None, value: float) -> Model:
    """Set a number, or make a nominal column wholly the category at position `value`.

    The `feature` is a position among the encoding's. None stands for an unused column.
    """
    if feature is None:
        raise InputError(NOT_EDITABLE)
    encoding, prototypes = model.encoding, model.codebook.prototypes.copy()
    start, stop = encoding.starts[feature : feature + 2]
    own, low, high = encoding.features[feature], encoding.scaling.low[start], encoding.scaling.high[start]
    if own.kind is Kind.NOMINAL:
        prototypes[prototype, start:stop] = np.arange(stop - start) == value
    elif low <= value <= high:
        prototypes[prototype, start] = value
    else:
        raise InputError(
            f"In the training rows, “{own.name}” runs from {own.text(low)} to {own.text(high)}. Stay within that."
        )
    return _edited(model, replace(model.codebook, prototypes=prototypes))


def with_case(model: Model, table: Table, row: int, label: int, name: str) -> Model:
    """Add a real case as a prototype with this name. It gets the metric and the offset of its class's nearest."""
    _require_flat(model)
    x = model.encoding.encode(table, np.array([row]), np.float64)
    codebook, distances = model.codebook, model.encoded_codebook.distances(x).ravel()
    like = np.where(codebook.labels == label, distances, distances + distances.max() + 1).argmin()
    grown = codebook.take(np.append(np.arange(len(codebook)), like))
    grown.prototypes[-1], grown.labels[-1] = model.encoding.unscale(dense(x), keep_in_range=True), label
    names = tuple(distinct_names([*model.names, name]))
    unused = model.unused and model.unused.with_case(table, row, int(like))
    model = replace(model, names=names, named_after_rows=(*model.named_after_rows, len(codebook)), unused=unused)
    return _edited(model, replace(grown, pinned=codebook.pinned))


def without(model: Model, prototype: int) -> Model:
    _require_flat(model)
    _require_another_of_its_class(model, prototype)
    kept = np.delete(np.arange(len(model.codebook)), prototype)
    names = tuple(model.names[at] for at in kept)
    named_after_rows = tuple(np.flatnonzero(np.isin(kept, model.named_after_rows)).tolist())
    unused = model.unused and model.unused.take(kept)
    model = replace(model, names=names, named_after_rows=named_after_rows, unused=unused)
    return _edited(model, model.codebook.take(kept))


def relabelled(model: Model, prototype: int, label: int) -> Model:
    """It keeps its metric and its offset, so it wins the same cases as before."""
    _require_another_of_its_class(model, prototype)
    labels = model.codebook.labels.copy()
    former = model.classes[labels[prototype]]
    labels[prototype] = label
    if model.names[prototype].removeprefix(former).strip(" #0123456789") == "":  # a name that nobody typed
        name = f"{model.classes[label]} #{np.count_nonzero(labels == label)}"
        model = renamed(model, prototype, distinct_names([*model.names, name])[-1])
    return _edited(model, replace(model.codebook, labels=labels))


def pinned(model: Model, prototype: int, pin: bool) -> Model:
    _require_flat(model)
    others = set(model.codebook.pinned) - {prototype}
    return _edited(model, replace(model.codebook, pinned=tuple(sorted(others | {prototype} if pin else others))))


def _edited(model: Model, codebook: Codebook) -> Model:
    remark = f"{EDITED} {pooling_remark(model.encoding.inputs)}".strip()
    return replace(model, codebook=codebook, remark=remark)


def _require_flat(model: Model) -> None:
    if not model.kind.is_flat:
        raise InputError(f"In {model.kind.description}, only values, classes and names can be changed.")


def _require_another_of_its_class(model: Model, prototype: int) -> None:
    label = model.codebook.labels[prototype]
    if np.count_nonzero(model.codebook.labels == label) == 1:
        raise InputError(
            f"This is the only prototype of “{model.classes[label]}”, which could then never be named. "
            "Add another from a real case first."
        )
