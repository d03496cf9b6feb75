"""The workbook's formulas, as LibreOffice calculates them."""

import csv
import datetime
import re
import subprocess
import zipfile

import openpyxl
import pytest

from lvqstudio import export_codebook, read_table
from lvqstudio.analysis.explanation.prediction import cell_marks
from lvqstudio.data.values.numbers import PLAIN_NUMBER
from lvqstudio.storage import workbook
from lvqstudio.storage.exports import calculator_sheets
from lvqstudio.storage.exports.calculator_sheets import HEADER_ROW
from tests.storage.helpers import trained
from tests.storage.trials import NAMES, TRIALS, program, trial

MISREAD = [
    *(("ast", text) for text in ("abc", "12", "1,5", "<", "<1-2", "<1,000", "<LOD", "#DIV/0!")),
    ("entry", "soon"),
    ("pain", "always"),
    ("symptoms", 1.1),
    ("sex", "#REF!"),
]
ERRORS = {"#DIV/0!": "=1/0", "#REF!": "=INDEX(A1:A2,5)"}
ALWAYS_RECALCULATE = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="OOXMLRecalcMode"><value>0</value></prop></item>
</oor:items>"""


def typed(source, text):
    """As the spreadsheet would keep it."""
    if PLAIN_NUMBER.fullmatch(text):
        return float(text)
    return datetime.datetime.fromisoformat(text) if text and source.kind == "date" else text or None


def fill(path, own, rows, changes=()):
    """Export the workbook with these rows in it. A change is a row's number, a column's heading and a new value."""
    lay_out = calculator_sheets._Calculator.lay_out

    def with_cases(calculator, page, *rest):
        lay_out(calculator, page, *rest)
        columns = {each.name: at for at, each in enumerate(own.graph.inputs, calculator._first_input)}
        cells = [
            (HEADER_ROW + at, *each) for at, row in enumerate(rows) for each in enumerate(row, calculator._first_input)
        ]
        cells += [(number - 1, (columns | {"Predicted": 1})[name], value) for number, name, value in changes]
        for row, column, value in cells:
            if value in ERRORS:
                page.write_formula(row, column, ERRORS[value])
            else:
                (page.write_string if isinstance(value, str) else page.write)(row, column, value)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(calculator_sheets, "MOST_CASES", len(rows) + 1)
        patch.setattr(calculator_sheets._Calculator, "lay_out", with_cases)
        assert export_codebook(own.model, path) == []


def rows_of(own):
    return [list(map(typed, own.graph.inputs, row)) for row in own.cells]


@pytest.fixture(scope="module")
def calculated(tmp_path_factory):
    """The calculator of each workbook, from one call."""
    office, folder = program("soffice", "libreoffice"), tmp_path_factory.mktemp("workbooks")
    steps = trial("steps")
    names, rows = [each.name for each in steps.graph.inputs], rows_of(steps)
    wrong = [
        [text if each == name else cell for each, cell in zip(names, rows[5], strict=True)] for name, text in MISREAD
    ]
    books = {name: (trial(name), rows_of(trial(name))) for name in TRIALS}
    books["misread"] = steps, [*wrong, [None] * len(names), [" "] * len(names), [*rows[5], 1], [*rows[5], "ill"]]
    books["swapped"] = steps, rows[:2], [(HEADER_ROW, names[0], names[1]), (HEADER_ROW, names[1], names[0])]
    books["too many"] = steps, rows[:2], [(400, names[0], 50)]
    books["no formula"] = steps, rows[:2], [(HEADER_ROW + 1, "Predicted", "")]
    paths = {name: folder / f"{at}.xlsx" for at, name in enumerate(books)}
    for name, arguments in books.items():
        fill(paths[name], *arguments)
    (folder / "profile/user").mkdir(parents=True)
    (folder / "profile/user/registrymodifications.xcu").write_text(ALWAYS_RECALCULATE)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [
        office,
        profile,
        "--headless",
        "--convert-to",
        "csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,false,false,false,false,false,2",  # the second sheet
        "--outdir",
        folder,
        *paths.values(),
    ]
    subprocess.run(command, check=True, capture_output=True)
    return {name: read(folder / f"{path.stem}-Calculator.csv") for name, path in paths.items()}


def read(path):
    """The warning on top, and each row by its headings."""
    with path.open(encoding="utf-8", newline="") as stream:
        lines = list(csv.reader(stream))
    return lines[2][0], [dict(zip(lines[HEADER_ROW - 1], line, strict=True)) for line in lines[HEADER_ROW:]]


@pytest.mark.parametrize("name", TRIALS)
def test_the_formulas_give_our_answers(name, calculated):
    own, (warning, [*rows, empty]) = trial(name), calculated[name]
    probabilities = [[float(row[f"p({label})"].removesuffix("%")) / 100 for label in own.graph.classes] for row in rows]
    own.check([row["Predicted"] for row in rows], probabilities, atol=1e-8)
    assert (warning, set(empty.values())) == ("", {""})
    notes = [[words in row["Note"] for row in rows] for words in ("Imputed", "Unseen", "Far outside")]
    marks = [(each != "").tolist() for each in cell_marks(own.model, own.table)]
    assert notes == [*marks, own.model.unlike_training(own.table).value.tolist()]
    assert ["training selection" in row["Note"] for row in rows] == own.excluded


def test_a_cell_that_cannot_be_read_gets_a_message_and_no_answer(calculated):
    *wrong, empty, spaces, too_long, right, _ = calculated["misread"][1]
    for (name, _), row in zip(MISREAD, wrong, strict=True):
        assert (row["Predicted"], row["p(ill)"]) == ("", "")
        assert row["Note"].startswith(f"No answer: “{name}” is not")
    assert {row[heading] for row in (empty, spaces) for heading in ("Predicted", "p(ill)", "Note")} == {""}
    assert (too_long["Predicted"], "too many values" in too_long["Note"]) == ("", True)
    assert right == calculated["steps"][1][5] | {"(leave empty)": "ill"}


def test_changes_to_the_sheet_are_told(calculated):
    warning, [row, *_] = calculated["swapped"]
    assert (row["Predicted"], row["Note"]) == ("", warning)
    assert "headings" in warning
    assert "below row 8" in calculated["too many"][0]
    assert "lost their formulas" in calculated["no formula"][0]


def test_a_new_workbook_shows_no_value_and_names_no_single_cell_of_a_case(tmp_path):
    export_codebook(trial("awkward names").model, path := tmp_path / "m.xlsx")
    lines = list(openpyxl.load_workbook(path, read_only=True, data_only=True).active.values)
    assert len(lines) == HEADER_ROW + 300
    assert {cell for line in lines[HEADER_ROW:] for cell in line} == {None}
    assert set(NAMES) < set(lines[HEADER_ROW - 1])
    with zipfile.ZipFile(path) as archive:
        xml = "".join(archive.read(name).decode() for name in archive.namelist() if "worksheets" in name)
    formulas = " ".join(re.findall("<f>(.*?)</f>", xml))
    assert set(re.findall(r"Calculator![\w$:]+", formulas)) == {"Calculator!$D:$Q", "Calculator!$B:$B"}
    assert set(re.findall(r"Working![A-Z$]+\d+", formulas)) == {"Working!$B$1"}
    assert not any(text in formulas for text in ("script", "*/", "_xlfn", "INDIRECT", "OFFSET"))
    assert xml.count('<dataValidation type="list"') == 1


@pytest.mark.parametrize(("method", "reason"), [("knn", "training rows themselves"), ("gmlvq", "the 60 columns")])
def test_a_model_that_cannot_calculate_keeps_its_other_sheets(method, reason, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_COLUMNS", 60)
    notes = export_codebook(trained(method), tmp_path / "m.xlsx")
    book = openpyxl.load_workbook(tmp_path / "m.xlsx")
    assert book.sheetnames[0] == "Prototypes"
    assert reason in notes[-1]
    assert ("Calculator", notes[-1]) in [line[:2] for line in book["Rule"].values]


def test_it_opens_on_the_calculator_and_is_read_as_the_codebook(tmp_path, monkeypatch):
    monkeypatch.setattr(calculator_sheets, "MOST_CASES", 10)
    model = trained("gmlvq")
    export_codebook(model, tmp_path / "m.xlsx")
    book = openpyxl.load_workbook(tmp_path / "m.xlsx")
    assert (book.sheetnames[0], book.active.title) == ("Prototypes", "Calculator")
    assert [sheet.title for sheet in book if sheet.sheet_view.tabSelected] == ["Calculator"]
    assert len(read_table(tmp_path / "m.xlsx")) == len(model.codebook)
