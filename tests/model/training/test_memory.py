import tracemalloc

import numpy as np
import pytest

import lvqstudio
from lvqstudio import InputError, save_model
from lvqstudio.model.training import memory
from lvqstudio.model.training.pipeline import train
from tests.tables import blobs, documents, gestures, read_frame, recipe, table_of


def test_a_full_matrix_for_each_of_5000_prototypes_is_refused_with_what_to_change():
    x, y = blobs(5000, 200, classes=1000)
    with pytest.raises(
        InputError, match=r"LGMLVQ would need about 2\d\.\d GB.*local=class.*lower rank.*fewer prototypes"
    ):
        lvqstudio.LGMLVQ(local="prototype", prototypes_per_class=5, rank=200).fit(x, y)


@pytest.mark.parametrize(
    ("algorithm", "settings", "remedy"),
    [
        ("auto", {"prototypes_per_class": 100}, "Automatic would need.*fewer prototypes per class"),
        ("lgmlvq", {"prototypes_per_class": 2, "rank": 200}, "a lower rank"),
        ("rslvq", {"prototypes_per_class": 100}, "fewer prototypes per class"),
        ("lvq3", {"prototypes_per_class": 100}, "fewer prototypes per class"),
        ("som", {"map_width": 50, "map_height": 50}, "a smaller map"),
    ],
)
def test_every_kind_of_method_is_checked(monkeypatch, algorithm, settings, remedy):
    monkeypatch.setattr(memory, "MOST_BYTES", 5_000_000)
    with pytest.raises(InputError, match=remedy):
        train(table_of(*blobs(300, 200)), recipe(algorithm, **settings))


def test_documents_sequences_and_given_starts_are_checked_too(monkeypatch):
    table = table_of(*blobs())
    start = train(table, recipe("lvq1", prototypes_per_class=20))
    monkeypatch.setattr(memory, "MOST_BYTES", 100_000)
    with pytest.raises(InputError, match="60 prototypes"):
        train(table, recipe("glvq", start=start))
    with pytest.raises(InputError, match="fewer prototypes per class"):
        train(read_frame(documents(), text=("note",)), recipe("glvq", prototypes_per_class=10))
    with pytest.raises(InputError, match="shorter prototype length"):
        train(read_frame(gestures(), sequence="take", time="step"), recipe("glvq", frames=2000))


def test_a_class_gets_no_more_prototypes_than_rows_and_is_charged_for_no_more():
    x, y = blobs(30, 5000)
    assert len(train(table_of(x, y), recipe("lvq1", prototypes_per_class=10_000, epochs=0)).codebook) == 30


@pytest.mark.parametrize(
    ("algorithm", "settings"),
    [
        ("lgmlvq", {"prototypes_per_class": 5, "local": "prototype"}),
        ("lgmlvq", {"prototypes_per_class": 1, "rank": 40}),
        ("lgmlvq", {"prototypes_per_class": 10}),
        ("glvq", {"prototypes_per_class": 10}),
        ("lvq1", {"prototypes_per_class": 10}),
    ],
)
def test_the_estimate_is_near_the_real_peak(monkeypatch, tmp_path, algorithm, settings):
    table, asked = table_of(*blobs(600, 400, classes=60)), recipe(algorithm, epochs=2, **settings)
    train(table.take(np.arange(120)), asked)  # compiling takes memory too
    tracemalloc.start()
    save_model(train(table, asked), tmp_path / "m.json")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    monkeypatch.setattr(memory, "MOST_BYTES", 2 * peak)
    train(table, asked)
    monkeypatch.setattr(memory, "MOST_BYTES", peak // 2)
    with pytest.raises(InputError, match="GB of memory"):
        train(table, asked)
