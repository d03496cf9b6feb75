"""What a reader should know before trusting the answer for one case."""

import numpy as np

from lvqstudio.analysis.explanation.prediction import Predictions, cell_marks, pooled_in
from lvqstudio.data.table import Table
from lvqstudio.model.encoding.features import OTHER
from lvqstudio.model.model import Model
from lvqstudio.phrases import listed


def cautions_for(model: Model, table: Table, row: int, answer: Predictions) -> tuple[str, ...]:
    encoding, rows = model.encoding, np.array([row])
    cautions = []
    if model.found_nothing:
        cautions.append("Training found nothing that tells the classes apart, so these reasons may be chance.")
    if (unlike := model.unlike_training(table, rows)).flagged[0]:
        cautions.append("This case is unlike anything in training, so the answer may mean little.")
        if outside := model.wild_columns(table, row):
            cautions.append(f"Far outside the usual range: {listed(outside)}.")
        elif unlike.residual[0]:
            cautions.append("Its values do not go together as those of the training rows do.")
    if answer.close[0]:
        cautions.append("It is too close to call.")
    # A look at the row's numbers spares a wide table the search column by column.
    if not encoding.is_raw or np.isnan(next(encoding.dimension_values(table, rows))[1]).any():
        [filled], [unseen] = cell_marks(model, table.take(rows))
        if filled:
            cautions.append(f"Missing values were imputed: {filled}.")
        if unseen:
            cautions.append(f"Training never saw the category in: {unseen}.")
    if any(feature.has_other for feature in encoding.inputs) and (pooled := pooled_in(model, table.take(rows))):
        cautions.append(
            f"The category is not among the commonest of training, and counts as “{OTHER}” in: {', '.join(pooled)}."
        )
    return tuple(cautions)
