"""One data file, with the settings, the answers and the model that belong to it."""

import os
from collections.abc import Callable
from dataclasses import fields
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from .._core.messages import with_options
from .._estimators.propensity import PropensityMixin, estimator_of
from .._labels.answers import Answers
from .._labels.known import Labels
from .._labels.reading import read_labels
from ..dataset import Dataset, check_output, load
from ..propensity import Model, ModelSettings
from ..review import Review, review_of
from ._answer_files import read_answers
from ._inputs import protect_inputs
from ._settings import answer_paths, split_options

_Face = TypeVar("_Face", bound=PropensityMixin)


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
            raise ValueError(
                fault + with_options("Add one, or name a column of words with `text=`.")
            )
        return data

    @cached_property
    def labels(self) -> Labels:
        data = self.data
        # As floats, a file's labels are not suspected of having been recoded by cross-validation.
        y = data.y.astype(float)
        return read_labels(y, data.label_encoding, hierarchy=data.hierarchy, names=data.label_names)

    @cached_property
    def _answers_in_files(self) -> Answers:
        return read_answers(self.answer_files, self.data)

    @property
    def answers(self) -> Answers:
        """Those in the files, and any that the model has been told since."""
        is_fitted = "model" in vars(self)
        return self.model.posterior.answers if is_fitted else self._answers_in_files

    def tell(self, answers: Answers) -> None:
        """Add answers, which correct the model without a new fit."""
        self.model.update(answers)

    @property
    def encoder_settings(self) -> dict[str, Any]:
        """What makes an encoder use the columns in the roles that the user was shown."""
        data, embed = self.data, self.settings.embed
        is_table = isinstance(data.X, pd.DataFrame)
        roles = {name: data.roles[name] for name in data.X.columns} if is_table else {}
        if embed is not None and "text" not in roles.values():
            advice = with_options("Name one with `text=`, or leave out `embed=`.")
            raise ValueError(f"{data.name} has no column of text to embed. " + advice)
        return {"roles": roles, "embed": embed} if is_table else {}

    @cached_property
    def model(self) -> Model:
        data, answers, own = self.data, self._answers_in_files, vars(self.settings)
        shared = {each.name: own[each.name] for each in fields(ModelSettings) if each.name in own}
        settings = ModelSettings(random_state=self.settings.seed, **shared | self.encoder_settings)
        rows = {"sample_weight": data.sample_weight, "groups": data.groups}
        return Model(settings).fit(data.X, self.labels, answers=answers, **rows)

    @cached_property
    def review(self) -> Review:
        """The model as a ``Review``. What either is told, both know."""
        return review_of(self.model, self.data.row_ids)

    def estimator(self, cls: type[_Face], **parameters: Any) -> _Face:
        """Return the model, as it is now, as a fitted classifier or recoverer."""
        encoding, hierarchy = self.data.label_encoding, self.data.hierarchy or None
        return estimator_of(
            cls, self.model, label_encoding=encoding, hierarchy=hierarchy, **parameters
        )
