"""A new transform is one class. This one is made up here, and the rest of the program has never heard of it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest

from lvqstudio.analysis.explanation.explanation import explain
from lvqstudio.catalogue.settings import Settings
from lvqstudio.data.column import Kind
from lvqstudio.errors import InputError
from lvqstudio.model.encoding import encoding
from lvqstudio.model.encoding.columns import NumberBlock
from lvqstudio.model.encoding.scaling import Scaling
from lvqstudio.model.task import Task
from lvqstudio.model.training.pipeline import train
from lvqstudio.storage.exports import export_codebook
from lvqstudio.storage.model_file import load_model, save_model
from tests.tables import blobs, recipe, spectra, table_of


@dataclass(frozen=True, eq=False)
class LogBlock(NumberBlock):
    is_affine = False

    @classmethod
    def select(cls, columns, rows, settings):
        return [at for at, column in enumerate(columns) if column.kind is Kind.NUMERIC and column.values.min() > 0]

    @classmethod
    def fit(cls, columns, places, rows, settings):
        logs = NumberBlock.fit([replace(c, values=np.log(c.values)) for c in columns], places, rows, settings)
        return cls(logs.features, places, Scaling(*logs.scaling.lines[:2], *np.exp(logs.scaling.lines[2:])))

    @classmethod
    def claim(cls, features, document):
        return document.get("log", [])

    def entry(self):
        return {"log": self.places.tolist()}

    def scale(self, values):
        return (np.log(np.where(np.isnan(values), self.scaling.fill, values)) - self.scaling.centre) * self.scaling.gain

    def rounded(self, values, digits):
        return np.exp(np.log(values).round(digits))

    def unscale(self, encoded):
        return np.exp(encoded / self.scaling.gain + self.scaling.centre)


def test_a_log_transform_is_one_class(monkeypatch, tmp_path):
    x, y = blobs(300, 3)
    frame = pd.DataFrame({"load": np.exp(3 * x[:, 0]), "site": ["a", "b"] * 150, "dose": np.exp(3 * x[:, 1])})
    table = table_of(frame.assign(change=x[:, 2]), y)

    def accuracy(model):
        return np.mean(model.classify(table) == y)

    plain = train(table, recipe("lvq1", prototypes_per_class=1, scaling="standard"))
    monkeypatch.setattr(encoding, "COLUMN_BLOCKS", [LogBlock, *encoding.COLUMN_BLOCKS])
    model = train(table, recipe("lvq1", prototypes_per_class=1, scaling="standard"))
    assert accuracy(model) > 0.93 > accuracy(plain) + 0.05
    assert np.log(model.codebook.prototypes[0, 0]) == pytest.approx(9, abs=1)  # in the table's own units

    save_model(model, tmp_path / "log.lvq.json")
    assert (load_model(tmp_path / "log.lvq.json").predict_proba(table) == model.predict_proba(table)).all()
    assert explain(model, table, 0).case.described(0).split()[:2] == ["load", "="]
    continued = train(table, recipe("lvq1", start=model, epochs=0))
    assert continued.codebook.prototypes == pytest.approx(model.codebook.prototypes, rel=1e-4, abs=1e-4)
    with pytest.raises(InputError, match="cannot be written as operations"):
        export_codebook(model, tmp_path / "log.onnx")


def test_unscaled_blocks_share_one_unit():
    table = spectra()
    tiny = [replace(column, values=column.values * 1e-9) for column in table.columns[:-1]]
    task = Task.of(table.with_columns([*tiny, replace(table.columns[0], name="temperature")]))
    fitted = encoding.Encoding.fit(task.features, task.rows, Settings(scaling="none", spectrum="derivative"))
    assert (len(fitted.blocks), set(fitted.scaling.gain)) == (2, {1})


@pytest.mark.parametrize("bands", [[], [0, 0, 1, 2, 3, 4, 5, 6]])
def test_a_spectrum_with_no_bands_or_a_repeated_one_is_refused(bands):
    task = Task.of(spectra())
    document = encoding.Encoding.fit(task.features, task.rows, Settings(spectrum="snv")).entry()
    document["spectrum"]["bands"] = bands
    with pytest.raises(ValueError, match="correction of spectra"):
        encoding.Encoding.from_entry(document)
