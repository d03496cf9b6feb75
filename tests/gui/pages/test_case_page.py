"""The page for one case, from the Predict page."""

import html

import pytest
from PySide6.QtPrintSupport import QPrinter

from lvqstudio import save_model
from lvqstudio.analysis.explanation.about_model import UNTESTED
from lvqstudio.model.history import Performance
from lvqstudio.model.training.pipeline import train
from lvqstudio.report.case_page import TYPICAL, PrintedCase, case_page
from lvqstudio.report.document import Paragraph
from lvqstudio.report.writers.pdf_file import page_steps
from tests.tables import SAMPLE_PATHS, documents, gestures, read_frame, recipe, sample


def saved_page(user, path, name=""):
    def fill(dialog):
        dialog.name.setText(name)
        user.press("Save as PDF…", dialog)
        user.answer_file(path)

    user.answer(fill, accept=False)
    user.press("Print this case…")
    user.settle()
    return path.read_text("utf-8")


def test_what_was_not_entered_is_marked_on_the_page(user, tmp_path):
    table = sample("penguins")
    model = train(table, recipe("gmlvq", prototypes_per_class=1)).with_schema(table)
    test = Performance("Cross-validation", "344 cases.", "", (("Accuracy", "12.3 %"),), ())
    save_model(model.with_tests([test]), tmp_path / "m.lvq.json")
    workspace = user.open(tmp_path / "m.lvq.json")
    user.go_to(workspace.results)
    user.settle()
    assert workspace.results.saved_tests.isVisible()
    user.go_to(page := workspace.predict)
    user.settle()
    assert not page.print_button.isEnabled()
    user.go_to(page.tabs.widget(1), page.tabs)
    user.settle()
    count = page.form.rowCount()
    assert [page.form.cellWidget(at, 2).text().strip() for at in range(count)] == ["typical"] * count
    assert "not a real case" in saved_page(user, tmp_path / "a.html")

    at = [source.name for source in page.form.sources].index("body mass (g)")
    user.type(page.form.cellWidget(at, 1).line, "5125")
    text = saved_page(user, tmp_path / "b.html", "<b>Pingu</b>")
    assert text.count(TYPICAL) == count - 1
    for said in (f"{count - 1} of the {count} values", "5125", page.why.explanation.reason, "<b>Pingu</b>", "12.3 %"):
        assert html.escape(said, quote=False) in text

    page.take(SAMPLE_PATHS["penguins"])
    user.settle()
    text = saved_page(user, tmp_path / "c.html")
    assert "Row 1 of" in text
    assert TYPICAL not in text


KINDS = {
    "neighbours": (lambda: sample("penguins"), "knn"),
    "map": (lambda: sample("iris"), "som"),
    "spectra": (lambda: sample("meat-spectra"), "glvq"),
    "documents": (lambda: read_frame(documents(), text=("note",)), "glvq"),
    "text and numbers": (lambda: read_frame(documents().assign(age=range(60)), feature=("note", "age")), "glvq"),
    "sequences": (lambda: read_frame(gestures(18), sequence="take", time="step"), "lvq1"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_model_prints_one_page(qtbot, tmp_path, kind):
    make, method = KINDS[kind]
    table = make()
    model = train(table, recipe(method, epochs=2))
    report = case_page(model, PrintedCase(model.encoding.cases(table), 3, "Row 4"), "")
    words = " ".join(f"{each.label} {each.text}" for each in report.elements if isinstance(each, Paragraph))
    assert UNTESTED in words
    assert "Predicted probabilities" in words
    printer = QPrinter()
    printer.setOutputFileName(str(tmp_path / "page.pdf"))
    list(page_steps(report, printer))
    assert b"/Count 1\n" in (tmp_path / "page.pdf").read_bytes()
