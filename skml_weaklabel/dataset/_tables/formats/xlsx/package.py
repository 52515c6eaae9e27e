"""The XML files within a workbook."""

import posixpath
import re
import shutil
import zipfile
from pathlib import Path

from ....._io.writing import atomic_file
from .areas import column_number
from .sheet_xml import attribute

_CHUNK_BYTES = 2**22
_WIDE_COLUMN = re.compile(rb' r="([A-Z]{2,3})[0-9]')


class Package:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._changed: dict[str, str] = {}

    def __getitem__(self, member: str) -> str:
        if member in self._changed:
            return self._changed[member]
        with zipfile.ZipFile(self._path) as archive:
            return archive.read(member).decode("utf-8", "surrogateescape")

    def __setitem__(self, member: str, xml: str) -> None:
        self._changed[member] = xml

    def related(self, member: str, kind: str) -> list[str]:
        """Return the members of a kind that belong to one. The workbook belongs to ``""``."""
        folder, name = posixpath.split(member)
        try:
            links = re.findall(
                r"<Relationship\b[^>]*", self[posixpath.join(folder, f"_rels/{name}.rels")]
            )
        except KeyError:
            return []
        return [
            posixpath.normpath(posixpath.join(folder, attribute(link, "Target") or "")).lstrip("/")
            for link in links
            if (attribute(link, "Type") or "").endswith("/" + kind)
        ]

    def size(self) -> int:
        with zipfile.ZipFile(self._path) as archive:
            return sum(member.file_size for member in archive.infolist())

    def count_cells(self, sheet: str, most: int) -> int:
        """Estimate a sheet's rows times its columns, in constant memory and without parsing it."""
        n_rows, n_cells, width = 0, 0, 0
        with zipfile.ZipFile(self._path) as archive, archive.open(sheet) as xml:
            while max(n_cells, n_rows * width) <= most and (chunk := xml.read(_CHUNK_BYTES)):
                n_rows += chunk.count(b"row>") + chunk.count(b"<row/")
                n_cells += chunk.count(b"<c ") + chunk.count(b"<c>") + chunk.count(b"<c/")
                found = set(_WIDE_COLUMN.findall(chunk))
                width = max([width, *(column_number(name.decode()) for name in found)])
        return max(n_cells, n_rows * width)

    def write(self, output: Path) -> None:
        with (
            zipfile.ZipFile(self._path) as source,
            atomic_file(output) as file,
            zipfile.ZipFile(file, "w") as target,
        ):
            for member in source.infolist():
                if (xml := self._changed.get(member.filename)) is not None:
                    target.writestr(_like(member), xml.encode("utf-8", "surrogateescape"))
                else:
                    with source.open(member) as old, target.open(_like(member), "w") as new:
                        shutil.copyfileobj(old, new)


def _like(member: zipfile.ZipInfo) -> zipfile.ZipInfo:
    """Return a new entry, since writing changes the one it is given."""
    entry = zipfile.ZipInfo(member.filename, member.date_time)
    entry.compress_type, entry.file_size = member.compress_type, member.file_size
    return entry
