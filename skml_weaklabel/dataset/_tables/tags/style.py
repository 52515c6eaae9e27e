"""How a column spells the items of its cells."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ..cells import cell_text
from .joined import brackets_around, enclosed_pieces, pieces
from .literals import parse_literal
from .separators import is_only_marks
from .whole_names import rejoined

#: What a cell holds: names, objects or flags in a list, or flags by name.
Items = list[Any] | dict[Any, Any]
_BROKEN_LITERAL = re.compile(r"""[\[{][\s\[{]*+(?:[ub]|np\.str_\()?["']|\[\[\[""")


@dataclass(frozen=True)
class TagStyle:
    """Turns a cell into its items, and items into a cell. A model file keeps these fields."""

    #: With the spaces that usually surround it.
    separator: str = "|"
    brackets: str = ""
    quote: str = ""
    #: Whether the cells are real lists or mappings, as JSON and Parquet allow.
    is_list: bool = False
    #: Whether the separator's spaces belong to it, as with " - " between e-mail and log-in.
    needs_spaces: bool = False
    #: What stands outside the brackets, such as the c of R's ``c("a", "b")``.
    prefix: str = ""
    suffix: str = ""
    #: What stands around each item, as in ``np.str_('a')`` and ``<a>``.
    item_prefix: str = ""
    item_suffix: str = ""
    #: The key of an object that holds the list, as in ``{"choices": ["a", "b"]}``.
    wrapper: str = ""
    #: Whether a single tag is written by itself, and not in a list.
    has_bare_singles: bool = False
    #: The cell of a row without tags, if that is not the empty list.
    empty: str | None = None
    #: The names that hold a comma, and stand without quotes between commas.
    whole_names: Sequence[str] = ()

    @property
    def mark(self) -> str:
        """The text at which a cell is split."""
        if self.needs_spaces:
            return self.separator
        mark = self.separator.strip(" ") or " "
        return mark[0] if set(mark) == {"|"} else mark

    def parse(self, cell: Any) -> Items:
        """Return the items of a cell, or raise a ``ValueError`` that says what it is instead."""
        items = cell if isinstance(cell, list | dict) else self._parse_text(cell_text(cell))
        if isinstance(items, dict):
            return (items[self.wrapper] or []) if list(items) == [self.wrapper] else items
        is_parquet_map = items and all(isinstance(item, tuple) for item in items)
        return dict(items) if is_parquet_map else items

    def join(self, items: Items) -> Any:
        if self.has_bare_singles and isinstance(items, list) and len(items) == 1:
            return items[0]
        if self.is_list:
            return {self.wrapper: items} if self.wrapper else items
        if not items and self.empty is not None:
            return self.empty
        if isinstance(items, dict):
            return self._literal(items)
        is_tuple_of_one = self.brackets == "()" and self.quote and len(items) == 1
        comma = "," if is_tuple_of_one and not self.prefix else ""
        body = self.separator.join(map(self._spelled, items)) + comma
        return self.prefix + self.brackets[:1] + body + self.brackets[1:] + self.suffix

    def extended(self, cell: Any, added: Sequence[Any]) -> Any:
        """Return a cell with more items, and what it held as it was."""
        old = list(self.parse(cell))
        whole = self.join([*old, *added])
        if self.is_list or not old:
            return whole
        text = cell.rstrip() if isinstance(cell, str) else cell_text(cell)
        closing = self.brackets[1:] + self.suffix
        start = text.removesuffix(closing).rstrip()
        if not self.needs_spaces:
            start = start.removesuffix(self.mark)
        longer = self.separator.join([start, *map(self._spelled, added)]) + closing
        # A cell that is not spelled like the rest of its column cannot simply be continued.
        with suppress(ValueError):
            if self.parse(longer) == self.parse(whole):
                return longer
        return whole

    def _parse_text(self, text: str) -> Items:
        if is_only_marks(text):
            return []
        if self.item_prefix and not self.brackets:
            return enclosed_pieces(text, self.item_prefix + self.item_suffix) or [text]
        if (items := parse_literal(text)) is not None:
            return items
        pair = brackets_around(text)
        is_postgres_array = pair == "{}" and not re.search(r"""["']\s*:|[\[{]""", text[1:])
        if _BROKEN_LITERAL.match(text) and not is_postgres_array:
            raise ValueError("is a list that is nested, cut short or not closed")
        if not self.separator:
            return list(text)
        if self.has_bare_singles:
            return [text]
        # Brackets around a single tag may be part of its name, unless the whole column has them.
        if pair and (pair == self.brackets or self.mark in text):
            text = text[1:-1]
        # NumPy separates the items of a list by spaces, but a name in a plain cell may hold one.
        mark = "," if self.quote and self.mark == " " and self.brackets else self.mark
        return rejoined(pieces(text, mark), self.whole_names)

    def _spelled(self, item: Any) -> str:
        if self.quote:
            text = self._literal(item)
        elif self.item_prefix or not self.separator:
            text = cell_text(item)
        else:
            text = cell_text(item)
            if pieces(text, self.mark) != [text] and text not in self.whole_names:
                text = json.dumps(text, ensure_ascii=False)
        return self.item_prefix + text + self.item_suffix

    def _literal(self, value: Any) -> str:
        if self.quote == "'":
            return repr(value)
        spacing = (",", ":") if self.separator == "," else (", ", ": ")
        return json.dumps(value, ensure_ascii=False, separators=spacing)
