"""Tables: CSV, TSV, JSON, Parquet, xlsx and fastText's lines.

Each of the ``formats`` reads a ``block.Block`` of cells, and can copy its file with some changes.
The rest knows no format.

``load`` makes a ``Dataset``. ``labelling`` finds how the table records its labels, with the grammar
in ``tags``; ``roles``, ``copies`` and ``features`` deal with the other columns. ``changes`` tells
which cells other labels need, for ``rewrite`` and ``save``, and ``tagging`` writes predicted tags.
``streaming`` loads a table that is too large to be held at once, and ``for_models`` one on which
models are measured. ``new_tags`` and ``new_tag_copy`` deal with tags that no row has yet.
"""

from functools import partial

from .._format import Format
from .features import read_features
from .for_models import column_names, load_for_models
from .formats.fasttext import has_fasttext_lines
from .formats.kinds import KINDS
from .frames import check_table_name, read_strings, write_frame
from .load import load_table, table_layout
from .new_tags import layout_with_tags, lists_plain_names, origin_with_tags, table_tag_rule
from .rewrite import TableCopy
from .save import save_table
from .streaming import load_in_parts
from .tagging import check_tag_output, tag_table
from .tags.literals import parse_literal

_READING_OPTIONS = ("encoding", "separator", "decimal", "date_order", "header_row", "sheet")
_ROLE_OPTIONS = ("labels", "id_columns", "ignore", "text", "groups")

TABLE_FORMATS = [
    Format(
        name,
        suffixes,
        partial(load_table, kind),
        TableCopy,
        table_layout,
        partial(tag_table, kind),
        partial(check_tag_output, kind),
        reading_options=(*_READING_OPTIONS, "odd_rows", "unreadable"),
        load_options=(*_ROLE_OPTIONS, "tag_separator", "row_per_tag", "label_threshold"),
        copy_options=("added_column",),
        save=partial(save_table, kind),
        save_options=("tag_separator",),
        load_in_parts=partial(load_in_parts, kind),
        load_for_models=partial(load_for_models, kind),
        column_names=partial(column_names, kind),
    )
    for name, (kind, suffixes) in KINDS.items()
]

__all__ = [
    "TABLE_FORMATS",
    "check_table_name",
    "has_fasttext_lines",
    "layout_with_tags",
    "lists_plain_names",
    "origin_with_tags",
    "parse_literal",
    "read_features",
    "read_strings",
    "table_tag_rule",
    "write_frame",
]
