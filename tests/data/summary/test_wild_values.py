import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.io.reading import read_text
from lvqstudio.data.summary.describe import describe
from lvqstudio.data.summary.wild_values import wild_value_notes, wild_values
from lvqstudio.data.table import Table


def table(*lines, role=Role.FEATURE):
    columns = (Column(f"c{at}", Kind.NUMERIC, np.array(line, float), role=role) for at, line in enumerate(lines))
    return Table("t", tuple(columns))


def clinic(**cells):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"glucose": rng.uniform(4, 9, 60).round(1), "days": rng.integers(1, 3000, 60), "ill": "no"})
    frame.loc[:1, "glucose"], frame.loc[::2, "ill"] = [4, 9], "yes"
    for name, value in cells.items():
        frame.loc[4, name] = value
    return frame.to_csv(index=False)


def test_the_note_names_the_cell_and_its_remedy_ends_it():

    read = read_text(clinic(glucose=9999), "t.csv")
    [note] = wild_value_notes(read)
    assert "“glucose” is 9999 in row 5, and otherwise 4 to 9. The default scaling keeps it" in note.text
    assert note.text in describe(read)["notes"]
    [remedy] = note.choices
    mended = remedy.edit(read)
    assert np.isnan(mended.column("glucose").values[4])
    assert not wild_value_notes(mended)


def test_a_code_stays_in_another_column_that_has_it_as_a_value():
    [note] = wild_value_notes(read := read_text(clinic(glucose=999, days=999), "t.csv"))
    mended = note.choices[0].edit(read)
    assert np.isnan(mended.column("glucose").values[4])
    assert mended.column("days").values[4] == 999


@pytest.mark.parametrize("wild", [9999, -999])
@pytest.mark.parametrize("skew", [0.1, 1])
def test_repeated_codes_are_found_in_plain_and_skewed_columns_with_gaps(wild, skew):
    values = np.random.default_rng(0).lognormal(0, skew, 300)
    values[[3, 50, 70]], values[100:150] = wild, np.nan
    [found] = wild_values(table(values))
    assert (found.rows.tolist(), found.values) == ([3, 50, 70], [wild])
    assert not wild_values(table(values, role=Role.IGNORED))


@pytest.mark.parametrize("count", [30, 300])
@pytest.mark.parametrize(("skew", "share"), [(0.5, 1), (1, 1), (2.5, 1), (1.5, 0.3), (1.5, 0.1), (0, 0.01)])
def test_honest_skewed_and_zero_inflated_columns_are_left_alone(count, skew, share):
    rng = np.random.default_rng(0)
    assert len(wild_values(table(*rng.lognormal(0, skew, (300, count)) * (rng.random((300, count)) < share)))) <= 1


def test_a_spoiled_row_makes_one_short_note():
    lines = np.random.default_rng(0).normal(size=(500, 40))
    lines[:, 6] = 1e5
    [note] = wild_value_notes(table(*lines))
    assert "in 500 columns of row 7." in note.text
    assert len(note.text) < 500


def test_the_note_promises_nothing_for_sequences():
    [note] = wild_value_notes(table([*range(30), 9999], role=Role.SERIES))
    assert "can upset the model" in note.text


@given(st.lists(st.floats(allow_infinity=False) | st.integers(-3, 3), min_size=1, max_size=60))
def test_wild_values_are_few_and_lie_outside_the_others(values):
    for found in wild_values(table(values)):
        assert 0 < len(found.rows) <= 6
        assert all(not found.low <= value <= found.high for value in found.values)
