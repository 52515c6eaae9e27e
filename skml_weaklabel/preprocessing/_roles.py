"""What a table's column is for, judged from its type, its values and its name."""

import re

import pandas as pd
from pandas.api.types import infer_dtype

from ._vectors import holds_vectors

#: Those that can be stated.
ROLES = ("text", "category", "number", "date", "vector", "identifier", "ignored")
#: A column is ``"transformed"`` if a transformer was stated in place of a role.
FEATURE_ROLES = (*ROLES[:5], "transformed")

_NUMBER_KINDS = {"integer", "floating", "mixed-integer-float", "decimal"}
_NUMBER_KINDS |= {"timedelta", "timedelta64"}
_DATE_KINDS = {"datetime64", "datetime", "date"}
_IDENTIFIER_NAMES = {"id", "uuid", "guid", "identifier", "row id", "rowid", "unnamed 0"}
_IDENTIFIER_ENDINGS = {"id", "uuid", "guid", "key", "index"}
_SERIAL_WORDS = {"no", "nr", "number", "ref", "reference"}
# Among fewer rows, a floor number may well never repeat.
_FEWEST_SERIAL_NUMBERS = 30
_TEXT_WORDS = {"text", "title", "description", "body", "comment", "message", "summary", "abstract"}
# A leading zero marks a code, such as 007.
_NUMERAL = r"[-+]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?"
_ISO_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9]{2}:[0-9]{2}[0-9:.]* ?(Z|[-+][0-9:]{2,5})?)?"
_CODE = r"[A-Za-z_.:/#-]*[0-9][A-Za-z0-9_.:/#-]*"
# Such as @row0 or a file's name. Other scripts may write whole sentences without a space.
_TOKEN = r"((?![,;|])[!-~])+"
# In bytes of UTF-8, which makes the limit about as many words in a script without spaces.
_LONGEST_CATEGORY = 30
_MOST_WORDS_IN_CATEGORY = 3


def column_role(column: pd.Series) -> str:
    """Return one of ``ROLES``. Only a column without any value is ``"ignored"``."""
    values = column.dropna()
    kind = infer_dtype(values)
    words = _words_of_name(column.name)
    if kind not in _NUMBER_KINDS | _DATE_KINDS:
        if kind != "categorical" and holds_vectors(values.tolist()):
            return "vector"
        values = values.astype(str).str.strip()
        values = values[values != ""]
    if values.empty:
        return "ignored"
    if " ".join(words) in _IDENTIFIER_NAMES:
        return "identifier"
    if kind in _DATE_KINDS:
        return "date"
    if kind == "boolean":
        return "category"
    if words and words[-1] in _IDENTIFIER_ENDINGS:
        # A price_index or a musical key is a feature; a customer_id that repeats names a group.
        is_id = words[-1].endswith("id")
        if values.is_unique and (is_id or _counts_rows(values) or _all_match(values, _CODE, kind)):
            return "identifier"
        if is_id:
            return "category"
    is_serial = kind == "integer" and values.is_unique and len(values) >= _FEWEST_SERIAL_NUMBERS
    if is_serial and (str(column.name).endswith("#") or _SERIAL_WORDS.intersection(words[-1:])):
        return "identifier"
    if kind in _NUMBER_KINDS:
        return "number"
    if kind == "categorical":
        return "category"
    return _role_of_strings(values, words)


def _role_of_strings(values: pd.Series, name_words: list[str]) -> str:
    distinct = values.drop_duplicates()
    if _all_match(distinct, _NUMERAL):
        return "number"
    if _all_match(distinct, _ISO_DATE):
        return "date"
    if name_words and name_words[-1] in _TEXT_WORDS:
        return "text"
    if len(distinct) == len(values) > 1 and _all_match(distinct, _TOKEN):
        return "identifier"
    if len(distinct) > len(values) / 2:
        return "text"
    is_short = distinct.str.encode("utf-8", "replace").map(len).mean() <= _LONGEST_CATEGORY
    has_few_words = distinct.str.split().map(len).mean() <= _MOST_WORDS_IN_CATEGORY
    return "category" if is_short and has_few_words else "text"


def _words_of_name(name: object) -> list[str]:
    """Split ``ticketId``, ``Ticket ID`` and ``ticket_id`` alike."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return re.findall(r"[^\W_]+", spaced.casefold())


def _all_match(values: pd.Series, pattern: str, kind: str = "string") -> bool:
    return kind == "string" and all(map(re.compile(pattern).fullmatch, values))


def _counts_rows(values: pd.Series) -> bool:
    return values.dtype.kind in "iu" and values.max() - values.min() == len(values) - 1
