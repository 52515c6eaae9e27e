"""The table formats, as ``load``, ``save`` and the commands use them."""

from functools import partial

from .._format import Format
from .kinds import KINDS
from .load import load_table, table_layout
from .rewrite import TableCopy, tag_table
from .save import save_table

TABLE_FORMATS = [
    Format(
        name,
        suffixes,
        load=partial(load_table, kind),
        copy=partial(TableCopy, kind),
        save=save_table,
        layout=table_layout,
        tag=partial(tag_table, kind),
    )
    for name, (kind, suffixes) in KINDS.items()
]
