"""A report as a Word file. The figures are drawn on the GUI thread, and the rest is done beside it."""

from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor, wait

from PySide6.QtCore import QBuffer, QSizeF
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from lvqstudio.plots.pictures import Paper
from lvqstudio.report.document import Figure, Report
from lvqstudio.report.views import draw_figures, zoom_of
from lvqstudio.report.writers.pages import room_for_summary

_TURN = 0.02  # seconds
_RESOLUTION = 320  # journals ask for at least 300 dots an inch


def word_steps(report: Report) -> Generator[float, None, bytes]:
    pool = ThreadPoolExecutor(1)
    try:
        scale = yield from room_for_summary(report)  # as in the PDF, whose text takes a little more room
        pictures = yield from draw_figures(report, lambda view: pool.submit(_png, _image(view)))
        content = pool.submit(_assemble, report, pictures, scale)
        while not wait([content], _TURN).done:
            yield 1.0
        return content.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _image(view: QWidget) -> QImage:
    paper = Paper(view)
    paper.inches, paper.resolution = QSizeF(view.size()) / zoom_of(view) / 96, _RESOLUTION
    return paper.image()


def _png(image: QImage) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def _assemble(report: Report, pictures: dict[Figure, Future[bytes]], scale: float) -> bytes:
    from lvqstudio.report.writers.word_document import word_document  # python-docx is slow to import

    return word_document(report, {figure: png.result() for figure, png in pictures.items()}, scale)
