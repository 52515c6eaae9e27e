"""Tables: CSV, TSV, JSON Lines, Parquet and xlsx.

``delimited``, ``json_lines``, ``parquet`` and ``workbook`` each give a ``table.TableFile``, which
reads rows of cells and can copy itself with some cells changed. The rest knows no format.

``load`` makes a ``Dataset``: ``labels`` and ``tag_cells`` read the labels, ``features`` and
``notations`` the other columns. ``rewrite`` writes completed or predicted tags, and ``save`` a new
file.
"""

from functools import partial

from .._format import Format
from .kinds import KINDS
from .load import load_table, table_layout
from .rewrite import TableCopy, tag_table
from .save import read_strings, save_table, write_frame
from .tag_cells import TagStyle

TABLE_FORMATS = [
    Format(
        name,
        suffixes,
        partial(load_table, kind),
        partial(TableCopy, kind),
        table_layout,
        partial(tag_table, kind),
        reading_options=("encoding", "separator", "decimal", "date_order", "header_row", "sheet"),
        load_options=("labels", "id_columns", "ignore", "text", "groups", "tag_separator"),
        copy_options=("added_column",),
        save=save_table,
        save_options=("tag_separator",),
    )
    for name, (kind, suffixes) in KINDS.items()
]

__all__ = ["TABLE_FORMATS", "TagStyle", "read_strings", "write_frame"]
