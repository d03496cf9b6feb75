"""The Prototypes page: the list of prototypes, and tabs that show the selected one among the others."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QDialog, QTableView, QTabWidget, QWidget

from lvqstudio.analysis.prototypes.ranking import has_ranking
from lvqstudio.analysis.prototypes.summaries import BY_CHANCE, PrototypeSummaries
from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.analysis.runs.run import Run
from lvqstudio.data.column import Kind
from lvqstudio.gui.dialogs import ok_and_cancel
from lvqstudio.gui.pages.prototypes.card_view import CardView
from lvqstudio.gui.pages.prototypes.codebook_views import CodebookView, DifferenceView, ProfilesView
from lvqstudio.gui.pages.prototypes.grid_view import GridView
from lvqstudio.gui.pages.prototypes.map_view import MapView
from lvqstudio.gui.pages.prototypes.model_editor import ModelEditor
from lvqstudio.gui.pages.prototypes.outlier_view import OutlierView
from lvqstudio.gui.pages.prototypes.relevance_view import RelevanceView
from lvqstudio.gui.pages.prototypes.view import PrototypesView
from lvqstudio.gui.pages.run_page import RunPage
from lvqstudio.gui.services import Services
from lvqstudio.gui.session import Highlight, Session
from lvqstudio.gui.widgets.banner import Banner
from lvqstudio.gui.widgets.basics import STRETCH, ElidedLabel, button, column, holder, label, row, split, tab, tip
from lvqstudio.gui.widgets.icons import mark_icon
from lvqstudio.gui.widgets.table_view import TableView
from lvqstudio.model import editing
from lvqstudio.model.model import Model
from lvqstudio.phrases import percent
from lvqstudio.plots.marks import marks

_FEW_ROWS = 2000  # k-nearest neighbours' prototypes are shown all together only up to this
_LIST_HELP = (
    "A prototype is a typical case of its class, and a row gets the class of the one that wins it: the nearest, "
    "allowing for how common each class is. Rows: how many training rows it wins. Purity: the share of those that "
    "are of its class."
)


def _hint(model: Model) -> str:
    if voting := model.codebook.voting:
        return f"Every training row is kept. A new one gets the commonest class among its nearest {voting.count:,}."
    if model.found_nothing:
        return BY_CHANCE
    if not model.has_classes:
        return "Each unit is a typical case. A row lands on the one that it is most like."
    return "Each is a typical case. A row gets the class of the one that it is most like."


class PrototypesPage(RunPage):
    help_topic = "prototypes.md"
    retrain_requested = Signal()

    def __init__(self, services: Services, session: Session) -> None:
        super().__init__(services, session, "There are no prototypes yet. Train a model, and they will appear here.")
        self.summaries: PrototypeSummaries | None = None
        self.prototype = 0
        self._unedited: TrainingRows | None = None

    def build(self) -> Iterator[None]:
        services, session, self.tabs = self._services, self._session, QTabWidget()
        self.problem, self.effect = Banner(closable=True), Banner()
        self.editor = ModelEditor(session, self.problem)
        body = split(Qt.Orientation.Horizontal, (self._list_card(), 2), (self.tabs, 5))
        box = column(self.outdated, self.problem, self.effect, body, spacing=6)
        box.setStretch(3, 1)
        self.set_content(box)
        self.grid = yield from tab(self.tabs, "Grid", GridView, services, session)
        self.card = yield from tab(self.tabs, "Card", CardView, services, self.editor)
        self.codebook = yield from tab(self.tabs, "Table", CodebookView, services)
        self.profiles = yield from tab(self.tabs, "Profiles", ProfilesView, services)
        self.difference = yield from tab(self.tabs, "Difference", DifferenceView, services)
        self.relevances = yield from tab(self.tabs, "Importance", RelevanceView, services, session)
        self.map = yield from tab(self.tabs, "Map", MapView, services, session)
        self.outliers = yield from tab(self.tabs, "Outliers", OutlierView, services, session)
        self.tabs.removeTab(0)  # until there is a map
        for view in self.findChildren(PrototypesView):
            view.prototype_chosen.connect(self.choose)
        self.grid.card_button.clicked.connect(lambda: self.tabs.setCurrentWidget(self.card))
        self.tabs.currentChanged.connect(self._present)

    def _list_card(self) -> QWidget:
        self.list = TableView(self._services, "Prototypes", number_format=".0f")
        self.list.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.list.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.list.selectionModel().selectionChanged.connect(self._list_changed)
        self.list.clicked.connect(self._list_changed)
        self.list.sorted.connect(self._select_in_list)
        title = ElidedLabel("Prototypes", bold=True)
        title.setToolTip(tip(_LIST_HELP))
        self.list.horizontalHeader().setToolTip(tip(_LIST_HELP))
        self.add_button = button("Add a real case…", self._add_case, "Make one of the training rows a prototype.")
        self.hint = label(muted=True, wrap=True)
        return holder(
            column(row(title, STRETCH, self.list.more), self.hint, self.list, self.add_button, margin=8, spacing=4),
            "card",
        )

    def show_run(self, run: Run) -> None:
        self.with_summaries(run, self._show_summaries)

    def _show_summaries(self, summaries: PrototypeSummaries) -> None:
        model, old = summaries.model, self.summaries
        if not old or old.model.encoding is not model.encoding:
            self.prototype = 0
        elif len(model.names) > len(old.model.names):
            self.prototype = next(at for at, name in enumerate(model.names) if name not in old.model.names)
        self.summaries, self.prototype = summaries, min(self.prototype, len(model.names) - 1)
        self._offer_tabs(model)
        self.hint.setText(_hint(model))
        styles = marks(model.classes)
        self.list.cells.icon_of = lambda at: mark_icon(styles[model.codebook.labels[at]])
        listing = summaries.listing()
        text_columns = sum(each.kind is Kind.TEXT for each in listing.columns)
        self.list.widest = 125 if text_columns > 1 else 165  # the names share the width with any notes
        self.list.show_table(listing)
        self._select_in_list()
        self.add_button.setVisible(summaries.known is not None and model.kind.is_flat)
        self._say_effect(summaries)
        self._present()

    def _offer_tabs(self, model: Model) -> None:
        is_map, was_map = model.kind.has_grid, self.tabs.widget(0) is self.grid
        condensed = model.kind.condenses or len(model.codebook) <= _FEW_ROWS
        with QSignalBlocker(self.tabs):
            for view, useful in (
                (self.relevances, has_ranking(model)),
                (self.codebook, condensed),
                (self.profiles, condensed),
                (self.outliers, model.encoding.kind.has_features),
            ):
                self.tabs.setTabVisible(self.tabs.indexOf(view), useful)
            if is_map and not was_map:
                self.tabs.setCurrentIndex(self.tabs.insertTab(0, self.grid, "Grid"))
            elif was_map and not is_map:
                self.tabs.removeTab(0)
                self.grid.forget()

    def choose(self, prototype: int) -> None:
        self.prototype = prototype
        self._select_in_list()
        if self.summaries and (known := self.summaries.known):
            title = f"Won by {known.model.names[prototype]}"
            self._session.set_highlight(Highlight(known.task.table, np.flatnonzero(known.winners == prototype), title))
        self._present()

    def _list_changed(self) -> None:
        if len(chosen := self.list.selected_rows()) and not self.list.signalsBlocked():
            self.choose(int(chosen[0]))

    def _select_in_list(self) -> None:
        with QSignalBlocker(self.list):
            self.list.selectRow(int((self.list.cells.order == self.prototype).argmax()))

    def _present(self) -> None:
        view = self.tabs.currentWidget()
        if self.run and self.summaries and self.summaries.model is self.run.model and isinstance(view, PrototypesView):
            view.present(self.run, self.summaries, self.prototype)

    def _say_effect(self, summaries: PrototypeSummaries) -> None:
        entry, known = self._session.selected, summaries.known
        if not (entry and entry.earlier):
            self._unedited = known
            self.effect.say("")
            return
        text, remedies = editing.EDITED, [("Undo", self.editor.undo)]
        if known and known.model.has_classes and known.model.kind.condenses:
            if not self._unedited or self._unedited.model is not entry.earlier[0].model:
                self._unedited = known.seen_by(entry.earlier[0].model)
            before, now = percent(self._unedited.accuracy), percent(known.accuracy)
            text += f" On its own training rows, which flatter it, its accuracy went from {before} to {now}."
            if not known.model.kind.has_grid:
                remedies.append(("Retrain around the pins", self.retrain_requested.emit))
        self.effect.say(text, "note", remedies)

    def _add_case(self) -> None:
        if not (self.summaries and (known := self.summaries.known) and known.model is self.editor.model):
            return
        dialog, table = QDialog(self), known.task.table
        dialog.setWindowTitle("Add a real case as a prototype")
        dialog.resize(760, 460)
        rows = TableView(self._services, "Training rows", numbered=True)
        rows.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        rows.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        rows.show_table(table, rows=known.task.rows)
        highlight = self._session.highlight_of(table)
        rows.selectRow(int(np.isin(known.task.rows, highlight.rows).argmax()) if highlight else 0)
        buttons = ok_and_cancel(dialog)
        rows.doubleClicked.connect(dialog.accept)
        dialog.setLayout(column(label("The row becomes a prototype of its own class."), rows, buttons, margin=12))
        if dialog.exec() and known.model is self.editor.model:
            for at in rows.selected_rows().tolist():
                code, name = int(known.task.y[at]), f"Like {known.name(at)}"
                self.editor.edit(partial(editing.with_case, table=table, row=at, label=code, name=name))
        rows.show_table(None)
        dialog.deleteLater()
