"""Opening files that may be compressed, and turning their bytes into text and back."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

import chardet

from .._core.notices import warn
from .writing import atomic_file

COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz")
#: What a decompressor raises for bytes that are damaged or cut short.
DECOMPRESSION_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError)

_DECOMPRESSORS: dict[bytes, Any] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
# A short text fits dozens of one-byte encodings, so the detector is offered only the commonest.
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_WESTERN = ("cp1252", "iso8859-1")
_CHUNK_BYTES = 2**19
_BLOCK_BYTES = 256
_SAMPLE_BYTES = 2**18
# How far to read on for more evidence, once a byte that is not ASCII has been met.
_FURTHER_BYTES = 2**26


@dataclass(frozen=True)
class Encoding:
    """How a file spells its text: all that is needed to write another file the same way."""

    #: A Python codec that neither adds nor removes a byte order mark.
    codec: str = "utf-8"
    #: The byte order mark that the file begins with, if any.
    mark: bytes = b""


def without_compression_suffix(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in COMPRESSION_SUFFIXES else path


def decompressed(file: IO[bytes]) -> IO[bytes]:
    """Return a seekable file's content. Its first bytes tell the compression, not its name."""
    start = file.read(8)
    file.seek(0)
    for magic, decompressor in _DECOMPRESSORS.items():
        if start.startswith(magic):
            return decompressor(file)
    return file


class _Content(io.RawIOBase):
    """Reads a decompressor, and blames the file for its errors."""

    def __init__(self, stream: Any, path: Path) -> None:
        self._stream, self._path = stream, path

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return self._stream.readinto(buffer)
        except DECOMPRESSION_ERRORS as error:
            raise ValueError(
                f"{self._path} is damaged or cut short ({error}). Copy or export it again."
            ) from error


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Yield the content of a plain, gzip, bzip2 or xz file, to be read from start to end."""
    with path.open("rb") as file:
        if not file.seekable():
            raise ValueError(f"{path} is read twice, so it must be a regular file, not a pipe.")
        with decompressed(file) as stream:
            yield stream if stream is file else io.BufferedReader(_Content(stream, path))


def file_encoding(path: Path, encoding: str | None = None) -> Encoding:
    """Return the encoding of a file, in constant memory. A stated ``encoding`` wins."""
    with open_bytes(path) as file:
        return find_encoding(iter(partial(file.read, _CHUNK_BYTES), b""), str(path), encoding)


def find_encoding(chunks: Iterable[bytes], name: str, encoding: str | None = None) -> Encoding:
    """Do as ``file_encoding`` for the content of the file called ``name``."""
    if encoding is not None:
        return _with_mark(_text_codec(encoding), next(iter(chunks), b""))
    sample = _sample(chunks)
    found = chardet.detect(
        sample,
        max_bytes=_SAMPLE_BYTES,
        include_encodings=_UNICODE + _WESTERN,
        prefer_superset=True,
    )
    # The detector names no encoding for text with many control characters.
    codec = _text_codec(found["encoding"] or "utf-8")
    if codec in _WESTERN:
        word = re.search(rb"\w{0,20}[\x80-\xff][\w\x80-\xff]{0,20}", sample)
        if word is None:
            # Plain ASCII is UTF-8 as well, in which a copy can hold any tag.
            return Encoding()
        warn(
            f"{name} is not UTF-8, so it is read as Western European text ({codec}), which gives "
            f"{word.group().decode(codec, 'replace')!r}. If that is wrong, state the encoding, "
            "such as encoding='cp1250'."
        )
    return _with_mark(codec, sample)


@contextmanager
def open_text(path: Path, encoding: Encoding) -> Iterator[IO[str]]:
    """Yield a file's text as a stream, with its own line ends and no byte order mark."""
    with open_bytes(path) as file:
        file.read(len(encoding.mark))
        try:
            yield io.TextIOWrapper(file, encoding.codec, newline="")
        except UnicodeDecodeError as error:
            raise ValueError(f"{path}: {undecodable(error, encoding)}.") from error


def undecodable(error: UnicodeDecodeError, encoding: Encoding) -> str:
    """Say where decoding failed, and what to do."""
    nearby = error.object[max(0, error.start - 20) : error.end + 20]
    shown = nearby.decode(encoding.codec, "replace")
    return (
        f"the text is not valid {encoding.codec} near {shown!r}; "
        "mend that place, or state the encoding, such as encoding='cp1252'"
    )


@contextmanager
def compressing(file: IO[bytes], path: Path) -> Iterator[IO[bytes]]:
    """Yield a stream into ``file`` that compresses as the suffix of ``path`` asks."""
    with ExitStack() as stack:
        stream: Any = file
        match path.suffix.lower():
            case ".gz":  # With no name or time inside, equal content gives equal files.
                stream = stack.enter_context(gzip.GzipFile("", "wb", 6, file, mtime=0))
            case ".bz2":
                stream = stack.enter_context(bz2.open(file, "wb"))
            case ".xz":
                stream = stack.enter_context(lzma.open(file, "wb"))
        yield stream


@contextmanager
def atomic_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Yield a file, compressed as its suffix asks, that replaces ``path`` only on success."""
    with atomic_file(path) as file, compressing(file, path) as stream:
        yield stream


@contextmanager
def atomic_text(path: Path, encoding: Encoding | None = None) -> Iterator[IO[str]]:
    """Do as ``atomic_bytes`` for text, by default UTF-8. Line ends are written as given."""
    with atomic_bytes(path) as file, encoded(file, path, encoding or Encoding()) as text:
        yield text


@contextmanager
def encoded(file: IO[bytes], path: Path, encoding: Encoding) -> Iterator[IO[str]]:
    """Yield a text stream into ``file``, which stays open. Errors name ``path``."""
    file.write(encoding.mark)
    text = io.TextIOWrapper(file, encoding.codec, newline="")
    try:
        yield text
    except UnicodeEncodeError as error:
        if encoding.codec.startswith("utf"):  # Half a surrogate pair, which no encoding holds.
            raise
        raise ValueError(
            f"{path} would be {encoding.codec} text, like the input, and that cannot hold "
            f"{error.object[error.start : error.end]!r}. Save the input as UTF-8."
        ) from error
    finally:
        text.detach()


def _sample(chunks: Iterable[bytes]) -> bytes:
    """Return a file's start, and its first blocks that are not ASCII, however late they come."""
    sample, further, has_evidence = bytearray(), 0, False
    for chunk in chunks:
        further += len(chunk) if has_evidence else 0
        if further > _FURTHER_BYTES:
            break
        has_evidence = has_evidence or not chunk.isascii() or b"\0" in chunk
        if sample and chunk.isascii():
            continue
        for start in range(0, len(chunk), _BLOCK_BYTES):
            block = chunk[start : start + _BLOCK_BYTES]
            if not (sample and block.isascii()):
                sample += block
        if len(sample) > _SAMPLE_BYTES:
            break
    return bytes(sample)


def _text_codec(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, TypeError, UnicodeError) as error:
        raise ValueError(
            f"encoding={name!r} is not a text encoding. Give one such as 'utf-8' or 'cp1252'."
        ) from error
    return codecs.lookup(name).name


def _with_mark(codec: str, start: bytes) -> Encoding:
    """Part the byte order mark from the codec, so that writing keeps both as they were."""
    codec = codec.removesuffix("-sig")
    if codec in ("utf-16", "utf-32"):
        codec += "-be" if start.startswith("\ufeff".encode(f"{codec}-be")) else "-le"
    mark = "\ufeff".encode(codec, "ignore")
    return Encoding(codec, mark if start.startswith(mark) else b"")
