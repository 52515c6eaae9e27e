"""Which attributes of a file are its labels, and what their values mean."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from ..._core.arrays import Array, Matrix, stored_values, to_dense
from ..._core.messages import Message, Option, with_options
from ..._io.errors import FileError, shown, shown_list
from ..._io.limits import FileLimits
from ..._io.source import PathOrFile, Source
from .._columns import truth_value
from .._label_values import require_few_labels, three_values_error, with_unknown
from .._names import Names, as_names
from .._options import FileOptions
from .dialects import find_xml, may_be_stale, meka_label_count, own_xml, read_xml
from .header import Attribute, Header
from .size_check import require_room_for_unknown
from .table import ArffTable

# Past the last position that a label can declare.
_MISSING = 3
_LABELS_PER_BLOCK, _CELLS_PER_BLOCK = 256, 2**24


@dataclass(frozen=True)
class LabelChoice:
    positions: list[int]
    #: "mulan" or "meka" if the file named its own labels.
    dialect: str | None = None
    hierarchy: dict[str, str | list[str]] = field(default_factory=dict)


def choose_labels(header: Header, source: Source, options: FileOptions) -> LabelChoice:
    """Follow the arguments, else an XML file beside the ARFF, else MEKA's ``-C``."""
    if options.label_names is not None:
        return LabelChoice(named_positions(header, list(options.label_names), "label_names"))
    if (count := options.label_count) is not None:
        signed = count if options.label_location == "start" else -count
        return LabelChoice(_counted_positions(header, signed))
    if options.xml is not None:
        return _from_xml(header, options.xml, source)
    if source.path and (found := find_xml(source.path)):
        choice = _from_xml(header, found, source)
        if found.name.lower() != own_xml(source.path).name.lower():
            _require_meka_to_agree(header, choice, found)
        return choice
    count = meka_label_count(header.relation)
    if count is None:
        raise FileError(
            "nothing says which attributes are labels: no Mulan XML file lies beside it and its "
            "relation name has no -C; give the XML file, the label names or the label count"
        )
    if may_be_stale(header.relation):
        raise FileError(
            f"the relation name says -C {count}, but a Weka filter may have moved the labels "
            + Message("since; if it has not, pass ", _count_options(count), ", or else name ")
            + Message("them with ", Option("label_names", "", shell="--labels"))
        )
    return LabelChoice(_counted_positions(header, count), "meka")


def named_positions(header: Header, names: list[str], origin: str | Option) -> list[int]:
    positions = {attribute.name: i for i, attribute in enumerate(header.attributes)}
    if absent := [name for name in names if name not in positions]:
        fault = f" names {shown_list(absent)}, but no attribute is called so"
        if not absent[0].isascii() and (odd := [name for name in positions if not name.isascii()]):
            fault += f". If any of {shown_list(odd)} is garbled, state the file's encoding, "
            fault += with_options("such as `encoding='cp1252'`")
        raise FileError(Message(origin, fault))
    return sorted({positions[name] for name in names})


def argument_positions(header: Header, argument: str, names: Names) -> list[int]:
    return named_positions(header, as_names(argument, names), Option(argument))


def _from_xml(header: Header, xml: PathOrFile, source: Source) -> LabelChoice:
    parents = read_xml(xml, source.limits)
    origin = f"the label file {getattr(xml, 'name', xml)}"
    hierarchy: dict[str, Any] = {child: up for child, up in parents.items() if up is not None}
    return LabelChoice(named_positions(header, list(parents), origin), "mulan", hierarchy)


def _counted_positions(header: Header, count: int) -> list[int]:
    positions = list(range(len(header.attributes)))
    if abs(count) > len(positions):
        raise FileError(f"{abs(count)} labels are asked for among {len(positions)} attributes")
    return positions[:count] if count > 0 else positions[count:]


def _require_meka_to_agree(header: Header, choice: LabelChoice, xml: Path) -> None:
    """An XML file that shares only part of the name may belong to another data set."""
    try:
        count = meka_label_count(header.relation)
    except FileError:
        return
    if count is None or abs(count) == len(choice.positions) or may_be_stale(header.relation):
        return
    raise FileError(
        f"{xml.name} names {len(choice.positions)} labels, but the relation name says -C {count}; "
        + Message("pass ", Option("xml", repr(str(xml))), " or ", _count_options(count))
    )


def _count_options(count: int) -> Message:
    """Return the arguments that choose the labels as MEKA's count does."""
    location = " and `label_location='start'`" if count > 0 else ""
    return with_options(f"`label_count={abs(count)}`{location}")


def declared_numbers(attribute: Attribute) -> list[int]:
    """Return the number that each declared value of a nominal label stands for."""
    numbers = [number for number in map(truth_value, attribute.values) if number is not None]
    if attribute.values and len(set(numbers)) == len(attribute.values):
        return numbers
    what = (
        f"declares {shown_list(attribute.values)}" if attribute.values else f"is a {attribute.kind}"
    )
    raise FileError(
        f"the label {shown(attribute.name)} {what}, so the data is multi-target, not multi-label; "
        "a label's values are 0 and 1, -1 and 1, false and true, or no and yes",
        attribute.line,
    )


def read_labels(
    table: ArffTable, positions: list[int], encoding: str | None, limits: FileLimits
) -> tuple[Array, str, Array]:
    """Return ``y``, its encoding, and for each label the number that means irrelevant.

    ``y`` is boolean, or float if it has unknown cells.
    """
    require_few_labels((table.cells.shape[0], len(positions)), limits)
    attributes = [table.header.attributes[position] for position in positions]
    values, has_minus_one = _label_numbers(table, positions, attributes)
    irrelevant = -has_minus_one.astype(np.int8)
    if encoding in ("signed", "sentinel"):
        irrelevant[:] = -1 if encoding == "signed" else 0
    elif encoding is None:
        numeric = [j for j, a in enumerate(attributes) if a.kind == "numeric" and has_minus_one[j]]
        if (values[:, numeric] == 0).any():
            raise three_values_error("numeric labels")

    # The usual file is recognised in one pass, and its bytes are already the answer.
    is_usual = not irrelevant.any() and values.view(np.uint8).max(initial=0) <= 1
    y = values.view(bool) if is_usual else values == 1
    is_known = np.array(True) if is_usual else y | (values == irrelevant)
    return *with_unknown(y, is_known, encoding, bool(has_minus_one.any())), irrelevant


def read_sparse_labels(
    table: ArffTable, positions: list[int], options: FileOptions, limits: FileLimits
) -> tuple[Matrix, str, Array]:
    """Do as ``read_labels``, but return a CSR matrix and never hold all labels densely.

    An unknown cell is an error, unless ``sparse_labels="auto"`` lets the labels be dense.
    """
    encoding = options.label_encoding
    attributes = [table.header.attributes[position] for position in positions]
    stored = sparse.csr_matrix(table.cells[:, positions])
    is_plain = all(a.kind == "numeric" or a.values == ("0", "1") for a in attributes)
    if is_plain and (stored.data == 1).all() and encoding != "signed":
        stated = "nan" if encoding in ("nan", "sentinel") else "positive_only"
        return stored, stated, np.zeros(len(positions), dtype=np.int8)

    # One -1 changes what 0 means in every numeric label, so those must be read together.
    step = max(1, min(_CELLS_PER_BLOCK, limits.cells) // max(1, stored.shape[0]))
    step = min(step, _LABELS_PER_BLOCK)
    if (stored.data == -1).any():
        require_few_labels(stored.shape, limits, "write the labels as 0 and 1")
        step = len(positions)
    blocks, encodings, irrelevant = [], set(), []
    for start in range(0, len(positions), step):
        y, stated, numbers = read_labels(table, positions[start : start + step], encoding, limits)
        if stated == "nan" and np.isnan(y).any():
            if options.sparse_labels == "auto":
                require_room_for_unknown(stored.shape, limits)
                if step >= len(positions):
                    return y, stated, numbers
                return read_labels(table, positions, encoding, limits)
            raise FileError(
                "a label is unknown, which sparse labels cannot tell from an irrelevant one; leave "
                + with_options("out `sparse_labels=`, or pass `label_encoding='positive_only'`"),
                table.line_of(int(np.isnan(y).any(axis=1).argmax())),
            )
        blocks.append(sparse.csr_matrix(y == 1))
        encodings.add(stated)
        irrelevant.append(numbers)
    stated = "nan" if "nan" in encodings else "positive_only"
    return sparse.hstack(blocks, format="csr"), stated, np.concatenate(irrelevant)


def _label_numbers(
    table: ArffTable, positions: list[int], attributes: list[Attribute]
) -> tuple[Array, Array]:
    """Return the labels as bytes (1, 0, -1 or ``_MISSING``), and which of them can be -1."""
    declared = {}
    for position, attribute in zip(positions, attributes, strict=True):
        if attribute.kind == "numeric":
            _check_numeric(table, table.columns([position]).ravel(), attribute)
        elif attribute.values not in declared:
            declared[attribute.values] = declared_numbers(attribute)
    cells = table.cells[:, positions]
    np.nan_to_num(stored_values(cells), copy=False, nan=_MISSING)
    values = np.ascontiguousarray(to_dense(cells.astype(np.int8)))

    has_minus_one = np.zeros(len(positions), dtype=bool)
    for column, attribute in enumerate(attributes):
        if (numbers := declared.get(attribute.values, [0, 1])) != [0, 1]:
            has_minus_one[column] = -1 in numbers
            values[:, column] = np.array((numbers + [_MISSING] * 4)[:4])[values[:, column]]
    # Numeric labels share one convention, even where a column happens to hold no -1.
    numeric = [column for column, a in enumerate(attributes) if a.kind == "numeric"]
    has_minus_one[numeric] = (values[:, numeric] == -1).any()
    return values, has_minus_one


def _check_numeric(table: ArffTable, values: Array, attribute: Attribute) -> None:
    wrong = ~(np.isin(values, (0, 1, -1)) | np.isnan(values))
    if wrong.any():
        row = int(wrong.argmax())
        raise FileError(
            f"the label {shown(attribute.name)} holds {values[row]:g}, but a numeric label may "
            "only be 0, 1 or -1; check which attributes are labels",
            table.line_of(row),
        )
