"""From the lines of a LibSVM file to labels and features, a chunk at a time."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from ..._io.errors import FileError, shown
from ..._io.source import Source, chunks
from .index_check import require_low_indices

_COUNTS = re.compile(r"\s*([0-9]{1,18})\s+([0-9]{1,18})\s+([0-9]{1,18})\s*(#.*)?")
# scikit-learn writes a row with no label and no feature so, though it skips one when reading.
_EMPTY_ROW = " "
_PADDED_ROW = re.compile(r"[0-9]:[^\s:]++ +$")
_LABELS = re.compile(r"[ \t]*([^\s:,#]++(?:[ \t]*,[ \t]*[^\s:,#]++)*+)(?![:,])")


@dataclass(frozen=True)
class LineOfCounts:
    """The first line of an extreme-classification file."""

    rows: int
    features: int
    labels: int


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    text: str
    ending: str
    is_row: bool

    def parts(self) -> tuple[str, str]:
        """Return the labels without any spaces, and all that follows them."""
        if found := _LABELS.match(self.text):
            return "".join(found[1].split()), self.text[found.end() :]
        return "", self.text


@dataclass(frozen=True)
class Chunk:
    #: Comments and the line of counts included.
    lines: list[Line]
    #: Each column is the feature of that index, so the first is empty if the file counts from 1.
    X: sparse.csr_matrix
    labels: list[list[int]]


@dataclass
class LibsvmReader:
    source: Source
    #: Known once the first chunk is read; None for a file without that line.
    counts: LineOfCounts | None = field(default=None, init=False)

    def chunks(self, size: int) -> Iterator[Chunk]:
        """Yield up to ``size`` rows at a time, and at least one."""
        with self.source.blamed():
            self.source.limits.enforce("rows", self.source.check_text() - 1)
            require_low_indices(self.source)
            n_rows = 0
            for lines in chunks(self._lines(), size, lambda line: line.is_row):
                n_rows += sum(line.is_row for line in lines)
                if not n_rows:
                    raise FileError("the file has no rows")
                yield self._chunk(lines)
            if self.counts and self.counts.rows != n_rows:
                raise FileError(
                    f"the line of counts says {self.counts.rows:,} rows, but {n_rows:,} follow; "
                    "copy the file again if it is cut short, or else correct the count"
                )

    def _lines(self) -> Iterator[Line]:
        is_first, n_rows, limits = True, 0, self.source.limits
        # scikit-learn puts no space after a feature, so where lines have one, a space is no row.
        is_padded = False
        for number, (text, ending) in enumerate(self.source.written_lines(), start=1):
            is_row = text.lstrip()[:1] not in ("", "#")
            if is_row and is_first:
                is_first = False
                if found := _COUNTS.fullmatch(text):
                    self.counts, is_row = LineOfCounts(*map(int, found.groups()[:3])), False
                    limits.enforce("attributes", self.counts.features + self.counts.labels, number)
            if text == _EMPTY_ROW and ending:
                is_row = n_rows < self.counts.rows if self.counts else not is_padded
            elif text.endswith(" ") and is_row and not is_padded:
                is_padded = bool(_PADDED_ROW.search(text))
            if len(text) > limits.attributes:
                values = text.partition("#")[0]
                limits.enforce("attributes", values.count(":") + values.count(","), number)
            n_rows += is_row
            yield Line(number, text, ending, is_row)

    def _chunk(self, lines: list[Line]) -> Chunk:
        rows = [line for line in lines if line.is_row]
        try:
            return Chunk(lines, *self._parse(rows))
        except FileError:
            # scikit-learn does not say which line is at fault, so try them one by one.
            for row in rows:
                try:
                    self._parse([row])
                except FileError as error:
                    raise FileError(error.cause, row.number) from None
            raise

    def _parse(self, rows: list[Line]) -> tuple[sparse.csr_matrix, list[list[int]]]:
        from sklearn.datasets import load_svmlight_file  # Slow, and no other format needs it.

        # An empty row borrows a label, which keeps its place.
        text = "\n".join("0" if row.text == _EMPTY_ROW else " ".join(row.parts()) for row in rows)
        try:
            X, labels = load_svmlight_file(
                io.BytesIO(text.encode()), multilabel=True, zero_based=True
            )
        except (ValueError, OverflowError, IndexError) as error:
            raise FileError(
                f"{shown(rows[0].text)} is not a LibSVM row ({shown(error)}); write labels, then "
                "index:value pairs in rising order, as in '0,2 1:0.5 7:1'"
            ) from error
        X = sparse.csr_matrix(X)
        labels = [
            () if row.text == _EMPTY_ROW else own for row, own in zip(rows, labels, strict=True)
        ]
        self.source.limits.enforce("attributes", X.shape[1])
        numbers = np.array([label for row in labels for label in row])
        if (wrong := ~(abs(numbers) < 2**53) | (numbers != numbers.round())).any():
            raise FileError(f"the label {numbers[wrong][0]:g} is not a whole number")
        if np.isinf(X.data).any():
            raise FileError("a feature's value is infinite; write nan for a missing one")
        if self.counts:
            _require_below(X.indices, self.counts.features, "feature")
            _require_below(numbers, self.counts.labels, "label")
        return X, [sorted(set(map(int, row))) for row in labels]


def _require_below(indices: np.ndarray, count: int, kind: str) -> None:
    if (wrong := (indices < 0) | (indices >= count)).any():
        raise FileError(
            f"the {kind} {int(indices[wrong][0])} is not in 0 to {count - 1}, as the line of "
            "counts requires; correct that line, or remove it"
        )
