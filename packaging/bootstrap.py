"""Set up LVQ Studio in .venv, with the pinned versions, and run it.

python3 packaging/bootstrap.py [FILE]        open the window
python3 packaging/bootstrap.py test [ARGS]   run the tests
python3 packaging/bootstrap.py tools         install the programs that try the exports (Debian and its relatives)
python3 packaging/bootstrap.py lint          run ruff, mypy and import-linter
python3 packaging/bootstrap.py bundle        build the double-click application in dist/, and test it
"""

import hashlib
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
BUNDLE_ENVIRONMENT = ROOT / "build" / "venv"  # apart, or the bundle would take in the tools of development
LINTERS = [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]]
OLDEST_MACOS = 14  # that the pinned Qt has a wheel for

# Debian names a library's package after the file (libxcb-icccm.so.4 is libxcb-icccm4), except for these.
DEBIAN_EXCEPTIONS = {"libglib-2.0.so.0": "libglib2.0-0", "libgthread-2.0.so.0": "libglib2.0-0"}
ARCH_PACKAGES = (
    "dbus fontconfig libglvnd libxkbcommon-x11 ttf-dejavu "
    "xcb-util-cursor xcb-util-image xcb-util-keysyms xcb-util-renderutil xcb-util-wm"
)
# The programs in which tests run the exports, with their Debian packages. Without one, its tests are skipped.
TEST_TOOLS = {"gcc": "gcc", "g++": "g++", "localc": "libreoffice-calc", "chromium": "chromium", "node": "nodejs"}


def run(*command: str) -> None:
    if code := subprocess.run(command, cwd=ROOT).returncode:
        sys.exit(code)


def program(environment: Path, name: str = "python") -> str:
    return str(environment / ("Scripts" if os.name == "nt" else "bin") / name)


def install(environment: Path, pins: Path, *project: str) -> None:
    """Install the versions in `pins` and any `project`, unless that has been done since they changed."""
    digest = hashlib.sha256(pins.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT))
    stamp = environment / f"{pins.stem}-{digest.hexdigest()[:16]}.installed"
    if stamp.exists():
        return
    print("Setting up LVQ Studio. This takes a minute or two, once.", file=sys.stderr)
    if not shutil.which("pip", path=Path(program(environment)).parent):
        venv.create(environment, with_pip=True, symlinks=os.name != "nt")
    run(program(environment), "-m", "pip", "install", "--quiet", "--requirement", str(pins), *project)
    run(program(environment), "-m", "compileall", "-q", "lvqstudio")
    stamp.touch()


def check_mac() -> None:
    """Without a wheel, pip would try to compile Numba, and end in a page of errors."""
    release, _, processor = platform.mac_ver()
    if release and (processor != "arm64" or int(release.partition(".")[0]) < OLDEST_MACOS):
        sys.exit(
            f"The pinned versions need macOS {OLDEST_MACOS} or newer, and a Python for Apple silicon. "
            "See “Older Macs” in docs/installing.md."
        )


def missing_libraries(environment: Path) -> list[str]:
    """The system libraries that Qt needs and this Linux lacks."""
    qt = next(environment.glob("lib/python*/site-packages/PySide6/Qt"))
    needed = [qt / "plugins/platforms/libqxcb.so", qt / "lib/libQt6Widgets.so.6"]
    report = subprocess.run(["ldd", *needed], capture_output=True, text=True).stdout
    return sorted(set(re.findall(r"(\S+) => not found", report)))


def debian_package(library: str) -> str:
    name, _, version = library.lower().partition(".so.")
    return DEBIAN_EXCEPTIONS.get(library, f"{name}{'-' if name[-1].isdigit() else ''}{version}")


def install_command(libraries: list[str]) -> str | None:
    if shutil.which("apt-get"):
        packages = " ".join(sorted({debian_package(library) for library in libraries}))
        return f"apt-get update && apt-get install -y {packages} fonts-dejavu-core"
    if shutil.which("pacman"):
        return f"pacman -S --needed --noconfirm {ARCH_PACKAGES}"
    for manager in ("dnf", "zypper"):
        if shutil.which(manager):
            return f"{manager} install -y " + " ".join(f'"{library}()(64bit)"' for library in libraries)
    return None


def install_system_libraries(environment: Path) -> None:
    if sys.platform != "linux" or not (libraries := missing_libraries(environment)):
        return
    if not (command := install_command(libraries)):
        sys.exit(f"Qt needs these system libraries. Install them and try again: {' '.join(libraries)}")
    run_as_root(command, "Qt needs some system libraries.")


def install_test_tools() -> None:
    if not (packages := " ".join(package for name, package in TEST_TOOLS.items() if not shutil.which(name))):
        return
    if not shutil.which("apt-get"):
        sys.exit(f"The tests of the exports need these programs. Install them and try again: {packages}")
    install = f"DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends {packages} fonts-dejavu-core"
    run_as_root(f"apt-get update && {install}", "The tests of the exports need some programs.")


def run_as_root(command: str, reason: str) -> None:
    shell = ["sh", "-c", command]
    if os.geteuid() == 0:
        run(*shell)
    elif shutil.which("sudo") and subprocess.run(["sudo", "-n", "true"], capture_output=True).returncode == 0:
        run("sudo", "-n", *shell)
    else:
        sys.exit(f"{reason} Run this, then try again:\n\n  sudo {shlex.join(shell)}")


def bundle() -> None:
    if sys.platform == "linux" and not shutil.which("strip"):
        sys.exit("Building needs strip. Run this, then try again:\n\n  sudo apt-get install binutils")
    install(BUNDLE_ENVIRONMENT, ROOT / "packaging" / "pins-bundle.txt")
    install_system_libraries(BUNDLE_ENVIRONMENT)
    python = program(BUNDLE_ENVIRONMENT)
    shutil.rmtree(ROOT / "build" / "lib", ignore_errors=True)  # where setuptools keeps modules that have since gone
    run(python, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation", "--force-reinstall", ".")
    run(python, "packaging/bundle.py")


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 (the system's Python may be older)
        sys.exit("LVQ Studio needs Python 3.11 or newer.")
    check_mac()
    task = arguments[0] if arguments else ""
    if task == "bundle":
        bundle()
        return
    if task == "tools":
        install_test_tools()
        return
    pins = "pins-dev.txt" if task in ("test", "lint") else "pins.txt"
    install(ENVIRONMENT, ROOT / "packaging" / pins, "--editable", ".")
    install_system_libraries(ENVIRONMENT)
    python = program(ENVIRONMENT)
    if task == "test":
        run(python, "-m", "pytest", *(arguments[1:] or ["--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]))
    elif task == "lint":
        for linter, *options in LINTERS:
            run(program(ENVIRONMENT, linter), *options)
    else:
        sys.exit(subprocess.run([python, "-m", "lvqstudio", *arguments]).returncode)


if __name__ == "__main__":
    main(sys.argv[1:])
