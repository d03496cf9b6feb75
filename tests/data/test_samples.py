import subprocess
import sys

import pytest

from lvqstudio.data.column import Role
from lvqstudio.data.io.reading import read_table
from lvqstudio.data.roles.assignment import require_class
from lvqstudio.data.samples import SAMPLES
from lvqstudio.data.sequences import gathered
from lvqstudio.data.summary.checks import warnings
from lvqstudio.data.table import SequenceLayout

TIDY = [sample for sample in SAMPLES if not sample.validation_name]  # the worked study begins with a raw one


@pytest.mark.parametrize("sample", TIDY, ids=lambda sample: sample.title)
def test_a_sample_opens_as_its_kind_with_no_doubts_and_is_credited(sample):
    table = read_table(sample.path)
    role = {"vowels": Role.SEQUENCE, "phone-reviews": Role.TEXT}.get(sample.path.stem, Role.FEATURE)
    assert table.with_role(role)
    assert not table.with_role(Role.GROUP)
    assert require_class(table)
    assert len(table.notes) == (role is not Role.FEATURE or sample.path.stem == "meat-spectra")
    assert warnings(table) == ()
    assert f"{len(gathered(table, SequenceLayout.of(table))):,}" in sample.line
    assert sample.file_name in sample.path.with_name("CREDITS.md").read_text("utf-8")


def test_the_list_of_samples_loads_nothing_heavy():
    code = "import sys, lvqstudio.data.samples; print({'numpy', 'pandas'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
