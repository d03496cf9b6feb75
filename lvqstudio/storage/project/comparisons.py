"""How a project stores comparisons."""

from lvqstudio.analysis.comparison.column_sets import ColumnSet
from lvqstudio.analysis.comparison.results import Candidate, Comparison, DatasetResults, Result
from lvqstudio.storage.project.codecs import NUMBER, TEXT, WHOLE, many, maybe, one, record
from lvqstudio.storage.project.methods import PLANS, SETTINGS_BY_NAME

_COLUMN_SET = record(ColumnSet, name=TEXT, columns=many(TEXT)).body

COMPARISON_RECORDS = {
    "candidate": record(
        Candidate,
        name=TEXT,
        title=TEXT,
        settings=maybe(SETTINGS_BY_NAME),
        columns=maybe(_COLUMN_SET),
        method_title=TEXT,
        recipe=maybe(one("recipe")),
        table=maybe(one("table")),
    ),
    "result": record(
        Result,
        evaluation=maybe(one("evaluation")),
        size=maybe(NUMBER),
        prototypes=maybe(NUMBER),
        seconds=maybe(NUMBER),
        problem=TEXT,
    ),
    "contest": record(DatasetResults, table=one("table"), plan=one(*PLANS), results=many(one("result"))),
    "comparison": record(
        Comparison,
        lambda compared: all(len(each.results) == len(compared.candidates) for each in compared.contests),
        candidates=many(one("candidate")),
        seed=WHOLE,
        contests=many(one("contest")),
        ranked_by=TEXT,
        reference=maybe(WHOLE),
    ),
}
