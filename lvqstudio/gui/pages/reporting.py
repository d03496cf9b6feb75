"""Making a run's report from the window."""

from collections.abc import Callable
from pathlib import Path

from lvqstudio.analysis.comparison.results import Comparison
from lvqstudio.analysis.runs.run import Run
from lvqstudio.gui.services import Services
from lvqstudio.parallel.progress import Progress
from lvqstudio.parallel.time_left import untimed
from lvqstudio.report.content import build_report
from lvqstudio.report.document import Report
from lvqstudio.report.formats import FORMATS, render_report
from lvqstudio.storage.files import write_bytes


def make_report(
    services: Services, run: Run, comparison: Comparison | None = None, subgroup: str | None = None
) -> None:
    """Ask for a file, and write the run's report to it."""
    stem = Path(run.table.name).stem if run.table is not None else run.model.class_name
    if path := services.dialogs.save("Save report", f"{stem} report", FORMATS):
        save_report(services, path, lambda progress: build_report(run, untimed(progress), comparison, subgroup))


def save_report(services: Services, path: Path, build: Callable[[Progress], Report]) -> None:
    def save(content: bytes) -> None:
        services.save(path, lambda _progress: write_bytes(path, content))

    jobs, key = services.jobs, f"report {path}"
    jobs.start(
        key,
        build,
        lambda report: jobs.in_turns(key, render_report(report, path.suffix.lower()), save, "Drawing the report"),
        "Preparing the report",
    )
