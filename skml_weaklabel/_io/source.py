"""From a path or an open file to lines of text."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any, TypeAlias, TypeVar

from .._core.messages import with_options
from .errors import FileError
from .limits import FileLimits
from .text_files import Encoding, find_encoding
from .writing import is_stream

PathOrFile: TypeAlias = str | os.PathLike[str] | IO[Any]
_Item = TypeVar("_Item")

_CHUNK_BYTES = 2**19
_DECOMPRESSORS: dict[bytes, Any] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
# What a decompressor raises for bytes that are damaged or cut short.
_DECOMPRESSION_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError)


class Source:
    """A file that can be read more than once, whatever its compression and encoding."""

    def __init__(
        self, file: PathOrFile, limits: FileLimits | None, encoding: str | None = None
    ) -> None:
        self.limits = limits or FileLimits()
        self.stated_encoding = encoding
        self._encoding: Encoding | None = None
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
        except FileError as error:
            if error.file:
                raise
            named = FileError(error.cause, error.line, self.name)
            raise named.with_traceback(error.__traceback__) from error.__cause__

    @property
    def encoding(self) -> Encoding:
        if self._encoding is None:
            self._encoding = find_encoding(self.byte_chunks(), self.name, self.stated_encoding)
        return self._encoding

    def byte_chunks(self) -> Iterator[bytes]:
        path = self.path if self._content is None else None
        file = path.open("rb") if path else io.BytesIO(self._content or b"")
        with file, _decompressed(file) as stream:
            size = 0
            try:
                while chunk := stream.read(_CHUNK_BYTES):
                    size += len(chunk)
                    self.limits.enforce("decompressed_size", size)
                    yield chunk
            except _DECOMPRESSION_ERRORS as error:
                raise _damaged(error) from error

    def text_chunks(self) -> Iterator[str]:
        """Yield the text with its own line ends, and without a byte order mark."""
        numbered: Iterator[tuple[int, bytes]] = enumerate(self.byte_chunks())
        line = 1
        if self._encoding is None and self.stated_encoding is None:
            # Finding the encoding is a pass of its own, which plain ASCII does not need.
            for position, chunk in numbered:
                if not chunk.isascii() or b"\0" in chunk:
                    numbered = chain([(position, chunk)], numbered)
                    break
                line += chunk.count(b"\n")
                yield chunk.decode("ascii")
            else:
                self._encoding = Encoding()
        codec = self.encoding.codec
        decoder = codecs.getincrementaldecoder(codec)()
        try:
            for position, chunk in numbered:
                text = decoder.decode(chunk if position else chunk.removeprefix(self.encoding.mark))
                line += text.count("\n")
                yield text
            yield decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            line += error.object[: error.start].decode(codec, "ignore").count("\n")
            nearby = error.object[max(0, error.start - 20) : error.end + 20]
            cause = f"the text is not valid {codec} near {nearby.decode(codec, 'replace')!r}; "
            advice = "mend that place, or state the encoding, such as `encoding='cp1252'`"
            raise FileError(cause + with_options(advice), line) from error

    def lines(self) -> Iterator[str]:
        """Yield each line with its ending."""
        unfinished: list[str] = []
        count = 0
        for text in self.text_chunks():
            unfinished.append(text)
            if "\n" in text or "\r" in text:
                # The last line may go on in the next chunk, if only with the \n of its \r\n.
                *lines, last = io.StringIO("".join(unfinished), newline="").readlines()
                unfinished = [last]
                count += len(lines)
                yield from lines
            self.limits.enforce("line_length", sum(map(len, unfinished)), count + 1)
        yield from io.StringIO("".join(unfinished), newline="")

    def written_lines(self) -> Iterator[tuple[str, str]]:
        """Yield each line and its ending apart, for a copy that changes neither."""
        for line in self.lines():
            text = line.rstrip("\r\n")
            yield text, line[len(text) :]

    def line_batches(self) -> Iterator[list[str]]:
        """Yield lists of lines without their endings, which is faster."""
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        unfinished: list[str] = []
        count = 0
        for text in self.text_chunks():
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
        parts, size = [], 0
        with self.blamed():
            try:
                while chunk := file.read(_CHUNK_BYTES):
                    if isinstance(chunk, str):
                        chunk, self.stated_encoding = chunk.encode("utf-8"), "utf-8"
                    size += len(chunk)
                    self.limits.enforce("decompressed_size", size)
                    parts.append(chunk)
            except UnicodeError as error:
                raise FileError("cannot be decoded as opened; open it in binary mode") from error
            except (EOFError, zlib.error, gzip.BadGzipFile, lzma.LZMAError) as error:
                raise _damaged(error) from error
        self._content = b"".join(parts)


def require_regular_file(path: Path) -> None:
    """Refuse a pipe, for a caller that opens the file more than once."""
    if is_stream(path):
        raise ValueError(f"{path} is read twice, so it must be a regular file, not a pipe.")


def chunks(
    items: Iterable[_Item], size: int, counts: Callable[[_Item], bool] = lambda item: True
) -> Iterator[list[_Item]]:
    """Yield the items in lists that each hold ``size`` which count, and at least one list."""
    chunk: list[_Item] = []
    n_counted = 0
    for item in items:
        if counts(item):
            if n_counted == size:
                yield chunk
                chunk, n_counted = [], 0
            n_counted += 1
        chunk.append(item)
    yield chunk


def _decompressed(file: IO[bytes]) -> IO[bytes]:
    """Return a seekable file's content. Its first bytes tell the compression, not its name."""
    start = file.read(8)
    file.seek(0)
    for magic, decompressor in _DECOMPRESSORS.items():
        if start.startswith(magic):
            return decompressor(file)
    return file


def _damaged(error: Exception) -> FileError:
    return FileError(f"the file is damaged or cut short ({error}); copy or export it again")


def _split_lines(text: str) -> list[str]:
    """Do as ``text.split("\\n")``, which scans long lines several times more slowly than find."""
    lines, start = [], 0
    while (end := text.find("\n", start)) >= 0:
        lines.append(text[start:end])
        start = end + 1
    return [*lines, text[start:]]
