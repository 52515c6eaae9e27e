"""Finding a file's text encoding, and writing text in the same encoding and compression."""

import bz2
import codecs
import gzip
import io
import lzma
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

import chardet

from .._core.messages import Message, Option, with_options
from .writing import atomic_file

_COMPRESSORS: dict[str, Callable[..., Any]] = {
    # With no name or time inside, equal content gives equal files.
    ".gz": lambda file: gzip.GzipFile("", "wb", 6, file, mtime=0),
    ".bz2": partial(bz2.BZ2File, mode="wb"),
    ".xz": partial(lzma.LZMAFile, mode="wb"),
}
COMPRESSION_SUFFIXES = tuple(_COMPRESSORS)
# A short text fits dozens of encodings, so the detector is offered only those that Excel saves in.
_DETECTED = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258"),
    *("cp874", "cp932", "cp949", "gb18030", "big5"),
)
# The codec for each of chardet's answers that is not the one to use. A copy of an ASCII file must
# hold any tag, Windows has its own Big5, and decoding shows where a file stops being text.
_CODECS = {"ascii": "utf-8", "big5hkscs": "cp950", None: "utf-8"}
#: chardet tells code pages apart by a text's first 16 kB. Shown more, it would name one by chance
#: for a file that is ASCII until then; as it is, that file is read as UTF-8, or refused.
DETECTED_BYTES = 16_000


@dataclass(frozen=True)
class Encoding:
    """How a file spells its text: all that is needed to write another file the same way."""

    #: A Python codec that neither adds nor removes a byte order mark.
    codec: str = "utf-8"
    #: The byte order mark that the file begins with, if any.
    mark: bytes = b""


def without_compression_suffix(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in COMPRESSION_SUFFIXES else path


def detect_encoding(start: bytes) -> Encoding:
    found = chardet.detect(start, include_encodings=_DETECTED, compat_names=False)["encoding"]
    return named_encoding(_CODECS.get(found, found), start)


def named_encoding(name: Any, start: bytes) -> Encoding:
    """Part the byte order mark from the codec, so that writing keeps both as they were."""
    codec = _text_codec(name).removesuffix("-sig")
    if codec in ("utf-16", "utf-32"):
        codec += "-be" if start.startswith("\ufeff".encode(f"{codec}-be")) else "-le"
    mark = "\ufeff".encode(codec, "ignore")
    return Encoding(codec, mark if start.startswith(mark) else b"")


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
                f"{error.object[error.start : error.end]!r}. Save the input as UTF-8, "
                + with_options("and pass `encoding='utf-8'`.")
            ) from error
        finally:
            text.detach()


def _text_codec(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, TypeError, UnicodeError) as error:
        fault = " is not a text encoding. Give one such as 'utf-8' or 'cp1252'."
        raise ValueError(Message(Option("encoding", repr(name)), fault)) from error
    return codecs.lookup(name).name
