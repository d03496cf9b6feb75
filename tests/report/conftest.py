import io

import pytest
from docx import Document
from pypdf import PdfReader

from lvqstudio.analysis.runs.run import Experiment
from lvqstudio.analysis.validation.plans import CrossValidation
from lvqstudio.report.formats import render_report
from tests.gui.conftest import user  # noqa: F401
from tests.tables import recipe


@pytest.fixture(scope="session")
def run_of():
    def run(table, algorithm="glvq", plan=None, **values):
        experiment = Experiment(table, recipe(algorithm, **values), plan or CrossValidation(3))
        list(experiment)
        return experiment.result()

    return run


@pytest.fixture
def drawn(qapp):
    def draw(report, suffix):
        content = []

        def steps():
            content.append((yield from render_report(report, suffix)))

        shares = list(steps())
        assert shares == sorted(shares)
        if suffix == ".html":
            return content[0].decode()
        return {".pdf": PdfReader, ".docx": Document}[suffix](io.BytesIO(content[0]))

    return draw
