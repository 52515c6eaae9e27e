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
from pathlib import Path
from typing import IO, Any, TypeAlias, TypeVar

from .errors import FileError
from .limits import FileLimits
from .text_check import TextCheck
from .text_files import DETECTED_BYTES, Encoding, detect_encoding, named_encoding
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
    """A file that can be read more than once, whatever its compression and encoding.

    The whole file is measured in constant memory before a reader gets any of it. So one that is
    past a limit is refused before the reader has spent time or memory on it.
    """

    def __init__(
        self, file: PathOrFile, limits: FileLimits | None, encoding: str | None = None
    ) -> None:
        self.limits = limits or FileLimits()
        self.stated_encoding = encoding
        self._encoding: Encoding | None = None
        self._is_measured = False
        self._n_lines: int | None = None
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
        """The stated encoding, or else the detected one. Its ``codec`` is the name."""
        if self._encoding is None:
            with self.blamed(), self._opened() as stream, _reporting_damage():
                # Up to a line's end, so that no character is cut in two.
                start = stream.read(DETECTED_BYTES) + stream.readline(_CHUNK_BYTES)
            stated = self.stated_encoding
            self._encoding = (
                detect_encoding(start) if stated is None else named_encoding(stated, start)
            )
        return self._encoding

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        """Yield the unpacked bytes as a stream. If they should be text, ``check_text`` first."""
        self._check_size()
        with self._opened() as stream:
            yield stream

    def stored_bytes(self) -> bytes:
        """Return the whole file as it is stored, and so perhaps compressed."""
        self._check_size()
        return (
            self.path.read_bytes() if self._content is None and self.path else self._content or b""
        )

    def byte_chunks(self) -> Iterator[bytes]:
        self._check_size()
        return self._counted_chunks()

    def check_text(self) -> int:
        """Refuse text that is past a limit, cannot be decoded or holds a NUL. Count its lines."""
        if self._n_lines is None:
            with self.blamed():
                self._n_lines = self._checked_line_count()
        return self._n_lines

    def text_chunks(self) -> Iterator[str]:
        """Yield the text with its own line ends, and without a byte order mark."""
        self.check_text()
        return self._decoded_chunks()

    def lines(self) -> Iterator[str]:
        """Yield each line with its ending."""
        unfinished: list[str] = []
        for text in self.text_chunks():
            unfinished.append(text)
            if "\n" in text or "\r" in text:
                # The last line may go on in the next chunk, if only with the \n of its \r\n.
                *lines, last = io.StringIO("".join(unfinished), newline="").readlines()
                unfinished = [last]
                yield from lines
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
        for text in self.text_chunks():
            lines = _split_lines(newlines.decode(text))
            unfinished.append(lines[0])
            if len(lines) > 1:
                lines[0] = "".join(unfinished)
                unfinished = [lines.pop()]
                yield lines
        yield ["".join(unfinished)]

    @contextmanager
    def _opened(self) -> Iterator[IO[bytes]]:
        path = self.path if self._content is None else None
        file = path.open("rb") if path else io.BytesIO(self._content or b"")
        with file, _decompressed(file) as stream:
            if stream is file:
                self.limits.enforce("decompressed_size", file.seek(0, os.SEEK_END))
                self._is_measured = True
                file.seek(0)
            yield stream

    def _check_size(self) -> None:
        with self.blamed():
            for _ in self._counted_chunks():
                if self._is_measured:
                    return

    def _counted_chunks(self) -> Iterator[bytes]:
        size = 0
        with self._opened() as stream, _reporting_damage():
            while chunk := stream.read(_CHUNK_BYTES):
                size += len(chunk)
                self.limits.enforce("decompressed_size", size)
                yield chunk
        self._is_measured = True

    def _decoded_chunks(self) -> Iterator[str]:
        decoder = codecs.getincrementaldecoder(self.encoding.codec)()
        for position, chunk in enumerate(self._counted_chunks()):
            yield decoder.decode(chunk if position else chunk.removeprefix(self.encoding.mark))
        yield decoder.decode(b"", final=True)

    def _checked_line_count(self) -> int:
        check = TextCheck(self.limits)
        try:
            for text in self._decoded_chunks():
                check.feed(text)
        except UnicodeDecodeError as error:
            raise check.undecodable(error, self.encoding.codec) from error
        return check.line

    def _take(self, file: IO[Any]) -> None:
        content = io.BytesIO()
        with self.blamed():
            try:
                while chunk := file.read(_CHUNK_BYTES):
                    if isinstance(chunk, str):
                        chunk, self.stated_encoding = chunk.encode("utf-8"), "utf-8"
                    content.write(chunk)
                    self.limits.enforce("decompressed_size", content.tell())
            except UnicodeError as error:
                raise FileError("cannot be decoded as opened; open it in binary mode") from error
            except (EOFError, zlib.error, gzip.BadGzipFile, lzma.LZMAError) as error:
                raise _damaged(error) from error
        self._content = content.getvalue()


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


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except _DECOMPRESSION_ERRORS as error:
        raise _damaged(error) from error


def _damaged(error: Exception) -> FileError:
    return FileError(f"the file is damaged or cut short ({error}); copy or export it again")


def _split_lines(text: str) -> list[str]:
    """Do as ``text.split("\\n")``, which scans long lines several times more slowly than find."""
    lines, start = [], 0
    while (end := text.find("\n", start)) >= 0:
        lines.append(text[start:end])
        start = end + 1
    return [*lines, text[start:]]
