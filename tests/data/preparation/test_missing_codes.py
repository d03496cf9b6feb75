import numpy as np
import pytest

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.io.reading import read_text
from lvqstudio.data.preparation.missing_codes import find_missing_codes
from tests.data.helpers import choice, contents

AGES = list(range(20, 71, 2))
SCALE = [1, 2, 3, 4, 5] * 6


def codes(**columns):
    return find_missing_codes(Column(name, Kind.NUMERIC, np.array(values, float)) for name, values in columns.items())


@pytest.mark.parametrize(
    ("values", "added", "expected"),
    [
        (AGES, [999, 999], ("999",)),
        (AGES, [99, 99, np.nan], ("99",)),
        (AGES, [997, 998, 999], ("997", "998", "999")),
        (AGES, [-99, -99, 9999, 9999], ("9999", "-99")),
        (AGES, [999.9, 999.9], ("999.9",)),
        (range(60, 700, 9), [-99, -99], ("-99",)),
        (SCALE, [88, 99, 99], ("88", "99")),
        (SCALE, [-9, -9], ("-9",)),
        ([0, 1] * 20, [9, 9], ("9",)),
        (AGES, [999], None),
        (AGES, [500, 500], None),
        (AGES, [90, 99, 99], None),
        (SCALE, [9, 9], None),
        (range(40, 4000, 70), [999, 999], None),
        (range(-80, 80, 7), [-99, -99], None),
        ([92, 95] * 9, [99] * 9, None),
        ([0] * 9, [99] * 9, None),
        ([19, 49, 149, 199, 249, 299], [999, 999], None),
    ],
)
def test_a_code_repeats_far_outside_the_other_values(values, added, expected):
    assert codes(a=[*values, *added]).get("a") == expected


def test_other_columns_back_a_doubtful_code():
    assert list(codes(a=[*AGES, 999, 999], b=[*AGES, 999], c=[*range(0, 3000, 111), 999])) == ["a", "b"]
    assert list(codes(a=[*SCALE, 9], b=[*SCALE, 9], c=[*SCALE, 9, 9])) == ["a", "b", "c"]


def test_sparse_counts_have_no_codes():
    counts = np.random.default_rng(0).negative_binomial(0.1, 0.15, (3000, 40))
    assert codes(**{f"g{at}": row for at, row in enumerate(counts)}) == {}


def test_codes_can_be_kept_column_by_column():
    text = "a,b,class\n" + "".join(f"{age},{age},{'xy'[at % 2]}\n" for at, age in enumerate([999, 999, *AGES]))
    table = read_text(text)
    assert [contents(table)[name][0] for name in "ab"] == [None, None]
    for label, expected in (("Keep in “b”", [None, 999]), ("Keep them as values", [999, 999])):
        kept = read_text(text, options=choice(table.notes, label).options)
        assert [contents(kept)[name][0] for name in "ab"] == expected
