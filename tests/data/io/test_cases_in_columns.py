import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lvqstudio.data.column import Kind, Role
from lvqstudio.data.io.reading import read_text
from lvqstudio.data.options import ReadOptions
from lvqstudio.data.preparation.turn import Turn
from lvqstudio.errors import InputError
from tests.data.helpers import cells, choice, contents, roles

SAMPLES = [f"S{i}" for i in range(8)]
CLASSES = ["KO"] * 4 + ["WT"] * 4
PEAKS = [[f"peak {at}", *np.random.default_rng(at).normal(50, 9, 8).round(2)] for at in range(9)]


def lines(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize(
    "rows",
    [
        [["Sample", *SAMPLES], ["Label", *CLASSES], *PEAKS],
        [["", *SAMPLES], ["Muscle loss", *CLASSES], *PEAKS],
        [SAMPLES, ["Group", *CLASSES], *PEAKS],
        [["Run of 3 May"], ["Name", *"abcdefgh"], ["Group", "KO", "", "", "", "WT", "", "", ""], *PEAKS],
        [["Sample", *SAMPLES], ["Batch", *"ABABABAB"], ["Class", *CLASSES], *PEAKS],
        [["Sample", *SAMPLES], *PEAKS, ["class", *CLASSES]],
        [["Sample", "m/z", *SAMPLES], ["Label", "", *CLASSES], *([p[0], 200.5, *p[1:]] for p in PEAKS)],
        [["Sample", "gene", *SAMPLES], ["Label", "", *CLASSES], *([p[0], "IL6", *p[1:]] for p in PEAKS)],
        [["Class", *CLASSES], *PEAKS],
        [["Sample", *SAMPLES, "note"], ["Label", *CLASSES, ""], *([*p, "checked"] for p in PEAKS), ["Run of 3 May"]],
    ],
)
def test_a_plain_layout_is_turned(read, rows):
    table = read(lines(rows))
    assert cells(table.class_column) == CLASSES
    assert [contents(table)[peak[0]] for peak in PEAKS] == [peak[1:] for peak in PEAKS]
    assert Turn()(table) is table


def test_the_turn_can_be_undone(read):
    text = lines([["Sample", *SAMPLES], ["Label", 0, 0, 0, 0, 1, 1, 1, 1], *PEAKS])
    table = read(text)
    assert (table.class_column.levels, roles(table)[0]) == (("0", "1"), "id")
    assert list(read_text(text, options=choice(table.notes, "Turn it back").options).by_name) == ["Sample", *SAMPLES]


@pytest.mark.parametrize(
    "second", [["unit", *["mg", "cm"] * 4], ["", *["mg", "cm"] * 4], ["type", *["int", "float"] * 4], PEAKS[0]]
)
def test_other_tables_are_not_turned(read, second):
    assert list(read(lines([["Sample", *SAMPLES], second, *PEAKS[1:]])).by_name) == ["Sample", *SAMPLES]


@pytest.mark.parametrize("first", [[peak[0] for peak in PEAKS], [400.5 + 2 * at for at in range(9)]])
def test_turning_is_offered_where_there_are_no_classes(read, first):
    text = lines([["x", *SAMPLES], *([name, *peak[1:]] for name, peak in zip(first, PEAKS, strict=True))])
    turned = read_text(text, options=choice(read(text).notes, "Turn the table").options)
    assert (list(turned.by_name), contents(turned)["ID"]) == (["ID", *map(str, first)], SAMPLES)


def test_limits_and_codes_belong_to_a_measurement(read):
    rows = [["low", "<LOD", 2, 3, 4, 5, 6, 7, "NA"], ["age", 999, 30, 41, 52, 999, 33, 47, 38]]
    found = contents(read(lines([["Sample", *SAMPLES], ["Label", *CLASSES], *rows, *PEAKS])))
    assert (found["low"], found["age"][:2]) == ([2, 2, 3, 4, 5, 6, 7, None], [None, 30])


def test_a_later_file_is_turned_by_its_names():
    options = ReadOptions(kinds={peak[0]: Kind.NUMERIC for peak in PEAKS})
    later = read_text(lines([["Sample", "N1"], *(peak[:2] for peak in PEAKS)]), options=options)
    assert contents(later) == {"ID": ["N1"]} | {peak[0]: peak[1:2] for peak in PEAKS}


def series_matrix(samples, probes):
    def row(name, cell):
        return [name, *(f'"{cell(at)}"' for at in range(samples))]

    return lines(
        [
            *(["!Series_summary", '"Livers, in brief; and more"'] for _ in range(320)),
            [],
            row("!Sample_title", lambda at: f"liver of mouse {at}"),
            row("!Sample_source_name_ch1", lambda at: ["healthy", "sick"][at % 2]),
            row("!Sample_characteristics_ch1", lambda at: "tissue: liver"),
            row("!Sample_characteristics_ch1", lambda at: f"age: {20 + at * 7 % 31}" if at else "disease state: well"),
            row("!Sample_characteristics_ch1", lambda at: f"disease state: {['well', 'ill'][at % 2]}" if at else ""),
            row("!Sample_characteristics_ch1", lambda at: f"Sex: {'FFM'[at % 3]}"),
            *(row("!Sample_data_processing", lambda at: "RMA") for _ in range(40)),
            ["!series_matrix_table_begin"],
            row('"ID_REF"', lambda at: f"GSM{at}"),
            *([f'"{7890 + p}"', "null", *(f"{p}.{at}1" for at in range(1, samples))] for p in range(probes)),
            ["!series_matrix_table_end"],
        ],
        "\t",
    )


@pytest.mark.parametrize("samples", [12, 700])
def test_a_series_matrix_brings_its_characteristics(read, samples):
    table = read(series_matrix(samples, 12), "GSE1_series_matrix.txt")
    assert cells(table.class_column) == ["well", "ill"] * (samples // 2)
    assert [c.name for c in table.with_role(Role.FEATURE)] == ["age", "Sex", *map(str, range(7890, 7902))]
    assert (contents(table)["age"][:2], contents(table)["7891"][:2]) == ([None, 27], [None, 1.11])


def test_a_series_matrix_without_measurements_says_so(read):
    with pytest.raises(InputError, match="holds no measurements"):
        read(series_matrix(12, 0), "a.txt")


CELLS = st.sampled_from(["1,5", "2,25", "-3", "40", "", "NA", "<0,5", "0,125"])


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.lists(CELLS, min_size=5, max_size=5), min_size=2, max_size=6))
def test_a_table_reads_the_same_either_way_round(measured):
    rows = [["ID", *SAMPLES], ["class", *CLASSES], *([f"m{i}", "0,75", 6, 7, *row] for i, row in enumerate(measured))]
    assert contents(read_text(lines(rows, ";"))) == contents(read_text(lines(zip(*rows, strict=True), ";")))
