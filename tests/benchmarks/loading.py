"""How fast tables load, and in how much memory. Run as `python -m tests.benchmarks.loading [ROWS]`."""

import sys
import tempfile
import threading
import time
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from lvqstudio.data.io.reading import read_table
from lvqstudio.data.samples import SAMPLES
from lvqstudio.data.summary.checks import warnings
from tests.benchmarks.timing import best_seconds as seconds
from tests.benchmarks.timing import processor_seconds, target

COLUMNS = 20
DISTINCT_ROWS = 10_000


def numbers(rows, columns=COLUMNS):
    return np.random.default_rng(0).normal(size=(rows, columns)).round(4).tolist()


def dense_lines(rows=DISTINCT_ROWS, columns=COLUMNS):
    return [f"{','.join(map(str, row))},{'abc'[i % 3]}\n" for i, row in enumerate(numbers(rows, columns))]


def csv_header(columns=COLUMNS):
    return ",".join(f"v{i}" for i in range(columns)) + ",class\n"


def arff_header(first=""):
    attributes = "".join(f"@attribute v{i} numeric\n" for i in range(COLUMNS))
    return f"@relation test\n{first}{attributes}@attribute class {{a,b,c}}\n@data\n"


def write(path, header, lines, rows):
    """Repeat the lines, with # standing for the number of the repeat."""
    text = "".join(lines)
    with path.open("w") as stream:
        stream.write(header)
        stream.writelines(text.replace("#", str(i)) for i in range(rows // len(lines)))
    return path


def peak_bytes(action):
    tracemalloc.start()
    action()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def longest_waits(path):
    """The longest time between two progress reports, and the longest that another thread was held up."""
    reports, wakes = [time.perf_counter()], [time.perf_counter()]
    worker = threading.Thread(target=partial(read_table, path, progress=lambda _: reports.append(time.perf_counter())))
    worker.start()
    while worker.is_alive():
        time.sleep(0.002)
        wakes.append(time.perf_counter())
    return f"progress gap {np.diff(reports).max() * 1000:.0f} ms, stall {np.diff(wakes).max() * 1000:.0f} ms"


def main(folder, rows):
    dense = dense_lines()
    sparse = [
        f"{{{i % 10} {a},{10 + i % 10} {b},20 {'abc'[i % 3]}}}\n" for i, (a, b) in enumerate(numbers(DISTINCT_ROWS, 2))
    ]
    strings = [f"'remark {i}, part #',{line}" for i, line in enumerate(dense)]
    european = [line.replace(",", ";").replace(".", ",") for line in dense]
    cases = [
        ("dense.csv", csv_header(), dense),
        ("dense.arff", arff_header(), dense),
        ("whole.csv", csv_header(), [line.replace("0.", "1").replace(".", "") for line in dense]),
        ("semicolons.csv", csv_header().replace(",", ";"), european),
        ("identifiers.csv", "id," + csv_header(), [f"S#-{i},{line}" for i, line in enumerate(dense)]),
        ("sparse.arff", arff_header(), sparse),
        ("strings.arff", arff_header("@attribute remark string\n"), strings),
    ]
    bare = seconds(partial(pd.read_csv, write(folder / "bare.csv", csv_header(), dense, rows)))
    print(f"{rows:,} × {COLUMNS}; bare pandas.read_csv takes {bare:.2f} s")
    for name, header, lines in cases:
        tenth = seconds(partial(read_table, write(folder / name, header, lines, rows // 10)))
        path = write(folder / name, header, lines, rows)
        whole = seconds(partial(read_table, path), 3 if lines is dense else 1)
        memory = (
            f"memory {peak_bytes(partial(read_table, path)) / (rows * COLUMNS * 8):.1f} × the array, "
            if lines is dense
            else ""
        )
        print(
            f"{name:16}{whole:6.2f} s, {whole / bare:.2f} × pandas, {whole / tenth:.1f} × a tenth of the "
            f"rows, {memory}{longest_waits(path)}"
        )
        if name == "sparse.arff":
            ours, theirs = partial(read_table, path), partial(pd.read_csv, folder / "bare.csv")
            target("Sparse ARFF", processor_seconds(ours, 3) / processor_seconds(theirs, 3), "times pandas", most=4)
        path.unlink()

    wide = write(folder / "wide.csv", csv_header(20_000), dense_lines(200, 20_000), 200)
    whole, bare = seconds(partial(read_table, wide), 1), seconds(partial(pd.read_csv, wide), 1)
    print(f"200 × 20,000: {whole:.2f} s, {whole / bare:.2f} × pandas, {longest_waits(wide)}")
    for path in (folder / "bare.csv", wide):
        print(f"Warnings for {path.name}: {seconds(partial(warnings, read_table(path)), 1):.2f} s")
    for sample in SAMPLES:
        print(f"{sample.title}: {seconds(partial(read_table, sample.path)) * 1000:.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
