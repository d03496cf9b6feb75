"""A report as a Word file. The figures are drawn on the GUI thread, and the rest is done beside it."""

from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor, wait

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImage

from lvqstudio.plots.pictures import Paper
from lvqstudio.report.document import Figure, Report
from lvqstudio.report.views import draw_figures

_TURN = 0.02  # seconds


def word_steps(report: Report) -> Generator[float, None, bytes]:
    pool = ThreadPoolExecutor(1)
    try:
        pictures = yield from draw_figures(report, lambda view: pool.submit(_png, Paper(view).image()))
        content = pool.submit(lambda: _assemble(report, {figure: png.result() for figure, png in pictures.items()}))
        while not wait([content], _TURN).done:
            yield 1.0
        return content.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _png(image: QImage) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def _assemble(report: Report, pictures: dict[Figure, bytes]) -> bytes:
    from lvqstudio.report.writers.word_document import word_document  # python-docx is slow to import

    return word_document(report, pictures)
