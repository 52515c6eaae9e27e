"""Which reader a table's name calls for."""

from pathlib import Path

from ..._io.text_files import without_compression_suffix
from .delimited import DelimitedTable, TabbedTable
from .json_lines import JsonLinesTable
from .parquet import ParquetTable
from .table import TableFile
from .workbook import WorkbookTable

KINDS: dict[str, tuple[type[TableFile], tuple[str, ...]]] = {
    "CSV": (DelimitedTable, (".csv",)),
    "TSV": (TabbedTable, (".tsv", ".tab")),
    "JSON Lines": (JsonLinesTable, (".jsonl", ".ndjson", ".json")),
    "Parquet": (ParquetTable, (".parquet", ".pq")),
    "xlsx": (WorkbookTable, (".xlsx", ".xlsm")),
}


def kind_of(path: Path, default: type[TableFile] = DelimitedTable) -> type[TableFile]:
    suffix = without_compression_suffix(path).suffix.lower()
    return next((kind for kind, suffixes in KINDS.values() if suffix in suffixes), default)
