import numpy as np
import pytest

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.io.reading import read_text
from lvqstudio.data.summary import columns
from lvqstudio.data.summary.describe import describe
from lvqstudio.data.table import Table

TABLE = read_text(
    "size,count,seen,site,tree\n1.5,1,2024-01-01,s10,oak\n,3,2024-01-09,s2,elm\n0.5,3,,,oak\n4,1,2024-01-05,s2,\n"
)


def test_column_summaries():
    found = [columns.summarise(column) for column in TABLE.columns]
    assert [summary.missing for summary in found] == [1, 0, 1, 1, 1]
    assert [summary.extent for summary in found[:4]] == [
        "0.5 to 4",
        "1 to 3",
        "2024-01-01 to 2024-01-09",
        "2 labels",
    ]


def test_class_balance():
    assert columns.class_balance(TABLE) == columns.ClassBalance(("elm", "oak"), (1, 2), (1 / 3, 2 / 3), 1)


@pytest.mark.parametrize("name", TABLE.by_name)
def test_a_histogram_counts_each_row_once(name):
    histogram = columns.histogram(TABLE, name)
    assert histogram.counts.shape == (3, len(histogram.edges) - 1)
    assert histogram.counts.sum() + histogram.missing == len(TABLE)


def test_whole_numbers_and_labels_get_a_bar_each():
    assert columns.histogram(TABLE, "count").counts.tolist() == [[0, 0, 1], [1, 0, 1], [1, 0, 0]]
    assert columns.histogram(TABLE, "site").axis.ticks == ((0, "s2"), (1, "s10"))


@pytest.mark.parametrize(
    "column",
    [
        Column("a", Kind.NUMERIC, np.array([np.nan])),
        Column("a", Kind.NUMERIC, np.array([1e300, 1e300])),
        Column("a", Kind.NUMERIC, np.array([-1e308, 1e308])),
        Column("a", Kind.NOMINAL, np.array([-1])),
        Column("a", Kind.DATE, np.array(["NaT"], "M8[ms]")),
        Column("a", Kind.TEXT, np.array([f"t{i}" for i in range(500)], object)),
    ],
)
def test_histograms_of_extreme_columns(column):
    histogram = columns.histogram(Table("t", (column,)), "a")
    assert histogram.counts.sum() + histogram.missing == len(column.values)
    assert len(histogram.edges) <= columns.MOST_BARS + 1
    assert (np.diff(histogram.edges) > 0).all()


def test_a_scatter_leaves_out_gaps_and_spreads_labels():
    scatter = columns.scatter(TABLE, "size", "site")
    assert (scatter.rows.tolist(), scatter.x.tolist(), scatter.y.round().tolist()) == (
        [0, 3],
        [1.5, 4],
        [1, 0],
    )
    assert (scatter.y % 1).all()
    assert [scatter.classes[code] for code in scatter.class_codes] == ["oak", columns.NO_CLASS]
    assert len(columns.scatter(TABLE, "count", "count", most_points=2).x) == 2


@pytest.mark.parametrize(
    ("name", "descending", "texts"),
    [
        ("size", False, ["0.5", "1.5", "4", ""]),
        ("size", True, ["4", "1.5", "0.5", ""]),
        ("seen", True, ["2024-01-09", "2024-01-05", "2024-01-01", ""]),
        ("site", False, ["s2", "s2", "s10", ""]),
    ],
)
def test_sorted_cells(name, descending, texts):
    column = TABLE.column(name)
    assert [columns.cell_text(column, row) for row in columns.sort_order(column, descending)] == texts


def test_describe():
    size, _, seen, _, tree = describe(TABLE)["columns"]
    assert size == {"name": "size", "kind": "numeric", "missing": 1, "mean": 2, "role": "feature", "unit": ""}
    assert (seen["min"], seen["max"]) == ("2024-01-01T00:00:00", "2024-01-09T00:00:00")
    assert tree["counts"] == {"elm": 1, "oak": 2}


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize("skew", [0.1, 1.5])
def test_a_wild_value_has_a_bar_and_a_point_of_its_own_and_squeezes_nothing(skew, whole):
    values = np.random.default_rng(0).lognormal(2, skew, 400).round(0 if whole else 3)
    values[7] = 1e12
    table = Table("t", (Column("a", Kind.NUMERIC, values),))
    histogram = columns.histogram(table, "a")
    [counts] = histogram.counts
    assert (counts.sum(), histogram.wild_bars, counts[-2:].tolist()) == (400, (len(counts) - 1,), [0, 1])
    assert counts.max() < 220
    assert (np.diff(histogram.edges) > 0).all()
    scatter = columns.scatter(table, "a", "a", most_points=20)
    assert scatter.rows[scatter.off.any(axis=1)].tolist() == [7]


def test_rounded_values_leave_no_bar_empty_on_a_log_scale():
    values = np.random.default_rng(0).lognormal(0, 1, 3000).round(1).clip(0.1, 12)
    histogram = columns.histogram(Table("t", (Column("a", Kind.NUMERIC, values),)), "a")
    assert histogram.axis.title == "a, log scale"
    assert histogram.counts.min() > 0
