"""JSON Lines files: one object in each line."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

from ..._io.source import chunks
from ..._io.text_files import atomic_text
from .._options import FileOptions
from .table import MOST_NESTING, Edit, Row, changes_by_row, extent, name_key
from .text_table import TextTable

_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')
_PUNCTUATION = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class JsonLinesTable(TextTable):
    needless = ("separator", "header_row", "sheet")
    holds_lists = True

    def __init__(self, path: Path, expected: Sequence[str], options: FileOptions) -> None:
        super().__init__(path, expected, options)
        # Any line may bring a new key, or spell one in another letter case.
        self._position_of: dict[str, int] = {}
        firsts: dict[str, tuple[int, str]] = {}
        for number, line in enumerate(self.lines(), start=1):
            record = self._parse(line, number)
            if number == 1 and record and all(isinstance(cell, dict) for cell in record.values()):
                raise self.error(
                    "each value here is an object, as when a whole column is saved as one. "
                    "Save a row in each line, as with to_json(orient='records', lines=True).",
                    number,
                )
            for key in record:
                if key not in self._position_of:
                    position, _ = firsts.setdefault(name_key(key), (len(firsts), key))
                    self._position_of[key] = position
            self.enforce("attributes", len(firsts), number)
        if not firsts:
            raise self.error("the file is empty. It needs a JSON object in each line.")
        self.set_names([key for _, key in firsts.values()])

    def rows(self) -> Iterator[Row]:
        return (row for row in self._records() if extent(row.cells))

    def copy(self, output: Path, edit: Edit, chunk_rows: int) -> None:
        with atomic_text(output, self.encoding) as file:
            for chunk in chunks(self._records(), chunk_rows):
                rows = [row for row in chunk if extent(row.cells)]
                changes = changes_by_row(edit(rows), rows)
                file.writelines(
                    self._edited(row.text, changes.get(row.number, {})) for row in chunk
                )

    @classmethod
    def create(cls, path: Path, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        with atomic_text(path) as file:
            for row in rows:
                record = dict(zip(names, row, strict=True))
                file.write(json.dumps(record, ensure_ascii=False, default=str) + "\n")

    def _records(self) -> Iterator[Row]:
        for number, line in enumerate(self.lines(), start=1):
            record = self._parse(line, number)
            values = {self._position_of[key]: value for key, value in record.items()}
            if len(values) < len(record):
                raise self.error("two keys differ only in letter case. Rename one.", number)
            yield Row(number, [values.get(i) for i in range(len(self.names))], line)

    def _parse(self, line: str, number: int) -> dict[str, Any]:
        if line.isspace():
            return {}
        if line.count("[") + line.count("{") > MOST_NESTING:
            brackets = re.finditer(r"[][{}]", _STRING.sub("", line))
            depths = accumulate(1 if found.group() in "[{" else -1 for found in brackets)
            if any(depth > MOST_NESTING for depth in depths):
                raise self.error(
                    f"past the limit of {MOST_NESTING} on nesting. Flatten it.", number
                )
        advice = "JSON Lines has one whole object, {...}, in each line."
        try:
            record = json.loads(line)
        except ValueError as error:
            cause = getattr(error, "msg", "a number is too long")
            raise self.error(f"this line is not valid JSON ({cause}). {advice}", number) from None
        if not isinstance(record, dict):
            raise self.error(f"this is not an object. {advice}", number)
        return record

    def _edited(self, line: str, changes: dict[str, Any]) -> str:
        for name, value in changes.items():
            spans = dict(_value_spans(line))
            is_compact = not re.search(r'":\s', line)
            comma, colon = (",", ":") if is_compact else (", ", ": ")
            text = json.dumps(value, ensure_ascii=line.isascii(), separators=(comma, colon))
            own = [span for key, span in spans.items() if name_key(key) == name_key(name)]
            if own:
                start, end = own[0]
            else:
                start = end = max(end for _, end in spans.values())
                text = comma + json.dumps(name) + colon + text
            line = line[:start] + text + line[end:]
        return line


def _value_spans(line: str) -> Iterator[tuple[str, tuple[int, int]]]:
    """Yield each key of a valid object, with where its value starts and ends."""

    def next_token(position: int) -> int:
        match = _PUNCTUATION.match(line, position)
        return match.end() if match else position

    position = next_token(line.index("{") + 1)
    while line[position] != "}":
        key, end = _DECODER.raw_decode(line, position)
        start = next_token(end)
        _, end = _DECODER.raw_decode(line, start)
        yield key, (start, end)
        position = next_token(end)
