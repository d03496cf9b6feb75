"""The list of runs. The selected one drives the pages."""

from PySide6.QtCore import QRect, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QFontMetrics, QKeySequence, QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from lvqstudio.gui.session import Session
from lvqstudio.gui.widgets.banner import Banner
from lvqstudio.gui.widgets.basics import STRETCH, column, label, tip
from lvqstudio.gui.widgets.table_cells import Index
from lvqstudio.study.differences import summarise_runs

_DETAILS, _RESULT_COUNT = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1
_MOST_DIFFERENCES = 4
_WRAPPED = Qt.TextFlag.TextWordWrap
_INSET = 7


class _Lines(QStyledItemDelegate):
    """A run's name, over as many lines as it needs, and a line for each detail."""

    def __init__(self, view: QListWidget) -> None:
        super().__init__(view)
        self._view, self._bold = view, label(bold=True).font()

    def _name_height(self, index: Index) -> int:
        room = QRect(0, 0, self._view.viewport().width() - 2 * (_INSET + self._view.spacing()), 0)
        return QFontMetrics(self._bold).boundingRect(room, _WRAPPED, index.data()).height()

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        details = option.fontMetrics.lineSpacing() * len(index.data(_DETAILS))
        return QSize(100, self._name_height(index) + details + 2 * _INSET)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        self._view.style().drawPrimitive(QStyle.PrimitiveElement.PE_PanelItemViewItem, option, painter, self._view)
        painter.save()
        box = option.rect.adjusted(_INSET, _INSET, -_INSET, 0)
        box.setHeight(self._name_height(index))
        painter.setFont(self._bold)
        painter.setPen(option.palette.text().color())
        painter.drawText(box, _WRAPPED, index.data())
        painter.setFont(option.font)
        box.translate(0, box.height())
        for at, text in enumerate(index.data(_DETAILS)):
            if at == index.data(_RESULT_COUNT):
                painter.setPen(option.palette.placeholderText().color())
            painter.drawText(box, 0, option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideRight, box.width()))
            box.translate(0, option.fontMetrics.lineSpacing())
        painter.restore()


class RunList(QWidget):
    def __init__(self, session: Session, banner: Banner) -> None:
        super().__init__()
        self._session, self._banner = session, banner
        self.list = QListWidget()
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.list.setWordWrap(True)
        self.list.setObjectName("runs")
        self.list.setAccessibleName("Runs")
        self.list.setSpacing(1)
        self.list.setItemDelegate(_Lines(self.list))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.addAction("Rename").triggered.connect(lambda: self.list.edit(self.list.currentIndex()))
        remove = self.list.addAction("Remove", QKeySequence(QKeySequence.StandardKey.Delete))
        remove.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        remove.triggered.connect(self._remove)
        self._hint = label("Each model that you train will be listed here.", muted=True, wrap=True)
        self._hint.setContentsMargins(8, 0, 0, 0)
        heading = label("Runs", bold=True)
        heading.setContentsMargins(8, 7, 0, 0)
        box = column(heading, self._hint, self.list, STRETCH)
        box.setStretch(2, 1000)
        self.setLayout(box)
        self.setMinimumWidth(130)
        self.list.currentRowChanged.connect(lambda at: session.select(session.entries[at]) if at >= 0 else None)
        self.list.itemChanged.connect(lambda item: session.rename(session.entries[self.list.row(item)], item.text()))
        session.runs_changed.connect(self._refresh)
        session.selection_changed.connect(self._refresh)
        self._refresh()

    def _remove(self) -> None:
        if entry := self._session.selected:
            position = self._session.entries.index(entry)
            self._session.remove(entry)

            def restore() -> None:
                self._session.insert(entry, position)
                self._banner.hide()

            self._banner.say(f"Removed the run “{entry.name}”.", "note", [("Bring it back", restore)])

    def _refresh(self) -> None:
        entries = self._session.entries
        with QSignalBlocker(self.list):
            if self.list.count() != len(entries):
                self.list.clear()
                for _ in entries:
                    item = QListWidgetItem()
                    item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                    item.setData(_DETAILS, [])
                    self.list.addItem(item)
            for at, (entry, summary) in enumerate(zip(entries, summarise_runs(entries), strict=True)):
                item, differences = self.list.item(at), summary.differences
                if len(differences) > _MOST_DIFFERENCES:
                    differences = [
                        *differences[: _MOST_DIFFERENCES - 1],
                        f"and {len(differences) - _MOST_DIFFERENCES + 1} more",
                    ]
                details, whole = summary.results + differences, "; ".join(summary.results + summary.facts)
                item.setData(_RESULT_COUNT, len(summary.results))
                item.setText(entry.name)
                item.setData(_DETAILS, details)
                item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, whole)
                item.setToolTip(tip(f"{entry.name}: {whole}. Double-click to rename it."))
                if entry is self._session.selected:
                    self.list.setCurrentRow(at)
        self.list.scheduleDelayedItemsLayout()  # a new run may add a line to the others
        self._hint.setVisible(not entries)
        self.list.setVisible(bool(entries))
