"""The variables of a MATLAB file, and which of them are its labels and its features."""

import io
import math
import re
import struct
import zlib
from typing import Any

import numpy as np
from scipy import sparse
from scipy.io import loadmat, whosmat
from scipy.io.matlab import MatReadError, matfile_version

from ..._core.arrays import Matrix, stored_values
from ..._core.messages import with_options
from ..._io.errors import FileError, shown, shown_list
from ..._io.source import Source

_LABEL_NAME = re.compile(r"target|label|(^|_|train|test)y($|_|train|test)", re.IGNORECASE)
_FEATURE_NAME = re.compile(r"data|feat|(^|_|train|test)x($|_|train|test)", re.IGNORECASE)
_NAMES_NAME = re.compile(r"(label|class|target|tag)s?_?names?", re.IGNORECASE)
# SciPy has no one error for a damaged file.
_READ_ERRORS = (
    MatReadError,
    ValueError,
    TypeError,
    LookupError,
    OSError,
    OverflowError,
    struct.error,
    zlib.error,
)


class Variables:
    def __init__(self, source: Source, ignore: list[str]) -> None:
        variables = _read_variables(source)
        if absent := [name for name in ignore if name not in variables]:
            raise FileError(
                f"no variable is called {shown_list(absent)}, only {shown_list([*variables])}"
            )
        self.all = variables
        kept = {name: value for name, value in variables.items() if name not in ignore}
        self.matrices = {name: value for name, value in kept.items() if _is_matrix(name, value)}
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
        for name, value in self.all.items():
            if _NAMES_NAME.fullmatch(name) and isinstance(value, np.ndarray):
                texts = [np.ravel(cell) for cell in value.ravel()]
                if all(text.dtype.kind == "U" and text.size == 1 for text in texts):
                    names = [str(text[0]).strip() for text in texts]
                    if len(names) == len(set(names)) == count:
                        return names
        return None


def _read_variables(source: Source) -> dict[str, Any]:
    file = io.BytesIO(b"".join(source.byte_chunks()))
    try:
        if matfile_version(file)[0] == 2:
            raise FileError("this is MATLAB's version 7.3; save it again with save(..., '-v7')")
        # SciPy lists a sparse matrix as "logical" if its values are.
        shapes = [shape for _, shape, kind in whosmat(file) if kind not in ("sparse", "logical")]
        source.limits.enforce("decompressed_size", 8 * sum(map(math.prod, shapes)))
        variables = loadmat(file)
    except FileError:
        raise
    except _READ_ERRORS as error:
        raise FileError(
            f"the file is damaged, cut short or not from MATLAB ({shown(error)}); "
            "save it again with save(..., '-v7')"
        ) from error
    return {name: value for name, value in variables.items() if not name.startswith("__")}


def _is_matrix(name: str, value: Any) -> bool:
    """Tell whether a variable is a matrix of some numbers, and refuse one that is damaged."""
    if getattr(value, "ndim", 0) != 2 or value.dtype.kind not in "biuf" or 0 in value.shape:
        return False
    if sparse.issparse(value):
        try:
            value.check_format()
        except ValueError as error:
            raise FileError(f"the sparse matrix {shown(name)} is damaged ({error})") from error
    return True


def _is_named_like_features(name: str, value: Any) -> bool:
    """``labeled_data`` is, but ``data_labels`` and ``feature_names`` are not."""
    is_text = getattr(value, "dtype", np.dtype(object)).kind == "U" or "name" in name.lower()
    is_labels = _LABEL_NAME.search(re.sub("(?i)labell?ed", "", name))
    return bool(_FEATURE_NAME.search(name)) and not (is_text or is_labels)


def holds_labels(matrix: Matrix) -> bool:
    values = stored_values(matrix)
    return bool((np.isin(values, (-1, 0, 1)) | np.isnan(values)).all())


def _listed(matrices: dict[str, Matrix]) -> str:
    return shown_list([f"{name} {m.shape[0]}x{m.shape[1]}" for name, m in matrices.items()])
