"""Run every benchmark, or those named, and end with the targets: `python -m tests.benchmarks [NAME ...]`."""

import os
import subprocess
import sys
import time

IN_PYTHON = (
    "kohonen",
    "accuracy",
    "verdicts",
    "intervals",
    "targets",
    "many_classes",
    "loading",
    "beyond_tables",
    "recordings",
    "features",
)
IN_THE_WINDOW = ("window", "pages", "sitting")


def run(name):
    """Pass on what a benchmark prints, and return its lines on targets."""
    command, began = [sys.executable, "-u", "-m", f"tests.benchmarks.{name}"], time.monotonic()
    if name in IN_THE_WINDOW and sys.platform == "linux" and not os.environ.get("DISPLAY"):
        command = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1600x1000x24", *command]
    print(f"\n=== {name}", flush=True)
    verdicts = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout:
            print(line, end="", flush=True)
            if line.startswith(("met ", "MISSED ")):
                verdicts.append(line)
    print(f"({time.monotonic() - began:.0f} s)")
    if process.returncode:
        verdicts.append(f"FAILED {name} did not run to its end\n")
    return verdicts


verdicts = [line for name in sys.argv[1:] or (*IN_PYTHON, *IN_THE_WINDOW) for line in run(name)]
print("\n=== Targets\n" + "".join(verdicts), end="")
