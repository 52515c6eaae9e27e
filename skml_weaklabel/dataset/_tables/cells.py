"""Single cells, whatever type their format gave them."""

import json
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..._io.errors import shown_list
from .._columns import truth_value

#: In a column of numbers or dates, these mean that there is no value.
MISSING = {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "none", "\\n", "?", "-"}
MISSING |= {"--", "\N{EN DASH}", "\N{EM DASH}", "#div/0!", "#value!", "inf", "-inf"}
SPREADSHEET_ERRORS = {"#n/a", "#ref!", "#value!", "#name?", "#div/0!", "#num!", "#null!"}
#: Stands for a cell that an edit leaves as it is.
KEEP: Any = object()

_MARKS = {"x": 1, "y": 1, "t": 1, "✓": 1, "✔": 1, "wahr": 1, "n": 0, "f": 0, "falsch": 0}
_MARKS |= {"checked": 1, "unchecked": 0}
# JSON can hold half of an emoji, as where a text was cut. No encoding can write one.
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def cell_text(cell: Any) -> str:
    """Return a cell as a CSV file would hold it, without the spaces around it."""
    if isinstance(cell, str):
        return (cell if cell.isascii() else _HALF_CHARACTER.sub("\ufffd", cell)).strip()
    if cell is None or cell != cell:  # Only NaN and NaT differ from themselves.
        return ""
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return str(int(cell))
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    if isinstance(cell, bytes):
        return cell.decode("utf-8", "replace").strip()
    return str(cell)


def has_value(cell: Any) -> bool:
    """Tell whether ``cell_text`` would give any, without spelling a long list."""
    return isinstance(cell, list) or bool(cell_text(cell))


def plain_text(text: str) -> str:
    """Give line ends and truth values one spelling."""
    if "\r" in text:
        return text.replace("\r\n", "\n").replace("\r", "\n")
    return text.lower() if text in ("TRUE", "True", "FALSE", "False") else text


def plain_value(cell: Any) -> Any:
    """Return a cell as Python's own type, with ``None`` for NaN."""
    cell = cell.tolist() if isinstance(cell, np.generic | np.ndarray) else cell
    return None if cell != cell else cell


def is_missing(text: str) -> bool:
    return text.lower() in MISSING


def flag_value(cell: Any) -> int | None:
    """Return 1, 0 or -1 for a cell that spells one."""
    text = cell_text(cell).lower()
    return _MARKS.get(text, truth_value(re.sub(r"(?<=[0-9])[.,]0*$", "", text)))


def are_plain_flags(texts: Sequence[str]) -> bool:
    """Tell a lone 0/1 column from one of tags, where x or yes would be a tag."""
    values = {text.lower() for text in texts} - {"", "?"}
    return bool(values) and values <= {"0", "1", "0.0", "1.0", "true", "false"}


def extent(cells: Sequence[Any]) -> int:
    """Count the cells up to the last that is not empty."""
    return next((i + 1 for i in reversed(range(len(cells))) if cell_text(cells[i])), 0)


def listed(names: Sequence[str]) -> str:
    return shown_list(names, most=30)
