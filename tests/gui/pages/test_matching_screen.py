import pandas as pd
import pytest

from lvqstudio.data.preparation.steps import MergeLabels
from lvqstudio.study.project import load_project, save_project
from tests.gui.pages.test_results_page import repeated_by_command
from tests.model.test_later_files import patients

BILIRUBIN = "Bilirubin (mg/dL)"


@pytest.fixture
def files(user, tmp_path):
    """The training table is open. The same new patients come as training's did, and as another hospital has them."""
    patients().to_csv(tmp_path / "train.csv", index=False)
    new = patients(60, 1)
    new.to_csv(tmp_path / "same.csv", index=False)
    new = new.assign(sex=new["sex"].map({1: "M", 2: "F"}), **{BILIRUBIN: new[BILIRUBIN] * 17.1})
    new.rename(columns={"Platelets": "PLT", BILIRUBIN: "Bilirubin (umol/L)"}).to_csv(
        tmp_path / "other.csv", index=False
    )
    user.open(tmp_path / "train.csv")
    return tmp_path / "same.csv", tmp_path / "other.csv"


def match(user, screen):
    assert screen.isVisible()
    assert not screen.accept_button.isEnabled()
    for action in ("Use “PLT”", "Use these labels"):
        user.press(action)
        user.settle()
    assert screen.status.text() == "1 column must still be matched."
    line = screen.rows[BILIRUBIN]
    user.pick(line.sign, "÷")
    for text in ("much", "17.1"):
        line.factor.setText(text)
        line.factor.editingFinished.emit()
        user.settle()
        assert ("A factor is a number" in line.problem.message.text()) == (text == "much")
    screen.accept_button.click()
    user.settle()


def test_a_file_that_differs_is_matched_and_then_predicted_as_one_that_does_not(user, files, tmp_path):
    session, page = user.workspace.session, user.workspace.predict
    session.set_data(session.data.apply(MergeLabels("status", ("0", "1"), "alive")))
    user.train("GLVQ")
    user.go_to(page)
    page.take(files[0])
    user.settle()
    expected = page.predictions
    assert "of 60 rows" in expected.summary
    page.take(files[1])
    user.settle()
    match(user, page.match)
    assert page.predictions.summary == expected.summary
    user.answer_file(tmp_path / "out.csv")
    user.press("Save predictions…")
    user.settle()
    lines = pd.read_csv(tmp_path / "out.csv")
    assert lines["sex"].tolist() == pd.read_csv(files[1])["sex"].tolist()
    assert lines["p(alive)"].tolist() == expected.saved.column("p(alive)").values.tolist()
    user.press("Match…")
    user.settle()
    assert page.match.rows[BILIRUBIN].factor.text() == "17.1"
    user.press("Cancel", page.match)
    assert page.rows.isVisible()


def test_a_test_file_is_matched_and_the_command_and_the_project_keep_that(user, files, tmp_path):
    page = user.workspace.train
    page.plan.set_test(files[0])
    user.train("GLVQ")
    expected = user.run.evaluation.confusion.tolist()
    page.plan.set_test(files[1])
    page.start()
    user.settle()
    match(user, page.match)
    assert user.run.evaluation.confusion.tolist() == expected
    assert "was divided by 17.1" in " ".join(user.run.cautions)
    user.workspace.results.outputs.copy_command()
    user.settle()
    assert repeated_by_command(user)["confusion"] == expected
    save_project(user.workspace.session.project(), tmp_path / "p.lvqproj")
    assert load_project(tmp_path / "p.lvqproj").selected.request.matching == page.plan.matching
