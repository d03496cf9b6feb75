"""The order of a report, its tables of the data, its validations and its checklist."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

from lvqstudio.analysis.runs.run import Run
from lvqstudio.analysis.scoring import metrics
from lvqstudio.analysis.validation.external import validate, validate_model
from lvqstudio.data.io.reading import read_table
from lvqstudio.data.matching.later_file import read_later
from lvqstudio.data.preparation.replay import apply_step
from lvqstudio.data.preparation.rows import Comparison, KeepRows
from lvqstudio.data.roles.options import RoleOptions
from lvqstudio.report.content import build_report
from lvqstudio.report.document import Heading, Listing, Paragraph
from lvqstudio.report.methods.training import imbalance_sentences
from lvqstudio.report.sections.checklist import ITEMS
from tests.report.test_content import methods, words
from tests.tables import blobs, sample, table_of


def cohort(count, seed, share):
    rng = np.random.default_rng(seed)
    is_case = np.arange(count) < share * count
    frame = pd.DataFrame(
        {
            "marker": (rng.normal(10, 1, count) + 2 * is_case).round(3),
            "grade": rng.integers(0, 2, count) + is_case,
            "sex": rng.choice(["F", "M"], count),
            "ward": rng.choice(["east", "west"], count),
            "age": 30 + np.arange(count) % 50 + seed / 2,
            "seen": pd.Timestamp("2019-03-17") + pd.to_timedelta(rng.permutation(count), "D"),
            "date of birth": pd.Timestamp("1931-01-05") + pd.to_timedelta(rng.permutation(count), "D"),
            "kind": np.where(is_case, "A", "B"),
        }
    )
    frame.loc[[3, 4], "marker"], frame.loc[5, "kind"] = np.nan, None
    return frame


@pytest.fixture(scope="module")
def study(run_of, tmp_path_factory):
    """The rarer class of development is the commoner one of the validation."""
    folder = tmp_path_factory.mktemp("study")
    cohort(100, 0, 0.3).to_csv(folder / "first.csv", index=False)
    cohort(50, 1, 0.7).rename(columns={"marker": "M1"}).to_csv(folder / "second.csv", index=False)
    roles = RoleOptions(class_name="kind", ignore=("seen", "date of birth", "ward"))
    table = apply_step(roles.applied(read_table(folder / "first.csv")), KeepRows("age", Comparison("<"), ("75",)))
    run = run_of(table, "gmlvq")
    later = read_later(run.model.file_schema, partial(read_table, folder / "second.csv"), ["M1=marker"], (), True)
    return replace(run, validations=(validate(run.model, later, table),))


def listing(run, title, **options):
    [found] = [each for each in build_report(run, **options).elements if getattr(each, "title", "") == title]
    return {row[0]: row[1:] for row in found.rows}


def headings(run, level=2):
    return [each.text for each in build_report(run).elements if isinstance(each, Heading) and each.level == level]


def test_the_findings_fill_page_one_and_the_data_begin_page_two(study, drawn):
    first, second = (" ".join(page.extract_text().split()) for page in drawn(build_report(study), ".pdf").pages[:2])
    for said in ("How well can “kind”", "Accuracy", "second.csv", "Prototypes", "The columns that matter", "marker"):
        assert said in first
    assert second.startswith("Data")
    order = "Data, Methods, Performance, The model in detail, Settings and provenance, References, Reporting checklist"
    assert ", ".join(headings(study)) == order


def test_long_names_do_not_push_the_findings_onto_a_second_page(run_of, drawn):
    x, y = blobs(width=9)
    table = table_of(pd.DataFrame(x).add_prefix("a very long name " * 12), [f"{'class ' * 30}{at}" for at in y])
    report = build_report(run_of(table))
    short = replace(report, elements=report.elements[: len(report.summary) + 2])
    assert "columns that matter" in " ".join(drawn(short, ".pdf").pages[0].extract_text().split())
    title, *_, next_page = drawn(short, ".docx").paragraphs
    assert title.runs[0].font.size < title.style.font.size
    assert next_page.paragraph_format.page_break_before


def test_the_flow_accounts_for_every_case(study):
    [flow] = [each for each in build_report(study).elements if isinstance(each, Listing) and each.header[0] == "Step"]
    assert [(row[1].strip("–"), row[2]) for row in flow.rows] == [
        *[("", "100"), ("10", "90"), ("1", "89"), ("", "89")],
        *[("", "50"), ("5", "45"), ("1", "44"), ("", "44")],
    ]
    assert "29 of class “A” and 60 of class “B”" in flow.rows[3][0]


def test_characteristics_are_those_of_the_analysed_cases(study):
    frame = cohort(100, 0, 0.3).query("age < 75").dropna(subset="kind")
    rows = listing(study, "The model's columns by class")
    medians = [frame.marker.median(), *frame.groupby("kind").marker.median()]
    assert [float(cell.split()[0]) for cell in rows["marker"][:3]] == pytest.approx(medians, abs=0.051)
    assert rows["marker"][3] == "2"
    assert rows["grade = 2"][0].split()[0] == str((frame.grade == 2).sum())
    assert listing(study, "The class and the model's columns in each file")["marker, missing"] == ("2", "2")


def test_a_class_of_a_few_cases_gets_no_quartiles(run_of):
    x, _ = blobs(60)
    rows = listing(run_of(table_of(x, np.arange(60) < 3)), "The model's columns by class")
    assert {cells[2] for cells in rows.values()} == {"–"}


def test_every_test_is_scored_for_the_same_positive_class(study):
    evaluations = study.evaluation, study.validations[0].evaluation
    assert listing(study, "Performance")["Sensitivity"] == tuple(metrics.SENSITIVITY.texts(e)[0] for e in evaluations)
    assert listing(study, "External: second.csv, by “sex”")["All"][1] == "34"


def test_page_one_says_that_risks_were_too_low_where_the_class_was_commoner(study):
    evaluation = study.validations[0].evaluation
    timid = replace(evaluation, probabilities=np.tile([0.2, 0.8], (len(evaluation.rows), 1)))
    text = words(replace(study, validations=(replace(study.validations[0], evaluation=timid),)))
    assert "second.csv, the predicted probabilities of “A” were too low on the whole (calibration intercept 2." in text
    assert "cross-validation, the predicted probabilities" not in text


def test_subgroups_are_the_usual_and_the_chosen_ones(study):
    assert "by “ward”" not in words(study)
    assert listing(study, "Cross-validation, by “ward”", subgroup="ward").keys() == {"east", "west", "All"}


def test_methods_give_dates_sizes_and_how_a_file_was_matched(study):
    text = methods(study)
    for said in ("“seen” ran from 2019-03 to 2019-06", "7.2 per candidate", "missing in 2 rows", "“M1” was taken as"):
        assert said in text
    assert "1931" not in words(study)


def test_a_model_file_leads_with_its_validation(study):
    opened = Run(study.model, validations=study.validations)
    assert Paragraph(study.validations[0].evaluation.headline, "headline") in build_report(opened).summary
    assert "No test of this model" not in methods(opened)
    assert "Validation data" in headings(opened, 3)


def test_the_checklist_has_every_item_and_points_only_to_what_is_there(study):
    numbers = set()
    for first, last in re.findall(r"(\d+)(?:–(\d+))?", " ".join(item.number for item in ITEMS)):
        numbers |= set(range(int(first), int(last or first) + 1))
    assert numbers == set(range(1, 28))
    title = "Items to which this report contributes"
    whole, bare = listing(study, title), listing(Run(study.model), title)
    assert whole["23a"][1] == "Performance; Subgroups"
    assert whole.keys() - bare.keys() >= {"5b", "10", "12g", "16, 20c", "20b", "23a"}


def test_the_methods_own_up_to_weighting_a_rare_class(run_of):
    rng, y = np.random.default_rng(0), (np.arange(300) % 15 == 0).astype(int)
    table = table_of(rng.normal(size=(300, 3)) + 0.3 * y[:, None], y)
    model = run_of(table, "mrslvq").model
    assert "more weight" in model.remark
    assert "more weight in training" in " ".join(imbalance_sentences(model))


def test_putting_classes_in_order_keeps_the_flow_of_cases():
    table = apply_step(sample("iris"), KeepRows("species", Comparison.UNEQUAL, ("setosa",)))
    ordered = RoleOptions(order="virginica,versicolor").applied(table)
    assert ordered.row_counts == (150, 100)
    assert len(ordered.changes) == 2


def test_only_warnings_are_boxed(run_of, tmp_path):
    run = run_of(table_of(*blobs(classes=2)))
    frame = table_of(*blobs(40, classes=2, seed=1)).to_frame()
    frame.assign(x0=frame.x0.mask(frame.index < 3), x1=frame.x1 + 100).to_csv(tmp_path / "b.csv", index=False)
    report = build_report(run.with_validation(validate_model(run.model, tmp_path / "b.csv", "x1*1=x1")))
    styles = {
        word: [each.style for each in report.elements if isinstance(each, Paragraph) and word in each.text]
        for word in ("outside the range of", "were imputed from")
    }
    assert styles == {"outside the range of": ["caution"], "were imputed from": ["small"]}
