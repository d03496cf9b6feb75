"""Images in columns: the answers of a test, a prototype and an explanation, in pictures."""

from collections.abc import Sequence

import numpy as np

from lvqstudio.analysis.prototypes.images import ImageLayout, Pictures
from lvqstudio.analysis.prototypes.summaries import PrototypeSummaries
from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.model.decision import UNDECIDED_NAME
from lvqstudio.model.model import Model

_MOST_ANSWERS, _NEAREST_CASES = 36, 4


def answer_pictures(evaluation: Evaluation, positions: Indices) -> Pictures | None:
    """The first of these answers, each with its true and its predicted class."""
    layout, shown = ImageLayout.of_table(evaluation.table), positions[:_MOST_ANSWERS]
    if layout is None or not len(shown):
        return None
    classes = (*evaluation.classes, UNDECIDED_NAME)
    names = tuple(f"{classes[evaluation.truth[at]]} → {classes[evaluation.predicted[at]]}" for at in shown.tolist())
    which = f" The first {len(shown)} of {len(positions):,}." if len(shown) < len(positions) else ""
    images = layout.of_rows(evaluation.table, evaluation.rows[shown])
    return Pictures(images, names, caption=f"True class → predicted class.{which}")


def prototype_pictures(summaries: PrototypeSummaries, prototype: int) -> Pictures | None:
    """A prototype, its main rival, and the real cases that are nearest to it."""
    model, known, rival = summaries.model, summaries.known, summaries.rival(prototype)
    layout = ImageLayout.of_model(model, known.task.table if known else None)
    if layout is None:
        return None
    images, names = [layout.of_prototypes(model, [prototype])], ["This prototype"]
    if rival is not None:
        images.append(layout.of_prototypes(model, [rival]))
        names.append(f"Rival {model.names[rival]}")
    if known:
        place, label = model.encoded_codebook.prototypes[[prototype]], int(model.codebook.labels[prototype])
        rows = known.nearest(place, prototype, _NEAREST_CASES, label)
        images.append(layout.of_rows(known.task.table, rows))
        names += map(known.described, rows.tolist())
    together = np.concatenate(images)
    return Pictures(together, tuple(names), caption=layout.key + " Sand: not known." * bool(np.isnan(together).any()))


def case_pictures(
    model: Model,
    table: Table,
    row: int,
    prototypes: Sequence[int],
    pushes: Floats | None,
    known: TrainingRows | None,
    similar: Indices,
) -> Pictures | None:
    """The case, its own prototype and the rival, any `pushes` by column, and the `similar` training rows."""
    layout = ImageLayout.of_model(model, known.task.table if known else table)
    if layout is None:
        return None
    own, rival = (model.names[at] for at in prototypes)
    images = [layout.of_rows(table, np.array([row])), layout.of_prototypes(model, prototypes)]
    names, caption = ["This case", f"Prototype {own}", f"Rival {rival}"], []
    if pushes is not None:
        pairs = zip(model.encoding.features, pushes.tolist(), strict=True)
        images.append(layout.of_values({feature.name: 100 * push for feature, push in pairs}))
        names.append("Pushes")
        caption.append("Orange pixels push toward the answer, and blue ones away.")
    if known:
        images.append(layout.of_rows(known.task.table, similar))
        names += map(known.described, similar.tolist())
        caption.append(f"The last {len(similar)} are similar known cases.")
    together = np.concatenate(images)
    if np.isnan(together).any():
        caption.append("Sand: not known.")
    return Pictures(together, tuple(names), None if pushes is None else names.index("Pushes", 3), " ".join(caption))
