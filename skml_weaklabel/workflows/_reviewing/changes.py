"""Noticing that another program has changed a file."""

import hashlib
from pathlib import Path


def signature(path: Path) -> tuple[int, ...] | None:
    """Return what differs after any writing of a file, or None if it is absent or empty."""
    try:
        found = path.stat()
    except FileNotFoundError:
        return None
    return (found.st_ino, found.st_size, found.st_mtime_ns) if found.st_size else None


class WatchedFile:
    """A file that is saved again with the same bytes has not changed."""

    def __init__(self, path: Path) -> None:
        self._path, self._signature = path, signature(path)
        self._first = self._digest = _digest(path)

    @property
    def has_changed(self) -> bool:
        try:
            if (present := signature(self._path)) != self._signature:
                self._digest, self._signature = _digest(self._path), present
        except OSError:
            return True
        return self._digest != self._first


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
