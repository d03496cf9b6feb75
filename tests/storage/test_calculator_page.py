"""The calculator's page, as it is exported, in a real browser."""

import csv
import io
import re
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from lvqstudio import InputError, export_codebook
from lvqstudio.analysis.explanation.about_model import UNTESTED
from lvqstudio.analysis.explanation.cautions import CAUTIONS
from lvqstudio.analysis.explanation.explanation import explain
from lvqstudio.analysis.explanation.file_predictions import OUTSIDE
from lvqstudio.analysis.spectra.regions import regions_of
from lvqstudio.model.history import Performance, TrainingData
from lvqstudio.model.training.pipeline import train
from tests.storage.browser import browser
from tests.storage.helpers import trained, with_rule
from tests.storage.trials import TRIALS, Trial, trial
from tests.tables import blobs, recipe, table_of

MARKUP = ["</script>", "=1+1", "*/", "<img src=x onerror=document.title=1>"]
ENTER = """(cells, accepts = true) => {
  const set = (control, value) => {
    if (control.tagName === "SELECT" && ![...control.options].some((each) => each.value === value)) {
      control.add(new Option(value, value));
    }
    control.value = value;
    control.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const get = (id) => document.getElementById(id);
  const texts = (query) => [...document.querySelectorAll(query)].map((each) => each.textContent);
  get("clear").click();
  cells.forEach((cell, at) => {
    if (get(`input${at}`)) return set(get(`input${at}`), cell);
    const boxes = [...document.querySelectorAll("fieldset label")];
    for (const box of boxes) if (cell.includes(box.textContent)) box.click();
  });
  if (accepts && !get("accept").hidden) get("accept").click();
  const rows = [...document.querySelectorAll("#probabilities tr")];
  const share = (row) => parseFloat(row.querySelector(".track div").style.width || 0) / 100;
  return {
    verdict: texts("#verdict p"), warning: texts("#verdict .warning").join(""), sentence: texts("#steps p").join(""),
    steps: texts("#steps th"), sizes: texts("#steps td:last-child"), faults: texts(".hint.fault"),
    widths: rows.map((row) => [row.firstChild.textContent, share(row)]),
  };
}"""
PASTE = """async (text, decimal = "") => {
  const get = (id) => document.getElementById(id);
  let copied = "";
  navigator.clipboard.writeText = async (text) => (copied = text);
  get("show-rows").click();
  [get("pasted").value, get("decimal").value] = [text, decimal];
  get("pasted").dispatchEvent(new Event("input"));
  while (get("summary").textContent.startsWith("Calculating")) await new Promise((resume) => setTimeout(resume, 5));
  if (!get("outputs").hidden) get("copy").click();
  return [get("summary").textContent, copied];
}"""


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    with browser(tmp_path_factory.mktemp("profile")) as opened:
        yield opened


@pytest.fixture
def show(chromium, tmp_path):
    """Afterwards, the page must have asked for nothing, and have raised no error."""
    path = tmp_path / "calculator.html"

    def show(model):
        export_codebook(model, path)
        chromium.open(path)
        return chromium

    yield show
    assert [each["request"]["url"] for each in chromium.seen("Network.requestWillBeSent")] == [path.as_uri()]
    assert not chromium.seen("Runtime.exceptionThrown") + chromium.seen("Log.entryAdded")


def as_text(rows, separator="\t"):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator).writerows(rows)
    return stream.getvalue()


def paste(page, text, decimal=""):
    summary, copied = page.call(PASTE, text, decimal)
    return summary, pd.read_csv(io.StringIO(copied), sep="\t", dtype=str, keep_default_na=False) if copied else None


def check_rows(case, results):
    model = case.model
    columns = [f"p({name})" for name in model.classes] if model.has_classes else []
    probabilities = results[columns].replace(",", ".", regex=True)
    case.check(results["predicted"].str.removeprefix("'"), probabilities, atol=1e-6)
    assert [flag == "yes" for flag in results.get(OUTSIDE, ["no"] * len(results))] == case.excluded


def check_form(page, case, row, cells):
    shown, model = page.call(ENTER, cells), case.model
    if not model.has_classes:
        assert shown["verdict"][0] == model.names[model.winners(case.table)[row]]
        return
    ours = explain(model, case.table, row)
    assert shown["verdict"][:2] == [[*model.classes, "Undecided"][model.classify(case.table)[row]], ours.headline]
    probabilities = dict(zip(model.classes, model.class_probabilities(case.table)[row], strict=True))
    assert shown["widths"]
    for name, width in shown["widths"]:
        assert width == pytest.approx(probabilities[name], abs=1e-5)
    assert shown["sizes"][1:-1] == [ours.waterfall.signed(step.size) for step in ours.waterfall.steps()]
    assert shown["warning"].endswith(" ".join(ours.cautions))
    assert (CAUTIONS["excluded"] in shown["warning"]) == case.excluded[row]
    if model.encoding.is_raw or regions_of(model):  # a corrected band has no unit on the page
        rule = [text for text in shown["verdict"][2:] if text != shown["warning"]]
        assert " ".join([shown["sentence"], *rule]).lower() == ours.reason.lower()


@pytest.mark.parametrize("name", TRIALS)
def test_the_page_gives_our_answers_in_our_words(show, name):
    case = trial(name)
    page, names = show(case.model), [each.name for each in case.graph.inputs]
    _, results = paste(page, as_text([*row[::-1], "note"] for row in [names, *case.cells]))
    check_rows(case, results)
    pasted = page.call("() => facts.pasted")
    for row, cells in enumerate(case.cells[:3]):
        series = as_text([[names[at] for at in pasted], [cells[at] for at in pasted]])
        check_form(page, case, row, [series if at in pasted[:1] else cell for at, cell in enumerate(cells)])
    # A row that is opened gets the same answer in the form.
    page.call("() => document.querySelector('#results button').click()")
    answer = results["predicted"][0].removeprefix("'").replace("(undecided)", "Undecided")
    assert page.call("() => document.querySelector('.answer').textContent") == answer


@pytest.fixture(scope="module")
def plain():
    x, y = blobs(120, 3)
    frame = pd.DataFrame((x + 20).round(2), columns=["Age", "Dose (mg)", "mass"])
    table = table_of(frame, y)
    return Trial(with_rule(train(table, recipe("glvq")).with_schema(table), positive=1, threshold=0.2), frame[:5])


def test_a_form_that_is_not_filled_in_has_no_result(show, plain):
    page = show(plain.model)
    assert not any(page.call("() => [...document.querySelectorAll('#form input')].map((each) => each.value)"))
    for cells in (["", "", ""], ["20", "", ""], ["20", "20", "2O"], ["20", "20", "1,500"], ["NA", "NA", "NA"]):
        shown = page.call(ENTER, cells, False)
        assert (shown["verdict"][0], shown["widths"], shown["steps"]) == ("No result yet", [], [])
        assert bool(shown["faults"]) == (cells[2] in ("2O", "1,500"))
    assert "Only 1 of the 3 values was given." in page.call(ENTER, ["20", "", ""])["warning"]
    # Agreeing to one case's missing values does not hold for the next.
    assert page.call(ENTER, ["21", "", ""], False)["verdict"][0] == "No result yet"
    assert "Far outside the usual range: “mass”" in page.call(ENTER, ["20", "20", "2000"])["warning"]


def test_rows_are_read_as_people_copy_them(show, plain):
    page, header = show(plain.model), ["Age", "Dose (mg)", "mass"]
    commas = [[cell.replace(".", ",") for cell in row] for row in plain.cells]
    for text in (
        as_text(plain.cells),
        as_text(commas),
        as_text(commas, " "),
        as_text([header, *commas], ";"),
        as_text([[" AGE", "dose(mg)", "Mass"], *plain.cells], ","),
        as_text([*row, "a class"] for row in plain.cells),
    ):
        summary, results = paste(page, text)
        check_rows(plain, results)
        assert ("There is no header" in summary) == ("ass" not in text.splitlines()[0][:20].removesuffix("a class"))
    _, results = paste(page, "20\t20\t20\n\n20\t20\n20\tabc\t20\n21\t21\t21\n")
    assert [bool(each) for each in results["predicted"]] == [True, False, False, False, True]
    assert [bool(each) for each in results["problem"]] == [False, True, True, True, False]


def test_what_is_ambiguous_gets_a_message(show, plain):
    page = show(plain.model)
    for text, message in {
        "Age\tDose (g)\tmass\n20\t20\t20": "lacks “Dose (mg)”",
        "Age\tAge\tDose (mg)\tmass\n1\t2\t3\t4": "more than once",
        "Gewicht\tAlter\tDosis\n20\t20\t20": "neither",
        "20\t20": "has 2 values",
        "20,5,20,5,20,5": "has 6 values",
        "20\t20\t20,125": "could be 20125",
        "20,5\t20.5\t20.125": "could be 20125",
        "Age\tDose (mg)\tmass": "only a header",
    }.items():
        summary, results = paste(page, text)
        assert message in summary
        assert results is None
    assert (
        paste(page, "20\t20\t20,125", ",")[1]["unlike training"][0]
        == paste(page, "20\t20\t20.125")[1]["unlike training"][0]
    )
    assert paste(page, "20,5\t20\t20.125")[1]["unlike training"][0] == "yes"


def test_a_spectrum_is_pasted(show):
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    bands = np.arange(400, 520, 2)
    x = np.exp(-(((bands - 450 - 8 * y[:, None]) / 20) ** 2)) + rng.normal(0, 0.02, (60, 60))
    frame = pd.DataFrame(x.round(4), columns=bands.astype(str))
    table = table_of(frame, y)
    case = Trial(train(table, recipe("glvq", spectrum="snv", epochs=3)).with_schema(table), frame[:1])
    page, [cells] = show(case.model), case.cells
    assert page.call("() => document.querySelectorAll('#fields input').length") == 0
    pairs = list(zip(frame.columns, cells, strict=True))
    for text in (
        "\t".join(cells),
        "\n".join(cells).replace(".", ","),
        as_text([frame.columns, cells], ","),
        as_text([("nm", "absorbance"), *((f"{band}.0", cell) for band, cell in pairs[::-1])]),
        as_text(pairs, ","),
    ):
        check_form(page, case, 0, [text])
    for text in ("\t".join(cells[1:]), as_text((int(band) + 1, cell) for band, cell in pairs), as_text([cells] * 3)):
        shown = page.call(ENTER, [text])
        assert shown["faults"]
        assert shown["verdict"][0] == "No result yet"


def test_whole_spectra_are_pasted_though_regions_were_left_out(show):
    case = trial("regions left out")
    page, rows = show(case.model), case.frame.astype(object).fillna("").to_numpy().tolist()
    for text in (as_text(rows), as_text([case.frame.columns, *rows])):
        check_rows(case, paste(page, text)[1])
    summary, results = paste(page, as_text([[int(band) + 1 for band in case.frame.columns], *rows]))
    assert "looks like an axis" in summary
    assert results is None


def test_names_stay_text_on_the_page_and_in_the_saved_file(show, tmp_path):
    x, y = blobs(120, 4, classes=4)
    names = np.array(MARKUP)
    frame = pd.DataFrame(x.round(2), columns=MARKUP).assign(kind=names[y])
    model = train(table_of(frame, names[y], features=["kind"]), recipe("glvq", epochs=3))
    everything = " ".join(MARKUP)
    model = replace(model, class_name=everything, training_data=TrainingData(everything, (30,) * 4, False, "", 0))
    model = model.with_tests([Performance(everything, everything, everything, ((everything,) * 2,), (everything,))])
    case = Trial(model, frame.groupby("kind").head(1))
    page = show(model)
    check_form(page, case, 0, case.cells[0])
    paste(page, as_text([["=ID", *frame.columns], *(["@" + everything, *row] for row in case.cells)]))
    assert page.call("() => [document.images.length, document.scripts.length]") == [0, 1]
    assert page.call("() => document.title") == f"Prediction of “{everything}”"
    assert page.call("() => document.getElementById('about').textContent").count(everything) == 7

    page.send("Page.setDownloadBehavior", behavior="allow", downloadPath=str(tmp_path))
    page.call("() => document.getElementById('save').click()")
    while not (saved := tmp_path / "predictions.csv").exists():
        time.sleep(0.02)
    cells = [cell for row in csv.reader(io.StringIO(saved.read_text("utf-8-sig"))) for cell in row]
    assert {"'=1+1", "'=ID", "</script>", f"'@{everything}"} <= set(cells)
    assert not [cell for cell in cells if cell.startswith(("=", "@"))]


def test_the_file_refers_to_nothing_and_shows_no_case(plain, tmp_path):
    path = tmp_path / "m.html"
    assert "not tested" in " ".join(export_codebook(plain.model, path))
    text = path.read_text("utf-8")
    assert UNTESTED in text
    assert "default-src 'none'" in text
    assert re.findall(r"https?://[\w./]+", text) == ["http://www.w3.org/2000/svg"]  # a namespace, never fetched
    assert not re.search(r"localStorage|sessionStorage|indexedDB|cookie|innerHTML|fetch\(", text)
    with pytest.raises(InputError, match="nearest neighbours"):
        export_codebook(trained("knn"), path)
