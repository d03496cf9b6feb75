"""The formats of a report."""

from collections.abc import Generator

from lvqstudio.report.document import Report
from lvqstudio.report.writers.html_file import html_steps
from lvqstudio.report.writers.pdf_file import pdf_steps
from lvqstudio.report.writers.word_file import word_steps

FORMATS = {".pdf": "PDF document", ".docx": "Word document", ".html": "Web page"}
_WRITERS = {".pdf": pdf_steps, ".docx": word_steps, ".html": html_steps}


def render_report(report: Report, suffix: str) -> Generator[float, None, bytes]:
    """The file's content, in short steps for the GUI thread. Each yields the share done; close it to cancel."""
    return _WRITERS[suffix](report)
