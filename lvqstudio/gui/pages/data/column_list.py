"""The columns with their kind, role and range, or with their statistics by class. Many can be changed at once."""

from functools import partial

import numpy as np
from PySide6.QtCore import QItemSelectionModel, QModelIndex, Qt, QTimer, Signal
from PySide6.QtGui import QCursor, QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QLineEdit, QSizePolicy, QTabBar, QTableView

from lvqstudio.analysis.columns.statistics import ColumnStatistics
from lvqstudio.analysis.columns.table import ColumnTable
from lvqstudio.analysis.overview import KIND_NAMES, ROLE_NAMES
from lvqstudio.analysis.runs.run import Run
from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.preparation.ids import loose_text
from lvqstudio.data.preparation.steps import SetKind
from lvqstudio.data.roles.assignment import SetRole
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Indices
from lvqstudio.gui.pages.data.column_dialogs import MissingDialog, NameDialog
from lvqstudio.gui.pages.data.cut_dialog import CutDialog
from lvqstudio.gui.pages.data.derive_dialog import DeriveDialog
from lvqstudio.gui.pages.data.editing import Editing
from lvqstudio.gui.pages.data.step_dialog import ColumnForm, ask
from lvqstudio.gui.pages.data.values_dialog import ValuesDialog
from lvqstudio.gui.services import Services
from lvqstudio.gui.widgets.banner import Action, menu_button
from lvqstudio.gui.widgets.basics import ElidedLabel, column, row, tip
from lvqstudio.gui.widgets.table_view import TableView, selection_of
from lvqstudio.parallel.progress import Progress

_ROLE_HELP = (
    "Features are learned from, and the class is predicted. An ID only names a row. Rows of one group, such as "
    "a patient's samples, are never split between training and testing."
)
_STATISTICS_HELP = (
    "Each column by class, and how well it tells the classes apart on its own. Choosing columns by this table makes "
    "a later test optimistic, since the table has seen every row; “Top columns” on the Train page does not."
)
_USUAL_ROLES = (Role.FEATURE, Role.CLASS, Role.ID, Role.GROUP, Role.IGNORED)  # “Each row is” gives the others
_NAME_COLUMN, _KIND_COLUMN, _ROLE_COLUMN = range(3)


class ColumnList(QFrame):
    selection_changed = Signal()
    widened = Signal(bool)  # the statistics need more room than the list

    def __init__(self, services: Services, editing: Editing) -> None:
        super().__init__()
        self.setObjectName("card")
        self._services, self._editing = services, editing
        self._table: Table | None = None
        self._listing: Table | None = None
        self._loose_names: list[str] = []  # made when the user first types
        self.selected: list[Column] = []
        self._opening: Column | None = None
        self._run: tuple[str, Run] | None = None
        self._statistics: ColumnStatistics | None = None  # kept, so that another run needs no second pass
        self._summary: ColumnTable | None = None
        self._sorted_by: tuple[str, Qt.SortOrder] | None = "AUC", Qt.SortOrder.DescendingOrder
        self.tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.tabs.setAccessibleName("What is listed of the columns")
        self.tabs.addTab("Columns")
        self.tabs.setTabToolTip(self.tabs.addTab("Statistics"), tip(_STATISTICS_HELP))
        self.tabs.currentChanged.connect(self._switch)
        self.caption = ElidedLabel(muted=True, scale=0.9)
        self.caption.hide()
        self.view = TableView(services, "Columns", number_format=".2f")
        self.view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.view.horizontalHeader().setStretchLastSection(True)
        kinds = [(name, partial(self._set_kind, kind)) for kind, name in KIND_NAMES.items()]
        roles = [(name, partial(self._set_role, role)) for role, name in ROLE_NAMES.items() if role in _USUAL_ROLES]
        self.kind_button = menu_button("Kind", kinds, "Read the selected columns as another kind.")
        self.role_button = menu_button("Role", roles, _ROLE_HELP)
        changes: list[Action] = [
            ("Name and unit…", partial(self._ask, NameDialog)),
            ("Missing codes…", partial(self._ask, MissingDialog)),
            ("Name, recode and order values…", partial(self._ask, ValuesDialog)),
            ("Derive a column…", partial(self._ask, DeriveDialog)),
            ("Cut into classes…", self._cut),
        ]
        self.change_button = menu_button("Change", changes, "Change the selected columns, or make a new one of them.")
        self._cut_action = self.change_button.menu().actions()[-1]
        self.view.addActions(self.change_button.menu().actions())
        self.search = QLineEdit(placeholderText="Find", clearButtonEnabled=True)
        self.search.setAccessibleName("Find columns")
        self.search.setToolTip(tip("List and select the columns whose names hold this text."))
        self.search.setMinimumWidth(4 * self.fontMetrics().height())
        self.search.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.search.textChanged.connect(self._search)
        find = QShortcut(QKeySequence.StandardKey.Find, self)
        find.activated.connect(lambda: self.search.setFocus(Qt.FocusReason.ShortcutFocusReason))
        buttons = self.kind_button, self.role_button, self.change_button, self.view.more
        heading = row(self.tabs, self.search, *buttons, spacing=4)
        heading.setStretch(1, 1)
        self.setLayout(column(heading, self.view, self.caption, margin=8, spacing=4))
        self.view.selectionModel().selectionChanged.connect(self._selection_changed)
        self.view.sorted.connect(self._sorted)
        self.view.doubleClicked.connect(self._offer_change)

    def show_columns(self, table: Table, listing: Table, opening: Column) -> None:
        """`opening` is selected unless another column is."""
        scrolled = self.view.verticalScrollBar().value()
        before = self._table.by_name if self._table is not None and self._table.name == table.name else {}
        same = list(before) == list(table.by_name)
        added = [each for each in table.columns if each.name not in before]
        is_one_new = bool(before) and len(added) == 1  # it was just derived or renamed
        if not same:
            self._table = None  # so that nothing is listed twice
            self.search.clear()
            self.selected = added if is_one_new else []
        self._table, self._listing, self._loose_names = table, listing, []
        self._opening, self._statistics, self._summary = opening, None, None
        self._summarise()
        self._list()
        self.view.verticalScrollBar().setValue(scrolled if same else 0)
        if not same:  # once the notes above the list have taken their room
            QTimer.singleShot(0, self, self._scroll_to_current)

    def _scroll_to_current(self) -> None:
        self.view.scrollTo(self.view.currentIndex(), QTableView.ScrollHint.PositionAtCenter)

    def show_run(self, run: tuple[str, Run] | None) -> None:
        """The selected run and its name, if it was trained on the open table."""
        if run != self._run:
            self._run, self._summary = run, None
            self._summarise()

    @property
    def shows_statistics(self) -> bool:
        return self.tabs.currentIndex() == 1

    def _switch(self) -> None:
        self.caption.setVisible(self.shows_statistics)
        self.widened.emit(self.shows_statistics)
        self._summarise()
        self._list()

    def _summarise(self) -> None:
        table, known, (name, run) = self._table, self._statistics, self._run or ("", None)
        self._services.jobs.cancel("column statistics")
        if table is None or self._summary or not self.shows_statistics:
            return

        def work(progress: Progress) -> tuple[ColumnStatistics, ColumnTable]:
            statistics = known or ColumnStatistics.of(table, progress)
            return statistics, ColumnTable.of(statistics.with_run(run) if run else statistics)

        def show(result: tuple[ColumnStatistics, ColumnTable]) -> None:
            self._statistics, self._summary = result
            of_run = f"Importance is that of run {' '.join(name.split())}." * self._summary.has_importance
            self.caption.setText(" ".join(filter(None, [self._summary.caption, of_run])))
            self.caption.setToolTip(tip(self.caption.text()))
            self._list()

        self.caption.setText("The statistics have not been worked out yet.")
        self._services.jobs.start("column statistics", work, show, "Summarising the columns")

    def _found(self) -> Indices | None:
        if self._table is None or not (text := loose_text(self.search.text())):
            return None
        self._loose_names = self._loose_names or [loose_text(each.title) for each in self._table.columns]
        return np.flatnonzero([text in name for name in self._loose_names])

    def _search(self) -> None:
        if self._table is not None and (found := self._found()) is not None:
            self.selected = [self._table.columns[at] for at in found]
        self._list()

    def _list(self) -> None:
        view, summary = self.view, self._summary if self.shows_statistics else None
        view.widest, view.sort_keys = (180, summary.sort_keys) if summary else (150, {})
        view.cells.header_help = summary.help if summary else {}
        view.show_table(summary.table if summary else self._listing, rows=self._found())
        self._restore_selection()
        if summary and self._sorted_by:
            view.sort_by(*self._sorted_by)

    def _sorted(self) -> None:
        if self.shows_statistics:
            self._sorted_by = self.view.sorted_by
        self._restore_selection()

    def _restore_selection(self) -> None:
        if self._table is None or self._opening is None:
            return
        columns, cells = self._table.columns, self.view.cells
        names = {each.name for each in self.selected or [self._opening]}
        lines = (line for line, at in enumerate(cells.order) if columns[at].name in names)
        selection = selection_of(cells, lines, cells.columnCount())
        flags = QItemSelectionModel.SelectionFlag
        if selection.isEmpty():
            self._selection_changed()
            return
        self.view.selectionModel().setCurrentIndex(selection.first().topLeft(), flags.NoUpdate)
        self.view.selectionModel().select(selection, flags.ClearAndSelect)

    def _selection_changed(self) -> None:
        self.selected = [self._table.columns[at] for at in self.view.selected_rows()] if self._table is not None else []
        for each in (self.kind_button, self.role_button, self.change_button):
            each.setEnabled(bool(self.selected))
        self._cut_action.setEnabled(
            len(self.selected) == 1 and Kind.NUMERIC in (self.selected[0].kind, self.selected[0].natural_kind)
        )
        self.selection_changed.emit()

    def _offer_change(self, index: QModelIndex) -> None:
        openers = {} if self.shows_statistics else {_KIND_COLUMN: self.kind_button, _ROLE_COLUMN: self.role_button}
        if opener := openers.get(index.column()):
            opener.menu().popup(QCursor.pos())
        elif index.column() == _NAME_COLUMN:
            self._ask(NameDialog)

    def _ask(self, form: ColumnForm) -> None:
        if self.selected:
            ask(form, self, self._services, self._editing, [each.name for each in self.selected])

    def _set_kind(self, kind: Kind) -> None:
        self._editing.apply(SetKind(tuple(each.name for each in self.selected), kind))

    def _set_role(self, role: Role) -> None:
        self._editing.apply(SetRole(tuple(each.name for each in self.selected), role))

    def _cut(self) -> None:
        dialog = CutDialog(self, self.selected[0])
        if dialog.exec():
            self._editing.work_out(dialog.step_maker())
        dialog.deleteLater()
