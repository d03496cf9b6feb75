"""Cuts down the ICU data that Qt brings on Linux. Qt asks it only for sort orders, code pages and time zones."""

import subprocess
import tempfile
from pathlib import Path

_UNUSED = ("brkitr", "curr", "lang", "rbnf", "region", "translit", "unit", "zone")  # mostly names, in each language


def trim(library: Path) -> None:
    """The library is one package of data under one symbol, so it can be unwrapped, cut and wrapped again."""
    name = f"icudt{library.suffix.removeprefix('.')}"
    package, symbol = f"{name}l.dat", f"{name}_dat"
    wrapper = f'.section .rodata\n.balign 16\n.globl {symbol}\n.type {symbol}, %object\n{symbol}: .incbin "{package}"\n'
    with tempfile.TemporaryDirectory() as work:
        Path(work, "unused.txt").write_text("".join(f"{folder}/*\n" for folder in _UNUSED))
        Path(work, "data.s").write_text(wrapper)
        for command in (
            ["objcopy", "--output-target=binary", "--only-section=.rodata", str(library), package],
            ["icupkg", "--remove", "unused.txt", package],
            ["as", "--noexecstack", "data.s", "-o", "data.o"],
            ["ld", "-shared", "-soname", library.name, "data.o", "-o", str(library)],
        ):
            subprocess.run(command, cwd=work, check=True)
