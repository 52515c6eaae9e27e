"""JSON files with an object for each row: one in each line, or all in an array."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from ...._io.limits import FileLimits
from ...._io.source import chunks
from ...._io.text_files import atomic_text, without_compression_suffix
from ..._names import name_key
from ..block import Block, Edit, Row
from ..cells import extent
from .table import TableFile
from .text_table import TextTable

MOST_NESTING = 100
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')
_PUNCTUATION = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()
_ADVICE = "A table in JSON has an object, {...}, for each row: one in each line, or an array."


class _Record(NamedTuple):
    number: int
    #: What stands before the object, such as a line's end or a comma.
    gap: str
    #: The object as it is written. The file's last record has only a gap.
    text: str
    values: dict[str, Any]


class JsonTable(TextTable):
    needless = ("separator", "header_row", "sheet")
    holds_lists = True

    def _open(self) -> None:
        super()._open()
        first = next((line for line in self.lines() if not line.isspace()), "")
        self.is_array = False
        self._has_lines = self._is_row(first)
        if not self._has_lines:  # Then the whole text is held, so its size is limited.
            self.limits = self._source.limits = self.options.limits or FileLimits()
        self.enforce("cells", sum(text.count('":') for text in self._source.text_chunks()))
        # Any row may bring a new key, or spell one in another letter case.
        self._position_of: dict[str, int] = {}
        firsts: dict[str, tuple[int, str]] = {}
        for n_rows, record in enumerate(self._records()):
            for key in record.values:
                if key not in self._position_of:
                    position, _ = firsts.setdefault(name_key(key), (len(firsts), key))
                    self._position_of[key] = position
            self.enforce("attributes", len(firsts), record.number)
            self.enforce("cells", (self.n_lines - 1 if self._has_lines else n_rows) * len(firsts))
        if not firsts:
            raise self.error(f"the file is empty. {_ADVICE}")
        self.set_names([key for _, key in firsts.values()])

    def rows(self) -> Iterator[Row]:
        return filter(None, map(self._as_row, self._records()))

    def copy(self, output: Path, edit: Edit, chunk_rows: int) -> None:
        pairs = ((record, self._as_row(record)) for record in self._records())
        with atomic_text(output, self.encoding) as file:
            for chunk in chunks(pairs, chunk_rows, lambda pair: bool(pair[1])):
                changes = edit(Block.of_rows(self.names, [row for _, row in chunk if row]))
                between = self._gap_between([record for record, _ in chunk])
                position = 0
                for record, row in chunk:
                    cells: list[dict[str, Any]] = [{}]
                    if row:
                        cells = [changes.in_row(position), *changes.new_rows.get(position, [])]
                        position += 1
                    texts = (_edited(record.text, each) for each in cells)
                    file.write(record.gap + between.join(texts))

    @classmethod
    def create(cls, path: Path, blocks: Iterable[Block], like: TableFile | None = None) -> None:
        is_json = without_compression_suffix(path).suffix.lower() == ".json"
        is_array = is_json and isinstance(like, JsonTable) and like.is_array
        texts = (
            json.dumps(dict(zip(block.columns, row, strict=True)), ensure_ascii=False, default=str)
            for block in blocks
            for row in block.rows()
        )
        with atomic_text(path) as file:
            if is_array:
                file.write("[\n" + ",\n".join(map(_encodable, texts)) + "\n]\n")
            else:
                file.writelines(_encodable(text) + "\n" for text in texts)

    def _is_row(self, line: str) -> bool:
        """Tell whether a file's first line is a whole object, and not one around all rows."""
        if not (line.lstrip().startswith("{") and line.rstrip().endswith("}")):
            return False
        values, _ = self._object_at(line, line.index("{"), 1)
        if values and all(isinstance(cell, dict) for cell in values.values()) and self.n_lines <= 2:
            raise self.error(
                "each value here is an object, as when a whole column is saved as one. "
                "Save an object for each row, as with to_json(orient='records').",
                1,
            )
        return self.n_lines > 2 or self._key_of_rows(values) is None

    def _key_of_rows(self, values: dict[str, Any]) -> str | None:
        """Return the key under which an object holds the whole table, if it does."""
        if not set(map(name_key, values)).isdisjoint(map(name_key, self.expected)):
            return None
        arrays = [
            key
            for key, value in values.items()
            if isinstance(value, list) and value and all(isinstance(each, dict) for each in value)
        ]
        return arrays[0] if len(arrays) == 1 else None

    def _records(self) -> Iterator[_Record]:
        return self._records_in_lines() if self._has_lines else self._records_in_whole()

    def _records_in_lines(self) -> Iterator[_Record]:
        gap, number = "", 0
        for number, line in enumerate(self.lines(), start=1):
            start = len(line) - len(line.lstrip())
            if start == len(line):
                gap += line
                continue
            values, end = self._object_at(line, start, number)
            if line[end:].strip():
                raise self.error(f"this line goes on after its object. {_ADVICE}", number)
            yield _Record(number, gap + line[:start], line[start:end], values)
            gap = line[end:]
        yield _Record(number, gap, "", {})

    def _records_in_whole(self) -> Iterator[_Record]:
        text = "".join(self._source.text_chunks())
        start = _next_token(text, 0)
        is_wrapped = False
        if text.startswith("{", start):
            values, end = self._object_at(text, start, 1 + text.count("\n", 0, start))
            if not text[end:].strip() and (key := self._key_of_rows(values)) is not None:
                start, is_wrapped = dict(_value_spans(text))[key][0], True
        self.is_array = text.startswith("[", start)
        end, start, number = 0, _next_token(text, start + self.is_array), 1
        while start < len(text) and not (self.is_array and text[start] == "]"):
            number += text.count("\n", end, start)
            values, stop = self._object_at(text, start, number)
            yield _Record(number, text[end:start], text[start:stop], values)
            number += text.count("\n", start, stop)
            end, start = stop, _next_token(text, stop)
        if self.is_array and not is_wrapped and text[start:].strip() != "]":
            cause = "goes on after its array" if text[start:] else "is cut short"
            raise self.error(f"the file {cause}. {_ADVICE}", number + text.count("\n", end, start))
        yield _Record(number, text[end:], "", {})

    def _object_at(self, text: str, start: int, number: int) -> tuple[dict[str, Any], int]:
        too_deep = f"past the limit of {MOST_NESTING} on nesting. Flatten it."
        try:
            values, end = _DECODER.raw_decode(text, start)
        except RecursionError:
            raise self.error(too_deep, number) from None
        except ValueError as error:
            cause = getattr(error, "msg", "a number is too long")
            stop = len(text[: getattr(error, "pos", start)].rstrip())
            number += text.count("\n", start, stop)
            raise self.error(f"this is not valid JSON ({cause}). {_ADVICE}", number) from None
        if not isinstance(values, dict):
            raise self.error(f"this is not an object. {_ADVICE}", number)
        if text.count("[", start, end) + text.count("{", start, end) > MOST_NESTING:
            brackets = re.finditer(r"[][{}]", _STRING.sub("", text[start:end]))
            depths = accumulate(1 if found.group() in "[{" else -1 for found in brackets)
            if any(depth > MOST_NESTING for depth in depths):
                raise self.error(too_deep, number)
        return values, end

    def _as_row(self, record: _Record) -> Row | None:
        values = {self._position_of[key]: value for key, value in record.values.items()}
        if len(values) < len(record.values):
            raise self.error("two keys differ only in letter case. Rename one.", record.number)
        cells = [values.get(i) for i in range(len(self.names))]
        return Row(record.number, cells) if extent(cells) else None

    def _gap_between(self, records: Sequence[_Record]) -> str:
        """Return what the file has between two rows, for a row that is added."""
        gap = next((record.gap for record in records[1:] if record.text), "")
        if self.is_array:
            return gap or ", "
        return "\r\n" if "\r\n" in gap else "\n"


def _edited(text: str, changes: dict[str, Any]) -> str:
    for name, value in changes.items():
        spans = dict(_value_spans(text))
        is_compact = not re.search(r'":\s', text)
        comma, colon = (",", ":") if is_compact else (", ", ": ")
        written = json.dumps(value, ensure_ascii=text.isascii(), separators=(comma, colon))
        own = [span for key, span in spans.items() if name_key(key) == name_key(name)]
        if own:
            start, end = own[0]
        else:
            start = end = max(end for _, end in spans.values())
            indent = text[1 : _next_token(text, 1)]
            written = (
                ("," + indent if "\n" in indent else comma) + json.dumps(name) + colon + written
            )
        text = text[:start] + _encodable(written) + text[end:]
    return text


def _encodable(text: str) -> str:
    """Write half of an emoji as the escape that it was read from."""
    return text.encode("utf-8", "backslashreplace").decode()


def _next_token(text: str, position: int) -> int:
    match = _PUNCTUATION.match(text, position)
    return match.end() if match else position


def _value_spans(text: str) -> Iterator[tuple[str, tuple[int, int]]]:
    """Yield each key of a valid object, with where its value starts and ends."""
    position = _next_token(text, text.index("{") + 1)
    while text[position] != "}":
        key, end = _DECODER.raw_decode(text, position)
        start = _next_token(text, end)
        _, end = _DECODER.raw_decode(text, start)
        yield key, (start, end)
        position = _next_token(text, end)
