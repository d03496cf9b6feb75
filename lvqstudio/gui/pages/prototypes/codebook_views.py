"""The prototypes all together: as a table, as profiles, and two side by side."""

from PySide6.QtCore import QSignalBlocker, QStringListModel
from PySide6.QtWidgets import QStackedWidget, QTableView

from lvqstudio.analysis.prototypes.profiles import Profiles, Shape, natural_shape, profiles
from lvqstudio.analysis.prototypes.summaries import PrototypeSummaries
from lvqstudio.gui.pages.prototypes.view import PrototypesView
from lvqstudio.gui.services import Services
from lvqstudio.gui.widgets.basics import STRETCH, ElidedLabel, card, column, combo, label, row
from lvqstudio.gui.widgets.plot_card import PlotCard
from lvqstudio.gui.widgets.table_view import TableView
from lvqstudio.plots.charts.bars_plot import BarsPlot
from lvqstudio.plots.prototypes.channel_plot import ChannelPlot
from lvqstudio.plots.prototypes.grid_plots import Gallery
from lvqstudio.plots.prototypes.profile_plot import ProfilePlot

_SHAPES = {
    Shape.AXES: "Parallel coordinates",
    Shape.CURVES: "Curves",
    Shape.DEPARTURES: "Mean-centred curves",
    Shape.IMAGES: "Images",
}


class CodebookView(PrototypesView):
    help_topic = "prototypes.md#table-profiles-and-difference"

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.table = TableView(services, "Codebook", number_format=".4g")
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.table.clicked.connect(lambda index: self.prototype_chosen.emit(self.table.cells.order[index.row()]))
        key = ElidedLabel("Red is above the typical row and blue below it. Click a heading to sort.", muted=True)
        self.setLayout(column(card(row(ElidedLabel("Codebook", bold=True), STRETCH, key, self.table.more), self.table)))

    def show_model(self, summaries: PrototypeSummaries) -> None:
        self._services.jobs.start(
            "codebook", lambda _: summaries.table(), lambda result: self.table.show_table(*result)
        )


class ProfilesView(PrototypesView):
    help_topic = "prototypes.md#table-profiles-and-difference"

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.profiles: Profiles | None = None
        self._chosen_shape: Shape | None = None
        self._chosen_for: object = None  # the encoding for which the user chose it
        self.shape = combo("Picture", "How the prototypes are drawn. It is chosen to suit the columns.")
        self.shape.setMinimumContentsLength(18)
        for shape, name in _SHAPES.items():
            self.shape.addItem(name, shape)
        self.shape.activated.connect(self._choose)
        self.lines, self.gallery, self._stack = ProfilePlot(), Gallery(), QStackedWidget()
        self.curves, self._shape_name = ChannelPlot(), label("Draw as", muted=True)
        for view in (self.lines, self.gallery, self.curves):
            self._stack.addWidget(view)
        self.gallery.image_chosen.connect(self.prototype_chosen)
        help = "One line or image for each prototype. The selected one stands out."
        self._figure = PlotCard(services, self._stack, "Profiles", help, self._shape_name, self.shape)
        self.setLayout(column(self._figure))

    def _choose(self) -> None:
        if self.summaries:
            self._chosen_shape, self._chosen_for = self.shape.currentData(), self.summaries.model.encoding
            self.show_model(self.summaries)

    def show_model(self, summaries: PrototypeSummaries) -> None:
        self.profiles, encoding = None, summaries.model.encoding
        for control in (self._shape_name, self.shape):
            control.setVisible(encoding.kind.has_columns)
        if not encoding.kind.is_vector:
            self._services.jobs.cancel("profiles")
            self._stack.setCurrentWidget(self.curves)
            return
        shape, run = self._chosen_shape if self._chosen_for is encoding else None, self.run
        self._services.jobs.start(
            "profiles", lambda _: profiles(summaries, shape or natural_shape(summaries), run), self._show_profiles
        )

    def _show_profiles(self, result: Profiles) -> None:
        assert self.summaries
        self.profiles = result
        self.shape.setCurrentIndex(self.shape.findData(result.shape))
        self._stack.setCurrentWidget(self.gallery if result.shape is Shape.IMAGES else self.lines)
        self._figure.set_caption(result.caption)
        self.show_prototype(self.summaries)

    def show_prototype(self, summaries: PrototypeSummaries) -> None:
        model = summaries.model
        if curves := summaries.overview(self.prototype):
            self.curves.show_curves(curves)
            self._figure.set_caption(curves.caption)
        elif self.profiles and self.profiles.shape is Shape.IMAGES:
            self.gallery.show_images(self.profiles.values, model.names, self.prototype)
        elif self.profiles:
            self.lines.show_profiles(self.profiles, model.codebook.labels, model.classes, self.prototype)


class DifferenceView(PrototypesView):
    help_topic = "prototypes.md#table-profiles-and-difference"

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.bars, self._names, self._first = BarsPlot(), QStringListModel(self), ElidedLabel()
        self.other = combo("The other prototype", "At first it is the main rival.")
        self.other.setMinimumContentsLength(18)
        self.other.setModel(self._names)
        self.other.currentIndexChanged.connect(self._draw)
        self._figure = PlotCard(services, self.bars, "Difference", "", self._first, self.other)
        self.setLayout(column(self._figure))

    def show_prototype(self, summaries: PrototypeSummaries) -> None:
        prototype = self.prototype
        with QSignalBlocker(self.other):
            self._names.setStringList([])  # they may be another model's

        def work(_progress: object) -> int:
            rival = summaries.rival(prototype) or 0
            summaries.difference(prototype, rival)  # what it needs is cached now, so the GUI thread can draw any other
            return rival

        self._services.jobs.start("difference", work, self._start_with)

    def _start_with(self, rival: int) -> None:
        assert self.summaries
        names = self.summaries.model.names
        with QSignalBlocker(self.other):
            self._names.setStringList(list(names))
            self.other.setCurrentIndex(rival)
        self._figure.set_caption(self.summaries.difference_key)
        self._first.setText(f"{names[self.prototype]} against")
        self._draw()

    def _draw(self) -> None:
        if self.summaries:
            self.bars.show_bars(self.summaries.difference(self.prototype, self.other.currentIndex()))
