import numpy as np
import pytest

from lvqstudio.model.task import Task
from lvqstudio.model.training import alternatives
from lvqstudio.model.training.alternatives import Alternative
from lvqstudio.model.training.encoding_search import EncodingSearch
from lvqstudio.model.training.training import Training, method_of
from tests.tables import blobs, last, recipe, table_of

PLAIN, SNV = Alternative("the raw spectra", {"spectrum": "none"}), Alternative("SNV", {"spectrum": "snv"})


def offer(monkeypatch, *offered):
    monkeypatch.setattr(alternatives, "_SOURCES", [lambda *_: list(offered)])


def scattered(count=90):
    """The class is in the ratio of two peaks, under a random gain and offset."""
    rng, y, at = np.random.default_rng(0), np.arange(count) % 2, np.linspace(0, 1, 30)
    shapes = np.exp(-(((at - 0.3) / 0.1) ** 2)) + (1 + 0.1 * y[:, None]) * np.exp(-(((at - 0.7) / 0.1) ** 2))
    return table_of((shapes + rng.normal(0, 0.01, shapes.shape)) * rng.lognormal(0, 2, (count, 1)), y)


@pytest.mark.parametrize("family", ["", "its own"])
def test_the_better_encoding_is_taken_recorded_and_named(monkeypatch, family):
    offer(monkeypatch, PLAIN, Alternative(SNV.title, SNV.settings, family))
    table = scattered()
    training, progress = Training(Task.of(table), recipe("auto")), []
    for snapshot in training:
        assert snapshot.codebook.prototypes.shape[1] == training.encoding.width == training.rows.width
        progress += [snapshot.progress] if snapshot.activity else []
    model = training.model()
    assert progress == sorted(progress)
    assert method_of(model).settings.spectrum == "snv"
    assert "Of 2 ways to prepare the cases, it took SNV." in model.remark
    assert np.mean(model.classify(table) == training.task.y) > 0.95


def test_all_get_the_same_folds_and_a_tie_goes_to_the_first(monkeypatch):
    offer(monkeypatch, Alternative("the first"), Alternative("the second"))
    seen, make = [], EncodingSearch._candidate
    monkeypatch.setattr(EncodingSearch, "_candidate", lambda *given: seen.append(make(*given)) or seen[-1])
    training = Training(Task.of(table_of(*blobs(120))), recipe("auto"))
    last(iter(training))
    first, second = (each.search.chosen.inner_folds.folds for each in seen)
    assert all((a[1].x == b[1].x).all() for a, b in zip(first, second, strict=True))
    assert training.choice.encoding == "the first"
