import numpy as np
import pandas as pd

from lvqstudio.analysis.explanation.explanation import explain
from lvqstudio.analysis.prototypes.kinds import summarise_prototypes
from lvqstudio.analysis.prototypes.profiles import Shape, natural_shape, profiles
from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.analysis.runs.idle import idle_remark
from lvqstudio.analysis.validation.plans import CrossValidation
from lvqstudio.data.column import Role
from lvqstudio.data.roles.assignment import SetRole
from lvqstudio.model.training.pipeline import train
from tests.gui.pages.test_documents_and_sequences import command_repeats_the_run, visit_all
from tests.model.encoding.test_words import FAULTS
from tests.tables import documents, read_frame, recipe, run_of, sample, with_unused


def strokes(count=90):
    """Noisy 4 × 4 images of a line that runs across or down."""
    rng, classes = np.random.default_rng(0), np.arange(count) % 2
    images = rng.uniform(0, 9, (count, 4, 4))
    images[classes == 0, 1, :] += 2
    images[classes == 1, :, 2] += 2
    names = [f"pixel_{row}_{column}" for row in range(4) for column in range(4)]
    frame = pd.DataFrame(images.reshape(count, -1).round(1), columns=names)
    return frame.assign(stroke=np.where(classes, "down", "across"))


def test_text_beside_numbers_from_the_data_page_to_a_typed_case(user, tmp_path):
    FAULTS.to_csv(tmp_path / "faults.csv", index=False)
    workspace = user.open(tmp_path / "faults.csv")
    workspace.session.set_data(workspace.session.data.apply(SetRole(("note",), Role.FEATURE)))
    user.settle()
    user.train("Matrix RSLVQ")
    assert user.run.evaluation.accuracy > 0.9
    assert command_repeats_the_run(user)
    visit_all(user)
    card = workspace.prototypes.card
    assert card.words.isVisible()
    assert card.features.isVisible()

    predict = workspace.predict
    user.go_to(predict)
    predict.tabs.setCurrentIndex(1)
    user.settle()
    for line, text in enumerate(["it has tripped", "0"]):
        editor = predict.form.cellWidget(line, 1)
        editor.line.setText(text)
        editor.edited.emit()
    user.settle()
    assert "fuse" in predict.why.headline.text()
    assert predict.why.texts.toPlainText() == "it has tripped"


def test_misclassified_images_are_shown_with_their_explanation(user, tmp_path):
    strokes().to_csv(tmp_path / "strokes.csv", index=False)
    workspace = user.open(tmp_path / "strokes.csv")
    user.train("GLVQ")
    user.go_to(workspace.results)
    mistakes = workspace.results.mistakes
    workspace.results.tabs.setCurrentWidget(mistakes)
    user.settle()
    assert mistakes.gallery.isVisible()
    assert len(mistakes.gallery.boxes()) == len(user.run.evaluation.mistakes())
    mistakes.gallery.image_chosen.emit(2)
    user.settle()
    assert mistakes.answers.position == user.run.evaluation.mistakes()[2]
    why = mistakes.why.explanation
    assert mistakes.why.pictures.isVisible()
    assert len(why.pictures.names) == 7
    assert f"row {user.run.evaluation.rows[mistakes.answers.position] + 1} " not in " ".join(why.similar)
    pushes = mistakes.why.pictures.numbers()().column("Pushes, percentage points").values
    np.testing.assert_allclose(pushes, 100 * why.waterfall.pushes.values)


def test_an_image_stays_whole_when_pixels_are_dropped():
    table = read_frame(strokes())
    narrow = train(table, recipe("gmlvq", top_columns=5))
    for model, known, unknown in ((narrow, True, 11), (with_unused(narrow, table), False, 0)):
        rows = TrainingRows.of(model, table) if known else None
        summaries = summarise_prototypes(model, rows)
        assert natural_shape(summaries) is Shape.IMAGES
        assert np.isnan(profiles(summaries, Shape.IMAGES).values[0]).sum() == unknown
        pictures = explain(model, table, 0, rows).pictures
        assert not np.isnan(pictures.images[0]).any()
        assert np.count_nonzero(pictures.images[pictures.signed]) == 5
    assert explain(train(sample("iris"), recipe("glvq")), sample("iris"), 0).pictures is None


def test_a_training_that_had_little_to_do_says_so(user, tmp_path):
    documents().to_csv(tmp_path / "notes.csv", index=False)
    live = user.open(tmp_path / "notes.csv").train.live
    user.train("Automatic")
    assert live.idle.isVisible()
    assert "already classified" in live.idle.text()
    assert not live.cost.isVisible()
    user.train("LVQ1")
    assert live.cost.isVisible()
    assert not live.idle.isVisible()


def test_a_training_that_learned_or_was_given_no_epochs_is_not_said_to_have_separated():
    assert not idle_remark(run_of(sample("iris"), recipe("gmlvq"), CrossValidation(2)))
    remark = idle_remark(run_of(sample("iris"), recipe("gmlvq", epochs=0), CrossValidation(2)))
    assert "no step" in remark
    assert "correctly" not in remark
