"""Which formulas use which cells, so that no stored result outlives a change to them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import unescape

from .areas import MOST_COLUMNS, MOST_ROWS, Area
from .sheet_xml import FORMULA, attribute, cells_in

#: For each sheet's title in lower case and each column, the first and the last row concerned.
Spans = dict[str, dict[int, tuple[int, int]]]

_TEXT = re.compile(r'"[^"]*"')
_CELL = r"\$?[A-Z]{1,3}\$?[0-9]+"
_REFERENCE = re.compile(
    r"(?:'(?P<quoted>(?:[^']|'')+)'!|(?P<sheet>[\w.]+)!)?(?<![\w.])"
    rf"(?P<area>{_CELL}(?::{_CELL})?|\$?[A-Z]{{1,3}}:\$?[A-Z]{{1,3}}|\$?[0-9]+:\$?[0-9]+)(?![\w.(])"
    r"|\[@?(?P<column>[^][#]+)\]|(?P<name>[^\W\d][\w.]*)"
)
_FINDS_CELLS_LATE = re.compile(r"\b(?:INDIRECT|OFFSET)\(")
_RESULT = re.compile(r"<((?:\w+:)?)v\b[^>]*?(?:/>|>([^<]*)</\1v>)")


@dataclass
class Formula:
    """One formula, which may be filled into several cells."""

    sheet: str
    text: str
    #: The row and the column of each cell, and whether it has a stored result.
    cells: dict[tuple[int, int], bool] = field(default_factory=dict)


class Formulas:
    def __init__(self, sheets: dict[str, str], names: dict[str, str], columns: dict[str, str]):
        """``sheets`` has each title's XML. The other two have the reference for each defined name,
        and for each header of the table, by which a formula may name a column."""
        self._names = {name.lower(): text for name, text in names.items()}
        self._columns = {name.lower(): text for name, text in columns.items()}
        self.all = [each for title, xml in sheets.items() for each in _formulas_in(title, xml)]

    def using(self, spans: Spans, or_unknown: bool = False) -> list[Formula]:
        """Return the formulas that use some cells, also by way of other formulas.

        ``or_unknown`` adds those that decide only when they run which cells they use.
        """
        spans = defaultdict(dict, {sheet: dict(columns) for sheet, columns in spans.items()})
        waiting = [(formula, list(self._areas_of(formula))) for formula in self.all]
        found: list[Formula] = []
        n_found = -1
        while len(found) > n_found:
            n_found, unsettled, waiting = len(found), waiting, []
            for formula, areas in unsettled:
                is_unknown = or_unknown and _FINDS_CELLS_LATE.search(formula.text)
                if is_unknown or any(_overlaps(area, spans[sheet]) for sheet, area in areas):
                    found.append(formula)
                    for row, column in formula.cells:
                        widen(spans[formula.sheet.lower()], column, row)
                else:
                    waiting.append((formula, areas))
        return found

    def _areas_of(self, formula: Formula) -> Iterator[tuple[str, Area]]:
        (top, left), (bottom, right) = min(formula.cells), max(formula.cells)
        for sheet, area in self._references(formula.text, formula.sheet):
            # A formula that is filled down or across moves its references along.
            wider = min(area.right + max(right - left, 0), MOST_COLUMNS)
            yield (
                sheet,
                area._replace(right=wider, bottom=min(area.bottom + bottom - top, MOST_ROWS)),
            )

    def _references(self, text: str, sheet: str, depth: int = 3) -> Iterator[tuple[str, Area]]:
        for match in _REFERENCE.finditer(_TEXT.sub("", text)):
            if match["area"]:
                title = (match["quoted"] or "").replace("''", "'") or match["sheet"] or sheet
                yield title.lower(), Area.named(match["area"])
            elif depth:
                known = self._columns if match["column"] else self._names
                meaning = known.get((match["column"] or match["name"]).lower(), "")
                yield from self._references(meaning, sheet, depth - 1)


def widen(columns: dict[int, tuple[int, int]], column: int, row: int) -> None:
    first, last = columns.get(column, (row, row))
    columns[column] = (min(first, row), max(last, row))


def without_results(xml: str, places: set[tuple[int, int]]) -> str:
    """Take the stored results out of some cells. LibreOffice computes only those that have none."""
    parts, end = [], 0
    for row, column, cell in cells_in(xml):
        if (row, column) in places:
            bare = re.sub(r'^(<[^>]*?) t="\w+"', r"\1", _RESULT.sub("", cell[0]))
            parts += [xml[end : cell.start()], bare]
            end = cell.end()
    return "".join(parts) + xml[end:]


def with_full_calculation(workbook: str) -> str:
    """Ask Excel to compute every formula when it opens the workbook."""
    workbook = re.sub(r'\sfullCalcOnLoad="\w+"', "", workbook)
    if re.search(r"<(?:\w+:)?calcPr\b", workbook):
        return re.sub(r"(<(?:\w+:)?calcPr)\b", r'\1 fullCalcOnLoad="1"', workbook, count=1)
    # The order of the elements is fixed.
    earlier = "sheets|functionGroups|externalReferences|definedNames"
    *_, last = re.finditer(rf"</(\w+:)?(?:{earlier})>|<(\w+:)?(?:{earlier}) ?/>", workbook)
    element = f'<{last[1] or last[2] or ""}calcPr fullCalcOnLoad="1"/>'
    return workbook[: last.end()] + element + workbook[last.end() :]


def _formulas_in(title: str, xml: str) -> list[Formula]:
    formulas: dict[object, Formula] = {}
    for row, column, cell in cells_in(xml) if FORMULA.search(xml) else ():
        if found := FORMULA.search(cell[0]):
            shared = attribute(found[2], "si") or (row, column)
            formula = formulas.setdefault(shared, Formula(title, unescape(found[3] or "")))
            result = _RESULT.search(cell[0])
            is_text = attribute(cell[2], "t") == "str"
            formula.cells[row, column] = bool(result and (result[2] or is_text))
    return list(formulas.values())


def _overlaps(area: Area, columns: dict[int, tuple[int, int]]) -> bool:
    return any(
        area.left <= column <= area.right and first <= area.bottom and area.top <= last
        for column, (first, last) in columns.items()
    )
