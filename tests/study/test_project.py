import io
import json
import os
import shutil
import subprocess
import sys
import zlib
from dataclasses import fields, is_dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lvqstudio.analysis.runs.command import command
from lvqstudio.analysis.runs.replay import final_picture
from lvqstudio.analysis.validation.plans import Split, WholeModel
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.data.column import Column, Kind
from lvqstudio.data.matching.matching import Matching
from lvqstudio.data.options import ReadOptions
from lvqstudio.data.preparation.columns import OrderLabels
from lvqstudio.data.preparation.replay import apply_step
from lvqstudio.data.preparation.steps import MergeLabels
from lvqstudio.data.table import Table
from lvqstudio.errors import InputError
from lvqstudio.model.decision import OperatingPoint
from lvqstudio.storage.project import archive
from lvqstudio.storage.steps import STEPS
from lvqstudio.study.data import Data
from lvqstudio.study.later_source import prepared_test_file
from lvqstudio.study.project import RECORDS, Entry, Project, load_project, save_project
from tests.storage.studies import entry, plain, quietly, request, study
from tests.tables import SAMPLE_PATHS, blobs, gestures, read_frame, recipe, run_of, sample, table_of

RELEASED = Path(__file__).parents[1] / "storage" / "released" / "1.lvqproj"
SAVING = """
import resource, sys
from pathlib import Path
from lvqstudio import InputError
from lvqstudio.study.project import load_project, save_project

def stall(share):
    if share > 0.5 and sys.argv[2] == "kill":
        print("halfway", flush=True)
        sys.stdin.read()

project = load_project(path := Path(sys.argv[1]))
if sys.argv[2] == "full":
    resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
try:
    save_project(project, path, stall)
except InputError as error:
    print(error)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("secret").resolve()


@pytest.fixture(scope="module")
def project(folder):
    save_project(made := study(folder), folder / "study.lvqproj")
    return made


def members(path):
    with ZipFile(path) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def packed(path, content, **header):
    """As another program might write it, with the right sums."""
    sums = {name: zlib.crc32(each) for name, each in content.items() if name != "project.json"}
    with ZipFile(path, "w", ZIP_DEFLATED) as opened:
        header = json.dumps(json.loads(content["project.json"]) | {"crc32": sums} | header)
        for name, each in (content | {"project.json": header}).items():
            opened.writestr(name, each)
    return path


def lines_of(content):
    return [json.loads(line) for line in content["records.jsonl"].splitlines()]


def with_lines(content, lines):
    return content | {"records.jsonl": "\n".join(map(json.dumps, lines)).encode()}


def test_everything_comes_back_and_shares_what_it_shared(project, folder):
    opened = load_project(folder / "study.lvqproj")
    assert plain(opened) == plain(project)
    assert opened.selected.run.table is opened.data.table
    assert {kind for kind, _ in lines_of(members(folder / "study.lvqproj"))} == {*RECORDS, "array"}


def test_no_field_is_left_out_of_the_format(project, folder):
    reader = archive.Reader(RECORDS, path := folder / "study.lvqproj")
    reader.read(path, "project", quietly)
    for kind, value in reader.found:
        if is_dataclass(value) and kind not in ("model", "sequences", *STEPS):
            unsaved = {"data": {"copies"}, "table": {"frames", "gathered"}, "run": {"picture"}}.get(kind, set())
            assert {each.name for each in fields(value)} - unsaved == RECORDS[kind].fields


@pytest.mark.parametrize("algorithm", VARIANTS)
def test_a_reloaded_run_predicts_identically(algorithm, tmp_path):
    data = Data(table := sample("penguins"), SAMPLE_PATHS["penguins"])
    before = entry(data, request(algorithm, Split(), epochs=2))
    save_project(Project(data, (before,)), tmp_path / "p.lvqproj")
    [after] = load_project(tmp_path / "p.lvqproj").entries
    np.testing.assert_array_equal(after.run.model.predict_proba(after.run.table), before.run.model.predict_proba(table))
    np.testing.assert_array_equal(after.run.model.predict(after.run.table), before.run.model.predict(table))
    assert after.request == before.request


def test_runs_are_repeated_without_their_files_and_no_folder_is_named(project, folder, tmp_path):
    save_project(project, path := tmp_path / "p.lvqproj")
    assert not any(b"secret" in each or os.fsencode(tmp_path.name) in each for each in members(path).values())
    (tmp_path / "later.csv").write_text("another,file\n1,2\n")
    opened = load_project(path)
    for old in opened.entries[1:4]:
        again = entry(old.data, old.request).run
        np.testing.assert_array_equal(again.evaluation.probabilities, old.run.evaluation.probabilities)

    merged = opened.data.apply(MergeLabels("class", ("=1+1", "<b>x</b>"), "both"))
    assert entry(merged, opened.request).run.evaluation.classes == ("both", 'a,"b µ')


def test_the_steps_are_repeated_on_a_test_file(project, folder):
    data, later = load_project(folder / "study.lvqproj").data, folder / "later.csv"
    assert plain(prepared_test_file(data, later, Matching(), quietly)) == plain(
        prepared_test_file(project.data, later, Matching(), quietly)
    )


def test_a_folder_can_be_moved_and_a_changed_file_is_noticed(project, folder, tmp_path):
    moved = shutil.copytree(folder, tmp_path / "moved")
    data = load_project(moved / "study.lvqproj").data
    assert data.source.samefile(moved / "cases.csv")
    assert not data.read_again(data.source, ReadOptions(), quietly).table.notes
    data.source.write_bytes(data.source.read_bytes().replace(b"south", b"east_"))
    assert "has changed" in data.read_again(data.source, ReadOptions(), quietly).table.notes[0].text


@pytest.mark.parametrize("place", ["/elsewhere/t.csv", "../t.csv", "C:\\t.csv", "..\\t.csv"])
def test_a_project_cannot_point_outside_its_folder(place, tmp_path):
    content = members(RELEASED)
    lines = [[kind, {"path": place} if kind == "file" else body] for kind, body in lines_of(content)]
    path = packed(tmp_path / "p.lvqproj", with_lines(content, lines))
    assert load_project(path).data.source.is_relative_to(path.resolve())


@given(st.lists(st.none() | st.text(st.characters(), max_size=5), min_size=1, max_size=6))
def test_any_text_comes_back(folder, cells):
    table = Table("t", (Column(str(cells[0]), Kind.TEXT, np.array(cells, object)),))
    save_project(Project(Data(table, "")), folder / "text.lvqproj")
    assert plain(load_project(folder / "text.lvqproj").data.table) == plain(table)


def test_the_released_version_still_opens_and_answers_as_it_did():
    project = load_project(RELEASED)
    assert (len(project.entries), len(project.data.steps), len(project.data.table)) == (13, 11, 48)
    for run in (project.entries[1].run, project.entries[3].run):
        tested = run.evaluation
        np.testing.assert_array_equal(run.model.classify(tested.table, tested.rows), tested.predicted)
        np.testing.assert_allclose(
            run.model.class_probabilities(tested.table, tested.rows), tested.probabilities, atol=1e-5
        )


def test_version_2_still_opens_with_its_steps_validations_and_comparison():
    path = RELEASED.with_name("2.lvqproj")
    project = load_project(path)
    runs = [each.run for each in project.entries if each.run]
    validations = [(run.model, each.evaluation) for run in runs for each in run.validations]
    assert (len(project.entries), len(project.data.steps), len(validations)) == (20, 11, 2)
    assert project.compared.comparison.candidates[2].columns.columns == ("size",)
    for model, tested in validations:
        np.testing.assert_array_equal(model.classify(tested.table, tested.rows), tested.predicted)
    answers = json.loads(RELEASED.with_name("answers.json").read_text("utf-8"))
    for run, name in zip(runs[-5:], ("steps", "spectra", "words", "summaries", "slopes"), strict=True):
        expected = answers[f"3-{name}.lvq.json"]
        found = run.model.predict_proba(RELEASED.with_name(expected["cases"]))
        np.testing.assert_allclose(found[:, 0], expected["first class"], atol=1e-5)


def test_released_runs_keep_their_scaling_and_repeat_unless_the_method_has_changed():
    runs = [each.run for each in load_project(RELEASED).entries if each.run and each.run.recipe and each.run.evaluation]
    assert len(runs) > 5
    for run in runs:
        assert run.recipe.settings.scaling != "spline"
        if run.evaluation.probabilities is not None:
            np.testing.assert_array_equal(run.evaluation.at(run.model.rule.point).predicted, run.evaluation.predicted)
        if run.recipe.variant.is_automatic or not run.model.rule.is_plain:
            with pytest.raises(InputError, match=r"earlier LVQ Studio|cannot do|trained to its end"):
                command(run, {}, None, quietly)
        elif not run.stopped:
            again = run_of(run.table, run.recipe, run.plan)
            np.testing.assert_array_equal(again.evaluation.predicted, run.evaluation.predicted)
            assert again.evaluation.score == run.evaluation.score


def test_a_reloaded_weighted_test_keeps_its_plain_answers(tmp_path):
    data = Data(table_of(*blobs(200, gap=1)), "")
    before = entry(data, request("mrslvq", Split(), class_weights={"1": 6}))
    save_project(Project(data, (before,)), tmp_path / "p.lvqproj")
    tested, point = load_project(tmp_path / "p.lvqproj").entries[0].run.evaluation, OperatingPoint(certainty=0.55)
    assert (tested.predicted != tested.probabilities.argmax(axis=1)).any()
    np.testing.assert_array_equal(tested.at(OperatingPoint()).predicted, tested.predicted)
    np.testing.assert_array_equal(tested.at(point).predicted, before.run.evaluation.at(point).predicted)


def test_a_test_file_of_sequences_comes_back_as_sequences(tmp_path):
    table, later = (read_frame(gestures(15, seed), sequence="take", time="step") for seed in (0, 1))
    data = Data(apply_step(table, OrderLabels("gesture", ("dip first", "flat", "rise first"))), "")
    asked = request("lvq1", Split(), epochs=2)
    run = run_of(data.table, recipe("lvq1", epochs=2), WholeModel(later))
    save_project(Project(data, (Entry("1", run, data, asked),)), tmp_path / "p.lvqproj")
    tested = load_project(tmp_path / "p.lvqproj").entries[0].run.evaluation
    assert tested.is_ordered
    assert tested.table.frames
    assert plain(tested) == plain(run.evaluation)


def test_version_1_keeps_its_curves_and_gives_the_pictures_that_it_stored():
    reader = archive.Reader(RECORDS, RELEASED)
    reader.read(RELEASED, "project", quietly)
    lines = lines_of(members(RELEASED))
    runs = [(reader.found[at][1], body["picture"]) for at, (kind, body) in enumerate(lines) if kind == "run"]
    pictured = [(run, lines[number][1]) for run, number in runs if number is not None]
    assert len(pictured) > 9
    for run, stored in pictured:
        picture, stored_map = final_picture(run), lines[stored["map"]][1]
        assert picture.curves is reader.found[stored["curves"]][1]
        assert picture.grid is (stored["grid"] and reader.found[stored["grid"]][1])
        assert (list(picture.classes), picture.stepwise) == (stored["classes"], stored["stepwise"])
        assert [feature.name for feature in run.model.encoding.features] == stored["feature_names"]
        assert picture.map.agreement == pytest.approx(stored_map["agreement"])
        if stored["relevances"] is not None:
            assert picture.importance.values.sum() == pytest.approx(1)
            np.testing.assert_allclose(run.model.relevances(), reader.found[stored["relevances"]][1], atol=1e-5)
        for name in ("points", "prototypes"):
            # The plane of a learned distance may be turned, which keeps all products.
            ours, theirs = getattr(picture.map, name), reader.found[stored_map[name]][1]
            ours = ours[:, :1] if picture.map.is_line else ours
            np.testing.assert_allclose(ours @ ours.T, theirs @ theirs.T, atol=1e-3)


def test_version_1_says_which_of_its_cautions_make_a_result_optimistic():
    tests = [entry.outcome.evaluation for entry in load_project(RELEASED).entries]
    found = {caution.text[:18]: caution.is_optimistic for test in filter(None, tests) for caution in test.cautions}
    assert found == {"Gaps in “level (mg": False, "This figure is opt": True}


def test_version_1_is_saved_again_without_its_pictures(tmp_path):
    path = Path(shutil.copy(RELEASED, tmp_path))
    save_project(before := load_project(path), path)
    assert plain([each.outcome for each in load_project(path).entries]) == plain([e.outcome for e in before.entries])
    assert {"map", "picture"}.isdisjoint(kind for kind, _ in lines_of(members(path)))


def test_keys_can_be_added_within_a_version(tmp_path):
    content = members(RELEASED)
    lines = lines_of(content)
    for body in (body for kind, body in lines if kind == "run"):
        body["added later"] = body.pop("prevalence")
    opened = load_project(packed(tmp_path / "p.lvqproj", with_lines(content, lines)))
    assert opened.entries[0].run.prevalence is None


def test_foreign_newer_and_oversized_files_get_a_clear_message(tmp_path, monkeypatch):
    content, path, pickled = members(RELEASED), tmp_path / "p.lvqproj", io.BytesIO()
    with pytest.raises(InputError, match="There is no file"):
        load_project(path)
    with ZipFile(path, "w") as foreign:
        foreign.writestr("letter.txt", "Dear all")
    with pytest.raises(InputError, match="is not an LVQ Studio project"):
        load_project(path)
    with pytest.raises(InputError, match="newer LVQ Studio"):
        load_project(packed(path, content, version=archive.VERSION + 1))
    with pytest.raises(InputError, match="damaged"):
        load_project(packed(path, content, crc32={}))
    np.save(pickled, np.array([{}], object))
    with pytest.raises(InputError, match="damaged"):
        load_project(packed(path, content | {"float64.npy": pickled.getvalue()}))
    opened = load_project(packed(path, content))
    monkeypatch.setattr(archive, "MOST_COMPRESSED_BYTES", 10_000)
    with pytest.raises(InputError, match="unpacks to more"):
        load_project(path)
    with pytest.raises(InputError, match="larger than a project can be"):
        save_project(opened, path)


@settings(max_examples=120)
@given(st.data())
def test_damaged_bytes_are_refused_or_harmless(folder, data):
    content = RELEASED.read_bytes()
    at = data.draw(st.integers(0, len(content)) | st.integers(len(content) - 1000, len(content)))
    lost = data.draw(st.sampled_from([0, 1, 1, 1, 4, 500, len(content)]))
    added = data.draw(st.binary(min_size=min(lost, 4), max_size=min(lost, 4)) | st.binary(max_size=4))
    (path := folder / "damaged.lvqproj").write_bytes(content[:at] + added + content[at + lost :])
    try:
        opened = load_project(path)
    except InputError:
        return
    path.write_bytes(content)
    assert plain(opened) == plain(load_project(path))


@settings(max_examples=120)
@given(st.data(), st.sampled_from([None, -1, 0, 7, 10**30, 0.5, "", "x", True, [], [0], [[1]], {}, {"a": 1}]))
def test_records_that_make_no_sense_are_refused_or_can_be_saved_again(folder, data, wrong):
    lines = lines_of(content := members(RELEASED))
    kind = data.draw(st.sampled_from(sorted({kind for kind, _ in lines})))
    holder, key = data.draw(st.sampled_from([line for line in lines if line[0] == kind])), 1
    while isinstance(inner := holder[key], list | dict) and inner and data.draw(st.integers(0, 5)):
        holder, key = inner, data.draw(st.sampled_from(list(inner) if isinstance(inner, dict) else range(len(inner))))
    holder[key] = wrong
    try:
        opened = load_project(path := packed(folder / "odd.lvqproj", with_lines(content, lines)))
    except InputError:
        return
    assert all(each.outcome.headline for each in opened.entries if each.run)
    save_project(opened, path)


@pytest.mark.skipif(os.name != "posix", reason="These need POSIX limits")
@pytest.mark.parametrize(("mishap", "said"), [("kill", "halfway"), ("full", "Any earlier file is as it was")])
def test_a_kill_or_a_full_disk_leaves_the_earlier_file_whole(mishap, said, tmp_path):
    path = Path(shutil.copy(RELEASED, tmp_path))
    command = [sys.executable, "-c", SAVING, str(path), mishap]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        line = process.stdout.readline()
        process.kill()
    assert said in line
    assert path.read_bytes() == RELEASED.read_bytes()
    assert len(list(tmp_path.iterdir())) == 1 + (mishap == "kill")
