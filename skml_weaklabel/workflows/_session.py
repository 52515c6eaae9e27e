"""One data file, with the settings, the answers and the model that belong to it."""

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from .._core.messages import Message, Option
from .._labels.answers import Answers, parse_answers
from .._labels.hierarchy import parents_of
from ..adapt import PropensityClassifier
from ..dataset import Dataset, check_output, load
from ..recovery import PropensityRecoverer
from ..review import Review
from ._answer_files import read_answers
from ._inputs import protect_inputs
from ._settings import answer_paths, split_options

Face = TypeVar("Face", PropensityClassifier, PropensityRecoverer)


class Session:
    """What the commands that learn work on. Each part is made once, when it is first needed.

    So a command can refuse a bad output before anything is read, and one that needs no model
    fits none. ``options`` are the fields of ``Settings`` and the arguments of ``load``.
    """

    def __init__(
        self,
        file: str | os.PathLike[str],
        options: dict[str, Any],
        on_load: Callable[[Dataset], object] | None = None,
    ) -> None:
        self.file = Path(file).expanduser()
        self.settings, self.reading = split_options(options)
        self.reading.setdefault("sparse_labels", "auto")
        self.answer_files = answer_paths(self.settings.answers)
        self._on_load = on_load

    def protect_inputs(self, output: Path) -> None:
        """Refuse an output that would replace anything that is read besides the data file."""
        protect_inputs(output, self.file, self.reading, self.answer_files, self.settings.embed)

    def check_output(self, output: Path, overwrite: bool) -> None:
        """Refuse an output that cannot be written, or whose writing would lose something."""
        self.protect_inputs(output)
        check_output(output, self.file, overwrite=overwrite)

    @cached_property
    def data(self) -> Dataset:
        data = load(self.file, groups=self.settings.groups, **self.reading)
        if self._on_load is not None:
            self._on_load(data)
        if not (data.y == 1).sum():
            raise ValueError(
                f"No row of {self.file} has a tag, so there is nothing to learn from. "
                "Tag some rows, or check which columns hold the labels."
            )
        if not data.X.shape[1]:
            fault = f"{self.file} has no column to learn from besides its labels. "
            advice = Message("Add one, or name a column of words with ", Option("text", ""), ".")
            raise ValueError(Message(fault, advice))
        return data

    @cached_property
    def answers(self) -> Answers:
        return parse_answers(read_answers(self.answer_files, self.data), self.data.y.shape)

    @property
    def encoder_settings(self) -> dict[str, Any]:
        """What makes an encoder use the columns in the roles that the user was shown."""
        data, embed = self.data, self.settings.embed
        is_table = isinstance(data.X, pd.DataFrame)
        roles = {name: data.roles[name] for name in data.X.columns} if is_table else {}
        if embed is not None and "text" not in roles.values():
            option = Option("embed", "")
            fault = f" needs a column of text, and {data.name} has none. Name one with "
            raise ValueError(
                Message(option, fault, Option("text", ""), ", or leave out ", option, ".")
            )
        return {"roles": roles, "embed": embed} if is_table else {}

    @cached_property
    def review(self) -> Review:
        data = self.data
        return Review(
            data.X,
            data.y,
            label_names=data.label_names,
            row_names=data.row_ids,
            hierarchy=data.hierarchy or None,
            **self._rows(),
            **self._parameters(),
        )

    def estimator(self, face: type[Face], **parameters: Any) -> Face:
        """Return the model as a fitted classifier or recoverer."""
        estimator = face(
            hierarchy=numbered_hierarchy(self.data), **self._parameters(), **parameters
        )
        return estimator.fit(self.data.X, self.data.y, **self._rows())

    def _rows(self) -> dict[str, Any]:
        answers = self.answers.as_matrix() if self.answers else None
        return {
            "answers": answers,
            "sample_weight": self.data.sample_weight,
            "groups": self.data.groups,
        }

    def _parameters(self) -> dict[str, Any]:
        settings = self.settings
        return {
            "missing_rate": settings.missing_rate,
            "cardinality": settings.cardinality,
            "max_labels": settings.max_labels,
            "label_encoding": self.data.label_encoding,
            "random_state": settings.seed,
            "verbose": settings.verbose,
            **self.encoder_settings,
        }


def numbered_hierarchy(data: Dataset) -> dict[int, list[int]] | None:
    """Return the hierarchy by column number, since ``data.y`` carries no names to an estimator."""
    column = {name: number for number, name in enumerate(data.label_names)}
    return {
        column[child]: [column[parent] for parent in parents]
        for child, parents in parents_of(data.hierarchy).items()
    } or None
