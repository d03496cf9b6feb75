from dataclasses import replace

import pytest

from lvqstudio.analysis.comparison.column_sets import ColumnSet
from lvqstudio.analysis.comparison.pairwise_tests import pairwise_tests
from lvqstudio.analysis.comparison.scoreboard import DIFFERENCE, scoreboard
from lvqstudio.report.document import Listing, Report
from lvqstudio.report.literature import Citations
from lvqstudio.report.sections.comparison import comparison_section
from tests.analysis.comparison.added_columns import CLINICAL, cohort, with_and_without

TABLE = cohort(0, 1.2, 120)


@pytest.fixture(scope="module")
def comparison():
    return with_and_without(TABLE, first=ColumnSet("<b>Routine [tango]", CLINICAL.columns))


@pytest.mark.parametrize(("ranked_by", "author"), [("", "DeLong"), ("brier", "Brier"), ("accuracy", "Tango")])
def test_the_report_tells_what_the_page_does(comparison, run_of, drawn, ranked_by, author):
    comparison, cite = replace(comparison, ranked_by=ranked_by), Citations()
    elements = tuple(comparison_section(comparison, run_of(CLINICAL.narrowed(TABLE)), cite))
    html, board = drawn(Report("", elements), ".html"), scoreboard(pairwise_tests(comparison)[0])
    assert board.table.column(DIFFERENCE).values[1] in html
    assert "&lt;b&gt;Routine [tango]" in html
    assert [author in each for each in cite.references()] == [True]


def test_the_report_takes_the_chosen_reference(comparison, run_of):
    def verdicts(reference):
        elements = comparison_section(replace(comparison, reference=reference), run_of(TABLE), Citations())
        return [row[3] for each in elements if isinstance(each, Listing) for row in each.rows]

    assert (verdicts(None), verdicts(1)) == (["Clearly better", "Reference"], ["Reference", "Clearly worse"])


def test_a_comparison_on_other_rows_is_left_out(comparison, run_of):
    assert not list(comparison_section(comparison, run_of(cohort(1, 1.2, 120)), Citations()))
    assert not list(comparison_section(None, run_of(TABLE), Citations()))
