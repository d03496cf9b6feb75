"""A project with something of every kind in it, and a way to compare two."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from functools import partial

import numpy as np

from lvqstudio.analysis.comparison.results import Candidate, Comparison, DatasetResults, Result
from lvqstudio.analysis.runs.run import Outcome, Run
from lvqstudio.analysis.validation.external import validate
from lvqstudio.analysis.validation.learning_curve import learning_curve
from lvqstudio.analysis.validation.plans import CrossValidation, FoldColumn, LeaveOneOut, Split, WholeModel
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.data.column import Kind, Role
from lvqstudio.data.io.reading import read_table, read_text
from lvqstudio.data.matching.later_file import read_later
from lvqstudio.data.preparation.columns import MarkMissing, OrderLabels, RenameColumn, SetUnit
from lvqstudio.data.preparation.derive import Derive, Operation
from lvqstudio.data.preparation.join import plan_join
from lvqstudio.data.preparation.recoding import RecodeColumns
from lvqstudio.data.preparation.rows import Comparison as Compared
from lvqstudio.data.preparation.rows import KeepRows, LeaveOutRows
from lvqstudio.data.preparation.spectra import LeaveOutRegion, SetAxisUnit
from lvqstudio.data.preparation.split_ticks import SplitTicks
from lvqstudio.data.preparation.steps import (
    ChooseClass,
    CutIntoClasses,
    LeaveOutClasses,
    LeaveOutUnlabelled,
    MergeLabels,
    ReadAsDates,
    RenameLabels,
    SetKind,
    TakeNoClass,
)
from lvqstudio.data.preparation.turn import Turn
from lvqstudio.data.roles.assignment import SetRole
from lvqstudio.data.roles.case_kinds import (
    KeepSequencesApart,
    ReadAsDocuments,
    ReadAsRows,
    ReadAsSequences,
    ReadAsSeries,
)
from lvqstudio.data.roles.windows import CutIntoWindows
from lvqstudio.data.summary import checks
from lvqstudio.model.decision import OperatingPoint
from lvqstudio.model.editing import renamed
from lvqstudio.model.model import Model
from lvqstudio.model.task import Task
from lvqstudio.storage.model_file import model_to_document, save_model
from lvqstudio.study.data import Data, stamp_of
from lvqstudio.study.project import CompareState, Entry, Project
from lvqstudio.study.request import Request
from tests.tables import spectra

CLASSES = ["=1+1", "<b>x</b>", '"a,""b"', "µ", "rare"]
STEPS = (
    CutIntoClasses("dose", (1.5,)),
    ChooseClass("class"),
    SetRole(("dose class", "fold"), Role.IGNORED),
    SetRole(("patient",), Role.GROUP),
    SetKind(("remark",), Kind.TEXT),
    RenameLabels("site", {"North": "north"}),
    ReadAsDates(("visit day",)),
    MergeLabels("class", ('a,"b', "µ"), 'a,"b µ'),
    LeaveOutClasses(("rare",)),
    LeaveOutUnlabelled(),
    checks.LeaveOutDuplicates(),
)


def quietly(_share):
    pass


def cases(count, seed):
    rng = np.random.default_rng(seed)
    return "patient,visit day,remark,site,level (mg/l),size,dose,fold,class\n" + "".join(
        f"P{at // 5},{45000 + at},{f'seen é {at}' if at % 7 else ''},{('north', 'North', 'south')[at % 3]},"
        f"{f'{at % 5 + rng.normal():.3f}' if at % 11 else ''},{at % 5 * -2 + rng.normal():.3f},{rng.random() * 3:.2f},"
        f"{at // 5 % 2},{CLASSES[at % 5]}\n"
        for at in range(count)
    )


def request(algorithm, test, start=None, **values):
    return Request(VARIANTS[algorithm], VARIANTS[algorithm].settings(values), 3, test, start)


def entry(data, asked):
    experiment = asked.experiment(data, quietly)
    for _ in experiment:
        pass
    return Entry(f"<b>{asked.variant.title}</b>", experiment.result(), data, asked)


def other_kinds():
    """Runs on sequences, on series and on documents, and a map with no classes."""
    text = "walk,step,x,y,note,class\n" + "".join(
        f"W{at // 4},{at % 4},{at % 4 * (at // 4 % 2) + at / 100},{at % 3},"
        f"{('red wine', 'green tea')[at // 4 % 2]} no. {at},{'ab'[at // 4 % 2]}\n"
        for at in range(32)
    )
    data = Data(read_text(text), text)
    walks = data.apply(ReadAsSequences("walk", "step"))
    windows = walks.apply(KeepSequencesApart()).apply(CutIntoWindows(4))
    rows = windows.apply(ReadAsRows())
    series = rows.apply(ReadAsSeries(("x", "y")))
    return (
        entry(walks, request("lvq1", Split(50), epochs=2)),
        entry(windows, request("gmlvq", Split(50), epochs=2)),
        entry(series, request("knn", Split(50), neighbours=3)),
        entry(data.apply(ReadAsDocuments(("note",))), request("glvq", Split(50), epochs=2)),
        entry(data.apply(TakeNoClass()), request("som", Split(50), epochs=2, map_width=3, map_height=2)),
    )


def reshaped():
    """A run on a table that was turned, joined and cut down."""
    rows = {"name": [f"S{at}" for at in range(20)], "x": range(1, 21), "y": [at % 3 + 1 for at in range(20)]}
    text = "".join(f"{name},{','.join(map(str, cells))}\n" for name, cells in rows.items())
    data = Data(read_text(text), text).apply(Turn())
    other = read_text("sample,class\n" + "".join(f"s{at},{'ab'[at > 9]}\n" for at in range(20)))
    data = data.apply(plan_join(data.table, other, "“classes.csv”", data.table.columns[0].name, "sample"))
    for step in (
        ChooseClass("class"),
        MarkMissing(("y",), ("3",)),
        Derive("x / y", Operation.RATIO, ("x", "y")),
        SplitTicks("y", ("1", "2")),
        KeepRows("x", Compared.ABOVE, ("1",)),
        RecodeColumns(("x", "y"), {"2": "2.5"}, ()),
        RenameColumn("y", "z"),
        SetUnit(("z",), "mm"),
        OrderLabels("class", ("b", "a")),
    ):
        data = data.apply(step)
    return entry(data.apply(LeaveOutRows.of(data.table, [4])), request("lvq1", Split(50), epochs=2))


def of_spectra():
    """A run on spectra, with a region left out."""
    text = spectra(20).to_frame().rename(columns=lambda name: name.removesuffix(" nm")).to_csv(index=False)
    data = Data(read_text(text), text).apply(SetAxisUnit("nm")).apply(LeaveOutRegion(900, 920))
    return entry(data, request("glvq", Split(50), epochs=2, spectrum="derivative"))


def study(folder):
    (source := folder / "cases.csv").write_text(cases(60, 0), "utf-8")
    (second := folder / "later.csv").write_text(cases(30, 1), "utf-8")
    data = Data(read_table(source), source, stamp=stamp_of(source, quietly))
    for step in STEPS:
        data = data.apply(step)
    pasted = Data(
        read_text(text := "id,x,y,class\n" + "".join(f"P{at},{at},{at % 3},{'ab'[at > 5]}\n" for at in range(12))), text
    )
    weighted = replace(pasted, table=replace(pasted.table, weights=np.linspace(0.5, 2, 12)))

    first = entry(data, request("gmlvq", CrossValidation(3, 2), epochs=5, costs={"=1+1><b>x</b>": 3}))
    run, point = first.run, OperatingPoint(1, 0.3, 0.6)
    first.outcome = run = replace(
        run,
        model=replace(run.model, rule=replace(run.model.rule, point=point)),
        recipe=replace(run.recipe, point=point),
        evaluation=run.evaluation.at(point),
        learning=learning_curve(Task.of(data.table), run.recipe, quietly),
        prevalence=0.02,
    )
    later = read_later(run.model.file_schema, partial(read_table, second), needs_class=True)
    validation = replace(validate(run.model, later, data.table), files=(second,))
    first.outcome = run = replace(run, validations=(validation,))
    save_model(run.model, codebook := folder / "start.lvq.json")
    baseline = Outcome(table=data.table, plan=run.plan, evaluation=run.evaluation)
    entries = (
        first,
        entry(data, request("lvq3", second, epochs=3)),
        entry(data, request("glvq", FoldColumn("fold"), run, epochs=2)),
        entry(data, request("lvq1", WholeModel(), codebook, epochs=2)),
        entry(weighted, request("auto", Split(50))),
        entry(pasted, request("lgmlvq", LeaveOneOut(), epochs=2)),
        Entry("Edited", Run(renamed(run.model, 0, "=A1"), table=data.table), data, earlier=[run]),
        Entry("Opened", Run(run.model)),
        Entry("Baseline", baseline, data),
        *other_kinds(),
        reshaped(),
        of_spectra(),
    )
    candidates = Candidate("gmlvq", "GMLVQ", run.recipe.settings), Candidate("majority", "Majority")
    results = Result(run.evaluation, 30.0, 3.0, 0.25), Result(problem="It failed.")
    compared = CompareState(Comparison(candidates, 3, (DatasetResults(data.table, run.plan, results),)), (data,))
    return Project(data, entries, entries[1], 16, entries[1].request, compared, "results")


def plain(value, seen=None):
    """All that a project holds, as values that can be compared. An object that is met again gives its number."""
    seen = {} if seen is None else seen
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, value.tolist() if value.dtype == object else value.tobytes()
    if isinstance(value, Model):
        return model_to_document(value) | {"columns": value.encoding.features}
    if is_dataclass(value):
        if type(value).__eq__ is object.__eq__ and value in seen:
            return seen[value]
        if type(value).__eq__ is object.__eq__:
            seen[value] = len(seen)
        return type(value), {
            each.name: plain(getattr(value, each.name), seen)
            for each in fields(value)
            if each.name not in ("copies", "picture", "gathered")
        }
    if isinstance(value, Mapping):
        return {key: plain(each, seen) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each, seen) for each in value]
    return value
