"""Header comments that say which strings are identifiers, since ARFF has no type for them."""

from dataclasses import replace

import pandas as pd

from ...preprocessing import column_role
from .._dataset import Dataset
from .header import Header
from .schema import schema_of
from .writer import quote_name

_MARK = " skml_weaklabel identifier: "


def marked_identifiers(header: Header) -> list[str]:
    marks = {comment for comment in header.comments if comment.startswith(_MARK)}
    strings = (each.name for each in header.attributes if each.kind == "string")
    return [name for name in strings if _MARK + quote_name(name) in marks]


def with_marks(header: Header, data: Dataset) -> Header:
    """Mark the identifiers of ``data`` that ``load`` would otherwise take for something else."""
    names = set(data.identifiers)
    if not data.roles and (schema := schema_of(data)):
        # load_arff and Dataset set aside every string, which does not make it an identifier.
        source = schema.header
        strings = {each.name for each in source.attributes if each.kind == "string"}
        names -= strings - set(marked_identifiers(source))
    comments = [comment for comment in header.comments if not comment.startswith(_MARK)]
    for attribute in header.attributes:
        if attribute.kind == "string" and (name := attribute.name) in names:
            texts = [None if value is None else str(value) for value in data.identifiers[name]]
            if column_role(pd.Series(texts, name=name, dtype=object)) != "identifier":
                comments.append(_MARK + quote_name(name))
    return replace(header, comments=tuple(comments))
