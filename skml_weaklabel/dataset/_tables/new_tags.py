"""Which new tags a table can hold."""

import re
from collections.abc import Sequence
from typing import Any

from ..._labels.tags import tag_key
from .._dataset import Dataset
from .._format import Layout
from .._tag_rule import NewTagRule
from .formats.kinds import KINDS
from .labelling import Labelling
from .load import origin_of
from .tags.finding_style import style_for
from .tags.forms import FlaggedTags, NamedTags, restored_form, stored_form
from .tags.placeholders import PHRASE
from .tags.separators import USUAL_MARKS
from .tags.style import TagStyle


def table_tag_rule(data: Dataset) -> NewTagRule | None:
    """Return ``None`` for data that came from no table."""
    if not (origin := origin_of(data)):
        return None
    kind, form = KINDS[origin.get("kind") or "CSV"][0], restored_form(origin)
    if origin.get("labels_are_columns"):
        return NewTagRule(
            "This file has a column for each tag, so give a new tag a column of zeros, "
            "and name that among the labels."
        )
    if isinstance(form, FlaggedTags):
        if form.is_mapping and not kind.has_column_types:
            return NewTagRule()
        return NewTagRule(
            "This file's cells have a fixed place for each tag, so add one for a new tag to "
            "every cell, or list each row's tags by name."
        )
    if kind.has_column_types and any(_is_number(item, form) for item in form.items.values()):
        return NewTagRule(
            "This file stores its tags as numbers, so store them as names to add a new one."
        )
    blanks = {tag_key(word) for word, name in form.meanings.items() if not name}
    return NewTagRule(
        forbidden=kind.not_in_tags + _marks(form.style, origin.get("tag_separator")),
        no_tag="|".join([*map(re.escape, sorted(blanks)), "nan", PHRASE.pattern]),
    )


def origin_with_tags(data: Dataset, names: Sequence[str]) -> object:
    """Return what a data set remembers of its file, with a way to write these tags too."""
    if not (origin := origin_of(data)):
        return data._origin
    return origin | stored_form(restored_form(origin).with_new_tags(names))


def layout_with_tags(layout: Layout, names: Sequence[str], can_hold: bool) -> Layout:
    """Return a layout that writes these tags too, in the file's own form if that can hold them."""
    if "tag_style" not in layout:
        return layout
    form = restored_form(layout)
    if can_hold and isinstance(form, NamedTags):
        return layout | stored_form(form.with_new_tags(names))
    is_list = form.style.is_list
    style = TagStyle(is_list=True) if is_list else style_for(layout["label_names"])
    return layout | stored_form(NamedTags(style))


def lists_plain_names(data: Dataset) -> bool:
    """Tell whether each row's tags are in one cell, which holds nothing but their names."""
    if not (origin := origin_of(data)):
        return False
    labelling = Labelling.restored(origin["sources"][0]["labelling"])
    form = labelling.form
    return labelling.is_one_cell_an_item and isinstance(form, NamedTags) and not form.name_field


def _is_number(item: Any, form: NamedTags) -> bool:
    name = item.get(form.name_field) if isinstance(item, dict) else item
    return not isinstance(name, str | bytes)


def _marks(style: TagStyle, stated: str | None) -> str:
    """Return the characters that would split a name, or be taken for the separator."""
    if style.is_list or (style.quote and style.brackets):
        return ""
    if style.item_prefix:
        return style.item_prefix + style.item_suffix
    marks = [style.mark, *(() if stated else USUAL_MARKS)]
    return "".join(dict.fromkeys(m for m in marks if len(m) == 1 and m.isprintable()))
