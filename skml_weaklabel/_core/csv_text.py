"""CSV in which a name stays text, even in a spreadsheet."""

import csv
import io
import re

import pandas as pd

# What a spreadsheet would run as a formula, and the mark itself, so that marking can be undone.
_NEEDS_MARK = re.compile(r"\s*[=+\-@]|[\t\r']")


def csv_text(table: pd.DataFrame) -> str:
    """Return ``table`` as CSV, with an apostrophe before any text that looks like a formula."""
    text = io.StringIO()
    # A writer quotes only the line ends that it uses itself.
    writer = csv.writer(text, lineterminator="\r\n")
    writer.writerow(map(_marked, table.columns))
    writer.writerows(map(_marked, row) for row in table.itertuples(index=False, name=None))
    return text.getvalue()


def _marked(cell: object) -> object:
    if isinstance(cell, str):
        return "'" + cell if _NEEDS_MARK.match(cell) else cell
    return "" if pd.isna(cell) else cell
