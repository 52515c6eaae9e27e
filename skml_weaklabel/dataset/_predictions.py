"""What tagging an ARFF, LibSVM or MATLAB file has in common."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from .._io.text_files import atomic_text, without_compression_suffix
from .._io.writing import csv_text
from ._format import Layout, Tagged

TAG_SEPARATOR = "|"


def require_trained_on(format_name: str, layout: Layout, file: Path) -> None:
    """Refuse a model from a file of another format. One that was fitted in Python has none."""
    if layout["format"] not in (None, format_name):
        raise ValueError(
            f"{file.name} is read as {format_name}, but the model was trained on "
            f"{layout['format']} data. Give the new rows in that format."
        )


def wants_csv(output: Path) -> bool:
    """Tell whether the output is CSV rather than in the input's format."""
    return _suffix(output) == ".csv"


def require_own_format_or_csv(own_suffixes: tuple[str, ...], file: Path, output: Path) -> None:
    if _suffix(output) not in (".csv", _suffix(file), *own_suffixes):
        raise ValueError(
            f"The tags of {file.name} cannot be written as {output.name}. "
            f"End the name with {own_suffixes[0]} or .csv."
        )


def require_only_tags(further_columns: Sequence[str], output: Path) -> None:
    if further_columns and not wants_csv(output):
        raise ValueError(
            f"{output.name} has no place for the column {further_columns[0]!r}. "
            "End the output's name with .csv."
        )


def _suffix(path: Path) -> str:
    return without_compression_suffix(path).suffix.lower()


def prediction_columns(tagged: Tagged) -> dict[str, list[object]]:
    columns: dict[str, list[object]] = {"predicted": list(map(TAG_SEPARATOR.join, tagged.tags))}
    if tagged.to_check is not None:
        columns["to_check"] = list(map(TAG_SEPARATOR.join, tagged.to_check))
    return columns | {name: list(cells) for name, cells in tagged.columns.items()}


def write_csv(chunks: Iterable[Tagged], output: Path) -> None:
    """Write each row's position, counted from 0, and its tags."""
    count = 0
    with atomic_text(output) as file:
        for tagged in chunks:
            rows = range(count, count + len(tagged.tags))
            text = csv_text(pd.DataFrame({"row": rows} | prediction_columns(tagged)))
            file.write(text.partition("\r\n")[2] if count else text)
            count += len(rows)
