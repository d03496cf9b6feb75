"""Writing a file whole or not at all."""

import io
import os
import re
import secrets
import shutil
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import BinaryIO, TextIO

from lvqstudio.errors import InputError
from lvqstudio.parallel import cancellation

AnyPath = str | PathLike[str]
Write = Callable[[BinaryIO], None]
MODEL_SUFFIX = ".lvq.json"
_TEMPORARY_NAME = ".lvqstudio-{}.part"
_SECONDS_UNTIL_ABANDONED = 86_400
_ON_WINDOWS = os.name == "nt"
_DEVICE = re.compile(r"(CON|CONIN\$|CONOUT\$|PRN|AUX|NUL|(COM|LPT)[1-9¹²³]) *(?=\.|$)", re.IGNORECASE)
_RESERVED_CHARACTER = re.compile(r'[<>:"|?*\x00-\x1f]')


def is_model_file(path: AnyPath) -> bool:
    return Path(path).suffix.lower() == ".json"


def refuse_overwriting(output: AnyPath, *inputs: AnyPath | None) -> None:
    """Refuse an output that is one of the inputs, lies inside one, is read-only or has a reserved name."""
    refuse_reserved(output)
    with _write_errors(output):
        if not Path(output).exists():
            return
    places = Path(output), *Path(output).resolve().parents  # an input may be a folder of documents
    if any(place.samefile(path) for path in inputs if path and Path(path).exists() for place in places):
        raise InputError(f"{Path(output).name} is an input, and would be lost. Choose another name for the output.")
    _refuse_read_only(output)


def refuse_reserved(path: AnyPath) -> None:
    """Windows takes con.csv for the console, and a:b.csv for a hidden part of the file a."""
    if not _ON_WINDOWS:
        return
    name = Path(path).name
    if device := _DEVICE.match(name):
        raise InputError(
            f"{name} cannot be written: Windows keeps the name “{device[1]}” for a device. Choose another."
        )
    if _RESERVED_CHARACTER.search(name):
        raise InputError(f'{name} cannot be written: Windows allows none of < > : " | ? * in a name. Choose another.')


def _refuse_read_only(path: AnyPath) -> None:
    """We replace a file by renaming, which the system would allow even if the file is read-only."""
    with _write_errors(path):
        if not Path(path).is_file():
            return
        # The mode also shows Windows' read-only attribute, and holds for root, whom os.access allows anything.
        marked = not Path(path).stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH)
    if marked or not os.access(path, os.W_OK):
        raise InputError(f"{path} is read-only, and was left as it is. Choose another name, or allow changes to it.")


@contextmanager
def as_text(raw: BinaryIO, encoding: str = "utf-8") -> Iterator[TextIO]:
    stream = io.TextIOWrapper(raw, encoding, "backslashreplace", newline="")  # for a file name that is not text
    yield stream
    stream.detach()


def write_bytes(path: AnyPath, content: bytes) -> None:
    with replacing(path) as stream:
        stream.write(content)


@contextmanager
def replacing(path: AnyPath, last_check: Callable[[], None] = lambda: None) -> Iterator[BinaryIO]:
    """A stream that replaces the file once all of it is on disk. `last_check` can raise to prevent that."""
    with _temporary_beside(path) as (target, temporary), _write_errors(path):
        with _open_new(temporary, target) as stream:
            yield stream
        cancellation.check()
        last_check()
        temporary.replace(target)


def write_pair(path: AnyPath, write: Write, companion: AnyPath, write_companion: Write | None) -> None:
    """Replace a file, and replace or remove its companion. Even a crash never leaves an old one beside a new one."""
    with (
        _temporary_beside(path) as (target, new),
        _temporary_beside(companion) as (side, new_side),
        _temporary_beside(companion) as (_, old_side),
    ):
        with _write_errors(path), _open_new(new, target) as stream:
            write(stream)
        with _write_errors(companion):
            if write_companion:
                with _open_new(new_side, side) as stream:
                    write_companion(stream)
            cancellation.check()
            with suppress(FileNotFoundError):
                side.replace(old_side)
        try:
            with _write_errors(path):
                new.replace(target)
        except InputError:
            with suppress(OSError):
                old_side.replace(side)
            raise
        if write_companion:
            with _write_errors(companion, f"{Path(path).name} is new, and lacks it."):
                new_side.replace(side)


@contextmanager
def _temporary_beside(path: AnyPath) -> Iterator[tuple[Path, Path]]:
    """The resolved path, and an unused name in its folder, which is deleted afterwards."""
    refuse_reserved(path)
    with _write_errors(path):
        target = Path(path).resolve()
        if target.exists() and not target.is_file():
            raise InputError(f"{path} is a folder or a device. Give the name of a file.")
    _refuse_read_only(path)
    with suppress(OSError):
        for abandoned in target.parent.glob(_TEMPORARY_NAME.format("*")):
            if time.time() - abandoned.stat().st_mtime > _SECONDS_UNTIL_ABANDONED:
                abandoned.unlink()
    temporary = target.with_name(_TEMPORARY_NAME.format(secrets.token_hex(6)))
    try:
        yield target, temporary
    finally:
        with suppress(OSError):
            temporary.unlink()


@contextmanager
def _open_new(temporary: Path, target: Path) -> Iterator[BinaryIO]:
    with temporary.open("xb") as stream:
        if target.exists():
            shutil.copymode(target, temporary)
        yield stream
        stream.flush()
        os.fsync(stream.fileno())


@contextmanager
def _write_errors(path: AnyPath, outcome: str = "Any earlier file is as it was.") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{path} could not be written: {error.strerror}. {outcome} Choose another "
            "folder, or close the program that has the file open."
        ) from None
