import gzip
import io
import re
import zipfile
from datetime import datetime
from pathlib import Path

import pytest
import xlsxwriter

from lvqstudio.data import limits
from lvqstudio.errors import InputError
from tests.data.helpers import choice, contents, said

DATA = [["mass", "tree"], [1.234, "oak"], [2, "elm"], [3.5, "oak"]]
EXPECTED = {"mass": [1.234, 2, 3.5], "tree": ["oak", "elm", "oak"]}


def xlsx(sheets, corner=(0, 0), far_cell=None):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for i, row in enumerate(rows):
                sheet.write_row(corner[0] + i, corner[1], row)
            if far_cell:
                sheet.write(far_cell, 1)
            if ["#DIV/0!", "oak"] in rows:
                sheet.write_formula(rows.index(["#DIV/0!", "oak"]), 0, "=1/0", None, "#DIV/0!")
    return stream.getvalue()


def ods(rows, more=""):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:body><table:table table:name="Data">{body}{more}</table:table></office:body>',
        )
    return stream.getvalue()


def test_formats(read):
    assert contents(read(xlsx({"Data": DATA}), "a.xlsx")) == EXPECTED
    assert contents(read(gzip.compress(xlsx({"Data": DATA})), "a.xlsx.gz")) == EXPECTED
    assert contents(read(ods(DATA), "a.ods")) == EXPECTED
    assert contents(read("mass\ttree\n1.234\toak\n2\telm\n3.5\toak\n", "export.xls")) == EXPECTED


def test_a_table_away_from_the_corner_keeps_the_sheets_row_numbers(read):
    table = read(xlsx({"Data": [["Trees"], [], *DATA, ["<0,5", "elm"]]}, corner=(3, 2)), "a.xlsx")
    assert contents(table)["mass"] == [1.234, 2, 3.5, 0.5]
    assert "from line 6" in said(table)
    assert "first on line 10" in said(table)


def test_dates_truth_values_and_errors(read):
    table = read(
        xlsx({"Data": [["at", "ok"], [datetime(2024, 2, 1), True], [datetime(2024, 2, 2, 6), False]]}),
        "a.xlsx",
    )
    assert contents(table) == {"at": [datetime(2024, 2, 1), datetime(2024, 2, 2, 6)], "ok": ["TRUE", "FALSE"]}
    assert "“#DIV/0!” on line 5" in said(read(xlsx({"Data": [*DATA, ["#DIV/0!", "oak"]]}), "a.xlsx"))


def test_the_sheet_with_the_table_is_chosen_and_the_others_offered(read):
    book = xlsx({"Empty": [], "Notes": [["about"], ["trees"], ["in May"]], "Data": DATA})
    table = read(book, "a.xlsx")
    assert contents(table) == EXPECTED
    assert choice(table.notes, "Notes").options.sheet == "Notes"
    assert list(read(book, "a.xlsx", sheet="Notes").by_name) == ["about"]
    with pytest.raises(InputError, match="no sheet “Other”"):
        read(book, "a.xlsx", sheet="Other")


def test_faults(read, monkeypatch):
    with pytest.raises(InputError, match="cannot be read as a workbook"):
        read(xlsx({"Data": DATA})[:-200], "a.xlsx")
    monkeypatch.setattr(limits, "MAX_WORKBOOK_BYTES", 10_000)
    with pytest.raises(InputError, match="unpacked"):
        read(xlsx({"Data": DATA}), "a.xlsx")


def test_numbers_typed_with_decimal_commas_stand_beside_stored_ones(read):
    rows = [["a", "b", "tree"], ["3.750", "1,5", "oak"], [1.234, "2,25", "elm"], [2, "0,5", "oak"]]
    assert contents(read(xlsx({"Data": rows}), "a.xlsx"))["a"] == [3750, 1.234, 2]


def test_the_old_excel_format(read):
    table = read(Path(__file__).with_name("saved-by-libreoffice.xls").read_bytes(), "a.xls")
    assert contents(table) == EXPECTED | {
        "felled": [datetime(2024, 1, 31), None, datetime(2023, 2, 1)],
        "place": ["Zürich", "Київ", "Zürich"],
    }


def rewritten(book, pattern, replacement):
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(book)) as source, zipfile.ZipFile(stream, "w") as archive:
        for name in source.namelist():
            archive.writestr(name, re.sub(pattern, replacement, source.read(name)))
    return stream.getvalue()


@pytest.mark.parametrize("cell", ["CV999999", "XFD1048576", "A1048576", "XFD100"])
def test_a_far_cell_is_named_before_the_sheet_is_loaded(read, monkeypatch, cell):
    monkeypatch.setattr("lvqstudio.data.io.read_workbook.CalamineWorkbook", None)
    book = xlsx({"Data": DATA}, far_cell=cell)
    for each in (book, rewritten(book, rb'<dimension ref="[^"]*"', b'<dimension ref="A1:B4"')):
        with pytest.raises(InputError, match=f"sheet “Data”: the cell {cell} is very far"):
            read(each, "a.xlsx")


def test_a_far_cell_is_named_in_opendocument_too(read):
    empty_rows = '<table:table-row table:number-rows-repeated="999994"><table:table-cell/></table:table-row>'
    far = '<table:table-cell table:number-columns-repeated="99"/><table:table-cell office:value-type="float"/>'
    assert contents(read(ods(DATA, empty_rows), "a.ods")) == EXPECTED
    with pytest.raises(InputError, match="the cell CV999999 is very far"):
        read(ods(DATA, f"{empty_rows}<table:table-row>{far}</table:table-row>"), "a.ods")


def test_a_far_cell_with_only_a_format_or_on_a_hidden_sheet_does_no_harm(read):
    book = xlsx({"Data": DATA}, far_cell="CV999999")
    assert contents(read(rewritten(book, rb'(<c r="CV999999")><v>1</v></c>', rb"\1/>"), "a.xlsx")) == EXPECTED
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as two_sheets:
        two_sheets.add_worksheet().write_column("A1", ["tree", "oak", "elm"])
        hidden = two_sheets.add_worksheet()
        hidden.write_column("A1", ["a", "b"])
        hidden.write("CV999999", 1)
        hidden.hide()
    assert contents(read(stream.getvalue(), "a.xlsx")) == {"tree": ["oak", "elm"]}


@pytest.mark.parametrize(("cell", "line"), [("H9", 9), ("CV5000", 5000)])
def test_a_stray_cell_nearby_makes_no_row_or_column(read, cell, line):
    table = read(xlsx({"Data": DATA}, far_cell=cell), "a.xlsx")
    assert contents(table) == EXPECTED
    assert f"Stray cells outside the table, first on line {line}," in said(table)


def sheet_with(change, rows):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        sheet = book.add_worksheet()
        change(sheet)
        for at, row in enumerate(rows):
            for column, cell in enumerate(row):
                if cell != "":
                    sheet.write(at + 1, column + 1, cell)
    return stream.getvalue()


def test_merged_cells_are_read_as_they_are_shown(read):
    def merge(sheet):
        for cells in ("B2:F2", "B3:B4", "C3:D3", "E3:F3", "B5:B7", "B8:B10", "C5:C6"):
            sheet.merge_range(cells, "")

    rows = [["Harvest"], ["tree", "Leaf", "", "Root"], ["", "length", "mass", "depth", "girth"]]
    rows += [
        [tree, "" if i == 1 else i + 0.5, i, i * 3 % 5, 1.5] for i, tree in enumerate(["oak", "", "", "elm", "", ""])
    ]
    found = contents(read(sheet_with(merge, rows), "a.xlsx"))
    assert list(found) == ["tree", "Leaf length", "Leaf mass", "Root depth", "Root girth"]
    assert (found["tree"], found["Leaf length"][:3]) == (["oak"] * 3 + ["elm"] * 3, [0.5, 0.5, 2.5])


def test_hidden_rows_and_columns_are_read_with_a_note(read):
    def hide(sheet):
        sheet.set_row(3, options={"hidden": True})
        sheet.set_column("B:B", options={"hidden": True})

    table = read(sheet_with(hide, DATA), "a.xlsx")
    assert contents(table) == EXPECTED
    assert contents(choice(table.notes, "Leave them out").edit(table))["mass"] == [1.234, 3.5]
    assert choice(table.notes, "Ignore for training").edit.columns == ("mass",)


def test_opendocument_has_merged_and_hidden_cells_too(read):
    number = '<table:table-cell office:value-type="float" office:value="7"/>'
    tree = '<table:table-cell table:number-rows-spanned="2" office:value-type="string">'
    tree += "<text:p>ash</text:p></table:table-cell>"
    more = f"<table:table-row>{number}{tree}</table:table-row>"
    more += f'<table:table-row table:visibility="filter">{number}<table:covered-table-cell/></table:table-row>'
    table = read(ods(DATA, more), "a.ods")
    assert contents(table)["tree"][3:] == ["ash", "ash"]
    assert "hides 1 row, first line 6" in said(table)
