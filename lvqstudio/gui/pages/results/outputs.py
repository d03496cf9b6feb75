"""What can be taken away from the selected run: its model, its codebook, its predictions, a report, or a command."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QWidget

from lvqstudio.analysis.runs.command import NeedsCopy, NeedsModelFile, command, validation_command
from lvqstudio.analysis.runs.run import Run, ValidationView
from lvqstudio.analysis.scoring.answers import answers_table
from lvqstudio.analysis.validation.plans import WholeModel
from lvqstudio.data.table import Step, Table
from lvqstudio.gui.background.jobs import ReportProgress
from lvqstudio.gui.faults import show_error
from lvqstudio.gui.pages.reporting import make_report
from lvqstudio.gui.pages.results.export_dialog import ExportDialog
from lvqstudio.gui.services import SAVING, Services
from lvqstudio.gui.session import Session
from lvqstudio.model.model import Model
from lvqstudio.report.performance import tested_model
from lvqstudio.storage import exports, tables
from lvqstudio.storage.exports.purposes import PURPOSES, Purpose
from lvqstudio.storage.files import MODEL_SUFFIX, refuse_overwriting
from lvqstudio.storage.model_file import load_model, save_model


class Outputs:
    """The actions behind the Results page's buttons."""

    def __init__(self, services: Services, session: Session, page: QWidget, subgroup: Callable[[], str | None]) -> None:
        self._services, self._session, self._page = services, session, page
        self._subgroup = subgroup  # the column that the page shows the metrics by

    @property
    def _source(self) -> Path | None:
        data = self._session.selected and self._session.selected.data
        return data.source if data and isinstance(data.source, Path) else None

    @property
    def has_command(self) -> bool:
        entry = self._session.selected
        return bool(entry and entry.request) or isinstance(self._session.in_view, ValidationView)

    def export(self) -> None:
        """Straight to the file's name, whose ending chooses the format."""
        if run := self._session.run:
            self._export(run, "Export codebook", "codebook", exports.FORMATS)

    def choose_export(self) -> None:
        if not (run := self._session.run):
            return

        def ask(obstacles: dict[Purpose, str]) -> None:
            if purpose := ExportDialog(self._page, obstacles).ask():
                formats = {suffix: exports.FORMATS[suffix] for suffix in purpose.suffixes}
                self._export(run, purpose.title, purpose.noun, formats)

        self._services.jobs.start(
            "exports", lambda _: {each: each.obstacle(run.model) for each in PURPOSES}, ask, "Checking the model"
        )

    def _export(self, run: Run, title: str, noun: str, formats: dict[str, str]) -> None:
        if path := self._ask(title, noun, formats):
            self._services.save(path, lambda _progress: exports.export_codebook(tested_model(run), path))

    def save_model(self, then: Callable[[], object] = lambda: None) -> None:
        def saved(model: Model, path: Path) -> None:
            self._session.model_files[model] = path
            then()

        run = self._session.run
        if run and (path := self._ask("Save model", "model", {MODEL_SUFFIX: "LVQ Studio model"})):
            self._services.save(
                path, lambda _progress: save_model(tested_model(run), path), partial(saved, run.model, path)
            )

    def save_predictions(self) -> None:
        """Those of the test in view."""
        if not ((outcome := self._session.in_view) and (evaluation := outcome.evaluation)):
            return
        name = f"{Path(evaluation.table.name).stem} predictions"
        if path := self._services.dialogs.save("Save predictions", name, tables.FORMATS):
            self._services.save(path, lambda progress: tables.save_results(answers_table(evaluation), path, progress))

    def report(self) -> None:
        if run := self._session.run:
            compared = self._session.compared
            make_report(self._services, run, compared.comparison if compared else None, self._subgroup())

    def _ask(self, title: str, stem: str, formats: dict[str, str]) -> Path | None:
        return self._services.dialogs.save(title, f"{self._source.stem if self._source else ''} {stem}", formats)

    def copy_command(self) -> None:
        entry, run = self._session.selected, self._session.run
        if isinstance(view := self._session.in_view, ValidationView):
            self._copy_validation(view)
        elif entry and run and (request := entry.request):
            test = run.plan.table if isinstance(run.plan, WholeModel) else None
            pairs = (run.table, self._source), (test, request.test)
            files = {table: path for table, path in pairs if table is not None and isinstance(path, Path)}
            steps, start = entry.data.steps if entry.data else (), request.start
            self._copy(run, files, start if isinstance(start, Path) else None, steps, [*request.matching.options()])

    def _copy_validation(self, view: ValidationView) -> None:
        banner, path = self._services.banner, self._session.model_files.get(view.model)

        def work(progress: ReportProgress) -> str:
            if not (path and path.is_file()):
                raise NeedsModelFile
            return validation_command(view, path, load_model(path), progress)

        def failed(error: Exception) -> None:
            if isinstance(error, NeedsModelFile):
                banner.say(str(error), "note", [("Save model…", partial(self.save_model, self.copy_command))])
            else:
                show_error(banner, error)

        self._services.jobs.start("command", work, self._copied, "Checking the files", failed)

    def _copied(self, text: str) -> None:
        QApplication.clipboard().setText(text)
        self._services.banner.say(f"Copied: {text if len(text) < 300 else text[:300] + '…'}")

    def _copy(
        self, run: Run, files: dict[Table, Path], start: Path | None, steps: tuple[Step, ...], match: list[str]
    ) -> None:
        banner = self._services.banner

        def save_copy(table: Table) -> None:
            arff = {".arff": tables.FORMATS[".arff"]}
            if path := self._services.dialogs.save("Save a copy of the table", f"{Path(table.name).stem} copy", arff):
                self._services.jobs.start(
                    f"{SAVING}{path}",
                    partial(_save_copy, table, path, [*files.values(), *self._services.inputs()]),
                    lambda _: self._copy(run, files | {table: path}, start, steps, match if table is run.table else []),
                    f"Saving {path.name}",
                )

        def failed(error: Exception) -> None:
            if isinstance(error, NeedsCopy):
                banner.say(str(error), "note", [("Save a copy…", partial(save_copy, error.table))])
            else:
                show_error(banner, error)

        self._services.jobs.start(
            "command",
            partial(command, run, files, start, steps=steps, match=match),
            self._copied,
            "Checking the files",
            failed,
        )


def _save_copy(table: Table, path: Path, inputs: list[Path], progress: ReportProgress) -> None:
    refuse_overwriting(path, *inputs)
    tables.save_table(table, path, progress)
