"""Checking the parts of an unpacked variable, since a wrong one can crash SciPy's reader."""

import struct
from collections.abc import Iterator

_MATRIX = 14
# Integers, floats and Unicode text.
_DATA_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
# For each class that holds data, the parts that follow its flags, shape and name.
_CHARACTERS, _SPARSE, _NUMBERS = 4, 5, range(6, 16)
_N_PARTS = {_CHARACTERS: 1, _SPARSE: 3} | dict.fromkeys(_NUMBERS, 1)
_N_HEAD_PARTS, _IS_COMPLEX = 3, 0x800


def require_sound_parts(element: memoryview, integer: str) -> None:
    """Raise a ``ValueError`` for damage. ``integer`` is the file's format for four bytes."""
    waiting = [element[8:]]
    while waiting:
        if not (parts := list(_parts(waiting.pop(), integer))):
            continue
        (flags,) = struct.unpack_from(integer, parts[0][1])
        types = [kind for kind, _ in parts]
        if (n_parts := _N_PARTS.get(flags & 0xFF)) is None:
            is_sound = _DATA_TYPES.union([_MATRIX]).issuperset(types)
            waiting += [content for kind, content in parts if kind == _MATRIX]
        else:
            n_parts += _N_HEAD_PARTS + bool(flags & _IS_COMPLEX)
            is_sound = _DATA_TYPES.issuperset(types) and len(types) == n_parts
        # A matrix has at least two sides, of four bytes each.
        if not is_sound or len(parts[0][1]) != 8 or (n_parts and len(parts[1][1]) < 8):
            raise ValueError("a variable has parts of the wrong kind")


def _parts(content: memoryview, integer: str) -> Iterator[tuple[int, memoryview]]:
    start = 0
    while start < len(content):
        (kind,) = struct.unpack_from(integer, content, start)
        if short_length := kind >> 16:
            # Up to four bytes share their eight with the type and the length.
            yield kind & 0xFFFF, content[start + 4 : start + 4 + short_length]
            start += 8
        else:
            (length,) = struct.unpack_from(integer, content, start + 4)
            yield kind, content[start + 8 : start + 8 + length]
            start += 8 + length + -length % 8
