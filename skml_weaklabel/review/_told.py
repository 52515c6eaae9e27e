"""Reading the frames that ``Review.tell`` and ``Review.tell_rows`` are given."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from .._core.messages import first_few
from .._core.notices import warn
from .._labels.answers import (
    ASKED,
    BLANK,
    PRESUMED,
    SAMPLED,
    VOLUNTEERED,
    WHOLE_ROW,
    WORDS,
    Answers,
    Line,
    now,
)
from .._labels.checked_rows import lines_of_row, overruled_noes
from .._labels.guide import Guide
from .._labels.known import Labels
from .._labels.tags import tag_key

# A review trusts the samples that it drew itself. Any other is checked for signs of picking.
_CHOSEN = {SAMPLED: PRESUMED, ASKED: ASKED, VOLUNTEERED: VOLUNTEERED, "": VOLUNTEERED}


def read_cells(frame: Any, known: Labels, guide: Guide) -> Answers:
    number_of = _finder(known, guide)
    lines, spellings = [], []
    for where, line, record in _records(frame, ["row", "label", "answer"], known.shape[0]):
        label, answer = record["label"], record["answer"]
        if (number := number_of(label)) is None:
            raise ValueError(
                f"{where} has the label {label!r}, which y lacks. Use the labels that ask gave."
            )
        word = "" if pd.isna(answer) else str(answer).strip().casefold().removesuffix(".0")
        if word and word not in WORDS:
            raise ValueError(
                f"{where} has the answer {answer!r}. Use True, False, or None to skip."
            )
        lines.append(line._replace(label=number, verdict=WORDS.get(word, BLANK)))
        spellings.append(str(label))
    overruled = overruled_noes(lines, spellings)
    return Answers.of_lines(known.shape, (e for at, e in enumerate(lines) if at not in overruled))


def read_rows(frame: Any, known: Labels, guide: Guide) -> Answers:
    names, number_of = known.space.names_or_numbers.tolist(), _finder(known, guide)
    lines, unknown = [], []
    for where, line, record in _records(frame, ["row", "tags"], known.shape[0]):
        chosen, tags = _text(record.get("chosen")), _tags(record["tags"], where)
        if chosen not in _CHOSEN:
            raise ValueError(
                f"{where} was chosen as {chosen!r}. Use sampled, asked or volunteered."
            )
        line = line._replace(chosen=_CHOSEN[chosen])
        if tags is None:
            lines.append(line)
            continue
        found = {tag: number_of(tag) for tag in tags}
        others = [tag for tag, number in found.items() if number is None]
        if others and not (isinstance(names[0], str) and all(isinstance(t, str) for t in others)):
            raise ValueError(
                f"{where} has the tag {others[0]!r}, which y lacks. Use its labels, such as "
                f"{names[0]!r}."
            )
        lines += lines_of_row(line, [n for n in found.values() if n is not None], others, known)
        unknown += others
    if unknown:
        warn(
            f"y has no column for {first_few(sorted(set(map(repr, unknown))), 5)}, so those tags "
            "are left out. Correct the spelling and tell the rows again, or add the columns to y."
        )
    return Answers.of_lines(known.shape, lines)


def label_number(label: Any, known: Labels, guide: Guide) -> int:
    if (number := _finder(known, guide)(label)) is None:
        raise ValueError(f"y has no label {label!r}. If it is a new tag, name it in the guide.")
    return number


def _finder(known: Labels, guide: Guide) -> Callable[[Any], int | None]:
    """Return what finds a label's column by its name in any letter case, or by an alias."""
    names = known.space.names_or_numbers.tolist()
    aliases = {tag_key(alias): at for alias, at in guide.aliases_of(names).items()}
    numbers = {_key(name): number for number, name in enumerate(names)}
    numbers |= {name: number for number, name in enumerate(names)}
    return lambda name: numbers.get(name, numbers.get(_key(name), aliases.get(tag_key(str(name)))))


def _records(
    frame: Any, needed: list[str], n_rows: int
) -> Iterator[tuple[str, Line, dict[str, Any]]]:
    """Yield how to name each line, what it says of its row and its source, and all its cells."""
    columns = list(getattr(frame, "columns", []))
    if absent := [name for name in needed if name not in columns]:
        raise ValueError(
            f"The answers need a DataFrame with the columns {', '.join(needed)}, and {absent} is "
            f"not there. Pass asked.assign({needed[-1]}=...)."
        )
    used, time = [*needed, *{"chosen", "reviewer", "time"}.intersection(columns)], now()
    for number, cells in enumerate(zip(*(frame[name].to_list() for name in used), strict=True)):
        record = dict(zip(used, cells, strict=True))
        where, row = f"Line {number} of the answers, counted from 0,", record["row"]
        if isinstance(row, bool | str) or pd.isna(row) or row != int(row) or not 0 <= row < n_rows:
            raise ValueError(
                f"{where} has the row {row!r}. Give a position from 0 to {n_rows - 1}."
            )
        reviewer, when = _text(record.get("reviewer")), _text(record.get("time")) or time
        yield where, Line(int(row), WHOLE_ROW, BLANK, reviewer=reviewer, time=when), record


def _tags(cell: Any, where: str) -> list[Any] | None:
    if pd.api.types.is_scalar(cell) and pd.isna(cell):
        return None
    is_list = isinstance(cell, list | tuple | set | frozenset | np.ndarray | pd.Index | pd.Series)
    tags = list(cell) if is_list else []
    is_number = [isinstance(tag, int | np.integer) for tag in tags]
    is_mask = any(isinstance(tag, bool | np.bool_) for tag in tags) or (
        all(is_number) and len(set(tags)) < len(tags)
    )
    if not is_list or is_mask or not all(map(pd.api.types.is_scalar, tags)):
        raise ValueError(
            f"{where} has the tags {cell!r}. Give a list of names or column numbers, an empty list "
            "for a row that has no tag, or None to skip it."
        )
    return tags


def _key(name: Any) -> Any:
    return tag_key(name) if isinstance(name, str) else name


def _text(cell: Any) -> str:
    return "" if pd.isna(cell) else str(cell)
