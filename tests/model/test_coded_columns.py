import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lvqstudio
from lvqstudio.data.column import Column, Kind
from lvqstudio.model.encoding.features import MOST_CODES, Feature, number_features
from lvqstudio.model.training.pipeline import train
from lvqstudio.storage.model_file import load_model, save_model
from tests.tables import recipe, table_of


def patients(count=200):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=count)
    columns = {
        "sex": 1.0 + (rng.random(count) < 0.3 + 0.4 * y),
        "edema": rng.choice([0, 0.5, 1, np.nan], count),
        "children": rng.poisson(3 + 3 * y).astype(float),
        "weight": rng.normal(70 + 5 * y, 9),
    }
    return pd.DataFrame(columns), y


def test_codes_and_counts_are_found_and_saved(tmp_path):
    save_model(train(table_of(*patients()), recipe("glvq")), tmp_path / "m.lvq.json")
    features = load_model(tmp_path / "m.lvq.json").encoding.features
    assert [feature.codes for feature in features] == [(1, 2), (0, 0.5, 1), (), ()]
    assert [feature.is_whole for feature in features] == [True, False, True, False]
    assert [feature.real_value(1.65) for feature in features] == [2, 1, 2, 1.65]
    assert all(np.isnan(feature.real_value(np.nan)) for feature in features)


@given(st.lists(st.sampled_from([np.nan, -1, 0, 0, 0, 0.5, 1, 2, 3, 4, 5, 6]), min_size=1, max_size=150))
def test_every_row_counts_and_not_only_the_first_look(cells):
    [feature] = number_features([Column("a", Kind.NUMERIC, np.array(cells, float))], slice(None))
    known = [cell for cell in cells if not np.isnan(cell)]
    distinct = tuple(sorted(set(known)))
    assert feature.codes == (distinct if 2 <= len(distinct) <= min(MOST_CODES, len(known) / 2) else ())
    assert feature.is_whole == (bool(known) and 0.5 not in known)


@pytest.mark.parametrize("codes", [[2, 1], [1], [1, None], [1, 1]])
def test_wrong_codes_are_refused(codes):
    with pytest.raises(ValueError, match=r"codes|missing"):
        Feature.from_entry(Feature("a", Kind.NUMERIC).entry() | {"codes": codes})


def test_an_estimator_gives_real_values_with_the_spline_scaling():
    x, y = patients()
    estimator = lvqstudio.GLVQ(prototypes_per_class=1, random_state=0).fit(x, y)
    assert estimator.prototypes_[:, 0].tolist() == [1, 2]
    assert 1 < estimator.model_.codebook.prototypes[0, 0] < 1.5
    assert 1 < estimator.set_params(scaling="standard").fit(x, y).prototypes_[0, 0] < 1.5
