"""An empty Word document with the report's page and styles, so that an author can restyle all of it at once."""

from datetime import UTC, datetime

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Emu, Length, Mm, Pt, RGBColor

from lvqstudio.report.document import WIDTH

TABLE_STYLE = "Report Table"
_INK, _GREY, _BLUE = "14181D", "48525E", "1B66AD"
# Name: size, bold, colour, and the space above and below, in points.
_PARAGRAPH_STYLES = {
    "Normal": (9.5, False, _INK, 0, 5),
    "Title": (16.5, True, _INK, 0, 6),
    "Heading 1": (13.5, True, _BLUE, 14, 4),
    "Heading 2": (10.5, True, _INK, 10, 3),
    "Heading 3": (9.5, True, _GREY, 8, 3),
    "Headline": (11, True, _INK, 0, 4),
    "Caution": (9.5, False, _INK, 2, 5),
    "Note": (8, False, _GREY, 0, 3),
    "Caption": (8, False, _INK, 8, 4),
    "Figure": (8, False, _INK, 6, 0),
    "Table Text": (8, False, _INK, 2, 2),
    "Footer": (8, False, _GREY, 0, 0),
}


def length(pixels: float) -> Length:
    return Emu(round(pixels * Pt(72) / 96))


def element(name: str, inside: str = "", **attributes: object) -> BaseOxmlElement:
    """For what python-docx has no call. Only our own constants go in here, never a user's text."""
    written = " ".join(f'w:{key}="{value}"' for key, value in attributes.items())
    return parse_xml(f"<w:{name} {nsdecls('w')} {written}>{inside}</w:{name}>")


def empty_document(title: str) -> Document:
    document = docx.Document()
    page, properties = document.sections[0], document.core_properties
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = Emu((Mm(210) - length(WIDTH)) // 2)
    page.top_margin, page.bottom_margin, page.footer_distance = Mm(16), Mm(18), Mm(9)
    properties.title, properties.author, properties.comments = title[:255], "", ""
    properties.created = properties.modified = datetime.now(UTC)
    for setting in document.settings.element.iter(qn("w:compatSetting")):
        if setting.get(qn("w:name")) == "compatibilityMode":
            setting.set(qn("w:val"), "15")  # or Word opens it as a file of an old version
    for language in document.styles.element.iter(qn("w:lang")):
        language.set(qn("w:val"), "en-GB")
    _add_paragraph_styles(document)
    _add_table_style(document)
    return document


def _add_paragraph_styles(document: Document) -> None:
    styles = document.styles
    for name, (size, bold, colour, above, below) in _PARAGRAPH_STYLES.items():
        if name not in styles:
            styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
        style = styles[name]
        style.element.get_or_add_rPr().clear()  # the template's theme font would overrule ours
        style.font.name, style.font.size, style.font.bold = "Arial", Pt(size), bold or None
        style.font.color.rgb = RGBColor.from_string(colour)
        if name == "Caution":
            style.element.get_or_add_pPr().append(element("shd", val="clear", color="auto", fill="FCF1D6"))
        layout = style.paragraph_format
        layout.space_before, layout.space_after, layout.line_spacing = Pt(above), Pt(below), 1.05


def _add_table_style(document: Document) -> None:
    style = document.styles.add_style(TABLE_STYLE, WD_STYLE_TYPE.TABLE)
    style.base_style = document.styles["Normal Table"]
    rules = (("top", _GREY), ("bottom", _GREY), ("insideH", "D3D9E0"))
    borders = "".join(f'<w:{side} w:val="single" w:sz="4" w:color="{colour}"/>' for side, colour in rules)
    style.element.append(element("tblPr", f"<w:tblBorders>{borders}</w:tblBorders>"))
    header = '<w:rPr><w:b/></w:rPr><w:tcPr><w:shd w:val="clear" w:color="auto" w:fill="F4F6F9"/></w:tcPr>'
    style.element.append(element("tblStylePr", header, type="firstRow"))
