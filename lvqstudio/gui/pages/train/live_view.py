"""The plots of a training, live or finished."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QWidget

from lvqstudio.analysis.projection.som_grids import U_MATRIX_HELP, overview
from lvqstudio.analysis.prototypes.ranking import importance_help
from lvqstudio.analysis.runs.monitoring import Curves, TrainingView
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.gui.pages.results.matrix_view import MATRIX_HELP
from lvqstudio.gui.pages.train.replay_bar import ReplayBar
from lvqstudio.gui.services import Services
from lvqstudio.gui.widgets.basics import card, column, holder, label, split
from lvqstudio.gui.widgets.plot_card import PlotCard
from lvqstudio.plots.charts.bars_plot import BarsPlot
from lvqstudio.plots.charts.confusion_plot import ConfusionPlot
from lvqstudio.plots.charts.replayed_plot import ReplayedPlot
from lvqstudio.plots.maps.lattice_plot import LatticePlot
from lvqstudio.plots.maps.projection_plot import ProjectionPlot

_MAP_HELP = (
    "The rows and the prototypes, on the plane where the classes lie farthest apart. The model sees more "
    "directions than these two, so a row can look nearer to a prototype than it is. Long tables show a sample."
)
_ERROR_HELP = (
    "The share of rows that are misclassified. The held-out line follows the test file, or else the "
    "first fold, which trains alongside; with few rows it is jumpy."
)
_COST = "Cost", "A smooth measure of the mistakes: it falls as rows lie more clearly on the right side of a border."
_MAP_COST = "Quantisation error", "How far a row lies from its nearest unit, on average. It falls as the map unfolds."
_RATE = "Learning rate", "The share of the way to a row that a prototype moves."
_STEP = "Step size", "How far the model moved in each epoch. This method chooses its own learning rate."


class LiveView(QWidget):
    def build(self, services: Services) -> Iterator[None]:
        self.map, self.matrix, self.relevances = ProjectionPlot(), ConfusionPlot(), BarsPlot()
        yield
        self.errors = ReplayedPlot("Error rate (%)", ["training", "held out"])
        self.cost, self.rate = ReplayedPlot("Cost", from_zero=False), ReplayedPlot("Rate")
        yield
        self.grid, self.replay = LatticePlot(), ReplayBar(services.jobs)
        self.replay.moved.connect(self._show_frame)
        self._epoch: float | None = None
        self._stepwise, self._is_map = True, False  # what the curves are titled for
        self.matrix.most_numbered_classes = 12  # more would be too small to read here, and slow to draw
        self.picture: TrainingView | None = None
        self._evaluation: Evaluation | None = None
        self._map = PlotCard(services, self.map, "Map", _MAP_HELP)
        self._grid = PlotCard(services, self.grid, "Grid", U_MATRIX_HELP)
        self._matrix = PlotCard(services, self.matrix, "Confusion matrix", MATRIX_HELP)
        self._relevances = PlotCard(services, self.relevances, "Importance", importance_help())
        self._errors = PlotCard(services, self.errors, "Error rate", _ERROR_HELP)
        self._cost = PlotCard(services, self.cost, *_COST)
        self._rate = PlotCard(services, self.rate, *_RATE)
        yield
        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        beside = split(down, (self._grid, 6), (self._matrix, 5), (self._relevances, 4))
        self._curves = split(across, (self._errors, 7), (self._cost, 5), (self._rate, 5))
        above = holder(column(split(across, (self._map, 7), (beside, 5)), self.replay, spacing=6))
        self.idle = label(wrap=True)
        self._idle = card(self.idle)
        box = column(split(down, (above, 8), (self._curves, 3)), self._idle)
        box.setStretch(0, 1)
        self.setLayout(box)
        self._waiting: dict[PlotCard, tuple[Callable[[], None], str]] = {}
        self._timer = QTimer(self, interval=2, singleShot=True)
        self._timer.timeout.connect(self._draw_next)
        self.clear("")

    def clear(self, hint: str, has_classes: bool = True) -> None:
        self.picture = None
        self._arrange(has_classes, is_map=not has_classes, has_epochs=True)
        self._grid.set_caption("")
        self._waiting.clear()
        self.map.forget_trails()
        self._map.show_instead(hint or " ")
        self._map.set_caption("")
        self._relevances.set_caption("")
        for each in (self._grid, self._relevances, self._errors, self._cost, self._rate):
            each.show_instead(" ")
        self.show_evaluation(None, " ")

    def show_picture(self, picture: TrainingView) -> None:
        if picture is self.picture:
            return
        earlier, self.picture, curves = self.picture, picture, picture.curves
        if earlier and earlier.width != picture.width:  # Automatic has dropped columns
            self.map.forget_trails()
        self._arrange(len(picture.classes) > 1, picture.grid is not None, bool(len(picture.map.prototypes)))
        if picture.stepwise != self._stepwise:
            self._stepwise = picture.stepwise
            self._rate.retitle(*(_RATE if picture.stepwise else _STEP))
            self.rate.label("left", "Rate" if picture.stepwise else "Step")
        self._later(self._map, partial(self._draw_map, picture))
        if picture.grid:
            self._later(self._grid, partial(self._draw_grid, picture))
        self._relevances.setVisible(bool(picture.importance_key))
        instead = "" if picture.importance else picture.importance_key
        self._later(self._relevances, partial(self._draw_importance, picture), instead)
        if not (earlier and earlier.curves is curves):
            self._show_curves(curves)

    def show_instead_of_curves(self, text: str) -> None:
        """Until the next picture. Without a text, nothing changes."""
        self.idle.setText(text)
        if text:
            self._idle.show()
            self._curves.hide()
            self.replay.hide()

    def mark(self, epoch: float | None) -> None:
        self._epoch = epoch
        for plot in (self.errors, self.cost, self.rate):
            plot.mark(epoch)

    def _show_frame(self, picture: TrainingView, epoch: float | None) -> None:
        if self._epoch is None or (epoch is not None and epoch < self._epoch):
            self.map.forget_trails()
        self.show_picture(picture)
        self.mark(epoch)

    def _arrange(self, has_classes: bool, is_map: bool, has_epochs: bool) -> None:
        for part, shown in (
            (self._matrix, has_classes),
            (self._errors, has_classes),
            (self._grid, is_map),
            (self._curves, has_epochs),
            (self.replay, has_epochs),
            (self._idle, False),
        ):
            part.setVisible(shown)
        if is_map:
            self._relevances.hide()
        if is_map != self._is_map:
            self._is_map = is_map
            self._cost.retitle(*(_MAP_COST if is_map else _COST))
            self.cost.label("left", "Distance" if is_map else "Cost")

    def _show_curves(self, curves: Curves) -> None:
        errors = 100 * curves.training_error, 100 * curves.held_out_error
        for figure, plot, values in (
            (self._errors, self.errors, errors),
            (self._cost, self.cost, (curves.cost,)),
            (self._rate, self.rate, (curves.learning_rate,)),
        ):
            instead = "" if len(curves.epochs) else "Shown once a method is chosen."
            self._later(figure, partial(plot.show_values, curves.epochs, *values), instead)

    def show_evaluation(self, evaluation: Evaluation | None, otherwise: str) -> None:
        if evaluation is None or evaluation is not self._evaluation:
            self._evaluation = evaluation
            self._later(self._matrix, partial(self.matrix.show_evaluation, evaluation), "" if evaluation else otherwise)

    def _draw_map(self, picture: TrainingView) -> None:
        self.map.show_projection(picture.map, picture.classes)
        caption = picture.map.key
        if picture.map.regions:
            caption += f" The regions match the model for {100 * picture.map.agreement:.0f} % of rows."
        self._map.set_caption(caption)

    def _draw_importance(self, picture: TrainingView) -> None:
        if picture.importance:
            self.relevances.show_bars(picture.importance)
        self._relevances.set_caption(picture.importance_key if picture.importance else "")

    def _draw_grid(self, picture: TrainingView) -> None:
        assert picture.grid
        drawn = overview(picture.grid, picture.map.prototype_labels, picture.classes)
        self.grid.show_grid(drawn)
        self._grid.set_caption(drawn.caption)

    def _later(self, card: PlotCard, draw: Callable[[], None], instead: str = "") -> None:
        """Plots are drawn one at a time, so that the window answers the user in between."""
        self._waiting[card] = draw, instead
        if not self._timer.isActive():
            self._timer.start()

    def _draw_next(self) -> None:
        if self._waiting:
            card = next(iter(self._waiting))
            draw, instead = self._waiting.pop(card)
            draw()
            card.show_instead(instead)
        if self._waiting:
            self._timer.start()
