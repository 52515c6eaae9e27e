"""What the values in a file's label columns mean."""

import numpy as np

from .._core.arrays import Array, stored_values, to_dense
from .._core.notices import warn
from ._arff.errors import ArffError, shown, shown_list
from ._arff.header import Attribute
from ._arff.table import Table

# Past the last position that a label can declare.
_MISSING = 3
_NUMBERS = {"1": 1, "1.0": 1, "+1": 1, "0": 0, "0.0": 0, "-1": -1, "-1.0": -1}
_WORDS = {"true": 1, "yes": 1, "false": 0, "no": 0}


def truth_value(text: str) -> int | None:
    """Return 1, 0 or -1 for a nominal value that spells one."""
    return _NUMBERS.get(text, _WORDS.get(text.lower()))


def declared_numbers(attribute: Attribute) -> list[int]:
    """Return the number that each declared value of a nominal label stands for."""
    numbers = [number for number in map(truth_value, attribute.values) if number is not None]
    if attribute.values and len(set(numbers)) == len(attribute.values):
        return numbers
    what = (
        f"declares {shown_list(attribute.values)}" if attribute.values else f"is a {attribute.kind}"
    )
    raise ArffError(
        f"the label {shown(attribute.name)} {what}, so the data is multi-target, not multi-label; "
        "a label's values are 0 and 1, -1 and 1, false and true, or no and yes",
        attribute.line,
    )


def read_labels(
    table: Table, positions: list[int], encoding: str | None
) -> tuple[Array, str, Array]:
    """Return ``y``, its encoding, and for each label the number that means irrelevant.

    ``y`` is boolean, or float if it has unknown cells.
    """
    attributes = [table.header.attributes[position] for position in positions]
    values, has_minus_one = _label_numbers(table, positions, attributes)
    irrelevant = -has_minus_one.astype(np.int8)
    if encoding in ("signed", "sentinel"):
        irrelevant[:] = -1 if encoding == "signed" else 0
    elif encoding is None:
        numeric = [j for j, a in enumerate(attributes) if a.kind == "numeric" and has_minus_one[j]]
        if (values[:, numeric] == 0).any():
            warn(
                "These numeric labels hold -1, 0 and 1, and 0 is read as unknown. Pass "
                "label_encoding='signed' to confirm that, or 'sentinel' if -1 is the unknown one."
            )

    # The usual file is recognised in one pass, and its bytes are already the answer.
    is_usual = not irrelevant.any() and values.view(np.uint8).max(initial=0) <= 1
    y = values.view(bool) if is_usual else values == 1
    known = np.True_ if is_usual else y | (values == irrelevant)
    is_complete = known.all()
    if encoding is None and is_complete and not has_minus_one.any():
        encoding = "positive_only"
    return (
        y if is_complete else np.where(known, y, np.nan),
        "positive_only" if encoding == "positive_only" else "nan",
        irrelevant,
    )


def _label_numbers(
    table: Table, positions: list[int], attributes: list[Attribute]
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


def _check_numeric(table: Table, values: Array, attribute: Attribute) -> None:
    wrong = ~(np.isin(values, (0, 1, -1)) | np.isnan(values))
    if wrong.any():
        row = int(wrong.argmax())
        raise ArffError(
            f"the label {shown(attribute.name)} holds {values[row]:g}, but a numeric label may "
            "only be 0, 1 or -1; check which attributes are labels",
            table.line_of(row),
        )
