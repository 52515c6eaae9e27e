"""The ways to spell several tags in one cell."""

import ast
import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..._core.notices import warn
from .._arff.errors import shown
from .table import Row, Table, cell_text

SEPARATORS = "|;,\n"
_BRACKETS = ("[]", "()", "{}")
_ITEM = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|-?[0-9]++(?:\.[0-9]++)?"""
# NumPy prints a list without commas.
_ITEMS = re.compile(rf"\s*+(?:(?:{_ITEM})(?:\s*+,\s*+|\s++|\Z))*+")
#: How many cells a separator must split for each tag that holds a rival separator.
_CELLS_PER_ODD_TAG = 5


@dataclass(frozen=True)
class TagStyle:
    """How a column spells its cells. The fields are plain, for a model file to keep."""

    #: With the spaces that usually surround it.
    separator: str = "|"
    brackets: str = ""
    quote: str = ""
    #: Whether the cells are real lists, as JSON Lines and Parquet allow.
    is_list: bool = False

    def split(self, cell: Any) -> list[str]:
        """Return the tags in a cell, or raise a ``ValueError`` that says what it is instead."""
        if isinstance(cell, list | dict):
            if isinstance(cell, dict) or any(
                isinstance(item, list | dict | tuple) for item in cell
            ):
                raise ValueError("is nested")
            return list(filter(None, map(cell_text, cell)))
        text = cell_text(cell)
        if (items := _quoted_items(text)) is not None:
            return list(filter(None, map(str.strip, items)))
        if re.match(r"""[\[{][\s\[{]*["']|\[\[\[""", text):
            raise ValueError("is a list that is nested or not closed")
        if self.brackets and text[:1] + text[-1:] == self.brackets:
            text = text[1:-1]
        return _pieces(text, self.separator.strip(" ") or " ")

    def join(self, tags: Sequence[Any]) -> Any:
        if self.is_list:
            return list(tags)
        return self.brackets[:1] + self.separator.join(map(self._spelled, tags)) + self.brackets[1:]

    def extended(self, cell: Any, tags: Sequence[Any]) -> Any:
        """Return a cell with more tags, and what it held as it was."""
        if isinstance(cell, list):
            return [*cell, *tags]
        if not (old := self.split(cell)):
            return self.join(tags)
        text = cell.rstrip() if isinstance(cell, str) else cell_text(cell)
        is_bracketed = text.lstrip()[:1] + text[-1:] == self.brackets
        if self.is_list or (not is_bracketed and (self.brackets or _quoted_items(text.strip()))):
            return self.join([*old, *tags])
        closing = self.brackets[1:]
        start = text.removesuffix(closing).rstrip().removesuffix(self.separator.strip())
        return self.separator.join([start, *map(self._spelled, tags)]) + closing

    def _spelled(self, tag: Any) -> str:
        text = cell_text(tag)
        if self.quote:
            return repr(text) if self.quote == "'" else json.dumps(text, ensure_ascii=False)
        if (self.separator.strip(" ") or " ") in text:
            raise ValueError(
                f"The tag {text!r} holds {self.separator!r}, which stands between tags. Rename it."
            )
        return text


def style_for(names: Sequence[str]) -> TagStyle:
    """Return a style that can spell these tags, and that reading recognises without doubt."""
    if any(re.search(rf"[{SEPARATORS}]|^[\[({{]", name) for name in names):
        return TagStyle(", ", "[]", '"')
    return TagStyle()


def find_style(table: Table, name: str, rows: list[Row], stated: str | None) -> TagStyle:
    if stated is not None and not (isinstance(stated, str) and stated):
        raise ValueError(f"tag_separator= must be text, such as '|'; got {stated!r}.")
    cells = table.column(rows, name)
    if any(isinstance(cell, list) for cell in cells):
        texts = [cell.strip() for cell in cells if isinstance(cell, str)]
        return TagStyle(stated or _find_separator(table, name, _unlisted(texts)), is_list=True)
    texts = list(filter(None, map(cell_text, cells)))
    plain = _unlisted(texts)
    lists = [text for text in texts if _quoted_items(text)]
    if len(lists) > len(plain):
        if any(mark in text for text in plain for mark in "|;") and stated is None:
            raise table.error(
                f"the column {name!r} holds both lists and joined tags. State tag_separator=."
            )
        quote = next((mark for text in lists for mark in text if mark in "'\""), "")
        separator = stated or _spaced(",", lists, ", ")
        return TagStyle(separator, lists[0][0] + lists[0][-1], quote)
    brackets = next((pair for pair in _BRACKETS if plain and _all_inside(plain, pair)), "")
    separator = stated or _find_separator(table, name, plain)
    return TagStyle(_spaced(separator, plain, separator), brackets)


def _quoted_items(text: str) -> list[str] | None:
    """Return the items of a list as Python or JSON writes it; ``None`` for any other text."""
    if text[:1] + text[-1:] not in _BRACKETS or not _ITEMS.fullmatch(text[1:-1]):
        return None
    return [_unquoted(item) for item in re.findall(_ITEM, text)]


def _unquoted(item: str) -> str:
    if item[0] not in "'\"":
        return item
    if "\\" not in item:
        return item[1:-1]
    try:
        return json.loads(item) if item[0] == '"' else ast.literal_eval(item)
    except (ValueError, SyntaxError):
        return item[1:-1]


def _unlisted(texts: list[str]) -> list[str]:
    return [text for text in texts if _quoted_items(text) is None]


def _all_inside(texts: list[str], pair: str) -> bool:
    return all(text[0] + text[-1] == pair and pair[1] not in text[:-1] for text in texts)


def _pieces(text: str, separator: str) -> list[str]:
    return list(filter(None, map(str.strip, text.split(separator))))


def _spaced(separator: str, texts: list[str], default: str) -> str:
    if separator != separator.strip():
        return separator
    pattern = re.compile(f" ?{re.escape(separator)} ?")
    found = Counter(match.group() for text in texts if (match := pattern.search(text)))
    return found.most_common(1)[0][0] if found else default


def _find_separator(table: Table, name: str, texts: list[str]) -> str:
    counts = {mark: n for mark in SEPARATORS if (n := sum(mark in text for text in texts))}
    if not counts:
        _warn_of_unusual_separator(table, name, set(texts))
    if len(counts) <= 1:
        return next(iter(counts), "|")
    best, *rivals = sorted(counts, key=counts.__getitem__, reverse=True)
    tags = {tag for text in set(texts) for tag in _pieces(text, best)}
    odd = sorted(tag for tag in tags if any(rival in tag for rival in rivals))
    # A rival is only part of a name if what it would split off are seldom tags themselves.
    are_tags = [[part.strip() in tags for part in re.split(f"[{SEPARATORS}]", tag)] for tag in odd]
    could_split = any(map(all, are_tags)) or sum(map(any, are_tags)) > len(odd) / 2
    if could_split or counts[best] < _CELLS_PER_ODD_TAG * len(odd):
        example = next(text for text in texts if rivals[0] in text)
        raise table.error(
            f"both {best!r} and {rivals[0]!r} could stand between the tags in the column {name!r}, "
            f"as in {shown(example)}. State which does, such as tag_separator={best!r}."
        )
    if odd:
        cause = (
            f"tags are split at {best!r}, so {shown(odd[0])} is one tag. Stating "
            f"tag_separator={best!r} silences this."
        )
        warn(table.message(cause))
    return best


def _warn_of_unusual_separator(table: Table, name: str, tags: set[str]) -> None:
    for mark in " /+&\t\N{IDEOGRAPHIC COMMA}\N{FULLWIDTH COMMA}":
        joined = sorted(tag for tag in tags if len(_pieces(tag, mark)) > 1)
        reused = [tag for tag in joined if not tags.isdisjoint(_pieces(tag, mark))]
        if len(reused) > max(len(joined) / 2, 1):
            cause = (
                f"each cell of the column {name!r} is read as one tag, even {shown(reused[0])}. "
                f"If that is several, state tag_separator={mark!r}."
            )
            warn(table.message(cause))
            return
