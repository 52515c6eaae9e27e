"""Finding which tags the items in a column's cells stand for."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from ...._core.messages import with_options
from ...._io.errors import shown
from ...._labels.tags import tag_key
from ..block import Column
from ..cells import cell_text, flag_value, listed
from ..notations import read_number
from .forms import FlaggedTags, NamedTags, TagForm
from .placeholders import is_placeholder, is_placeholder_in_list
from .style import Items, TagStyle

#: In the order of preference.
_NAME_FIELDS = ["name", "label", "tag", "tag_name", "title", "term", "display_name", "text"]
_NAME_FIELDS += ["value", "slug", "uri", "code", "key", "id"]
_SCORE_FIELDS = ("score", "confidence", "probability", "value", "selected", "checked")


class TagCellError(ValueError):
    """A cell that holds no tags. ``code`` is its place among the column's distinct values."""

    def __init__(self, cause: str, code: int) -> None:
        super().__init__(cause)
        self.code = code


def find_form(
    column: Column,
    style: TagStyle,
    class_names: Sequence[str] = (),
    known: Collection[str] = (),
    threshold: float | None = None,
    are_flags: bool | None = None,
) -> TagForm:
    """Return a column's form, once every cell is known to be readable in it.

    ``class_names`` are the names that the file gives to the numbers 0, 1 and so on, and ``known``
    has the keys of a training file's tags. ``are_flags`` tells whether that file's lists had
    a flag for each label.
    """
    values = [_parsed(style, cell, code) for code, cell in enumerate(column.distinct)]
    if flagged := _mappings(values, style) or _positions(values, style, class_names, are_flags):
        return flagged
    lists = [[value] if isinstance(value, dict) else value for value in values]
    form = _objects([item for items in lists for item in items], style, threshold)
    texts = [_texts(form, items, code) for code, items in enumerate(lists)]
    meanings = _without_full_stops(texts, known) | _placeholders(column, texts, known)
    if class_names:
        meanings |= {"-1": ""} | {str(number): name for number, name in enumerate(class_names)}
    form = replace(form, meanings=meanings).with_tags(())
    return replace(form, items=_items(form, lists))


def _parsed(style: TagStyle, cell: Any, code: int) -> Items:
    try:
        return style.parse(cell)
    except ValueError as error:
        raise TagCellError(f"{error}. Write the tags as a|b or ['a', 'b'].", code) from None


def _texts(form: NamedTags, items: list[Any], code: int) -> list[str]:
    try:
        return list(filter(None, map(form.name_of, items)))
    except ValueError as error:
        raise TagCellError(f"{error}. Write the tags as a|b or ['a', 'b'].", code) from None


def _is_flag_or_number(item: Any) -> bool:
    return item is None or flag_value(item) is not None or read_number(item, ".") is not None


def _mappings(values: list[Items], style: TagStyle) -> FlaggedTags | None:
    mappings = [value for value in values if isinstance(value, dict)]
    flags = [flag for mapping in mappings for flag in mapping.values()]
    if not flags or not all(map(_is_flag_or_number, flags)):
        return None
    for code, value in enumerate(values):
        if isinstance(value, list) and not all(map(is_placeholder, map(cell_text, value))):
            raise TagCellError("is no mapping, as the other cells are. Write all alike.", code)
    labels = sorted({cell_text(label) for mapping in mappings for label in mapping})
    return FlaggedTags(style, labels, True, *_yes_and_no(flags))


def _positions(
    values: list[Items], style: TagStyle, class_names: Sequence[str], are_flags: bool | None
) -> FlaggedTags | None:
    """Tell lists of flags or shares from lists of tags' numbers, in which none is repeated."""
    lists = {
        code: list(value)
        for code, value in enumerate(values)
        if not all(map(is_placeholder, map(cell_text, value)))
    }
    texts = [[cell_text(item).lower() for item in items] for items in lists.values()]
    if not texts or not all(_is_flag_or_share(text) for row in texts for text in row):
        return None
    lengths = Counter(map(len, texts))
    if are_flags is None:
        are_numbers = style.is_list or (style.brackets and not style.quote)
        are_flags = bool(are_numbers) and len(lengths) == 1 and min(lengths) > 1 and len(texts) > 1
    if not are_flags and all(len(set(row)) == len(row) for row in texts):
        return None
    length = lengths.most_common(1)[0][0]
    for code, items in lists.items():
        if len(items) != length:
            cause = f"has {len(items)} flags, and other cells have {length}. "
            raise TagCellError(cause + "Give each cell one for every label.", code)
    labels = list(class_names) if len(class_names) == length else list(map(str, range(length)))
    flags = [flag for items in lists.values() for flag in items]
    return FlaggedTags(style, labels, False, *_yes_and_no(flags))


def _is_flag_or_share(text: str) -> bool:
    number = read_number(text, ".")
    return text in ("", "true", "false") or (number is not None and -1 <= number <= 1)


def _yes_and_no(flags: list[Any]) -> tuple[Any, Any]:
    """Return the column's own spellings of 1 and 0."""
    spellings = {flag_value(flag): flag for flag in reversed(flags)}
    yes = spellings.get(1, 1)
    return yes, spellings.get(0, spellings.get(-1, type(yes)(0)))


def _objects(items: list[Any], style: TagStyle, threshold: float | None) -> NamedTags:
    objects = [item for item in items if isinstance(item, dict)]
    if not objects:
        return NamedTags(style)
    shared = {str(key).lower(): key for key in objects[0] if all(key in each for each in objects)}
    scores = [
        shared[field]
        for field in _SCORE_FIELDS
        if field in shared and all(_is_share(each[shared[field]]) for each in objects)
    ]
    fields = {field: key for field, key in shared.items() if key not in scores}
    texts = [field for field, key in fields.items() if isinstance(objects[0][key], str)]
    # A field of another name is a better name than a number, if it is the only text.
    choices = [field for field in _NAME_FIELDS if field in texts] or texts
    choices = choices or [field for field in _NAME_FIELDS if field in fields]
    if not choices or (len(choices) > 1 and choices[0] not in _NAME_FIELDS):
        raise ValueError(
            f"its objects have the fields {listed(list(map(str, objects[0])))}, of which none is "
            "clearly the tag. Call that one 'name'."
        )
    if scores and threshold is None:
        shares = (each[scores[0]] for each in objects)
        if share := next((share for share in shares if share not in (None, 0, 1)), None):
            raise ValueError(
                f"its tags have a {shown(scores[0])} such as {share}. "
                + with_options("State from which one a tag holds, such as `label_threshold=0.5`.")
            )
    score_field = scores[0] if scores else ""
    return NamedTags(style, fields[choices[0]], score_field, 1 if threshold is None else threshold)


def _is_share(value: Any) -> bool:
    return value is None or (isinstance(value, int | float) and 0 <= value <= 1)


def _placeholders(column: Column, texts: list[list[str]], known: Collection[str]) -> dict[str, str]:
    """Give no name to each word such as NA that never stands beside another tag."""
    in_company = {tag_key(text) for cell in texts if len(set(cell)) > 1 for text in cell}
    found = {}
    for whole, cell in zip(column.distinct_texts, texts, strict=True):
        for text in set(cell) if len(set(cell)) == 1 else ():
            is_bare = not whole.startswith(("[", "{", "(")) or not set("'\"").intersection(whole)
            says_nothing = is_placeholder(text) if is_bare else is_placeholder_in_list(text)
            if says_nothing and tag_key(text) not in in_company and tag_key(text) not in known:
                found[text] = ""
    return found


def _without_full_stops(texts: list[list[str]], known: Collection[str]) -> dict[str, str]:
    """Take the full stop off a tag that ends a sentence, if it also occurs without."""
    names = {text for cell in texts for text in cell}
    keys = {*map(tag_key, names), *known}
    return {
        name: name[:-1]
        for name in names
        if name.endswith(".") and tag_key(name[:-1]) in keys and tag_key(name) not in known
    }


def _items(form: NamedTags, lists: list[list[Any]]) -> dict[str, Any]:
    """Return the item to write for each tag that is a number or an object."""
    seen = defaultdict(list)
    for item in (item for items in lists for item in items):
        if not isinstance(item, str) and (name := form.name_of(item)):
            seen[tag_key(name)].append(item)
    objects = [[item for item in each if isinstance(item, dict)] for each in seen.values()]
    # A field that differs between the rows of one tag, such as who gave it, belongs to the row.
    of_rows = {
        field
        for each in objects
        for item in each
        for field in item
        if item[field] != each[0].get(field) and field != form.name_field
    }
    items = {}
    for key, (first, *_) in seen.items():
        if isinstance(first, dict):
            first = {field: value for field, value in first.items() if field not in of_rows}
            first |= {form.score_field: _full_score(seen[key], form)} if form.score_field else {}
        items[key] = first
    return items


def _full_score(objects: list[Any], form: NamedTags) -> Any:
    score = objects[0][form.score_field]
    return 1 if score is None else type(score)(1)
