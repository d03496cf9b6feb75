"""A separated file reads as the clean one does, however it was saved."""

import csv
import gzip
import io
import itertools
import random
from dataclasses import asdict

import pytest

from lvqstudio.data.column import Kind
from lvqstudio.data.io.reading import read_text
from lvqstudio.data.options import NO_HEADER
from lvqstudio.errors import InputError
from tests.data.helpers import choice, contents, said

ROWS = "1.5,20,oak\n2.25,31,elm\n3.5,18,oak\n0.75,44,elm\n4.5,27,oak\n"
HEADER = "mass,height,tree\n"
CLEAN = HEADER + ROWS
EXPECTED = {
    "mass": [1.5, 2.25, 3.5, 0.75, 4.5],
    "height": [20, 31, 18, 44, 27],
    "tree": ["oak", "elm", "oak", "elm", "oak"],
}
FORMS = {
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "aligned with spaces": CLEAN.replace(",", "   ").replace("\n", " \n"),
    "markdown": "".join(f"| {line.replace(',', ' | ')} |\n" for line in (HEADER + "---,---,---\n" + ROWS).split()),
    "padded": CLEAN.replace(",", " , "),
    "quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.split()),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "excel hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Trees\n\n" + CLEAN,
    "padded title": "Trees,,\n,,\n" + CLEAN,
    "title as wide as the table": "Trees, north plot, spring\n\n" + CLEAN,
    "export details": "Date,2024-01-05\nRows,5\nSite,north\n" + CLEAN,
    "instrument settings": "".join(f"Gain {i},{i}\n" for i in range(40)) + CLEAN,
    "long preamble": "Some words\n" * 40 + CLEAN.replace(",", ";"),
    "comments": "# trees\n# by plot, row, seat\n" + CLEAN,
    "group names": "size,size,kind\n" + CLEAN,
    "sparse group names": "size,,kind\n" + CLEAN,
    "units": HEADER + "kg,m,\n" + ROWS,
    "units, double spaced": (HEADER + "kg,m,-\n" + ROWS).replace("\n", "\r\r\n"),
    "no units": HEADER + "-,-,\n" + ROWS,
    "empty rows": CLEAN.replace("oak\n", "oak\n\n,,\n , , \n"),
    "separator ends the rows": HEADER + ROWS.replace("\n", ",\n"),
    "separator ends the header": HEADER.replace("\n", ",\n") + ROWS,
    "empty first column": "".join(f",{line}\n" for line in CLEAN.split()),
    "total": CLEAN + "Total,140,\n",
    "total named last": CLEAN + "12.5,140,Total\n",
    "subtotals": CLEAN.replace("3.5", "Subtotal,51,\n3.5") + "Subtotal,89,\nTotal,140,\n",
    "total unnamed": CLEAN + "12.5,140,\n",
    "statistics": CLEAN + "2.5,28,Mean\n1.5,10.4,SD\n",
    "remark": CLEAN + "\nMeasured in May\n",
    "remarks with separators": CLEAN + "\nSource: survey, spring\nChecksum,1234\n",
    "short total": CLEAN + "Total,140\n",
    "comment among the rows": CLEAN.replace("3.5", "# recalibrated\n3.5"),
    "numpy": "# " + CLEAN.replace(",", " "),
    "data logger": "TOA5,north,logger,v2,plots\n" + HEADER + "kg,m,\nAvg,Smp,Smp\n" + ROWS,
    "fenced": f"```csv\n{CLEAN}```\n",
    "joined files": CLEAN.replace("3.5", "\ufeff" + HEADER + "3.5"),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_read_as_the_clean_file(read, form):
    assert contents(read(FORMS[form])) == EXPECTED


def test_a_clean_file_needs_no_notes_and_shows_its_settings(read):
    table = read(CLEAN)
    assert (table.name, table.named, table.notes) == ("table.csv", True, ())
    assert {setting.title: setting.value for setting in table.settings} == {
        "Encoding": "UTF-8",
        "Separator": "Comma",
        "Cases": "One in each row",
        "Header row": "Names on line 1",
        "Decimal mark": "Decimal point",
        "Missing markers": "Empty, ?",
        "Detection limits": "Read as the limit",
    }


def test_every_choice_gives_a_table_or_an_input_error(read):
    text = "Trees\n" + FORMS["decimal commas"] + "<0,5;NA;oak\n"
    table = read(text)
    outcomes = []
    for option in (button.options for item in table.settings + table.notes for button in item.choices):
        try:
            outcomes.append(read(text, **asdict(option)).options == option)
        except InputError:
            continue
    assert len(outcomes) > 15
    assert all(outcomes)


@pytest.mark.parametrize(
    ("separator", "title", "units", "encoding"),
    list(itertools.product(";\t", ("", "Brunnen, März 2024\n\n"), (False, True), ("cp1252", "utf-16"))),
)
def test_oddities_combine(read, separator, title, units, encoding):
    rows = "<0,5;1.204,5;süß\n1,25;n.a.;trüb\n2,5;980;süß\n<0,5;12,5;trüb\n"
    text = "Größe;Länge;Güte\n" + "mg/l;mm;\n" * units + rows + "Summe;2.197;\n"
    table = read((title + text.replace(";", separator)).replace("\n", "\r\n").encode(encoding))
    assert contents(table) == {
        "Größe": [0.5, 1.25, 2.5, 0.5],
        "Länge": [1204.5, None, 980, 12.5],
        "Güte": ["süß", "trüb", "süß", "trüb"],
    }
    assert table.columns[1].title == ("Länge (mm)" if units else "Länge")


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        ("길이,무게,품종", "cp949"),
        ("长度,重量,品种类别", "gbk"),
        ("長度,重量,品種類別", "big5"),
        ("長さ,重さ,種類", "cp932"),
        ("длина,масса,сорт", "cp1251"),
        ("durée,poids,qualité", "cp1252"),
        ("µg,°C,é", "utf-8"),
        ("a,b,c", "utf-16-le"),
    ],
)
def test_encodings(read, header, encoding):
    table = read(f"{header}\n{ROWS * 100}".encode(encoding))
    assert list(table.by_name) == header.split(",")
    assert ("not UTF-8" in said(table)) == (not encoding.startswith("utf"))


def test_a_wrong_encoding_is_refused_at_its_line(read):
    with pytest.raises(InputError, match=r"line 7: this is not text in the encoding UTF-8"):
        read((CLEAN + "1,2,hêtre\n").encode("cp1252"), encoding="utf-8")


def test_packed_and_pasted_tables(read):
    assert contents(read(gzip.compress(CLEAN.encode()), "TABLE.CSV.GZ")) == EXPECTED
    assert contents(read_text(CLEAN.replace(",", "\t"), "pasted")) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        ROWS,
        "Trees\n" + ROWS,
        "5.5,12,ash\n" + ROWS,
        ",,oak\n" + ROWS,
        "1,2,0\n3,4,1\n",
        "1.5,20,oak\n",
        "y,n,a\nn,n,b\ny,y,a\n",
    ],
)
def test_a_file_without_a_header_keeps_its_first_row(read, text):
    table = read(text)
    assert (len(table), table.named) == (text.count(",") // 2, False)
    assert "looks like data" in said(table)


@pytest.mark.parametrize("header", ["2019,2020,tree", "850.5,852.5,class", "0,1,2", "mass,2020,tree"])
def test_numbers_can_be_names(read, header):
    assert list(read(f"{header}\n{ROWS}").by_name) == header.split(",")


def test_the_header_can_be_chosen(read):
    assert len(read(CLEAN, header_line=NO_HEADER)) == 6
    assert list(read(CLEAN, header_line=2).by_name) == ["1.5", "20", "oak"]
    with pytest.raises(InputError, match="line 40: there is no header"):
        read(CLEAN, header_line=40)


@pytest.mark.parametrize(
    "row", ["spilled,20,oak", "spilled,lost,oak", "<0.5,NA,oak", "#DIV/0!,#N/A,ash", "n.d.,n.d.,oak"]
)
def test_an_odd_first_row_is_not_units(read, row):
    table = read(f"{HEADER}{row}\n{ROWS}")
    assert (len(table), list(table.by_name)) == (6, list(EXPECTED))


def test_rows_that_were_left_out_can_be_kept(read):
    for form, label in (("total", "Read as data"), ("units", "Read it as data")):
        options = choice(read(FORMS[form]).notes, label).options
        assert len(read(FORMS[form], **asdict(options))) == 6


def test_a_class_called_average_or_total_is_no_footer(read):
    assert len(read(CLEAN + "2,30,total\n")) == 6
    assert len(read("a,b,grade\n1,10,poor\n3,30,good\n2,20,average\n")) == 3


@pytest.mark.parametrize("header", ['"",' + HEADER, HEADER])
def test_row_names_are_text(read, header):
    table = read(header + "".join(f'"{i}",{row}\n' for i, row in enumerate(ROWS.split(), 1)))
    assert contents(table) == {"x1": list("12345"), **EXPECTED}


def test_repeated_names_are_made_distinct(read):
    assert list(read("a,a,a (2)\n" + ROWS).by_name) == ["a", "a (3)", "a (2)"]


@pytest.mark.parametrize("title", ["", "Survey\n", "Survey, spring\n\n"])
def test_a_table_of_labels_only(read, title):
    assert contents(read(title + "sex,smokes\nm,yes\nf,no\nm,no\n")) == {
        "sex": list("mfm"),
        "smokes": ["yes", "no", "no"],
    }


def test_narrow_tables(read):
    assert contents(read("mass\n1.5\n2\n")) == {"mass": [1.5, 2]}
    assert contents(read("tree\nred oak\nwych elm\nred oak\n")) == {"tree": ["red oak", "wych elm", "red oak"]}
    assert contents(read("Rows,2\nSite,north\n\nmass,tree\n1.5,oak\n2,elm\n")) == {
        "mass": [1.5, 2],
        "tree": ["oak", "elm"],
    }


def test_one_row_with_known_kinds(read):
    kinds = {"mass": Kind.NUMERIC, "code": Kind.NOMINAL, "land": Kind.NOMINAL, "absent": Kind.DATE}
    table = read("mass,code,land\n,1.50,NA\n", kinds=kinds)
    assert contents(table) == {"mass": [None], "code": ["1.50"], "land": ["NA"]}
    assert [column.kind for column in table.columns] == list(kinds.values())[:3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: the file is empty"),
        (HEADER, "line 1: the file has no data rows"),
        (CLEAN + "1,2\n" + ROWS, "line 7: 2 cells where 3"),
        (CLEAN + "1,2", "line 7: 2 cells where 3"),
        (HEADER + "n/a,2\n" + ROWS, "line 2: 2 cells where 3"),
        (CLEAN + "n/a,2\n", "line 7: 2 cells where 3"),
        (CLEAN + "7\n", "line 7: 1 cell where 3"),
        (CLEAN + "north plot\n" + ROWS, "line 7: 1 cell where 3"),
        (CLEAN + "\n1,5,2,oak\n1,2\n", "line 8: 4 cells where 3"),
        (HEADER + "1,5,2,oak\n" + ROWS, "line 2: 4 cells where 3"),
        (HEADER + "1,5,2,oak\n2,5,3,elm\n2,5,4,elm\n", "line 2: 4 cells where 3"),
        (CLEAN + '1,2,"oak\n' + ROWS, "line 7: a quote is opened"),
        (CLEAN + '1,2,"oak\n1,2,"elm"\n', "line 7: a quote is opened"),
        ('"' + CLEAN, "line 1: a quote is opened"),
        ("mass,height\n1,5,2,5\n3,1,4,2\n", "line 2: 4 cells where 2"),
        ('"mass,tree"\n"1.5,oak"\n', "line 1: each row is a single cell"),
        ('{"mass": 1}', "line 1: this is not a table"),
    ],
)
def test_faults_name_their_line(read, text, message):
    with pytest.raises(InputError, match=f"^table.csv, {message}"):
        read(text)


def test_statistics_named_in_the_id_column_are_left_out(read):
    rows = "".join(f"S{i},{i}.5,{'ab'[i % 2]}\n" for i in range(12))
    assert len(read(f"id,mass,tree\n{rows}Mean,6,\nStd. Dev.,3.6,\nCV%,60,\n")) == 12


def test_shuffled_row_names_from_r(read):
    table = read("mass\ttree\n7\t1,5\toak\n2\t2,5\telm\n5\t3,5\toak\n")
    assert contents(table) == {"x1": list("725"), "mass": [1.5, 2.5, 3.5], "tree": ["oak", "elm", "oak"]}


def test_words_between_spaces(read):
    assert contents(read("a b c\nx y z\nx w z\n")) == {"a": list("xx"), "b": list("yw"), "c": list("zz")}


def test_wekas_apostrophes_are_quotes_and_other_ones_are_not(read):
    assert contents(read("'dry mass',tree\n1.5,'oak, red'\n2,elm\n")) == {
        "dry mass": [1.5, 2],
        "tree": ["oak, red", "elm"],
    }
    assert contents(read("mass,tree\n1.5,'t Hout\n2,devil's club\n"))["tree"] == ["'t Hout", "devil's club"]


@pytest.mark.parametrize("separator", [",", "\t", " "])
def test_a_backslash_before_a_quote_as_r_writes_it(read, separator):
    rows = [('"note"', '"mass"'), (r'"said \"no\", twice"', "1.5"), ('"plain"', "2"), (r'"size 5\""', "3")]
    table = read("".join(separator.join(row) + "\n" for row in rows))
    assert contents(table) == {"note": ['said "no", twice', "plain", 'size 5"'], "mass": [1.5, 2, 3]}


def test_a_backslash_may_also_end_a_cell(read):
    table = read('folder,mass,note\n"C:\\a\\",1,"x"\n"C:\\b\\",2,"y\\""z"\n')
    assert contents(table) == {"folder": ["C:\\a\\", "C:\\b\\"], "note": ["x", 'y\\"z'], "mass": [1, 2]}


@pytest.mark.parametrize("start", ['{\r\n "a": 1,', '[\r\n{"a": 1},', "\ufeff<html>", "<table>", r"{\rtf1\ansi"])
def test_other_kinds_of_text_are_not_taken_for_tables(read, start):
    with pytest.raises(InputError, match="not a table"):
        read(start + "\na,b\n1,2\n")


@pytest.mark.parametrize("name", ["tables.zip", "paper.docx"])
def test_an_archive_is_not_called_a_damaged_workbook(read, name):
    with pytest.raises(InputError, match="Take the table out"):
        read(b"PK\x03\x04", name)


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize(("lines", "words"), [(8, 10), (400, 10), (1, 40_000)])
def test_long_documents_in_quotes(read, separator, lines, words):
    rng = random.Random(lines)
    vocabulary = ["pay,", "days;", "the", "party", '"goods"', "clause", "12.5", "a|b"]
    texts = ["\n".join(" ".join(rng.choices(vocabulary, k=words)) for _ in range(lines)) for _ in range(8)]
    written = io.StringIO()
    csv.writer(written, delimiter=separator).writerows([("text", "kind"), *zip(texts, "abababab", strict=True)])
    assert contents(read(written.getvalue())) == {"text": texts, "kind": list("abababab")}


def test_a_cell_past_the_limit_is_named(read):
    with pytest.raises(InputError, match="line 2: a cell has more than 4,000,000 characters"):
        read(f'text,kind\n"{"word " * 900_000}",a\nshort,b\n')


def test_a_backslash_before_a_quote_that_ends_a_cell(read):
    table = read('"mass","pipe","kind"\n1,"5\\"","x"\n2,"6\\"","y"\n')
    assert contents(table) == {"mass": [1, 2], "pipe": ['5"', '6"'], "kind": ["x", "y"]}


def test_exponents_as_fortran_writes_them(read):
    table = read("flux,well,kind\n1.5D+00,1D3,x\n-2.5D-02,2D6,y\n0.1d+03,1D3,x\n")
    assert contents(table) == {"flux": [1.5, -0.025, 100], "well": ["1D3", "2D6", "1D3"], "kind": ["x", "y", "x"]}
