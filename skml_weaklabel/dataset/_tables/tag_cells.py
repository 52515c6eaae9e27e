"""The ways to spell several tags in one cell."""

import ast
import json
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from ..._core.messages import with_options
from ..._io.errors import shown
from .table import Row, TableFile, cell_text

SEPARATORS = "|;,\n"
_BRACKETS = ("[]", "()", "{}")
_ITEM = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|-?[0-9]++(?:\.[0-9]++)?"""
# NumPy prints a list without commas.
_ITEMS = re.compile(rf"\s*+(?:(?:{_ITEM})(?:\s*+,\s*+|\s++|\Z))*+")
# PostgreSQL quotes only the items of an array that need it.
_ARRAY_ITEM = r""""(?:[^"\\\n]|\\.)*+"|[^\s"'{},|;]++"""
_ARRAY = re.compile(rf"\{{(?:{_ARRAY_ITEM})(?:,(?:{_ARRAY_ITEM}))*+\}}")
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
    #: Whether the separator's spaces belong to it, as with " - " between e-mail and log-in.
    needs_spaces: bool = False

    @property
    def mark(self) -> str:
        """The text at which a cell is split."""
        return self.separator if self.needs_spaces else self.separator.strip(" ") or " "

    def split(self, cell: Any) -> list[str]:
        """Return the tags in a cell, or raise a ``ValueError`` that says what it is instead."""
        if isinstance(cell, list | dict):
            has_nested_item = any(isinstance(item, list | dict | tuple) for item in cell)
            if isinstance(cell, dict) or has_nested_item:
                raise ValueError("is nested")
            return list(filter(None, map(cell_text, cell)))
        text = cell_text(cell)
        if (items := _quoted_items(text)) is not None:
            return list(filter(None, map(str.strip, items)))
        if re.match(r"""[\[{][\s\[{]*["']|\[\[\[""", text):
            raise ValueError("is a list that is nested or not closed")
        # Brackets around a single tag may be part of its name, unless the whole column has them.
        if (pair := _brackets_around(text)) and (pair == self.brackets or self.mark in text):
            text = text[1:-1]
        return _pieces(text, self.mark)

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
        closing = self.brackets[1:]
        start = text.removesuffix(closing).rstrip()
        if not self.needs_spaces:
            start = start.removesuffix(self.mark)
        longer = self.separator.join([start, *map(self._spelled, tags)]) + closing
        # A cell that is not spelled like the rest of its column cannot simply be continued.
        with suppress(ValueError):
            if not self.is_list and self.split(longer) == [*old, *map(cell_text, tags)]:
                return longer
        return self.join([*old, *tags])

    def _spelled(self, tag: Any) -> str:
        text = cell_text(tag)
        if self.quote:
            return repr(text) if self.quote == "'" else json.dumps(text, ensure_ascii=False)
        if self.mark in text:
            raise ValueError(
                f"The tag {text!r} holds {self.separator!r}, which stands between tags. Rename it."
            )
        return text


def style_for(names: Sequence[str]) -> TagStyle:
    """Return a style that can spell these tags, and that reading recognises without doubt."""
    if any(re.search(rf"[{SEPARATORS}]|^[\[({{]", name) for name in names):
        return TagStyle(", ", "[]", '"')
    return TagStyle()


def find_style(table: TableFile, name: str, rows: list[Row], stated: str | None) -> TagStyle:
    if stated is not None and not (isinstance(stated, str) and stated):
        demand = with_options("`tag_separator=` must be text, such as '|'; ")
        raise ValueError(demand + f"got {stated!r}.")
    cells = table.column(rows, name)
    needs_spaces = stated is not None and stated.strip() not in (stated, "", *SEPARATORS)
    if any(isinstance(cell, list) for cell in cells):
        texts = [cell.strip() for cell in cells if isinstance(cell, str)]
        separator = stated or _find_separator(table, name, _unlisted(texts))
        return TagStyle(separator, is_list=True, needs_spaces=needs_spaces)
    texts = list(filter(None, map(cell_text, cells)))
    plain = _unlisted(texts)
    lists = [text for text in texts if _quoted_items(text)]
    # A list has commas, so other cells that a stated separator governs need a style of their own.
    has_other_cells = stated is not None and stated.strip() != "," and bool(plain)
    if len(lists) > len(plain) and not has_other_cells:
        if any(mark in text for text in plain for mark in "|;") and stated is None:
            advice = with_options("State `tag_separator=`.")
            raise table.error(f"the column {name!r} holds both lists and joined tags. " + advice)
        quote = next((mark for text in lists for mark in text if mark in "'\""), "")
        usual = "," if _ARRAY.fullmatch(lists[0]) else ", "
        return TagStyle(_spaced(",", lists, usual), lists[0][0] + lists[0][-1], quote)
    pairs = Counter(map(_brackets_around, plain))
    brackets = next((pair for pair in _BRACKETS if pairs[pair] > len(plain) / 2), "")
    separator = stated or _find_separator(table, name, plain)
    return TagStyle(_spaced(separator, plain, separator), brackets, needs_spaces=needs_spaces)


def _quoted_items(text: str) -> list[str] | None:
    """Return the items of a list as Python, JSON or PostgreSQL writes it, or else ``None``."""
    if text[:1] + text[-1:] in _BRACKETS and _ITEMS.fullmatch(text[1:-1]):
        return [_unquoted(item) for item in re.findall(_ITEM, text)]
    if _ARRAY.fullmatch(text):
        return [_unquoted(item) for item in re.findall(_ARRAY_ITEM, text)]
    return None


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


def _brackets_around(text: str) -> str:
    """Return the pair of brackets that encloses all of ``text``, if one does."""
    pair = text[:1] + text[-1:]
    if pair not in _BRACKETS:
        return ""
    depths = accumulate((letter == pair[0]) - (letter == pair[1]) for letter in text[:-1])
    return pair if all(depths) else ""


def _pieces(text: str, separator: str) -> list[str]:
    return list(filter(None, map(str.strip, text.split(separator))))


def _spaced(separator: str, texts: list[str], default: str) -> str:
    if separator != separator.strip():
        return separator
    pattern = re.compile(f" ?{re.escape(separator)} ?")
    found = Counter(match.group() for text in texts if (match := pattern.search(text)))
    return found.most_common(1)[0][0] if found else default


def _find_separator(table: TableFile, name: str, texts: list[str]) -> str:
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
            f"as in {shown(example)}. State which does, "
            + with_options(f"such as `tag_separator={best!r}`.")
        )
    if odd:
        advice = with_options(f"Stating `tag_separator={best!r}` silences this.")
        table.warn(f"tags are split at {best!r}, so {shown(odd[0])} is one tag. " + advice)
    return best


def _warn_of_unusual_separator(table: TableFile, name: str, tags: set[str]) -> None:
    # The space comes last, since it often stands around the real separator.
    for mark in "/+&\t\N{IDEOGRAPHIC COMMA}\N{FULLWIDTH COMMA} ":
        joined = sorted(tag for tag in tags if len(_pieces(tag, mark)) > 1)
        reused = [tag for tag in joined if not tags.isdisjoint(_pieces(tag, mark))]
        if len(reused) > max(len(joined) / 2, 1):
            table.warn(
                f"each cell of the column {name!r} is read as one tag, even {shown(reused[0])}. "
                + with_options(f"If that is several, state `tag_separator={mark!r}`.")
            )
            return
