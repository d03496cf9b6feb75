from functools import cache, partial

import numpy as np
import pytest
from click.testing import CliRunner

from lvqstudio.cli.commands import lvqstudio
from lvqstudio.data.io.reading import read_table
from lvqstudio.data.matching.later_file import read_later
from lvqstudio.data.preparation.replay import apply_step
from lvqstudio.data.preparation.spectra import LeaveOutRegion
from lvqstudio.errors import InputError
from lvqstudio.model.training.pipeline import train
from lvqstudio.storage.model_file import save_model
from tests.spectra import GRID, as_table, measured
from tests.tables import blobs, recipe, table_of

FINE = np.arange(1590.5, 3620, 3.7)


@cache
def model(unit=" cm-1"):
    table = apply_step(as_table(measured(unit=unit)), LeaveOutRegion(2300, 2400))
    return train(table, recipe("glvq", spectrum="snv")).with_schema(table)


def without(grid, low, high):
    return grid[(grid < low) | (grid > high)]


@pytest.mark.parametrize("unit", ["", " cm-1"])
@pytest.mark.parametrize("grid", [FINE, FINE[::-1], GRID[::2], without(FINE, 2305, 2395), np.delete(GRID, 30)])
def test_a_grid_that_covers_the_models_gives_its_values(grid, unit, tmp_path):
    (frame := measured(grid, unit=unit)).to_csv(path := tmp_path / "later.csv", index=False)
    later = read_later(model().file_schema, partial(read_table, path))
    cases, truth = later.cases()[0], measured()
    for feature in model().encoding.inputs:
        np.testing.assert_allclose(cases.column(feature.name).values, truth[feature.name], atol=0.04)
    assert any("interpolated" in note.text for note in cases.notes)
    assert list(later.typed.by_name) == list(frame.columns)
    assert model().predict(frame).tolist() == truth["label"].tolist()


@pytest.mark.parametrize("grid", [GRID[::-1], np.arange(1000, 4000, 5.0)])
def test_measured_positions_are_taken_as_they_are(grid):
    frame = measured(grid, unit="")
    same = frame[[f"{position:g}" for position in GRID]].add_suffix(" cm-1")
    np.testing.assert_array_equal(model().predict_proba(frame), model().predict_proba(same))


def test_positions_in_fewer_digits_are_the_same_ones():
    table = as_table(frame := measured(GRID + 0.3, unit=""))
    own = train(table, recipe("glvq", epochs=2)).with_schema(table)
    rounded = frame.rename(columns=lambda name: name.removesuffix(".3"))
    np.testing.assert_array_equal(own.predict_proba(rounded), own.predict_proba(frame))


@pytest.mark.parametrize(
    ("grid", "unit", "told"),
    [
        (GRID[1:], "", "cover 3,590–1,600, and the model needs 3,600–1,600.cm⁻¹. Nothing is extrapolated"),
        (GRID + 3, "", "cover 3,603–1,603, and the model needs"),
        (GRID[::10], "", "10.0 times that of training"),
        (without(GRID, 2800, 3000), "", "no values within 3,010–2,790"),
        (GRID, " nm", "another unit: it covers 3,600–1,600.nm"),
        (GRID / 1000, "", "another unit"),
    ],
)
def test_other_grids_are_refused(grid, unit, told):
    with pytest.raises(InputError, match=told):
        model().predict(measured(grid, unit=unit))


def test_another_unit_that_happens_to_cover_the_range_is_told_by_the_shape():
    wavelengths = np.arange(1000, 7000, 8.0)
    frame = measured(1e7 / wavelengths).set_axis([*map(str, wavelengths), "label"], axis=1)
    with pytest.raises(InputError, match="seems to be in another unit"):
        model("").predict(frame)


def test_numbered_columns_that_are_no_spectrum_are_never_interpolated():
    x, y = blobs(width=40)
    frame = table_of(x + np.random.default_rng(0).normal(size=40), y).to_frame()
    frame.columns = [*(f"m{200 + 10 * at}" for at in range(40)), "label"]
    own = train(table := as_table(frame), recipe("glvq", epochs=2)).with_schema(table)
    with pytest.raises(InputError, match="lacks the column “m300”"):
        own.predict(frame.drop(columns="m300"))


def test_the_commands_take_a_table_and_a_lone_spectrum(tmp_path):
    save_model(model(), saved := tmp_path / "m.lvq.json")
    (frame := measured(np.arange(1500, 3700, 4.0), seed=1, unit="")).to_csv(tmp_path / "later.csv", index=False)
    frame.iloc[1, :-1].to_csv(tmp_path / "one.csv", header=False)
    validated, predicted = (
        CliRunner().invoke(lvqstudio, [command, str(saved), str(tmp_path / name), *more]).output
        for command, name, *more in (("validate", "later.csv"), ("predict", "one.csv", "-o", str(tmp_path / "out.csv")))
    )
    assert "Accuracy 100.0" in validated
    assert ",fat," in (tmp_path / "out.csv").read_text("utf-8")
    assert "interpolated" in validated
    assert "interpolated" in predicted
