import shlex

import pandas as pd
from click.testing import CliRunner
from PySide6.QtWidgets import QApplication, QComboBox

from lvqstudio.cli.commands import lvqstudio
from lvqstudio.data.column import Role
from tests.tables import documents, gestures


def visit_all(user):
    for page in (user.workspace.results, user.workspace.prototypes):
        user.go_to(page)
        for at in reversed(range(page.tabs.count())):
            page.tabs.setCurrentIndex(at)
            user.settle()
            user.window.grab()


def command_repeats_the_run(user):
    user.workspace.results.outputs.copy_command()
    user.settle()
    printed = CliRunner().invoke(lvqstudio, shlex.split(QApplication.clipboard().text())[1:]).stdout
    return printed.startswith(user.run.headline)


def test_documents_from_a_folder_to_a_typed_text(user, tmp_path):
    for at, (note, complaint) in enumerate(documents().itertuples(index=False)):
        (folder := tmp_path / "notes" / complaint).mkdir(parents=True, exist_ok=True)
        (folder / f"{at}.txt").write_text(f"<b>{note}</b>")
    workspace = user.open(tmp_path / "notes")
    assert "60 documents" in user.window.status.summary.text()
    user.train("Automatic")
    assert workspace.train.form.editors["terms"].isVisible()
    assert user.run.evaluation.accuracy > 0.9
    assert command_repeats_the_run(user)

    visit_all(user)
    card = workspace.prototypes.card
    card.parent().parent().setCurrentWidget(card)
    user.settle()
    assert set(card.words.bars.names[:3]) == {"wheeze", "sputum", "chest"}
    assert card.passages.toPlainText().count("<b>") == 3

    predict = workspace.predict
    user.go_to(predict)
    predict.take(tmp_path / "notes/rash")
    user.settle()
    assert predict.summary.text().startswith("rash: 20 documents classified")
    user.press("Try changes")
    user.settle()
    assert predict.why.passage.toPlainText() == predict.typed_text.toPlainText() != ""
    predict.typed_text.setPlainText("a twist of the ankle")
    user.settle()
    assert predict.why.passage.isVisible()
    assert predict.why.headline.text().startswith("“sprain”")


def test_sequences_from_a_long_table_to_an_alignment(user, tmp_path):
    gestures().to_csv(tmp_path / "a.csv", index=False)
    gestures(12, seed=1).to_csv(tmp_path / "b.csv", index=False)
    workspace = user.open(tmp_path / "a.csv")

    def fill(dialog):
        for choice, name in zip(dialog.findChildren(QComboBox), ("take", "step"), strict=True):
            choice.setCurrentText(name)

    user.answer(fill)
    workspace.data.meaning.choice.activated.emit(2)
    user.settle()
    assert user.table.column("step").role is Role.TIME
    methods = workspace.train.form.method
    assert methods.model().item(methods.findText("GMLVQ")).isEnabled()  # it learns from summary features
    workspace.train.plan.set_test(tmp_path / "b.csv")
    user.train("LVQ3")
    assert "of 12 sequences correct" in user.run.context
    assert command_repeats_the_run(user)

    visit_all(user)
    assert workspace.prototypes.card.curves.curves.names == ["height", "speed"]
    user.go_to(workspace.predict)
    workspace.predict.take(tmp_path / "b.csv")
    user.settle()
    assert workspace.predict.rows.cells.rowCount() == 12
    assert workspace.predict.why.alignment.isVisible()
    user.answer_file(tmp_path / "out.csv")
    user.press("Save predictions…")
    user.settle()
    assert len(pd.read_csv(tmp_path / "out.csv")) == len(pd.read_csv(tmp_path / "b.csv"))

    user.go_to(workspace.data)
    user.pick(workspace.data.meaning.choice, "a case")
    user.settle()
    assert not user.table.with_role(Role.SEQUENCE)
