import numpy as np
import pytest
from scipy.spatial.distance import pdist

from lvqstudio.analysis.projection.embedding import Projection, embedding
from lvqstudio.analysis.prototypes import relevances
from lvqstudio.analysis.prototypes.profiles import Shape, natural_shape, profiles
from lvqstudio.analysis.prototypes.rows import RowSummaries
from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.model import editing
from lvqstudio.model.training.pipeline import train
from tests.tables import blobs, recipe, sample, spectra, table_of

PENGUINS = sample("penguins")


def summaries_of(table, model):
    return RowSummaries(model, TrainingRows.of(model, table))


def test_a_card_says_what_sets_a_prototype_apart():
    summaries = summaries_of(PENGUINS, train(PENGUINS, recipe("gmlvq", prototypes_per_class=1)))
    card, frame = summaries.card(1), PENGUINS.to_frame()
    sentence = card.sentence.lower().replace("\xa0", " ")
    assert sentence.startswith("compared with “adelie”: higher bill length (4")
    assert "more often island “dream” (100 % against 37 %)" in sentence
    assert card.facts[-1] == "Main rival: “Adelie”."
    assert summaries.won.sum() == 344
    [bill] = [each for each in card.features if each.feature.bare_name == "bill length"]
    groups = frame["species"] == "Chinstrap", frame["species"].isin(card.rivals)
    assert [bill.own[2], bill.rest[2]] == [frame["bill length (mm)"][rows].median() for rows in groups]


def test_a_model_alone_still_has_cards():
    card = RowSummaries(train(PENGUINS, recipe("lvq1", prototypes_per_class=1)), None).card(2)
    assert "lower bill depth" in card.sentence
    assert all(line.rest is None for line in card.features)


def test_useless_and_mixed_prototypes_are_flagged():
    table = table_of(*blobs(gap=9))
    model = train(table, recipe("glvq", prototypes_per_class=1))
    model = editing.with_case(editing.with_case(model, table, 0, 1, "wrong"), table, 0, 1, "twin")
    assert [summaries_of(table, model).flag(at) for at in range(5)] == ["", "", "", "mixed", "wins nothing"]


def test_the_picture_suits_the_columns():
    digits = sample("digits")
    flat = table_of(digits.to_frame().to_numpy()[:, :64].astype(float), digits.class_column.values)
    tables = {Shape.AXES: [PENGUINS, table_of(*blobs(90, 36))], Shape.CURVES: [spectra()], Shape.IMAGES: [digits, flat]}
    for shape, examples in tables.items():
        for table in examples:
            summaries = summaries_of(table, train(table, recipe("grlvq", prototypes_per_class=1)))
            assert natural_shape(summaries) is shape
            assert all(len(profiles(summaries, other).values) == len(summaries.won) for other in Shape)
    assert profiles(summaries, Shape.IMAGES).values.shape == (10, 8, 8)


def test_curves_lie_on_their_true_axis():
    curves = profiles(summaries_of(spectra(), train(spectra(), recipe("gmlvq"))), Shape.CURVES)
    assert curves.places.tolist() == list(range(850, 1050, 5))
    assert 930 <= curves.places[curves.importances.argmax()] <= 970
    departures = profiles(summaries_of(spectra(), train(spectra(), recipe("lvq1"))), Shape.DEPARTURES)
    np.testing.assert_allclose(departures.values.mean(axis=0), 0, atol=1e-6)
    assert 930 <= departures.places[departures.values.std(axis=0).argmax()] <= 970


def test_weights_by_column_by_pair_and_by_class():
    model = train(PENGUINS, recipe("lgmlvq"))
    pairs, local = relevances.matrix(model), relevances.by_class(model)
    assert relevances.weights(model).values.sum() == pytest.approx(1)
    assert np.trace(pairs.values) == pytest.approx(1)
    np.testing.assert_allclose(pairs.values, pairs.values.T)
    np.testing.assert_allclose(local.values.sum(axis=0), 1)


def test_maps():
    known = TrainingRows.of(train(PENGUINS, recipe("glvq", prototypes_per_class=1)), PENGUINS)
    maps = {projection: embedding(known, projection, (1, 4)) for projection in Projection}
    assert maps[Projection.DISCRIMINANT].map.agreement > 0.98 > maps[Projection.COLUMNS].map.agreement
    assert "as the map is flat" in maps[Projection.COLUMNS].caption
    assert maps[Projection.COLUMNS].map.points[0] == pytest.approx([39.1, 3750])
    flat, kept = (
        np.corrcoef(pdist(known.x), pdist(maps[way].map.points))[0, 1] for way in (Projection.PCA, Projection.SAMMON)
    )
    assert kept > flat
