"""The rows as a judge reads them, and keys that tie an answer to their content."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from .._core.arrays import MatrixLike
from ..preprocessing import InputTable, as_texts, column_role

MOST_CHARACTERS = 2000
_WORDED_ROLES = ("text", "category")
_SHOWN_ROLES = (*_WORDED_ROLES, "number", "date")
_UNUSED_ROLES = ("identifier", "ignored")


class TableRows:
    def __init__(self, X: MatrixLike, roles: Mapping[str, Any], only_shown: bool) -> None:
        """With ``only_shown``, rows that read alike are copies, whatever their vectors are."""
        table = InputTable(X)
        # Whatever a transformer makes of a column, a judge reads its cells.
        roles = {
            name: column_role(table.series(name)) if role == "transformed" else role
            for name, role in roles.items()
        }
        self.n_rows = table.n_rows
        self.has_words = any(role in _WORDED_ROLES for role in roles.values())
        self.shown = [name for name, role in roles.items() if role in _SHOWN_ROLES]
        used = [name for name, role in roles.items() if role not in _UNUSED_ROLES]
        self._cells = {name: table.values(name) for name in (self.shown if only_shown else used)}
        self._is_one_text = [roles[name] for name in self.shown] == ["text"]

    def text(self, row: int) -> str:
        cells = {name: _plain(self._cells[name][row]) for name in self.shown}
        start = "" if self._is_one_text else "{}: "
        lines = [start.format(name) + cell for name, cell in cells.items() if cell]
        return "\n".join(_shortened(lines))[:MOST_CHARACTERS]

    def key(self, row: int) -> str:
        return digest(sorted((name, _plain(cells[row])) for name, cells in self._cells.items()))


class MatrixRows:
    """Numbers without names, which only a callable can judge, by the row's position."""

    has_words = False

    def __init__(self, X: MatrixLike) -> None:
        self._matrix = sparse.csr_matrix(X) if sparse.issparse(X) else np.asarray(X)
        self.n_rows = self._matrix.shape[0]

    def text(self, row: int) -> str:
        return ""

    def key(self, row: int) -> str:
        cells = self._matrix[row]
        values = cells.toarray()[0] if sparse.issparse(cells) else cells
        columns = np.flatnonzero(values)
        return digest([columns.tolist(), _plain(values[columns].astype(float))])


class UnseenRows:
    """Rows of which only the scores were given. Their number is not known."""

    has_words, n_rows = False, 0

    def text(self, row: int) -> str:
        return ""

    def key(self, row: int) -> str:
        return str(row)


def rows_of(
    X: MatrixLike, roles: Mapping[str, Any] | None, only_shown: bool
) -> TableRows | MatrixRows | UnseenRows:
    if X is None:
        return UnseenRows()
    if roles is None and hasattr(X, "columns"):
        roles = dict.fromkeys(map(str, X.columns), "number")
    return MatrixRows(X) if roles is None else TableRows(X, roles, only_shown)


def digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:20]


def one_line(text: str) -> str:
    """Return text without line breaks, and without the half characters that UTF-8 cannot hold."""
    return " ".join(text.split()).encode("utf-8", "replace").decode()


def _plain(cell: Any) -> str:
    """Spell a cell without what saving it again may change: last digits, and white space."""
    if isinstance(cell, np.ndarray):
        return " ".join(map(_plain, cell.ravel().tolist()))
    return f"{cell:.12g}" if isinstance(cell, float) else one_line(as_texts([cell])[0])


def _shortened(lines: list[str]) -> list[str]:
    """Cut the longest lines, so that one long column does not push the others out."""
    room = MOST_CHARACTERS - (len(lines) - 1)
    for done, length in enumerate(sorted(map(len, lines))):
        share = room // (len(lines) - done)
        if length > share:
            # Among very many columns, some whole ones say more than a few letters of each.
            return [line[: max(share, 80)] for line in lines]
        room -= length
    return lines
