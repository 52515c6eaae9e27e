"""Reading and changing cells in the XML of a sheet."""

import re
from collections.abc import Iterator
from html import escape
from typing import Any

from ....._core.messages import with_options
from ...cells import cell_text
from .areas import Area, column_number, letters

#: New values, by row and then column, both counted from 1.
Cells = dict[int, dict[int, Any]]

_LONGEST_TEXT = 32_767
_ROW = re.compile(r"<((?:\w+:)?)row\b([^>]*?)(?:/>|>(.*?)</\1row>)", re.DOTALL)
_CELL = re.compile(r"<((?:\w+:)?)c\b([^>]*?)(?:/>|>(.*?)</\1c>)", re.DOTALL)
FORMULA = re.compile(r"<((?:\w+:)?)f\b([^>]*?)(?:/>|>(.*?)</\1f>)", re.DOTALL)
_MERGED = re.compile(r"""<(?:\w+:)?mergeCell ref=["']([A-Z0-9:]+)["'] ?/>""")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_NEEDS_ESCAPE = re.compile(
    "[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}[_\x00-\x1f\ufffe\uffff])"
)


def cells_in(xml: str) -> Iterator[tuple[int, int, re.Match[str]]]:
    """Yield the row, the column and the XML of each cell."""
    for number, row in _numbered_rows(xml):
        for column, cell in _numbered_cells(xml, row):
            yield number, column, cell


def with_cells(xml: str, cells: Cells, copies: dict[int, int]) -> str:
    """Return a sheet with new values. ``copies`` has the row that each new row starts out as."""
    rows = dict(_numbered_rows(xml))
    if not rows.keys() >= cells.keys() - copies.keys():
        raise ValueError("the sheet is stored in an unusual way. Save it again as xlsx.")
    parts, end = [], 0
    for number in sorted(rows.keys() | copies.keys()):
        if own := rows.get(number):
            parts.append(xml[end : own.start()])
            end = own.end()
        if number in copies:
            parts.append(_row(xml, rows[copies[number]], number, cells[number], is_copy=True))
        elif own:
            parts.append(_row(xml, own, number, cells[number]) if number in cells else own[0])
    widest = max((column for row in cells.values() for column in row), default=1)

    def widened(match: re.Match[str]) -> str:
        area = Area.named(match[2])
        lowest = max([area.bottom, *copies])
        return match[1] + area._replace(right=max(area.right, widest), bottom=lowest).name()

    return re.sub(r'(dimension ref=")([A-Z0-9:]+)', widened, "".join(parts) + xml[end:], count=1)


def merged_areas(xml: str) -> list[Area]:
    return list(map(Area.named, _MERGED.findall(xml)))


def unmerged(xml: str, areas: list[Area]) -> str:
    xml = _MERGED.sub(lambda match: "" if Area.named(match[1]) in areas else match[0], xml)
    xml = re.sub(r'(mergeCells) count="[0-9]+"', r"\1", xml)
    return re.sub(r"<((?:\w+:)?mergeCells)>\s*</\1>", "", xml)


def is_number(cell: Any) -> bool:
    """Tell whether a sheet can hold ``cell`` as a number, with all its digits."""
    return isinstance(cell, int | float) and abs(cell) < 10**15


def escaped(cell: Any) -> str:
    """Return a cell's text as a workbook stores it, with _x000B_ for what XML cannot hold."""
    text = cell if isinstance(cell, str) and cell.isascii() else _whole_text(cell)
    if len(text) > _LONGEST_TEXT:
        raise ValueError(
            f"The text {text[:30]!r}... is longer than the {_LONGEST_TEXT:,} characters that a "
            "workbook's cell holds. Use CSV."
        )
    return _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def unescaped(cell: Any) -> Any:
    if not isinstance(cell, str) or "_x" not in cell:
        return cell
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), cell)


def attribute(attributes: str, name: str) -> str | None:
    match = re.search(rf"""\s{name}=(?:"([^"]*)"|'([^']*)')""", attributes)
    return match[1] or match[2] if match else None


def _whole_text(cell: Any) -> str:
    """Do as ``cell_text``, but keep the spaces around a text."""
    return cell_text(f"|{cell}|")[1:-1] if isinstance(cell, str) else cell_text(cell)


def _numbered_rows(xml: str) -> Iterator[tuple[int, re.Match[str]]]:
    number = 0
    for row in _ROW.finditer(xml):
        number = int(attribute(row[2], "r") or number + 1)
        yield number, row


def _numbered_cells(xml: str, row: re.Match[str]) -> Iterator[tuple[int, re.Match[str]]]:
    column = 0
    for cell in _CELL.finditer(xml, *row.span()):
        place = attribute(cell[2], "r")
        column = column_number(place.rstrip("0123456789")) if place else column + 1
        yield column, cell


def _row(
    xml: str, row: re.Match[str], number: int, values: dict[int, Any], is_copy: bool = False
) -> str:
    prefix, old = row[1], dict(_numbered_cells(xml, row))
    cells = {column: cell[0] for column, cell in old.items()}
    if is_copy:
        # A formula would look at the wrong row, so only its result is copied.
        cells = {
            column: FORMULA.sub("", re.sub(r'( r="[A-Z]+)[0-9]+', rf"\g<1>{number}", cell, count=1))
            for column, cell in cells.items()
        }
    for column, value in values.items():
        place = f"{letters(column)}{number}"
        if FORMULA.search(cells.get(column, "")):
            cause = f"the cell {place} holds a formula, which new tags would replace. "
            advice = with_options("Give them a column of their own with `added_column=`.")
            raise ValueError(cause + advice)
        style = attribute(old[column][2], "s") if column in old else None
        cells[column] = _cell(prefix, f'r="{place}"' + (f' s="{style}"' if style else ""), value)
    # The optional hint about the row's width may no longer hold.
    attributes = f' r="{number}"' + re.sub(r'\s(?:spans|r)="[^"]*"', "", row[2])
    rest = xml[max(cell.end() for cell in old.values()) : row.end(3)] if old else ""
    content = "".join(cells[column] for column in sorted(cells)) + rest
    return f"<{prefix}row{attributes}>{content}</{prefix}row>"


def _cell(prefix: str, attributes: str, value: Any) -> str:
    if not cell_text(value):
        return f"<{prefix}c {attributes}/>"
    if is_number(value):
        kind = "b" if isinstance(value, bool) else "n"
        inside = f"<{prefix}v>{cell_text(float(value))}</{prefix}v>"
    else:
        # An inline string is text, whatever it begins with.
        kind, text = "inlineStr", escape(escaped(value), quote=False)
        inside = f'<{prefix}is><{prefix}t xml:space="preserve">{text}</{prefix}t></{prefix}is>'
    return f'<{prefix}c {attributes} t="{kind}">{inside}</{prefix}c>'
