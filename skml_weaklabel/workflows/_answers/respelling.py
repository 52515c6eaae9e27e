"""Names that are numbers, which a spreadsheet respells: 007 as 7, and 1.10 as 1.1."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

from ..._labels.tags import tag_key

_NUMBER = re.compile(r"[-+]?[0-9]+([.,][0-9]+)?(e[-+]?[0-9]{1,4})?")
# A plus, a leading zero, or a zero that ends a fraction.
_NOT_FROM_A_SPREADSHEET = re.compile(r"\+.*|-?0[0-9].*|[^e]*[.,][0-9]*0")


def essence(name: str) -> str | Decimal:
    """Return what all spellings of a name share."""
    key = tag_key(name)
    return Decimal(key.replace(",", ".")) if _NUMBER.fullmatch(key) else key


def confusable(names: Iterable[str]) -> dict[str, list[str]]:
    """Return the names that a spreadsheet could have made of another, with all that each may be."""
    alike = defaultdict(list)
    for name in names:
        if isinstance(number := essence(name), Decimal):
            alike[number].append(name.strip())
    groups = (group for group in alike.values() if len(group) > 1)
    return {name: group for group in groups for name in group if not _is_untouched(name)}


def require_unconfused(cells: Mapping[str, str], twins: Mapping[str, Sequence[str]]) -> None:
    """Refuse a column, given by place, in which a name may once have been its twin."""
    doubtful = next((place for place, text in cells.items() if text in twins), None)
    if doubtful and not any(map(_is_untouched, cells.values())):
        text = cells[doubtful]
        raise ValueError(
            f"{doubtful}: a spreadsheet saves {' and '.join(map(repr, twins[text][:5]))} alike. "
            f"Write an apostrophe before the one that is meant, as in '{text}, here and below."
        )


def is_marked(name: str) -> bool:
    return name.startswith("'") and bool(_NUMBER.fullmatch(name[1:].lower()))


def _is_untouched(text: str) -> bool:
    key = tag_key(text)
    return bool(_NUMBER.fullmatch(key) and _NOT_FROM_A_SPREADSHEET.fullmatch(key))
