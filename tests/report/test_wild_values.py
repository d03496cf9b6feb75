import pytest

from lvqstudio.analysis.validation.plans import Split
from lvqstudio.model.task import Task
from lvqstudio.report.document import Paragraph
from lvqstudio.report.sections.data import data_section
from tests.tables import blobs, recipe, run_of, table_of


@pytest.mark.parametrize("scaling", ["spline", "standard"])
def test_the_report_tells_of_a_wild_value_and_whether_the_model_was_guarded(scaling):
    x, y = blobs()
    x[4, 1] = 9999
    run = run_of(table_of(x, y), recipe("glvq", scaling=scaling), Split())
    elements = data_section(run, Task.of(run.table))
    [text] = [each.text for each in elements if isinstance(each, Paragraph) and "“x1” is 9999 in row 5" in each.text]
    assert ("another scaling" in text) == (scaling == "standard")
