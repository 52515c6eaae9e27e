"""Writing a table as LaTeX that fits the page.

A wide table is cut into panels, which stand under one another, and a long one goes on in further
floats. Sizes are estimated here, in points, and LaTeX shrinks a panel that is still too wide.
"""

import re
import textwrap
from math import ceil
from typing import NamedTuple

from .._core.messages import printable
from ._printed import PrintedTable

# The text of the class article is 345 by 550 points. A panel may have to shrink by a sixth.
_TEXT_WIDTH, _WIDTH, _HEIGHT = 345, 415, 525
# Absolute sizes, so that the estimates hold in any class.
_FONT = r"\fontsize{8}{9.5}\selectfont\setlength{\tabcolsep}{5pt}"
_LETTER, _LINE, _COLUMN_GAP, _RULES = 4.1, 9.5, 10, 26
_SHRINK = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
_HEADING_LETTERS = 12
# Only an error's text comes near this, and no page could hold a cell of any height.
_MOST_LINES = 20

_MARKS = {"†": r"\dagger", "●": r"\bullet", "○": r"\circ", "≈": r"\approx", "?": "?"}
_ESCAPES = str.maketrans(
    {special: "\\" + special for special in "&%$#_{}"}
    # At the start of a row, these would be read as arguments of the line break before it.
    | {special: f"{{{special}}}" for special in "[]*"}
    | {mark: f"${command}$" for mark, command in _MARKS.items() if not mark.isascii()}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\`{}",
        '"': r"\texttt{\char34}",
        "±": r"$\pm$",
    }
)


class _Rows(NamedTuple):
    """Rows that stay together on a page."""

    source: str
    height: float


def latex(table: PrintedTable, label: str | None) -> str:
    if label is not None and not (isinstance(label, str) and re.fullmatch(r"[\w:./+-]+", label)):
        raise ValueError(
            f"A label may hold letters, digits and _:./+- only, as in 'tab:f1'; got {label!r}."
        )
    caption = rf"\caption{{{_paragraph(table.caption)}}}"
    first_room = _HEIGHT - 12 * ceil(len(table.caption) / 70) - _LINE * ceil(len(table.note) / 85)
    floats = _paged(table.panels(lambda part: _width_of(_wrapped(part)), _WIDTH), first_room - 20)
    lines = [r"% Needs \usepackage{booktabs,graphicx}"]
    for number, panels in enumerate(floats):
        lines += [r"\begin{table}" + ("[p]" if len(floats) > 1 else ""), r"\centering"]
        if number:
            lines += [r"\addtocounter{table}{-1}", r"\caption[]{Continued}"]
        else:
            lines.append(caption + (rf"\label{{{label}}}" if label else ""))
        lines += [rf"\smallskip{_FONT}", "\n\\par\\medskip\n".join(panels)]
        if table.note and not number:
            lines.append(rf"\par\smallskip\parbox{{\linewidth}}{{{_paragraph(table.note)}}}")
        lines.append(r"\end{table}")
    # LaTeX can keep only so many floats waiting.
    return "\n".join(lines + [r"\clearpage"] * (len(floats) > 2))


def _paged(panels: list[PrintedTable], room: float) -> list[list[str]]:
    """Return each float's tabulars. A panel is broken only if it is too tall for any float."""
    floats: list[list[str]] = [[]]
    whole_room = _HEIGHT - 25
    for panel in panels:
        head, *body = _row_groups(panel)
        frame = head.height + _RULES
        if floats[-1] and room < frame + sum(rows.height for rows in body):
            floats.append([])
            room = whole_room
        taken: list[_Rows] = []
        room -= frame
        for rows in body:
            if taken and rows.height > room:
                floats[-1].append(_tabular(panel, head, taken))
                floats.append([])
                taken, room = [], whole_room - frame
            taken.append(rows)
            room -= rows.height
        floats[-1].append(_tabular(panel, head, taken))
    return floats


def _tabular(panel: PrintedTable, head: _Rows, body: list[_Rows]) -> str:
    columns = ["l"] * panel.n_names + ["r"] * (len(panel.header) - panel.n_names)
    if panel.apart is not None:
        columns.insert(panel.apart, r"@{\qquad}")
    start = [_SHRINK, rf"\begin{{tabular}}{{{''.join(columns)}}}", r"\toprule"]
    # Footers bring a rule of their own, which must not follow the header's.
    rows = "\n".join(rows.source for rows in body).removeprefix("\\midrule\n")
    return "\n".join([*start, head.source, r"\midrule", rows, r"\bottomrule", r"\end{tabular}}"])


def _row_groups(panel: PrintedTable) -> list[_Rows]:
    """Return the header, each ordinary row, and the footers as one."""
    groups = []
    for row, cells in enumerate(_wrapped(panel), start=-1):
        written = []
        for column, lines in enumerate(cells):
            is_name = column < panel.n_names
            if is_name or row < 0:
                written.append(_stacked(lines, "b" if row < 0 else "t", "l" if is_name else "r"))
            else:
                written.append(_value(lines[0], (row, column) in panel.best))
        groups.append(_Rows(" & ".join(written) + r" \\", _LINE * max(map(len, cells))))
    if not panel.n_footers:
        return groups
    sources, heights = zip(*groups[-panel.n_footers :], strict=True)
    footers = _Rows("\n".join([r"\midrule", *sources]), sum(heights) + 6)
    return [*groups[: -panel.n_footers], footers]


def _wrapped(table: PrintedTable) -> list[list[list[str]]]:
    """Return the lines of each cell, the header's first. Headings break only for lack of room."""
    roomy = _lines_of(table, 4 * _HEADING_LETTERS)
    return roomy if _width_of(roomy) <= _TEXT_WIDTH else _lines_of(table, _HEADING_LETTERS)


def _lines_of(table: PrintedTable, heading_letters: int) -> list[list[list[str]]]:
    cells = [list(map(printable, row)) for row in (table.header, *table.rows)]
    longest = [max(len(row[column]) for row in cells) for column in range(table.n_names)]
    # The names share what the values leave, and the longest give way.
    shared = 30 if len(table.header) > table.n_names + 1 else 72
    fitting = (n for n in range(shared, 10, -1) if sum(min(n, m) for m in longest) <= shared)
    name_letters = next(fitting, 10)

    def lines(text: str, row: int, column: int) -> list[str]:
        if row and column >= table.n_names:
            return [text]
        letters = name_letters if column < table.n_names else heading_letters
        return _broken(text, letters)

    return [[lines(text, r, c) for c, text in enumerate(row)] for r, row in enumerate(cells)]


class _NameWrapper(textwrap.TextWrapper):
    """Breaks a name after an underscore or a hyphen, as well as at spaces."""

    wordsep_re = re.compile(r"(\s+|(?<=[^\W_][_-])(?=\w))")


def _broken(text: str, letters: int) -> list[str]:
    return _NameWrapper(letters, max_lines=_MOST_LINES, placeholder=" ...").wrap(text) or [""]


def _width_of(cells: list[list[list[str]]]) -> float:
    columns = zip(*cells, strict=True)
    longest = [max(len(_tight(line)) for cell in column for line in cell) for column in columns]
    return sum(_LETTER * letters + _COLUMN_GAP for letters in longest)


def _tight(value: str) -> str:
    return _without_mark(value)[0].replace(" ± ", "±")


def _without_mark(value: str) -> tuple[str, str | None]:
    figures, _, mark = value.rpartition(" ")
    return (figures, mark) if mark in _MARKS else (value, None)


def _value(text: str, is_best: bool) -> str:
    written = re.sub(r"^-(?=\d)", "$-$", _escaped(_tight(text)))
    if is_best:
        written = rf"\textbf{{{written}}}"
    mark = _without_mark(text)[1]
    # A mark takes no width, so that the figures stay in line.
    return written + (rf"\rlap{{$^{{{_MARKS[mark]}}}$}}" if mark else "")


def _stacked(lines: list[str], anchor: str, side: str) -> str:
    joined = r"\\".join(map(_escaped, lines))
    if len(lines) == 1:
        return joined
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{joined}\end{{tabular}}"


def _paragraph(text: str) -> str:
    """Escape running text, and let a line end inside a very long name."""
    pieces = re.sub(r"\S{30}(?=\S)", "\\g<0>\0", printable(text)).split("\0")
    return r"\allowbreak{}".join(map(_escaped, pieces))


def _escaped(text: str) -> str:
    # Two hyphens would become a dash.
    return re.sub("-(?=-)", "-{}", text.translate(_ESCAPES))
