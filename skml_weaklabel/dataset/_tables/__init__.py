"""Tables: CSV, TSV, JSON Lines, Parquet and xlsx.

``delimited``, ``json_lines``, ``parquet`` and ``workbook`` each give a ``table.TableFile``, which
reads rows of cells and can copy itself with some cells changed. The rest knows no format.

``load`` makes a ``Dataset``: ``labels`` and ``tag_cells`` read the labels, ``features`` and
``notations`` the other columns. ``rewrite`` writes completed or predicted tags, and ``save`` a new
file.
"""

from .formats import TABLE_FORMATS
from .save import read_strings, write_frame

__all__ = ["TABLE_FORMATS", "read_strings", "write_frame"]
