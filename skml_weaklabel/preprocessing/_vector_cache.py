"""Texts' vectors on disk, under hashes. Whatever goes wrong here only costs time."""

import hashlib
import os
import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np

from .._core.arrays import Array
from .._io.cache import cache_folder

#: The oldest make way. At 384 numbers each, these take about 1 GB.
_MOST_VECTORS = 500_000
_SECONDS_TO_WAIT = 5
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB")
_TABLE = "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB, checksum INTEGER)"


class VectorCache:
    """The vectors of one ``identity``: all that decides a text's vector, but the text."""

    def __init__(self, identity: bytes) -> None:
        self._identity, self._path = hashlib.sha256(identity).digest(), _cache_file()

    def read(self, texts: Sequence[str]) -> dict[str, Array]:
        found: dict[str, Array] = {}
        if self._path is None or not os.path.isfile(self._path):
            return found
        with _surviving_faults(self._path), _connected(self._path) as database:
            query = "SELECT vector, checksum FROM vectors WHERE key = ?"
            for text in texts:
                key = self._key(text)
                vector, checksum = database.execute(query, [key]).fetchone() or (None, None)
                # SQLite does not notice damage inside a value.
                if isinstance(vector, bytes) and zlib.crc32(key + vector) == checksum:
                    found[text] = np.frombuffer(vector, "<f4")
        return found

    def write(self, vectors: Mapping[str, Array]) -> None:
        if self._path is None:
            return
        pairs = ((self._key(text), own.astype("<f4").tobytes()) for text, own in vectors.items())
        rows = [(key, vector, zlib.crc32(key + vector)) for key, vector in pairs]
        with _surviving_faults(self._path):
            # A vector tells much of its text, so other users may not read it.
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path.touch(mode=0o600)
            with _connected(self._path) as database, database:
                database.execute(_TABLE)
                database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
                database.execute(
                    "DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?",
                    [_MOST_VECTORS],
                )

    def _key(self, text: str) -> bytes:
        return hashlib.sha256(self._identity + text.encode("utf-8", "surrogatepass")).digest()


def _cache_file() -> Path | None:
    folder = os.environ.get("SKML_WEAKLABEL_VECTOR_CACHE") or str(cache_folder() / "vectors")
    return None if folder.lower() == "off" else Path(os.path.expanduser(folder), "vectors.sqlite")


def _connected(path: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(path, timeout=_SECONDS_TO_WAIT))


@contextmanager
def _surviving_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        if getattr(error, "sqlite_errorname", "").startswith(_DAMAGE):
            with suppress(OSError):
                path.unlink()
