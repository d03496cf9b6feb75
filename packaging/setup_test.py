"""Installs, upgrades and removes the application on Windows, in an account that does not have it yet.

python packaging/setup_test.py SETUP.exe [EARLIER-SETUP.exe]
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from smoke_test import SAMPLES, Trial, expect

assert sys.platform == "win32", "This test needs Windows."
import winreg  # noqa: E402

_IN_APPS = r"Software\Microsoft\Windows\CurrentVersion\Uninstall\LVQ Studio"
_CLASSES = r"Software\Classes"
_SHORTCUT = Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/LVQ Studio.lnk")
_ENDINGS = (".lvqproj", ".arff", ".json", ".csv", ".xlsx")


def value(key: str, name: str = "") -> object:
    with suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, key) as opened:
        return winreg.QueryValueEx(opened, name)[0]
    return None


def associations() -> dict[str, tuple[object, bool]]:
    """Who has each ending's double click, and whether we are under its “Open with”."""
    return {
        ending: (
            value(rf"{_CLASSES}\{ending}"),
            value(rf"{_CLASSES}\{ending}\OpenWithProgids", f"LVQStudio{ending}") is not None,
        )
        for ending in _ENDINGS
    }


def files(folder: Path) -> set[Path]:
    return {path for path in folder.rglob("*") if path.is_file()}


def install(setup: Path, folder: Path | None = None) -> int:
    print(f"{setup.name} /S", flush=True)
    return subprocess.run(f'"{setup}" /S' + (f" /D={folder}" if folder else "")).returncode  # /D takes no quotes


def check_entries(folder: Path, before: dict[str, tuple[object, bool]]) -> None:
    expect(_SHORTCUT.exists(), "the Start menu has no entry")
    expect(value(_IN_APPS, "InstallLocation") == str(folder), "Apps has no entry")
    now = associations()
    expect(all(offered for _, offered in now.values()), f"“Open with” lacks an entry: {now}")
    expect(now[".lvqproj"][0] == "LVQStudio.lvqproj", "a double click does not open a project")
    for ending, (owner, _) in before.items():
        if owner or ending not in (".lvqproj", ".arff"):
            expect(now[ending][0] == owner, f"{ending} was taken over")
    command = value(rf"{_CLASSES}\LVQStudio.lvqproj\shell\open\command")
    expect(command == f'"{folder / "LVQ Studio.exe"}" "%1"', f"a project opens with {command}")


def check_refusal_while_open(setup: Path, trial: Trial) -> None:
    folder = trial.program.parent
    installed = files(folder)
    with subprocess.Popen([folder / "LVQ Studio.exe"], cwd=trial.home, env=trial.environment) as window:
        status = install(setup)
        window.kill()
    expect(status == 2 and files(folder) == installed, "an open program was replaced")


def uninstall(folder: Path) -> None:
    print("uninstall.exe /S", flush=True)
    subprocess.run(str(value(_IN_APPS, "QuietUninstallString")), check=True)
    deadline = time.monotonic() + 120  # it goes on in a copy of itself
    while (folder / "uninstall.exe").exists() and time.monotonic() < deadline:
        time.sleep(0.2)


def check(setup: Path, earlier: Path) -> None:
    if value(_IN_APPS, "InstallLocation") or _SHORTCUT.exists():
        sys.exit("LVQ Studio is installed in this account, and the test would remove it.")
    before = associations()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        home = Path(scratch).resolve()
        folder = home / "Prüfung 1" / "LVQ Studio"
        expect(install(earlier, folder) == 0, "the installation failed")
        own = {folder / "study.lvqproj", folder / "_internal" / "notes.txt"}
        for path in own:
            path.write_text("the user's")
        expect(install(setup) == 0, "the upgrade failed")
        check_entries(folder, before)

        trial = Trial(folder / "lvqstudio.exe", home)
        check_refusal_while_open(setup, trial)
        shutil.copy(SAMPLES / "penguins.csv", home)
        trial.writes("train penguins.csv --algorithm glvq", "model.lvq.json", b"Adelie")
        trial.writes("export model.lvq.json", "codebook.csv", b"Adelie")

        uninstall(folder)
        expect(files(folder) == own, f"these were left or lost: {sorted(files(folder) ^ own)[:10]}")
        expect(associations() == before, f"file types were left: {associations()}")
        expect(not (_SHORTCUT.exists() or value(_IN_APPS, "InstallLocation")), "an entry was left")
    print("The test of the setup program passed.")


if __name__ == "__main__":
    check(Path(sys.argv[1]).resolve(), Path(sys.argv[-1]).resolve())
