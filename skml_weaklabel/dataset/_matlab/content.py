"""The bytes of a MATLAB file: listing its variables, and reading some within the limits."""

import io
import math
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.io import loadmat, whosmat
from scipy.io.matlab import MatReadError, matfile_version

from ..._core.messages import with_options
from ..._io.errors import FileError, shown
from ..._io.limits import FileLimits
from ..._io.source import Source
from .structure import require_sound_parts

HEADER_BYTES = 128
_COMPRESSED = 15
# Deflate unpacks to about a thousand times its size at most.
_PACKED_BYTES_AT_ONCE = 2**14
# SciPy has no one error for a damaged file.
_READ_ERRORS = (
    MatReadError,
    ArithmeticError,
    LookupError,
    MemoryError,
    OSError,
    TypeError,
    UnboundLocalError,
    ValueError,
    struct.error,
    zlib.error,
)


class Declared(NamedTuple):
    shape: tuple[int, ...]
    #: MATLAB's class, or "sparse". A sparse matrix is listed as "logical" if its values are.
    kind: str


class Content:
    def __init__(self, source: Source) -> None:
        self.limits = source.limits
        with source.binary() as stream:
            self.bytes = stream.read()
        with _reporting_damage():
            version = matfile_version(io.BytesIO(self.bytes))[0]
            if version == 2:
                raise FileError("this is MATLAB's version 7.3; save it again with save(..., '-v7')")
            if version == 1:
                _check_elements(self.bytes, self.limits)
            listed = whosmat(io.BytesIO(self.bytes))
        self.declared = {
            name: Declared(shape, kind) for name, shape, kind in listed if not name.startswith("__")
        }

    def read(self, names: list[str]) -> dict[str, Any]:
        declared = [self.declared[name] for name in names]
        self._require_few_cells([d.shape for d in declared if d.kind not in ("sparse", "logical")])
        with _reporting_damage():
            found = loadmat(io.BytesIO(self.bytes), variable_names=names)
            values = {name: found[name] for name in names}
        self._require_few_cells([v.shape for v in values.values() if isinstance(v, np.ndarray)])
        return {
            name: self._checked(name, value) if sparse.issparse(value) else value
            for name, value in values.items()
        }

    def _require_few_cells(self, shapes: list[tuple[int, ...]]) -> None:
        advice = with_options("name the matrices that are not needed in `ignore=`")
        self.limits.enforce("cells", sum(map(math.prod, shapes)), advice=advice)

    def _checked(self, name: str, matrix: Any) -> sparse.csc_matrix:
        # An empty row takes no room in the file, but does in memory.
        self.limits.enforce("rows", max(matrix.shape))
        try:
            matrix = sparse.csc_matrix(matrix)
            matrix.check_format()
        except ValueError as error:
            raise FileError(f"the sparse matrix {shown(name)} is damaged ({error})") from error
        return matrix


def elements(content: bytes) -> Iterator[memoryview]:
    """Yield each variable's bytes, which begin with four of type and four of length."""
    start = HEADER_BYTES
    while start < len(content):
        (length,) = struct.unpack_from(_integer_format(content), content, start + 4)
        yield memoryview(content)[start : start + 8 + length]
        start += 8 + length


def _integer_format(content: bytes) -> str:
    return "<I" if content[:HEADER_BYTES].endswith(b"IM") else ">I"


def _check_elements(content: bytes, limits: FileLimits) -> None:
    size = 0
    for count, element in enumerate(elements(content), start=1):
        limits.enforce("attributes", count)
        if struct.unpack_from(_integer_format(content), element) != (_COMPRESSED,):
            # A packed variable has a checksum instead.
            require_sound_parts(element, _integer_format(content))
            size += len(element)
            continue
        unpacker = zlib.decompressobj()
        for start in range(8, len(element), _PACKED_BYTES_AT_ONCE):
            size += len(unpacker.decompress(element[start : start + _PACKED_BYTES_AT_ONCE]))
            limits.enforce("decompressed_size", size)


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except FileError:
        raise
    except _READ_ERRORS as error:
        raise FileError(
            f"the file is damaged, cut short or not from MATLAB ({shown(error)}); "
            "save it again with save(..., '-v7')"
        ) from error
