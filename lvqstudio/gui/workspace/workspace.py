"""The run list and the pages, and what passes between them."""

from collections.abc import Callable, Iterator
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QTabWidget, QWidget
from shiboken6 import delete

from lvqstudio.analysis.runs.run import ValidationView
from lvqstudio.data.column import Role
from lvqstudio.data.table import Table
from lvqstudio.gui.background.jobs import Steps
from lvqstudio.gui.background.trainer import Trainer
from lvqstudio.gui.background.training_thread import Update
from lvqstudio.gui.pages.compare.page import ComparePage
from lvqstudio.gui.pages.data.page import DataPage
from lvqstudio.gui.pages.predict.page import PredictPage
from lvqstudio.gui.pages.prototypes.model_editor import ModelEditor
from lvqstudio.gui.pages.prototypes.page import PrototypesPage
from lvqstudio.gui.pages.results.page import ResultsPage
from lvqstudio.gui.pages.run_page import RunPage
from lvqstudio.gui.pages.train.page import TrainPage
from lvqstudio.gui.services import PAGES, Services
from lvqstudio.gui.session import Session
from lvqstudio.gui.widgets.banner import Action, Banner
from lvqstudio.gui.widgets.basics import column, polishing, split
from lvqstudio.gui.widgets.status_bar import StatusBar
from lvqstudio.gui.workspace.run_list import RunList
from lvqstudio.model.model import Model
from lvqstudio.study.data import Data, Source
from lvqstudio.study.project import Project


class Workspace(QWidget):
    """All the widgets of one study. Another project gets a new one."""

    changed = Signal()

    def __init__(self, services: Services, status: StatusBar) -> None:
        super().__init__()
        self._status = status
        self._after_stop: Callable[[], object] | None = None
        self.session = session = Session(self)
        self.trainer = Trainer(session)
        self.data, self.train = DataPage(services, session), TrainPage(services, session, self.trainer)
        self.results = ResultsPage(services, session)
        self.prototypes, self.predict = PrototypesPage(services, session), PredictPage(services, session)
        self._run_pages = (self.results, self.prototypes, self.predict)
        self.compare = ComparePage(services, session, self.train)
        self._pages: tuple[DataPage | TrainPage | RunPage | ComparePage, ...]
        self._pages = self.data, self.train, *self._run_pages, self.compare
        self.runs = RunList(session, services.banner)
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Pages")
        splitter = split(Qt.Orientation.Horizontal, (self.runs, 1), (self.tabs, 7))
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([10 * self.fontMetrics().height(), 1000])
        self.setLayout(column(splitter))

    def build(self) -> Iterator[None]:
        """Fill the pages. That takes most of a second, so each goes in short steps."""
        session = self.session
        for page, title in zip(self._pages, PAGES.values(), strict=True):
            self.tabs.addTab(page, title)
            yield from page.build()
            yield
            yield from polishing(page)
        for page in (self.data, *self._run_pages):
            page.train_requested.connect(self.train.start)
        self.results.overview.size_chosen.connect(lambda size: self.train.repeat(prototypes_per_class=size))
        self.prototypes.relevances.top_columns_chosen.connect(lambda size: self.train.repeat(top_columns=size))
        self.prototypes.retrain_requested.connect(self.train.go_on)
        session.leaving_out.connect(lambda _rows: self.show_page(self.data))
        self.tabs.currentChanged.connect(self._page_changed)
        self._page_changed()
        self.train.started.connect(lambda: self.show_page(self.train))
        self.train.results_requested.connect(self._show_results)
        self.compare.results_requested.connect(lambda: self.show_page(self.results))
        self.trainer.updated.connect(self._show_progress)
        for signal in (
            session.data_changed,
            session.runs_changed,
            session.selection_changed,
            self.compare.changed,
            self.trainer.state_changed,
            self.train.changed,
        ):
            signal.connect(self._refresh)

    def take(self, content: list[Data] | Model, source: Source) -> None:
        """Show a model that was just opened, or a table with the versions that Undo goes back to."""
        if isinstance(content, Model):
            self.session.add_model(Path(source), content)
            self.show_page(self.prototypes)
            return
        self.trainer.stop()
        self.session.set_data(*content)
        self.show_page(self.data)

    def restore(self, project: Project) -> None:
        self.session.restore(project)
        if project.request:
            self.train.set_request(project.request)
        self.compare.restore(project.compared)
        self.tabs.setCurrentIndex(list(PAGES).index(project.page) if project.page in PAGES else 0)
        self._page_changed()
        self._refresh()

    @property
    def inputs(self) -> list[Path]:
        """The tables that the work was read from, which no output may replace."""
        entries = self.session.entries
        sources: list[object] = [self.train.plan.test(), *self.predict.files]
        sources += [file for data in self.compare.tables.data for file in data.files]  # the open table is among these
        sources += [file for entry in entries if entry.data for file in entry.data.files]
        sources += [entry.request.test for entry in entries if entry.request]
        sources += [file for entry in entries if entry.run for each in entry.run.validations for file in each.files]
        return [source for source in dict.fromkeys(sources) if isinstance(source, Path)]

    def figure_subject(self) -> str:
        """What the page in view shows, for the title of a figure."""
        session, page = self.session, self.tabs.currentWidget()
        is_of_run = page in self._run_pages or (page is self.train and not self.trainer.running)
        if is_of_run and session.selected:
            run, seen = f"run {' '.join(session.selected.name.split())}", session.in_view
            if page is self.results and isinstance(seen, ValidationView):
                return f"{run}, validated on {seen.validation.name}"
            return run
        return session.data.table.name if session.data and page is not self.compare else ""

    @property
    def busy(self) -> bool:
        return self.trainer.running or self.compare.running

    def when_stopped(self, then: Callable[[], object]) -> None:
        """Stop any training or comparison, and go on once what it reached has been kept."""
        self._after_stop = then
        self.stop()
        self._refresh()

    def shut_down(self) -> None:
        self.blockSignals(True)
        self._after_stop = None
        self.compare.cancel()
        self.trainer.shut_down()
        self._status.show_training("", 0)
        self._status.summary.setText("")

    def dismantle(self) -> Steps[None]:
        """Delete it a page at a time, which keeps the window free."""
        for part in (*self._pages, self):
            delete(part)
            yield None

    def stop(self) -> None:
        self.compare.cancel()
        self.trainer.stop()

    @property
    def wants_cases(self) -> bool:
        """Whether a table that is dropped or pasted is one to classify."""
        return self.tabs.currentWidget() is self.predict and self.session.run is not None

    @property
    def history(self) -> Session | ModelEditor:
        """What Undo acts on: the prototypes on their page, and the table elsewhere."""
        return self.prototypes.editor if self.tabs.currentWidget() is self.prototypes else self.session

    def show_page(self, page: QWidget) -> None:
        self.tabs.setCurrentWidget(page)

    def _page_changed(self) -> None:
        self.session.page = list(PAGES)[self.tabs.currentIndex()]
        self.changed.emit()

    def _show_results(self, cell: tuple[int, int] | None) -> None:
        self.show_page(self.results)
        if cell:
            self.results.choose_cell(cell)

    def _show_progress(self, update: Update) -> None:
        paused = "Paused · " if self.trainer.paused else ""
        self._status.show_training(paused + update.progress.activity, update.progress.share, self.trainer.time_words)

    def _refresh(self) -> None:
        if not self.trainer.running:
            self._status.show_training("", 0)
        self._status.summary.setText(_summary(self.session.data.table) if self.session.data else "")
        self.data.train_button.setEnabled(self.train.can_start)
        self._say_what_changed(self.train.outdated)
        for page in self._run_pages:
            page.train_button.setEnabled(self.train.can_start)
            self._say_what_changed(page.outdated)
        self.changed.emit()
        if (then := self._after_stop) and not self.busy:
            self._after_stop = None
            QTimer.singleShot(0, self, then)  # the trainer has yet to finish its turn

    def _say_what_changed(self, banner: Banner) -> None:
        entry, text = self.session.selected, ""
        remedies: list[Action] = []
        if entry and (data := entry.data) and (request := entry.request) and not self.trainer.running:
            if data is not self.session.data:
                same_file = self.session.data and self.session.data.source == data.source
                text = (
                    "The data has changed since this run." if same_file else f"This run was made on {data.table.name}."
                )
                remedies = [("Go back", lambda: self.session.go_back(data))]
            elif request != self.session.request:
                text = "The settings have changed since this run."
                remedies = [("Go back", lambda: self.train.set_request(request))]
        if text != banner.message.text() or remedies:
            banner.say(text, "note", remedies)


def _summary(table: Table) -> str:
    column = table.class_column
    rows, features = ("row", "rows"), ("feature", "features")
    if table.with_role(Role.SEQUENCE):
        rows, features = ("time point", "time points"), ("channel", "channels")
    elif table.with_role(Role.TEXT):
        rows = ("document", "documents")
    elif table.with_role(Role.SERIES):
        rows = ("series", "series")
    counts = {
        rows: len(table),
        features: len(table.with_role(Role.FEATURE)),
        ("class", "classes"): len(column.levels) if column else 0,
    }
    parts = [f"{count:,} {one if count == 1 else several}" for (one, several), count in counts.items() if count]
    return " · ".join([table.name, *parts])
