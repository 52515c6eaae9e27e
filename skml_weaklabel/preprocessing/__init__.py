"""Turn a table's columns into features."""

from ._encoder import TableEncoder
from ._table import is_table as is_table

__all__ = ["TableEncoder"]
