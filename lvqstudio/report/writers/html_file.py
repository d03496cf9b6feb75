"""A report as one HTML file, with no scripts and nothing to fetch."""

from base64 import b64encode
from collections.abc import Generator

from lvqstudio.plots.pictures import Paper
from lvqstudio.report.document import Report
from lvqstudio.report.views import draw_figures
from lvqstudio.report.writers.markup import markup, resource


def html_steps(report: Report) -> Generator[float, None, bytes]:
    drawings = yield from draw_figures(report, lambda view: b64encode(Paper(view).file_content(".svg")).decode())
    return markup("page", report, drawings, resource("text.css") + resource("browser.css")).encode()
