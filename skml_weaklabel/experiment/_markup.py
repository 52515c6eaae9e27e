"""One table in each output format, with every name kept as text."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from .._core.output import printable


@dataclass(frozen=True)
class Table:
    caption: str
    header: list[str]
    rows: list[list[str]]
    #: The (row, column) cells to mark as best.
    best: set[tuple[int, int]] = field(default_factory=set)
    #: The first of the columns that stand apart at the right, if any do.
    apart: int | None = None
    #: How many columns at the left hold names.
    n_names: int = 1

    def render(self, format: str) -> str:
        return FORMATS[format](self)


def _text(table: Table) -> str:
    rows = _cells(table, printable, "*{}")
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        cells = [
            cell.ljust(width) if column < table.n_names else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        ]
        if table.apart is not None:
            cells.insert(table.apart, "|")
        lines.append("  ".join(cells).rstrip())
    return "\n".join([printable(table.caption), *lines])


def _markdown(table: Table) -> str:
    header, *rows = _cells(table, _markdown_text, "**{}**")
    rule = ["---"] * table.n_names + ["--:"] * (len(header) - table.n_names)
    lines = [f"| {' | '.join(row)} |" for row in (header, rule, *rows)]
    return "\n".join([_markdown_text(table.caption), "", *lines])


def _markdown_text(text: str) -> str:
    escaped = re.sub(r"[\\`*\[\]|~$#{}]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))
    return html.escape(escaped, quote=False)


def _latex(table: Table) -> str:
    header, *rows = (
        " & ".join(row) + r" \\" for row in _cells(table, _latex_text, r"\textbf{{{}}}")
    )
    columns = ["l"] * table.n_names + ["r"] * (len(table.header) - table.n_names)
    if table.apart is not None:
        columns.insert(table.apart, "|")
    start = [r"\begin{table}", r"\centering", rf"\caption{{{_latex_text(table.caption)}}}"]
    body = [r"\hline", header, r"\hline", *rows, r"\hline"]
    tabular = [rf"\begin{{tabular}}{{{''.join(columns)}}}", *body, r"\end{tabular}"]
    return "\n".join([*start, *tabular, r"\end{table}"])


_LATEX_ESCAPES = str.maketrans(
    {special: "\\" + special for special in "&%$#_{}"}
    # At the start of a row, these would be read as arguments of the line break before it.
    | {special: f"{{{special}}}" for special in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
    }
)


def _latex_text(text: str) -> str:
    return printable(text).translate(_LATEX_ESCAPES)


def _html(table: Table) -> str:
    lines = []
    for index, row in enumerate(_cells(table, html_text, "<strong>{}</strong>")):
        tag, line = "td" if index else "th", ""
        for column, cell in enumerate(row):
            kind = (
                "name" if column < table.n_names else "apart" if column == table.apart else "number"
            )
            line += f'<{tag} class="{kind}">{cell}</{tag}>'
        lines.append(f"<tr>{line}</tr>")
    caption = f'<p class="caption">{html_text(table.caption)}</p>'
    return "\n".join([caption, '<div class="scroll"><table>', *lines, "</table></div>"])


def html_text(text: str) -> str:
    return html.escape(printable(text))


def _cells(table: Table, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    rows = [list(map(escape, row)) for row in (table.header, *table.rows)]
    for row, column in table.best:
        rows[row + 1][column] = bold.format(rows[row + 1][column])
    return rows


FORMATS = {"text": _text, "markdown": _markdown, "latex": _latex, "html": _html}
