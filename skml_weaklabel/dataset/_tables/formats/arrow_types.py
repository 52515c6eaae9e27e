"""Putting cells into Arrow's arrays, under the type that a column has or should get."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..block import Column, taken
from ..cells import KEEP, cell_text

_POLARS_ENUM, _OLD_POLARS_ENUM = b"_PL_ENUM_VALUES2", b"_PL_ENUM_VALUES"


def new_array(cells: Any) -> Any:
    """Return cells under the type that they share, which is text if they do not tell."""
    if not isinstance(cells, list):
        return cells
    try:
        array = pa.array(cells)
    except (pa.ArrowException, OverflowError, UnicodeError):
        array = None
    if array is None or not _can_be_stored(array.type):
        return pa.array([None if cell is None else cell_text(cell) for cell in cells], pa.string())
    if array.type == pa.null():
        return array.cast(pa.string())
    return array.cast(pa.list_(pa.string())) if array.type == pa.list_(pa.null()) else array


def with_cells(field: Any, column: Any, cells: Sequence[Any]) -> tuple[Any, Any]:
    """Return a column's field and values with some cells changed, and no other converted."""
    old = column.combine_chunks()
    changed = [position for position, cell in enumerate(cells) if cell is not KEEP]
    values = [cells[position] for position in changed]
    if not changed:
        return field, old
    if pa.types.is_dictionary(old.type):
        field, array = _with_categories(field, old, cells)
    else:
        if old.type == pa.null():  # An empty column that a program gave no type.
            old = old.cast(new_array(values).type)
        order = np.arange(len(old))
        order[changed] = len(old) + np.arange(len(changed))
        array = taken(pa.concat_arrays([old, _typed(values, old.type)]), order)
    return field.with_type(array.type).with_nullable(field.nullable or array.null_count), array


def decoded_size(array: Any) -> int:
    """Count the bytes that the texts of an array take once its dictionaries are spelled out."""
    if pa.types.is_dictionary(array.type):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    if pa.types.is_struct(array.type):
        return sum(map(decoded_size, array.flatten()))
    return decoded_size(array.values) if hasattr(array, "values") else array.nbytes


def _can_be_stored(kind: Any) -> bool:
    """Parquet has no type for an object without fields."""
    fields = [kind.field(i).type for i in range(kind.num_fields)]
    return (bool(fields) or not pa.types.is_struct(kind)) and all(map(_can_be_stored, fields))


def _typed(values: list[Any], kind: Any) -> Any:
    try:
        return pa.array(values, kind).cast(kind)
    except pa.ArrowException:
        return pa.array(values).cast(kind)


def _with_categories(field: Any, old: Any, cells: Sequence[Any]) -> tuple[Any, Any]:
    """Keep the categories and their order, and put new ones at the end."""
    pairs = zip(Column(old).cells, cells, strict=True)
    values = [was if cell is KEEP else cell for was, cell in pairs]
    present = [value for value in values if value is not None]
    categories = list(dict.fromkeys([*old.dictionary.to_pylist(), *present]))
    code_of = {category: code for code, category in enumerate(categories)}
    index_type = old.type.index_type
    if len(categories) > np.iinfo(index_type.to_pandas_dtype()).max:
        index_type = pa.uint32() if pa.types.is_unsigned_integer(index_type) else pa.int32()
    array = pa.DictionaryArray.from_arrays(
        pa.array(list(map(code_of.get, values)), index_type),
        pa.array(categories, old.type.value_type),
        ordered=old.type.ordered,
    )
    # polars reads as null whatever its own list of an Enum's values lacks.
    metadata = dict(field.metadata or {})
    for key in metadata.keys() & {_POLARS_ENUM, _OLD_POLARS_ENUM}:
        metadata[key] = _enum_values(metadata[key], categories)
    return field.with_metadata(metadata), array


def _enum_values(stored: bytes, categories: list[str]) -> bytes:
    """Extend polars's list, in which each value follows its length and a semicolon."""
    values, rest = [], stored
    while rest:
        length, _, rest = rest.partition(b";")
        values.append(rest[: int(length)])
        rest = rest[int(length) :]
    extended = dict.fromkeys([*values, *map(str.encode, categories)])
    return b"".join(b"%d;%s" % (len(value), value) for value in extended)
