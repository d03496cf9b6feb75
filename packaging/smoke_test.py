"""Runs every command and the window of a bundle, in an empty folder with an empty home.

python3 packaging/smoke_test.py dist/lvqstudio/lvqstudio
"""

import json
import math
import os
import shutil
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SAMPLES = Path(__file__).resolve().parent.parent / "resources" / "samples"
_PASSED_ON = ("DISPLAY", "XAUTHORITY", "SYSTEMROOT", "WINDIR", "TEMP", "TMP", "TMPDIR", "USERNAME")
_MOST_SECONDS = 300
_EXPORTS = {"xlsx": b"xl/workbook", "arff": b"@data", "h": b"#include", "html": b"<script"}
_EXPORTS |= dict.fromkeys(("csv", "cod", "onnx"), b"Adelie")
_REPORTS = {"pdf": b"/FontFile", "docx": b"word/media/", "html": b"data:image/"}
_JCAMP = """##TITLE=peaks
##JCAMP-DX=4.24
##DATA TYPE=INFRARED SPECTRUM
##XUNITS=1/CM
##YUNITS=ABSORBANCE
##XFACTOR=1
##YFACTOR=1
##FIRSTX=400
##LASTX=411
##NPOINTS=12
##XYDATA=(X++(Y..Y))
400 1 2 4 8 4 2 1 3 9 3 1 1
##END=
"""


def expect(holds: object, fault: str) -> None:
    if not holds:
        sys.exit(f"The smoke test failed: {fault}")


class Trial:
    """Runs the program with nothing of the builder's environment."""

    def __init__(self, program: Path, home: Path) -> None:
        self.program, self.home = program, home
        self.environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        self.environment |= dict.fromkeys(("HOME", "USERPROFILE", "PATH"), str(home))
        self.environment["LVQSTUDIO_DEBUG"] = "1"
        self.notes = ""  # what the last command wrote to standard error

    def run(self, command: str, status: int = 0) -> str:
        print(f"lvqstudio {command}", flush=True)
        words = [str(self.program), *command.split()]
        done = subprocess.run(words, cwd=self.home, env=self.environment, capture_output=True, timeout=_MOST_SECONDS)
        self.notes = notes = done.stderr.decode(errors="replace")
        expect(done.returncode == status and "Traceback" not in notes, f"it ended with {done.returncode}.\n{notes}")
        return done.stdout.decode(errors="replace")

    def writes(self, command: str, name: str, content: bytes) -> None:
        self.run(f"{command} -o {name}")
        expect(content in (self.home / name).read_bytes(), f"{name} lacks {content!r}")

    def learns(self, arguments: str) -> None:
        accuracy = json.loads(self.run(f"evaluate {arguments} --folds 3 --json"))["accuracy"]
        expect(accuracy > 0.8, f"the accuracy is {accuracy}")

    def uses_workers(self) -> None:
        self.run("compare penguins.csv --algorithm gmlvq forest --no-baselines --repeats 15")
        expect("A worker process" not in self.notes, self.notes)
        expect("A worker ran job" in self.notes or os.cpu_count() == 1, "no worker process ran a fold")

    def kernels(self) -> dict[Path, int]:
        return {path: path.stat().st_mtime_ns for path in self.home.rglob("*.nbc")}

    def open_window(self) -> None:
        """It compiles Kohonen's rules only once all its pages have loaded."""
        print("lvqstudio penguins.csv", flush=True)
        hidden = {"QT_QPA_PLATFORM": "offscreen"} if sys.platform == "linux" and "DISPLAY" not in os.environ else {}
        program = self.program.with_stem("LVQ Studio") if sys.platform == "win32" else self.program
        with (self.home / "window.log").open("w") as log:
            window = subprocess.Popen(
                [program, "penguins.csv"], cwd=self.home, env=self.environment | hidden, stdout=log, stderr=log
            )
        deadline = time.monotonic() + _MOST_SECONDS
        ready = False
        while not ready and time.monotonic() < deadline and window.poll() is None and "Traceback" not in self._logs():
            time.sleep(0.5)
            ready = any("kohonen" in path.name for path in self.kernels())
        time.sleep(10)  # for the worker processes, which start next
        alive = window.poll() is None
        window.kill()
        window.wait()
        expect(ready and alive and "Traceback" not in self._logs(), f"the window did not get ready.\n{self._logs()}")

    def _logs(self) -> str:
        return "".join(path.read_text("utf-8", "replace") for path in self.home.rglob("*.log"))


def spss_file() -> bytes:
    """The least that the format allows: one variable with one value label, and one case."""
    header = struct.pack(
        "<4s60s5id9s8s64s3x", b"$FL2", b"@(#) SPSS DATA FILE", 2, 1, 0, 0, 1, 100, b"01 Jan 25", b"12:00:00", b""
    )
    variable = struct.pack("<6i8s", 2, 0, 0, 0, 0x050800, 0x050800, b"TREE    ")
    labels = struct.pack("<2id8p3i", 3, 1, 1, b"elm", 4, 1, 1)
    return header + variable + labels + struct.pack("<2id", 999, 0, 1)


def write_tables(folder: Path) -> None:
    shutil.copy(SAMPLES / "penguins.csv", folder)
    header, *birds = (SAMPLES / "penguins.csv").read_bytes().splitlines(keepends=True)
    (folder / "first.csv").write_bytes(b"".join([header, *birds[::2]]))
    (folder / "later.csv").write_bytes(b"".join([header, *birds[1::2]]))
    (folder / "legacy.csv").write_bytes("Größe,Länge,Qualität\n1,2,süß\n3,4,würzig\n".encode("cp1252"))
    shutil.copy(SAMPLES / "penguins.csv", folder / "site[1].csv")
    shutil.copy(folder / "legacy.csv", folder / "site1.csv")
    (folder / "peaks.jdx").write_text(_JCAMP)
    (folder / "trees.sav").write_bytes(spss_file())
    for row in range(24):
        topic = "tools" if row % 2 else "fruit"
        words = "heavy hammers and sharp saws" if row % 2 else "ripe apples and sweet pears"
        (folder / "letters" / topic).mkdir(parents=True, exist_ok=True)
        (folder / "letters" / topic / f"{row}.txt").write_text(f"Letter {'x' * row} is about {words}.")
    waves = [[f"{math.sin(at / (2 + row % 2 * 3) + row / 50):.4f}" for at in range(40)] for row in range(24)]
    frames = [f"w{row},{at},{y},{'ab'[row % 2]}" for row, wave in enumerate(waves) for at, y in enumerate(wave)]
    (folder / "waves.csv").write_text("\n".join(["wave,step,height,class", *frames]))
    bands = ",".join(str(400 + 2 * at) for at in range(40))
    spectra = [f"{','.join(wave)},{'ab'[row % 2]}" for row, wave in enumerate(waves)]
    (folder / "spectra.csv").write_text("\n".join([f"{bands},class", *spectra]))


def check(program: Path) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        trial = Trial(program.resolve(), Path(home))
        write_tables(trial.home)
        trial.open_window()
        expect("Gr\\u00f6\\u00dfe" in trial.run("describe legacy.csv --json"), "an old encoding was misread")
        expect("elm" in trial.run("describe trees.sav --json"), "the value labels of an SPSS file were misread")
        expect("Adelie" in trial.run("describe site[1].csv"), "a name with brackets was taken for another")
        expect("peaks" in trial.run("describe peaks.jdx"), "a JCAMP-DX file was misread")
        trial.run("describe absent.csv", status=2)
        trial.writes("train first.csv", "model.lvq.json", b"Adelie")
        accuracy = json.loads(trial.run("validate model.lvq.json later.csv --json"))["accuracy"]
        expect(accuracy > 0.8, f"the accuracy of the validation is {accuracy}")
        trial.writes("predict model.lvq.json penguins.csv", "answers.csv", b"predicted")
        for ending, content in _EXPORTS.items():
            trial.writes("export model.lvq.json", f"codebook.{ending}", content)
        expect("species" in trial.run("describe codebook.xlsx"), "a workbook was misread")
        for ending, content in _REPORTS.items():
            trial.writes("report penguins.csv --algorithm gmlvq --folds 3", f"report.{ending}", content)
        trial.learns("letters")
        trial.learns("waves.csv --sequence wave --time step")
        trial.learns("spectra.csv --algorithm glvq --set spectrum=derivative")
        board = trial.run("compare penguins.csv --algorithm lvq1 som knn majority logistic forest --folds 3")
        expect("Random forest" in board and "fail" not in board.lower(), board)
        trial.uses_workers()
        trial.learns("penguins.csv --algorithm knn --set distance=manhattan")
        trial.learns("penguins.csv --algorithm lvq3")
        compiled = trial.kernels()
        trial.learns("penguins.csv --algorithm lvq3")
        expect(compiled == trial.kernels(), "the kernels were compiled again")
    print("The smoke test passed.")


if __name__ == "__main__":
    check(Path(sys.argv[1]))
