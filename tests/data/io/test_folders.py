"""Folders with a file of numbers for each case, and such a file by itself."""

from itertools import groupby

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lvqstudio.data.column import Role
from lvqstudio.data.io.prepared import read_table
from lvqstudio.data.options import FileKind
from lvqstudio.data.values.axis import resample
from lvqstudio.errors import InputError
from lvqstudio.report.privacy import redact_cases
from tests.data.helpers import cells, choice, contents, said

AXIS = np.arange(1000, 900, -2.5)


def curve(case, axis=AXIS):
    return np.round(case / 8 + (axis - 900) / 100, 4)


def lines(*columns, form="{},{}"):
    return "".join(form.format(*row) + "\n" for row in zip(*columns, strict=True))


def write(folder, files, encoding="utf-8"):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return folder


def spectra(count=6, name="{kind}/s{case}.csv"):
    return {name.format(kind="ab"[case % 2], case=case): lines(AXIS, curve(case)) for case in range(count)}


def bands(table):
    features = [column for column in table.with_role(Role.FEATURE) if column.name[0].isdigit()]
    return [float(column.name) for column in features], np.column_stack([column.values for column in features])


def commas(text):
    return text.replace(".", ",")


EXPORTS = {
    "bare": lambda y: lines(AXIS, y),
    "names": lambda y: "Wavenumber (cm-1),Absorbance\n" + lines(AXIS, y),
    "units": lambda y: "x\ty\n[1/cm]\t[a.u.]\n" + lines(AXIS, y, form="{}\t{}"),
    "quoted": lambda y: '"cm-1","A"\r\n' + lines(AXIS, y, form='"{}","{}"\r'),
    "semicolons": lambda y: "Wellenzahl;Größe\n" + commas(lines(AXIS, y, form="{};{};")),
    "commas and spaces": lambda y: commas(lines(AXIS, y, form="{} {}")),
    "padded": lambda y: "# 32 scans\n# 4 cm-1\n" + lines(AXIS, y, form="  {:9.2f}   {:12.5e} "),
    "comma and space": lambda y: lines(AXIS, y, form="{}, {}"),
    "entries": lambda y: "XUNITS,1/CM\nFIRSTX,1000\nNPOINTS,40\n" + lines(AXIS, y) + "\n[More]\nGain,2\nScans,16\n",
    "lone numbers": lambda y: (
        "PE IR\n21/03/04\n#GR\n0.01\n0.0\n1000.0\n-2.5\n40\n#DATA\n" + lines(AXIS, y, form="{}\t{}")
    ),
    "values first": lambda y: "Counts,Wavelength\n" + lines(y, AXIS),
    "across": lambda y: f"x,{','.join(map(str, AXIS))}\ny,{','.join(map(str, y))}\n",
    "pixels": lambda y: "Pixel;Wavelength;Counts\n" + lines(range(40), AXIS, y, form="{};{};{}"),
}


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize("export", EXPORTS)
def test_spectra_are_the_same_however_an_instrument_writes_them(tmp_path, export, encoding):
    files = {f"{'ab'[case // 2]}/s{case}.txt": EXPORTS[export](curve(case)) for case in range(4)}
    table = read_table(write(tmp_path, files, encoding))
    axis, values = bands(table)
    assert axis == AXIS.tolist()
    assert np.allclose(values, [curve(case) for case in range(4)])
    assert cells(table.class_column) == list("aabb")
    assert "4 files were read as spectra" in said(table)
    assert table.conventions.axis_unit == ("cm⁻¹" if export in ("names", "units", "quoted", "entries") else "")


@pytest.mark.parametrize("written", [str, commas])
def test_one_value_on_each_line_is_a_spectrum_too(tmp_path, written):
    curves = [(np.sin(AXIS / 9) + case).round(3) for case in range(3)]
    files = {f"s{case}.txt": written(lines(each, form="{}")) for case, each in enumerate(curves)}
    table = read_table(write(tmp_path, files | {"axis.txt": lines(AXIS, form="{}")}))
    axis, values = bands(table)
    assert axis == list(range(1, 41))
    assert np.allclose(values, curves)
    assert "an axis but no values: “axis.txt”" in said(table)


def test_other_axes_are_brought_to_one_grid_and_never_extrapolated(tmp_path):
    shifted, rising = AXIS[1:] + 0.5, AXIS[::-1]
    files = spectra(4, "s{case}.xy") | {
        "s4.xy": lines(shifted, curve(4, shifted)),
        "s5.xy": lines(rising, curve(5, rising)),
    }
    table = read_table(write(tmp_path, files))
    axis, values = bands(table)
    assert axis == AXIS[1:-1].tolist()
    assert np.allclose(values, [curve(case)[1:-1] for case in range(6)])
    assert "differs in 1 file, such as “s4.xy”" in said(table)
    assert "997.5 to 905: 38 of 40" in said(table)


def test_a_region_that_was_cut_out_stays_missing():
    axis = np.delete(AXIS, range(10, 25))
    assert np.flatnonzero(np.isnan(resample(axis, curve(1, axis), AXIS))).tolist() == list(range(10, 25))


def test_every_file_that_is_left_out_is_named(tmp_path):
    strays = {
        "README.txt": "Measured on 3 May with 32 scans.\nAsk in room 12.\n",
        "photo.png": b"\x89PNG",
        "a/empty.csv": "",
        "a/cut.csv": lines(AXIS[:12], curve(1)[:12]),
        "a/ragged.csv": "x,y\n" + lines(AXIS[:20], curve(1)[:20]) + "1,2,3,4\n" + lines(AXIS[20:], curve(1)[20:]),
        "b/shuffled.csv": lines(np.roll(AXIS, 9), curve(1)),
    }
    table = read_table(write(tmp_path, spectra(12) | strays))
    assert len(table) == 12
    assert bands(table)[0] == AXIS.tolist()
    assert all(f"“{name}”" in said(table) for name in strays)
    assert "“a/ragged.csv”, line 22" in said(table)
    in_report = " ".join(redact_cases([note.text for note in table.notes], table))
    assert not any(name in in_report for name in strays)


def test_a_word_among_the_values_is_missing_and_shifts_nothing(tmp_path):
    files = spectra(3, "s{case}.csv") | {"s1.csv": lines(AXIS, ["OVER?", *curve(1)[1:]])}
    table = read_table(write(tmp_path, files))
    assert np.argwhere(np.isnan(bands(table)[1])).tolist() == [[1, 0]]
    assert "no numbers in “s1.csv”" in said(table)


def test_files_in_other_units_are_not_mixed_in_silence(tmp_path):
    headers = ["cm-1,Absorbance", "cm-1,Absorbance", "cm-1,%T", "nm,Absorbance"]
    table = read_table(write(tmp_path, {f"{at}.csv": f"{h}\n{lines(AXIS, curve(at))}" for at, h in enumerate(headers)}))
    assert "another unit than cm⁻¹: “3.csv”" in said(table)
    assert "transmittance in “2.csv”" in said(table)


@pytest.mark.parametrize("form", ["run/S{}_{}.csv", "S{}_{}.CSV", "s{}_{}", "C:\\data\\run\\S{}_{}.spc", "S{}"])
@pytest.mark.parametrize("inside", [True, False])
def test_a_sheet_may_name_the_files_in_any_way(tmp_path, form, inside):
    rng = np.random.default_rng(0)
    own = rng.normal(size=(12, 40))
    cases = [(sample, copy) for sample in range(12) for copy in (1, 2)]
    files = {f"in/run/S{s}_{c}.csv": lines(AXIS, (own[s] + rng.normal(size=40) / 50).round(3)) for s, c in cases}
    rows = dict.fromkeys(f"{form.format(s, c)},{'ab'[s % 2]}\n" for s, c in reversed(cases))
    sheet = "in/sheet.csv" if inside else "sheet.csv"
    write(tmp_path, files | {sheet: "name,origin\n" + "".join(rows)})
    for join in ([], [tmp_path / sheet]) if inside else ([tmp_path / sheet],):
        table = read_table(tmp_path / "in", join=join)
        assert (table.class_column.name, cells(table.class_column)) == ("origin", ["ab"[s % 2] for s, _ in cases])
        assert [column.suffix_parts for column in table.with_role(Role.GROUP)] == [1]
        assert not any(note.is_question for note in table.notes)


def test_a_sheet_that_repeats_the_subfolders_does_not_give_the_class_away(tmp_path):
    sheet = "file,batch,origin\n" + "".join(f"s{at},{'xy'[at // 4]},{'AB'[at % 2]}\n" for at in range(8))
    table = read_table(write(tmp_path, spectra(8) | {"sheet.csv": sheet}))
    assert [c.name for c in table.columns[:4]] == ["file", "batch", "origin", "1000"]
    assert table.class_column.name == "origin"
    assert "origin" not in read_table(tmp_path, choice(table.notes, "Do not join it").options).by_name


def test_files_that_are_numbered_within_each_class_are_not_replicates(tmp_path):
    rng = np.random.default_rng(0)
    files = {
        f"{kind}/{kind}_{case}.dpt": lines(AXIS, (curve(8 * at) + rng.normal(size=40) / 9).round(3))
        for at, kind in enumerate(["ash", "elm", "fir", "oak", "yew", "box"])
        for case in range(4)
    }
    assert not read_table(write(tmp_path, files)).with_role(Role.GROUP)


def test_folders_named_train_and_test_are_no_classes(tmp_path):
    table = read_table(write(tmp_path, spectra(4, "train/{kind}/{case}.csv") | spectra(2, "test/{kind}/{case}.csv")))
    assert table.class_column.levels == ("a", "b")
    assert "from the sub-folders “a” and “b”" in said(table)


def test_a_folder_of_unlike_tables_is_refused(tmp_path):
    with pytest.raises(InputError, match="not alike"):
        read_table(write(tmp_path, {"1.csv": recording(9, ("u", "v", "w")), "2.csv": recording(9)}))


def recording(length, names=("time", "x", "y"), step=0.5):
    values = {"time": np.arange(length) * step, "x": np.arange(length) % 3, "y": -(np.arange(length) % 4)}
    return (
        ",".join(names) + "\n" + lines(*(values.get(n, values["x"]) for n in names), form=",".join(["{}"] * len(names)))
    )


def test_recordings_are_matched_by_their_channels_names(tmp_path):
    files = {f"a/{at}.csv": "Device: 7\nRate: 2 Hz\n" + recording(8 + at) for at in range(6)}
    files |= {"b/turned.csv": recording(9, ("y", "time", "x")), "b/more.csv": recording(9, ("time", "x", "z", "y"))}
    files |= {"b/less.csv": recording(9, ("time", "x")), "b/slow.csv": recording(9, step=2)}
    table = read_table(write(tmp_path, files))
    assert {c.name: c.role.value for c in table.columns} == {
        "file": "sequence", "class": "class", "time": "time", "x": "feature", "y": "feature"
    }  # fmt: skip
    assert contents(table)["y"][-9:] == [0, -1, -2, -3, 0, -1, -2, -3, 0]
    assert len(table) == 63 + 27
    assert all(part in said(table) for part in ("lacks “y”: “b/less.csv”", "have “z”", "1 file: “b/slow.csv”"))


def test_recordings_may_have_dates_and_carry_their_class(tmp_path):
    def log(label):
        return "at,force,state\n" + "".join(f"2024-03-01 10:00:{s:02},{s % 3}.5,{label}\n" for s in range(9))

    table = read_table(write(tmp_path, {f"{at}.csv": log(["good", "worn"][at % 2]) for at in range(4)}))
    assert [column.role.value for column in table.columns] == ["sequence", "time", "feature", "class"]
    assert len(table) == 36


@pytest.mark.parametrize("channels", [2, 3])
def test_whole_numbers_between_commas_are_channels(tmp_path, channels):
    counts = np.random.default_rng(0).integers(0, 999, (channels, 30))
    table = read_table(write(tmp_path, {"1.csv": lines(*counts, form=",".join(["{}"] * channels))}))
    assert [cells(column) for column in table.with_role(Role.FEATURE)] == counts.tolist()


def test_a_sheet_of_numbers_is_no_recording(tmp_path):
    files = {f"{at}.csv": recording(9, ("time", "x")) for at in range(6)}
    table = read_table(write(tmp_path, files | {"labels.csv": "id,class\n" + lines(range(6), [0, 1] * 3)}))
    assert cells(table.class_column)[::9] == ["0", "1"] * 3


def test_the_other_kind_can_be_chosen(tmp_path):
    table = read_table(write(tmp_path, {f"{at}.csv": recording(9, ("time", "x")) for at in range(3)}))
    assert table.conventions.files is FileKind.RECORDINGS
    for other in (
        read_table(tmp_path, choice(table.notes, "Read as spectra").options),
        read_table(tmp_path, files_as="spectra"),
    ):
        assert list(other.by_name)[:3] == ["file", "0", "0.5"]
    assert read_table(tmp_path, files_as="documents").with_role(Role.TEXT)


def test_prose_with_numbers_stays_documents(tmp_path):
    text = "Order 1234 of 3 May came 2 days late.\nWe paid 30.50 for it,\nand 12 more for the post.\nCall 555 0100.\n"
    assert read_table(write(tmp_path, {f"{'ab'[at % 2]}/{at}.txt": text for at in range(4)})).with_role(Role.TEXT)


def jcamp(values, table, points=None):
    return (
        "##TITLE=oil\n##JCAMP-DX=4.24\n##DATA TYPE=INFRARED SPECTRUM\n##XUNITS=1/CM\n##YUNITS=ABSORBANCE\n"
        f"##YFACTOR=0.5\n##FIRSTX=400\n##LASTX={399 + len(values)}\n##NPOINTS={points or len(values)}\n{table}##END=\n"
    )


def difdup(values):
    def packed(number, signs):  # signs for −9 to 9
        return signs[9 + int(np.sign(number)) * int(str(abs(number))[0])] + str(abs(number))[1:]

    text = "##XYDATA=(X++(Y..Y))\n"
    for at in range(0, len(values), 12):  # each line begins with the last value of the one before
        runs = [(step, len(list(run))) for step, run in groupby(np.diff(values[at : at + 13]).tolist())]
        steps = (packed(s, "rqponmlkj%JKLMNOPQR") + packed(n, " " * 10 + "STUVWXYZs") * (n > 1) for s, n in runs)
        text += f"{400 + at} {packed(values[at], 'ihgfedcba@ABCDEFGHI')}{''.join(steps)}\n"
    return text


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([0, 0, 0, 7, -7, 512, -60]), min_size=14, max_size=40))
def test_jcamp_is_read_packed_or_in_pairs(tmp_path_factory, steps):
    values = np.cumsum(steps).tolist()
    pairs = "##XYPOINTS=(XY..XY)\n" + lines(range(400, 400 + len(values)), values)
    folder = write(
        tmp_path_factory.mktemp("jcamp"), {"1.jdx": jcamp(values, difdup(values)), "2.dx": jcamp(values, pairs)}
    )
    for table in (read_table(folder), read_table(folder / "1.jdx")):
        axis, found = bands(table)
        assert axis == list(range(400, 400 + len(values)))
        assert (2 * found == values).all()
        assert table.conventions.axis_unit == "cm⁻¹"


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (difdup(list(range(20))), "declares 30 points, but 20"),
        ("##XYDATA=(X++(Y..Y))\n?\n", "damaged"),
        ("##XYDATA=(X++(Y..Y))\n400 A1%s9999999999\n", "damaged"),
        ("##PEAK TABLE=(XY..XY)\n1,2 3,4\n", "only a list of peaks"),
    ],
)
def test_jcamp_that_does_not_add_up_is_refused(tmp_path, table, message):
    with pytest.raises(InputError, match=message):
        read_table(write(tmp_path, {"1.jdx": jcamp(range(30), table)}) / "1.jdx")
