"""A list that is kept on disk."""

import os
import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

_Item = TypeVar("_Item")


class Spool(Generic[_Item]):
    """Holds items in a temporary file, and yields them any number of times.

    The file has no name. So it is gone with this object, or with the process, however that ends.
    """

    def __init__(self, items: Iterable[_Item] = ()) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self.close = weakref.finalize(self, self._file.close)
        self._starts: list[int] = []
        for item in items:
            self.append(item)

    def append(self, item: _Item) -> None:
        try:
            start = self._file.seek(0, os.SEEK_END)
            pickle.dump(item, self._file, pickle.HIGHEST_PROTOCOL)
            self._file.flush()
        except OSError as error:
            raise OSError(
                f"Cannot keep the rows of a large file in {tempfile.gettempdir()} "
                f"({error.strerror}). Make room there, or name another folder in TMPDIR."
            ) from error
        self._starts.append(start)

    def __iter__(self) -> Iterator[_Item]:
        for start in self._starts:
            self._file.seek(start)
            yield pickle.load(self._file)
