"""Safe output: a crash never leaves half a file, and users' text stays text."""

import csv
import io
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pandas as pd

# What a spreadsheet would run as a formula, also if marked already, so that marking can be undone.
_FORMULA = re.compile(r"'*+\s*+[=+\-@]")


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """Yield a binary file that takes the place of ``path`` only if the block succeeds."""
    path = path.resolve()
    require_folder_of(path)
    temporary = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with temporary.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            temporary.chmod(path.stat().st_mode)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic_file(path) as file:
        file.write(text.encode("utf-8"))


def require_folder_of(path: Path) -> None:
    if not path.parent.is_dir():
        raise FileNotFoundError(f"The folder {path.parent} does not exist. Create it first.")
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Give the name of a file.")


def csv_text(table: pd.DataFrame) -> str:
    """Return ``table`` as CSV, with an apostrophe before any text that looks like a formula."""
    text = io.StringIO()
    # A writer quotes only the line ends that it uses itself.
    writer = csv.writer(text, lineterminator="\r\n")
    writer.writerow(map(_marked, table.columns))
    writer.writerows(map(_marked, row) for row in table.itertuples(index=False, name=None))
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


def printable(name: str) -> str:
    """Keep control characters in a name from acting on a terminal, or breaking a table's row."""
    return name if name.isprintable() else repr(name)
