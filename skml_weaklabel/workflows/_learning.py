"""What the commands that learn from a file have in common."""

import os
from collections.abc import Callable
from typing import Any

import pandas as pd

from .._labels.hierarchy import parents_of
from ..dataset import Dataset
from ._answer_files import AnswerPaths, read_answers
from ._loading import load_any_size, load_with_groups


def load_for_learning(
    file: str | os.PathLike[str],
    on_load: Callable[[Dataset], object] | None,
    file_options: dict[str, Any],
    groups: str | None = None,
) -> tuple[Dataset, dict[str, Any]]:
    """Load a file, show it to ``on_load``, and refuse it if there is nothing to learn.

    The rows' weights and groups are returned too, as arguments of ``fit``.
    """
    if groups is None:
        data, values = load_any_size(file, file_options), None
    else:
        data, values = load_with_groups(file, groups, file_options)
    if on_load is not None:
        on_load(data)
    if not (data.y == 1).sum():
        raise ValueError(
            f"No row of {file} has a tag, so there is nothing to learn from. "
            "Tag some rows, or check which columns hold the labels."
        )
    if not data.X.shape[1]:
        raise ValueError(
            f"{file} has no column to learn from besides its labels. Add one, or name a column "
            "of words with --text (in Python, text=)."
        )
    return data, {"sample_weight": data.sample_weight, "groups": values}


def encoder_settings(data: Dataset, embed: str | None) -> dict[str, Any]:
    """Return what makes an estimator use the columns in the roles that the user was shown."""
    is_table = isinstance(data.X, pd.DataFrame)
    roles = {name: data.roles[name] for name in data.X.columns} if is_table else {}
    if embed is not None and "text" not in roles.values():
        raise ValueError(
            f"--embed needs a column of text, and {data.name} has none. "
            "Name one with --text, or leave out --embed."
        )
    return {"roles": roles, "embed": embed} if is_table else {}


def answer_settings(paths: AnswerPaths, data: Dataset) -> dict[str, Any]:
    """Return the answers in some files as an argument of ``fit``, if there are any."""
    answers = read_answers(paths, data)
    return {"answers": answers} if answers.nnz else {}


def numbered_hierarchy(data: Dataset) -> dict[int, list[int]] | None:
    """Return the hierarchy by column number, since ``data.y`` carries no names to an estimator."""
    column = {name: number for number, name in enumerate(data.label_names)}
    return {
        column[child]: [column[parent] for parent in parents]
        for child, parents in parents_of(data.hierarchy).items()
    } or None
