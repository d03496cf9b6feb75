import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lvqstudio.analysis.runs.run import Experiment, Run
from lvqstudio.analysis.validation import plans
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.data.checksum import checksum
from lvqstudio.data.column import Role
from lvqstudio.data.preparation.steps import (
    LeaveOutClasses,
    MergeLabels,
)
from lvqstudio.data.roles.assignment import set_role
from lvqstudio.data.summary import checks
from lvqstudio.data.table import Note
from lvqstudio.model import editing
from lvqstudio.model.decision import OperatingPoint
from lvqstudio.model.training.pipeline import train
from lvqstudio.phrases import listed
from lvqstudio.report.content import build_report
from lvqstudio.report.document import Card
from lvqstudio.report.literature import VARIANT_TEXTS, WORKS, Citations
from lvqstudio.report.methods import methods_paragraphs
from lvqstudio.report.sections.model import MOST_CARDS
from lvqstudio.storage.model_file import load_model, model_from_document, model_to_document, save_model
from tests.tables import blobs, gestures, read_frame, recipe, sample, spectra, table_of


def methods(run):
    return " ".join(methods_paragraphs(run, Citations()).values()).replace("\N{NO-BREAK SPACE}", " ")


def words(run):
    """Without the views, whose arguments hold whole tables."""
    return re.sub(r"view=<[^\n]*? at 0x\w+>", "", repr(build_report(run)))


def patients():
    x, y = blobs(60)
    frame = pd.DataFrame(x).assign(
        name=[f"Case-{row}" for row in range(60)], patient=[f"P-{row % 12}" for row in range(60)], born=771_000 + y
    )
    return set_role(table_of(frame, y, group="patient", ignore=["born"]), ["name"], Role.ID)


def test_every_variant_is_described_and_cites_only_known_works():
    assert VARIANT_TEXTS.keys() == VARIANTS.keys()
    assert set(re.findall(r"\[(\w+)\]", " ".join(VARIANT_TEXTS.values()))) <= WORKS.keys()


def test_citations_are_numbered_in_order_and_names_are_not_citations(run_of):
    table = spectra()
    run, cite = run_of(table, "gmlvq", spectrum="snv_derivative"), Citations()
    text = " ".join(methods_paragraphs(replace(run, model=replace(run.model, class_name="mass [seo]")), cite).values())
    numbers = list(dict.fromkeys(re.findall(r"\[\d+\]", text)))
    assert numbers == [each.split()[0] for each in cite.references()] == [f"[{n}]" for n in range(1, len(numbers) + 1)]
    assert [each.split()[1] for each in cite.references()[:4]] == ["Barnes", "Savitzky", "Schneider", "Sato"]
    assert "“mass [seo]”" in text


def test_methods_say_what_was_left_out_or_merged(run_of):
    table = LeaveOutClasses(("0",))(checks.LeaveOutDuplicates()(sample("digits")))
    table = MergeLabels(table.class_column.name, ("3", "8"), "round")(table)
    said = "178 rows of the class “0” were left out; the classes “3” and “8” were merged as “round”."
    assert f"Before the analysis, {said}" in methods(run_of(table, "lvq1"))
    text = methods(run_of(MergeLabels("patient", ("P-1", "P-2"), "P-1")(patients()), "lvq1"))
    assert "the 12 labels of “patient” were merged into 11." in text
    assert "P-1" not in text
    assert "Before the analysis" not in methods(run_of(sample("iris"), "lvq1"))


def test_methods_say_what_was_done_and_nothing_else(run_of):
    automatic = run_of(sample("penguins"), "auto")
    text = methods(automatic)
    for said in ("344 rows from", "with 3 classes", "median", "one-hot", automatic.model.remark, "Automatic's choices"):
        assert said in text
    text = methods(run_of(table_of(*blobs()), "lvq3", scaling="none", epochs=7, window=0.2))
    for said in ("LVQ3 rule", "not scaled", "took 7 epochs", "window 0.2", "3-fold cross-validation, stratified"):
        assert said in text
    for unsaid in ("one-hot", "Automatic", "the distance", "group", "epeats", "selection"):
        assert unsaid not in text
    assert "their selection" in methods(run_of(table_of(*blobs()), "grlvq", top_columns=2))


@pytest.mark.parametrize(
    ("plan", "said", "unsaid"),
    [
        (plans.CrossValidation(3, 2), ["2 repeats of 3-fold", "never split", "design effect", "Repeats were"], []),
        (plans.LeaveOneOut(), ["leave-one-out", "never split", "rows came from"], ["stratified"]),
        (plans.FoldColumn("x0"), ["have rows in several folds"], ["stratified", "never split", "left out at"]),
        (plans.Split(50), ["30 rows held out", "without the held-out rows"], ["each fold"]),
        (plans.WholeModel(), ["tested on the training rows", "optimistic"], ["fold", "never split"]),
    ],
)
def test_methods_follow_the_plan(run_of, plan, said, unsaid):
    text = methods(run_of(patients(), "lvq1", plan, epochs=1))
    assert [each for each in said + unsaid if each in text] == said


def test_methods_describe_the_scale_that_was_used(run_of):
    text = methods(run_of(table_of(*blobs()), "mrslvq"))
    for said in ("monotone linear spline", "splines were learned", "All classes shared one distance (a full matrix)"):
        assert said in text
    text = methods(run_of(table_of(*blobs()), "mrslvq", scaling="standard", class_departure=1))
    assert ("spline" in text, "standardised" in text, "Each class had its own distance" in text) == (False, True, True)
    assert "splines were learned" not in methods(run_of(table_of(*blobs()), "mrslvq", learn_scale=False))
    text = methods(run_of(spectra(), "mrslvq"))
    assert ("spline" in text, "40 predictors that form a spectrum" in text) == (False, True)
    text = methods(run_of(read_frame(gestures(12), sequence="take", time="step"), "auto", epochs=1))
    assert "channels were standardised" in text
    for unsaid in ("spline", "RSLVQ", "eliminated"):
        assert unsaid not in text


def test_methods_give_each_models_own_rule_for_probabilities(run_of):
    weighted = run_of(table_of(*blobs(gap=1)), "mrslvq", class_weights={"0": 5})
    for said in ("exp(−βD + b)", "offset included", "not always the likeliest"):
        assert said in methods(weighted)
    assert "not always the likeliest" not in methods(weighted.at(OperatingPoint(1, 0.2)))
    assert "exp(β ln V" in methods(run_of(table_of(*blobs()), "knn"))
    old = methods(Run(load_model(Path(__file__).parents[1] / "storage/released/1-automatic.lvq.json")))
    for said in ("exp(−β ln D)", "standardised", "0.2.0 or earlier"):
        assert said in old
    for unsaid in ("Brier", "offset", "spline", "intercept"):
        assert unsaid not in old


def test_methods_name_the_columns_that_were_kept(run_of):
    run = run_of(table_of(*blobs(150, 30, classes=2, gap=4)), "auto")
    kept = [feature.name for feature in run.model.encoding.features]
    for text in (methods(run), methods(Run(run.model))):
        assert "30 candidate predictors" in text
        assert f"It kept {listed(kept, 30)}." in text
    assert "Each fold thus chose its own method and predictors" in methods(run)
    continued = methods(run_of(run.table, "auto", start=run.model))
    assert f"training used {len(kept)} of the 30" in continued
    assert "their selection" not in continued


def test_what_is_absent_is_said(run_of):
    run = run_of(table_of(*blobs()), "gmlvq")
    opened = words(Run(run.model))
    for said in ("holds no rows", "no test results", "no checksum", "No test of this model"):
        assert said in opened
    assert editing.EDITED in methods(Run(editing.pinned(run.model, 0, True), table=run.table))
    unscored = words(replace(run, evaluation=replace(run.evaluation, probabilities=None), prevalence=0.1))
    assert "kept no probabilities" in unscored
    assert "Hanley JA" not in unscored
    next(steps := iter(experiment := Experiment(run.table, recipe("lvq1"), plans.CrossValidation(3))))
    steps.close()
    assert "stopped by hand" in words(experiment.result())
    assert "Settings" in words(Run(replace(run.model, algorithm="of a later version")))


def test_operating_point_and_checksums(run_of):
    table, second = table_of(*blobs(gap=1)), table_of(*blobs(seed=1))
    run = run_of(table, plan=plans.WholeModel(second))
    assert "Operating point" not in words(run)
    text = words(replace(run.at(OperatingPoint(1, 0.2)), prevalence=0.02))
    for said in ("from a probability of 20", "prevalence of 2", checksum(table), checksum(second, by_role=False)):
        assert said in text
    assert "Drag" not in text


def test_no_real_case_is_named(run_of):
    table = patients().with_notes(Note("It has “Case-3”, “P-1” and “NA” in “name”."))
    model = editing.with_case(run_of(table).model, table, 5, 2, "Like Case-5")
    text = words(Run(model, table=table))
    assert not re.search(r"Case-\d|P-\d|771,?00", text)
    assert "It has “…”, “…” and “NA” in “name”." in text


def names_in_report(model):
    return [block.heading.text for block in build_report(Run(model)).elements if isinstance(block, Card)]


@pytest.fixture(scope="module")
def votes():
    """A table with a class called “Like”, and its model with a real case added."""
    x, y = blobs(classes=2)
    table = table_of(x, np.array(["Like", "Loathe"])[y])
    model = train(table, recipe("glvq", prototypes_per_class=2))
    return table, editing.with_case(model, table, 1, 1, "Like Case-5")


def test_only_a_prototype_named_after_a_row_loses_its_name(votes, tmp_path):
    table, model = votes
    model = editing.renamed(editing.without(model, 2), 2, "Like the others")
    save_model(train(table, recipe("glvq", start=model, epochs=1)), tmp_path / "m.json")
    for each in (model, load_model(tmp_path / "m.json")):
        assert set(names_in_report(each)) == {"Like #1", "Like #2", "Like the others", "Added case"}


def test_a_new_name_is_shown_unless_it_keeps_some_of_the_old(votes):
    assert "Added case" in names_in_report(editing.renamed(votes[1], 4, "severe (case-5)"))
    assert "A severe case" in names_in_report(editing.renamed(votes[1], 4, "A severe case"))


def test_a_file_that_does_not_record_it_still_hides_the_rows_name(votes):
    document = model_to_document(votes[1])
    del document["prototypes"]["named_after_rows"]
    assert set(names_in_report(model_from_document(document))) == {
        "Like #1",
        "Like #2",
        "Loathe #1",
        "Loathe #2",
        "Added case",
    }


def test_a_large_codebook_shows_every_class_up_to_a_stated_cap(run_of):
    x, y = blobs(300, classes=4)
    run = run_of(table_of(x, np.minimum(y, 2)), "lvq1", plans.WholeModel(), prototypes_per_class="0:3,1:40,2:40")
    cards = [block.heading.text for block in build_report(run).elements if isinstance(block, Card)]
    assert len(cards) == MOST_CARDS
    assert cards[:3] == ["0 #1", "0 #2", "0 #3"]
    assert f"Only {MOST_CARDS} have a card" in words(run)
