import csv
import re

import numpy as np
import pandas as pd
import pytest

from lvqstudio import InputError, export_codebook, read_table
from lvqstudio.data.column import Role
from lvqstudio.data.roles.assignment import assign_roles, set_role
from lvqstudio.model.codebook_table import offered_values
from lvqstudio.model.training.pipeline import train
from lvqstudio.storage.model_file import load_codebook
from lvqstudio.storage.tables import save_cleaned
from tests.storage.helpers import UNUSED, mixed, narrowed
from tests.tables import blobs, recipe, sample, table_of

PENGUINS = sample("penguins")


def test_csv_has_the_tables_own_columns_and_units(tmp_path):
    notes = export_codebook(train(PENGUINS, recipe("gmlvq", prototypes_per_class=1)), tmp_path / "c.csv")
    frame = pd.read_csv(tmp_path / "c.csv")
    assert list(frame)[:5] == ["island", "island=Biscoe", "island=Dream", "island=Torgersen", "bill length (mm)"]
    assert frame["species"].tolist() == ["Adelie", "Chinstrap", "Gentoo"]
    assert frame["island"].tolist()[1:] == ["Dream", "Biscoe"]
    assert frame["body mass (g)"].tolist() == pytest.approx([3700, 3730, 5080], abs=200)
    assert "scales the columns and uses a learned distance" in notes[0]


@pytest.mark.parametrize("suffix", [".csv", ".arff", ".cod"])
def test_an_export_can_be_the_start_of_a_training(suffix, tmp_path):
    frame = PENGUINS.to_frame()
    table = table_of(frame.drop(columns="species"), [f"{name} penguin" for name in frame["species"]])
    model = train(table, recipe("lvq3"))
    export_codebook(model, tmp_path / f"c{suffix}")
    again = train(table, recipe("lvq3", start=read_table(tmp_path / f"c{suffix}"), epochs=0))
    np.testing.assert_allclose(again.codebook.prototypes, model.codebook.prototypes, rtol=1e-6, atol=2e-6)
    assert (again.codebook.labels == model.codebook.labels).all()


@pytest.mark.parametrize("suffix", [".csv", ".arff", ".cod", ".xlsx"])
def test_an_export_keeps_the_unused_columns_and_so_is_a_start_for_the_whole_table(suffix, tmp_path):
    model, path = narrowed(), tmp_path / f"c{suffix}"
    notes = " ".join(export_codebook(model, path))
    if suffix != ".xlsx":
        assert all(words in notes for words in ("leaves some columns out", "an offset", "only 11 of the 15 columns"))
    if suffix in (".arff", ".cod"):
        assert re.findall('unused column: "(.*)"', path.read_text("utf-8")) == UNUSED
    again = train(table_of(*mixed(240, 0)), recipe("mrslvq", start=load_codebook(path), epochs=0))
    assert again.unused is None
    np.testing.assert_allclose(again.codebook.prototypes, offered_values(model), rtol=1e-4, atol=1e-4)


def test_an_unscaled_plain_codebook_classifies_alone(tmp_path):
    x, y = blobs(gap=1)
    model = train(table_of(x * [1, 10, 100, 1], y), recipe("lvq1", scaling="none"))
    assert export_codebook(model, tmp_path / "c.cod") == []
    lines = np.loadtxt(tmp_path / "c.cod", skiprows=1)
    nearest = ((x[:, None] * [1, 10, 100, 1] - lines[:, :-1]) ** 2).sum(axis=2).argmin(axis=1)
    assert (lines[nearest, -1] == model.predict(x * [1, 10, 100, 1]).astype(int)).all()


def test_text_stays_text_and_numbers_stay_numbers(tmp_path):
    x, y = blobs(classes=2)
    table = table_of(pd.DataFrame({"=SUM(A1)": x[:, 0] - 50}), np.array(["=1+1", 'a,"b'])[y])
    export_codebook(train(table, recipe("glvq", prototypes_per_class=1)), tmp_path / "c.csv")
    header, *rows = csv.reader((tmp_path / "c.csv").read_text("utf-8").splitlines())
    assert (header[0], [row[1] for row in rows]) == ("'=SUM(A1)", ["'=1+1", 'a,"b'])
    assert float(rows[0][0]) < -40


def test_dates_come_back_as_dates(tmp_path):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta([0, 1, 2, 100, 101, 102], "D")
    export_codebook(train(table_of(pd.DataFrame({"day": days}), "aaabbb"), recipe("lvq2")), tmp_path / "c.csv")
    assert [text[:7] for text in pd.read_csv(tmp_path / "c.csv")["day"]] == ["2024-01", "2024-04"]


def test_what_a_format_cannot_hold_is_refused(tmp_path):
    x, y = blobs(classes=2)
    model = train(table_of(x, np.array(["a b", "a_b"])[y]), recipe("lvq1"))
    with pytest.raises(InputError, match="two classes are alike"):
        export_codebook(model, tmp_path / "c.cod")
    with pytest.raises(InputError, match=r"End it in \.xlsx or"):
        export_codebook(model, tmp_path / "c.doc")
    assert not list(tmp_path.iterdir())


def test_a_cleaned_table_has_its_class_last_and_no_ignored_column(tmp_path):
    table = set_role(assign_roles(PENGUINS, "island"), ["sex"], Role.IGNORED)
    assert "“sex”" in save_cleaned(table, tmp_path / "t.arff")[0]
    names = list(read_table(tmp_path / "t.arff").by_name)
    assert names[-1] == "island"
    assert "sex" not in names


def wide_model(width, labels="ab", scale=1):
    x, y = blobs(8, width, classes=2)
    frame = pd.DataFrame(scale * x, columns=[f"absorbance at {at} µm" for at in range(width)])
    return train(table_of(frame, np.array(list(labels))[y]), recipe("lvq1", prototypes_per_class=1, epochs=0))


def test_a_wide_cod_fits_the_lines_of_lvq_pak_and_keeps_its_names(tmp_path):
    model = wide_model(3000)
    export_codebook(model, tmp_path / "c.cod")
    assert max(map(len, (tmp_path / "c.cod").read_bytes().splitlines())) < 50_000
    table = read_table(tmp_path / "c.cod")
    assert list(table.by_name) == [*model.encoding.dimension_names, "label"]
    np.testing.assert_array_equal(np.column_stack([c.values for c in table.columns[:-1]]), model.codebook.prototypes)


@pytest.mark.parametrize(
    ("shape", "reason"),
    [
        ((7000,), "49,999 characters.* 7,000 columns"),
        ((2, ["a", "é" * 1000]), "1,999 bytes"),
        ((2, "ab", 1e40), "3.4e"),
    ],
)
def test_what_lvq_pak_could_not_read_is_refused(tmp_path, shape, reason):
    with pytest.raises(InputError, match=reason):
        export_codebook(wide_model(*shape), tmp_path / "c.cod")
    assert not list(tmp_path.iterdir())
