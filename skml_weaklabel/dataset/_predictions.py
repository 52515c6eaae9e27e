"""What tagging an ARFF, LibSVM or MATLAB file has in common."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from .._io.text_files import atomic_text, without_compression_suffix
from .._io.writing import csv_text
from ._format import Layout, Tagged

TAG_SEPARATOR = "|"


def wants_csv(
    format_name: str, own_suffixes: tuple[str, ...], layout: Layout, file: Path, output: Path
) -> bool:
    """Check both files, and tell whether the output is CSV rather than in the input's format."""
    if layout["format"] != format_name:
        raise ValueError(
            f"{file.name} is read as {format_name}, but the model was trained on "
            f"{layout['format'] or 'other'} data. Give the new rows in that format."
        )
    given, wanted = (without_compression_suffix(path).suffix.lower() for path in (file, output))
    if wanted not in (".csv", given, *own_suffixes):
        raise ValueError(
            f"The tags of {file.name} cannot be written as {output.name}. "
            f"End the name with {own_suffixes[0]} or .csv."
        )
    return wanted == ".csv"


def require_only_tags(tagged: Tagged, output: Path) -> None:
    if tagged.columns:
        raise ValueError(
            f"{output.name} has no place for the column {next(iter(tagged.columns))!r}. "
            "End the output's name with .csv."
        )


def prediction_columns(tagged: Tagged) -> dict[str, list[object]]:
    predicted: list[object] = [TAG_SEPARATOR.join(tags) for tags in tagged.tags]
    return {"predicted": predicted} | {name: list(cells) for name, cells in tagged.columns.items()}


def write_csv(chunks: Iterable[Tagged], output: Path) -> None:
    """Write each row's position, counted from 0, and its tags."""
    count = 0
    with atomic_text(output) as file:
        for tagged in chunks:
            rows = range(count, count + len(tagged.tags))
            text = csv_text(pd.DataFrame({"row": rows} | prediction_columns(tagged)))
            file.write(text.partition("\r\n")[2] if count else text)
            count += len(rows)
