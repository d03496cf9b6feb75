import json
import os
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import lvqstudio
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.cli.commands import lvqstudio as program
from lvqstudio.gui.manual import topics
from lvqstudio.storage.tables import save_table
from tests import tables

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
TEXTS = {path: path.read_text("utf-8") for path in [ROOT / "README.md", ROOT / "CHANGELOG.md", *DOCS.glob("*.md")]}


def pages_with(pattern):
    found = {path: re.findall(pattern, text, re.MULTILINE | re.DOTALL) for path, text in sorted(TEXTS.items())}
    return [pytest.param(path, each, id=path.relative_to(ROOT).as_posix()) for path, each in found.items() if each]


def exists(page, link):
    name, _, section = link.partition("#")
    target = (page.parent / name).resolve() if name else page
    headings = re.findall(r"^#+ (.+)", TEXTS.get(target, ""), re.MULTILINE)
    return target.is_file() and (not section or section in map(topics.anchor, headings))


def run(line):
    result = CliRunner().invoke(program, shlex.split(line, comments=True)[1:], catch_exceptions=False)
    assert result.exit_code == 0, f"{line}\n{result.output}"
    return result.stdout


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """All that the examples name."""
    folder = tmp_path_factory.mktemp("examples")
    shutil.copytree(ROOT / "resources/samples", folder, dirs_exist_ok=True)
    x, y = tables.blobs(60, classes=2)
    patients = pd.DataFrame(x.round(2), columns=["ALT", "CRP", "urea", "albumin"])
    patients = patients.assign(
        patient=[f"P{at % 30}" for at in range(60)], diagnosis=[("healthy", "sick")[c] for c in y]
    )
    save_table(tables.read_frame(patients), folder / "patients.xlsx")
    save_table(tables.read_frame(patients.assign(ALT=patients.ALT + 0.1)), folder / "cohort2.xlsx")
    save_table(tables.spectra(40), folder / "spectra.csv")
    tables.documents().to_csv(folder / "notes.csv", index=False)
    for at, (note, complaint) in enumerate(tables.documents().to_numpy()):
        (folder / "letters" / complaint).mkdir(parents=True, exist_ok=True)
        (folder / "letters" / complaint / f"{at}.txt").write_text(note)
    for seed, name in enumerate(("gestures.csv", "new-gestures.csv")):
        tables.gestures(15, seed).to_csv(folder / name, index=False)
    lines = [f"{' '.join(map(str, row))} {'AB'[label]}\n" for row, label in zip(x, y, strict=True)]
    (folder / "ex1.dat").write_text("4\n" + "".join(lines))
    (folder / "start.cod").write_text("4 lvq\n" + "".join(lines[:4]))
    return folder


@pytest.fixture
def among_files(files, tmp_path, monkeypatch):
    shutil.copytree(files, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(("page", "lines"), pages_with(r"(?:^|(?<=`))lvqstudio [^\n`]+"))
def test_the_commands_run(page, lines, among_files, qapp, monkeypatch):
    monkeypatch.setattr("lvqstudio.gui.shell.application.launch", lambda path: int(bool(path and not path.exists())))
    monkeypatch.setattr(os, "environ", dict(os.environ))  # a report chooses Qt's platform
    for line in lines:
        run(line)
        assert all(Path(name).stat().st_size for name in re.findall(r" -o (\S+)", line))


@pytest.mark.parametrize(("page", "blocks"), pages_with(r"```python\n(.*?)```"))
def test_the_python_examples_run(page, blocks, among_files):
    run("lvqstudio train penguins.csv --algorithm glvq -o given.lvq.json")
    run("lvqstudio export given.lvq.json -o penguins.onnx")
    names = {}
    for block in blocks:
        exec(block, names)
    assert names["answers"][0] == "Adelie"


@pytest.mark.parametrize(("page", "links"), pages_with(r"\]\((?!https?:)([^)]+)\)"))
def test_the_links_lead_somewhere(page, links):
    assert [link for link in links if not exists(page, link)] == []
    if page.parent == DOCS:  # which is all that is installed
        assert [link for link in links if ".." in link] == []


def test_the_contents_list_every_page_and_every_picture_is_shown():
    assert sorted(page for _, page in topics.contents() if page) == sorted(p.name for p in DOCS.glob("*.md"))
    shown = set(re.findall(r"images/([^)]+)\)", "".join(TEXTS.values())))
    assert shown == {path.name for path in (DOCS / "images").iterdir()}


def test_help_leads_somewhere():
    named = [topics.FIRST_STEPS, topics.LESSON, topics.NOTICES]
    assert [topic for topic in named if not exists(DOCS / topics.CONTENTS, topic)] == []


def test_the_settings_page_is_up_to_date():
    reference = runpy.run_path(str(ROOT / "packaging/settings_reference.py"))
    assert TEXTS[reference["PAGE"]] == reference["page"]()


def test_every_method_and_public_name_is_in_the_manual():
    assert [name for name in VARIANTS if f"`{name}`" not in TEXTS[DOCS / "methods.md"]] == []
    assert [name for name in lvqstudio.__all__ if not re.search(rf"\b{name}\b", TEXTS[DOCS / "python.md"])] == []


def test_the_options_are_those_of_the_commands():
    options = {name for command in program.commands.values() for each in command.params for name in each.opts}
    named = set(re.findall(r"`(--[\w-]+)", TEXTS[DOCS / "command-line.md"]))
    assert named ^ {name for name in options if name.startswith("--")} == {"--help", "--output"}


def test_the_json_keys_are_those_that_are_printed(among_files):
    tested = json.loads(run("lvqstudio evaluate iris.csv --algorithm glvq --folds 2 --prevalence 5 --json"))
    compared = json.loads(run("lvqstudio compare iris.csv --algorithm glvq --no-baselines --folds 2 --json"))
    table = compared["tables"][0]
    printed = {*tested, *tested["positive"], *compared, *table, *table["rows"][0], *compared["summary"][0]}
    run("lvqstudio train patients.xlsx --algorithm glvq -o patients.lvq.json")
    validated = json.loads(run("lvqstudio validate patients.lvq.json cohort2.xlsx --subgroup patient --json"))
    printed |= {*validated, *validated["cases"], *validated["subgroups"]["P0"].keys() - {"n"}, "weighted_kappa"}
    named = set(re.findall(r"`([a-z]\w+)`", TEXTS[DOCS / "command-line.md"].partition("## JSON")[2]))
    keys, documented = ({re.sub("_interval|_holm", "", key) for key in each} for each in (printed, named))
    assert keys == documented - {"null", "evaluate", "validate", "compare"}


def test_the_modules_that_the_manual_names_exist():
    paths = set(re.findall(r"`(?:python3? )?([\w/]+/\w+\.py)", "".join(TEXTS.values())))
    assert paths
    assert [path for path in paths if not ((ROOT / path).exists() or (ROOT / "lvqstudio" / path).exists())] == []


def test_the_changelogs_latest_release_is_this_version():
    assert re.findall(r"^## (\d.+)", TEXTS[ROOT / "CHANGELOG.md"], re.MULTILINE)[0] == lvqstudio.__version__
