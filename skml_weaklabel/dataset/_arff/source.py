"""From a path or an open file to lines of text."""

import bz2
import codecs
import gzip
import io
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, TypeAlias, TypeVar

from .errors import ArffError, ArffLimits

PathOrFile: TypeAlias = str | os.PathLike[str] | IO[Any]
Result = TypeVar("Result")

_CHUNK_BYTES = 2**19
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


class _NotUtf8(Exception):
    pass


class Source:
    """A file that can be read more than once, whatever its compression and encoding."""

    def __init__(self, file: PathOrFile, limits: ArffLimits) -> None:
        self.limits = limits
        self.encoding: str | None = None
        self.path: Path | None = None
        self._content: bytes | None = None
        if isinstance(file, str | os.PathLike):
            self.path = Path(file).expanduser()
            self.name = os.fspath(file)
            if self.path.exists() and not self.path.is_file():
                with self.path.open("rb") as pipe:
                    self._take(pipe)
        elif hasattr(file, "read"):
            name = getattr(file, "name", None)
            self.name = name if isinstance(name, str) and name else "<open file>"
            self.path = Path(self.name) if os.path.isfile(self.name) else None
            self._take(file)
        else:
            raise TypeError(f"Expected a path or an open file; got {type(file).__name__}.")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Put this file's name on the errors that have none."""
        try:
            yield
        except ArffError as error:
            error.file = error.file or self.name
            raise

    def parse(self, parser: Callable[[Iterator[list[str]]], Result]) -> Result:
        """Run ``parser`` over batches of lines, starting again as Latin-1 if UTF-8 fails."""
        with self.blamed():
            try:
                return parser(self._line_batches())
            except _NotUtf8:
                self.encoding = "latin-1"
                return parser(self._line_batches())

    def byte_chunks(self) -> Iterator[bytes]:
        with ExitStack() as stack:
            stream: Any = io.BytesIO(self._content or b"")
            if self._content is None and self.path:
                stream = stack.enter_context(self.path.open("rb"))
            magic = stream.read(3)
            stream.seek(0)
            if magic.startswith(b"\x1f\x8b"):
                stream = stack.enter_context(gzip.open(stream))
            elif magic == b"BZh":
                stream = stack.enter_context(bz2.open(stream))
            size = 0
            try:
                while chunk := stream.read(_CHUNK_BYTES):
                    size += len(chunk)
                    self.limits.enforce("decompressed_size", size)
                    yield chunk
            except (OSError, EOFError, zlib.error) as error:
                raise ArffError(f"the file is damaged or cut short ({error})") from error

    def text_chunks(self) -> Iterator[str]:
        """Yield the text as it is written, line ends and byte order mark included."""
        decoder, is_guess, line = None, False, 1
        try:
            for chunk in self.byte_chunks():
                if decoder is None:
                    declared = self.encoding or _evident_encoding(chunk)
                    self.encoding, is_guess = declared or "utf-8", declared is None
                    decoder = codecs.getincrementaldecoder(self.encoding)()
                text = decoder.decode(chunk)
                line += 0 if is_guess else text.count("\n")
                yield text
            if decoder is not None:
                yield decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            if is_guess:
                raise _NotUtf8 from error
            line += error.object[: error.start].decode(error.encoding, "ignore").count("\n")
            raise ArffError(f"the text is not valid {self.encoding}", line) from error

    def _line_batches(self) -> Iterator[list[str]]:
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        unfinished: list[str] = []
        count = 0
        for position, text in enumerate(self.text_chunks()):
            text = text if position else text.removeprefix("\ufeff")
            lines = _split_lines(newlines.decode(text))
            unfinished.append(lines[0])
            self.limits.enforce("line_length", sum(map(len, unfinished)), count + 1)
            if len(lines) > 1:
                lines[0] = "".join(unfinished)
                if len(text) > self.limits.line_length:
                    for number, line in enumerate(lines, start=count + 1):
                        self.limits.enforce("line_length", len(line), number)
                unfinished = [lines.pop()]
                count += len(lines)
                yield lines
        yield ["".join(unfinished)]

    def _take(self, file: IO[Any]) -> None:
        chunks, size = [], 0
        with self.blamed():
            try:
                while chunk := file.read(_CHUNK_BYTES):
                    if isinstance(chunk, str):
                        chunk, self.encoding = chunk.encode("utf-8"), "utf-8"
                    size += len(chunk)
                    self.limits.enforce("decompressed_size", size)
                    chunks.append(chunk)
            except UnicodeError as error:
                raise ArffError("cannot be decoded as opened; open it in binary mode") from error
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                raise ArffError(f"the file is damaged or cut short ({error})") from error
        self._content = b"".join(chunks)


def _split_lines(text: str) -> list[str]:
    """Do as ``text.split("\\n")``, which scans long lines several times more slowly than find."""
    lines, start = [], 0
    while (end := text.find("\n", start)) >= 0:
        lines.append(text[start:end])
        start = end + 1
    return [*lines, text[start:]]


def _evident_encoding(start: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if start.startswith(mark):
            return encoding
    # ARFF begins with an ASCII character, half of which is zero in UTF-16.
    if start[:2].count(0) == 1 and len(start) > 1:
        return "utf-16-be" if start[0] == 0 else "utf-16-le"
    return None
