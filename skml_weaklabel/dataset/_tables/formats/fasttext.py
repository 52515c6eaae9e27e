"""The lines that fastText trains on: a text, and each of its tags as a word ``__label__tag``."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...._core.messages import with_options
from ...._io.source import Source, chunks
from ...._io.text_files import atomic_text
from ..block import Block, Edit, Row
from ..cells import listed
from .table import TableFile
from .text_table import TextTable

_PREFIX = "__label__"
_LABEL = re.compile(rf"(?<!\S){_PREFIX}(\S*)")
_TEXT, _LABELS = "text", "labels"


class FastTextTable(TextTable):
    needless = ("separator", "header_row", "sheet")
    holds_lists = True
    only_tag_column = _LABELS
    # No white space comes after the ideographic one.
    not_in_tags = "".join(filter(str.isspace, map(chr, range(0x20, 0x3001))))

    def _open(self) -> None:
        super()._open()
        self.set_names([_TEXT, _LABELS])
        self.enforce("cells", (self.n_lines - 1) * len(self.names))

    def rows(self) -> Iterator[Row]:
        return (row for row in self._records() if not row.text.isspace())

    def copy(self, output: Path, edit: Edit, chunk_rows: int) -> None:
        with atomic_text(output, self.encoding) as file:
            for chunk in chunks(self._records(), chunk_rows, lambda row: not row.text.isspace()):
                rows = [row for row in chunk if not row.text.isspace()]
                changes = edit(Block.of_rows(self.names, rows))
                if others := [name for name in changes.columns if name != _LABELS]:
                    raise self.error(
                        f"fastText's lines have no place for the column {others[0]!r}. "
                        + with_options("Leave out `added_column=`, or predict into a CSV file.")
                    )
                cells = {row.number: changes.in_row(i) for i, row in enumerate(rows)}
                for row in chunk:
                    tags = cells.get(row.number, {}).get(_LABELS)
                    file.write(row.text if tags is None else _with_tags(row.text, tags))

    @classmethod
    def create(cls, path: Path, blocks: Iterable[Block], like: TableFile | None = None) -> None:
        with atomic_text(path) as file:
            for block in blocks:
                file.writelines(_line(row, block, path) for row in block.rows())

    def _records(self) -> Iterator[Row]:
        for number, line in enumerate(self.lines(), start=1):
            text = re.sub(rf"{_LABEL.pattern}\s*", "", line).strip()
            yield Row(number, [text, _LABEL.findall(line)], line)


def has_fasttext_lines(path: Path) -> bool:
    """Tell a fastText file by its start, since its suffix is .txt, .train or any other."""
    with suppress(OSError, ValueError):
        source = Source(path, None)
        start = next(source.byte_chunks(), b"").decode(source.encoding.codec, "replace")
        return bool(re.search(rf"(?m)^\ufeff?{_PREFIX}[^\s,;]+[ \t]| {_PREFIX}\S+\s*$", start))
    return False


def _line(row: Sequence[Any], block: Block, path: Path) -> str:
    texts = [cell for cell in row if isinstance(cell, str)]
    tags = [cell for cell in row if isinstance(cell, list)]
    if (len(row), len(texts), len(tags)) != (2, 1, 1) or _LABEL.search(texts[0]):
        raise ValueError(
            f"{path}: fastText's lines hold one text and its tags, but the data has "
            f"{listed(list(block.columns))}. Drop some, or save it as CSV."
        )
    return _with_tags(" ".join(texts[0].splitlines()), tags[0]) + "\n"


def _with_tags(line: str, tags: Sequence[str]) -> str:
    if spaced := next((tag for tag in tags if len(tag.split()) != 1), None):
        raise ValueError(f"fastText's lines cannot hold the tag {spaced!r}, which has a space.")
    line = re.sub(rf"{_LABEL.pattern}[ \t]?", lambda m: m[0] if m[1] in tags else "", line)
    old = list(_LABEL.finditer(line))
    words = [_PREFIX + tag for tag in tags if tag not in {match[1] for match in old}]
    if not old:
        return " ".join([*words, line])
    return " ".join([line[: old[-1].end()], *words]) + line[old[-1].end() :]
