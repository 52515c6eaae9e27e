"""Tagging one data file with a model file."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from .._core.arrays import MatrixLike
from ..dataset import Format, Tagged, how_to_tag, tag_file
from ._model_file import load_model

_RANKED_TAG = re.compile("top_[0-9]+")


@dataclass(frozen=True)
class Request:
    """What ``predict`` was asked to do with each file. It is all that a worker has to be sent."""

    model: Path
    embed: str | None
    precision: float | None
    explain: bool
    top_k: int | None
    chunk_rows: int
    file_options: dict[str, Any]
    guide: Any = None

    @property
    def further_columns(self) -> list[str]:
        """The first column that each option adds beside ``predicted``."""
        asked = {"to_check": self.precision, "why": self.explain, "top_1": self.top_k}
        return [name for name, value in asked.items() if value]


@dataclass
class Tally:
    rows: int = 0
    untagged_rows: int = 0
    predicted: Counter[Any] = field(default_factory=Counter)
    to_check: Counter[Any] = field(default_factory=Counter)

    def add(self, other: "Tally") -> None:
        self.rows += other.rows
        self.untagged_rows += other.untagged_rows
        self.predicted.update(other.predicted)
        self.to_check.update(other.to_check)


class FileTagger:
    """Loads the model, and refuses a request that it cannot meet."""

    def __init__(self, request: Request) -> None:
        tagger = load_model(request.model, embed=request.embed, guide=request.guide)
        tagger._check_tagging(request.precision, request.explain, request.top_k)
        self.request, self._tagger = request, tagger
        self.label_names, self._layout = tagger._labels, tagger._layout_for_files

    def format_of(self, file: Path) -> Format:
        """Return a file's format, and refuse the options that do not suit it."""
        return how_to_tag(self._layout, file, **self.request.file_options)[0]

    def tag(
        self, file: Path, output: Path, progress: Callable[[int], object] = lambda rows: None
    ) -> Tally:
        """Write ``output``, which the caller has checked."""
        request, tally = self.request, Tally()

        def tag_chunk(X: MatrixLike) -> Tagged:
            columns = self._tagger._tag_read(X, request.precision, request.explain, request.top_k)
            tags, to_check = columns.pop("predicted"), columns.pop("to_check", None)
            counts = Counter(chain(*tags)), Counter(chain(*to_check or ()))
            tally.add(Tally(len(tags), tags.count([]), *counts))
            if request.explain:
                columns["why"] = list(map(_reasons_as_text, columns["why"]))
            # A column of tags is text even if they are numbers, since a row may have none.
            for name in filter(_RANKED_TAG.fullmatch, columns):
                columns[name] = list(map(str, columns[name]))
            return Tagged(_as_texts(tags), columns, to_check and _as_texts(to_check))

        tag_file(
            self._layout,
            file,
            output,
            tag_chunk,
            overwrite=True,
            chunk_rows=request.chunk_rows,
            progress=progress,
            **request.file_options,
        )
        return tally


def _as_texts(rows: list[list[Any]]) -> list[list[str]]:
    return [list(map(str, tags)) for tags in rows]


def _reasons_as_text(reasons: dict[Any, list[str]]) -> str:
    return "; ".join(
        f"{tag}: {', '.join(own)}" if own else str(tag) for tag, own in reasons.items()
    )
