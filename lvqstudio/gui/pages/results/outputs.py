"""What can be taken away from the selected run: its model, its codebook, a report, or a command."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication

from lvqstudio.analysis.runs.command import NeedsCopy, command
from lvqstudio.analysis.runs.run import Run
from lvqstudio.analysis.validation.plans import WholeModel
from lvqstudio.data.table import Step, Table
from lvqstudio.gui.background.jobs import ReportProgress
from lvqstudio.gui.faults import show_error
from lvqstudio.gui.pages.reporting import make_report
from lvqstudio.gui.services import SAVING, Services
from lvqstudio.gui.session import Session
from lvqstudio.model.model import Model
from lvqstudio.storage import exports, tables
from lvqstudio.storage.files import MODEL_SUFFIX, refuse_overwriting
from lvqstudio.storage.model_file import save_model


class Outputs:
    """The actions behind the Results page's buttons."""

    def __init__(self, services: Services, session: Session) -> None:
        self._services, self._session = services, session

    @property
    def _source(self) -> Path | None:
        data = self._session.selected and self._session.selected.data
        return data.source if data and isinstance(data.source, Path) else None

    def export(self) -> None:
        self._write("Export codebook", "codebook", exports.FORMATS, exports.export_codebook)

    def save_model(self) -> None:
        self._write("Save model", "model", {MODEL_SUFFIX: "LVQ Studio model"}, save_model)

    def report(self) -> None:
        if run := self._session.run:
            make_report(self._services, run)

    def _write(
        self, title: str, stem: str, formats: dict[str, str], write: Callable[[Model, Path], list[str] | None]
    ) -> None:
        run, source = self._session.run, self._source
        name = f"{source.stem if source else ''} {stem}"
        if run and (path := self._services.dialogs.save(title, name, formats)):
            self._services.save(path, lambda _progress: write(run.model, path))

    def copy_command(self) -> None:
        entry, run = self._session.selected, self._session.run
        if entry and run and (request := entry.request):
            test = run.plan.table if isinstance(run.plan, WholeModel) else None
            pairs = (run.table, self._source), (test, request.test)
            files = {table: path for table, path in pairs if table is not None and isinstance(path, Path)}
            steps, start = entry.data.steps if entry.data else (), request.start
            self._copy(run, files, start if isinstance(start, Path) else None, steps, [*request.matching.options()])

    def _copy(
        self, run: Run, files: dict[Table, Path], start: Path | None, steps: tuple[Step, ...], match: list[str]
    ) -> None:
        banner = self._services.banner

        def copied(text: str) -> None:
            QApplication.clipboard().setText(text)
            banner.say(f"Copied: {text if len(text) < 300 else text[:300] + '…'}")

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
            copied,
            "Checking the files",
            failed,
        )


def _save_copy(table: Table, path: Path, inputs: list[Path], progress: ReportProgress) -> None:
    refuse_overwriting(path, *inputs)
    tables.save_table(table, path, progress)
