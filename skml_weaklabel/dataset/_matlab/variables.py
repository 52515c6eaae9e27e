"""The variables of a MATLAB file, and which of them are its labels and its features."""

import math
import re
from typing import Any

import numpy as np

from ..._core.arrays import Matrix, stored_values
from ..._core.messages import with_options
from ..._io.errors import FileError, shown, shown_list
from .content import Content, Declared

_LABEL_NAME = re.compile(r"target|label|(^|_|train|test)y($|_|train|test)", re.IGNORECASE)
_FEATURE_NAME = re.compile(r"data|feat|(^|_|train|test)x($|_|train|test)", re.IGNORECASE)
_NAMES_NAME = re.compile(r"(label|class|target|tag)s?_?names?", re.IGNORECASE)
_NUMERIC_KIND = re.compile(r"double|single|u?int[0-9]+|logical|sparse")


class Variables:
    def __init__(self, content: Content, ignore: list[str]) -> None:
        declared = content.declared
        if absent := [name for name in ignore if name not in declared]:
            raise FileError(
                f"no variable is called {shown_list(absent)}, only {shown_list([*declared])}"
            )
        self._content = content
        kept = {name: each for name, each in declared.items() if name not in ignore}
        found = content.read([name for name, each in kept.items() if _may_be_matrix(each)])
        self.matrices = {name: value for name, value in found.items() if _is_real(value)}
        if not self.matrices:
            raise FileError(
                "the file has no numeric matrix; if they are in a struct, save with -struct"
            )
        self._named_like_features = [n for n in kept if _is_named_like_features(n, kept[n])]

    def find_labels(self, stated: str | None) -> str:
        """Return the stated variable, else the one named like labels, else one that looks so."""
        matrices = self.matrices
        if stated is not None:
            found = [name for name in matrices if name == stated]
        else:
            found = [name for name in matrices if _LABEL_NAME.search(name)]
            found = [name for name in found or matrices if holds_labels(matrices[name])] or found
        if len(found) != 1:
            advice = with_options("name the labels' variable with `labels=`")
            raise FileError(advice + f"; there are {_listed(matrices)}")
        return found[0]

    def find_features(self, sizes: tuple[int, ...], labels: str, *, paired: bool = True) -> str:
        """Return the matrix other than ``labels`` that has a side of one of ``sizes``.

        If any variables are named like features, it must be one of them. If ``paired``, one that is
        named for the same part as the labels, train or test, is preferred.
        """
        matrices = self.matrices
        named = [name for name in self._named_like_features if name != labels]
        fitting = [n for n, m in matrices.items() if n != labels and set(m.shape) & set(sizes)]
        found = [name for name in fitting if name in named]
        lengths = " or ".join(map(str, sizes))
        if named and not found:
            raise FileError(
                f"{shown(named[0])} is named like the features, but is no numeric matrix with a "
                f"side of {lengths}; there are {_listed(matrices)}. "
                + with_options("Mend it, or drop it with `ignore=`")
            )
        found = found or [name for name in fitting if not _LABEL_NAME.search(name)]
        if not found:
            raise FileError(
                f"no matrix of features has a side of {lengths}; there are {_listed(matrices)}"
            )
        for part in re.findall("train|test", labels.lower() if paired else ""):
            found = [name for name in found if part in name.lower()] or found
        if len(found) > 1:
            advice = with_options("drop the others with `ignore=`")
            raise FileError(f"any of {shown_list(found)} may be the features; " + advice)
        return found[0]

    def find_label_names(self, count: int) -> list[str] | None:
        """Return the texts in a variable such as ``label_names``, if each label has one."""
        for name, (shape, kind) in self._content.declared.items():
            if (
                _NAMES_NAME.fullmatch(name)
                and kind in ("cell", "char")
                and math.prod(shape) == count
            ):
                texts = [np.ravel(cell) for cell in self._content.read([name])[name].ravel()]
                if all(text.dtype.kind == "U" and text.size == 1 for text in texts):
                    names = [str(text[0]).strip() for text in texts]
                    if len(names) == len(set(names)) == count:
                        return names
        return None


def _may_be_matrix(declared: Declared) -> bool:
    shape, kind = declared
    return len(shape) == 2 and 0 not in shape and bool(_NUMERIC_KIND.fullmatch(kind))


def _is_real(value: Any) -> bool:
    return getattr(value, "ndim", 0) == 2 and value.dtype.kind in "biuf"


def _is_named_like_features(name: str, declared: Declared) -> bool:
    """``labeled_data`` is, but ``data_labels`` and ``feature_names`` are not."""
    is_text = declared.kind == "char" or "name" in name.lower()
    is_labels = _LABEL_NAME.search(re.sub("(?i)labell?ed", "", name))
    return bool(_FEATURE_NAME.search(name)) and not (is_text or is_labels)


def holds_labels(matrix: Matrix) -> bool:
    values = stored_values(matrix)
    return bool((np.isin(values, (-1, 0, 1)) | np.isnan(values)).all())


def _listed(matrices: dict[str, Matrix]) -> str:
    return shown_list([f"{name} {m.shape[0]}x{m.shape[1]}" for name, m in matrices.items()])
