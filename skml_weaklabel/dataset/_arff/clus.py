"""Clus's dialect: one ``hierarchical`` attribute, whose cell lists classes joined by ``@``.

A tree declares paths, such as ``animal/frog``, and its rows name paths. A DAG declares links
``parent/child``, and its rows name single classes. Either way a class implies its ancestors.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from ..._core.arrays import Array, Matrix, Sparse
from ..._core.messages import Message
from ..._io.errors import FileError, shown, shown_list
from ..._io.limits import FileLimits, limit_option
from ..._labels.hierarchy import ancestors, raise_parents
from .._options import FileOptions
from .header import HIERARCHICAL, Attribute, Header
from .labels import LabelChoice
from .schema import read_texts
from .table import ArffTable

_ROOT = "root"
#: How a row says that it has no class, unless a class is called so.
_NO_CLASS = ("none", "n", _ROOT, "")


def class_position(header: Header) -> int | None:
    """Return where the hierarchical attribute stands, if there is one."""
    found = [i for i, each in enumerate(header.attributes) if each.is_hierarchical]
    if len(found) > 1:
        raise FileError(
            f"a second attribute is {HIERARCHICAL}; join their classes in one",
            header.attributes[found[1]].line,
        )
    return found[0] if found else None


def expand_classes(
    table: ArffTable, position: int, options: FileOptions, limits: FileLimits
) -> tuple[ArffTable, LabelChoice]:
    """Replace the hierarchical attribute with a 0/1 attribute for each class, at the end."""
    attribute = table.header.attributes[position]
    if options.n_label_choices and list(options.label_names or ()) != [attribute.name]:
        raise FileError(
            f"the labels are the classes of {shown(attribute.name)}; "
            "leave out the XML file, the label names and the label count"
        )
    rows = [None if text is None else text.split("@") for text in read_texts(table, position)]
    parents = _parents(attribute, {name for row in rows for name in row or ()}, limits.xml_depth)
    limits.enforce("attributes", len(parents), attribute.line)
    # A row without known classes fills all their columns.
    limits.enforce("cells", rows.count(None) * len(parents))
    kept = [i for i in range(len(table.header.attributes)) if i != position]
    others = [table.header.attributes[i] for i in kept]
    if both := [each.name for each in others if each.name in parents]:
        raise FileError(f"{shown_list(both)} names both a class and an attribute; rename one")
    try:
        above = ancestors(parents, list(parents), len(parents))
    except ValueError as error:
        raise FileError(str(error), attribute.line) from error

    labels = [Attribute(name, "nominal", ("0", "1"), line=attribute.line) for name in parents]
    blocks = [sparse.csr_matrix(table.cells[:, kept]), _cells(table, rows, list(parents), above)]
    expanded = replace(
        table,
        header=replace(table.header, attributes=(*others, *labels)),
        cells=sparse.hstack(blocks, format="csr"),
    )
    hierarchy = {name: own if len(own) > 1 else own[0] for name, own in parents.items() if own}
    positions = list(range(len(others), len(others) + len(labels)))
    return expanded, LabelChoice(positions, "clus", hierarchy)


def class_cell(relevant: Array, names: list[str], above: Sparse | None) -> str:
    """Spell a row's classes as Clus does, without those that the others imply."""
    listed = np.flatnonzero(relevant)
    if above is not None:
        listed = np.setdiff1d(listed, above[listed].indices)
    return "@".join(names[i] for i in listed) or next(x for x in _NO_CLASS if x not in names)


def _parents(attribute: Attribute, used: set[str], most_levels: int) -> dict[str, list[str]]:
    """Return every class with its parents. Without a declaration, the rows' paths serve."""
    paths = [entry.split("/") for entry in attribute.values or sorted(used - {*_NO_CLASS})]
    if not paths or any("" in path for path in paths):
        raise FileError(
            f"{shown(attribute.name)} must declare classes such as a,a/b, none with an empty name",
            attribute.line,
        )
    parents: dict[str, list[str]] = {}
    if _are_links(paths, used):
        for parent, child in paths:
            above = [] if parent == _ROOT else [parent]
            parents.update({name: [] for name in above if name not in parents})
            parents[child] = list(dict.fromkeys(parents.get(child, []) + above))
        return parents
    for path in paths:
        if len(path) > most_levels:
            raise FileError(
                f"a class has more than {most_levels} levels; "
                + Message("if the file is sound, allow them with ", limit_option("xml_depth")),
                attribute.line,
            )
        for depth in range(len(path)):
            parents["/".join(path[: depth + 1])] = ["/".join(path[:depth])] if depth else []
    return parents


def _are_links(paths: list[list[str]], used: set[str]) -> bool:
    """Clus is told by a settings file whether it has a DAG; here the rows' spelling tells."""
    if any(len(path) != 2 for path in paths) or any("/" in name for name in used):
        return False
    return any(parent == _ROOT or child in used for parent, child in paths)


def _cells(
    table: ArffTable, rows: list[list[str] | None], names: list[str], above: Sparse | None
) -> Matrix:
    column_of = {name: column for column, name in enumerate(names)}
    columns: list[int] = []
    starts = [0]
    for number, row in enumerate(rows):
        if strangers := [x for x in row or () if x not in column_of and x not in _NO_CLASS]:
            raise FileError(
                f"{shown(strangers[0])} is not among the classes {shown_list(names)}",
                table.line_of(number),
            )
        columns.extend({column_of[name] for name in row or () if name in column_of})
        starts.append(len(columns))
    listed = sparse.csr_matrix((np.ones(len(columns)), columns, starts), (len(rows), len(names)))
    unknown = sparse.csr_matrix(np.array([np.nan if row is None else 0 for row in rows])[:, None])
    return raise_parents(listed, above) + unknown[:, np.zeros(len(names), dtype=int)]
