"""Reports on documents, sequences, maps and nearest neighbours."""

import numpy as np
import pandas as pd
import pytest

from lvqstudio.analysis.runs.run import Run
from lvqstudio.data.from_pandas import from_frame
from lvqstudio.report.content import build_report
from lvqstudio.report.document import Card, Heading
from tests.report.test_content import methods, words
from tests.tables import blobs, documents, gestures, read_frame, table_of

TABLES = {
    "notes": lambda: read_frame(documents(), text=("note",)),
    "takes": lambda: read_frame(gestures(18), sequence="take", time="step"),
    "series": lambda: read_frame(table_of(*blobs()).to_frame().replace({blobs()[0][0, 1]: np.nan}), series=True),
    "rows": lambda: table_of(*blobs()),
    "bare": lambda: from_frame(pd.DataFrame(blobs()[0])),
}


@pytest.mark.parametrize(
    ("table", "algorithm", "values", "said", "unsaid"),
    [
        ("notes", "grlvq", {}, ["60 documents", "TF-IDF", "by 10", "divided by 5", "square root"], ["standardised"]),
        (
            "notes",
            "gmlvq",
            {"class_weights": "equal"},
            ["vocabulary with its"],
            ["slope was multiplied", "square root", "selec"],
        ),
        (
            "notes",
            "lvq1",
            {"terms": "pairs"},
            ["pairs of successive", "cosine"],
            ["slope was multiplied", "square root"],
        ),
        (
            "takes",
            "glvq",
            {"frames": 9},
            ["18 sequences of", "2 channels", "warping", "of 9 time points"],
            ["interpolated"],
        ),
        ("takes", "knn", {}, ["keeps all 18 sequences", "nearest 5"], ["Somervuo", "started", "the prototypes"]),
        ("series", "lvq1", {}, ["of 4 time points", "1 channel (", "interpolated"], ["median"]),
        ("rows", "som", {"fine_tuning": "lvq3"}, ["hexagonal", "fine-tuned with LVQ3", "window"], ["k-means"]),
        (
            "bare",
            "som",
            {"map_width": 4, "map_height": 3},
            ["4 × 3 units", "no classes"],
            ["classifier", "window", "outcome was", "imbalance"],
        ),
    ],
)
def test_the_methods_are_true_of_the_run(run_of, drawn, table, algorithm, values, said, unsaid):
    run = run_of(TABLES[table](), algorithm, epochs=3, **values)
    text = methods(run)
    assert [part for part in said if part not in text] + [part for part in unsaid if part in text] == []
    assert "“all rows”" not in words(run)
    assert "Methods" in drawn(build_report(Run(run.model)), ".html")


def test_cards_show_words_and_curves_but_no_case(run_of, drawn):
    run = run_of(TABLES["notes"](), prototypes_per_class=1)
    cards = [block for block in build_report(run).elements if isinstance(block, Card)]
    assert set(cards[0].figure.caption.split(", ")[:3]) == {"wheeze", "sputum", "chest"}
    assert not any(" ".join(note.split()[:3]) in words(run) for note in documents()["note"])
    pdf = drawn(build_report(run := run_of(TABLES["takes"]())), ".pdf")
    curves = "".join(page.extract_text() for page in pdf.pages).count("→")
    assert (curves, "t17" in words(run)) == (1 + len(run.model.codebook), False)


def test_nearest_neighbours_print_none_of_their_rows(run_of):
    blocks = build_report(run_of(TABLES["rows"](), "knn")).elements
    at = blocks.index(Heading("Prototypes", 3))
    assert "none is shown" in blocks[at + 1].text
    assert Heading("Map", 3) not in blocks
    assert not any(isinstance(block, Card) for block in blocks)
