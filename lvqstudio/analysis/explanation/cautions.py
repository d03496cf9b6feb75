"""What a reader should know before trusting the answer for one case."""

import numpy as np

from lvqstudio.analysis.explanation.prediction import Predictions, cell_marks, pooled_in
from lvqstudio.analysis.spectra.regions import regions_of
from lvqstudio.data.table import Table
from lvqstudio.model.encoding.features import OTHER
from lvqstudio.model.model import Model
from lvqstudio.phrases import listed

# The calculator's page has the same. Names go in the braces.
CAUTIONS = {
    "excluded": "Training left out cases like this one, so the answer may mean little.",
    "chance": "Training found nothing that tells the classes apart, so these reasons may be chance.",
    "unusual": "This case is unlike anything in training, so the answer may mean little.",
    "wild": "Far outside the usual range: {}.",
    "residual": "Its values do not go together as those of the training rows do.",
    "close": "It is too close to call.",
    "imputed": "Missing values were imputed: {}.",
    "unseen": "Training never saw the category in: {}.",
    "pooled": f"The category is not among the commonest of training, and counts as “{OTHER}” in: {{}}.",
}


def cautions_for(model: Model, table: Table, row: int, answer: Predictions) -> tuple[str, ...]:
    encoding, rows = model.encoding, np.array([row])
    cautions = []
    if model.found_nothing:
        cautions.append(CAUTIONS["chance"])
    if (unlike := model.unlike_training(table, rows)).flagged[0]:
        cautions.append(CAUTIONS["unusual"])
        if outside := model.wild_columns(table, row):
            cautions.append(CAUTIONS["wild"].format(listed(_by_region(model, outside))))
        elif unlike.residual[0]:
            cautions.append(CAUTIONS["residual"])
    if answer.close[0]:
        cautions.append(CAUTIONS["close"])
    # A look at the row's numbers spares a wide table the search column by column.
    if not encoding.is_raw or np.isnan(next(encoding.dimension_values(table, rows))[1]).any():
        [filled], [unseen] = cell_marks(model, table.take(rows))
        if filled:
            cautions.append(CAUTIONS["imputed"].format(filled))
        if unseen:
            cautions.append(CAUTIONS["unseen"].format(unseen))
    if any(feature.has_other for feature in encoding.inputs) and (pooled := pooled_in(model, table.take(rows))):
        cautions.append(CAUTIONS["pooled"].format(", ".join(pooled)))
    return tuple(cautions)


def _by_region(model: Model, columns: list[str]) -> list[str]:
    if not (regions := regions_of(model)):
        return columns
    counts = regions.sums(np.isin([feature.name for feature in model.encoding.features], columns).astype(float))
    return [regions.names[at] for at in np.flatnonzero(counts)]
