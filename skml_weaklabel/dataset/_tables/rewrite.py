"""Writing a table again, with completed tags or with predicted ones."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from ..._core.arrays import Matrix, Sparse
from ..._core.messages import with_options
from ..._io.source import chunks
from ..._labels.tags import tag_key, tag_lists
from .._dataset import Dataset
from .._format import Layout, Tagger
from .._options import FileOptions
from .features import FeatureReader
from .kinds import kind_of
from .labels import flag_value
from .load import origin_of
from .table import KEEP, Row, TableFile, cell_text, plain_value
from .tag_cells import TagStyle, style_for

_CHUNK_ROWS = 50_000


class TableCopy:
    """Writes the table that ``data`` was loaded from, with only its tags changed."""

    def __init__(
        self, kind: type[TableFile], data: Dataset, file: Path, output: Path, options: FileOptions
    ) -> None:
        origin, added_column = origin_of(data), options.added_column
        self._data, self._output, self._added_column = data, output, added_column
        self._are_columns = origin["labels_are_columns"]
        self._style = TagStyle(**origin["tag_style"])
        self._table = kind(file, origin["label_columns"], replace(options, **origin["reading"]))
        self._columns = [self._table.require(name, "with labels") for name in self._table.expected]
        self._stamp = _stamp(file)
        kind.check_output_name(output)
        if added_column is not None and (
            not added_column.strip() or self._table.find(added_column)
        ):
            demand = with_options("`added_column=` needs a new name, ")
            raise self._table.error(demand + f"which {added_column!r} is not.")

    def __call__(self, labels: Matrix) -> None:
        table, data = self._table, self._data
        rows = table.all_rows()
        if _stamp(table.path) != self._stamp or len(rows) != data.y.shape[0]:
            raise table.error("the file has changed since it was loaded. Start again.")
        if labels.shape != data.y.shape:
            raise ValueError(f"The labels have shape {labels.shape}, not {data.y.shape}.")
        after, before = (sparse.csr_matrix(y == 1, dtype=np.int8) for y in (labels, data.y))
        change = after - before
        if self._added_column is not None:
            added = tag_lists(change, data.label_names)
            columns = {self._added_column: list(map(self._style.join, added))}
        elif self._are_columns:
            columns = self._flag_columns(rows, change.tocsc())
        else:
            columns = {self._columns[0]: self._tag_column(rows, change)}
        position = {row.number: i for i, row in enumerate(rows)}

        def edit(chunk: list[Row]) -> dict[str, list[Any]]:
            places = [position[row.number] for row in chunk]
            return {name: [cells[i] for i in places] for name, cells in columns.items()}

        table.copy(self._output, edit, _CHUNK_ROWS)

    def _tag_column(self, rows: list[Row], change: Sparse) -> list[Any]:
        style, names = self._style, self._data.label_names
        cells = self._table.column(rows, self._columns[0])
        # A list of numbers gets numbers.
        typed = {cell_text(tag): tag for cell in cells if isinstance(cell, list) for tag in cell}
        typed = {name: tag for name, tag in typed.items() if not isinstance(tag, str)}
        column = []
        for cell, added, dropped in zip(
            cells, tag_lists(change, names), tag_lists(-change, names), strict=True
        ):
            if dropped:
                keys = set(map(tag_key, dropped))
                kept = [tag for tag in style.split(cell) if tag_key(tag) not in keys]
                column.append(style.join([typed.get(tag, tag) for tag in kept + added]))
            elif added:
                column.append(style.extended(cell, [typed.get(tag, tag) for tag in added]))
            else:
                column.append(KEEP)
        return column

    def _flag_columns(self, rows: list[Row], change: Sparse) -> dict[str, list[Any]]:
        counts = {name: Counter(self._table.column(rows, name)) for name in self._columns}
        overall = sum(counts.values(), Counter())
        columns = {}
        for j, name in enumerate(self._columns):
            # The column's own spelling comes first, then that of the other label columns.
            seen = [cell for each in (counts[name], overall) for cell, _ in each.most_common()]
            yes = next((cell for cell in seen if flag_value(cell) == 1), 1)
            no = next((cell for cell in seen if flag_value(cell) == 0), None)
            if any(flag_value(cell) == -1 for cell in seen) and self._is_signed(rows):
                no = -1
            yes, no = _typed_like(yes, counts[name]), _typed_like(no, counts[name])
            spelling = {1: yes, -1: no, 0: KEEP}
            columns[name] = [spelling[step] for step in change[:, [j]].toarray().ravel()]
        return columns

    def _is_signed(self, rows: list[Row]) -> bool:
        """Tell whether the file's -1 was read as irrelevant, rather than as unknown."""
        return any(
            self._data.y[i, j] == 0
            for j, name in enumerate(self._columns)
            for i, cell in enumerate(self._table.column(rows, name))
            if flag_value(cell) == -1
        )


def _typed_like(value: Any, cells: Counter[Any]) -> Any:
    """Keep a column of booleans from getting a number, and the reverse."""
    example = next((cell for cell in cells if cell_text(cell)), None)
    if isinstance(example, int | float) and (number := flag_value(value)) is not None:
        return type(example)(number)
    return value


def _stamp(file: Path) -> tuple[int, int]:
    status = file.stat()
    return status.st_size, status.st_mtime_ns


def tag_table(
    kind: type[TableFile],
    layout: Layout,
    file: Path,
    output: Path,
    tagger: Tagger,
    options: FileOptions,
) -> None:
    names, chunk_rows = layout["feature_names"], options.chunk_rows
    output_kind = kind_of(output, kind)
    output_kind.check_output_name(output)
    table = kind(file, names, options)
    roles = layout.get("roles") or dict.fromkeys(names, "number")
    conventions = layout.get("conventions", {})
    features = FeatureReader(table, roles, chunks(table.rows(), chunk_rows), conventions)
    has_style = "tag_style" in layout
    style = TagStyle(**layout["tag_style"]) if has_style else style_for(layout["label_names"])

    def edit(rows: list[Row]) -> dict[str, list[Any]]:
        if not rows:
            return {"predicted": []}
        X = features.frame(rows)
        tagged = tagger(X if layout.get("roles") else X.to_numpy(float))
        columns = {"predicted": list(map(style.join, tagged.tags))}
        columns |= {name: list(map(plain_value, cells)) for name, cells in tagged.columns.items()}
        if taken := next(filter(None, map(table.find, columns)), None):
            raise table.error(f"it has a column {taken!r} already. Rename or remove that one.")
        return columns

    def header_then_rows() -> Iterator[list[Any]]:
        for i, rows in enumerate(chunks(table.rows(), chunk_rows)):
            columns = edit(rows)
            if i == 0:
                yield [*table.names, *columns]
            for row, *added in zip(rows, *columns.values(), strict=True):
                yield [*map(plain_value, row.cells), *added]

    if output_kind is kind:
        table.copy(output, edit, chunk_rows)
    else:
        converted = header_then_rows()
        output_kind.create(output, next(converted), converted)
