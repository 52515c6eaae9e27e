"""Writing a table as text, Markdown, LaTeX or HTML."""

import html
import re
from collections.abc import Callable

from .._core.messages import printable
from .._io.rendering import render_template, text_table
from ._latex import latex
from ._printed import PrintedTable

FORMATS = ("text", "markdown", "latex", "html")
# Fixed, so that what is printed does not depend on the window that it was printed in.
_TERMINAL_WIDTH = 100


def render(table: PrintedTable, format: str, label: str | None = None) -> str:
    if format == "latex":
        return latex(table, label)
    if label is not None:
        raise ValueError("Only a LaTeX table has a label. Pass format='latex', or leave it out.")
    return {"text": _text, "markdown": _markdown, "html": _html}[format](table)


def _text(table: PrintedTable) -> str:
    panels = table.panels(lambda part: max(map(len, _grid(part).splitlines())), _TERMINAL_WIDTH)
    return f"{printable(table.full_caption)}\n" + "\n\n".join(map(_grid, panels))


def _grid(table: PrintedTable) -> str:
    header, *rows = _cells(table, printable, "*{}")
    if table.apart is not None:
        for row in (header, *rows):
            row.insert(table.apart, "|")
    return text_table(header, rows, table.n_names)


def _markdown(table: PrintedTable) -> str:
    header, *rows = _cells(table, _markdown_text, "**{}**")
    grid = text_table(header, rows, table.n_names, "pipe")
    return f"{_markdown_text(table.full_caption)}\n\n{grid}"


def _markdown_text(text: str) -> str:
    escaped = re.sub(r"[\\`*\[\]|~$#{}]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))
    return html.escape(escaped, quote=False)


def _html(table: PrintedTable) -> str:
    return render_template(__package__, "table.html", table=table)


def _cells(table: PrintedTable, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    rows = [list(map(escape, row)) for row in (table.header, *table.rows)]
    for row, column in table.best:
        rows[row + 1][column] = bold.format(rows[row + 1][column])
    return rows
