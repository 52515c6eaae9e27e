"""Finding how a column spells its cells."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from ...._core.messages import with_options
from ...._labels.tags import tag_key
from ..block import Column
from ..cells import are_plain_flags
from .joined import brackets_around, enclosed_pieces, written_pieces
from .literals import BRACKETS, OPENING, parse_literal
from .placeholders import is_placeholder
from .separators import (
    DEFAULT,
    USUAL_MARKS,
    SeparatorDoubtError,
    find_separator,
    is_only_marks,
)
from .style import TagStyle
from .whole_names import find_whole_names

_JSON_LIST = TagStyle(", ", "[]", '"')
_LITERAL_START = re.compile(
    r"""(?P<prefix>\{\s*["'][^"']*["']\s*:\s*(?=\[)|[\w.]+\((?=[\[{])|[\w.]+(?=\()|)"""
    r"""(?P<opening>[\[({])\s*(?P<item_prefix>(?:np|numpy)\.\w+\(|[ub](?=["']))?"""
)
_STRING = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""")


def find_style(
    column: Column, stated: str | None, known: Collection[str] = (), expects_one_tag: bool = False
) -> TagStyle:
    """Return a column's style. The last two arguments are those of ``find_separator``."""
    if stated is not None and not (isinstance(stated, str) and stated):
        demand = with_options("`tag_separator=` must be text, such as '|'; ")
        raise ValueError(demand + f"got {stated!r}.")
    typed: list[Any] = []
    literals: dict[str, Any] = {}
    counts: Counter[str] = Counter()
    for cell, text, count in zip(
        column.distinct, column.distinct_texts, column.counts.tolist(), strict=True
    ):
        if isinstance(cell, list | dict):
            typed.append(cell)
            continue
        counts[text] += count
        if (items := parse_literal(text)) is not None:
            literals[text] = items
    empty = Counter({text: n for text, n in counts.items() if _is_empty(text, literals)})
    lists = Counter({text: counts[text] for text in literals}) - empty
    plain = counts - empty - lists

    if wrapper := _wrapper([*typed, *literals.values()]):
        style = _literal_style(lists) if lists else TagStyle(is_list=True)
        return replace(style, wrapper=wrapper, has_bare_singles=bool(plain), empty="")
    # A list has commas, so other cells that a stated separator governs need a style of their own.
    has_other_cells = stated is not None and stated.strip() != "," and bool(plain)
    is_from_r = any(text.startswith("c(") for text in lists)
    if not typed and (lists.total() > plain.total() or is_from_r) and not has_other_cells:
        if any(mark in text for text in plain for mark in "|;") and stated is None:
            advice = with_options("State `tag_separator=`.")
            raise SeparatorDoubtError("it holds both lists and joined tags. " + advice)
        style = replace(_literal_style(lists), has_bare_singles=is_from_r and bool(plain))
    elif not typed and (enclosing := _enclosing_style(plain, stated)):
        style = enclosing
    else:
        style = _joined_style(plain, stated, known, expects_one_tag)
    if typed:
        return TagStyle(style.separator, is_list=True, needs_spaces=style.needs_spaces)
    usual_empty = [text for text, _ in empty.most_common() if text or not style.brackets]
    return replace(style, empty=usual_empty[0]) if usual_empty else style


def style_for(names: Sequence[str]) -> TagStyle:
    """Return a style that can spell these tags, and that reading recognises without doubt."""
    keys = set(map(tag_key, names))
    # Rows with only these names would pass for flags.
    if any(are_plain_flags([name]) or _are_strings_of_bits(Counter([name])) for name in names):
        return _JSON_LIST
    for name in names:
        has_syntax = any(mark in name for mark in USUAL_MARKS) or re.match(r"""[<"']""", name)
        words = re.findall(r"\w+", tag_key(name))
        looks_joined = len(words) > 1 and not keys.isdisjoint(words)
        if has_syntax or looks_joined or OPENING.match(name) or is_placeholder(name):
            return _JSON_LIST
    try:
        return TagStyle() if find_separator(Counter(names)) == DEFAULT else _JSON_LIST
    except SeparatorDoubtError:
        return _JSON_LIST


def _is_empty(text: str, literals: dict[str, Any]) -> bool:
    return is_only_marks(text) or is_placeholder(text) or not literals.get(text, True)


def _wrapper(values: list[Any]) -> str:
    """Return the one key of the column's objects, if a list stands under it."""
    objects = [value for value in values if isinstance(value, dict)]
    keys = {key for each in objects for key in each}
    holds_lists = any(isinstance(item, list) for each in objects for item in each.values())
    return str(keys.pop()) if len(keys) == 1 and holds_lists else ""


def _literal_style(lists: Counter[str]) -> TagStyle:
    starts = Counter[tuple[str, ...]]()
    for text, count in lists.items():
        if match := _LITERAL_START.match(text):
            starts[match.groups("")] += count
    prefix, opening, item_prefix = starts.most_common(1)[0][0]
    suffix = "}" if prefix.startswith("{") else ")" if prefix.endswith("(") else ""
    quotes = Counter(match.group()[0] for text in lists if (match := _STRING.search(text)))
    # What is left between the items once each string is one letter.
    outlines = [
        _STRING.sub("s", text[len(prefix) + 1 :].rpartition("]")[0] or text) for text in lists
    ]
    gaps = Counter(
        match.group()
        for outline in outlines
        if (match := re.search(r"(?<=[\w.)}])(?:,\s*|\s+)(?=[\w{+-])", outline))
    )
    gap = gaps.most_common(1)[0][0] if gaps else ", "
    return TagStyle(
        re.sub(r"\s+", " ", gap),
        next(pair for pair in BRACKETS if pair[0] == opening),
        quotes.most_common(1)[0][0] if quotes else "",
        prefix=prefix,
        suffix=suffix,
        item_prefix=item_prefix,
        item_suffix=")" if item_prefix.endswith("(") else "",
    )


def _enclosing_style(texts: Counter[str], stated: str | None) -> TagStyle | None:
    """Return the style of a column of cells such as ``<a><b>``."""
    for pair in ("<>", *BRACKETS):
        if stated is not None and stated.replace(" ", "") not in ("", pair[::-1]):
            continue
        found = {text: tags for text in texts if (tags := enclosed_pieces(text, pair))}
        has_several = any(len(tags) > 1 for tags in found.values())
        if sum(map(texts.__getitem__, found)) > texts.total() / 2 and (has_several or pair == "<>"):
            gap = " " if any(f"{pair[1]} {pair[0]}" in text for text in found) else ""
            return TagStyle(gap, item_prefix=pair[0], item_suffix=pair[1])
    return None


def _joined_style(
    texts: Counter[str], stated: str | None, known: Collection[str], expects_one_tag: bool
) -> TagStyle:
    if stated is None and _are_strings_of_bits(texts):
        return TagStyle("")
    pairs = {text: brackets_around(text) for text in texts}
    brackets = _usual(texts, pairs)
    bodies = Counter[str]()
    for text, count in texts.items():
        holds_list = pairs[text] and (brackets or any(mark in text for mark in USUAL_MARKS))
        bodies[text[1:-1].strip() if holds_list else text] += count
    mark = stated or find_separator(bodies, known, expects_one_tag)
    if brackets and stated is None and not any(mark in text for text in bodies):
        mark = ","
    # The newer dumps of Stack Exchange have |a|b|.
    edge = _usual(bodies, {text: mark if text[:1] == text[-1:] == mark else "" for text in bodies})
    quotes = {text: _quote_of_all(written_pieces(text, mark)) for text in bodies}
    return TagStyle(
        _spaced(mark, bodies),
        brackets,
        _usual(bodies, quotes),
        needs_spaces=mark.strip() not in (mark, "", *USUAL_MARKS),
        prefix=edge,
        suffix=edge,
        empty="" if edge else None,
        whole_names=find_whole_names(bodies, known, stated is None) if mark.strip() == "," else (),
    )


def _are_strings_of_bits(texts: Counter[str]) -> bool:
    """Tell cells such as 0110 from the names 10 and 11, which begin with no zero."""
    lengths = set(map(len, texts))
    are_bits = all(not text.strip("01") for text in texts) and any(t[0] == "0" for t in texts)
    return are_bits and len(lengths) == 1 and lengths.pop() > 2


def _quote_of_all(written: list[str]) -> str:
    return next((q for q in "'\"" if all(piece[0] == piece[-1] == q for piece in written)), "")


def _usual(texts: Counter[str], traits: dict[str, str]) -> str:
    """Return the trait that most cells have, or nothing."""
    counts = Counter[str]()
    for text, trait in traits.items():
        counts[trait] += texts[text]
    return next((trait for trait, count in counts.items() if count > texts.total() / 2), "")


def _spaced(mark: str, texts: Counter[str]) -> str:
    if mark != mark.strip():
        return mark
    pattern = re.compile(r" ?\|+ ?" if mark == "|" else f" ?{re.escape(mark)} ?")
    found = Counter(match.group() for text in texts if (match := pattern.search(text)))
    return found.most_common(1)[0][0] if found else mark
