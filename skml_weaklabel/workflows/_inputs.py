"""Keeping a command's output off the files that it reads besides its data file."""

from pathlib import Path
from typing import Any

from .._io.writing import is_same_file
from ..dataset import companions_of
from ._answer_files import protect_answers
from ._settings import AnswerPaths


def protect_inputs(
    output: Path,
    file: Path,
    reading: dict[str, Any],
    answers: AnswerPaths = None,
    embed: str | None = None,
) -> None:
    """Refuse an output that would replace answers, a label file or part of an embedding model."""
    protect_answers(output, answers)
    if any(is_same_file(output, other) for other in companions_of(file, reading)):
        raise ValueError(f"{output} is the label file of {file}. Choose another name.")
    folders = output.resolve().parents if output.is_file() else []
    if embed and any(is_same_file(folder, Path(embed).expanduser()) for folder in folders):
        raise ValueError(f"{output} is part of the model {embed}. Choose another name.")
