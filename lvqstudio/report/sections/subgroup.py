"""The metrics within subgroups: by the column that the user chose, and by a few that a reviewer would ask for."""

import re
from collections.abc import Iterator
from dataclasses import replace

from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.analysis.scoring.subgroups import SUBGROUPS_HELP, subgroup_columns, subgroup_table
from lvqstudio.data.column import Role
from lvqstudio.report.assessments import Assessment
from lvqstudio.report.document import Element, Heading, Listing
from lvqstudio.report.parts import Part

_MOST_COLUMNS, _MOST_SUBGROUPS = 3, 12
_USUAL = re.compile(
    r"(.*[\W_])?(sex|gender|male|female|race|ethnicity|age[\W_]?(group|band)|site|cent(re|er)|hospital|clinic|country|"
    r"lab|laboratory|instrument|scanner|device|machine|batch|plant)([\W_]?(id|no|name|code))?",
    re.IGNORECASE,
)


def subgroup_section(tests: list[Assessment], chosen: str | None) -> Iterator[Element]:
    listings: list[Listing] = []
    for title, evaluation in tests:
        for name in _columns(evaluation, chosen):
            table, caption = subgroup_table(evaluation, name), "" if listings else SUBGROUPS_HELP
            numeric = [at for at, column in enumerate(table.columns) if at and column.name != "Note"]
            listings.append(Listing.of(f"{title}, by “{name}”", table, caption, numeric))
    if listings:
        yield Heading(Part.SUBGROUPS, 3)
        yield from listings


def _columns(evaluation: Evaluation, chosen: str | None) -> list[str]:
    """IDs and groups may name people, so one is used only if it is called a site or the like."""
    table = evaluation.table
    wanted = [
        column
        for column in table.columns
        if (column.name == chosen and not column.is_personal)
        or (_USUAL.fullmatch(column.name) and column.role is not Role.ID and column.distinct() <= _MOST_SUBGROUPS)
    ]
    if not wanted:
        return []
    names = subgroup_columns(replace(evaluation, table=replace(table, columns=tuple(wanted))), with_personal=True)
    return sorted(names, key=lambda name: name != chosen)[:_MOST_COLUMNS]
