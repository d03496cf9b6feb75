"""The reference files, which are not part of the project: noise that once scored well, and real tables."""

import pytest

from lvqstudio.analysis.validation.plans import CrossValidation
from lvqstudio.data.column import Role
from lvqstudio.data.io.reading import read_table
from lvqstudio.data.roles.options import RoleOptions
from tests.tables import recipe, run_of

NOISE = {
    **dict.fromkeys(("copies", "oversampled", "dupdocs", "subj_name", "subj_case", "cage_num"), RoleOptions()),
    **dict.fromkeys(("triplicates", "one_subject_classes", "rownumber_not_first"), RoleOptions()),
    "dupseq": RoleOptions(sequence="take", time="step"),
}


@pytest.mark.parametrize("name", NOISE)
def test_noise_scores_as_chance(shared, name):
    table = NOISE[name].applied(read_table(shared / "faults" / "inflated" / f"{name}.csv"))
    evaluation = run_of(table, recipe("auto"), CrossValidation()).evaluation
    assert evaluation.lead_over_majority.interval[0] <= 0
    assert evaluation.accuracy < evaluation.baseline + 0.1


def test_real_tables_keep_their_features_and_gain_no_group(shared):
    paths = [path for folder in ("field", "suite", "wide", "large") for path in (shared / "data" / folder).iterdir()]
    tables = [read_table(path) for path in paths if path.stem != "peers"]
    set_aside = {column.name for table in tables for column in table.columns if column.role is not Role.FEATURE}
    assert len(tables) > 40
    assert not any(table.with_role(Role.GROUP) for table in tables)
    assert set_aside <= {"class", "fold", "lettr"}
