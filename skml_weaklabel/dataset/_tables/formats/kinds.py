"""Which reader a table's name calls for."""

from pathlib import Path

from ...._io.text_files import without_compression_suffix
from .delimited import DelimitedTable, TabbedTable
from .fasttext import FastTextTable
from .json_records import JsonTable
from .parquet import ParquetTable
from .table import TableFile
from .xlsx.workbook import WorkbookTable

KINDS: dict[str, tuple[type[TableFile], tuple[str, ...]]] = {
    "CSV": (DelimitedTable, (".csv",)),
    "TSV": (TabbedTable, (".tsv", ".tab")),
    "JSON": (JsonTable, (".jsonl", ".ndjson", ".json")),
    "Parquet": (ParquetTable, (".parquet", ".pq")),
    "xlsx": (WorkbookTable, (".xlsx", ".xlsm")),
    "fastText": (FastTextTable, (".fasttext",)),
}


def kind_of(path: Path, default: type[TableFile] = DelimitedTable) -> type[TableFile]:
    suffix = without_compression_suffix(path).suffix.lower()
    return next((kind for kind, suffixes in KINDS.values() if suffix in suffixes), default)


def name_of(kind: type[TableFile]) -> str:
    return next(name for name, (each, _) in KINDS.items() if each is kind)
