"""Finding a file's text encoding, and writing text in the same encoding and compression."""

import bz2
import codecs
import gzip
import io
import lzma
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

import chardet

from .._core.messages import Message, Option, with_options
from .._core.notices import warn
from .writing import atomic_file

_COMPRESSORS: dict[str, Callable[..., Any]] = {
    # With no name or time inside, equal content gives equal files.
    ".gz": lambda file: gzip.GzipFile("", "wb", 6, file, mtime=0),
    ".bz2": partial(bz2.BZ2File, mode="wb"),
    ".xz": partial(lzma.LZMAFile, mode="wb"),
}
COMPRESSION_SUFFIXES = tuple(_COMPRESSORS)
# A short text fits dozens of one-byte encodings, so the detector is offered only the commonest.
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_WESTERN = ("cp1252", "iso8859-1")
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


def find_encoding(chunks: Iterable[bytes], name: str, encoding: str | None = None) -> Encoding:
    """Return the encoding of the file called ``name``, in constant memory. A stated one wins."""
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
            f"{name} is not UTF-8, so it is read as Western European text ({codec}), "
            f"which gives {word.group().decode(codec, 'replace')!r}. If that is wrong, "
            + with_options("state the encoding, such as `encoding='cp1250'`.")
        )
    return _with_mark(codec, sample)


@contextmanager
def atomic_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Yield a file, compressed as its suffix asks, that replaces ``path`` only on success."""
    compressor = _COMPRESSORS.get(path.suffix.lower(), nullcontext)
    with atomic_file(path) as file, compressor(file) as stream:
        yield stream


@contextmanager
def atomic_text(path: Path, encoding: Encoding | None = None) -> Iterator[IO[str]]:
    """Do as ``atomic_bytes`` for text, by default UTF-8. Line ends are written as given."""
    encoding = encoding or Encoding()
    with atomic_bytes(path) as file:
        file.write(encoding.mark)
        text = io.TextIOWrapper(file, encoding.codec, newline="")
        try:
            yield text
        except UnicodeEncodeError as error:
            if encoding.codec.startswith("utf"):  # No encoding holds half a surrogate pair.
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
        fault = " is not a text encoding. Give one such as 'utf-8' or 'cp1252'."
        raise ValueError(Message(Option("encoding", repr(name)), fault)) from error
    return codecs.lookup(name).name


def _with_mark(codec: str, start: bytes) -> Encoding:
    """Part the byte order mark from the codec, so that writing keeps both as they were."""
    codec = codec.removesuffix("-sig")
    if codec in ("utf-16", "utf-32"):
        codec += "-be" if start.startswith("\ufeff".encode(f"{codec}-be")) else "-le"
    mark = "\ufeff".encode(codec, "ignore")
    return Encoding(codec, mark if start.startswith(mark) else b"")
