"""Changing cells in the XML of a sheet.

Saving a workbook with openpyxl would drop its charts and the stored result of every formula. So
only the changed cells are replaced, and every other byte stays.
"""

import re
from html import escape
from typing import Any

from ..._core.messages import with_options
from ..._core.notices import import_extra
from .table import cell_text

_LONGEST_TEXT = 32_767
_ROW = re.compile(r"<((?:\w+:)?)row\b([^>]*?)(?:/>|>(.*?)</\1row>)", re.DOTALL)
_CELL = re.compile(r"<((?:\w+:)?)c\b([^>]*?)(?:/>|>(.*?)</\1c>)", re.DOTALL)
_FORMULA = re.compile(r"<(?:\w+:)?f\b")
_UNCOMPUTED = re.compile(
    rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f\b[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>'
)
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+([0-9]+):[A-Z]+([0-9]+))"')
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def with_cells(xml: bytes, cells: dict[int, dict[int, Any]]) -> bytes:
    """Return a sheet with new values, given by row and then column, both counted from 1."""
    pending, number = dict(cells), 0

    def edited_row(match: re.Match[str]) -> str:
        nonlocal number
        prefix, attributes, content = match.groups("")
        number = int(_attribute(attributes, "r") or number + 1)
        if number not in pending:
            return match.group()
        # This optional hint about the row's width may no longer hold.
        attributes = re.sub(r'\sspans="[^"]*"', "", attributes)
        content = _edited_cells(content, prefix, number, pending.pop(number))
        return f"<{prefix}row{attributes}>{content}</{prefix}row>"

    text = _ROW.sub(edited_row, xml.decode("utf-8"))
    if pending:
        raise ValueError("the sheet is stored in an unusual way. Save it again as xlsx.")
    widest = max((column for row in cells.values() for column in row), default=1)

    def widened(match: re.Match[str]) -> str:
        return match[1] + _letters(max(_column_number(match[2]), widest))

    return re.sub(r'(dimension ref="\w+:)([A-Z]+)', widened, text, count=1).encode("utf-8")


def uncomputed_formula(xml: bytes) -> str | None:
    """Return the place of a formula that was written by a script, and never computed."""
    match = _UNCOMPUTED.search(xml)
    return match[1].decode() if match else None


def has_sortable_range(xml: bytes) -> bool:
    """Tell whether a sheet has a filter or a formatted table, which sorts only its own columns."""
    return bool(re.search(rb"<(?:\w+:)?(?:autoFilter|tablePart) ", xml))


def merged_rows(xml: bytes, below: int) -> str | None:
    """Return the first range under the row ``below`` that merges cells of several rows."""
    ranges = _MERGED.findall(xml)
    return next((name.decode() for name, top, end in ranges if below < int(top) < int(end)), None)


def is_number(cell: Any) -> bool:
    """Tell whether a sheet can hold ``cell`` as a number, with all its digits."""
    return isinstance(cell, int | float) and abs(cell) < 10**15


def storable_text(cell: Any) -> str:
    text = cell if isinstance(cell, str) else cell_text(cell)
    if len(text) > _LONGEST_TEXT:
        raise ValueError(
            f"The text {text[:30]!r}... is longer than the {_LONGEST_TEXT:,} characters that a "
            "workbook's cell holds. Use CSV."
        )
    return _NOT_IN_XML.sub(lambda match: f"_x{ord(match.group()):04X}_", text)


def _edited_cells(content: str, prefix: str, row: int, values: dict[int, Any]) -> str:
    old, column, end = {}, 0, 0
    for match in _CELL.finditer(content):
        place = _attribute(match[2], "r")
        column = _column_number(place.rstrip("0123456789")) if place else column + 1
        old[column], end = match, match.end()
    cells = {column: match.group() for column, match in old.items()}
    for column, value in values.items():
        place = f"{_letters(column)}{row}"
        _, attributes, inside = old[column].groups("") if column in old else ("", "", "")
        if _FORMULA.search(inside):
            cause = f"the cell {place} holds a formula, which new tags would replace. "
            advice = with_options("Give them a column of their own with `added_column=`.")
            raise ValueError(cause + advice)
        style = f' s="{number}"' if (number := _attribute(attributes, "s")) else ""
        cells[column] = _cell(prefix, f'r="{place}"{style}', value)
    return "".join(cells[column] for column in sorted(cells)) + content[end:]


def _cell(prefix: str, attributes: str, value: Any) -> str:
    if not cell_text(value):
        return f"<{prefix}c {attributes}/>"
    if is_number(value):
        kind = "b" if isinstance(value, bool) else "n"
        inside = f"<{prefix}v>{cell_text(float(value))}</{prefix}v>"
    else:
        # An inline string is text, whatever it begins with.
        kind, text = "inlineStr", escape(storable_text(value), quote=False)
        inside = f'<{prefix}is><{prefix}t xml:space="preserve">{text}</{prefix}t></{prefix}is>'
    return f'<{prefix}c {attributes} t="{kind}">{inside}</{prefix}c>'


def _attribute(attributes: str, name: str) -> str | None:
    match = re.search(rf"""\s{name}=["'](\w+)["']""", attributes)
    return match[1] if match else None


def _letters(column: int) -> str:
    return import_extra("openpyxl.utils", "excel").get_column_letter(column)


def _column_number(letters: str) -> int:
    return import_extra("openpyxl.utils", "excel").column_index_from_string(letters)
