"""Two runs replayed side by side, in step, in a window of their own."""

from functools import partial

from PySide6.QtCore import QObject, QSize, Qt, Signal
from PySide6.QtWidgets import QDialog, QMenu, QPushButton, QWidget

from lvqstudio.analysis.runs.paired_replay import PairedReplay, can_pair, paired_replay
from lvqstudio.catalogue.settings import STARTS
from lvqstudio.gui.pages.train.play_bar import PlayBar
from lvqstudio.gui.services import NAME, Services
from lvqstudio.gui.session import Session
from lvqstudio.gui.widgets.basics import column, holder, literal, row, split
from lvqstudio.gui.widgets.plot_card import PlotCard
from lvqstudio.plots.charts.replayed_plot import ReplayedPlot
from lvqstudio.plots.maps.projection_plot import ProjectionPlot
from lvqstudio.study.project import Entry

_KEY = "side by side"
_MAP_HELP = (
    "Both maps show the same rows on the same plane: that where the classes lie farthest apart under the plain "
    "distance, in the columns that both runs use. The models see more directions than these two."
)
_ERROR_HELP = "The share of the training rows that are misclassified. It says nothing about new rows."
_SLIDER_HELP = "Go through both trainings, epoch by epoch. The one that ends first stays at its end."


class SideBySide(QObject):
    """Offers the other runs in a button's menu, while there are any, and opens the window."""

    failed = Signal(Exception)

    def __init__(self, page: QWidget, services: Services, session: Session, opener: QPushButton) -> None:
        super().__init__(page)
        self._page, self._services, self._session, self._opener = page, services, session, opener
        self.menu = QMenu(opener)
        self.window: PairWindow | None = None
        opener.setMenu(self.menu)
        session.runs_changed.connect(self._offer)
        session.selection_changed.connect(self._offer)
        self._offer()

    def _offer(self) -> None:
        self.menu.clear()
        first = self._session.selected
        for second in self._session.entries:
            if first and first.run and second.run and can_pair(first.run, second.run):
                self.menu.addAction(literal(second.name), partial(self._prepare, first, second))
        self._opener.setVisible(not self.menu.isEmpty())

    def _prepare(self, first: Entry, second: Entry) -> None:
        assert first.run and second.run
        work, show = partial(paired_replay, first.run, second.run), partial(self._show, (first, second))
        self._services.jobs.start(_KEY, work, show, "Preparing the replay", self.failed.emit)

    def _show(self, entries: tuple[Entry, Entry], replay: PairedReplay) -> None:
        if self.window:
            self.window.close()
        self.window = PairWindow(self._page, self._services, entries, replay)
        self.window.finished.connect(self._forget)
        self.window.show()
        self.window.bar.toggle()

    def _forget(self) -> None:
        if self.window:
            self.window.deleteLater()
        self.window = None


class PairWindow(QDialog):
    def __init__(self, parent: QWidget, services: Services, entries: tuple[Entry, Entry], replay: PairedReplay) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Side by side – {NAME}")
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        self._replay, self._shown = replay, [-1, -1]
        self.maps = ProjectionPlot(), ProjectionPlot()
        self.cards = [
            PlotCard(services, plot, f"{entry.name}{_settings(entry)}", _MAP_HELP)
            for plot, entry in zip(self.maps, entries, strict=True)
        ]
        self.errors, self.bar = ReplayedPlot("Error rate (%)", [each.name for each in entries]), PlayBar(_SLIDER_HELP)
        epochs = replay.epochs
        errors = (100 * track.errors[[track.position(epoch) for epoch in epochs]] for track in replay.tracks)
        self.errors.show_values(epochs, *errors)
        curves = PlotCard(services, self.errors, "Error rate on the training rows", _ERROR_HELP)
        maps = holder(column(row(*self.cards), self.bar))
        self.setLayout(column(split(Qt.Orientation.Vertical, (maps, 8), (curves, 3)), margin=8))
        curves.setVisible(len(replay.classes) > 1)
        self.bar.set_epochs(epochs.tolist())
        self.bar.slider.valueChanged.connect(self._show_epoch)
        self.bar.slider.setFocus()
        self.resize(parent.window().size() - QSize(40, 40))

    def _show_epoch(self, at: int) -> None:
        epoch = self.bar.epochs[at]
        self.errors.mark(epoch)
        for side, (track, plot, card) in enumerate(zip(self._replay.tracks, self.maps, self.cards, strict=True)):
            position, before = track.position(epoch), self._shown[side]
            if position == before:
                continue
            if position < before:
                plot.forget_trails()
            self._shown[side], view = position, track.maps[position]
            plot.show_projection(view, self._replay.classes)
            caption = f"Epoch {round(track.epochs[position], 2):,g}"
            if len(self._replay.classes) > 1:
                caption += f": {100 * track.errors[position]:.1f} % misclassified"
            if view.regions:
                caption += f". The regions match the model for {100 * view.agreement:.0f} % of rows"
            card.set_caption(f"{caption}.")


def _settings(entry: Entry) -> str:
    """Those that most change how a rule looks at work."""
    assert entry.run and entry.run.recipe
    recipe, settings = entry.run.recipe, entry.run.recipe.settings
    words = {
        "start": "from a given codebook" if recipe.start is not None else f"from {STARTS[settings.start].lower()}",
        "learning_rate": f"rate {settings.learning_rate:g}",
        "window": f"window {settings.window:g}",
    }
    return "".join(f", {text}" for name, text in words.items() if name in recipe.variant.uses)
