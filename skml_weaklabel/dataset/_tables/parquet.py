"""Parquet files."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from ..._core.messages import with_options
from ..._core.notices import import_extra
from ..._io.writing import atomic_file
from .._options import FileOptions
from .table import KEEP, Edit, Row, TableFile, cell_text, extent

_BATCH_ROWS = 10_000


class ParquetTable(TableFile):
    unit = "row"
    needless = ("encoding", "separator", "header_row", "sheet")
    holds_lists = True

    def __init__(self, path: Path, expected: Sequence[str], options: FileOptions) -> None:
        super().__init__(path, expected, options)
        self._arrow, self._parquet = _libraries()
        with self._opened() as file:
            self._schema, self._n_rows = file.schema_arrow, file.metadata.num_rows
            self._groups = [file.metadata.row_group(i) for i in range(file.num_row_groups)]
        self.set_names(self._schema.names)

    def rows(self) -> Iterator[Row]:
        for _, rows in self._batches(_BATCH_ROWS):
            yield from (row for row in rows if extent(row.cells))

    def all_rows(self) -> list[Row]:
        self.check_size(self._n_rows)
        self.enforce("decompressed_size", sum(group.total_byte_size for group in self._groups))
        return super().all_rows()

    def copy(self, output: Path, edit: Edit, chunk_rows: int) -> None:
        with atomic_file(output) as file, ExitStack() as stack:
            writer = None
            for batch, records in self._batches(chunk_rows):
                rows = [row for row in records if extent(row.cells)]
                for name, cells in edit(rows).items():
                    changes = dict(zip((row.number for row in rows), cells, strict=True))
                    cells = [changes.get(record.number, KEEP) for record in records]
                    batch = self._edited(batch, name, cells)
                if writer is None:
                    writer = self._parquet.ParquetWriter(
                        file, batch.schema, compression=self._compression()
                    )
                    stack.enter_context(writer)
                writer.write_table(batch.cast(writer.schema))

    @classmethod
    def create(cls, path: Path, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        arrow, parquet = _libraries()
        columns = list(zip(*rows, strict=True)) or [() for _ in names]
        with atomic_file(path) as file:
            arrays = [_new_array(arrow, cells) for cells in columns]
            parquet.write_table(arrow.table(arrays, names=list(names)), file)

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        with self.path.open("rb") as file:
            try:
                yield self._parquet.ParquetFile(file)
            except (self._arrow.ArrowException, OSError, UnicodeError, OverflowError) as error:
                cause = " ".join(str(error).split())
                raise self.error(
                    f"this is not a sound Parquet file ({cause}). Copy or export it again."
                ) from error

    def _batches(self, size: int) -> Iterator[tuple[Any, list[Row]]]:
        if not self._n_rows:
            yield self._schema.empty_table(), []
        first = 1
        with self._opened() as file:
            for batch in file.iter_batches(size):
                cells = zip(*(column.to_pylist() for column in batch.columns), strict=True)
                rows = [Row(number, row) for number, row in enumerate(cells, start=first)]
                yield self._arrow.Table.from_batches([batch], self._schema), rows
                first += len(rows)

    def _edited(self, batch: Any, name: str, cells: list[Any]) -> Any:
        if name not in self.names:
            cells = [None if cell is KEEP else cell for cell in cells]
            return batch.append_column(name, _new_array(self._arrow, cells))
        position = self.names.index(name)
        field, old = batch.field(position), batch.column(position).to_pylist()
        cells = [was if cell is KEEP else cell for was, cell in zip(old, cells, strict=True)]
        try:
            array = self._arrow.array(cells, field.type).cast(field.type)
        except (self._arrow.ArrowException, TypeError) as error:
            raise self.error(
                f"the column {name!r} has the type {field.type}, which cannot hold the new tags. "
                + with_options("Give them a column of their own with `added_column=`.")
            ) from error
        return batch.set_column(position, field, array)

    def _compression(self) -> str:
        codecs = [group.column(0).compression for group in self._groups]
        return codecs[0] if codecs and codecs[0] != "UNCOMPRESSED" else "NONE"


def _libraries() -> tuple[Any, Any]:
    return import_extra("pyarrow", "parquet"), import_extra("pyarrow.parquet", "parquet")


def _new_array(arrow: Any, cells: Sequence[Any]) -> Any:
    """Return cells under the type that they share, which is text if they do not tell."""
    try:
        array = arrow.array(cells)
    except (arrow.ArrowException, OverflowError):
        return arrow.array([None if cell is None else cell_text(cell) for cell in cells])
    if array.type == arrow.null():
        return array.cast(arrow.string())
    if array.type == arrow.list_(arrow.null()):
        return array.cast(arrow.list_(arrow.string()))
    return array
