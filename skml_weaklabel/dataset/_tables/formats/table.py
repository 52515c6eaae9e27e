"""What all table files have in common: column names, rows of cells, and a way to be copied."""

import re
import sys
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...._core.messages import with_options
from ...._io.errors import FileError, shown
from ...._io.limits import FileLimits
from ...._io.source import chunks
from ...._io.text_files import COMPRESSION_SUFFIXES
from ..._names import name_key
from ..._options import FileOptions
from ..block import Block, Edit, Row
from ..cells import cell_text, listed

#: A size of chunk that takes in any table.
WHOLE = sys.maxsize


class TableFile(ABC):
    """A table file whose column names have been read."""

    names: list[str]
    #: What ``Row.number`` counts.
    unit = "line"
    #: The character between cells, where there is one.
    separator: str | None = None
    #: The options that mean nothing in this format.
    needless: tuple[str, ...] = ()
    has_header = True
    holds_lists = False
    #: Whether cells are numbers and dates, and not only their spellings.
    has_types = True
    #: Whether all cells of a column must have the same type.
    has_column_types = False
    #: The characters that no tag can hold.
    not_in_tags = ""
    is_text = False
    #: Whether it can be read in chunks, in constant memory.
    can_stream = True
    #: The column that takes predicted tags, in a format that has room for no other.
    only_tag_column: str | None = None

    def __init__(
        self, path: Path, expected: Sequence[str], options: FileOptions, in_chunks: bool = False
    ) -> None:
        """``expected`` are names that the header should hold, which tell it from a title.

        A table that will only be read ``in_chunks`` may be of any size.
        """
        self.path, self.expected, self.options = path, expected, options
        self.limits = options.limits or FileLimits()
        if in_chunks and self.can_stream:
            self.limits = replace(self.limits, decompressed_size=WHOLE, cells=WHOLE)
        for name in self.needless:
            if getattr(options, name) is not None:
                fault = f"a file of this format takes no `{name}=`. Leave it out."
                raise self.error(with_options(fault))
        self._open()

    @abstractmethod
    def _open(self) -> None:
        """Refuse a file that is past a limit, and call ``set_names``."""

    @abstractmethod
    def rows(self) -> Iterator[Row]:
        """Yield the rows that hold data, each with a cell for every name."""

    @abstractmethod
    def copy(self, output: Path, edit: Edit, chunk_rows: int) -> None:
        """Write the file again, changed only as ``edit`` says, which gets the rows in chunks."""

    @classmethod
    @abstractmethod
    def create(cls, path: Path, blocks: Iterable[Block], like: "TableFile | None" = None) -> None:
        """Write a new file, in which no text is a formula. ``like`` is where the cells are from."""

    def blocks(self, size: int) -> Iterator[Block]:
        """Yield the rows that hold data in at least one block."""
        return (Block.of_rows(self.names, rows) for rows in chunks(self.rows(), size))

    def read(self) -> Block:
        return next(self.blocks(WHOLE))

    def header_is_like_data(self) -> bool:
        return False

    def class_names(self, name: str) -> list[str]:
        """Return the names that the file gives to the numbers in a column."""
        return []

    def formulas(self, name: str) -> dict[int, bool]:
        """Tell for the number of each row with a formula in a column whether it has a result."""
        return {}

    def computed_from(self, names: Collection[str]) -> set[str]:
        """Return the columns whose formulas use these."""
        return set()

    @classmethod
    def check_output_name(cls, path: Path) -> None:
        if not cls.is_text and path.suffix.lower() in COMPRESSION_SUFFIXES:
            raise ValueError(f"{path}: this format is compressed already. Drop {path.suffix}.")

    def error(self, cause: str, number: int | None = None) -> FileError:
        return FileError(cause, number, str(self.path), self.unit)

    def enforce(self, limit: str, size: int, number: int | None = None) -> None:
        advice = "load a part of the table" if limit in ("cells", "decompressed_size") else ""
        try:
            self.limits.enforce(limit, size, advice=advice)
        except FileError as error:
            raise self.error(error.cause, number) from None

    def find(self, name: str) -> str | None:
        """Return the file's spelling of a column's name, if it has that column."""
        if name in self.header_of:
            return name
        matches = self._names_by_key.get(name_key(name), [])
        if len(matches) > 1:
            raise self.error(f"{name!r} could be {listed(matches)}. Spell it as the file does.")
        return matches[0] if matches else None

    def require(self, name: str, purpose: str) -> str:
        if (found := self.find(name)) is None:
            columns = f". The columns are {listed(self.names)}."
            raise self.error(f"there is no column {shown(name)}, " + purpose + columns)
        return found

    def named_by(self, argument: str, name: str) -> list[str]:
        """Return the column that an argument names, and those that repeat its header."""
        own = self.require(name, with_options(f"which `{argument}=` names"))
        return self._names_by_header.get(own, [own])

    def numbered(self, name: str) -> list[str]:
        """Return the columns such as ``Tag 1`` and ``tags_2``, for the name ``tags``."""
        stem = re.escape(name_key(name).removesuffix("s"))
        pattern = re.compile(rf"{stem}s?[ .#/\[(-]*[0-9]+[\])]?")
        return [own for own in self.names if pattern.fullmatch(name_key(own))]

    def set_names(self, header: Sequence[Any], number: int | None = None) -> None:
        self.enforce("attributes", len(header), number)
        # The names that pandas gives to a column with none, or with another's.
        headers = [cell_text(cell) or f"Unnamed: {i}" for i, cell in enumerate(header)]
        taken = set(headers)
        #: What the file calls each column, which may be the same for several.
        self.header_of: dict[str, str] = {}
        self._names_by_header: dict[str, list[str]] = defaultdict(list)
        self._names_by_key = defaultdict(list)
        for text in headers:
            name, count = text, len(self._names_by_header[text])
            while count and name in taken:
                name, count = f"{text}.{count}", count + 1
            taken.add(name)
            self.header_of[name] = text
            self._names_by_header[text].append(name)
            self._names_by_key[name_key(name)].append(name)
        self.names = list(self.header_of)
