"""The classes with their sizes, which can be left out, merged, named and put in order."""

from PySide6.QtCore import QPointF, QRect, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QFrame, QInputDialog, QTableView

from lvqstudio.analysis.overview import Overview
from lvqstudio.data.preparation.steps import LeaveOutClasses, MergeLabels
from lvqstudio.data.summary.columns import ClassBalance
from lvqstudio.gui.pages.data.editing import Editing
from lvqstudio.gui.pages.data.step_dialog import ask
from lvqstudio.gui.pages.data.values_dialog import ValuesDialog
from lvqstudio.gui.services import Services
from lvqstudio.gui.widgets.basics import STRETCH, ElidedLabel, button, column, row
from lvqstudio.gui.widgets.table_cells import CellPainter
from lvqstudio.gui.widgets.table_view import TableView
from lvqstudio.plots.marks import Mark, marks

_SHARE_COLUMN, _NUMBER_WIDTH = 2, 52


class _ShareBars(CellPainter):
    def __init__(self, view: TableView) -> None:
        super().__init__(view)
        self.bars: list[tuple[Mark | None, float]] = []

    def adorn(self, painter: QPainter, box: QRect, row: int, at: int) -> None:
        mark, length = self.bars[row]
        if at != _SHARE_COLUMN or mark is None:
            return
        mark.paint(painter, QPointF(box.left() + 14, box.top() + box.height() / 2), 10)
        bar = QRectF(box).adjusted(26, 5, -_NUMBER_WIDTH, -5)
        bar.setWidth(max(bar.width(), 0) * length)
        painter.fillRect(bar, mark.colour())


class ClassList(QFrame):
    def __init__(self, services: Services, editing: Editing) -> None:
        super().__init__()
        self.setObjectName("card")
        self._services, self._editing = services, editing
        self._balance: ClassBalance | None = None
        self._class_name = ""
        self.view = TableView(services, "Classes", number_format=".1f")
        self.view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.view.horizontalHeader().setStretchLastSection(True)
        self._bars = self.view.cell_painter = _ShareBars(self.view)
        self.leave_button = button("Leave out", self._leave_out, "Remove the rows of the selected classes.")
        self.merge_button = button("Merge…", self._merge, "Give the selected classes one name.")
        self.name_button = button("Name and order…", self._name, "Give the classes names, and put them in order.")
        buttons = self.name_button, self.merge_button, self.leave_button, self.view.more
        heading = row(ElidedLabel("Classes", bold=True), STRETCH, *buttons, spacing=4)
        self.setLayout(column(heading, self.view, margin=8, spacing=4))
        self.view.selectionModel().selectionChanged.connect(self._refresh)
        self.view.cells.modelReset.connect(self._refresh)

    def show_classes(self, overview: Overview, class_name: str) -> None:
        self._balance, self._class_name = overview.balance, class_name
        if balance := overview.balance:
            present = [name for name, count in zip(balance.classes, balance.counts, strict=True) if count]
            styles, largest = dict(zip(present, marks(present), strict=True)), max(balance.shares, default=0) or 1
            shares = zip(balance.classes, balance.shares, strict=True)
            self._bars.bars = [(styles.get(name), share / largest) for name, share in shares]
        self.view.show_table(overview.classes())
        self.setVisible(balance is not None)

    def _selected(self) -> tuple[str, ...]:
        return tuple(self._balance.classes[at] for at in self.view.selected_rows()) if self._balance else ()

    def _refresh(self) -> None:
        self.leave_button.setEnabled(bool(self._selected()))
        self.merge_button.setEnabled(len(self._selected()) > 1)

    def _leave_out(self) -> None:
        self.view.setFocus()  # the buttons are about to be greyed out
        self._editing.apply(LeaveOutClasses(self._selected()))

    def _name(self) -> None:
        ask(ValuesDialog, self, self._services, self._editing, [self._class_name])

    def _merge(self) -> None:
        self.view.setFocus()
        labels = self._selected()
        offered = [" + ".join(labels), *labels]
        name, accepted = QInputDialog.getItem(self, "Merge classes", "Choose or type the merged class's name:", offered)
        if accepted:
            self._editing.apply(MergeLabels(self._class_name, labels, name.strip()))
