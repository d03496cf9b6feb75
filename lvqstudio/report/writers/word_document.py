"""The elements as Word's own headings, captions, tables and pictures."""

from collections.abc import Mapping
from io import BytesIO

import numpy as np
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Emu
from docx.text.paragraph import Paragraph as WordParagraph

from lvqstudio import __version__
from lvqstudio.report.document import (
    WIDTH,
    Card,
    Element,
    Figure,
    Figures,
    Heading,
    Listing,
    PageBreak,
    Paragraph,
    Report,
    printable,
)
from lvqstudio.report.writers.word_styles import TABLE_STYLE, element, empty_document, length

_STYLES = {"plain": "Normal", "headline": "Headline", "caution": "Caution", "item": "List Bullet", "small": "Note"}
_MOST_UNDIVIDED_ROWS = 20
_LETTER, _DIGIT, _PADDING = 5.9, 5.3, 16  # mean widths in a table's cells, in pixels


def word_document(report: Report, pictures: Mapping[Figure, bytes], summary_scale: float) -> bytes:
    writer, content = _Writer(report.title, pictures), BytesIO()
    for each in report.elements:
        if isinstance(each, PageBreak) and summary_scale < 1:
            writer.shrink(summary_scale)
        writer.add(each)
    writer.document.save(content)
    return content.getvalue()


class _Writer:
    def __init__(self, title: str, pictures: Mapping[Figure, bytes]) -> None:
        self.document, self._pictures = empty_document(printable(title)), pictures
        self._starts_page = self._follows_table = False
        self._cell_style = self.document.styles["Table Text"].style_id
        footer = self.document.sections[0].footer.paragraphs[0]
        footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
        footer.add_run(f"LVQ Studio {__version__} · Page ")
        _add_field(footer, "PAGE", "1")

    def add(self, item: Element) -> None:
        match item:
            case Heading():
                self._paragraph("Title" if item.level == 1 else f"Heading {item.level - 1}", item.text)
            case Paragraph():
                written = self._paragraph(_STYLES[item.style], leads=item.leads)
                if item.label:
                    written.add_run(printable(f"{item.label}. "), "Strong")
                written.add_run(printable(item.text))
            case Listing():
                _fill_caption(self._paragraph("Caption", leads=True), "Table", item)
                self._table(item)
            case Figures((figure,)):
                self._picture(self._paragraph("Figure", leads=True), figure)
                _fill_caption(self._paragraph("Caption"), "Figure", figure)
            case Figures():
                self._side_by_side(item.figures)
            case Card():
                self.add(item.heading)
                for paragraph in item.paragraphs:
                    self._paragraph(_STYLES[paragraph.style], paragraph.text, item.figure is not None)
                if item.figure:
                    self._picture(self._paragraph("Figure"), item.figure)
            case PageBreak():
                self._starts_page = True

    def shrink(self, scale: float) -> None:
        """All that has been written so far."""
        cells = [cell for table in self.document.tables for row in table.rows for cell in row.cells]
        for paragraph in (*self.document.paragraphs, *(cell.paragraphs[0] for cell in cells)):
            assert paragraph.style
            usual, layout = paragraph.style.paragraph_format, paragraph.paragraph_format
            layout.space_before = Emu(int((layout.space_before or usual.space_before or 0) * scale))
            layout.space_after = Emu(int((usual.space_after or 0) * scale))
            for run in paragraph.runs:
                run.font.size = Emu(int((paragraph.style.font.size or 0) * scale))
        for shape in self.document.inline_shapes:
            shape.width, shape.height = Emu(int(shape.width * scale)), Emu(int(shape.height * scale))

    def _paragraph(self, style: str, text: str = "", leads: bool = False) -> WordParagraph:
        paragraph = self.document.add_paragraph(printable(text), style)
        layout = paragraph.paragraph_format
        layout.keep_with_next, layout.page_break_before = leads or None, self._starts_page or None
        if self._follows_table and not style.startswith("Heading"):
            layout.space_before = length(12)
        self._starts_page = self._follows_table = False
        return paragraph

    def _picture(self, paragraph: WordParagraph, figure: Figure) -> None:
        paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
        width = figure.width if figure.width > WIDTH / 2 else min(figure.width, WIDTH / 2 - _PADDING)
        shape = paragraph.add_run().add_picture(BytesIO(self._pictures[figure]), length(width))
        shape._inline.attrib.update({"distL": "0", "distR": "0"})  # LibreOffice would add a margin
        shape._inline.docPr.set("descr", printable(f"{figure.title}. {figure.caption}"))

    def _side_by_side(self, figures: tuple[Figure, ...]) -> None:
        if self._follows_table:  # Word joins two tables that touch
            self._paragraph("Table Text")
        row = self.document.add_table(1, len(figures)).rows[0]
        row._tr.get_or_add_trPr().append(element("cantSplit"))
        for cell, figure in zip(row.cells, figures, strict=True):
            cell.paragraphs[0].style = "Figure"
            self._picture(cell.paragraphs[0], figure)
            _fill_caption(cell.add_paragraph(style="Caption"), "Figure", figure)
        self._follows_table = True

    def _table(self, listing: Listing) -> None:
        table = self.document.add_table(0, len(listing.header), TABLE_STYLE)
        widths = _column_widths(listing)
        for column, width in zip(table.columns, widths, strict=True):
            column.width = length(width)
        count = len(listing.rows)
        for at, texts in enumerate((listing.header, *listing.rows)):
            row = table.add_row()
            row._tr.get_or_add_trPr().extend(map(element, ["cantSplit"] if at else ["cantSplit", "tblHeader"]))
            for place, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
                paragraph = cell.paragraphs[0]
                paragraph._p.style = self._cell_style  # looking a style up by name takes a millisecond
                if place in listing.numeric:
                    paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
                    if "–" in text and len(text) * _DIGIT + _PADDING > widths[place] + 1:
                        text = text.replace(" (", "\n(")  # or the line breaks at the interval's dash
                paragraph.add_run(printable(text))
                if at < count <= _MOST_UNDIVIDED_ROWS or not at:
                    paragraph.paragraph_format.keep_with_next = True
        self._follows_table = True


def _column_widths(listing: Listing) -> list[float]:
    """As a browser would: each column has room for its longest word, and those with longer texts share the rest."""
    columns = list(zip(listing.header, *listing.rows, strict=True))
    words = [max(len(word) for text in column for word in text.split(" ")) for column in columns]
    texts = [max(map(len, column)) for column in columns]
    character = np.where(np.isin(range(len(columns)), listing.numeric), _DIGIT, _LETTER)
    least = np.minimum(words, 32) * character + _PADDING + _LETTER
    wanted = np.maximum(np.array(texts) * character + _PADDING, least)
    widths = least + (wanted - least) * np.clip((WIDTH - least.sum()) / max((wanted - least).sum(), 1), 0, 1)
    return list(widths * WIDTH / widths.sum())


def _fill_caption(paragraph: WordParagraph, noun: str, item: Listing | Figure) -> None:
    """The number is a field, so Word renumbers it when it is pasted into a paper."""
    paragraph.add_run(f"{noun} ")
    _add_field(paragraph, f"SEQ {noun} \\* ARABIC", str(item.number))
    paragraph.add_run(printable(f". {item.title}. "))
    for run in paragraph.runs:
        run.bold = True
    paragraph.add_run(printable(item.caption))


def _add_field(paragraph: WordParagraph, instruction: str, value: str) -> None:
    begin, separate, end = (element("fldChar", fldCharType=kind) for kind in ("begin", "separate", "end"))
    for part in (begin, element("instrText", instruction), separate, element("t", value), end):
        paragraph.add_run().element.append(part)
