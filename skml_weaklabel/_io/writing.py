"""Safe output: a crash never leaves half a file, and users' text stays text."""

import csv
import io
import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from .._core.messages import Message, Option

# What a spreadsheet would run as a formula, also if marked already, so that marking can be undone.
_FORMULA = re.compile(r"'*+\s*+[=+\-@]")


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """Yield a binary file whose content reaches ``path`` only if the block succeeds."""
    require_folder_of(path)
    try:
        with _poured_into(path) if is_stream(path) else _replacing(path) as file:
            yield file
    except OSError as error:
        # The system names no file when a write fails, as on a full disk.
        if error.filename is not None or error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, str(path)) from error


def write_text(path: Path, text: str) -> None:
    with atomic_file(path) as file:
        file.write(text.encode("utf-8"))


def numbered_names(stem: str, suffix: str) -> Iterator[str]:
    """Yield names to try for a new file: ``a.csv``, ``a-2.csv`` and so on."""
    yield stem + suffix
    yield from (f"{stem}-{number}{suffix}" for number in count(2))


def is_stream(path: Path) -> bool:
    """Tell whether ``path`` is a pipe or a device, which is written to and never replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()


def is_same_file(path: Path, other: Path | None) -> bool:
    """Tell whether both exist and are one file, through any link or spelling."""
    return other is not None and path.exists() and other.exists() and path.samefile(other)


def exists_error(path: Path, chosen: str = "name") -> FileExistsError:
    """Return the refusal to replace a file. ``chosen`` is what the user gave, and may change."""
    force = Option("overwrite", "True", shell="--force")
    return FileExistsError(Message(f"{path} exists. Choose another {chosen}, or pass ", force, "."))


def require_folder_of(path: Path) -> None:
    """Refuse a path at which no file can be written."""
    if not path.parent.is_dir():
        raise FileNotFoundError(f"The folder {path.parent} does not exist. Create it first.")
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Give the name of a file.")
    # The mode counts too, since the system lets an administrator write to anything.
    if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise PermissionError(f"{path} is read-only. Choose another name, or allow writing to it.")
    if not is_stream(path) and not os.access(Path(os.path.realpath(path)).parent, os.W_OK):
        raise PermissionError(f"The folder of {path} cannot be written to. Choose another one.")


@contextmanager
def _poured_into(path: Path) -> Iterator[BinaryIO]:
    with tempfile.TemporaryFile() as file:
        yield file
        file.seek(0)
        with path.open("wb") as stream:
            shutil.copyfileobj(file, stream)


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with temporary.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            temporary.chmod(target.stat().st_mode)
        temporary.replace(target)
        _sync_folder(target.parent)
    except OSError as error:
        if error.filename != str(temporary):
            raise
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with suppress(OSError):
            temporary.unlink()


def _sync_folder(folder: Path) -> None:
    """Make a renaming outlast a power cut, on the systems that have a way to."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def csv_text(table: pd.DataFrame) -> str:
    """Return ``table`` as CSV, with an apostrophe before any text that looks like a formula."""
    return csv_lines(chain([table.columns], table.itertuples(index=False, name=None)))


def csv_lines(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    # A writer quotes only the line ends that it uses itself.
    csv.writer(text, lineterminator="\r\n").writerows(map(_marked, row) for row in rows)
    return text.getvalue()


def mark_formula(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run."""
    return "'" + text if _FORMULA.match(text) else text


def unmark_formula(text: str) -> str:
    return text[1:] if text[:1] == "'" and _FORMULA.match(text) else text


def _marked(cell: object) -> object:
    if isinstance(cell, str):
        return mark_formula(cell)
    return "" if pd.isna(cell) else cell
