import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lvqstudio.analysis.explanation.explanation import explain
from lvqstudio.analysis.explanation.pushes import dimension_pushes
from lvqstudio.analysis.prototypes.kinds import summarise_prototypes
from lvqstudio.analysis.prototypes.ranking import Ranking
from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.analysis.spectra.curves import Spectra, axis_of, outlines
from lvqstudio.analysis.spectra.outliers import distances_to_model, distances_to_pca
from lvqstudio.analysis.spectra.regions import regions_of
from lvqstudio.data.io.reading import read_text
from lvqstudio.data.options import ReadOptions
from lvqstudio.data.preparation.replay import apply_step
from lvqstudio.data.preparation.spectra import LeaveOutRegion, SetAxisUnit
from lvqstudio.data.values.bands import BandAxis
from lvqstudio.errors import InputError
from lvqstudio.model.encoding.spectra import SpectrumBlock
from lvqstudio.model.training.pipeline import train
from lvqstudio.storage.model_file import load_model, save_model
from tests.spectra import GRID, PEAK, as_table, measured
from tests.tables import blobs, recipe, sample, table_of


def renamed(frame, names):
    return frame.set_axis([*names, "label"], axis=1)


@pytest.mark.parametrize(
    ("pattern", "extent"),
    [
        ("{:g}", "3,600–1,600"),
        ("{:g} cm-1", "3,600–1,600 cm⁻¹"),
        ("nm_{:g}", "3,600–1,600 nm"),
        ("X{:g}", "3,600–1,600"),
    ],
)
def test_a_unit_is_only_what_the_names_state(pattern, extent):
    axis = axis_of(as_table(renamed(measured(), map(pattern.format, GRID))))
    assert axis.extent.replace("\xa0", " ") == extent


def test_a_turned_file_states_the_unit_in_its_corner():
    frame = measured(unit="", count=12).set_index(pd.Index([f"S{at}" for at in range(12)])).drop(columns="label")
    table = read_text(frame.T.rename_axis("Wavenumber (1/cm)").to_csv(), options=ReadOptions(turned=True))
    assert axis_of(table).title == "Wavenumber (cm⁻¹)"


def test_counted_and_negative_positions():
    assert axis_of(as_table(renamed(measured(), (f"V{at}" for at in range(1, 202))))).extent == "bands\xa01–201"
    assert axis_of(
        as_table(measured().rename(columns=lambda n: n if n == "label" else f"{int(n[:4]) - 2000}"))
    ).extent == ("1,600 to −400")


def other_tables():
    rng, y = np.random.default_rng(0), np.arange(80) % 2
    trait = rng.normal(size=(80, 1)) + y[:, None]
    yield pd.DataFrame((3 + trait + 0.2 * rng.normal(size=(80, 50))).round()).add_prefix("V"), y
    genes = trait + np.linspace(14, 2, 200) + rng.normal(size=(80, 200))
    yield pd.DataFrame(genes).add_prefix("g"), y
    yield pd.DataFrame(rng.permuted(genes, axis=1), columns=[str(1000 + 7 * at) for at in range(200)]), y
    smooth = measured(count=80).drop(columns="label")
    yield smooth.set_axis([f"day {at}" for at in range(201)], axis=1), y
    yield smooth.set_axis([str(1820 + at) for at in range(201)], axis=1), y


@pytest.mark.parametrize("table", [*(table_of(*each) for each in other_tables()), sample("digits")])
def test_questionnaires_genes_days_years_and_pixels_are_not_spectra(table):
    assert axis_of(table) is None
    assert regions_of(train(table, recipe("glvq", epochs=2))) is None


@given(st.integers(3, 150), st.integers(1, 40), st.sampled_from([1.929, 0.5, -4.0]))
def test_any_region_that_is_left_out_is_a_break(first, count, step):
    names = [f"{1000 + step * at:.2f}" for at in range(200) if not first <= at < first + count]
    assert BandAxis.of(names).breaks == (first,)


def test_rounded_and_growing_steps_are_no_breaks():
    assert not BandAxis.of([str(round(400 + 1.2 * at)) for at in range(300)]).breaks
    assert not BandAxis.of([f"{1e7 / at:.2f}" for at in range(10_000, 4000, -20)]).breaks


def test_automatic_takes_a_correction_that_helps_and_says_so():
    table = as_table(measured(drift=3))
    model = train(table, recipe("auto"))
    assert model.settings["spectrum"] == "auto"
    assert model.used_settings["spectrum"] == model.encoding.block(SpectrumBlock).correction.name
    assert "Of 5 ways to prepare the cases, it took" in model.remark
    later = measured(drift=3, seed=1)
    assert model.predict(later).tolist() == later["label"].tolist()
    assert train(table, recipe("glvq", start=model, epochs=1)).encoding.find(SpectrumBlock)
    for plain in (recipe("auto", spectrum="none"), recipe("glvq", epochs=1)):
        assert train(table, plain).encoding.is_raw


def test_a_derivative_does_not_run_across_a_region_that_was_left_out(tmp_path):
    table = apply_step(as_table(measured()), LeaveOutRegion(2300, 2400))
    assert table.changes == ("the region 2,400–2,300\xa0cm⁻¹ (11 bands) was left out",)
    save_model(train(table, recipe("glvq", spectrum="derivative", epochs=2)), tmp_path / "m.json")
    model, frame = load_model(tmp_path / "m.json"), measured()
    stepped = frame.copy()
    stepped.iloc[:, np.flatnonzero(GRID < 2350)] += 5
    np.testing.assert_allclose(model.predict_proba(stepped), model.predict_proba(frame), atol=1e-6)
    regions = regions_of(model)
    assert regions.axis.breaks == (120,)
    assert 120 in regions.starts


@pytest.mark.parametrize(("step", "told"), [(LeaveOutRegion(1, 2), "No band"), (LeaveOutRegion(0, 3550), "fewer than")])
def test_a_region_needs_bands_in_it_and_beside_it(step, told):
    with pytest.raises(InputError, match=told):
        step(as_table(measured()))


def test_thinned_curves_keep_a_spike_and_a_break():
    frame = measured(count=400)
    frame.iloc[333, 77] = 50
    spectra = Spectra.of(LeaveOutRegion(2300, 2400)(as_table(frame)))
    assert len(spectra.rows) <= 200
    places, values = outlines(spectra.axis, spectra.values, 1600, 3600, 40)
    assert (np.nanmax(values), np.isnan(places).sum(), len(places) < 50) == (50, 2, True)


@pytest.mark.parametrize(
    ("spectrum", "words"),
    [
        ("none", "“lean”: higher"),
        ("snv", "“lean”, after SNV: higher"),
        ("second_derivative", "“lean”: bends down more"),
    ],
)
def test_a_card_names_the_peak_in_words_that_suit_the_correction(spectrum, words):
    table = apply_step(as_table(measured(unit="")), SetAxisUnit("1/cm"))
    model = train(table, recipe("glvq", spectrum=spectrum, prototypes_per_class=1)).with_schema(table)
    for known in (TrainingRows.of(model, table), None):
        summaries, fat = summarise_prototypes(model, known), model.names.index("fat")
        card = summaries.card(fat)
        [position] = re.findall(f"{words} around ([\\d,]+)\xa0cm⁻¹", card.sentence)[:1]
        assert abs(int(position.replace(",", "")) - PEAK) <= 20
        assert len(summaries.difference(0, 1).values) == 25
        assert len(card.features) == len(card.spectra.shaded) <= 5
        assert card.spectra.shaded[0][0] < PEAK < card.spectra.shaded[0][1]


def test_the_card_of_a_derivative_draws_the_spectra_and_names_both_flanks_as_one_region():
    table = as_table(measured())
    model = train(table, recipe("glvq", spectrum="derivative", prototypes_per_class=1))
    card = summarise_prototypes(model, TrainingRows.of(model, table)).card(model.names.index("fat"))
    assert card.sentence.startswith("Compared with “lean”: steeper around")
    assert sum(abs((low + high) / 2 - PEAK) < 100 for low, high in card.spectra.shaded) == 1
    lean, fat = card.spectra.lines
    assert abs(fat.x[np.nanargmax(fat.y - lean.y)] - PEAK) <= 20


def test_a_slope_is_told_whichever_way_the_axis_runs():
    regions = regions_of(train(as_table(measured()), recipe("glvq", spectrum="derivative", epochs=1)))
    told = [regions.comparative(*pair) for pair in ((2, 1), (1, 2), (-2, -1), (-1, 5), (-1, 1))]
    assert told == ["steeper", "flatter", "steeper", "flatter", "opposite slope"]


def test_regions_share_out_the_pushes_and_the_importance():
    frame = measured()
    frame.insert(50, "site", ["a", "b", "c"] * 20)
    table = as_table(frame)
    model = train(table, recipe("gmlvq", epochs=10))
    regions, explanation = regions_of(model), explain(model, table, 1)
    pushes = explanation.waterfall.pushes
    by_band = dimension_pushes(model, model.encoding.encode(table, np.array([1]), float), explanation.label).values
    assert pushes.values[: len(regions)].sum() == pytest.approx(by_band[regions.dimensions].sum())
    assert pushes.values.sum() == pytest.approx(by_band.sum())
    assert re.fullmatch("2,9..–2,[89]..\xa0cm⁻¹ [(]higher[)]", explanation.waterfall.largest[0].name)
    bars = Ranking.of(model, None).bars(model)
    assert set(bars.names) == {*regions.names[:-1], "site"}
    assert bars.values.sum() == pytest.approx(1)


def test_a_spoiled_spectrum_stands_out_before_and_after_training():
    frame = measured(count=100)
    frame.iloc[7, :-1] += 0.5 * np.exp(-(((GRID - 2350) / 40) ** 2))
    frame.iloc[9, 20:40] = np.nan
    table = as_table(frame)
    known = TrainingRows.of(model := train(table, recipe("glvq", epochs=5)), table)
    before, after = distances_to_pca(table), distances_to_model(known)
    for distances in (before, after):
        assert distances.outlying[0] == 7
        assert 9 not in distances.outlying
        assert len(distances.outlying) <= 3
    assert re.search(r"usual range: “2,\d+–2,\d+", " ".join(explain(model, table, 7).cautions))
    unlike = model.unlike_training(table, np.arange(100))
    assert set(after.outlying) == set(np.flatnonzero(unlike.distance | unlike.residual))


def test_a_clump_of_outliers_in_a_plain_table_does_not_hide_itself():
    rng = np.random.default_rng(0)
    x = (rng.normal(size=(200, 1)) + 0.2 * rng.normal(size=(200, 4))) * [1, 10, 1000, 0.1]
    x[:20] = x[:20] * 0.1 + [2, -20, 2000, -0.2]
    assert set(distances_to_pca(table_of(x, np.arange(200) % 2)).outlying[:20]) == set(range(20))
    with pytest.raises(InputError, match="at least 10 rows"):
        distances_to_pca(table_of(*blobs(9)))


def test_a_model_whose_bands_are_all_empty_gets_the_cards_of_an_ordinary_table():
    x, y = blobs(20, 1, classes=2)
    frame = pd.DataFrame(np.nan, range(20), [f"{400 + 2 * at}" for at in range(30)]).assign(weight=x[:, 0])
    model = train(table := table_of(frame, y), recipe("lvq1", spectrum="snv"))
    assert regions_of(model) is None
    assert summarise_prototypes(model, TrainingRows.of(model, table)).card(0).spectra is None
