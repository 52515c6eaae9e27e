"""Making a sheet's filter and formatted tables take in new columns and rows.

A cell outside them would stay behind when the rows are sorted.
"""

import re
from dataclasses import dataclass
from html import escape

from .areas import Area
from .sheet_xml import attribute, escaped

_RANGE = re.compile(r'(<(?:\w+:)?(?:table|autoFilter|sortState)\b[^>]*?\sref=")([A-Z0-9:]+)')
_FILTER_NAME = re.compile(r"(_xlnm\._FilterDatabase([^>]*)>[^<]*!)([A-Z0-9:$]+)")


@dataclass(frozen=True)
class Growth:
    #: The header and the rows of data, as they were.
    old: Area
    #: The header of every column, old and new.
    headers: list[str]
    n_new_rows: int

    def applies_to(self, area: Area) -> bool:
        return area.top - 1 <= self.old.top <= area.bottom and area.left <= self.old.right

    def grown(self, area: Area) -> Area:
        if not self.applies_to(area):
            return area
        right = len(self.headers) if len(self.headers) > self.old.right else 0
        bottom = self.old.bottom + self.n_new_rows if self.n_new_rows else 0
        return area._replace(right=max(area.right, right), bottom=max(area.bottom, bottom))


def with_grown_ranges(xml: str, growth: Growth) -> str:
    """Return the XML of a sheet, or of one of its formatted tables, with wider ranges."""
    own = re.search(r'<(?:\w+:)?table\b[^>]*?\sref="([A-Z0-9:]+)', xml)
    if own and (old := Area.named(own[1])) != (new := growth.grown(old)):
        xml = _with_columns(xml, growth.headers[old.right : new.right])
    return _RANGE.sub(lambda match: match[1] + growth.grown(Area.named(match[2])).name(), xml)


def with_grown_filter_name(workbook: str, sheet_position: int, growth: Growth) -> str:
    def grown(match: re.Match[str]) -> str:
        is_own = attribute(match[2], "localSheetId") == str(sheet_position)
        return match[1] + growth.grown(Area.named(match[3])).name("$") if is_own else match[0]

    return _FILTER_NAME.sub(grown, workbook)


def _with_columns(table: str, headers: list[str]) -> str:
    ids = list(map(int, re.findall(r'<(?:\w+:)?tableColumn\b[^>]*?\sid="([0-9]+)', table)))

    def extended(end: re.Match[str]) -> str:
        columns = (
            f'<{end[1] or ""}tableColumn id="{number}" name="{escape(escaped(header))}"/>'
            for number, header in enumerate(headers, start=max(ids, default=0) + 1)
        )
        return "".join(columns) + end[0]

    table = re.sub(r'(tableColumns count=")[0-9]+', rf"\g<1>{len(ids) + len(headers)}", table)
    return re.sub(r"</(\w+:)?tableColumns>", extended, table)
