"""Parquet files."""

import base64
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...._core.arrays import Array
from ...._core.messages import with_options
from ...._io.writing import atomic_file
from ..block import Block, Changes, Column, Edit, Row, taken
from ..cells import KEEP, has_value
from .arrow_types import decoded_size, new_array, with_cells
from .table import TableFile

_BATCH_ROWS = 10_000
_ARROW_SCHEMA = b"ARROW:schema"
# Spark reads only the columns that this lists.
_SPARK_SCHEMA = b"org.apache.spark.sql.parquet.row.metadata"


class ParquetTable(TableFile):
    unit = "row"
    needless = ("encoding", "separator", "header_row", "sheet")
    holds_lists = True
    has_column_types = True

    def _open(self) -> None:
        with self._opened() as file:
            self._schema, self._metadata = file.schema_arrow, file.metadata
            self._leaves = [file.schema.column(i) for i in range(len(file.schema))]
        self._groups = list(map(self._metadata.row_group, range(self._metadata.num_row_groups)))
        self.set_names(self._schema.names)
        self._check_size()
        self._past_nanoseconds = self._columns_past_nanoseconds()

    @property
    def stored_size(self) -> tuple[int, int]:
        """The rows and the bytes, as far as the metadata tell. A repeated text may count once."""
        return self._metadata.num_rows, sum(group.total_byte_size for group in self._groups)

    def rows(self) -> Iterator[Row]:
        for block in self.blocks(_BATCH_ROWS):
            yield from (Row(block.number(i), row) for i, row in enumerate(block.rows()))

    def blocks(self, size: int) -> Iterator[Block]:
        return (block for _, _, block in self._batches(size))

    def class_names(self, name: str) -> list[str]:
        """Return the names that Hugging Face's datasets store beside a column of numbers."""
        with suppress(ValueError, KeyError, TypeError, IndexError):
            feature = json.loads(self._schema.metadata[b"huggingface"])["info"]["features"][name]
            feature = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
            return list(map(str, feature["names"]))
        return []

    def copy(self, output: Path, edit: Edit, chunk_rows: int) -> None:
        if self._past_nanoseconds:
            self._require_whole_microseconds()
        with atomic_file(output) as file, ExitStack() as stack:
            writer = None
            for batch, positions, block in self._batches(chunk_rows):
                batch = self._edited(batch, positions, edit(block))
                writer = writer or stack.enter_context(self._writer(file, batch.schema))
                largest = max((group.num_rows for group in self._groups), default=0)
                writer.write_table(batch, row_group_size=largest or None)

    @classmethod
    def create(cls, path: Path, blocks: Iterable[Block], like: TableFile | None = None) -> None:
        whole = Block.joined(list(blocks))
        arrays = [new_array(column.values) for column in whole.columns.values()]
        table = pa.table(arrays, names=list(whole.columns))
        with atomic_file(path) as file:
            if isinstance(like, ParquetTable) and table.schema.types == like._schema.types:
                table = table.cast(like._schema) if like.names == table.schema.names else table
            pq.write_table(table, file)

    @contextmanager
    def _opened(self, **options: Any) -> Iterator[Any]:
        with self.path.open("rb") as file:
            try:
                yield pq.ParquetFile(file, **options)
            except (pa.ArrowException, OSError, UnicodeError) as error:
                cause = " ".join(str(error).split())
                raise self.error(
                    f"this is not a sound Parquet file ({cause}). Copy or export it again."
                ) from error

    def _check_size(self) -> None:
        parts = [group.column(i) for group in self._groups for i in range(len(self._leaves))]
        self.enforce("cells", self._metadata.num_rows * len(self.names))
        self.enforce("cells", sum(part.num_values for part in parts))
        self.enforce("decompressed_size", sum(part.total_uncompressed_size for part in parts))
        # A text that many rows repeat is stored once, however long it is.
        texts = [part for part in parts if part.physical_type == "BYTE_ARRAY"]
        most = sum(part.num_values * part.total_uncompressed_size for part in texts)
        if most > self.limits.decompressed_size:
            paths, size = list({part.path_in_schema for part in texts}), 0
            with self._opened(read_dictionary=paths) as file:
                for batch in file.iter_batches(_BATCH_ROWS, columns=paths):
                    size += sum(map(decoded_size, batch.columns))
                    self.enforce("decompressed_size", size)

    def _int96_columns(self) -> list[int]:
        paths = [leaf.path for leaf in self._leaves if leaf.physical_type == "INT96"]
        return [
            i
            for i, name in enumerate(self._schema.names)
            if any(path == name or path.startswith(name + ".") for path in paths)
        ]

    def _columns_past_nanoseconds(self) -> list[int]:
        """Return the columns of Spark's times that would wrap around if read in nanoseconds."""
        found = []
        for position in self._int96_columns():
            field = self._schema.field(position)
            with self._opened(coerce_int96_timestamp_unit="us") as file:
                for batch in file.iter_batches(_BATCH_ROWS, columns=[field.name]):
                    try:
                        batch.column(0).cast(field.type)
                    except pa.ArrowInvalid:
                        found.append(position)
                        break
        return found

    def _require_whole_microseconds(self) -> None:
        for field in map(self._schema.field, self._past_nanoseconds):
            if not pa.types.is_timestamp(field.type):
                continue
            counts = []
            for unit in ("ns", "us"):
                with self._opened(coerce_int96_timestamp_unit=unit) as file:
                    counts.append(file.read([field.name]).column(0).cast(pa.int64()))
            # The product wraps around just as the reading in nanoseconds does.
            if not counts[0].equals(pc.multiply(counts[1], 1000)):
                raise self.error(
                    f"the column {field.name!r} has both nanoseconds and years outside 1678 to "
                    "2261, and no copy can keep both. Save its times in microseconds."
                )

    def _tables(self, size: int, unit: str) -> Iterator[Any]:
        with self._opened(coerce_int96_timestamp_unit=unit) as file:
            if size >= self._metadata.num_rows:
                yield file.read()
            else:
                yield from (pa.Table.from_batches([batch]) for batch in file.iter_batches(size))

    def _batches(self, size: int) -> Iterator[tuple[Any, Array, Block]]:
        """Yield some rows as they are stored, the positions of those with data, and their block."""
        first, in_microseconds = 1, self._tables(size, "us")
        for batch in self._tables(size, "ns"):
            if self._past_nanoseconds:
                other = next(in_microseconds)
                for i in self._past_nanoseconds:
                    batch = batch.set_column(i, other.field(i), other.column(i))
            columns = dict(zip(self.names, map(Column, batch.columns), strict=True))
            positions = _rows_with_data(list(columns.values()), batch.num_rows)
            numbers = range(first, first + batch.num_rows)
            yield (
                batch,
                positions,
                Block(columns, len(numbers), numbers.__getitem__).take(positions),
            )
            first += batch.num_rows

    def _edited(self, batch: Any, positions: Array, changes: Changes) -> Any:
        n_rows = batch.num_rows
        changes = _for_all_rows(changes, positions, n_rows)
        if changes.new_rows:
            sources = changes.sources(n_rows)
            arrays = [taken(column.combine_chunks(), sources) for column in batch.columns]
            batch = pa.Table.from_arrays(arrays, schema=batch.schema)
        for name, cells in changes.with_new_rows(n_rows).items():
            if name not in self.header_of:
                array = new_array([None if cell is KEEP else cell for cell in cells])
                batch = batch.append_column(name, array)
                continue
            place = self.names.index(name)
            try:
                field, array = with_cells(batch.field(place), batch.column(place), cells)
            except (pa.ArrowException, TypeError, ValueError) as error:
                raise self.error(
                    f"the column {name!r} has the type {batch.field(place).type}, which cannot "
                    + with_options("hold the new tags. Give them a column with `added_column=`.")
                ) from error
            batch = batch.set_column(place, field, array)
        return batch

    def _writer(self, file: Any, schema: Any) -> Any:
        """Return a writer that stores each type as this file does."""
        codec = self._groups[0].column(0).compression if self._groups else "SNAPPY"
        times = [leaf for leaf in self._leaves if leaf.logical_type.type == "TIMESTAMP"]
        decimals = [leaf for leaf in self._leaves if leaf.logical_type.type == "DECIMAL"]
        writer = pq.ParquetWriter(
            file,
            schema,
            compression="NONE" if codec == "UNCOMPRESSED" else codec.removesuffix("_RAW"),
            # Arrow stores either all times in the old way or none.
            use_deprecated_int96_timestamps=bool(self._int96_columns()) and not times,
            use_compliant_nested_type=not any(".list.item" in leaf.path for leaf in self._leaves),
            store_decimal_as_integer=any(leaf.physical_type[:3] == "INT" for leaf in decimals),
            store_schema=False,
        )
        writer.add_key_value_metadata(self._key_values(schema))
        return writer

    def _key_values(self, schema: Any) -> dict[bytes, bytes]:
        """Return the file's metadata, brought up to date with the columns that have changed."""
        metadata = dict(self._metadata.metadata or {})
        if len(schema) > len(self._schema):
            metadata.pop(_SPARK_SCHEMA, None)
        if _ARROW_SCHEMA in metadata:
            # It may say more than Arrow has read, such as the zone of Spark's times.
            stored = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(metadata[_ARROW_SCHEMA])))
            fields = list(schema)
            for i, (old, field) in enumerate(zip(self._schema, stored, strict=False)):
                if i in self._past_nanoseconds or old.equals(fields[i], check_metadata=True):
                    fields[i] = field
            serialized = pa.schema(fields, stored.metadata).serialize()
            metadata[_ARROW_SCHEMA] = base64.b64encode(serialized)
        return metadata


def _rows_with_data(columns: Sequence[Column], n_rows: int) -> Array:
    empty = np.arange(n_rows)
    for column in columns:
        if len(empty):
            empty = empty[[not has_value(cell) for cell in column.take(empty).cells]]
    return np.delete(np.arange(n_rows), empty)


def _for_all_rows(changes: Changes, positions: Array, n_rows: int) -> Changes:
    """Turn the changes to the rows with data into changes to all rows."""
    columns = {}
    for name, cells in changes.columns.items():
        cell_at = dict(zip(positions.tolist(), cells, strict=True))
        columns[name] = [cell_at.get(position, KEEP) for position in range(n_rows)]
    return Changes(columns, {int(positions[i]): rows for i, rows in changes.new_rows.items()})
