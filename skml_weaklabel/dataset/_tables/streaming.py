"""From a large table to data sets of a few rows each, which together are what ``load`` gives.

The functions of ``load`` decide how to read the table, from the rows that ``survey`` chooses.

A workbook is loaded whole. So is a table with several columns of tags, mappings of flags or a
total, and one that may have a row per tag, unless ``row_per_tag`` is false.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..._core.arrays import Array, Matrix, to_dense
from ..._io.errors import shown
from ..._io.limits import FileLimits
from ..._io.source import Source
from ..._io.text_files import without_compression_suffix
from ..._labels.parsing import check_encoding
from ..._labels.tags import tag_key, tag_matrix
from .. import _sizes
from .._dataset import Dataset
from .._names import as_names
from .._options import FileOptions
from .block import Block, Column
from .features import FeatureReader
from .formats.parquet import ParquetTable
from .formats.table import WHOLE, TableFile
from .label_columns import USUAL_NAMES, are_flag_columns
from .labelling import Labelling, check_labels, find_labelling
from .labels import answer_column, label_value, read_cells, read_flags
from .load import find_roles, fits_sparse, groups_in, read_identifiers, stated_columns, table_origin
from .odd_rows import data_positions, says_total
from .roles import feature_roles, guess_role
from .spooled import SpooledTable
from .spread_items import may_spread_items
from .survey import FIRST_ROWS, first_repeat, rows_with_new_labels, rows_with_rare_cells, usual_rows
from .tags.forms import FlaggedTags, NamedTags


@dataclass(frozen=True)
class _Survey:
    """Some rows of a table, and what they tell of its labels."""

    positions: Array
    rows: Block
    wanted: list[str]
    stated: dict[str, str]
    labelling: Labelling


def load_in_parts(
    kind: type[TableFile], path: Path, options: FileOptions
) -> Iterator[Dataset] | None:
    """Return a table's rows in their order, or ``None`` if it is small or must be loaded whole."""
    if not kind.can_stream or options.like is not None or options.row_per_tag:
        return None
    if not path.is_file() or (kind.is_text and _is_short(path, options)):
        return None
    check_encoding(options.label_encoding)
    wanted = as_names("labels", options.labels)
    table = kind(path, wanted or USUAL_NAMES, options, in_chunks=True)
    if isinstance(table, ParquetTable) and _sizes.is_small(*table.stored_size):
        return None
    cells = SpooledTable(table)
    if _sizes.is_small(cells.n_rows, cells.n_bytes) or not (found := _survey(table, cells, wanted)):
        return None
    names = _label_names(table, cells, found)
    return None if names is None else _parts(table, cells, found, names)


def _is_short(path: Path, options: FileOptions) -> bool:
    """Tell a small text file without parsing it."""
    limits = replace(options.limits or FileLimits(), decompressed_size=WHOLE)
    source, n_lines, n_bytes = Source(path, limits), 0, 0
    with source.blamed():
        for chunk in source.byte_chunks():
            n_lines += max(chunk.count(b"\n"), chunk.count(b"\r"))
            n_bytes += len(chunk)
            if not _sizes.is_small(n_lines, n_bytes):
                return False
    return True


def _survey(table: TableFile, cells: SpooledTable, wanted: list[str]) -> _Survey | None:
    """Find how the labels are recorded, unless only the whole table can tell what a row's are."""
    positions = usual_rows(cells)
    rows = cells.rows_at(positions)
    # A total is known by the sum of all other rows.
    edges = [*range(min(FIRST_ROWS, rows.n_rows)), rows.n_rows - 1]
    if any(says_total(rows, edge) for edge in edges):
        return None
    wanted, columns, stated = stated_columns(table, rows, wanted)
    if len(columns) > _sizes.MOST_LABELS:
        return None
    with_labels = rows_with_new_labels(cells, columns, table.options.label_threshold)
    if with_labels is None:
        return None
    others = [name for name in table.names if name not in stated]
    more = (with_labels, rows_with_rare_cells(cells, rows, others), cells.odd[:1])
    positions = _without_odd_rows(table, cells, np.union1d(positions, np.hstack(more)), columns)
    if not len(positions):
        return None
    rows = cells.rows_at(positions)

    if are_flag_columns(table, rows, columns):
        # The error for a -1 that has no meaning counts the rows of all labels.
        has_no_minus = table.options.label_encoding in ("positive_only", "nan")
        if has_no_minus and -1 in _flag_values(table, rows, columns):
            return None
    elif (
        len(columns) > 1
        or answer_column(table, rows)
        or may_spread_items(table, cells, rows, columns[0], stated)
    ):
        return None
    # Both are now settled for the whole table, and a few of its rows might suggest otherwise.
    table.options = replace(table.options, row_per_tag=False, odd_rows="keep")
    labelling = find_labelling(table, rows, columns, stated, {})
    if isinstance(labelling.form, FlaggedTags):
        return None
    return _Survey(positions, rows, wanted, stated, labelling)


def _without_odd_rows(
    table: TableFile, cells: SpooledTable, positions: Array, label_columns: list[str]
) -> Array:
    """Have ``cells`` leave out the rows that are no data, and return the other ``positions``."""
    odd = np.flatnonzero(np.isin(positions, cells.odd)).tolist()
    rows = replace(cells.rows_at(positions), odd=odd)
    kept = positions[data_positions(table, rows, label_columns)]
    cells.leave_out(np.setdiff1d(positions, kept))
    if table.options.odd_rows == "skip":
        cells.leave_out(np.setdiff1d(cells.odd, kept))
    return kept


def _label_names(table: TableFile, cells: SpooledTable, survey: _Survey) -> list[str] | None:
    """Return the names of all labels, or ``None`` if they are too many."""
    columns, form = survey.labelling.columns, survey.labelling.form
    if not isinstance(form, NamedTags):
        return survey.wanted if len(survey.wanted) == len(columns) else columns
    counts: Counter[str] = Counter()
    for block in cells:
        column = block[columns[0]]
        for code, count in enumerate(column.counts.tolist()):
            for tag in _tags_in(table, block, columns[0], code, form):
                counts[tag] += count
    if len(set(map(tag_key, counts))) > _sizes.MOST_LABELS:
        return None
    return tag_matrix(([tag] for tag in counts), repeats=counts.values())[1]


def _tags_in(table: TableFile, block: Block, name: str, code: int, form: NamedTags) -> list[str]:
    column = block[name]
    try:
        return form.read(column.distinct[code])
    except ValueError as error:
        cause = f"{shown(column.distinct_texts[code])} in the column {name!r} {error}. "
        number = block.number(column.first_position(code))
        raise table.error(cause + "Write the tags as a|b or ['a', 'b'].", number) from None


def _parts(
    table: TableFile, cells: SpooledTable, survey: _Survey, names: list[str]
) -> Iterator[Dataset]:
    labelling, options = survey.labelling, table.options
    flags = set() if labelling.form else _flag_values(table, survey.rows, labelling.columns)
    has_noes = 0 in flags or -1 in flags
    y = _labels(table, survey.rows, labelling, names, has_noes)
    check_labels(table, y, names, labelling.columns, None)
    # The survey has each value that a label's cell takes, so its labels are read as all would be.
    surveyed = Dataset(
        np.empty((y.shape[0], 0)),
        y,
        label_encoding=options.label_encoding,
        sparse_labels=options.sparse_labels is True or fits_sparse(y, options.label_encoding),
    )
    encoding = options.label_encoding or surveyed.label_encoding

    roles = _roles(table, cells, survey, names, has_noes)
    features = FeatureReader(table, feature_roles(table, roles), cells, {})
    id_columns = [name for name, role in roles.items() if role == "identifier"]
    if id_columns and len(repeat := first_repeat(cells, id_columns)):
        read_identifiers(table, cells.rows_at(repeat), roles)
    origin = table_origin(table, labelling, survey.wanted, names, features)
    for block in cells:
        y = _labels(table, block, labelling, names, has_noes)
        yield Dataset(
            features.frame(block),
            y,
            label_names=names,
            label_encoding=encoding,
            name=without_compression_suffix(table.path).stem,
            identifiers={name: block[name].texts for name in id_columns},
            roles=roles,
            sparse_labels=fits_sparse(y, encoding),
            groups=None if options.groups is None else groups_in(table, block, options.groups),
            _origin=origin,
        )


def _flag_values(table: TableFile, rows: Block, columns: Sequence[str]) -> set[int | None]:
    texts = {text for name in columns for text in rows[name].distinct_texts}
    return {label_value(text, table.options.label_threshold) for text in texts}


def _labels(
    table: TableFile, block: Block, labelling: Labelling, names: list[str], has_noes: bool
) -> Matrix:
    columns, form = labelling.columns, labelling.form
    if isinstance(form, NamedTags):
        y, _ = read_cells(block[columns[0]], form, names)
        return y if fits_sparse(y, table.options.label_encoding) else to_dense(y)
    return read_flags(table, block, [(name, block[name]) for name in columns], has_noes)


def _roles(
    table: TableFile, cells: SpooledTable, survey: _Survey, names: list[str], has_noes: bool
) -> dict[str, str]:
    """Return the roles, with all rows asked whether a column tells the rows apart."""

    def roles_in(rows: Block) -> dict[str, str]:
        y = _labels(table, rows, survey.labelling, names, has_noes)
        return find_roles(table, rows, survey.labelling, stated, y, names)

    others = [name for name in table.names if name not in survey.stated]
    counters = [name for name in others if _counts_rows(cells, name, survey.rows[name])]
    role = "identifier" if table.options.id_columns is None else "ignored"
    stated = survey.stated | dict.fromkeys(counters, role)
    roles = roles_in(survey.rows)
    # With id_columns, what seems to be another identifier is ignored.
    guessed = [name for name in others if roles.get(name) == role and name not in counters]
    repeats = [row for name in guessed for row in first_repeat(cells, [name], skips_empty=True)]
    return roles_in(cells.rows_at(np.union1d(survey.positions, repeats))) if repeats else roles


def _counts_rows(cells: SpooledTable, name: str, surveyed: Column) -> bool:
    """Tell a column such as row_index, which is an identifier only if its numbers have no gap."""
    if not (surveyed.numbers and surveyed.numbers.are_integers):
        return False
    if guess_role(name, Column([0, 1])) != "identifier" or guess_role(name, surveyed) != "number":
        return False
    values = []
    for block in cells:
        if not ((numbers := block[name].numbers) and numbers.are_integers):
            return False
        values.append(numbers.values[~np.isnan(numbers.values)])
    return bool((np.diff(np.sort(np.concatenate(values))) == 1).all())
