"""Printing the page for one case, or saving it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QWidget

from lvqstudio.gui.pages.reporting import save_report
from lvqstudio.gui.services import Services
from lvqstudio.gui.widgets.basics import button, column, label
from lvqstudio.report.document import Report
from lvqstudio.report.formats import FORMATS
from lvqstudio.report.writers.pdf_file import page_steps

_FORMATS = {suffix: FORMATS[suffix] for suffix in (".pdf", ".html")}
_PURPOSE = "A page with this case's values, its answer and the reasons, and how well the model tested."


class PrintDialog(QDialog):
    def __init__(self, parent: QWidget, services: Services, page: Callable[[str], Report]) -> None:
        """`page` makes it for a label, on another thread."""
        super().__init__(parent)
        self.setWindowTitle("Print this case")
        self._services, self._page, self._parent = services, page, parent
        self._then: Callable[[Callable[[object], Report]], None] | None = None
        self.name, prompt = QLineEdit(), label("&Label (optional)")
        self.name.setAccessibleName("Label")
        prompt.setBuddy(self.name)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.rejected.connect(self.reject)
        to_printer = button("Print…", partial(self._choose, self._print), style="primary")
        for each in (button("Save as PDF…", partial(self._choose, self._save)), to_printer):
            buttons.addButton(each, QDialogButtonBox.ButtonRole.ActionRole)
        to_printer.setDefault(True)
        self.setLayout(column(label(_PURPOSE, wrap=True), prompt, self.name, buttons, margin=12))

    def run(self) -> None:
        self.exec()
        name, page = self.name.text().strip(), self._page
        if self._then:
            self._then(lambda _progress: page(name))
        self.deleteLater()

    def _choose(self, then: Callable[[Callable[[object], Report]], None]) -> None:
        self._then = then
        self.accept()

    def _save(self, make: Callable[[object], Report]) -> None:
        if path := self._services.dialogs.save("Save the page", f"case {self.name.text()}", _FORMATS):
            save_report(self._services, path, make)

    def _print(self, make: Callable[[object], Report]) -> None:
        from PySide6.QtPrintSupport import QPrintDialog, QPrinter

        printer, jobs, banner = QPrinter(), self._services.jobs, self._services.banner
        dialog = QPrintDialog(printer, self._parent)
        dialog.setOption(QPrintDialog.PrintDialogOption.PrintPageRange, False)
        is_wanted = dialog.exec()
        dialog.deleteLater()

        def draw(report: Report) -> None:
            printer.setDocName(report.title)
            jobs.in_turns(
                "print", page_steps(report, printer), lambda _: banner.say("Sent to the printer."), "Printing"
            )

        if is_wanted:
            printer.setFullPage(True)
            jobs.start("print", make, draw, "Preparing the page")
