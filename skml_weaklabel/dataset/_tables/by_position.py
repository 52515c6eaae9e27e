"""Which columns of a table are the features of a model that has no names for them."""

from ..._core.messages import with_options
from ..._io.errors import FileError, shown
from ...preprocessing import FEATURE_ROLES
from .._by_position import ROWS_JUDGED, require_as_many, takes_one_text, warn_of_unlikely_features
from .._format import Layout
from .._names import as_names
from .block import Block
from .features import FeatureReader
from .formats.table import TableFile
from .label_columns import USUAL_NAMES
from .notations import NOTATIONS
from .odd_rows import whole_positions
from .roles import all_roles, stated_roles


def columns_by_position(table: TableFile, layout: Layout) -> list[str]:
    """Return the table's name for each of the model's features, as ``load`` would find them."""
    options = table.options
    stated = stated_roles(
        table,
        labels=options.labels,
        id_columns=options.id_columns,
        ignore=options.ignore,
        text=options.text,
    )
    if takes_one_text(layout):
        texts = [name for name, role in stated.items() if role == "text"]
        usual = table.find(layout["feature_names"][0])
        if len(texts) == 1 or (not texts and usual and usual not in stated):
            return texts or [str(usual)]
    _require_header(table)
    first = next(table.blocks(ROWS_JUDGED))
    rows = first.take(whole_positions(table, first))
    if not rows.n_rows:
        raise table.error("there are no rows to tell its features by. Add some, or leave it out.")
    roles = all_roles(table, rows, dict.fromkeys(_label_columns(table, layout), "labels") | stated)
    features = {name: role for name, role in roles.items() if role in FEATURE_ROLES}
    try:
        require_as_many(layout, list(features), {n: roles[n] for n in roles if n not in features})
    except FileError as error:
        raise table.error(error.cause) from None
    if not layout.get("roles"):
        _check_numbers(table, rows, features, layout, has_labels="labels" in roles.values())
    elif takes_one_text(layout) and not set(features.values()) <= {"text", "category"}:
        advice = with_options("Add one, or name it with `text=`.")
        raise table.error("the model needs one column of text, and the file has none. " + advice)
    return list(features)


def _label_columns(table: TableFile, layout: Layout) -> list[str]:
    usual = () if as_names("labels", table.options.labels) else USUAL_NAMES
    named = filter(None, map(table.find, [*usual, *layout["label_columns"]]))
    return [*named, *(own for name in usual for own in table.numbered(name))]


def _require_header(table: TableFile) -> None:
    """A matrix is often saved without one, and its first row would go untagged."""
    headers = list(table.header_of.values())
    are_numbers = all(NOTATIONS["number"].read_either(text) is not None for text in headers)
    are_counted = any(headers == [str(i + start) for i in range(len(headers))] for start in (0, 1))
    may_lack_one = "header_row" not in table.needless and table.options.header_row is None
    if may_lack_one and are_numbers and not are_counted:
        advice = "State `header_row=0` if the file has no header, and `header_row=1` if it has."
        raise table.error("its first row holds only numbers. " + with_options(advice))


def _check_numbers(
    table: TableFile, rows: Block, features: dict[str, str], layout: Layout, has_labels: bool
) -> None:
    for name, role in features.items():
        if role != "number":
            raise table.error(
                f"the model was fitted on a matrix of numbers, but the column {shown(name)} is "
                f"read as {role}. Write it as the numbers that the model was given, or fit the "
                "model on the table itself."
            )
    frame = FeatureReader(table, features, [rows], {}).frame(rows)
    warn_of_unlikely_features(layout, {n: frame[n].to_numpy(float) for n in features}, has_labels)
