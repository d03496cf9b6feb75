"""A file's bytes as chunks of whole lines of text."""

import codecs
import io
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import IO, NamedTuple

import numpy as np

from lvqstudio.data import limits
from lvqstudio.data.io.job import ReadJob
from lvqstudio.errors import InputError
from lvqstudio.phrases import shown

Opener = Callable[[], IO[bytes]]

CHUNK_SIZE = 2_000_000
EVIDENCE_SIZE = 10_000
ENCODINGS = {
    "utf-8": "UTF-8",
    "cp1252": "Western (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp949": "Korean (code page 949)",
    "gb18030": "Simplified Chinese (GB18030)",
    "big5hkscs": "Traditional Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "mac-roman": "Western (Mac)",
    "utf-16": "UTF-16",
}
_RUN_OF_NUMBERS = re.compile(rb"(?<![\x80-\xff])[-\d.,;\t ]{16,}")
_WORD_WITH_ACCENTS = re.compile(r"[^\s,;\"]{0,20}[^\x00-\x7f][^\s,;\"]{0,20}")


class Chunk(NamedTuple):
    first_line: int
    lines: int
    data: bytes  # UTF-8, ending with a line end

    def texts(self) -> list[str]:
        return self.data.decode().split("\n")[:-1]

    def numbered(self) -> Iterator[tuple[int, str]]:
        return enumerate(self.texts(), self.first_line)


@contextmanager
def read_faults(name: str) -> Iterator[None]:
    """Wrap the reading calls alone, so that what a progress callback raises passes untouched."""
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"{name} was not found. Check its name and its folder.") from None
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(
            f"{name} cannot be read ({cause}). Check that it is a complete file and that you may open it."
        ) from None


def blocks(job: ReadJob, opener: Opener, *, workbook: bool = False) -> Iterator[bytes]:
    """The unpacked bytes, in blocks that end with a line where there is one."""
    with read_faults(job.name):
        stream = opener()
    with stream:
        size = 0
        while True:
            with read_faults(job.name):
                block = stream.read(CHUNK_SIZE) + stream.readline(CHUNK_SIZE)
            if not block:
                return
            size += len(block)
            limits.check_size(job.name, size, workbook=workbook)
            job.report()
            yield block


def count_byte(data: bytes, character: str) -> int:
    """As `bytes.count`, but several times as fast on large data."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(character)))


class TextSource:
    """Looks through the file once for its size and encoding, and can then be read any number of times."""

    def __init__(self, job: ReadJob, opener: Opener, encoding: str | None = None) -> None:
        self._job, self._opener = job, opener
        self.most_lines = 1
        evidence, unbroken = b"", 0
        for block in blocks(job, opener):
            line_ends = count_byte(block, "\n")
            if b"\r" in block:
                line_ends += count_byte(block, "\r") - block.count(b"\r\n") - block.count(b"\r\0\n\0")
            self.most_lines += line_ends
            unbroken = 0 if line_ends else unbroken + len(block)
            if unbroken > limits.MAX_LINE_BYTES:
                raise job.fault(self.most_lines, "the line is too long for a row. Is this file a table?")
            if len(evidence) < EVIDENCE_SIZE:
                evidence += _encoding_evidence(block)
        self._encoding = encoding or self._settle_encoding(evidence)

    def _settle_encoding(self, evidence: bytes) -> str:
        asked = self._job.options.encoding
        try:
            encoding = codecs.lookup(asked or _detect(evidence)).name.removesuffix("-sig")
            words = _WORD_WITH_ACCENTS.findall(evidence[:EVIDENCE_SIZE].decode(encoding, "replace"))
        except LookupError:
            raise InputError(f"“{asked}” is not an encoding. Choose one such as utf-8 or cp1252.") from None
        note = ""
        if not encoding.startswith("utf"):
            examples = ", ".join(map(shown, list(dict.fromkeys(words))[:4]))
            note = (
                f"The file is not UTF-8. Its encoding was taken to be {ENCODINGS.get(encoding, encoding)}, "
                f"which gives {examples or 'plain letters only'}."
            )
        self._job.settle("Encoding", "encoding", encoding, ENCODINGS, note)
        return encoding

    def chunks(self, first_line: int = 1, size: int = CHUNK_SIZE) -> Iterator[Chunk]:
        with read_faults(self._job.name):
            stream = io.TextIOWrapper(self._opener(), self._encoding, errors="surrogateescape")
        with stream:
            line = 1
            while data := self._read(stream, size, line):
                lines = count_byte(data, "\n")
                skipped = max(0, first_line - line)
                if skipped < lines:
                    yield Chunk(line + skipped, lines - skipped, data.split(b"\n", skipped)[-1])
                line += lines

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines, for the head of a file."""
        for chunk in self.chunks(size=CHUNK_SIZE // 16):
            yield from self._job.paced(chunk.numbered())

    def report(self, chunk: Chunk) -> None:
        """Report that a chunk is done. The last tenth is left for finding kinds and roles."""
        self._job.report(0.9 * min(1, (chunk.first_line + chunk.lines) / self.most_lines))

    def _read(self, stream: IO[str], size: int, line: int) -> bytes:
        try:
            with read_faults(self._job.name):
                text = stream.read(size) + stream.readline()
            if "\ufeff" in text or "\0" in text:  # joined files and fixed-width exports have these
                text = text.replace("\ufeff", "").replace("\0", "")
            data = text.encode()  # fails at the first byte that could not be decoded
        except UnicodeError as error:
            if isinstance(error, UnicodeEncodeError):
                line += error.object.count("\n", 0, error.start)
            raise self._job.fault(
                line,
                f"this is not text in the encoding {ENCODINGS.get(self._encoding, self._encoding)}. "
                "Save the table as “CSV UTF-8” or as an Excel workbook.",
            ) from None
        return data if data.endswith(b"\n") or not data else data + b"\n"


def _encoding_evidence(block: bytes) -> bytes:
    """The lines that are not ASCII, without their long runs of digits, which mislead the detector."""
    if count_byte(block[:EVIDENCE_SIZE], "\0") > len(block[:EVIDENCE_SIZE]) / 8:
        return block[:EVIDENCE_SIZE]  # UTF-16 shows in its zero bytes
    if block.isascii():
        return b""
    lines = [line for line in block.splitlines(keepends=True) if not line.isascii()]
    return b"".join(_RUN_OF_NUMBERS.sub(b" ", line) for line in list(dict.fromkeys(lines))[:200])


@lru_cache(maxsize=8)  # the files of a folder often have the same header
def _detect(evidence: bytes) -> str:
    if not evidence:
        return "utf-8"
    import chardet

    found = chardet.detect(evidence, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)
    return found["encoding"] or "utf-8"
