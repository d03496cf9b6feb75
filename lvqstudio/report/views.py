"""The plots of a report: new views of plain results, which are never on the screen."""

from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from typing import TypeVar

from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QGraphicsView, QHBoxLayout, QVBoxLayout, QWidget

from lvqstudio.analysis.prototypes.summaries import PrototypeCard
from lvqstudio.plots.legend import Legend
from lvqstudio.plots.prototypes.feature_plot import FeaturePlot
from lvqstudio.report.document import Figure, Report

View = TypeVar("View", bound=QWidget)
Drawing = TypeVar("Drawing")
_LINE_HEIGHT = 12.85  # on paper, where it makes text of about 8 points


def view_factory(kind: Callable[[], View], show: Callable[..., None], *results: object) -> Callable[[], View]:
    """A function that makes the view and shows the results in it. Only the GUI thread may call that."""

    def make() -> View:
        view = kind()
        show(view, *results)
        return view

    return make


def with_legend(make: Callable[[], QWidget], classes: tuple[str, ...]) -> Callable[[], QWidget]:
    """For a view that has no key to its colours, since in the window a list beside it is one."""

    def make_both() -> QWidget:
        both, legend = QWidget(), Legend()
        legend.show_classes(classes)
        layout = QVBoxLayout(both)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(make(), 1)
        layout.addWidget(legend)
        return both

    return make_both


def with_close_up(whole: Callable[[], QWidget], part: Callable[[], QWidget]) -> Callable[[], QWidget]:
    def make_both() -> QWidget:
        both = QWidget()
        layout = QHBoxLayout(both)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(whole(), 5)
        layout.addWidget(part(), 3)
        return both

    return make_both


def show_features(view: FeaturePlot, card: PrototypeCard) -> None:
    view.show_card(card, 0)
    view.current = -1
    view.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)


def zoom_of(view: QWidget) -> float:
    """How many times as large as on paper a figure is laid out."""
    return view.fontMetrics().height() / _LINE_HEIGHT


@contextmanager
def laid_out(figure: Figure) -> Iterator[QWidget]:
    """The view, so large that its text has one size on paper whatever the desktop's font."""
    view, window = figure.view(), QWidget()
    view.setParent(window)
    try:
        font = view.font()
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        view.setFont(font)
        zoom = zoom_of(view)
        window.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        window.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        view.resize(round(figure.width * zoom), round(figure.height * zoom))
        window.resize(view.size())
        window.show()
        yield view
    finally:
        window.deleteLater()
        QCoreApplication.sendPostedEvents(window, QEvent.Type.DeferredDelete)


def draw_figures(report: Report, draw: Callable[[QWidget], Drawing]) -> Generator[float, None, dict[Figure, Drawing]]:
    figures, drawings = report.figures, {}
    for done, figure in enumerate(figures):
        with laid_out(figure) as view:
            yield from settle_layout(view, done / len(figures))
            drawings[figure] = draw(view)
        yield (done + 1) / len(figures)
    return drawings


def settle_layout(view: QWidget, share: float) -> Iterator[float]:
    """Yield `share` between short steps. A pyqtgraph axis learns its width only by being painted."""
    paintings = 2 if view.findChild(QGraphicsView) else 0
    for _ in range(paintings):
        yield share
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        view.grab()
    yield share
    QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
