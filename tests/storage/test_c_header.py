import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from lvqstudio import InputError, export_codebook
from lvqstudio.model.editing import with_case
from lvqstudio.model.task import Task
from lvqstudio.model.training.pipeline import train
from lvqstudio.storage.exports.privacy import copied_prototypes
from tests.storage.helpers import trained
from tests.storage.trials import TRIALS, program, trial
from tests.tables import blobs, recipe, sample, table_of

STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]


def compiled(folder, source, *options, cpp=False):
    """What the program prints."""
    (folder / "main.c").write_text(source, "utf-8")
    compiler = [program("g++"), "-x", "c++", "-std=c++11"] if cpp else [program("gcc"), "-std=c99"]
    command = [*compiler, *STRICT, *options, "main.c", "-o", "main", "-lm"]
    built = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert not built.stderr
    return subprocess.run([folder / "main"], capture_output=True, check=True).stdout.decode()


def literal(text):
    return '"' + "".join(f"\\{byte:03o}" for byte in text.encode()) + '"'


def calls(prefix, own):
    inputs = own.graph.inputs
    numbers = own.values[[name for each in inputs for name in each.slot_names]].to_numpy().tolist()
    texts = own.values[[each.name for each in inputs if each.kind == "category"]].replace("éA", "ÉA").to_numpy()
    rows = len(own.cells)
    lines = [
        f"static const double numbers[{rows}][{len(numbers[0]) + 1}] = {{",
        *("{" + ", ".join(map(repr, [*row, 0])).replace("nan", "NAN") + "}," for row in numbers),
        f"}}; static const char *const texts[{rows}][{texts.shape[1] + 1}] = {{",
        *("{" + ", ".join([*map(literal, row), "NULL"]) + "}," for row in texts),
        f"}}; for (int at = 0; at < {rows}; at++) {{ {prefix}_result r;",
        f"const char *name = {prefix}_answer_name({prefix}_predict(numbers[at], texts[at], &r));",
        'while (*name) printf("%02x", *name++ & 255);',
        f'printf(" %d %d %d", r.prototype, r.outside, {"r.excluded" if own.graph.excluded else 0});',
        *(f'printf(" %.17g", r.probabilities[{at}]);' for at in range(len(own.graph.classes))),
        'printf("\\n"); } printf(";");',
    ]
    return "{\n" + "\n".join(lines) + "\n}\n"


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    """All models in one program."""
    folder, includes, body = tmp_path_factory.mktemp("headers"), "", ""
    for at, name in enumerate(TRIALS):
        export_codebook(trial(name).model, folder / f"m{at}.h")
        includes += f'#include "m{at}.h"\n'
        body += calls(f"m{at}", trial(name))
    output = compiled(folder, f"#include <stdio.h>\n{includes}int main(void) {{\n{body}return 0; }}\n")
    return dict(zip(TRIALS, output.split(";"), strict=False))


@pytest.mark.parametrize("name", TRIALS)
def test_the_header_gives_our_answers(name, printed):
    own, rows = trial(name), [line.split() for line in printed[name].splitlines()]
    own.check([bytes.fromhex(row[0]).decode() for row in rows], [row[4:] for row in rows])
    assert [int(row[1]) for row in rows] == own.model.winners(own.table).tolist()
    assert [row[2] != "0" for row in rows] == own.model.unlike_training(own.table).value.tolist()
    assert [int(row[3]) for row in rows] == own.excluded


@pytest.mark.parametrize(
    ("name", "file", "cpp"),
    [
        ("awkward names", "int.h", False),
        ("awkward names", "2 é-model.h", True),
        ("steps", "_.h", True),
        ("one category", "m.h", False),
        ("a map without classes", "m.h", False),
    ],
)
def test_the_example_in_the_comment_runs(name, file, cpp, tmp_path):
    export_codebook(trial(name).model, tmp_path / file)
    example = "\n".join(re.findall(r"^ \*     (.*)", (tmp_path / file).read_text("utf-8"), re.MULTILINE))
    output = compiled(tmp_path, example + "\n", "-O2", cpp=cpp)
    assert output.startswith(trial(name).graph.answers)
    assert all(f"p({label}) = " in output for label in trial(name).graph.classes)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the sections of an ELF file")
@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("name", ["steps", "grlvq snv_derivative"])
def test_the_stated_memory_is_enough_and_not_far_above(name, level, tmp_path):
    export_codebook(trial(name).model, tmp_path / "m.h")
    stated = re.search(r"at most (\S+) of constants and (\S+) of stack", (tmp_path / "m.h").read_text("utf-8"))
    constants, stack = (int(text.replace(",", "")) for text in stated.groups())
    source = '#include "m.h"\nconst char *f(const double *a, const char **b, m_result *r)\n'
    (tmp_path / "f.c").write_text(source + "{ return m_answer_name(m_predict(a, b, r)); }\n")
    command = [program("gcc"), "-std=c99", *STRICT, level, "-fstack-usage", "-c", "f.c"]
    subprocess.run(command, cwd=tmp_path, check=True)
    frames = sum(int(line.split("\t")[1]) for line in (tmp_path / "f.su").read_text().splitlines())
    sections = subprocess.run([program("size"), "-A", "f.o"], cwd=tmp_path, capture_output=True, text=True).stdout
    data = sum(map(int, re.findall(r"^\.(?:rodata|data|bss)\S* +(\d+)", sections, re.MULTILINE)))
    assert stack - 600 < frames <= stack
    assert 0.6 * constants < data <= constants


def test_nearest_neighbours_are_refused(tmp_path):
    with pytest.raises(InputError, match="training rows themselves"):
        export_codebook(trained("knn"), tmp_path / "m.h")
    assert not list(tmp_path.iterdir())


def test_prototypes_that_are_training_rows_are_told_or_refused(tmp_path):
    table = sample("breast-cancer")
    model = train(table, recipe("glvq", epochs=3)).with_fingerprints(Task.of(table))
    assert not copied_prototypes(model)
    [(_, rows)] = model.encoding.dimension_values(table, np.arange(len(model.codebook)))
    with pytest.raises(InputError, match="copies of training rows"):
        export_codebook(replace(model, codebook=replace(model.codebook, prototypes=rows)), tmp_path / "m.h")
    x, y = blobs(60, classes=2)
    lone = table_of(x, np.where(np.arange(60) == 0, 2, y))
    lone = train(lone, recipe("glvq", epochs=3)).with_fingerprints(Task.of(lone))
    assert copied_prototypes(lone) == np.flatnonzero(lone.codebook.labels == 2).tolist() != []
    added = with_case(model, table, 3, 0, "Mrs Example")
    notes = " ".join(export_codebook(added, tmp_path / "m.h"))
    assert "values of single training rows: “Added case”" in notes
    assert "Mrs Example" not in (tmp_path / "m.h").read_text("utf-8")
