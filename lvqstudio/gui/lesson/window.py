"""How does it work? Kohonen's rules, one row at a time."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSettings, QSize, Qt
from PySide6.QtGui import QCloseEvent, QKeySequence, QPalette, QShortcut
from PySide6.QtWidgets import QMainWindow

from lvqstudio.analysis.lesson.scenes import EXAMPLES, Scene, table_scene
from lvqstudio.analysis.lesson.slides import Slide
from lvqstudio.analysis.lesson.steps import Lesson
from lvqstudio.analysis.lesson.words import for_wrapping
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats
from lvqstudio.errors import InputError
from lvqstudio.gui.background.jobs import Jobs
from lvqstudio.gui.dialogs import Dialogs
from lvqstudio.gui.faults import show_error
from lvqstudio.gui.lesson.canvas import Canvas
from lvqstudio.gui.lesson.fitted_label import FittedLabel
from lvqstudio.gui.lesson.forms import OPEN_TABLE, RowsForm, RuleForm
from lvqstudio.gui.lesson.player import Player
from lvqstudio.gui.lesson.transport import Transport
from lvqstudio.gui.services import NAME, SAVING, Services
from lvqstudio.gui.widgets.banner import Banner
from lvqstudio.gui.widgets.basics import STRETCH, button, card, column, holder, polishing, row, scrolling, split
from lvqstudio.gui.widgets.plot_card import PlotCard
from lvqstudio.gui.widgets.status_bar import StatusBar
from lvqstudio.plots.legend import Legend
from lvqstudio.plots.lesson.network_plot import NetworkPlot

_PLANE_HELP = (
    "Small markers are rows and large ones prototypes; the grey band is the window. Drag a prototype to place it. "
    "By keyboard, Ctrl and the arrow keys move a cross on the picture, and Enter draws, picks up or puts down."
)
_NETWORK_HELP = "Each unit is a prototype, whose values are the weights of its connections. The nearest unit wins."
_CUT = "Distances use all {:,} inputs. Regions and window are those on the plane through the {}."


class LessonWindow(QMainWindow):
    scene: Scene

    def __init__(self, preferences: QSettings, open_table: Callable[[], Table | None]) -> None:
        super().__init__()
        self.setWindowTitle(f"How it works – {NAME}")
        self._open_table, self._source = open_table, ""
        self.services = Services(Jobs(self), Dialogs(self, preferences), preferences, Banner(closable=True))

    def build(self) -> Iterator[None]:
        services = self.services
        self.player = Player(self, services.jobs)
        self.rows, self.rule = RowsForm(lambda: self._edit(self.scene.cleared())), RuleForm()
        self.canvas, self.network, self._legend = Canvas(), NetworkPlot(), Legend()
        self.sentence = FittedLabel("What happened, and why", lines=2, wrap=True)
        self.formulas = FittedLabel("The rule, with its numbers", lines=4)
        self.transport, self.status = Transport(self.player), StatusBar(services.jobs)
        yield
        self._lay_out()
        yield from polishing(self)
        services.jobs.failed.connect(self._fail)
        self.status.cancel.clicked.connect(self.transport.pause)
        self.player.shown.connect(self._show)
        self.rows.source.textActivated.connect(self.choose)
        self.rows.viewed.connect(lambda inputs: self._edit(self.scene.along(inputs), restart=False))
        self.rows.eraser.toggled.connect(partial(setattr, self.canvas, "erasing"))
        self.rule.changed.connect(lambda restart: self._edit(self.scene, restart))
        self.canvas.touched.connect(self._touch)
        self.canvas.dragged.connect(self._drag)
        QShortcut(QKeySequence.StandardKey.Close, self).activated.connect(self.close)

    def choose(self, source: str = next(iter(EXAMPLES))) -> None:
        """The list keeps the name of the scene in view until the new one is ready."""
        self.rows.source.setCurrentText(self._source)
        self.services.jobs.cancel("table")
        if source != OPEN_TABLE:
            self._begin(source, EXAMPLES[source]())
        elif (table := self._open_table()) is None:
            self.services.banner.say("No table is open. Open one in the main window, then choose it here again.")
        else:
            title = f"Encoding {table.name}"
            self.services.jobs.start("table", partial(table_scene, table), partial(self._begin, source), title)

    def closeEvent(self, _event: QCloseEvent) -> None:
        """It is only hidden, so that a drawing is not lost."""
        self.transport.pause()

    def shut_down(self) -> None:
        self.close()
        self.services.jobs.shut_down(finishing=SAVING)
        self.deleteLater()

    def _lay_out(self) -> None:
        self.plane = PlotCard(self.services, holder(column(self.canvas, self._legend, spacing=0)), "Plane", _PLANE_HELP)
        self.canvas.setAccessibleName("Rows and prototypes on a plane")
        self.units = PlotCard(self.services, self.network, "The same as a network", _NETWORK_HELP)
        pictures = split(Qt.Orientation.Horizontal, (self.plane, 13), (self.units, 7))
        self.formulas.setForegroundRole(QPalette.ColorRole.Link)
        words = card(self.sentence, self.formulas)
        self._side = side = scrolling(holder(column(self.rows, self.rule, STRETCH, margin=4, spacing=16)))
        side.setFixedWidth(self.fontMetrics().horizontalAdvance("Prototypes per class") + 140)
        full = button("Full screen", self._toggle_full_screen, "Fill the screen, without the settings (F11).")
        full.setShortcut(QKeySequence("F11"))
        stage = split(Qt.Orientation.Vertical, (pictures, 7), (words, 3))
        box = row(side, column(self.services.banner, stage, row(self.transport, full)))
        box.setContentsMargins(8, 8, 8, 0)
        self.setCentralWidget(holder(box))
        self.setStatusBar(self.status)
        self.status.summary.setText("→ next row   ← back   N next move   P play   End finish the epoch   Home reset")
        self.resize((self.screen().availableSize() * 0.94).boundedTo(QSize(1360, 840)))

    def _toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)
        self._side.setVisible(not self.isFullScreen())

    def _begin(self, source: str, scene: Scene) -> None:
        self._source = source
        self.rows.source.setCurrentText(source)
        self.rows.start_afresh(scene)
        self.rule.start_afresh(scene)
        self.canvas.let_go()
        self._edit(scene)
        self.canvas.setFocus()

    def _edit(self, scene: Scene, restart: bool = True) -> None:
        self.scene = scene
        self.rows.show_scene(scene)
        self.services.banner.say("")
        self.player.teach(Lesson(scene, self.rule.rule, self.rule.settings()), restart)

    def _touch(self, place: Floats, reach: float) -> None:
        scene, pen = self.scene, self.rows.pen.currentIndex()
        if not scene.drawable:  # the picture is still that of the scene before
            return
        try:
            edited = scene.without_points(place, reach) if self.canvas.erasing else scene.with_point(place, pen)
        except InputError as error:
            self._fail(error)
        else:
            if edited is not scene:
                self._edit(edited)

    def _drag(self, prototype: int, place: Floats) -> None:
        slide = self.canvas.slide
        if slide and slide.scene.rows is self.scene.rows and prototype < len(slide.codebook):
            self._edit(self.scene.with_prototype(slide.codebook, prototype, place))

    def _show(self, slide: Slide) -> None:
        self.scene = replace(self.scene, start=slide.scene.start)
        self.canvas.show_slide(slide)
        self.network.show_slide(slide)
        self._legend.show_classes(slide.scene.classes, sorted(set(slide.codebook.labels.tolist())))
        self.sentence.write(slide.sentence)
        self.formulas.write("\n".join(slide.formulas))
        self.transport.setEnabled(slide.ready)
        self.plane.retitle(slide.status or "The sheet", _PLANE_HELP)
        width = len(slide.scene.inputs)
        band = "The grey band is the window." if self.player.lesson.has_window else ""
        key = _CUT.format(width, "row" if slide.step else "mean") if width > 2 else band
        # On screen, these are under both pictures.
        worked = [slide.sentence, *map(for_wrapping, slide.formulas)] if slide.step else []
        self.plane.set_caption(key, "\n".join([*worked, key]))
        self.units.set_caption("", "\n".join(worked))

    def _fail(self, error: Exception) -> None:
        self.transport.pause()
        show_error(self.services.banner, error)
