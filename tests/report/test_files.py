import re
from base64 import b64decode
from html import unescape
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from lvqstudio.analysis.runs.run import Run
from lvqstudio.gui.pages.reporting import make_report
from lvqstudio.gui.shell.theme import apply_theme
from lvqstudio.plots.charts.curve_plots import EpochPlot
from lvqstudio.plots.maps.embedding_plot import EmbeddingPlot
from lvqstudio.plots.pictures import Paper
from lvqstudio.report.content import build_report
from lvqstudio.report.document import Heading, Listing, Paragraph, Report
from lvqstudio.report.writers.markup import markup
from lvqstudio.report.writers.pages import HEIGHT, Pages
from tests.tables import blobs, sample, table_of

NAMES = ["=1+1", "<b>x</b>", 'a,"b', "<script>{{7*7}}", "<img src=//a.test>"]


@pytest.fixture(scope="module")
def awkward(run_of):
    x, y = blobs(width=6)
    return build_report(
        run_of(table_of(pd.DataFrame(x, columns=[*NAMES, "Жμ\x01"]), [NAMES[at] for at in y]), "lgmlvq")
    )


def test_names_stay_text_in_a_web_page_that_needs_nothing_else(awkward, drawn):
    page = drawn(awkward, ".html")
    assert not re.search(r"<script|<link|<b>x|url\(|@import|href=", page)
    assert all(f">{name}<" in unescape(page) for name in NAMES)
    sources = re.findall(r'<img [^>]*src="data:image/svg\+xml;base64,([^"]*)"', page)
    assert len(sources) == page.count("<img") > 10
    drawings = [ElementTree.fromstring(b64decode(source)) for source in sources]
    assert {text for each in drawings for text in each.itertext()} >= set(NAMES)
    assert re.findall(r"<b>Figure (\d+)", page) == [str(n) for n in range(1, page.count("<figure>") + 1)]


def test_names_stay_text_in_a_pdf_of_numbered_pages_with_no_pixels(awkward, drawn):
    pages = drawn(awkward, ".pdf").pages
    texts = [" ".join(page.extract_text().split()) for page in pages]
    assert all(name in texts[0] for name in [*NAMES, "Жμ"])
    assert all(f"Page {at} of {len(pages)}" in text for at, text in enumerate(texts, 1))
    assert not any(len(page.images) or page.annotations for page in pages)


def test_word_has_its_own_headings_captions_and_tables_and_pictures_fit_to_print(awkward, drawn):
    document = drawn(awkward, ".docx")
    headings = [each.text for each in awkward.elements if isinstance(each, Heading) and each.level == 2]
    assert [each.text for each in document.paragraphs if each.style.name == "Heading 1"] == headings
    listings = [each for each in awkward.elements if isinstance(each, Listing)]
    tables = [table for table in document.tables if table.style.name == "Report Table"]
    for listing, table in zip(listings, tables, strict=True):
        written = [[cell.text.replace("\n", " ") for cell in row.cells] for row in table.rows]
        assert written == [[text.replace("\x01", " ") for text in row] for row in (listing.header, *listing.rows)]
        assert table.rows[0]._tr.xpath("w:trPr/w:tblHeader")
    fields = [each.text for each in document.element.xpath("//w:instrText")]
    assert {field.split()[1] for field in fields} == {"Table", "Figure"}
    assert sum("Table" in field for field in fields) == len(listings)
    assert "PAGE" in document.sections[0].footer._element.xml
    assert len(document.inline_shapes) == len(awkward.figures)
    for shape in document.inline_shapes:
        image = document.part.related_parts[shape._inline.xpath(".//a:blip/@r:embed")[0]].image
        assert image.px_width / shape.width.inches >= 300


@pytest.mark.parametrize("suffix", [".docx", ".html"])
def test_characters_that_no_file_can_hold_do_no_harm(drawn, suffix):
    text = "a\x00b\x0cc\uffffd\udce9"
    written = drawn(Report(text * 60, (Paragraph(text), Listing(text, (text,), ((text,),), text))), suffix)
    assert "a b c d\\udce9" in (written if suffix == ".html" else written.paragraphs[0].text)


@given(st.text(st.characters(categories=("L", "N", "P", "S")) | st.sampled_from("<>&\"'")))
def test_any_text_survives_the_markup(text):
    assert ElementTree.fromstring(markup("words", Paragraph(text)).strip()).text == (text or None)


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 45), st.integers(1, 120), st.sampled_from([1, 40]))
def test_pages_lose_no_row_and_strand_no_heading(qapp, before, count, length):
    rows = tuple((f"row{at}.", "word " * length) for at in range(count))
    pages = Pages()
    for block in (*[Paragraph("Text")] * before, Heading("Title"), Listing("Table", ("Head", "er"), rows)):
        list(pages.add(block))
    texts = [" ".join(item.toPlainText() for _, item in page) for page in pages.pages]
    assert re.findall(r"row\d+\.", " ".join(texts)) == [row[0] for row in rows]
    assert all(("row" in text) == ("Head" in text) >= ("Title" in text) for text in texts)
    assert all(place.bottom() <= HEIGHT for page in pages.pages for place, _ in page)


def test_a_paragraph_longer_than_a_page_is_kept_whole(drawn):
    [page] = drawn(Report("", (Paragraph("word " * 1500 + "end"),)), ".pdf").pages
    assert "end" in page.extract_text()


def test_images_and_a_model_without_its_table_can_be_drawn(run_of, drawn):
    model = run_of(sample("digits"), "hierarchical", epochs=2).model
    assert "The prototypes as images" in drawn(build_report(Run(model)), ".html")


@pytest.fixture
def dark(user):
    user.open("iris")
    user.train("GLVQ")
    apply_theme("dark")
    yield user
    apply_theme("light")


def test_the_window_saves_a_light_report_and_can_cancel_one(dark, tmp_path):
    services, run = dark.window.services, dark.workspace.session.run
    windows = len(QApplication.topLevelWindows())
    dark.answer_file(cancelled := tmp_path / "cancelled.pdf")
    make_report(services, run)
    dark.wait(
        lambda: any(job.title.startswith("Drawing the r") and job.share > 0 for job in services.jobs.titled.values())
    )
    services.jobs.cancel(f"report {cancelled}")
    dark.answer_file(path := tmp_path / "report.html")
    make_report(services, run)
    dark.settle()
    assert not cancelled.exists()
    assert len(QApplication.topLevelWindows()) <= windows + 1  # the last dialog may not be deleted yet
    drawings = b"".join(map(b64decode, re.findall(r'base64,([^"]*)"', path.read_text("utf-8")))).decode()
    assert "#14181d" in drawings
    assert not re.search("#242a32|#e6eaef|#a3aebb|#1a1e24", drawings)


def test_a_copied_picture_is_light_and_leaves_the_window_dark(dark):
    view = dark.workspace.train.live.errors
    dark.go_to(dark.workspace.train)
    figure = view.parent().parent()
    figure.set_caption("Click a point to train. Rings mark <b>x</b>.", on_paper="Rings mark <b>x</b>.")
    drawing = figure._paper().file_content(".svg")
    assert b"&lt;b&gt;x&lt;/b&gt;" in drawing
    assert b"Click" not in drawing
    dark.from_menu(view, "Copy picture")
    picture: QImage = QApplication.clipboard().image()
    assert picture.pixelColor(picture.width() // 2, 1).name() == "#ffffff"
    assert picture.height() / picture.width() > view.height() / view.width()  # its title is beneath
    assert view.view.backgroundBrush().color().name() == "#242a32"
    apply_theme("light")
    dark.wait(lambda: view.view.backgroundBrush().color().name() == "#ffffff")


def test_lines_are_as_thick_in_a_copied_picture_as_on_the_screen(qtbot):
    plot = EpochPlot("Cost")
    qtbot.addWidget(plot)
    plot.resize(300, 200)
    plot.show_values(np.array([0.0, 5.0]), np.ones(2))
    plot.show()
    qtbot.wait(20)
    picture = Paper(plot).image()
    down = [picture.pixelColor(picture.width() // 2, y) for y in range(picture.height())]
    assert sum(dot.blue() - dot.red() > 70 for dot in down) in (5, 6, 7)  # two pixels of three dots


def test_rings_of_the_dark_theme_show_on_paper(dark):
    page = dark.workspace.prototypes
    dark.go_to(page)
    page.tabs.setCurrentWidget(page.map)
    dark.settle()
    drawing = Paper(page.map.findChild(EmbeddingPlot)).file_content(".svg")
    assert b"#14181d" in drawing
    assert b"#e6eaef" not in drawing
