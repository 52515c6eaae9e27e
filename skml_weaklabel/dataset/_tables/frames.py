"""Writing a frame as a table, and reading a table as plain text."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from .._options import FileOptions
from .block import Block, Column
from .cells import cell_text, listed, plain_value
from .formats.kinds import kind_of


def write_frame(frame: pd.DataFrame, path: Path) -> None:
    """Write a frame as the table that ``path`` names, by default CSV. No text becomes a formula."""
    check_table_name(path)
    block = Block.of_columns({str(name): column_of(frame[name]) for name in frame})
    kind_of(path).create(path, [block])


def check_table_name(path: Path) -> None:
    """Refuse a name under which ``write_frame`` cannot write."""
    kind = kind_of(path)
    kind.check_output_name(path)
    if kind.only_tag_column:
        raise ValueError(f"{path}: this format holds only texts and tags. End the name with .csv.")


def column_of(series: pd.Series) -> Column:
    return Column(list(map(plain_value, series.astype(object).where(series.notna(), None))))


def read_strings(
    path: Path, expected: Sequence[str] = (), otherwise: Sequence[str] = ()
) -> pd.DataFrame:
    """Return a table's cells as text, indexed by the line, or the sheet's row, that each is in.

    The ``expected`` columns must exist in some letter case, or else those of ``otherwise``. They
    get the spelling given here.
    """
    table = kind_of(path)(path, [*expected, *otherwise], FileOptions())
    purpose = "which this file needs"
    if otherwise and not all(map(table.find, expected)):
        purpose += f" unless it has {listed(otherwise)}"
        expected = otherwise if all(map(table.find, otherwise)) else expected
    spelling = {table.require(name, purpose): name for name in expected}
    for own in spelling:
        if list(table.header_of.values()).count(own) > 1:
            raise table.error(f"two columns are named {own!r}. Rename one.")
        if numbers := [
            number for number, has_result in table.formulas(own).items() if not has_result
        ]:
            cause = f"the formula in the column {own!r} has no stored result. Open the workbook "
            raise table.error(cause + "in a spreadsheet program, and save it.", min(numbers))
    rows = list(table.rows())
    return pd.DataFrame(
        [list(map(cell_text, row.cells)) for row in rows],
        pd.Index([row.number for row in rows], name=table.unit),
        [spelling.get(name, name) for name in table.names],
        dtype=object,
    )
